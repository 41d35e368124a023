"""Parses HCL: the blocks of a module, and the template language of its strings and of `templatefile`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from condor_lint.sources.extract.rendering.expressions import Node, Parser, compiled
from condor_lint.sources.extract.rendering.nesting import Nesting
from condor_lint.sources.extract.rendering.values import SPACE, Place, Text, split_lines


class HclParser(Parser):
    BLANK = r"(?:\s+|(?:#|//)[^\n]*|/\*.*?(?:\*/|\Z))*"
    CONSTANTS = {"true": True, "false": False, "null": None}  # noqa: RUF012
    INTERPOLATION = r"\$\$\{|%%\{|[$%]\{~?"

    def attributes(self, blocks: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Node]]:
        """Each attribute's value, with the words of the blocks around it and its own name."""
        if not blocks:
            self.match("\xef\xbb\xbf")
        while not self.take(r"\}" if blocks else r"\Z"):
            words = [self.need(r'[\w-]+|"[^"\n]*"')[0]]
            while found := self.take(r'([\w-]+)|"([^"\n]*)"'):
                words.append(found[1] or found[2])
            if self.need("[={]")[0] == "=":
                yield (*blocks, *words), self.expression()
                self.take(",")
            else:
                yield from self.attributes((*blocks, *words))

    def own_form(self, start: int) -> Node | None:
        if found := self.match(r"<<(-?)([\w-]+)\r?\n"):
            if not (closing := compiled(rf"(?m)^[ \t]*{found[2]}[ \t\r]*$").search(self.text, self.at, self.end)):
                raise self.failure()
            inner = HclParser(self.file, self.text, self.at, closing.start())
            self.at = closing.end()
            return self.node("heredoc", start, None, inner.template(flush=bool(found[1])))
        if self.match(r"[\[{]\s*for\s+\w+(?:\s*,\s*\w+)?\s+in\b"):
            while not self.take(r"[\]}]"):
                self.expression()
                self.take(r":|=>|(?:\.\.\.\s*)?if\b|\.\.\.")
            return self.node("opaque", start)
        return None

    def name(self, start: int) -> Node:
        name = self.need(r"[A-Za-z_][\w-]*(?:::\w+)*")[0]
        if self.match(r"\("):
            return self.node("call", start, name, *self.until(r"\)", self._argument))
        return self.node("variable", start, name)

    def _argument(self) -> Node:
        node = self.expression()
        return self.node("opaque", node.place.start) if self.take(r"\.\.\.") else node

    def subscript(self) -> Node:
        return self.node("opaque", self.at) if self.take(r"\*") else self.expression()

    def suffix(self, node: Node) -> Node | None:
        found = self.take(r"\.([\w-]+|\*)")
        return self.node("attribute", node.place.start, found[1], node) if found else None

    def interpolation(self, opening: re.Match[str]) -> Node:
        if opening[0] in ("$${", "%%{"):
            return self.literal(opening.start() + 1, opening.end())
        if opening[0].startswith("%"):
            raise self.failure()
        inner = self.expression()
        self.need(r"~?\}")
        return inner

    def template(self, *, flush: bool = False) -> Node:
        """The rest of the text. `flush` takes the common indentation off its lines, as `<<-` does."""
        nesting, trim = Nesting(Place(self.file, self.at, self.end)), False
        indents = re.findall(r"(?m)(?<!~\}\n)^[ \t]*(?=\S)", self.text[self.at : self.end]) if flush else []
        margin = min(map(len, indents), default=0)
        while self.at < self.end:
            start = self.at
            self.match(r"(?:[^$%]+|(?!\$\$\{|%%\{|[$%]\{).)*")
            stop, opening = self.at, self.match(self.INTERPOLATION)
            self._literal_lines(nesting, start, stop, margin, trim, bool(opening and opening[0].endswith("~")))
            if opening and opening[0] in ("$${", "%%{"):
                nesting.add(self.node("print", stop, None, self.interpolation(opening)))
                trim = False
            elif opening:
                trim = self._tag(nesting, opening)
        return nesting.tree()

    def _literal_lines(self, nesting: Nesting, start: int, end: int, margin: int, head: bool, tail: bool) -> None:
        """`~` trims only the line beside it. After a trimmed line end, indentation stays."""
        lines = [line[0] for line in split_lines(self.literal(start, end).value.pieces) if line]
        for index, line in enumerate(lines):
            text, place = line.text, line.place or Place(self.file, start, end)
            first, last = 0, len(text)
            if self.text[place.start - 1] == "\n" and not (head and index == 1 and not lines[0].text.strip(SPACE)):
                first = min(margin, len(text) - len(text.lstrip(" \t")))
            if head and index == 0:
                first = len(text) - len(text.lstrip(SPACE))
            if tail and index == len(lines) - 1:
                last = len(text.rstrip(SPACE))
            if first < last:
                nesting.add(Node("print", place, None, (Node("constant", place, Text((line.cut(first, last),))),)))

    def _tag(self, nesting: Nesting, opening: re.Match[str]) -> bool:
        start, printed = opening.start(), None
        if opening[0].startswith("$"):
            printed = self.expression()
        elif self.take(r"if\b"):
            nesting.begin(self.node("if", start, None, self.expression()))
        elif found := self.take(r"for\s+(\w+)(?:\s*,\s*(\w+))?\s+in\b"):
            nesting.begin(self.node("each", start, [name for name in found.groups() if name], self.expression()))
        elif self.need(r"(else|endif|endfor)\b")[0] == "else":
            nesting.otherwise()
        else:
            nesting.end()
        closing = self.need(r"~?\}")
        if printed:
            nesting.add(self.node("print", start, None, printed))
        return closing[0] == "~}"
