"""The lines behind the diagnoses, from all the logs, in the order in which they were written."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby

from condor_lint.logs.headers import DAY, seconds_of, year_of
from condor_lint.logs.scanning import Line
from condor_lint.logs.sequences import job_of
from condor_lint.logs.tally import Case, Story

_MOST_MOMENTS = 60
_LEAP_YEAR = 2000  # seconds_of counts 29 February


@dataclass(frozen=True)
class Moment:
    """One step of what happened."""

    time: str | None  # as the log gives it
    seconds: int | None  # after the first moment; None for a line with no time
    daemon: str  # "shadow", "starter", "startd", "schedd", "event" (the job event log), ..., or "any" if unknown
    job: str | None
    what: str
    mode: str  # the failure mode that it belongs to
    decisive: bool  # the line that settled that mode, and not one that led up to it
    file: str
    line: int
    source: str | None  # the host, container or process that a prefix names


def timeline(cases: Mapping[str, Case]) -> tuple[Moment, ...]:
    """Follows the first example of each kind of evidence, not every job."""
    chosen: dict[tuple[str, int], tuple[Line, str, bytes | None, bool]] = {}
    for mode, case in cases.items():
        for story in case.stories:
            for line in _told(story):
                decisive, place = line is story.lines[-1], (line.path, line.number)
                if decisive if place in chosen else len(chosen) < _MOST_MOMENTS:
                    chosen[place] = (line, mode, job_of(line) or story.job, decisive)
    entries = list(chosen.values())
    moments = (
        Moment(
            line.header["stamp"].decode().lstrip("(") if line.header else None,
            seconds,
            line.signature.daemon,
            job.decode() if job else None,
            line.signature.says,
            mode,
            decisive,
            line.path,
            line.number,
            line.source.decode(errors="replace") or None,
        )
        for (line, mode, job, decisive), seconds in zip(entries, _offsets([entry[0] for entry in entries]))
    )
    return tuple(sorted(moments, key=lambda one: (one.seconds is None, one.seconds, one.decisive, one.file, one.line)))


def _told(story: Story) -> Iterator[Line]:
    """Of lines that repeat, such as reconnects, the first and the last."""
    told = sorted((line for line in story.lines if line.signature.says), key=lambda line: line.signature.name)
    for _, group in groupby(told, key=lambda line: line.signature.name):
        first, *later = sorted(group, key=lambda line: (line.seconds or 0, line.number))
        yield from (first, *later[-1:])


def _offsets(lines: Sequence[Line]) -> list[int | None]:
    stamps = {stamp: seconds_of(stamp) for line in lines if (stamp := line.field("stamp"))}
    years = {stamp: year for stamp in stamps if (year := year_of(stamp))}
    if len(years) == len(stamps):
        stamps = {stamp: _since_epoch(years[stamp], seconds) for stamp, seconds in stamps.items()}
    elif max(stamps.values()) - min(stamps.values()) > 300 * DAY:  # over the new year
        stamps = {stamp: seconds + (366 * DAY if seconds < 183 * DAY else 0) for stamp, seconds in stamps.items()}
    first = min(stamps.values(), default=0)
    return [stamps[line.header["stamp"]] - first if line.header else None for line in lines]


def _since_epoch(year: int, seconds: int) -> int:
    moment = datetime(_LEAP_YEAR, 1, 1) + timedelta(seconds=seconds)
    return (datetime(year, moment.month, 1).toordinal() + moment.day) * DAY + seconds % DAY
