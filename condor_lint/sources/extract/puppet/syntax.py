"""Parses Puppet's language, far enough to tell which files a class writes."""

from __future__ import annotations

import re
from typing import NamedTuple

from condor_lint.sources.extract.rendering.expressions import BadSyntax, Node, Parser, compiled

_NAME = r"(?:::)?[A-Za-z_]\w*(?:::\w+)*"
_VARIABLE = r"(?:::)?\w+(?:::\w+)*"
_TOKEN = r""""(?:\\.|[^"\\])*(?:"|\\?\Z)|'(?:\\.|[^'\\])*(?:'|\\?\Z)|#[^\n]*|\w+|."""
_BARE_CALLS = r"(include|contain|require|realize|fail|notice|warning|info|debug|err|tag)\b(?!\s*[({:=])"


class Signature(NamedTuple):
    name: str
    parameters: dict[str, Node | None]  # with their defaults
    parent: str = ""


class PuppetParser(Parser):
    CONSTANTS = {"true": True, "false": False, "undef": None}  # noqa: RUF012
    ESCAPES = {**Parser.ESCAPES, "$": "$", "'": "'", "s": " "}  # noqa: RUF012
    INTERPOLATION = rf"\$\{{|\${_VARIABLE}"

    def __init__(self, file: str, text: str, start: int = 0, end: int | None = None) -> None:
        super().__init__(file, text, start, end)
        self.match("\xef\xbb\xbf")

    def statements(self, closing: str = r"\Z") -> Node:
        start, found = self.at, []
        while not self.take(closing):
            found.append(self._statement_if_understood())
            self.take(r";|,|[-~]>|<[-~]")
        return self.node("block", start, None, *found)

    def _statement_if_understood(self) -> Node:
        """One that is not is passed over, up to the end of a line outside all brackets."""
        self.match(self.BLANK)
        start, depth = self.at, 0
        try:
            return self.statement()
        except BadSyntax:
            self.at = start
        while not self.match(r"\n|(?=[)}\]])" if self.at > start and not depth else "(?!)"):
            token = self.match(_TOKEN)
            if not token:
                raise self.failure()
            depth += (token[0] in "([{") - (token[0] in ")]}")
        return self.node("unparsed", start)

    def _block(self) -> Node:
        self.need(r"\{")
        return self.statements(r"\}")

    def statement(self) -> Node:
        self.match(self.BLANK)
        start = self.at
        if found := self.match(rf"(class|define|function|plan)\s+({_NAME})"):
            parameters = self.parameters(r"\)") if self.take(r"\(") else {}
            parent = self.take(rf"inherits\s+(?:::)?({_NAME})")
            self.take(r">>[^{]*")
            signature = Signature(found[2].lstrip(":"), parameters, parent[1] if parent else "")
            return self.node("definition", start, (found[1], signature), self._block())
        if found := self.match(r"node\s+((?:/(?:\\.|[^/\\])*/|[^{/])+)"):
            return self.node("definition", start, ("node", Signature(found[1].strip(), {})), self._block())
        if found := self.match(rf"\$({_VARIABLE})\s*=(?![=~>])"):
            return self.node("assign", start, found[1], self.expression())
        if self.match(_BARE_CALLS):
            name, arguments = self.text[start : self.at], [self.expression()]
            while self.take(","):
                arguments.append(self.expression())
            return self.node("call", start, name, *arguments)
        if found := self.match(rf"(@{{0,2}})(?!(?:if|unless|case)\b)({_NAME})\s*\{{"):
            bodies = self.until(r"\}", lambda: self._resource(found[2].lstrip(":")))
            return self.node("opaque" if found[1] or found[2][0].isupper() else "block", start, None, *bodies)
        node = self.expression()
        if self.take(r"<<?\|.*?\|>>?") or (self.text[start].isupper() and self.sees(r"\{")):
            if self.take(r"\{"):
                self.until(r"\}", self._attribute)
            return self.node("opaque", start)
        return node

    def _resource(self, kind: str) -> Node:
        self.match(self.BLANK)
        start = self.at
        title = self.node("opaque", start)
        if not self.sees(r"[\w*]+\s*[=+]>"):
            title = self.expression()
            self.need(":")
        attributes = self.until(r";|(?=\})", self._attribute)
        return self.node("resource", start, (kind, dict(attributes)), title)

    def _attribute(self) -> tuple[str, Node]:
        return self.need(r"([\w*]+)\s*[=+]>")[1], self.expression()

    def parameters(self, closing: str) -> dict[str, Node | None]:
        def parameter() -> tuple[str, Node | None]:
            if not self.sees(r"\*?\$"):
                self._unary()  # its type
            name = self.need(r"\*?\$(\w+)")[1]
            return name, self.expression() if self.take("=") else None

        return dict(self.until(closing, parameter))

    def expression(self) -> Node:
        """`?` starts a selector here, which `suffix` takes."""
        return self._binary(0)

    def own_form(self, start: int) -> Node | None:
        if found := self.match(rf"\$({_VARIABLE})"):
            return self.node("variable", start, found[1])
        if found := self.match(r"(if|unless)\b"):
            return self._conditional(start, negated=found[0] == "unless")
        if self.match(r"case\b"):
            subject = self.expression()
            self.need(r"\{")
            return self._cases(
                "if", subject, self.until(r"\}", lambda: (self.until(":", self.expression), self._block()))
            )
        if self.match(r"/(?:\\.|[^/\\\n])*/"):
            return self.node("opaque", start)
        if found := self.match(r'@\(\s*("?)([^":/)\n]+)"?([^)\n]*)\)'):
            return self._heredoc(found)
        return None

    def _conditional(self, start: int, *, negated: bool = False) -> Node:
        test, first = self.expression(), self._block()
        if self.take(r"elsif\b"):
            second = self._conditional(self.at)
        else:
            second = self._block() if self.take(r"else\b") else self.node("block", self.at)
        return self.node("if", start, None, test, *((second, first) if negated else (first, second)))

    def _cases(self, kind: str, subject: Node, cases: list[tuple[list[Node], Node]]) -> Node:
        def is_default(options: list[Node]) -> bool:
            return any(self.text[each.place.start : each.place.end] == "default" for each in options)

        result = next(
            (body for options, body in cases if is_default(options)), self.node("opaque", subject.place.start)
        )
        for options, body in reversed(cases):
            if options and not is_default(options):
                test = Node("case", options[0].place, None, (subject, *options))
                result = self.node(kind, subject.place.start, None, test, body, result)
        return result

    def _heredoc(self, opening: re.Match[str]) -> Node:
        """Its text starts on the next line, and is then blanked so that parsing can go on after the opening."""
        first = self.text.find("\n", self.at) + 1
        pattern = rf"(?m)^([ \t]*)(\|?)[ \t]*(-?)[ \t]*{re.escape(opening[2].strip())}[ \t\r]*$"
        if not first or not (closing := re.compile(pattern).search(self.text, first, self.end)):
            raise self.failure()
        last = closing.start() - len(closing[3])
        inner, margin = PuppetParser(self.file, self.text, first, last), len(closing[1]) if closing[2] else 0
        escapes, parts = opening[3].partition("/"), []
        while inner.at < last:
            if self.text[inner.at - 1] == "\n" and inner.match(rf"[ \t]{{1,{margin}}}" if margin else "(?!)"):
                continue
            if escapes[1] and (
                found := inner.match(rf"\\([\\{'$' if '$' in escapes[2] or not escapes[2].strip() else ''}])")
            ):
                parts.append(inner.literal(*found.span(), found[1]))
            elif escapes[1] and (found := inner.match(r"\\.")):
                parts.append(inner.node("opaque", found.start()))
            elif opening[1] and (found := inner.match(self.INTERPOLATION)):
                parts.append(inner.interpolation(found))
            elif found := inner.match(r"[^\\$\n]*\n|[^\\$\n]+|."):
                parts.append(inner.literal(*found.span()))
        self.text = (
            self.text[:first] + re.sub(r"[^\n]", " ", self.text[first : closing.end()]) + self.text[closing.end() :]
        )
        return self.node("string", opening.start(), None, *parts)

    def interpolation(self, opening: re.Match[str]) -> Node:
        if opening[0] != "${":
            return self.node("variable", opening.start(), opening[0][1:])
        self._bare_variable_at = self.at if compiled(rf"{_VARIABLE}\s*[\[.}}]").match(self.text, self.at) else -1
        return super().interpolation(opening)

    _bare_variable_at = -1  # in "${x[0]}", x is a variable

    def name(self, start: int) -> Node:
        name = self.need(_NAME + r"(?:-\w+)*")[0]
        if start == self._bare_variable_at:
            return self.node("variable", start, name)
        if self.match(r"[ \t]*\("):
            return self._call(start, name, self.until(r"\)", self.expression))
        return self.node("opaque", start) if name.lstrip(":")[0].isupper() else self.literal(start, self.at)

    def suffix(self, node: Node) -> Node | None:
        if found := self.take(r"\.(\w+)"):
            arguments = self.until(r"\)", self.expression) if self.match(r"\(") else []
            return self._call(node.place.start, found[1], [node, *arguments])
        if self.take(r"\?\s*\{"):
            return self._cases(
                "choice", node, self.until(r"\}", lambda: (self.until("=>", self.expression), self.expression()))
            )
        return None

    def _call(self, start: int, name: str, arguments: list[Node]) -> Node:
        if not self.sees(r"\|[^|>]*\|\s*\{(?!\s*-?%>)"):
            return self.node("call", start, name, *arguments)
        self.need(r"\|")
        names, body = list(self.parameters(r"\|")), self._block()
        if name == "each" and len(arguments) == 1:
            return self.node("each", start, names, *arguments, body)
        return self.node("opaque", start)
