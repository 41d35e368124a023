"""Axes with round figures, for the terminal and for HTML."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, count

_UNITS = ((86400, "d"), (3600, "h"), (60, "min"), (1, "s"))
_ROUND_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1200, 1800, 3600, 7200, 10800, 14400, 21600, 43200)


@dataclass(frozen=True)
class Axis:
    """From 0 to `end`, in equal steps."""

    step: float
    steps: int

    @property
    def end(self) -> float:
        return self.step * self.steps

    @property
    def ticks(self) -> list[float]:
        return [self.step * number for number in range(self.steps + 1)]


def time_axis(seconds: float, most_steps: int = 4) -> Axis:
    """The shortest that reaches `seconds`: for 50 min, four steps of 15 min."""
    days = (86400 * each for each in _ones_twos_and_fives(0))
    return _fitted(seconds, chain(_ROUND_SECONDS, days), most_steps)


def number_axis(number: float, most_steps: int = 4) -> Axis:
    return _fitted(number, _ones_twos_and_fives(math.floor(math.log10(number or 1)) - 1), most_steps)


def _ones_twos_and_fives(first_power: int) -> Iterable[float]:
    return (digit * 10**power for power in count(first_power) for digit in (1, 2, 5))


def _fitted(top: float, steps: Iterable[float], most_steps: int) -> Axis:
    step = next(each for each in steps if each * most_steps >= top)
    return Axis(step, max(1, math.ceil(round(top / step, 9))))


def time_label(seconds: float) -> str:
    """Short, for a tick: in the largest unit that divides it, as `90 min`."""
    units = _UNITS if seconds >= 2 * 86400 else _UNITS[1:]
    size, unit = next((size, unit) for size, unit in units if seconds % size == 0 or size == 1)
    return f"{seconds // size:.0f} {unit}" if seconds else "0"
