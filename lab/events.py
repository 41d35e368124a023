"""What a job event log says became of each job's first run."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime, timezone

_EVENT = re.compile(r"^(\d{3}) \(\d+\.(\d+)\.\d+\) (\S+ \S+) (.*?)^\.\.\.$", re.MULTILINE | re.DOTALL)
_EXECUTING, _TERMINATED, _DISCONNECTED, _RECONNECTED = "001", "005", "022", "023"
# Evicted, shadow exception, aborted, held, reconnect failed.
_GIVEN_UP = ("004", "007", "009", "012", "024")


@dataclass(frozen=True)
class FirstRuns:
    fates: dict[int, bool]
    """By process number, for the first runs that are over: whether the job ended with status 0."""
    disconnected: float | None
    """When a shadow first reported a disconnect, as a reading of `time.time`."""
    reconnected: frozenset[int]
    """The jobs whose shadow has reported a reconnect."""

    @property
    def any_lost(self) -> bool:
        return not all(self.fates.values())


def first_runs(log: str) -> FirstRuns:
    fates: dict[int, bool] = {}
    started, reconnected = set(), set()
    disconnected = None
    for number, process, moment, text in _EVENT.findall(log):
        job = int(process)
        if number in _GIVEN_UP or (number == _EXECUTING and job in started):
            fates.setdefault(job, False)
        elif number == _EXECUTING:
            started.add(job)
        elif number == _TERMINATED:
            fates.setdefault(job, "(return value 0)" in text)
        elif number == _RECONNECTED:
            reconnected.add(job)
        elif number == _DISCONNECTED and disconnected is None:
            disconnected = datetime.fromisoformat(moment).replace(tzinfo=timezone.utc).timestamp()
    return FirstRuns(fates, disconnected, frozenset(reconnected))
