"""Writes a statement that an undecided branch cuts through once for each side, so that no line mixes two sides.

`X = {% if a %}1{% else %}2{% endif %}` becomes the lines `X = 1` and `X = 2`, each of which stands in its arm.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from condor_lint.language.document import Arm, Document, Slice
from condor_lint.language.records import UNKNOWN_PART

_MOST_VERSIONS = 16  # of one statement; a choice that would make more becomes a hole
_MOST_DEPTH = 50
_BLOCK = re.compile(rb"\s*[^\s=#]+\s*@=\s*(\S+)\s*\n")


class _Version(NamedTuple):
    """The part of a statement that has been written so far, on one way through the choices."""

    arms: tuple[Arm, ...] = ()
    doubt: str = ""
    slices: tuple[Slice, ...] = ()
    line: bytes = b""  # its last, unfinished line
    closer: bytes = b""  # the line that ends the `@=` block which it is in
    continued: bool = False

    @property
    def is_blank(self) -> bool:
        return not (self.closer or self.continued or self.line.strip())


def with_whole_lines_in_arms(document: Document) -> Document:
    if not any(each.arms or each.doubt for each in document.slices):
        return document
    writer = _Writer()
    pieces = [line for each in document.slices for line in _by_line(document, _with_arm(each))]
    for version in writer.walk(pieces, 0, _Version(), [_Version()]):
        if not version.is_blank:
            end = version.slices[-1].end
            writer.emit(version._replace(slices=(*version.slices, Slice(b"\n", end, end))))
    return Document.extracted(document.file, document.source, tuple(writer.written))


def _with_arm(piece: Slice) -> Slice:
    return piece._replace(arms=(Arm(piece.doubt, 0, 2),)) if piece.doubt and not piece.arms else piece


def _by_line(document: Document, piece: Slice) -> list[Slice]:
    lines, start, literal = [], piece.start, document.is_literal(piece)
    for text in re.findall(rb"[^\n]*\n|[^\n]+", piece.text):
        lines.append(
            piece._replace(text=text, start=start, end=start + len(text)) if literal else piece._replace(text=text)
        )
        start += len(text)
    return lines


class _Writer:
    def __init__(self) -> None:
        self.written: list[Slice] = []

    def emit(self, version: _Version) -> None:
        self.written += (each._replace(arms=version.arms, doubt=version.doubt) for each in version.slices)

    def walk(self, pieces: Sequence[Slice], depth: int, fresh: _Version, versions: list[_Version]) -> list[_Version]:
        """`fresh` is how a statement begins that lies wholly inside the branch being walked."""
        for choice, group in groupby(pieces, lambda each: each.arms[depth].choice if each.arms[depth:] else None):
            if choice is None:
                for piece in group:
                    versions = _merged([self._extended(version, piece, fresh) for version in versions], fresh)
            else:
                versions = _merged(self._choose(list(group), depth, fresh, versions), fresh)
        return versions

    def _choose(self, pieces: list[Slice], depth: int, fresh: _Version, versions: list[_Version]) -> list[_Version]:
        first, doubt = pieces[0].arms[depth], pieces[0].doubt or "a branch of the template cannot be decided"
        in_a_statement = not all(version.is_blank for version in versions)
        if depth > _MOST_DEPTH or (in_a_statement and len(versions) * first.of > _MOST_VERSIONS):
            return self.walk(_as_hole(pieces, doubt), depth, fresh, versions)
        after = []
        for number in range(first.of):
            arm = first._replace(number=number)
            inside = [each for each in pieces if each.arms[depth].number == number]
            entered = [_entered(each, arm, doubt) for each in versions if not arm.is_excluded_by(each.arms)]
            if entered:
                after += self.walk(inside, depth + 1, _entered(fresh, arm, doubt), entered)
        return after[: 4 * _MOST_VERSIONS]

    def _extended(self, version: _Version, piece: Slice, fresh: _Version) -> _Version:
        line = version.line + piece.text
        version = version._replace(slices=(*version.slices, piece), line=line)
        if not line.endswith(b"\n"):
            return version
        text = line.strip()
        if version.closer:
            if text != version.closer:
                return version._replace(line=b"")
        elif block := _BLOCK.fullmatch(line):
            return version._replace(line=b"", closer=b"@" + block[1])
        elif version.continued if text.startswith(b"#") else text.endswith(b"\\"):
            return version._replace(line=b"", continued=True)
        self.emit(version)
        return fresh


def _entered(version: _Version, arm: Arm, doubt: str) -> _Version:
    arms = version.arms if arm in version.arms else (*version.arms, arm)
    return version._replace(arms=arms, doubt=version.doubt or doubt)


def _merged(versions: list[_Version], fresh: _Version) -> list[_Version]:
    """Once every way has finished its statement, what follows depends on none of the choices behind it."""
    if len(versions) > 1 and all(version.is_blank for version in versions):
        return [fresh]
    return versions


def _as_hole(pieces: Sequence[Slice], why: str) -> list[Slice]:
    start, end = pieces[0].start, max(each.end for each in pieces)
    ending = re.search(rb"(\\\r?)?\n\Z", pieces[-1].text)
    return [Slice(UNKNOWN_PART.encode(), start, end, hole=why), *([Slice(ending[0], end, end)] if ending else [])]
