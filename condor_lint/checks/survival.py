"""A submit host paired with execute hosts, set against that version's defaults: what the lease rules judge."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import product
from typing import Any

from condor_lint.catalog import Version
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import Results
from condor_lint.durations import spoken
from condor_lint.findings import Location, Severity
from condor_lint.model.job_lease import Lease, Source
from condor_lint.model.jobs import own_leases
from condor_lint.model.outage_knobs import LEASE, OutageKnob
from condor_lint.model.outages import Scenario, predict
from condor_lint.model.readings import Side, read_execute, read_submit
from condor_lint.model.timers import ExecuteTimers, SubmitTimers
from condor_lint.pool import Extent, Host, Pool, Role, Setting, Unknown, stock_host

OUTAGE_NAMES = {
    Scenario.SUBMIT_RESTART: "a schedd restart",
    Scenario.SUBMIT_POWER_LOSS: "a power loss of the submit host",
    Scenario.NETWORK_PARTITION: "a network outage",
    Scenario.SCHEDD_HANG: "a schedd hang",
}

_CLEARLY_LESS = 3 / 4


@dataclass(frozen=True)
class Ends:
    """The timers at both ends of a job's connection."""

    submit: SubmitTimers
    execute: ExecuteTimers

    def safe(self, scenario: Scenario) -> float:
        seconds = predict(scenario, self.submit, self.execute).safe_seconds
        return math.inf if seconds is None else seconds

    def value(self, knob: OutageKnob) -> Any:
        return getattr(self.submit if knob.role is Role.SUBMIT else self.execute, knob.field)

    def with_value(self, knob: OutageKnob, value: Any) -> Ends:
        if knob.role is Role.SUBMIT:
            return replace(self, submit=replace(self.submit, **{knob.field: value}))
        return replace(self, execute=replace(self.execute, **{knob.field: value}))

    def taking(self, other: Ends, knobs: Iterable[OutageKnob]) -> Ends:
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
    hosts: tuple[Host, ...]
    now: Ends
    stock: Ends
    lease: Lease | None  # None where it is in doubt

    def setting(self, knob: OutageKnob) -> Setting[Any] | None:
        if knob is LEASE:
            return self.lease.setting if self.lease else None
        return (self.submit.by_field if knob.role is Role.SUBMIT else self.execute.by_field).get(knob.field)

    def changed(self, knobs: Iterable[OutageKnob]) -> list[OutageKnob]:
        """Those that a line of the site's moves from their default."""
        return [knob for knob in knobs if self.setting(knob) and self.now.value(knob) != self.stock.value(knob)]

    def harmful(self, scenario: Scenario, knobs: Iterable[OutageKnob]) -> list[OutageKnob]:
        """Those whose value would on its own make a stock pool less safe, the worst first."""
        alone = {knob: self.stock.taking(self.now, [knob]).safe(scenario) for knob in self.changed(knobs)}
        return sorted((knob for knob in alone if alone[knob] < self.stock.safe(scenario)), key=alone.__getitem__)

    def places(self, labels: dict[OutageKnob, str], first: Sequence[OutageKnob] = ()) -> list[Location]:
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


def clearly_less(seconds: float, than: float) -> bool:
    """A small loss against the defaults is a matter of tuning, not a fault."""
    return seconds < than * _CLEARLY_LESS


def longer_than(seconds: float) -> str:
    """Completes "a schedd restart ..."."""
    return f"longer than {spoken(int(seconds))}" if seconds else "of any length"


def tolerance(seconds: float) -> str:
    return "any length" if seconds == math.inf else spoken(int(seconds))


def judge_pairings(pool: Pool, scenario: Scenario | None, judge: Callable[[Pairing], Problem | None]) -> Results:
    """One problem for each line at fault: that of its worst pairing, with the hosts of them all."""
    found: dict[tuple[object, ...], list[tuple[Problem, Pairing]]] = {}
    for pairing in pairings(pool):
        doubt = pairing.submit.doubt(scenario) or pairing.execute.doubt(scenario)
        problem = None if doubt else judge(pairing)
        if doubt:
            yield doubt
        elif problem:
            lead = min(problem.places, key=lambda place: place.file is None)
            found.setdefault((lead.file, lead.line, lead.knob), []).append((problem, pairing))
    for same in found.values():
        worst, _ = min(same, key=lambda each: _mildness(each[0], each[1], scenario or Scenario.SUBMIT_RESTART))
        worst.hosts = [host for _, pairing in same for host in pairing.hosts]
        yield worst


def _mildness(problem: Problem, pairing: Pairing, scenario: Scenario) -> tuple[int, float]:
    return -(problem.severity or Severity.ERROR).rank, pairing.now.safe(scenario)


@lru_cache(maxsize=1)
def pairings(pool: Pool) -> tuple[Pairing, ...]:
    return tuple(
        pairing
        for group in pool.groups()
        for submits, executes in product(
            _alike(_submit_sides(group)),
            _alike(read_execute(host) for host in group.of(Role.EXECUTE)),
        )
        for pairing in _paired(submits, executes)
    )


def _submit_sides(pool: Pool) -> Iterator[Side[SubmitTimers]]:
    """For the ordinary job, and for each kind of job that brings a lease of its own."""
    yield from map(read_submit, pool.of(Role.SUBMIT))
    yield from (read_submit(*each[:2]) for each in own_leases(pool) if not isinstance(each, Unknown))


def _alike(sides: Iterable[Side[Any]]) -> Iterable[list[Side[Any]]]:
    classes: dict[tuple[object, ...], list[Side[Any]]] = {}
    for side in sides:
        origins = (setting.source for setting in side.by_field.values())
        doubts = (str(doubt.unknown) for doubt in side.doubts)
        classes.setdefault((side.timers, side.host.sysctl_lines, *origins, *doubts), []).append(side)
    return classes.values()


def _paired(submits: list[Side[SubmitTimers]], executes: list[Side[ExecuteTimers]]) -> Iterator[Pairing]:
    """A lease of 0, or none, is a fault of its own, and hides no short lease that other jobs get."""
    submit, execute = submits[0], executes[0]
    hosts = (*(side.host for side in submits), *(side.host for side in executes))
    of_job = submit.lease and any(lease.source is Source.SUBMIT_FILE for lease in submit.lease.leases)
    if not of_job and all(host.extent is Extent.DEFAULTS for host in hosts):
        return
    index = next((index for index, timers in enumerate(submit.timers) if timers.job_lease), 0)
    now = Ends(submit.timers[index], execute.timers[0])
    lease = submit.lease.leases[index] if submit.lease else None
    yield Pairing(submit, execute, hosts, now, stock_ends(submit.host.version, execute.host.version), lease)


@cache
def stock_ends(submit: Version, execute: Version) -> Ends:
    return Ends(
        read_submit(stock_host(Role.SUBMIT, submit)).timers[0],
        read_execute(stock_host(Role.EXECUTE, execute)).timers[0],
    )
