"""A curve: what each value of one knob would do."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from typing import Optional

from condor_lint.pool import Host, Role

Asked = Mapping[str, Optional[int]]  # the knobs that were asked about, each with its value if that is a number


class Unit(Enum):
    SECONDS = "seconds"
    SHARE = "share"  # from 0 to 1
    COUNT = "count"

    def kept(self, number: float) -> float:
        """To the precision that a point keeps."""
        return round(number, _DIGITS[self])


_DIGITS = {Unit.SECONDS: None, Unit.SHARE: 4, Unit.COUNT: 3}


@dataclass(frozen=True)
class Measure:
    name: str  # its key in a point, and in JSON
    label: str  # for a column or an axis
    unit: Unit


@dataclass(frozen=True)
class Point:
    value: int
    measures: Mapping[str, float]  # by name; one that is unknown or has no limit is left out

    @classmethod
    def of(cls, value: int, figures: Mapping[Measure, float | None]) -> Point:
        known = {each: number for each, number in figures.items() if number is not None and math.isfinite(number)}
        return cls(value, {each.name: each.unit.kept(number) for each, number in known.items()})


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

    def unknown(self, why: str) -> Curve:
        """The same curve with no figures."""
        values = sorted(value for value in {self.current, self.asked} if value is not None)
        return replace(self, why=why, points=tuple(Point(value, {}) for value in values))

    def of_hosts(self, hosts: Collection[Host], among: Collection[Host]) -> Curve:
        return self if len(hosts) == len(among) else replace(self, hosts=tuple(host.name for host in hosts))
