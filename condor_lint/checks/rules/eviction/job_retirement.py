"""Retirement that a job asks for in its submit file, and does not get."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from condor_lint.checks.context import Run
from condor_lint.checks.problems import Problem, at, risk
from condor_lint.checks.registry import Results, check_whole_pool
from condor_lint.checks.rules.eviction.remedies import raise_retirement
from condor_lint.durations import spoken
from condor_lint.model.classes.grouping import grouped
from condor_lint.model.eviction.grace import VACATE_TIME_SINCE, Trigger
from condor_lint.model.eviction.policy import policy_seconds
from condor_lint.model.eviction.readings import undisturbed
from condor_lint.model.job.kinds import seconds_of, submit_hosts
from condor_lint.pool import Extent, Host, JobKind, Pool, Role, Unknown

_RETIREMENT, _VACATE = "MAXJOBRETIREMENTTIME", "MACHINEMAXVACATETIME"


class _Wish(NamedTuple):
    kind: JobKind
    retirement: int | None
    vacate: int | None


def _judged(pool: Pool, judge: Callable[[_Wish, Sequence[Host]], Iterator[Problem]]) -> Results:
    for group in pool.groups() if pool.jobs else ():
        for kind in pool.jobs:
            try:
                submit = next(submit_hosts(group, kind), None) if kind.retirement or kind.vacate else None
                if submit:
                    wish = _Wish(kind, seconds_of(kind.retirement, submit), seconds_of(kind.vacate, submit))
                    yield from judge(wish, group.of(Role.EXECUTE))
            except Unknown as unknown:
                yield unknown


def _signalled_at_once(execute: Host, retirement: int | None, vacate: int | None) -> bool:
    evictions = undisturbed(execute, job_retirement=retirement, job_vacate=vacate)
    return next(each for each in evictions if each.trigger is Trigger.NEGOTIATOR).undisturbed_at_most == 0


def _policy_lines(host: Host) -> tuple[object, ...]:
    return host.version, *(
        each.source for knob in (_RETIREMENT, _VACATE) for each in policy_seconds(host, knob).settings
    )


@check_whole_pool("vacate-eats-retirement")
def vacate_eats_job_retirement(run: Run) -> Results:
    def judge(wish: _Wish, executes: Sequence[Host]) -> Iterator[Problem]:
        if wish.retirement is not None and wish.retirement <= 0:
            return  # the job waives its retirement, as a nice_user job does
        for hosts in grouped((host for host in executes if host.version >= VACATE_TIME_SINCE), _policy_lines):
            execute, seen = hosts[0], hosts[0].extent is not Extent.DEFAULTS
            if not seen and wish.retirement:  # what holds on any machine, however much it offers
                execute = execute.with_lines(f"{_RETIREMENT} = {2**31 - 1}", "any machine")
            if _signalled_at_once(execute, wish.retirement, wish.vacate) and not _signalled_at_once(
                execute, None, None
            ):
                yield _eaten(wish, execute, hosts, seen)

    return _judged(run.pool, judge)


def _eaten(wish: _Wish, execute: Host, hosts: Sequence[Host], seen: bool) -> Problem:
    kind, offered, machine_vacate = wish.kind, policy_seconds(execute, _RETIREMENT), policy_seconds(execute, _VACATE)
    own = wish.retirement is not None and wish.retirement <= offered.high
    promised = int(wish.retirement or 0 if own else offered.high)
    taken = int(machine_vacate.low if wish.vacate is None else wish.vacate)
    retirements = [kind.retirement] if own and kind.retirement else offered.settings
    vacates = [kind.vacate] if kind.vacate else machine_vacate.settings
    places = [at(each, f"retirement is {spoken(promised)}") for each in retirements]
    taking = [at(each, f"vacate time is {spoken(taken)}") for each in vacates]
    longer = f"max_job_retirement_time = {promised + taken}, where machines offer that much"
    return Problem(
        f"PREEMPT, a drain or a shutdown signals these jobs at once, despite {spoken(promised)} of retirement",
        *((*places, *taking) if own else (*taking, *places)),
        detail=f"The vacate time comes out of the retirement: {promised} s - {taken} s leaves nothing.",
        remedy="in the submit file, " + (longer if own else f"a job_max_vacate_time well below {promised}"),
        severity=risk(own and (seen or wish.vacate is not None)),
        hosts=hosts,
    )


@check_whole_pool("job-retirement-capped")
def job_retirement_capped(run: Run) -> Results:
    def judge(wish: _Wish, executes: Sequence[Host]) -> Iterator[Problem]:
        if not wish.kind.retirement or not wish.retirement:
            return
        best = max((policy_seconds(host, _RETIREMENT) for host in executes), key=lambda offer: offer.high)
        if wish.retirement > max(0, best.high):
            # One line must do for every host, and the longest is the one that keeps an expression.
            raises = [raise_retirement(hosts[0], wish.retirement) for hosts in grouped(executes, _policy_lines)]
            most = f"at most {spoken(int(best.high))}" if best.high > 0 else "none"
            yield Problem(
                f"these jobs ask for {spoken(wish.retirement)} of retirement, and get {most}",
                at(wish.kind.retirement, "can only lower the machine's value"),
                *(at(each, "the most that a machine offers") for each in best.settings),
                remedy=f"delete the line, or {max(raises, key=len)}",
                hosts=executes,
            )

    return _judged(run.pool, judge)
