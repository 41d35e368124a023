"""The time that `--at` names, and the zone in which a plan gives its times."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from condor_lint.commands.arguments import seconds_of
from condor_lint.findings import UsageError
from condor_lint.wording import quoted

_MOMENT = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)(?:T|\s+)(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?\s*(\S*)", re.I | re.A)
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])([01]?\d|2[0-3])(?::?([0-5]\d))?", re.I | re.A)
_FORMS = "write the year first, with a time of day: '2027-03-06 08:00', '2027-03-06 08:00 Europe/Berlin', or +3d"
_LAST_YEAR = 2999


@dataclass(frozen=True)
class Clock:
    """A plan reckons in seconds since 1970, so that a change to summer time moves nothing."""

    zone: tzinfo | None = None  # None is this machine's

    def moment(self, seconds: float) -> datetime:
        return datetime.fromtimestamp(seconds, timezone.utc).astimezone(self.zone)

    def spoken(self, seconds: float) -> str:
        return written(self.moment(seconds))


def written(moment: datetime) -> str:
    """`Sat 2027-03-06 08:00 CET`, with seconds only where there are any."""
    return moment.strftime(f"%a %Y-%m-%d %H:%M{':%S' if moment.second else ''} %Z")


def parse_at(text: str, now: int) -> tuple[int, Clock]:
    """Raises UsageError unless the text names exactly one moment."""
    text = text.strip()
    if text.lower() == "now":
        return now, Clock()
    if text.startswith("+"):
        ahead = seconds_of("--at", text[1:])
        if ahead > 100 * 365 * 86400:
            raise UsageError(f"--at: {quoted(text)} is more than a hundred years ahead")
        return now + ahead, Clock()
    if not (found := _MOMENT.fullmatch(text)):
        raise UsageError(f"--at: {quoted(text)} does not name one moment; {_FORMS}")
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
    clock = Clock(_zone(found[7]))
    if not 1971 <= year <= _LAST_YEAR:
        raise UsageError(f"--at: the year {year} is out of range")
    try:
        first, last = (
            datetime(year, month, day, hour, minute, second, tzinfo=clock.zone, fold=fold).timestamp()
            for fold in (0, 1)
        )
    except ValueError as error:
        raise UsageError(f"--at: {quoted(text)} is no date: {error}") from None
    if first != last:
        offsets = " or ".join(clock.moment(each).strftime("%z") for each in sorted((first, last)))
        how = "happens twice" if first < last else "does not exist"
        raise UsageError(f"--at: {quoted(text)} {how}, because the clocks change then; give its offset, {offsets}")
    return int(first), clock


def _zone(name: str) -> tzinfo | None:
    if not name:
        return None
    if name.upper() in ("Z", "UTC", "GMT"):
        return timezone.utc
    if offset := _OFFSET.fullmatch(name):
        return timezone(timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)) * (-1 if offset[1] == "-" else 1))
    advice = "write UTC, an offset such as +01:00, or a place such as America/Chicago"
    if "/" not in name:  # CST is the name of three zones
        raise UsageError(f"--at: {quoted(name)} does not name one time zone; {advice}")
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageError(f"--at: this machine does not know the time zone {quoted(name)}; {advice}") from None
