"""The smallest change that lets running jobs survive an outage: the fewest settings, then the least movement.

The search moves the model's timers, which is cheap. Each result is then written as lines, and the pool evaluated
again with them, so what is advised is what was verified.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import Any

from condor_lint.advice.answer import Advice, Change, Verdict, applied, sentence_list
from condor_lint.advice.comparison import paired
from condor_lint.advice.levers import LEVERS, Lever
from condor_lint.advice.measures import outage_side_effects
from condor_lint.advice.objections import Objections, spoken_finding
from condor_lint.durations import spoken
from condor_lint.model.bounds import Scenario
from condor_lint.model.job_lease import ORDINARY_JOB, Job
from condor_lint.model.outages import predict
from condor_lint.model.readings import Side, Timers
from condor_lint.model.survival import Outage, Status, outages
from condor_lint.pool import Pool, Role

Plan = dict[Lever, int]

_MOST_LEVERS = 4  # besides those that no solution does without
_MOST_TRIED = 12  # each costs a run of `check`
_MOST_ALTERNATIVES = 2


def seek(pool: Pool, seconds: int, scenarios: Sequence[Scenario], job: Job = ORDINARY_JOB) -> Advice:
    before = outages(pool, job)
    asked = [outage for outage in before if outage.scenario in scenarios]
    goal = f"{spoken(seconds)} of {_kinds(scenarios)}"
    if doubts := [outage.why for outage in asked if outage.status is Status.UNKNOWN]:
        reason = f"Whether running jobs survive {goal} cannot be worked out: {'; '.join(dict.fromkeys(doubts))}."
        return Advice(Verdict.UNKNOWN, reason, before, before)
    missed = [outage for outage in asked if not outage.survives(seconds)]
    if not missed:
        return Advice(Verdict.ALREADY_MET, f"Every running job already survives {goal}.", before, before)

    search = _Search(asked, seconds)
    objections = Objections(pool, before)
    found: list[Advice] = []
    for plan in islice(search.plans(), _MOST_TRIED):
        changes = search.changes(plan)
        after = outages(applied(pool, changes), job)
        if not all(outage.survives(seconds) for outage in after if outage.scenario in scenarios):
            continue
        drawbacks = [*map(spoken_finding, objections.to(changes)), *_losses(before, after)]
        prices = (*outage_side_effects(before, after), *(lever.price for lever in plan if lever.price))
        weakest = min(missed, key=lambda outage: outage.safe)
        today = f"is safe for only {spoken(int(weakest.safe))}" if weakest.safe else "is not safe at any length"
        reason = (
            f"With {'this change' if len(plan) == 1 else 'these changes'} every running job survives {goal}. "
            f"Today {weakest.scenario.value} {today}."
        )
        verdict = Verdict.TRADE_OFF if drawbacks else Verdict.HELPS
        others = tuple(search.changes(other) for other in search.alternatives(plan))
        found.append(Advice(verdict, reason, before, after, (), changes, "", others, (*drawbacks, *prices)))
        if not drawbacks:
            return found[-1]
    return found[0] if found else _impossible(missed, seconds, before, job)


def _kinds(scenarios: Sequence[Scenario]) -> str:
    every = set(scenarios) == set(Scenario)
    return "any kind of outage" if every else sentence_list(scenario.value for scenario in scenarios)


def _losses(before: Sequence[Outage], after: Sequence[Outage]) -> Iterator[str]:
    for scenario in dict.fromkeys(new.scenario for old, new in paired(before, after) if new.safe < old.safe):
        yield f"The safe time for {scenario.value} gets shorter."


def _impossible(missed: Sequence[Outage], seconds: int, before: tuple[Outage, ...], job: Job) -> Advice:
    stuck = [outage for outage in missed if next(_Search([outage], seconds).plans(), None) is None] or missed
    kinds = _kinds(list(dict.fromkeys(outage.scenario for outage in stuck)))
    reason = f"No sensible value of the lease or the timers lets every job survive {spoken(seconds)} of {kinds}."
    if job.universe == "parallel":
        reason += " A parallel job ends when the connection to one of its nodes breaks, whatever its lease."
    if any(outage.submit[0].lease and not outage.submit[0].lease.lever for outage in stuck):
        reason += " This job's lease comes from its submit file: raise job_lease_duration there."
    return Advice(Verdict.IMPOSSIBLE, reason, before, before)


class _Search:
    def __init__(self, asked: Sequence[Outage], seconds: int) -> None:
        self._asked = sorted(asked, key=lambda outage: outage.safe)  # a plan that fails does so early
        self._seconds = seconds
        self._sides: dict[Role, list[Side[Any]]] = {
            Role.SUBMIT: list(dict.fromkeys(side for outage in asked for side in outage.submit)),
            Role.EXECUTE: list(dict.fromkeys(side for outage in asked for side in outage.execute)),
        }
        self._values = {lever: values for lever in LEVERS if (values := lever.values(self._sides[lever.role]))}
        self._peers: list[Plan] = []

    def changes(self, plan: Plan) -> tuple[Change, ...]:
        return tuple(change for lever in plan for change in lever.changes(self._sides[lever.role], plan[lever]))

    def alternatives(self, chosen: Plan) -> list[Plan]:
        """Other plans of as many settings that rank lower, and so were not passed over for a drawback."""
        position = next(index for index, plan in enumerate(self._peers) if plan.keys() == chosen.keys())
        return self._peers[position + 1 :][:_MOST_ALTERNATIVES]

    def plans(self) -> Iterator[Plan]:
        """The best first. A least value that is worse than the default is followed by the default."""
        levers = list(self._values)
        needed = []
        if self._meets(self._furthest(levers)):
            needed = [
                lever for lever in levers if not self._meets(self._furthest([each for each in levers if each != lever]))
            ]
        optional = [lever for lever in levers if lever not in needed]
        for size in range(_MOST_LEVERS + 1):
            subsets = (sorted((*needed, *more), key=levers.index) for more in combinations(optional, size))
            feasible = [subset for subset in subsets if self._meets(self._furthest(subset))]
            self._peers = sorted(map(self._least, feasible), key=self._cost)
            for plan in self._peers:
                yield plan
                restored = {lever: lever.at_least_default(value) for lever, value in plan.items()}
                if restored != plan:
                    yield restored

    def _furthest(self, levers: Sequence[Lever]) -> Plan:
        return {lever: self._values[lever][-1] for lever in levers}

    def _cost(self, plan: Plan) -> float:
        return sum(lever.cost(self._sides[lever.role], value) for lever, value in plan.items())

    def _least(self, levers: Sequence[Lever]) -> Plan:
        """The lever that is eased first moves least, so each takes a turn at being first."""
        plans = []
        for start in range(len(levers)):
            plan = self._furthest(levers)
            for lever in (*levers[start:], *levers[:start]):
                plan[lever] = self._eased(plan, lever)
            plans.append(plan)
        return min(plans, key=self._cost)

    def _eased(self, plan: Plan, lever: Lever) -> int:
        """Bisects. `high` always meets the goal, so the result does even where the model is not monotonic."""
        values = self._values[lever]
        low, high = -1, len(values) - 1
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if self._meets({**plan, lever: values[middle]}) else (middle, high)
        return values[high]

    def _meets(self, plan: Plan) -> bool:
        """Whether the lines go only to the hosts that need them, or to every host of their role."""
        return all(self._survives(outage, plan, everywhere) for outage in self._asked for everywhere in (False, True))

    def _survives(self, outage: Outage, plan: Plan, everywhere: bool) -> bool:
        [execute] = _moved(outage.execute[0], Role.EXECUTE, plan, everywhere)
        safe = (
            predict(outage.scenario, submit, execute).safe_seconds
            for submit in _moved(outage.submit[0], Role.SUBMIT, plan, everywhere)
        )
        return all(seconds is None or seconds >= self._seconds for seconds in safe)


def _moved(side: Side[Timers], role: Role, plan: Plan, everywhere: bool) -> set[Timers]:
    timers = set(side.timers)
    for lever, value in plan.items():
        if lever.role is role and (lever.movable(side) if everywhere else lever.moves(side, value)):
            timers = {lever.set(each, value) for each in timers}
    return timers
