"""The values of a template whose inputs are partly unknown.

A value is None, a bool, a number, a list, a dict, a `str`, a `Text` or an `Unknown`. Strings hold one character for
each byte, as `as_characters` makes them, so an index into a template is also an offset in its file.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from condor_lint.decoding import decode
from condor_lint.language.records import UNKNOWN_PART

Value = Any
SPACE = " \t\r\n"

_MOST_STEPS = 100_000
_MOST_BYTES = 1_000_000
_STEP_BYTES = 200  # making this much text counts as one step


class Unrenderable(Exception):
    """Says why a template cannot be rendered."""


FAILURES = (Unrenderable, RecursionError)


def cause(failure: Exception) -> str:
    return str(failure) if isinstance(failure, Unrenderable) else "it is nested too deeply"


class NotKnown(Exception):
    """An operation needs a value that is not known. Says which."""


# What an operation raises on values that it was not made for. Its result is then a hole.
MISUSE = (NotKnown, TypeError, ValueError, LookupError, ArithmeticError, AttributeError)


class Place(NamedTuple):
    file: str
    start: int
    end: int

    def holds(self, other: Place) -> bool:
        return self.file == other.file and self.start <= other.start and other.end <= self.end


class Side(NamedTuple):
    """One side of a choice that cannot be decided."""

    number: int  # 0 or 1
    why: str  # it quotes the condition, so equal conditions are one choice
    tag: Place
    loop: bool = False  # the choice is whether a loop over an unknown list has any turn


Input = tuple[str, Place]  # a variable, and where it is set


class Piece(NamedTuple):
    text: str
    place: Place | None = None  # None until a tag prints it
    hole: str = ""
    sides: tuple[Side, ...] = ()  # the outermost first
    inputs: tuple[Input, ...] = ()  # what it was computed from

    def cut(self, start: int, end: int) -> Piece:
        place = self.place
        if place and place.end - place.start == len(self.text):
            place = Place(place.file, place.start + start, place.start + end)
        return self._replace(text=self.text[start:end], place=place)


@dataclass(frozen=True)
class Unknown:
    why: str


@dataclass(frozen=True)
class Text:
    """A string that remembers where its parts were written, and that may have holes."""

    pieces: tuple[Piece, ...]

    def __str__(self) -> str:
        return "".join(piece.text for piece in self.pieces)


class Table(dict[str, Value]):
    """A mapping read from a file. `places` has the name and the place of each of its entries."""

    def __init__(self) -> None:
        super().__init__()
        self.places: dict[str, Input] = {}


class Budget:
    """Bounds the work on one chart, module or template, and so its time, on any machine alike."""

    def __init__(self) -> None:
        self._steps = 0

    def step(self, count: int = 1) -> None:
        self._steps += count
        if self._steps > _MOST_STEPS:
            raise Unrenderable(f"it takes more than {_MOST_STEPS:,} steps to render")

    def made(self, value: Value) -> Value:
        """Charges for a value by its size with all shared parts written out, so that any value can be walked."""
        if isinstance(value, Text):
            self.step(len(value.pieces) // 8 + sum(len(piece.text) for piece in value.pieces) // _STEP_BYTES)
        elif isinstance(value, str):
            self.step(len(value) // _STEP_BYTES)
        elif isinstance(value, int) and abs(value) >= 2**63:
            return Unknown("a number overflows")
        elif isinstance(value, (list, dict)):
            self.step(len(value) // 8 + 1)
            for item in value.values() if isinstance(value, dict) else value:
                self.made(item)
        return value


def check_size(size: int) -> None:
    if size > _MOST_BYTES:
        raise Unrenderable(f"it is or makes a text of more than {_MOST_BYTES:,} bytes")


def as_characters(data: bytes) -> str:
    return data.decode("latin-1")


def as_bytes(text: str) -> bytes:
    return text.encode("latin-1", "replace")


def readable(text: str) -> str:
    """A part of a template as a message quotes it."""
    words = " ".join(decode(as_bytes(text[:200])).split())
    return words if len(words) <= 60 else words[:57] + "..."


def hole(why: str) -> Piece:
    return Piece(UNKNOWN_PART, hole=why)


def known(value: Value) -> Value:
    """The value in plain Python types. Raises NotKnown if any part of it is unknown."""
    if isinstance(value, Unknown):
        raise NotKnown(value.why)
    if isinstance(value, Text):
        for piece in value.pieces:
            if piece.hole or piece.sides:
                raise NotKnown(piece.hole or piece.sides[0].why)
        return str(value)
    if isinstance(value, list):
        return [known(item) for item in value]
    if isinstance(value, dict):
        return {key: known(item) for key, item in value.items()}
    return value


def certain(value: Value) -> Value:
    """As `known`, but the items of a list or a mapping may be unknown."""
    return value if isinstance(value, (list, dict)) else known(value)


def listed(value: Value) -> list[Value]:
    if not isinstance(certain(value), list):
        raise TypeError
    return list(value)


def pieces_of(value: Value) -> tuple[Piece, ...]:
    """A scalar as all these languages print it. They differ on the other types, which are holes unless converted."""
    if isinstance(value, Text):
        return value.pieces
    if isinstance(value, Unknown):
        return (hole(value.why),)
    if value is None:
        return ()
    if isinstance(value, (str, int)):
        return (Piece(str(value).lower() if isinstance(value, bool) else str(value)),)
    if isinstance(value, float) and 1e-4 <= abs(value) < 1e6 and value % 1:
        return (Piece(repr(value)),)
    return (hole("the text of this value is not known"),)


def joined(values: Iterable[Value], separator: Value = None) -> Text:
    between = pieces_of(separator)
    size, step = 0, sum(len(piece.text) + 20 for piece in between)
    pieces: list[Piece] = []
    for index, value in enumerate(values):
        more = pieces_of(value)
        check_size(size := size + step + sum(len(piece.text) for piece in more))
        pieces += (*between, *more) if index else more
    return Text(tuple(pieces))


def split_lines(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Each line with its line feed. The last has none, and may be empty."""
    lines: list[list[Piece]] = [[]]
    for piece in pieces:
        start = 0
        while end := piece.text.find("\n", start) + 1:
            lines[-1].append(piece.cut(start, end))
            lines.append([])
            start = end
        if start < len(piece.text):
            lines[-1].append(piece.cut(start, len(piece.text)))
    return lines


def stripped(value: Value) -> Text:
    pieces = list(pieces_of(value))
    filled = [index for index, piece in enumerate(pieces) if piece.text.strip(SPACE)]
    pieces = pieces[filled[0] : filled[-1] + 1] if filled else []
    if pieces:
        first = pieces[0].text
        pieces[0] = pieces[0].cut(len(first) - len(first.lstrip(SPACE)), len(first))
        pieces[-1] = pieces[-1].cut(0, len(pieces[-1].text.rstrip(SPACE)))
    return Text(tuple(pieces))


def replaced(text: str, old: str, new: str) -> str:
    check_size(len(text) + text.count(old) * len(new))
    return text.replace(old, new)


def in_ascii(value: Value) -> str:
    """For the operations that work on characters, since our strings hold bytes."""
    if not isinstance(text := known(value), str) or not text.isascii():
        raise ValueError
    return text
