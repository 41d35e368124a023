"""Outages that the site wants its running jobs to survive."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from condor_lint.checks.context import Run, once_per_run
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import check_whole_pool
from condor_lint.durations import spoken
from condor_lint.model.outage.survival import Outage, outages


@once_per_run
def _table(run: Run) -> tuple[Outage, ...]:
    return outages(run.pool) if run.pool.goals.survive else ()


@check_whole_pool("outage-goal-needs-action")
def outage_goal_needs_action(run: Run) -> Iterator[Problem]:
    for scenario, goal in run.pool.goals.survive:
        met = [outage for outage in _table(run) if outage.scenario.value == scenario and outage.survives(goal)]
        if needy := [outage for outage in met if outage.action_for(goal)]:
            worst = min(needy, key=lambda outage: outage.unattended)
            yield Problem(
                f"the goal of surviving {spoken(goal)} of {scenario} is met only if somebody acts afterwards: after "
                f"more than {spoken(int(worst.unattended))}, jobs that transfer files can lose their results",
                *(at(limit.setting) for limit in (*worst.unattended_limits, *worst.limits)[:3] if limit.setting),
                remedy=worst.action_for(goal) or "",
                by_version=True,
                hosts=[host for outage in needy for host in outage.hosts],
            )


@check_whole_pool("outage-goal-missed")
def outage_goal_missed(run: Run) -> Iterator[Problem]:
    goals = dict(run.pool.goals.survive)
    # Scenarios that miss one goal through one line are one finding.
    causes: dict[tuple[object, ...], list[Outage]] = {}
    for outage in _table(run):
        goal = goals.get(outage.scenario.value)
        if goal is not None and not outage.survives(goal):
            chief = next((at(limit.setting) for limit in outage.limits if limit.setting), None)
            causes.setdefault((goal, chief, "" if outage.bounds else outage.why), []).append(outage)
    for missed in causes.values():
        yield _problem(missed, goals[missed[0].scenario.value])


def _problem(missed: Sequence[Outage], goal: int) -> Problem:
    worst = min(missed, key=lambda outage: outage.safe)
    scenarios = list(dict.fromkeys(outage.scenario.value for outage in missed))
    subject = f"the goal of surviving {spoken(goal)} of {', '.join(scenarios)}"
    hosts = [host for outage in missed for host in outage.hosts]
    if worst.bounds is None:
        message = f"{subject} cannot be evaluated, so it is not met: {worst.why}"
        return Problem(message, remedy="mend that, or state the missing fact in condor-lint.toml", hosts=hosts)
    safe = {outage.scenario.value: outage.safe for outage in sorted(missed, key=lambda outage: -outage.safe)}
    figures = "; ".join(f"{name}: {spoken(int(safe[name]))}" for name in scenarios)
    actions = dict.fromkeys(
        f"(The figure for {outage.scenario.value} holds only if somebody acts: {action}.)"
        for outage in missed
        if (action := outage.action_for(goal))
    )
    return Problem(
        f"{subject} is missed: running jobs are safe for only {spoken(int(worst.safe))}",
        *(at(limit.setting) for outage in (worst, *missed) for limit in outage.limits if limit.setting),
        detail=" ".join(filter(None, (figures if len(safe) > 1 else worst.why, *actions))),
        remedy=f"`condor-lint advise --survive {goal} --scenario {','.join(scenarios)}` gives the smallest change",
        by_version=True,
        hosts=hosts,
    )
