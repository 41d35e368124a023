"""When to prepare, so that the jobs that started before then have ended by the outage."""

from __future__ import annotations

import math
from dataclasses import dataclass

from condor_lint.commands.plan.moments import Clock
from condor_lint.durations import spoken

_CHECK_AHEAD = 300


@dataclass(frozen=True)
class Schedule(Clock):
    """In seconds since 1970."""

    now: int = 0
    start: int = 0
    seconds: int = 0
    longest_job: int | None = None

    @property
    def end(self) -> int:
        return self.start + self.seconds

    @property
    def has_time(self) -> bool:
        return self.longest_job is not None and self.start - self.now >= self.longest_job

    @property
    def prepare(self) -> int:
        """The last whole minute that is early enough, or else now."""
        return max(self.now, (self.start - (self.longest_job or 0)) // 60 * 60) if self.has_time else self.now

    @property
    def last_check(self) -> int:
        """Shortly before the start, where most of the time since the preparation has passed."""
        return self.start - min(_CHECK_AHEAD, (self.start - self.prepare) // 20)

    @property
    def reason(self) -> str:
        if self.longest_job is None:
            return "Do it now: how long jobs run is not known, and those that have started are not helped."
        if self.has_time:
            return f"Do it no later, since a job that starts just before may run for {spoken(self.longest_job)}."
        return f"Do it now: jobs run for up to {spoken(self.longest_job)}, which is more than the time that is left."


def after_the_longest(now: int, longest_job: int | None) -> int | None:
    """The first whole minute by which every job of today has ended."""
    return None if longest_job is None else math.ceil((now + longest_job) / 60) * 60
