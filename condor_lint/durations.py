"""Durations as people write and read them. A leaf module: everything may import it."""

from __future__ import annotations

import re

_UNITS = (("d", 86400), ("h", 3600), ("min", 60), ("s", 1))
_NUMBER = r"([0-9]{1,10}(?:\.[0-9]{1,6})?)\s*"
_DURATION = re.compile(
    rf"(?:{_NUMBER}(?:days?|d)\s*)?"
    rf"(?:{_NUMBER}(?:hours?|hrs?|h)\s*)?"
    rf"(?:{_NUMBER}(?:minutes?|mins?|m)\s*)?"
    rf"(?:{_NUMBER}(?:seconds?|secs?|s))?"
)


class DurationError(ValueError):
    """The text is not a duration."""


def parse_duration(text: str) -> int:
    """The whole seconds in "7200", "90m", "1h30m", "1.5h", "2d" or anything that `spoken` returns."""
    written = text.strip().lower()
    if re.fullmatch(r"[0-9]{1,10}", written):
        return int(written)
    match = _DURATION.fullmatch(written)
    if not written or match is None:
        raise DurationError(f"{text!r} is not a duration: write seconds (7200), or use units (90m, 2h, 1h30m, 1d)")
    return round(sum(float(count) * size for count, (_, size) in zip(match.groups(), _UNITS) if count))


def spoken(seconds: int) -> str:
    """The duration in words, exactly: "45 s", "29 min 40 s", "1 h 10 min". Days are used from two days up."""
    if seconds < 0:
        return f"-{spoken(-seconds)}"
    parts = []
    for unit, size in _UNITS if seconds >= 2 * 86400 else _UNITS[1:]:
        count, seconds = divmod(seconds, size)
        if count:
            parts.append(f"{count} {unit}")
    return " ".join(parts) or "0 s"


def rounded(seconds: int, up: bool = False) -> str:
    """To be read at a glance: to the second below 10 min, to the minute below 10 h, then to the hour.

    7245 is "2 h", and with `up` it is "2 h 1 min".
    """
    step = 1 if seconds < 600 else 60 if seconds < 36000 else 3600
    return spoken(-(-seconds // step) * step if up else seconds // step * step)
