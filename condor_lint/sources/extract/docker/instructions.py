"""Splits a Dockerfile into instructions, each with its place in the file."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from condor_lint.language.document import Document, Slice
from condor_lint.language.records import Origin
from condor_lint.sources.extract.shell.quoting import Heredoc, end_of, heredoc_at
from condor_lint.sources.extract.shell.text import Text
from condor_lint.sources.extract.shell.words import Expander, unescaped

_KEYWORD = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*([A-Za-z]+)(?=[ \t\\])[ \t]*")
_LINE_END = re.compile(rb"(?P<continued>\\[ \t]*\r?\n(?:[ \t]*(?:#[^\n]*)?\r?\n)*)|\r?\n|\Z")
_FLAG = re.compile(rb"\s*--([\w-]+)(?:=(\S*))?\s*")
_QUOTED = rb"""'[^'\n]*'|"(?:\\.|[^"\\\n])*\""""
_HEREDOC = re.compile(rb"""(?<!<)<<(-?)(["']?[A-Za-z_][\w.-]*["']?)|""" + _QUOTED)
_IN_WORD = re.compile(rb"""\s|\Z|\\.|["']|\$\{""", re.S)


class Instruction(NamedTuple):
    keyword: str
    origin: Origin
    flags: dict[str, str]
    text: Text  # what follows the keyword and the flags, without continuations and comments
    heredocs: list[Heredoc]  # ranges of `whole`
    whole: Text
    rest: list[Slice]  # the heredocs as they are written, closing lines included

    def words(self, variables: Mapping[str, Document]) -> list[Document]:
        """Raises Unreadable."""
        expander = Expander(self.text, variables)
        return [expander.word(*span) for span in self.spans()]

    def spans(self) -> Iterator[tuple[int, int]]:
        data, position = self.text.data, 0
        while first := re.compile(rb"\S").search(data, position):
            position = first.start()
            while (found := _IN_WORD.search(data, position)) and found[0].strip():
                position = end_of(data, found.start())
            position = found.start() if found else len(data)
            yield first.start(), position

    def listed(self) -> list[Document] | None:
        """The items of the form `["a", "b"]`, if it has that form."""
        try:
            items = json.loads(self.text.data) if re.match(rb'\s*\[\s*["\]]', self.text.data) else None
        except (ValueError, RecursionError):
            items = None
        if items is None:
            return None
        spans = (found.span(1) for found in re.finditer(rb'"((?:\\.|[^"\\])*)"', self.text.data))
        return [unescaped(self.text.of(self.text.cut(*span, b'"')), b'"') for span in spans]

    def script(self) -> Document:
        """What the shell is given. A heredoc with no command before it is the script itself."""
        if self.heredocs and re.fullmatch(rb"<<\S+\s*", self.text.data):
            return Expander(self.whole, {}).heredoc(self.heredocs[0]._replace(expands=False))
        return self.text.of(self.text.cut(0) + self.rest)


def instructions_of(dockerfile: Document) -> Iterator[Instruction]:
    whole, position = Text(dockerfile), 0
    while keyword := _KEYWORD.search(whole.data, position):
        pieces, position = list[Slice](), keyword.end()
        for ending in _LINE_END.finditer(whole.data, position):
            pieces += whole.cut(position, ending.start())
            position = ending.end()
            if not ending["continued"]:
                break
        name, text, flags, start = keyword[1].decode().upper(), Text(whole.of(pieces)), {}, 0
        while flag := _FLAG.match(text.data, start):
            flags[flag[1].decode()], start = (flag[2] or b"").decode(errors="replace"), flag.end()
        heredocs, line_end = [], position
        for opening in _HEREDOC.finditer(text.data) if name in ("RUN", "COPY", "ADD") else ():
            if opening[2]:
                body, position = heredoc_at(whole.data, position, opening[2], bool(opening[1]))
                heredocs.append(body)
        rest = whole.cut(line_end - 1, position) if heredocs else []
        yield Instruction(name, whole.origin(keyword.start(1)), flags, Text(text.part(start)), heredocs, whole, rest)
