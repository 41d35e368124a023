"""Configuration text, with its map back to the file that the author edits.

A plain file is its own text. Text that is cut out of a template, a YAML file or a script is a row of slices, each of
which says where in that file it came from. Offsets count bytes from 0; lines and columns count from 1.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from condor_lint.decoding import decode
from condor_lint.findings import Edit


class Arm(NamedTuple):
    """One side of a choice that cannot be decided. `{% if a %}..{% else %}..{% endif %}` has the arms 0 and 1 of 2."""

    choice: str  # equal for the arms of one choice, such as "FILE:OFFSET" or the text of the condition
    number: int
    of: int  # a missing `else` counts as an arm with no text

    def is_excluded_by(self, taken: Iterable[Arm]) -> bool:
        return any(other.choice == self.choice and other.number != self.number for other in taken)


class Definition(NamedTuple):
    """Where the variable is set whose value a template printed."""

    name: str
    file: str
    line: int
    column: int | None = None


class Slice(NamedTuple):
    """A piece of the text, and the bytes of the file that produced it. It is literal if the two are the same."""

    text: bytes  # for a hole, records.UNKNOWN_PART
    start: int
    end: int
    hole: str = ""  # why the real text is unknown
    doubt: str = ""  # why it may be left out: it stands in a branch of the template that cannot be decided
    arms: tuple[Arm, ...] = ()  # the undecided branches that it stands in, outermost first
    definitions: tuple[Definition, ...] = ()  # the variables that its text came from, the one to edit first
    reserved: bytes = b""  # the characters that the file would need quoted here; no fix adds or removes one


@dataclass(frozen=True)
class Document:
    file: str
    source: bytes  # the content of the file
    text: bytes  # what HTCondor reads
    slices: tuple[Slice, ...] = ()  # none for a plain file

    def __hash__(self) -> int:
        return hash((self.file, self.text))  # every statement's origin holds its document, so this must be quick

    @classmethod
    def plain(cls, file: str, source: bytes) -> Document:
        return cls(file, source, source)

    @classmethod
    def extracted(cls, file: str, source: bytes, slices: tuple[Slice, ...]) -> Document:
        return cls(file, source, b"".join(each.text for each in slices), slices)

    def lines(self, first: int, last: int) -> Excerpt:
        starts = _line_starts(self.text)
        start, after = (starts[min(index, len(starts) - 1)] for index in (first - 1, last))
        return Excerpt(self, first, start, max(start, after - 1))

    def pieces(self, start: int, end: int) -> list[tuple[int, Slice]]:
        """The slices that hold a range of the text, each with its own offset in the text."""
        offsets = self._slice_starts
        first, last = (bisect_right(offsets, offset) - 1 for offset in (start, max(start, end - 1)))
        return list(zip(offsets[first : last + 1], self.slices[first : last + 1]))

    def in_source(self, start: int, end: int) -> tuple[int, int]:
        """Where a range of the text came from. Any part of a rendered `{{ value }}` maps to the whole tag."""
        if not (pieces := self.pieces(start, end)):
            return start, end
        (head_offset, head), (tail_offset, tail) = pieces[0], pieces[-1]
        start = head.start + (start - head_offset if self.is_literal(head) else 0)
        return start, max(start, tail.start + end - tail_offset if self.is_literal(tail) else tail.end)

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset in the file. Columns count characters, but not a byte-order mark."""
        starts = _line_starts(self.source)
        line = bisect_right(starts, offset)
        return line, len(decode(self.source[starts[line - 1] : offset])) + 1

    def is_literal(self, piece: Slice) -> bool:
        return not piece.hole and self.source[piece.start : piece.end] == piece.text

    @cached_property
    def _slice_starts(self) -> list[int]:
        return list(accumulate((len(each.text) for each in self.slices[:-1]), initial=0))


class ExtractedFile(str):
    """The path of a file, standing for one document that was extracted from it.

    It equals that path, and so the `file` of each origin in it. Two documents of one file are not equal.
    """

    document: Document
    __hash__ = str.__hash__

    @classmethod
    def of(cls, document: Document) -> str:
        """A plain file needs no more than its path."""
        if not document.slices:
            return document.file
        path = cls(document.file)
        path.document = document
        return path

    def __eq__(self, other: object) -> bool:
        return self.document == other.document if isinstance(other, ExtractedFile) else str(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other


class Excerpt(NamedTuple):
    """Whole lines of a document's text, without the last line feed."""

    document: Document
    line: int  # of the text, which need not be that of the file
    start: int
    end: int

    @property
    def data(self) -> bytes:
        return self.document.text[self.start : self.end]

    @property
    def text(self) -> str:
        """Carriage returns, a byte-order mark and bytes that are not UTF-8 are all kept."""
        return self.data.decode(errors="surrogateescape")

    @property
    def hole(self) -> str:
        return next((each.hole for each in self.slices if each.hole), "")

    @property
    def doubt(self) -> str:
        return next((each.doubt for each in self.slices if each.doubt), "")

    @property
    def slices(self) -> list[Slice]:
        return [each for _, each in self.document.pieces(self.start, self.end)]

    @property
    def arms(self) -> tuple[Arm, ...]:
        return next((each.arms for each in self.slices), ())

    def span(self, start: int, end: int) -> tuple[int, int, int, int]:
        """The line, column, end line and end column in the file of a range of `text`."""
        offsets = (self.start + len(self.text[:index].encode(errors="surrogateescape")) for index in (start, end))
        first, last = map(self.document.position, self.document.in_source(*offsets))
        return (*first, *last)

    def edit(self, new: bytes) -> Edit | None:
        """The change to the file that turns these lines into `new`.

        In extracted text it must stay within one literal slice, and within a line, since the file may indent its lines.
        """
        document, old = self.document, self.data
        if not document.slices:
            return Edit(document.file, self.start, old, new)
        head = _common_start(old, new)
        tail = _common_start(old[head:][::-1], new[head:][::-1])
        old, new, start = old[head : len(old) - tail], new[head : len(new) - tail], self.start + head
        pieces = document.pieces(start, start + len(old))
        if len(pieces) != 1 or not document.is_literal(pieces[0][1]):
            return None
        if not set(old + new).isdisjoint(b"\n" + pieces[0][1].reserved):
            return None
        return Edit(document.file, document.in_source(start, start + len(old))[0], old, new)


def _common_start(old: bytes, new: bytes) -> int:
    return next((index for index, (a, b) in enumerate(zip(old, new)) if a != b), min(len(old), len(new)))


@lru_cache(maxsize=16)
def _line_starts(data: bytes) -> list[int]:
    return list(accumulate((len(line) + 1 for line in data.split(b"\n")), initial=0))
