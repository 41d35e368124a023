"""The values of a template: plain data, data that remembers where it was set, and the unknown."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from condor_lint.language.document import Definition
from condor_lint.sources.extract.jinja.pieces import Piece, text_of

MAX_SIZE = 1_000_000  # characters in a template, in a value, and in what is rendered
MAX_ITEMS = 10_000  # of one loop or range
MAX_DEPTH = 25  # of variables, macros and includes that use each other
_MAX_STEPS = 200_000
_MAX_MATCHING_SECONDS = 2.0  # of CPU time


class NotRendered(Exception):
    """Why a template cannot be checked. The message reads after "because"."""


class TooMuchWork(NotRendered):
    """It passed the limit on steps."""


@dataclass(frozen=True, eq=False)
class Unknown:
    why: str  # reads after "because"
    defined: bool | None = None  # False for a variable that nothing sets
    truth: bool | None = None  # `unknown and false` is false, whichever of the two it yields
    pieces: tuple[Piece, ...] = ()  # for text of which a part is known


class Text(str):
    definitions: tuple[Definition, ...] = ()
    pieces: tuple[Piece, ...] = ()


class Number(int):
    definitions: tuple[Definition, ...] = ()


@dataclass(frozen=True, eq=False)
class Table:
    """A mapping whose entries are worked out one at a time, such as `hostvars`."""

    entry: Callable[[str], Any]


def traced(value: Any, definitions: tuple[Definition, ...]) -> Any:
    """The same value, which now says where it was set if it is text or a whole number."""
    if isinstance(value, bool) or not isinstance(value, (str, int)):
        return value
    copy = Text(value) if isinstance(value, str) else Number(value)
    copy.__dict__.update(getattr(value, "__dict__", {}))
    copy.definitions = tuple(dict.fromkeys(copy.definitions + definitions))
    return copy


def joined(pieces: Sequence[Piece]) -> Text | Unknown:
    if why := next((piece.hole or piece.doubt for piece in pieces if piece.hole or piece.doubt), ""):
        return Unknown(why.rpartition(", because ")[2], defined=True, pieces=tuple(pieces))
    text = Text(text_of(pieces))
    text.pieces = tuple(pieces)
    return text


def truth(value: Any) -> bool | None:
    return value.truth if isinstance(value, Unknown) else bool(value)


class Budget:
    """The work that one template may cost, with all the variables that it uses.

    Work is counted in steps, so that every machine gives the same result. It also counts toward the `outer` budget,
    which says so when it is next spent from.
    """

    def __init__(self, scale: int = 1, outer: Budget | None = None) -> None:
        self._steps, self._matching_seconds = _MAX_STEPS * scale, _MAX_MATCHING_SECONDS * scale
        self._outer: tuple[Budget, ...] = (outer, *outer._outer) if outer else ()
        self.depth = 0

    def spend(self, steps: int = 1) -> None:
        self._steps -= steps
        self.pass_on(steps)
        if self._steps < 0:
            raise TooMuchWork("it takes more work to render than the limit allows")

    def pass_on(self, steps: int) -> None:
        """Counts work beside rendering, such as an edit of a file, toward the outer budgets alone."""
        for each in self._outer:
            each._steps -= steps

    def matching(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        """For a function that runs a regular expression, whose steps cannot be counted. Raises TimeoutError."""
        if any(each._matching_seconds < 0 for each in (self, *self._outer)):
            raise TimeoutError
        began = time.thread_time()
        try:
            return function(*arguments, **keywords)
        finally:
            spent = time.thread_time() - began
            for each in (self, *self._outer):
                each._matching_seconds -= spent

    def __enter__(self) -> None:
        if self.depth >= MAX_DEPTH:
            raise NotRendered(f"its variables, macros or includes use each other more than {MAX_DEPTH} levels deep")
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1

    def inspect(self, value: Any) -> Unknown | None:
        """The first unknown anywhere in a value. Raises NotRendered if the value is too large."""
        pending, size, unknown = [value], 0, None
        while pending:
            each = pending.pop()
            size += 10
            if isinstance(each, str):
                size += len(each)
            elif isinstance(each, (list, tuple)):
                pending.extend(each)
            elif isinstance(each, dict):
                pending.extend(each.items())
            elif isinstance(each, int):
                size += MAX_SIZE * (each.bit_length() > 1000)
            elif isinstance(each, Unknown):
                unknown, size = each, size + 10 * len(each.pieces)
            elif not (each is None or isinstance(each, float)):
                unknown = Unknown("it is not plain data")
            limit_size(size)
        self.spend(1 + size // 200)
        return unknown and Unknown(unknown.why)


def limit_size(size: int) -> None:
    if size > MAX_SIZE:
        raise NotRendered(f"it makes a value or a text of more than {MAX_SIZE:,} characters")
