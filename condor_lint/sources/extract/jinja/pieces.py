"""Rendered text as a row of pieces, each of which knows the file that it came from."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from condor_lint.language.document import Arm, Definition, Document, Slice
from condor_lint.language.records import UNKNOWN_PART

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class Source(NamedTuple):
    file: str
    content: bytes


class Piece(NamedTuple):
    """As a Slice, but of any file. A piece holds no line feed except as its last character."""

    text: str
    source: Source
    start: int
    end: int
    literal: bool = False
    hole: str = ""
    doubt: str = ""
    arms: tuple[Arm, ...] = ()
    definitions: tuple[Definition, ...] = ()
    reserved: bytes = b""
    inner: Piece | None = None  # for text that a tag printed: the same text where the variable or macro spells it

    def cut(self, first: int, last: int) -> Piece:
        text = self.text[first:last]
        if not self.literal:
            return self._replace(text=text, inner=self.inner and self.inner.cut(first, last))
        start = self.start + (first if self.text.isascii() else len(encoded(self.text[:first])))
        return self._replace(text=text, start=start, end=start + len(encoded(text)))

    def saying(self, text: str) -> list[Piece]:
        """Other text that comes from the same place."""
        return [self._replace(text=line, literal=False, hole="", inner=None) for line in _LINE.findall(text)]

    def unknown(self, why: str) -> Piece:
        return self._replace(text=UNKNOWN_PART, literal=False, hole=why, inner=None)

    def after(self, text: str) -> Piece:
        """Text that stands in no file, and follows this piece."""
        end = self.end - (self.literal and self.text.endswith("\n"))
        return Piece(text, self.source, end, end, doubt=self.doubt, arms=self.arms)

    def doubted(self, doubt: str, arms: tuple[Arm, ...]) -> Piece:
        return self._replace(doubt=doubt or self.doubt, arms=arms + self.arms) if doubt else self

    def as_slice(self) -> Slice:
        place = (encoded(self.text), self.start, self.end)
        return Slice(*place, self.hole, self.doubt, self.arms, self.definitions, self.reserved)


def encoded(text: str) -> bytes:
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:  # an escape in a template can spell any surrogate
        return text.encode(errors="replace")


def text_of(pieces: Iterable[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def pieces_of(document: Document) -> list[Piece]:
    """Line ends become line feeds, as in Jinja, and a byte-order mark is dropped, as in Ansible."""
    source = Source(document.file, document.source)
    mark = len(codecs.BOM_UTF8) if document.text.startswith(codecs.BOM_UTF8) else 0
    pieces = []
    for each in document.slices or (Slice(document.text[mark:], mark, len(document.text)),):
        literal, start = document.is_literal(each), each.start
        marks = (each.hole, each.doubt, each.arms, each.definitions, each.reserved)
        for line in each.text.splitlines(keepends=True):
            for part in (line.rstrip(b"\r\n"), line[len(line.rstrip(b"\r\n")) :]) if b"\r" in line else (line,):
                first, last = (start, start + len(part)) if literal else (each.start, each.end)
                text = "\n" if b"\r" in part else part.decode(errors="surrogateescape")
                pieces.append(Piece(text, source, first, last, literal and b"\r" not in part, *marks))
                start += len(part)
    return [piece for piece in pieces if piece.text]


def lines_of(pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
    """Each line with its line feed, which the last one is given if it has none."""
    line: list[Piece] = []
    for piece in pieces:
        line.append(piece)
        if piece.text.endswith("\n"):
            yield line
            line = []
    if line:
        yield [*line, line[-1].after("\n")._replace(doubt=line[0].doubt, arms=line[0].arms)]
