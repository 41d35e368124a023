"""What the shell makes of a word or a heredoc: quotes are removed, and each expansion becomes its value or a hole."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Mapping

from condor_lint.catalog import DEFAULT_VERSION, catalog_for
from condor_lint.language.dialect import dialect_of
from condor_lint.language.document import Definition, Document, Slice
from condor_lint.sources.extract.shell.quoting import MOST_NESTING, Heredoc, Unreadable, end_of
from condor_lint.sources.extract.shell.text import Text, is_known, slices_of
from condor_lint.sources.extract.shell.work import Work

MOST_BYTES = 1_000_000
TAKEN_BY_SHELL = "the shell expands it before HTCondor sees it"

# The characters that mean something at each kind of place.
BARE = b" \t\"'\\$`;&|()<>#*?[]{}~!"
DOUBLE_QUOTED = b'"\\$`'
IN_HEREDOC = b"\\$`"
SINGLE_QUOTED = b"'"

_SPECIAL = {BARE: re.compile(rb"""["'\\$`]"""), **dict.fromkeys((DOUBLE_QUOTED, IN_HEREDOC), re.compile(rb"[\\$`]"))}
_NAME = re.compile(rb"\$([A-Za-z_]\w*|[\d@*#?$!-])")
_BRACED = re.compile(rb"\$\{(\w+|[@*])(?:(:?[-=?])(.*))?\}", re.S)
_MACRO = re.compile(rb"\$\(([A-Za-z_][\w.]+)(?::[^()\n]*)?\)")
# libwww-perl installs the first three. The others run where file names ignore case, as on macOS.
_COMMANDS_IN_CAPITALS = frozenset({"GET", "HEAD", "POST", "PWD", "DATE", "ID", "NPROC", "UNAME", "WHOAMI"})
_FUNCTION = re.compile(rb"\$(\$|[A-Z_]+)\([^()\n]+\)")
_ESCAPE = re.compile(rb"\\(?:([abefnrtv\\'\"])|x([0-9a-fA-F]{1,2})|0?([0-3]?[0-7]{1,2}))")
_ESCAPED = dict(zip(b"abefnrtv\\", b"\a\b\x1b\f\n\r\t\v\\"))

Substitution = Callable[[Document], "Document | None"]


class Expander:
    """Expands ranges of one script.

    Without `substitute`, `$(...)` is plain text, as in a Dockerfile's ENV. Without `variables`, every `$` is.
    """

    def __init__(
        self,
        text: Text,
        variables: Mapping[str, Document] | None,
        functions: Container[str] = (),
        substitute: Substitution | None = None,
        work: Work | None = None,
    ) -> None:
        self.text, self._variables, self._functions, self._substitute = text, variables or {}, functions, substitute
        self._expands = variables is not None
        self._work, self._depth = work or Work(), 0

    def word(self, start: int, end: int) -> Document:
        word = self.text.of(self._expand(start, end, BARE) or [self.text.instead(start, end, b"")])
        self._work.handle([word], 3)
        return word

    def heredoc(self, body: Heredoc) -> Document:
        start, end = body.start, body.end
        text = Text(self.text.part(start, end))
        if body.strips_tabs:
            self._work.done += 20 * text.data.count(b"\n")
            lines = re.finditer(rb"\t*([^\n]*\n?)", text.data)
            text = Text(text.of(piece for line in lines for piece in text.cut(*line.span(1))))
        if body.expands:
            inner = Expander(text, self._variables, self._functions, self._substitute, self._work)
            text = Text(text.of(inner._expand(0, len(text.data), IN_HEREDOC)))
        self._work.handle([text.document])
        return text.document

    def _expand(self, position: int, end: int, place: bytes) -> list[Slice]:
        text, result, size = self.text, list[Slice](), 0
        self._depth += 1
        if self._depth > MOST_NESTING:
            raise Unreadable(f"its expansions are nested more than {MOST_NESTING} deep")
        while found := _SPECIAL[place].search(text.data, position, end):
            result += text.cut(position, found.start(), place)
            pieces, position = self._special(found.start(), end, place, result)
            result += pieces
            self._work.done += 50 + position - found.start()
            if (size := size + sum(len(each.text) + 20 for each in pieces)) > MOST_BYTES:
                raise Unreadable(f"a word in it expands to more than {MOST_BYTES:,} bytes")
        self._depth -= 1
        return result + text.cut(position, end, place)

    def _special(self, start: int, end: int, place: bytes, before: list[Slice]) -> tuple[list[Slice], int]:
        text = self.text
        pair = text.data[start : min(start + 2, end)]
        if pair[:1] == b"\\":
            if text.data.startswith((b"\n", b"\r\n"), start + 1):
                return [], text.data.index(b"\n", start) + 1
            if len(pair) == 2 and (place is BARE or pair[1] in place):
                return [text.instead(start, start + 2, pair[1:]) if pair[1] in place else self._one(start)], start + 2
        elif place is BARE and (quote := re.match(rb"""\$?["']""", pair)):
            last = min(end_of(text.data, start), end)
            if quote[0].endswith(b'"'):
                return self._expand(start + quote.end(), last - 1, DOUBLE_QUOTED), last
            inside = text.cut(start + quote.end(), last - 1, SINGLE_QUOTED)
            return (list(unescaped(text.of(inside), b"'\"").slices) if quote[0] == b"$'" and inside else inside), last
        elif not self._expands:
            pass
        elif pair == b"${" or (self._substitute and (pair == b"$(" or pair[:1] == b"`")):
            last = min(end_of(text.data, start, quoted=place is not BARE), end)
            if pair == b"${":
                return self._braced(start, last, place, before), last
            return self._command(start, last, place), last
        elif self._substitute and (call := _FUNCTION.match(text.data, start, end)) and self._is_function(call[1]):
            return self._taken(start, call.end(), place), call.end()
        elif name := _NAME.match(text.data, start, end):
            return self._variable(name[1].decode(), start, name.end(), before), name.end()
        return text.cut(start, start + 1, place), start + 1

    def _one(self, backslash: int) -> Slice:
        escaped = self.text.cut(backslash + 1, backslash + 2, BARE)
        return escaped[0] if escaped else self.text.instead(backslash, backslash + 2, b"")

    def _is_function(self, name: bytes) -> bool:
        """Whether `$NAME(...)` is one of HTCondor's functions, or its `$$(...)`."""
        spelling = name.decode()
        return name == b"$" or (spelling in dialect_of(DEFAULT_VERSION).functions and spelling not in self._variables)

    def _braced(self, start: int, end: int, place: bytes, before: list[Slice]) -> list[Slice]:
        found = _BRACED.fullmatch(self.text.data, start, end)
        value = self._variables.get(found[1].decode()) if found else None
        if not found or (found[2] and (value is None or not is_known(value))):
            return [self._unknown(start, end)]
        if value and not value.text and found[2] in (b":-", b":="):
            return self._expand(*found.span(3), place)
        return self._variable(found[1].decode(), start, end, before)

    def _unknown(self, start: int, end: int) -> Slice:
        return self.text.hole(start, end, f"{self.text.shown(start, end)} is known only when the script runs")

    def _variable(self, name: str, start: int, end: int, before: list[Slice]) -> list[Slice]:
        """A value that starts a line is the statement itself, so a finding points at where the value is written."""
        value = self._variables.get(name)
        if value is None:
            return [self._unknown(start, end)]
        starts_line = not before or before[-1].text.rstrip(b" \t").endswith(b"\n")
        in_place = starts_line or b"\n" in value.text or any(each.hole == TAKEN_BY_SHELL for each in value.slices)
        if in_place and value.file == self.text.document.file:
            return list(slices_of(value))
        definition = Definition(name, value.file, *value.position(slices_of(value)[0].start))
        return [
            self.text.instead(start, end, each.text, each.hole)._replace(definitions=(*each.definitions, definition))
            if not each.hole
            else self.text.hole(start, end, each.hole)
            for each in slices_of(value)
        ]

    def _taken(self, start: int, end: int, place: bytes) -> list[Slice]:
        """Outside quotes a backslash would not mend it, since the parentheses need quoting too."""
        hole = self.text.hole(start, end, TAKEN_BY_SHELL)
        return [hole._replace(reserved=BARE) if place is BARE else hole]

    def _command(self, start: int, end: int, place: bytes) -> list[Slice]:
        text = self.text
        if (macro := _MACRO.fullmatch(text.data, start, end)) and self._is_macro(macro[1]):
            return self._taken(start, end, place)
        if self._substitute and re.match(rb"\$\(\s*(cat\s*<<|echo\s|printf\s)", text.data[start : start + 40]):
            output = self._substitute(text.part(start + 2, end - 1))
            if output and output.file == text.document.file:
                return Text(output).cut(0, len(output.text.rstrip(b"\n")))
        return [self._unknown(start, end)]

    def _is_macro(self, word: bytes) -> bool:
        """Commands are named in lower case, as `$(hostname)` is, unless the script defines them."""
        name = word.decode()
        if name.islower() or name in self._functions or "_unknown_" in name:
            return False
        if (name.isupper() and name not in _COMMANDS_IN_CAPITALS) or catalog_for(DEFAULT_VERSION).knob(name.upper()):
            return True
        self._work.done += len(self.text.document.source) // 10
        return re.search(rb"(?<![\w$])" + re.escape(word) + rb"[ \t]*=", self.text.document.source) is not None


def unescaped(document: Document, also: bytes = b"") -> Document:
    """The text as `echo -e`, `printf` and `$'...'` read it. Only some of them unescape the characters of `also`."""
    text, result, position = Text(document), list[Slice](), 0
    for found in _ESCAPE.finditer(text.data):
        if found[1] and found[1][0] not in (*_ESCAPED, *also):
            continue
        code = _ESCAPED.get(found[1][0], found[1][0]) if found[1] else int(found[2] or found[3], 16 if found[2] else 8)
        result += [*text.cut(position, found.start(), b"\\"), text.instead(*found.span(), bytes([code]))]
        position = found.end()
    return text.of(result + text.cut(position, reserved=b"\\"))
