"""A curve: what each value of one knob would do."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from condor_lint.pool import Role


class Unit(Enum):
    SECONDS = "seconds"
    SHARE = "share"  # from 0 to 1
    COUNT = "count"


@dataclass(frozen=True)
class Measure:
    name: str  # its key in a point, and in JSON
    label: str  # for a column or an axis
    unit: Unit


@dataclass(frozen=True)
class Point:
    value: int
    measures: Mapping[str, float]  # by name; one that is unknown or has no limit is left out


@dataclass(frozen=True)
class Curve:
    knob: str
    role: Role
    title: str  # what is weighed against what
    unit: Unit  # of the knob's values
    current: int | None  # None if it is no plain number
    recommended: int | None  # None if too little is known
    why: str
    measures: tuple[Measure, ...] = ()  # the first two are the two sides of the trade-off
    points: tuple[Point, ...] = ()  # by rising value; they include the current, the recommended and the asked one
    asked: int | None = None
    hosts: tuple[str, ...] = ()  # empty if the curve holds for every host of the role
    notes: tuple[str, ...] = ()  # what was assumed, and what could not be worked out
    lines: tuple[tuple[str, str], ...] = ()  # the knobs and values that put the recommendation in force

    def at(self, value: int | None) -> Point | None:
        return next((point for point in self.points if point.value == value), None)
