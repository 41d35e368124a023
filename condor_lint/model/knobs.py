"""A row of the knob tables of outages, eviction and capacity."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from condor_lint.catalog import Version
from condor_lint.model.bounds import Scenario
from condor_lint.pool import Role


class Applies(Enum):
    """When a changed value takes effect; the text completes "it applies ..."."""

    RECONFIG = "after condor_reconfig"
    NEW_CLAIMS = "after condor_reconfig, to new claims"
    NEW_STARTS = "after condor_reconfig, to jobs that start from then on"
    NEW_JOBS = "to jobs submitted from then on"
    RESTART = "after a restart"


@dataclass(frozen=True)
class ModelledKnob:
    """One daemon's use of a knob. Only the outage table gives a `field` and `scenarios`."""

    name: str
    role: Role
    reader: str  # the subsystem
    field: str  # of SubmitTimers or ExecuteTimers
    applies: Applies
    scenarios: frozenset[Scenario]
    specific: str | None = None  # a name for this reader alone, which wins where it is set
    since: Version | None = None
    until: Version | None = None  # the first release that ignores it
    effect: str = ""  # completes "NAME ...", where no figure of the model says it

    @property
    def names(self) -> tuple[str, ...]:
        """The strongest first."""
        return (self.specific, self.name) if self.specific else (self.name,)

    def read_by(self, version: Version) -> bool:
        return (self.since is None or version >= self.since) and (self.until is None or version < self.until)
