"""Parses Go's text/template language."""

from __future__ import annotations

import re

from condor_lint.sources.extract.rendering.expressions import Node, Parser
from condor_lint.sources.extract.rendering.nesting import Nesting
from condor_lint.sources.extract.rendering.values import SPACE, Place

_CLOSING = r"(\s-)?\}\}"


class GoParser(Parser):
    BLANK = r"(?:\s(?!-\}\}))*"
    INTERPOLATION = "(?!)"

    def template(self) -> Node:
        nesting, trim = Nesting(Place(self.file, 0, self.end)), False
        while self.at < self.end:
            start = self.at
            stop = self.text.find("{{", start)
            self.at = stop = self.end if stop < 0 else stop
            opening = self.match(r"\{\{(-\s)?")
            raw = self.text[start:stop]
            first = stop - len(raw.lstrip(SPACE)) if trim else start
            last = start + len(raw.rstrip(SPACE)) if opening and opening[1] else stop
            if first < last:
                nesting.add(Node("text", Place(self.file, first, last), self.text[first:last]))
            if opening:
                trim = self._action(nesting, stop)
        return nesting.tree()

    def _action(self, nesting: Nesting, start: int) -> bool:
        """Returns whether the space after it is trimmed."""
        node = None
        if self.take(r"/\*.*?\*/"):
            pass
        elif self.take(r"end\b"):
            nesting.end()
        elif self.take(r"else\b"):
            nesting.otherwise()
            if found := self.take(r"(if|with)\b"):
                nesting.begin(self._head(found[0], start), chained=True)
        elif found := self.take(r"(if|with|range)\b"):
            nesting.begin(self._head(found[0], start))
        elif found := self.take(r'(define|block|template)\s+["`]([^"`]*)["`]'):
            arguments = [] if self.sees(_CLOSING) else [self._pipeline()]
            if found[1] != "define":
                nesting.add(self.node("template", start, found[2], *arguments))
            if found[1] != "template":
                nesting.begin(self.node("define", start, found[2]))
        elif found := self.take(r"(break|continue)\b"):
            nesting.add(self.node("leave", start, found[0]))
        else:
            node = self._declaration()
        closing = self.need(_CLOSING)
        if node:
            nesting.add(node if node.kind == "assign" else self.node("print", start, None, node))
        return bool(closing[1])

    def _head(self, keyword: str, start: int) -> Node:
        if keyword != "range":
            return self.node("if", start, keyword, self._declaration())
        names = self.take(r"(\$\w*)\s*(?:,\s*(\$\w*)\s*)?:?=")
        return self.node("range", start, [name for name in names.groups() if name] if names else [], self._pipeline())

    def _declaration(self) -> Node:
        if found := self.take(r"(\$\w*)\s*(:?)="):
            return self.node("assign", found.start(), (found[1], bool(found[2])), self._pipeline())
        return self._pipeline()

    def _pipeline(self) -> Node:
        node = self._command(())
        while self.take(r"\|"):
            later = self._command((node,))
            node = later._replace(place=later.place._replace(start=node.place.start))
        return node

    def _command(self, piped: tuple[Node, ...]) -> Node:
        head, arguments = self._operand(), []
        while not self.sees(rf"[|)]|{_CLOSING}"):
            arguments.append(self._operand())
        if not arguments and not piped:
            return head
        if head.kind == "field":
            return self.node("method", head.place.start, head.value, *head.children, *arguments, *piped)
        if head.kind != "call":
            raise self.failure()
        return self.node("call", head.place.start, head.value, *arguments, *piped)

    def _operand(self) -> Node:
        self.match(self.BLANK)
        start = self.at
        if self.match(r"\("):
            node = self._pipeline()
            self.need(r"\)")
        elif self.match('"'):
            return self.string(start, '"')
        elif found := self.match("`([^`]*)`"):
            return self.literal(*found.span(1))
        elif found := self.match(r"[-+]?\d[\w.]*|'(?:\\.|[^'\\])+'"):
            if number := re.fullmatch(r"[-+]?(?:0|[1-9]\d{0,17})(\.\d+)?", found[0]):
                return self.node("constant", start, float(found[0]) if number[1] else int(found[0]))
            return self.node("opaque", start)
        elif found := self.match(r"(true|false|nil)\b"):
            return self.node("constant", start, {"true": True, "false": False}.get(found[0]))
        elif found := self.match(r"\$\w*|\.(?!\w)|(?=\.)"):
            node = self.node("variable", start, found[0] or ".")
        else:
            node = self.node("call", start, self.need(r"\w+")[0])
        while found := self.match(r"\.(\w+)"):
            node = self.node("field", start, found[1], node)
        return node
