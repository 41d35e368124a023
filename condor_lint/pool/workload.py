"""The jobs that a pool runs."""

from __future__ import annotations

import os
from dataclasses import dataclass

from condor_lint.language.records import Assignment, Origin


@dataclass(frozen=True)
class JobKind:
    """Jobs that agree in all that the model reads. A line's `raw` is its expanded value, unless it has a `doubt`."""

    origin: Origin  # the `queue` statement, or a label for jobs that are in a queue
    universe: Assignment | None = None  # by name or number
    lease: Assignment | None = None  # job_lease_duration
    lease_attribute: Assignment | None = None  # +JobLeaseDuration, or the attribute of a queued job
    retirement: Assignment | None = None
    vacate: Assignment | None = None
    queued_at: str = ""  # the submit host whose queue holds them: no default or transform applies any more

    @property
    def name(self) -> str:
        file, line = self.origin.file, self.origin.line
        return os.path.relpath(file) + (f":{line}" if line else "") if file else self.origin.label
