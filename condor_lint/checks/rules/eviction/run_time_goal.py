"""Eviction that can end a job before the run time that the site has set as its goal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import check_roles
from condor_lint.checks.rules.eviction.remedies import RETIREMENT, raise_retirement
from condor_lint.durations import spoken
from condor_lint.findings import Location
from condor_lint.model.bounds import NEVER
from condor_lint.model.eviction import policy
from condor_lint.model.eviction.grace import VACATE_TIME_SINCE, Trigger
from condor_lint.model.eviction.limits import Limit, limits, limits_in, within
from condor_lint.model.eviction.readings import Eviction, undisturbed
from condor_lint.pool import Goals, Host, Role, Setting, Unknown


@check_roles("run-time-goal-missed", Role.EXECUTE, Role.CENTRAL, with_goals=True)
def run_time_goal_missed(execute: Host, central: Host, goals: Goals) -> Iterator[Problem]:
    """Only what the pool does of its own accord counts: an administrator can always end a job."""
    goal = goals.job_run_time
    if not goal:
        return
    try:
        defrag = policy.defrag_schedule(central) or policy.defrag_schedule(execute)
    except Unknown as unknown:
        yield Problem(_undecided(goal), detail=f"{unknown}.")
        return
    if defrag and defrag.value.lower() in ("quick", "fast"):
        yield Problem(
            f"the defrag daemon can end a job at once, but the goal is {spoken(goal)} of run time",
            at(defrag, "this kind of drain ignores retirement"),
            remedy="DEFRAG_DRAINING_SCHEDULE = graceful",
        )
        defrag = None
    # A job that uses more than it asked for is ended on purpose, and is not what the goal is about.
    found = limits(execute)
    excused = [limit for limit in found if limit.on_usage or limit.age >= goal]
    binding = [limit for limit in _cutting(execute, found) if limit not in excused]
    yield from _too_short(execute, within(execute, (*excused, *binding)), central, goal, defrag)
    for limit in binding:
        others = within(execute, (*excused, *(each for each in binding if each is not limit)))
        if possible := _possible(others, central, defrag):
            yield _by_limit(execute, limit, goal, possible[0])


def _undecided(goal: int) -> str:
    return f"the goal of {spoken(goal)} of run time cannot be evaluated, so it is not met"


def _missed(trigger: Trigger, seconds: float | None, goal: int) -> str:
    when = f"after {spoken(int(seconds))}" if seconds else "at once"
    return f"{trigger.label} can end a job {when}, but the goal is {spoken(goal)} of run time"


def _cutting(execute: Host, found: Sequence[Limit]) -> list[Limit]:
    """The limits that take a job's retirement away, as they do unless a later line has overwritten it."""
    return limits_in(execute.daemon("STARTD").value(RETIREMENT), found)


def _possible(execute: Host, central: Host, defrag: Setting[Any] | None) -> list[Eviction]:
    """Those that are sure to be enabled come first."""
    automatic = {Trigger.PREEMPT, Trigger.NEGOTIATOR, Trigger.PSLOT, *((Trigger.GRACEFUL_DRAIN,) if defrag else ())}
    evictions = (each for each in undisturbed(execute, central) if each.trigger in automatic)
    return sorted((each for each in evictions if each.enabled is not False), key=lambda each: not each.enabled)


def _too_short(execute: Host, judged: Host, central: Host, goal: int, defrag: Setting[Any] | None) -> Iterator[Problem]:
    """`judged` is the host as it treats a job that no limit touches."""
    possible = _possible(judged, central, defrag)
    short = [each for each in possible if each.undisturbed_seconds is not None and each.undisturbed_seconds < goal]
    certain = [each for each in short if each.enabled]
    doubtful = short or [each for each in possible if each.status == "unknown"]
    if certain:
        worst = min(certain, key=lambda each: each.undisturbed_seconds or 0)
        yield Problem(
            _missed(worst.trigger, worst.undisturbed_seconds, goal),
            *_places(worst, defrag),
            detail="Retirement counts from the job's start, and the vacate time comes out of it.",
            remedy=_retirement_for(execute, goal),
        )
    elif doubtful:
        first = doubtful[0]
        yield Problem(_undecided(goal), *_places(first, defrag), detail=_doubt(first))


def _doubt(eviction: Eviction) -> str:
    enabled = f"whether it is enabled cannot be told: {eviction.enabled_doubt}"
    return f"For {eviction.trigger.label}, {eviction.why if eviction.status == 'unknown' else enabled}."


def _by_limit(execute: Host, limit: Limit, goal: int, eviction: Eviction) -> Problem:
    startd = execute.daemon("STARTD")
    places = (at(startd.text(limit.macro)), at(startd.text(RETIREMENT), "gives those jobs no retirement"))
    if not eviction.enabled:
        return Problem(_undecided(goal), *places, detail=_doubt(eviction))
    change = f"raise the limit to {goal} s or more" if limit.age else f"narrow {limit.macro} to older jobs"
    return Problem(
        _missed(eviction.trigger, limit.age, goal),
        *places,
        detail="The template takes the retirement away from the jobs that it evicts, however long it is.",
        remedy=f"on execute, {change}, or delete `use {limit.origin.use_template}`",
    )


def _places(eviction: Eviction, defrag: Setting[Any] | None) -> Iterator[Location]:
    yield from (at(each) for each in eviction.limited_by if each.name not in ("WANT_VACATE", "KILL"))
    yield from (at(each, "enables it") for each in eviction.switches)
    if defrag and eviction.trigger is Trigger.GRACEFUL_DRAIN:
        yield at(defrag.daemon.text("DEFRAG_DRAINING_MACHINES_PER_HOUR"), "enables it")


def _retirement_for(execute: Host, goal: int) -> str:
    if execute.version < VACATE_TIME_SINCE:
        return raise_retirement(execute, goal)
    try:
        vacate = max(0, policy.policy_seconds(execute, "MACHINEMAXVACATETIME").high)
    except Unknown:
        vacate = NEVER
    added = "($(MachineMaxVacateTime))" if vacate == NEVER else f"{vacate:.0f}"
    return raise_retirement(execute, goal + vacate, f"{goal} + {added}")
