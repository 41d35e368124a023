"""Turns rendered pieces into documents, so that each statement belongs to the file that spells it.

Where a template prints whole statements that a variable holds, those lines become a document of the variable's file.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from condor_lint.language.document import Document
from condor_lint.sources.extract.jinja.pieces import Piece, lines_of, text_of

_OPENING = re.compile(r"\s*(?:if\s|[\w.]+\s*@=\s*(\S+))", re.I)
_ENDIF = re.compile(r"\s*endif\b", re.I)


def documents_of(pieces: Sequence[Piece]) -> list[Document]:
    """In reading order."""
    units = [_in_one_file(_where_spelt(unit)) for unit in units_of(pieces)]
    return [
        Document.extracted(source.file, source.content, tuple(piece.as_slice() for piece in _merged(list(group))))
        for source, group in groupby((piece for unit in units for piece in unit), lambda piece: piece.source)
    ]


def units_of(pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
    """What must stay in one document: a statement with its continuations, an `if` block, or an `@=` block."""
    unit: list[Piece] = []
    depth, closing = 0, ""
    for line in lines_of(pieces):
        unit += line
        text = text_of(line)
        if closing:
            closing = "" if text.strip().startswith(closing) else closing
        elif opening := _OPENING.match(text):
            depth, closing = (depth, f"@{opening[1]}") if opening[1] else (depth + 1, "")
        elif _ENDIF.match(text):
            depth = max(0, depth - 1)
        if not (depth or closing or text.rstrip().endswith("\\")):
            yield unit
            unit = []
    if unit:
        yield unit


def _where_spelt(unit: list[Piece]) -> list[Piece]:
    while True:
        inner = [piece.inner for piece in unit if piece.text.strip()]
        if not inner or not inner[0] or any(each is None or each.source != inner[0].source for each in inner):
            return unit
        moved, last = [], inner[0]._replace(end=inner[0].start, literal=False)
        for piece in unit:
            last = piece.inner if piece.inner and piece.inner.source == last.source else last.after(piece.text)
            moved.append(last._replace(doubt=piece.doubt, arms=piece.arms))
        unit = moved


def _in_one_file(unit: list[Piece]) -> list[Piece]:
    """A line that a task wrote into the middle of another file's block is counted to the line before it."""
    kept = unit[:1]
    for piece in unit[1:]:
        last = kept[-1].after("")
        foreign = piece._replace(source=last.source, start=last.start, end=last.end, literal=False)
        kept.append(piece if piece.source == last.source else foreign)
    return kept


def _merged(pieces: list[Piece]) -> list[Piece]:
    """Joins literal pieces within a line, which leaves a fix as much room as there is."""
    merged = pieces[:1]
    for piece in pieces[1:]:
        last = merged[-1]
        adjacent = last.literal and piece.literal and last.end == piece.start and not last.text.endswith("\n")
        if adjacent and (last.arms, last.doubt) == (piece.arms, piece.doubt):
            merged[-1] = last._replace(text=last.text + piece.text, end=piece.end)
        else:
            merged.append(piece)
    return merged
