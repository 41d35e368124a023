"""A submit host paired with execute hosts, set against that version's defaults: what the lease rules judge."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from condor_lint.catalog import Version
from condor_lint.catalog.learnt import cache_until_learning
from condor_lint.checks.problems import at
from condor_lint.durations import spoken
from condor_lint.findings import Location, Severity
from condor_lint.model.job.lease import Lease, Source
from condor_lint.model.knobs import ModelledKnob
from condor_lint.model.outage.knobs import LEASE, knob_for
from condor_lint.model.outage.prediction import Scenario, predict
from condor_lint.model.outage.readings import Side, read_execute, read_submit
from condor_lint.model.outage.timers import ExecuteTimers, SubmitTimers
from condor_lint.pool import Role, Setting, stock_host

OUTAGE_NAMES = {
    Scenario.SUBMIT_RESTART: "a schedd restart",
    Scenario.SUBMIT_POWER_LOSS: "a power loss of the submit host",
    Scenario.NETWORK_PARTITION: "a network outage",
    Scenario.SCHEDD_HANG: "a schedd hang",
}

RESTART = Scenario.SUBMIT_RESTART
UPDATE = knob_for(Role.EXECUTE, "starter_update_interval")
ALIVE = knob_for(Role.SUBMIT, "alive_interval")
QUEUE_UPDATE = knob_for(Role.SUBMIT, "shadow_queue_update_interval")

_CLEARLY_LESS = 3 / 4


@dataclass(frozen=True)
class Ends:
    """The timers at both ends of a job's connection."""

    submit: SubmitTimers
    execute: ExecuteTimers

    @classmethod
    def plain(cls, submit: SubmitTimers, execute: ExecuteTimers) -> Ends:
        """For one job, connected directly, that has only to keep running.

        The throttle and the broker have rules of their own, and no setting of the lease's is to blame for them.
        """
        lone = replace(submit, file_transfer=False, running_jobs=1, job_start_delay=0, behind_ccb=False)
        return cls(lone, replace(execute, behind_ccb=False))

    def safe(self, scenario: Scenario) -> float:
        seconds = predict(scenario, self.submit, self.execute).safe_seconds
        return math.inf if seconds is None else seconds

    def value(self, knob: ModelledKnob) -> Any:
        return getattr(self.submit if knob.role is Role.SUBMIT else self.execute, knob.field)

    def with_value(self, knob: ModelledKnob, value: Any) -> Ends:
        if knob.role is Role.SUBMIT:
            return replace(self, submit=replace(self.submit, **{knob.field: value}))
        return replace(self, execute=replace(self.execute, **{knob.field: value}))

    def taking(self, other: Ends, knobs: Iterable[ModelledKnob]) -> Ends:
        """These timers with the other's values for some knobs."""
        ends = self
        for knob in knobs:
            ends = ends.with_value(knob, other.value(knob))
        return ends


@dataclass(frozen=True, eq=False)
class Pairing:
    """One kind of job at its shortest lease, on hosts that are alike in everything that the model reads."""

    submit: Side[SubmitTimers]
    execute: Side[ExecuteTimers]
    now: Ends
    stock: Ends
    lease: Lease | None  # None where it is in doubt

    def setting(self, knob: ModelledKnob) -> Setting[Any] | None:
        if knob is LEASE:
            return self.lease.setting if self.lease else None
        return (self.submit.by_field if knob.role is Role.SUBMIT else self.execute.by_field).get(knob.field)

    def changed(self, knobs: Iterable[ModelledKnob]) -> list[ModelledKnob]:
        """Those that a line of the site's moves from their default."""
        return [knob for knob in knobs if self.setting(knob) and self.now.value(knob) != self.stock.value(knob)]

    def harmful(self, scenario: Scenario, knobs: Iterable[ModelledKnob]) -> list[ModelledKnob]:
        """Those whose value would on its own make a stock pool less safe, the worst first."""
        alone = {knob: self.stock.taking(self.now, [knob]).safe(scenario) for knob in self.changed(knobs)}
        return sorted((knob for knob in alone if alone[knob] < self.stock.safe(scenario)), key=alone.__getitem__)

    def places(self, labels: dict[ModelledKnob, str], first: Sequence[ModelledKnob] = ()) -> list[Location]:
        settings = ((self.setting(knob), labels[knob]) for knob in dict.fromkeys((*first, *labels)))
        return [at(setting, label) for setting, label in settings if setting]

    def severity(self, scenario: Scenario) -> Severity:
        return Severity.WARNING if clearly_less(self.now.safe(scenario), self.stock.safe(scenario)) else Severity.NOTE

    @property
    def lease_label(self) -> str:
        some = "some " if self.submit.lease and self.submit.lease.depends_on_job else ""
        some = "these " if self.lease and self.lease.source is Source.SUBMIT_FILE and not some else some
        seconds = self.now.submit.job_lease
        return f"{some}jobs get " + ("no lease" if seconds is None else f"a lease of {spoken(seconds)}")


def restart_culprits(pairing: Pairing) -> list[ModelledKnob]:
    """The site's lines that leave a job with a lease less time for a restart than the defaults do."""
    if not pairing.now.submit.job_lease or pairing.now.safe(RESTART) >= pairing.stock.safe(RESTART):
        return []
    return pairing.harmful(RESTART, (LEASE, UPDATE, ALIVE, QUEUE_UPDATE))


def clearly_less(seconds: float, than: float) -> bool:
    """A small loss against the defaults is a matter of tuning, not a fault."""
    return seconds < than * _CLEARLY_LESS


def longer_than(seconds: float) -> str:
    """Completes "a schedd restart ..."."""
    return f"longer than {spoken(int(seconds))}" if seconds else "of any length"


def tolerance(seconds: float) -> str:
    return "any length" if seconds == math.inf else spoken(int(seconds))


@cache_until_learning
def stock_ends(submit: Version, execute: Version) -> Ends:
    return Ends.plain(
        read_submit(stock_host(Role.SUBMIT, submit)).timers[0],
        read_execute(stock_host(Role.EXECUTE, execute)).timers[0],
    )
