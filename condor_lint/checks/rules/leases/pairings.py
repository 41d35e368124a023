"""A submit host paired with execute hosts, set against that version's defaults: what the lease rules judge."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import product
from typing import Any, NamedTuple, Optional

from condor_lint.catalog import Version
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import Results
from condor_lint.durations import spoken
from condor_lint.findings import Location, Severity
from condor_lint.model.job.kinds import own_leases
from condor_lint.model.job.lease import Lease, Source
from condor_lint.model.knobs import ModelledKnob
from condor_lint.model.outage.claim import zero_claim_factors
from condor_lint.model.outage.knobs import LEASE
from condor_lint.model.outage.prediction import Scenario, predict
from condor_lint.model.outage.readings import Side, read_execute, read_submit
from condor_lint.model.outage.timers import ExecuteTimers, SubmitTimers
from condor_lint.pool import Extent, Pool, Role, Setting, Unknown, stock_host

OUTAGE_NAMES = {
    Scenario.SUBMIT_RESTART: "a schedd restart",
    Scenario.SUBMIT_POWER_LOSS: "a power loss of the submit host",
    Scenario.NETWORK_PARTITION: "a network outage",
    Scenario.SCHEDD_HANG: "a schedd hang",
}

_CLEARLY_LESS = 3 / 4

_predict = lru_cache(maxsize=4096)(predict)


@dataclass(frozen=True)
class Ends:
    """The timers at both ends of a job's connection."""

    submit: SubmitTimers
    execute: ExecuteTimers

    def safe(self, scenario: Scenario) -> float:
        seconds = _predict(scenario, self.submit, self.execute).safe_seconds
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


def clearly_less(seconds: float, than: float) -> bool:
    """A small loss against the defaults is a matter of tuning, not a fault."""
    return seconds < than * _CLEARLY_LESS


def longer_than(seconds: float) -> str:
    """Completes "a schedd restart ..."."""
    return f"longer than {spoken(int(seconds))}" if seconds else "of any length"


def tolerance(seconds: float) -> str:
    return "any length" if seconds == math.inf else spoken(int(seconds))


Judge = Callable[[Pairing], Optional[Problem]]
_Lead = tuple[Optional[str], Optional[int], str]  # file, line and knob


class _Member(NamedTuple):
    """A side, with the file and line of each setting at which a judge may point."""

    turn: int
    side: Side[Any]
    lines: tuple[tuple[str | None, int | None], ...]


class _Fault(NamedTuple):
    """Hosts whose problem has one line at fault."""

    mildness: tuple[int, float]
    turn: tuple[int, int, int]
    submits: list[_Member]
    executes: list[_Member]


def judge_pairings(pool: Pool, scenario: Scenario | None, judge: Judge) -> Results:
    """One problem for each line at fault: that of its worst pairing, with the hosts of them all.

    Hosts that have equal settings in different files are judged once. So a judge points only at the settings of its
    pairing and at sysctl lines, and its verdict does not depend on where they stand.
    """
    found: dict[_Lead, list[_Fault]] = {}
    for group, submits, executes in _classes(pool):
        pairing = _paired(submits[0], executes[0])
        if doubt := pairing.submit.doubt(scenario) or pairing.execute.doubt(scenario):
            yield doubt
        elif zero_claim_factors(pairing.now.submit, pairing.now.execute):
            continue  # no job starts, which zero-claim-lease reports
        elif problem := judge(pairing):
            mildness = -(problem.severity or Severity.ERROR).rank, pairing.now.safe(scenario or Scenario.SUBMIT_RESTART)
            for lead, near, far in _by_lead(_lead(problem), submits, executes, judge):
                found.setdefault(lead, []).append(_Fault(mildness, (group, near[0].turn, far[0].turn), near, far))
    for faults in found.values():
        faults.sort(key=lambda fault: fault.turn)
        worst = min(faults, key=lambda fault: fault.mildness)
        if problem := judge(_paired(worst.submits[0], worst.executes[0])):
            problem.hosts = [member.side.host for fault in faults for member in (*fault.submits, *fault.executes)]
            yield problem


def _lead(problem: Problem) -> _Lead:
    place = min(problem.places, key=lambda place: place.file is None)
    return place.file, place.line, place.knob


def _by_lead(
    lead: _Lead, submits: list[_Member], executes: list[_Member], judge: Judge
) -> list[tuple[_Lead, list[_Member], list[_Member]]]:
    """`lead` is the first pair's line at fault. It belongs to one side, whose other hosts may each have their own."""

    def moves(submit: _Member, execute: _Member) -> bool:
        problem = judge(_paired(submit, execute))
        return problem is not None and _lead(problem) != lead

    near, far = _by_line(lead, submits), _by_line(lead, executes)
    if len(near) > 1 and moves(near[1][1][0], executes[0]):
        return [(own, members, executes) for own, members in near]
    if len(far) > 1 and moves(submits[0], far[1][1][0]):
        return [(own, submits, members) for own, members in far]
    return [(lead, submits, executes)]


def _by_line(lead: _Lead, members: list[_Member]) -> list[tuple[_Lead, list[_Member]]]:
    """Groups them by the line that does for each what `lead` does for the first."""
    file, line, knob = lead
    groups: dict[_Lead, list[_Member]] = {}
    if file and (file, line) in members[0].lines:
        index = members[0].lines.index((file, line))
        for member in members:
            groups.setdefault((*member.lines[index], knob), []).append(member)
    return list(groups.items())


@lru_cache(maxsize=1)
def _classes(pool: Pool) -> list[tuple[int, list[_Member], list[_Member]]]:
    """Each class of submit hosts with each class of execute hosts, after the number of their group."""
    return [
        (number, submits, executes)
        for number, group in enumerate(pool.groups())
        for submits, executes in product(
            _alike(_submit_sides(group)), _alike(map(read_execute, group.of(Role.EXECUTE)))
        )
        if not (_is_stock(submits[0].side) and _is_stock(executes[0].side))
    ]


def _is_stock(side: Side[Any]) -> bool:
    of_job = side.lease and any(lease.source is Source.SUBMIT_FILE for lease in side.lease.leases)
    return not of_job and side.host.extent is Extent.DEFAULTS


def _submit_sides(pool: Pool) -> Iterator[Side[SubmitTimers]]:
    """For the ordinary job, and for each kind of job that brings a lease of its own."""
    yield from map(read_submit, pool.of(Role.SUBMIT))
    yield from (read_submit(*each[:2]) for each in own_leases(pool) if not isinstance(each, Unknown))


def _alike(sides: Iterable[Side[Any]]) -> Iterable[list[_Member]]:
    """Sides are alike if they differ only in where their lines stand."""
    classes: dict[tuple[object, ...], list[_Member]] = {}
    for turn, side in enumerate(sides):
        host, leases = side.host, side.lease.leases if side.lease else ()
        settings = (*side.by_field.values(), *(lease.setting for lease in leases))
        assignments = (*(setting.assignment for setting in settings), *host.sysctl_lines)
        lines = tuple((each.origin.file, each.origin.line) if each else (None, None) for each in assignments)
        key = (
            side.timers,
            host.extent,
            host.sysctl,
            tuple((str(doubt.unknown), doubt.scenarios) for doubt in side.doubts),
            tuple(lease.source for lease in leases),
            tuple(setting.name for setting in settings),
            tuple((line.name, line.raw) for line in host.sysctl_lines),
            tuple(line[0] and lines.index(line) for line in lines),
        )
        classes.setdefault(key, []).append(_Member(turn, side, lines))
    return classes.values()


def _paired(near: _Member, far: _Member) -> Pairing:
    """A lease of 0, or none, is a fault of its own, and hides no short lease that other jobs get."""
    submit, execute = near.side, far.side
    index = next((index for index, timers in enumerate(submit.timers) if timers.job_lease), 0)
    now = Ends(submit.timers[index], execute.timers[0])
    lease = submit.lease.leases[index] if submit.lease else None
    return Pairing(submit, execute, now, stock_ends(submit.host.version, execute.host.version), lease)


@cache
def stock_ends(submit: Version, execute: Version) -> Ends:
    return Ends(
        read_submit(stock_host(Role.SUBMIT, submit)).timers[0],
        read_execute(stock_host(Role.EXECUTE, execute)).timers[0],
    )
