"""Runs a check of submit and execute pairs once for each pair of classes, and merges what it finds by line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple, Optional

from condor_lint.checks.context import Run, once_per_run
from condor_lint.checks.pairings import Ends, Pairing, stock_ends
from condor_lint.checks.problems import Problem
from condor_lint.checks.registry import PairingCheck, Results
from condor_lint.findings import Severity
from condor_lint.model.classes.grouping import grouped
from condor_lint.model.job.kinds import own_leases
from condor_lint.model.job.lease import Lease, Source
from condor_lint.model.outage.claim import zero_claim_factors
from condor_lint.model.outage.prediction import Scenario
from condor_lint.model.outage.readings import Side, read_execute, read_submit
from condor_lint.model.outage.survival import model_inputs
from condor_lint.model.outage.timers import SubmitTimers
from condor_lint.pool import Extent, Pool, Role, Unknown

_Place = tuple[Optional[str], Optional[int], str]  # file, line and knob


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


def judge_pairings(run: Run, scenario: Scenario | None, judge: PairingCheck) -> Results:
    """One problem for each line at fault: that of its worst pairing, with the hosts of them all.

    Hosts that have equal settings in different files are judged once. So a judge points only at the settings of its
    pairing and at sysctl lines, and its verdict does not depend on where they stand.
    """
    found: dict[_Place, list[_Fault]] = {}
    for group, submits, executes in _classes(run):
        pairing = _paired(submits[0], executes[0])
        if doubt := pairing.submit.doubt(scenario) or pairing.execute.doubt(scenario):
            yield doubt
        elif zero_claim_factors(pairing.now.submit, pairing.now.execute):
            continue  # no job starts, which zero-claim-lease reports
        elif problem := judge(pairing):
            mildness = -(problem.severity or Severity.ERROR).rank, pairing.now.safe(scenario or Scenario.SUBMIT_RESTART)
            for faulty, near, far in _by_faulty_line(_faulty_line(problem), submits, executes, judge):
                found.setdefault(faulty, []).append(_Fault(mildness, (group, near[0].turn, far[0].turn), near, far))
    for faults in found.values():
        faults.sort(key=lambda fault: fault.turn)
        worst = min(faults, key=lambda fault: fault.mildness)
        if problem := judge(_paired(worst.submits[0], worst.executes[0])):
            problem.hosts = [member.side.host for fault in faults for member in (*fault.submits, *fault.executes)]
            yield problem


def _faulty_line(problem: Problem) -> _Place:
    place = min(problem.places, key=lambda place: place.file is None)
    return place.file, place.line, place.knob


def _by_faulty_line(
    faulty: _Place, submits: list[_Member], executes: list[_Member], judge: PairingCheck
) -> list[tuple[_Place, list[_Member], list[_Member]]]:
    """`faulty` is the first pair's line at fault. It belongs to one side, whose other hosts may each have their own."""

    def moves(submit: _Member, execute: _Member) -> bool:
        problem = judge(_paired(submit, execute))
        return problem is not None and _faulty_line(problem) != faulty

    near, far = _by_line(faulty, submits), _by_line(faulty, executes)
    if len(near) > 1 and moves(near[1][1][0], executes[0]):
        return [(own, members, executes) for own, members in near]
    if len(far) > 1 and moves(submits[0], far[1][1][0]):
        return [(own, submits, members) for own, members in far]
    return [(faulty, submits, executes)]


def _by_line(faulty: _Place, members: list[_Member]) -> list[tuple[_Place, list[_Member]]]:
    """Groups them by the line that does for each what `faulty` does for the first."""
    file, line, knob = faulty
    groups: dict[_Place, list[_Member]] = {}
    if file and (file, line) in members[0].lines:
        index = members[0].lines.index((file, line))
        for member in members:
            groups.setdefault((*member.lines[index], knob), []).append(member)
    return list(groups.items())


@once_per_run
def _classes(run: Run) -> list[tuple[int, list[_Member], list[_Member]]]:
    """Each class of submit hosts with each class of execute hosts, after the number of their group."""
    return [
        (number, submits, executes)
        for number, group in enumerate(run.pool.groups())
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


def _alike(sides: Iterable[Side[Any]]) -> list[list[_Member]]:
    """Sides are alike if they differ only in where their lines stand."""
    return grouped((_Member(turn, side, _lines(side)) for turn, side in enumerate(sides)), _likeness)


def _leases(side: Side[Any]) -> Sequence[Lease]:
    return side.lease.leases if side.lease else ()


def _lines(side: Side[Any]) -> tuple[tuple[str | None, int | None], ...]:
    settings = (*side.by_field.values(), *(lease.setting for lease in _leases(side)))
    assignments = (*(setting.assignment for setting in settings), *side.host.sysctl_lines)
    return tuple((each.origin.file, each.origin.line) if each else (None, None) for each in assignments)


def _likeness(member: _Member) -> tuple[object, ...]:
    host = member.side.host
    return (
        model_inputs(member.side),
        host.extent,
        host.sysctl,
        tuple((lease.source, lease.setting.name) for lease in _leases(member.side)),
        tuple((line.name, line.raw) for line in host.sysctl_lines),
        tuple(line[0] and member.lines.index(line) for line in member.lines),
    )


def _paired(near: _Member, far: _Member) -> Pairing:
    """A lease of 0, or none, is a fault of its own, and hides no short lease that other jobs get."""
    submit, execute = near.side, far.side
    index = next((index for index, timers in enumerate(submit.timers) if timers.job_lease), 0)
    now = Ends.plain(submit.timers[index], execute.timers[0])
    lease = submit.lease.leases[index] if submit.lease else None
    return Pairing(submit, execute, now, stock_ends(submit.host.version, execute.host.version), lease)
