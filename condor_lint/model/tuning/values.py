"""Which values of a knob a curve shows, and how its figures read in a sentence."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from condor_lint.durations import rounded
from condor_lint.model.tuning.curve import Unit
from condor_lint.pool import Setting

MINUTE, HOUR, DAY = 60, 3600, 86400
ROUND_SECONDS = (
    *(0, 30),
    *(count * MINUTE for count in (1, 2, 5, 10, 20, 30)),
    *(count * HOUR for count in (1, 2, 3, 4, 6, 8, 12, 18, 24, 36)),
    *(count * DAY for count in (2, 3, 4, 7)),
)
_MOST_SHOWN = 7


def shown_values(ladder: Sequence[int], marked: Iterable[int | None]) -> list[int]:
    """The marked values, and a few of the ladder, spread from its foot to two steps beyond them."""
    kept = {value for value in marked if value is not None}
    reach = max(_MOST_SHOWN, sum(value <= max(kept, default=0) for value in ladder) + 2)
    steps = ladder[:reach]
    spread = {steps[round(place * (len(steps) - 1) / (_MOST_SHOWN - 1))] for place in range(_MOST_SHOWN)}
    return sorted(kept | spread)


def winning_name(setting: Setting[Any]) -> str:
    """The name under which a new line replaces this setting: with its prefix, if it has one."""
    line = setting.assignment
    return line.name if line and "." in line.name else setting.name


def figure(number: float, unit: Unit) -> str:
    """Rounded so that it reads at a glance: `3%`, `1 h 10 min`, `1,250`."""
    number = unit.kept(number)  # a sentence and a table then agree on one value
    if unit is Unit.SHARE:
        return f"{number:.1%}" if 0 < number < 0.0995 else f"{number:.0%}"
    if unit is Unit.COUNT:
        return f"{number:.1f}" if 0 < number < 10 and number % 1 else f"{number:,.0f}"
    return rounded(int(number))


def percent(share: float) -> str:
    return figure(share, Unit.SHARE)


def about(seconds: float) -> str:
    return figure(seconds, Unit.SECONDS)
