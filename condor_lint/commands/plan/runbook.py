"""The value that `plan` returns."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from condor_lint.commands.steps import Step
from condor_lint.findings import NotChecked
from condor_lint.model.bounds import Scenario
from condor_lint.pool import Pool

DRAIN = "execute-drain"
"""The one kind of work that no running job lives through."""
SCENARIOS = (*(each.value for each in Scenario if each is not Scenario.SCHEDD_HANG), DRAIN)


@dataclass(frozen=True)
class Fates:
    """Running jobs, by what the outage does to them."""

    safe: int = 0  # sure to deliver the result of this run
    luck: int = 0  # it depends on the moment of their last update
    lost: int = 0  # start again from the beginning
    unknown: int = 0  # their lease, or a timer, is not known
    core_hours: float | None = 0.0  # work done so far by those that are lost or need luck; None if it is not known

    @property
    def at_risk(self) -> int:
        return self.luck + self.lost

    @property
    def total(self) -> int:
        return self.safe + self.at_risk + self.unknown


@dataclass(frozen=True)
class Plan:
    pool: Pool
    scenario: str  # one of SCENARIOS
    outage_seconds: int
    now: datetime  # when the jobs were saved, else the time of the run
    at: datetime  # when the outage begins; all times are in its zone
    earliest: datetime | None  # the first start that loses no job; None if there is none, or it is not known
    unprepared: Fates  # today's running jobs, if the outage came now and nothing were done
    prepared: Fates  # as many running jobs, at `at`, if the steps are followed
    verdict: str  # the answer, in a few sentences
    steps: tuple[Step, ...]  # in time order
    not_checked: tuple[NotChecked, ...] = ()

    @property
    def assumptions(self) -> tuple[str, ...]:
        return self.pool.assumptions

    @property
    def end(self) -> datetime:
        return datetime.fromtimestamp(self.at.timestamp() + self.outage_seconds, self.at.tzinfo)
