"""Collects what a template prints, with both sides of each choice that cannot be decided."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile

from condor_lint.sources.extract.rendering.values import (
    SPACE,
    Budget,
    Input,
    Piece,
    Place,
    Side,
    Text,
    Value,
    hole,
    pieces_of,
    split_lines,
)

_MOST_INPUTS = 3
_LINE_END = re.compile(r"\n|\\n")  # also as `quote` writes it


class Output:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._pieces: list[Piece] = []
        self.sides: tuple[Side, ...] = ()

    def write(self, value: Value, tag: Place, inputs: Iterable[Input] = ()) -> None:
        """A value within one line gets the place of the tag. Whole lines keep the place where they were written."""
        text = self._budget.made(Text(pieces_of(value)))
        whole_lines, inputs = _LINE_END.search(str(text)), tuple(dict.fromkeys(inputs))[:_MOST_INPUTS]
        for piece in text.pieces:
            if whole_lines and piece.place:
                self._pieces.append(piece._replace(sides=self.sides + piece.sides))
            elif piece.text:
                place = piece.place if piece.place and tag.holds(piece.place) else tag
                self._pieces.append(
                    Piece(piece.text, place, piece.hole, self.sides + piece.sides, piece.inputs or inputs)
                )

    def undecided(self, why: str, tag: Place, sides: Sequence[Callable[[], object]], *, loop: bool = False) -> None:
        outer = self.sides
        try:
            for number, render in enumerate(sides):
                self.sides = (*outer, Side(number, why, tag, loop))
                render()
        finally:
            self.sides = outer

    def text(self) -> Text:
        return Text(tuple(self._pieces))


def settled(text: Text, *, loops_only: bool) -> list[Piece]:
    """The pieces, with a hole for each choice that begins or ends within a statement.

    Part of a statement in a loop over an unknown list may come any number of times. Any other choice needs a hole
    only if the text is yet to be read as YAML or as a script, where its two sides would run together.
    """
    within = {
        side.tag
        for statement in _statements(text.pieces)
        for depth in [len(_shared_sides(statement))]
        for piece in _filled(statement)
        for side in piece.sides[depth:]
        if side.loop or not loops_only
    }
    pieces: list[Piece] = []
    for statement in _statements(_with_holes_for(within, text.pieces)):
        sides = _shared_sides(statement)
        whole = all(piece.sides == sides for piece in _filled(statement))
        pieces += (piece._replace(sides=sides) if whole else piece for piece in statement)
    return pieces


def _filled(statement: list[Piece]) -> list[Piece]:
    return [piece for piece in statement if piece.text.strip(SPACE)]


def _shared_sides(statement: list[Piece]) -> tuple[Side, ...]:
    levels = zip(*(piece.sides for piece in _filled(statement)))
    return tuple(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))


def _statements(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    """Lines, joined where a backslash continues them."""
    statement: list[Piece] = []
    for line in split_lines(pieces):
        statement += line
        if not "".join(piece.text for piece in line).rstrip(SPACE).endswith("\\"):
            yield statement
            statement = []
    yield statement


def _with_holes_for(choices: set[Place], pieces: Sequence[Piece]) -> Iterator[Piece]:
    runs: list[tuple[Place | None, tuple[Side, ...], list[Piece]]] = []
    for piece in pieces:
        depth = next((depth for depth, side in enumerate(piece.sides) if side.tag in choices), None)
        choice = None if depth is None else piece.sides[depth].tag
        if not runs or runs[-1][0] != choice:
            runs.append((choice, () if depth is None else piece.sides[: depth + 1], []))
        runs[-1][2].append(piece)
    for choice, sides, run in runs:
        if choice is None:
            yield from run
            continue
        # The line ends at its edges stay, and so does a backslash that joins it to the next line.
        text = "".join(piece.text for piece in run)
        head, tail = text[: len(text) - len(text.lstrip(SPACE))], text[len(text.rstrip(SPACE)) :]
        continued = " \\" if text.rstrip(SPACE).endswith("\\") else ""
        for part in (Piece(head), hole(sides[-1].why), Piece(continued + tail)):
            if part.text:
                yield part._replace(place=sides[-1].tag, sides=sides[:-1])
