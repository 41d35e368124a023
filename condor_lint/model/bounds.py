"""What a prediction consists of: two bounds, and the arithmetic behind them as data."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import Enum

NEVER = math.inf
"""The time of something that does not happen."""

SLACK = 5
"""Seconds allowed for whole-second clocks and for a daemon to get round to a timer."""


class Scenario(str, Enum):
    SUBMIT_RESTART = "submit-restart"
    SUBMIT_POWER_LOSS = "submit-power-loss"
    NETWORK_PARTITION = "network-partition"
    SCHEDD_HANG = "schedd-hang"
    CENTRAL_OUTAGE = "central-outage"


@dataclass(frozen=True)
class Step:
    """One line of the arithmetic. `seconds` is None where there is no limit."""

    label: str
    formula: str
    seconds: int | None


@dataclass(frozen=True)
class Attended:
    """What holds if somebody acts after the outage."""

    action: str
    bounds: Bounds

    @property
    def safe_seconds(self) -> int | None:
        return self.bounds.safe_seconds


@dataclass(frozen=True)
class Bounds:
    """A job has survived when the result of its first run is delivered."""

    safe_seconds: int | None
    """Every job that runs through an outage this long survives, with nobody acting. None: any outage."""
    lost_seconds: int | None
    """No job survives one this long, whatever is done. None: some may survive any outage."""
    limited_by: tuple[str, ...]
    """The knobs in the sum that gives `safe_seconds`, the chief one first."""
    mode: str | None
    """The failure mode that first loses jobs."""
    steps: tuple[Step, ...]
    """The terms of the safe bound, the bound itself, and then the same for the lost bound."""
    ending_safe_seconds: int | None = None
    """As `safe_seconds`, for a job that ends during the outage."""
    attended: Attended | None = None
    """None unless an action afterwards saves more."""

    @property
    def best(self) -> Bounds:
        """The attended bounds where there are any. Goals are held against these."""
        return self.attended.bounds if self.attended else self


@dataclass(frozen=True)
class Term:
    """A duration that remembers how it was reached."""

    label: str
    seconds: float
    formula: str = ""
    knobs: tuple[str, ...] = ()
    parts: tuple[Term, ...] = ()
    mode: str | None = None

    def steps(self) -> tuple[Step, ...]:
        earlier = (step for part in self.parts for step in part.steps())
        return (*earlier, Step(self.label, self.formula or figure(self.seconds), whole_seconds(self.seconds)))

    def all_knobs(self) -> tuple[str, ...]:
        return (*self.knobs, *(knob for part in self.parts for knob in part.all_knobs()))


UNLIMITED = Term("no limit", NEVER)
SLACK_TERM = Term("slack", SLACK)


def whole_seconds(seconds: float) -> int | None:
    """Rounded down; None for NEVER."""
    return None if seconds == NEVER else math.floor(seconds)


def or_never(seconds: int | None) -> float:
    return NEVER if seconds is None else seconds


def figure(seconds: float) -> str:
    return "never" if seconds == NEVER else str(math.floor(seconds))


def setting(label: str, knob: str, seconds: float) -> Term:
    return Term(label, seconds, knob, (knob,))


def total(label: str, *parts: Term, mode: str | None = None) -> Term:
    formula = " + ".join(figure(part.seconds) for part in parts)
    return Term(label, sum(part.seconds for part in parts), formula, parts=parts, mode=mode)


def remainder(label: str, whole: Term, *spent: Term, mode: str | None = None) -> Term:
    """What is left of `whole`, and never less than nothing."""
    parts = (whole, *(part for part in spent if part.seconds))
    left = NEVER if whole.seconds == NEVER else max(0, whole.seconds - sum(part.seconds for part in spent))
    return Term(label, left, " - ".join(figure(part.seconds) for part in parts), parts=parts, mode=mode)


def shortest(*terms: Term) -> Term:
    return min(terms, key=lambda term: term.seconds)


def longest(*terms: Term) -> Term:
    return max(terms, key=lambda term: term.seconds)


def bounds(safe: Term, lost: Term) -> Bounds:
    """Round outwards to whole seconds, so that both bounds stay sound."""
    if safe.seconds == NEVER:
        return Bounds(None, None, (), None, tuple(dict.fromkeys(safe.steps())))
    return Bounds(
        safe_seconds=math.floor(safe.seconds),
        lost_seconds=None if lost.seconds == NEVER else max(1, math.ceil(lost.seconds)),
        limited_by=tuple(dict.fromkeys(safe.all_knobs())),
        mode=safe.mode,
        steps=tuple(dict.fromkeys((*safe.steps(), *lost.steps()))),
        ending_safe_seconds=math.floor(safe.seconds),
    )
