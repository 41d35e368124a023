"""Cutting and joining text without losing its map back to the file."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from zlib import crc32

from condor_lint.language.document import Document, Slice
from condor_lint.language.records import UNKNOWN_PART, Origin

UNKNOWN = UNKNOWN_PART.encode()


class Text:
    """A document from which pieces are cut. Offsets are those of its text, and each piece points into its file."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.data = document.text
        self._slices = document.slices or (Slice(document.text, 0, len(document.text)),)
        self._starts = list(accumulate((len(each.text) for each in self._slices[:-1]), initial=0))

    def cut(self, start: int, end: int | None = None, reserved: bytes = b"") -> list[Slice]:
        """A hole is never divided: it goes whole to the piece that holds its first byte."""
        end = len(self.data) if end is None else end
        found = []
        for index in range(max(bisect_right(self._starts, start) - 1, 0), len(self._slices)):
            offset, piece = self._starts[index], self._slices[index]
            if offset >= end:
                break
            first, last = max(start - offset, 0), min(end - offset, len(piece.text))
            if piece.hole:
                found += [piece] if first == 0 else []
            elif first < last:
                if piece.end - piece.start == len(piece.text) and not piece.definitions:
                    piece = piece._replace(start=piece.start + first, end=piece.start + last)
                kept = bytes(sorted({*piece.reserved, *reserved}))
                found.append(piece._replace(text=piece.text[first:last], reserved=kept))
        return found

    def instead(self, start: int, end: int, text: bytes, hole: str = "") -> Slice:
        """Other text in the place of a range, such as the value of a variable in the place of its name."""
        pieces = self.cut(start, max(end, start + 1))
        if not pieces:
            return Slice(text, self._slices[-1].end, self._slices[-1].end, hole)
        first = pieces[0]
        last = max(first.start, pieces[-1].end) if end > start else first.start
        return Slice(text, first.start, last, hole, first.doubt, first.arms, reserved=first.reserved)

    def hole(self, start: int, end: int, why: str) -> Slice:
        return self.instead(start, end, UNKNOWN, why)

    def of(self, slices: Iterable[Slice]) -> Document:
        return rebuilt(self.document, slices)

    def part(self, start: int, end: int | None = None) -> Document:
        return self.of(self.cut(start, end) or [self.instead(start, start, b"")])

    def origin(self, offset: int) -> Origin:
        return Origin(self.document.file, self.document.position(self.instead(offset, offset, b"").start)[0])

    def shown(self, start: int, end: int) -> str:
        """A range, short enough for a message."""
        text = " ".join(self.data[start : min(end, start + 200)].decode(errors="replace").split())
        return text if len(text) <= 60 else f"{text[:57]}..."


def rebuilt(document: Document, slices: Iterable[Slice]) -> Document:
    return Document.extracted(document.file, document.source, tuple(slices) or (Slice(b"", 0, 0),))


def slices_of(document: Document) -> tuple[Slice, ...]:
    return document.slices or (Slice(document.text, 0, len(document.text)),)


def spelled(document: Document) -> str:
    return document.text.decode(errors="replace")


def as_path(document: Document) -> str:
    """Each hole is given a mark of its own, so that `$CM/config` and `$WORKER/config` stay two files."""
    marks = (crc32(re.sub(r"\W", "", each.hole).encode(errors="replace")) for each in slices_of(document))
    pieces = (b"%s<%d>" % (UNKNOWN, mark) if each.hole else each.text for each, mark in zip(slices_of(document), marks))
    return b"".join(pieces).decode(errors="replace")


def unmarked(path: str) -> str:
    return re.sub(rf"(?<={UNKNOWN_PART})<\d+>", "", path)


def is_known(document: Document) -> bool:
    return not any(each.hole for each in document.slices)


def after(piece: Slice, text: bytes) -> Slice:
    """Text that the file does not spell out, such as the line feed that `echo` adds."""
    return Slice(text, piece.end, piece.end, "", piece.doubt, piece.arms)


def with_line_end(document: Document) -> Document:
    if not document.slices or document.text.endswith(b"\n"):
        return document
    return rebuilt(document, (*document.slices, after(document.slices[-1], b"\n")))
