"""What stands before a log message: quoting, grep's prefix, the time, and who wrote it."""

from __future__ import annotations

import re
import time
from functools import lru_cache
from itertools import accumulate

_MONTHS = b"Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_MONTH = b"(?:" + b"|".join(_MONTHS) + b")[a-z]*"
_DATE = (
    rb"\d\d?/\d\d?(?:/\d{2,4})?|\d{4}[/.-]?\d\d[/.-]?\d\d|\d\d?[.-]\d\d?(?:[.-]\d{2,4})?"
    rb"|(?:[A-Z][a-z]{2},? )?(?:%b +\d\d?,?(?: \d{4})?|\d\d?[ /-]%b[ /-]\d{2,4})" % (_MONTH, _MONTH)
)
_STAMP = rb"(?:(?:%b)[ _T:-]{1,2})?\d\d:\d\d:\d\d(?!:\d)(?: [AP]M)?|\(?[12]\d{9}(?![\d:])" % _DATE

HEADER = re.compile(
    rb"[ \t>|]*"
    rb"(?:|\d+[:-]|(?P<file>[^\s:]{1,200}?)[:-](?:\d+[:-])?? ?)"
    rb"(?:\d{3} \((?P<event>\d+\.\d+)\.\d+\) )?"
    rb"\[?(?P<stamp>" + _STAMP + rb")(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d| [A-Z]{1,3}[TC](?= ))?(?: 20\d\d(?= ))?[\])]?:?"
    rb"(?: +\((?:pid:(?P<pid>\d+)|[a-zD][\w:|]*)\))*"
    rb"(?: +\((?P<job>\d+\.\d+)\) +\((?P<shadow>\d+)\):)?"
    rb"(?: +(?P<slot>(?:slot|vm)[\w@.]*)(?:\[[-\d.]+\])?:)? *"
)
# A message that starts with its time, as a daemon's or a job event does.
OWN_STAMP = re.compile(rb"(?:\d{3} \(\d+\.\d+\.\d+\) )?\[?(?:" + _STAMP + rb")")
# What HEADER reads from the default format, three times as fast.
USUAL_HEADER = re.compile(
    rb"(?P<stamp>\d\d/\d\d/\d\d \d\d:\d\d:\d\d) (?:\((?P<job>\d+\.\d+)\) \((?P<shadow>\d+)\): |\(pid:(?P<pid>\d+)\) |"
    rb"(?P<slot>slot\w+): |)(?![ (sv+-]|[A-Z]{1,3}[TC] |[AP]M|20)|(?P<file>(?P<event>(?!)))"
)

_DAYS_BEFORE = (0, *accumulate((31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30)))
_CLOCK = re.compile(rb"(\d\d):(\d\d):(\d\d)(?: ([AP])M)?$")
DAY = 86400


@lru_cache(maxsize=4096)
def seconds_of(stamp: bytes) -> int:
    """Seconds into the year, since many stamps name none. With no date, seconds into the day."""
    clock = _CLOCK.search(stamp)
    if clock is None:
        moment = time.localtime(int(stamp.lstrip(b"(")))
        month, day, hour, minute, second = moment[1:6]
    else:
        month, day = _month_and_day(stamp[: clock.start()])
        hour, minute, second = int(clock[1]), int(clock[2]), int(clock[3])
        if clock[4]:
            hour = hour % 12 + (12 if clock[4] == b"P" else 0)
    return (_DAYS_BEFORE[month - 1] + day - 1) * DAY + hour * 3600 + minute * 60 + second


def year_of(stamp: bytes) -> int | None:
    if not _CLOCK.search(stamp):
        return time.localtime(int(stamp.lstrip(b"("))).tm_year
    found = re.search(rb"(?<!\d)20(\d\d)(?!\d)|^\d\d?/\d\d?/(\d\d) ", stamp)
    return 2000 + int(found[1] or found[2]) if found else None


@lru_cache(maxsize=512)
def _month_and_day(date: bytes) -> tuple[int, int]:
    numbers = [int(number) for number in re.findall(rb"\d+", date)]
    named = [month for month, name in enumerate(_MONTHS, 1) if name in date]
    if not numbers:
        return 1, 1
    if named:
        return named[0], numbers[0]
    if len(numbers) == 1:
        month, day = divmod(numbers[0] % 10000, 100)
    elif len(numbers) == 3 and (numbers[0] > 31 or (b"-" in date[:3] and numbers[2] <= 31)):
        month, day = numbers[1:]
    elif b"." in date or numbers[0] > 12:
        day, month = numbers[:2]
    else:
        month, day = numbers[:2]
    return (month, day) if 1 <= month <= 12 else (1, 1)
