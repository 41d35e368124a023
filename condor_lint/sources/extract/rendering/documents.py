"""Turns rendered text into documents."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, groupby

from condor_lint.language.document import Arm, Definition, Document, Slice
from condor_lint.sources.extract.rendering.output import settled
from condor_lint.sources.extract.rendering.sources import Sources
from condor_lint.sources.extract.rendering.values import Input, Piece, Place, Side, Text, as_bytes, split_lines
from condor_lint.sources.extract.results import Extraction, Placed
from condor_lint.sources.extract.running import documents_of
from condor_lint.sources.extract.shell.placement import faults_in

# In a tag or a string of the template, these would need quoting or would start markup.
_MARKUP = b"{}%"


def arms_of(sides: Iterable[Side]) -> tuple[Arm, ...]:
    return tuple(Arm(f"{side.tag.file}: {side.why}", side.number, 2) for side in sides)


class Rendered:
    """Text whose lines may have been written in several files, such as a template and a block of values.yaml.

    A document maps to one file. So `document` takes those files as one, the template first, and `by_file` parts what
    is cut from it again.
    """

    def __init__(self, text: Text, file: str, sources: Sources, *, is_configuration: bool) -> None:
        self._sources = sources
        self._definitions: dict[Input, Definition] = {}
        pieces = [piece for line in split_lines(settled(text, loops_only=is_configuration)) for piece in line]
        if not pieces or not pieces[-1].text.endswith("\n") or pieces[-1].sides:
            pieces.append(Piece("\n"))
        self._files = list(dict.fromkeys([file, *(piece.place.file for piece in pieces if piece.place)]))
        self._starts = list(accumulate((len(sources[each]) + 1 for each in self._files[:-1]), initial=0))
        slices, place = [], Place(file, 0, 0)
        for piece in pieces:
            place = piece.place or place._replace(start=place.end)
            slices.append(self._slice(piece, place))
        source = as_bytes("\n".join(sources[each] for each in self._files))
        self.document = Document.extracted(file, source, tuple(slices))

    def _slice(self, piece: Piece, place: Place) -> Slice:
        shift = self._starts[self._files.index(place.file)]
        return Slice(
            as_bytes(piece.text),
            place.start + shift,
            place.end + shift,
            piece.hole,
            piece.sides[-1].why if piece.sides else "",
            arms_of(piece.sides),
            tuple(map(self._definition, piece.inputs)),
            _MARKUP if place.file == self._files[0] else _MARKUP + b"\"'\\$#:",
        )

    def _definition(self, variable: Input) -> Definition:
        if variable not in self._definitions:
            name, place = variable
            self._definitions[variable] = Definition(name, place.file, self._sources.line(place))
        return self._definitions[variable]

    def by_file(self, document: Document) -> list[Document]:
        """Each line goes with the file that holds its first word."""
        if len(self._files) == 1 or document.source != self.document.source or not document.slices:
            return [document]
        return [
            Document.extracted(file, as_bytes(self._sources[file]), tuple(self._moved(lines, number)))
            for number, lines in groupby(_lines(document.slices), self._file_of_line)
            for file in [self._files[number]]
        ]

    def _file_of(self, piece: Slice) -> int:
        return bisect_right(self._starts, piece.start) - 1

    def _file_of_line(self, line: list[Slice]) -> int:
        return self._file_of(next((piece for piece in line if piece.text.strip()), line[0]))

    def _moved(self, lines: Iterable[list[Slice]], number: int) -> Iterator[Slice]:
        shift, size = self._starts[number], len(self._sources[self._files[number]])
        for line in lines:
            at = next(piece.start - shift for piece in line if self._file_of(piece) == number)
            for piece in line:
                start, at = (piece.start - shift, piece.end - shift) if self._file_of(piece) == number else (at, at)
                start, at = (start, at) if start <= at <= size else (start, start)
                yield piece._replace(start=start, end=at)

    def placed(self, whole: Placed) -> list[Placed]:
        return [
            whole._replace(document=document, appends=whole.appends or index > 0)
            for index, document in enumerate(self.by_file(whole.document))
        ]

    def restored(self, found: Extraction) -> Extraction:
        """What a reader of YAML or of scripts has found in `document`, with each part in its own file."""
        hosts = (
            replace(
                host,
                placed=tuple(part for each in host.placed for part in self.placed(each)),
                environment=tuple(part for each in host.environment for part in self.by_file(each)),
            )
            for host in found.hosts
        )
        found = replace(
            found, hosts=tuple(hosts), loose=tuple(part for each in found.loose for part in self.placed(each))
        )
        return replace(found, faults=faults_in(documents_of(found)))


def _lines(slices: Iterable[Slice]) -> Iterator[list[Slice]]:
    line: list[Slice] = []
    for piece in slices:
        line.append(piece)
        if piece.text.endswith(b"\n"):
            yield line
            line = []
    if line:
        yield line
