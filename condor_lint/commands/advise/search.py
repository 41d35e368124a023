"""Finds the values of the model's timers that meet a goal. No configuration is read again, so it is cheap."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cache, partial
from itertools import combinations, product
from typing import Any

from condor_lint.commands.advise.answer import Change
from condor_lint.commands.advise.levers import LEVERS, Lever
from condor_lint.model.outage.prediction import predict
from condor_lint.model.outage.readings import Side, Timers
from condor_lint.model.outage.survival import Outage
from condor_lint.pool import Role

Plan = dict[Lever, int]

_MOST_LEVERS = 4  # besides those that no solution does without


class Search:
    def __init__(self, asked: Sequence[Outage], seconds: int) -> None:
        self._asked = sorted(asked, key=lambda outage: outage.safe)  # a plan that fails does so early
        self._hard: list[Outage] = []  # those for which some plan has failed; among many hosts they are few
        self._seconds = seconds
        self._sides: dict[Role, list[Side[Any]]] = {
            role: list(dict.fromkeys(side for outage in asked for side in outage.sides(role))) for role in Role
        }
        self._values = {lever: values for lever in LEVERS if (values := lever.values(self._sides[lever.role]))}

    def changes(self, plan: Plan) -> tuple[Change, ...]:
        return tuple(change for lever in plan for change in lever.changes(self._sides[lever.role], plan[lever]))

    def restored(self, plan: Plan, knobs: Collection[str]) -> Plan:
        """The plan with nothing worse than its default, among its own settings and these knobs."""
        named = {
            lever: lever.default
            for lever in self._values
            for side in self._sides[lever.role]
            if lever.moves(side, lever.default) and lever.field in side.by_field
            if side.by_field[lever.field].name in knobs
        }
        own = {lever: lever.at_least_default(value) for lever, value in plan.items()}
        return {**own, **{lever: value for lever, value in named.items() if lever not in own}}

    def plans(self) -> Iterator[list[Plan]]:
        """Those of equally many settings together, the fewest first, and among them the least change first."""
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
            if feasible:
                yield sorted(map(self._least, feasible), key=self._cost)

    def _furthest(self, levers: Sequence[Lever]) -> Plan:
        return {lever: self._values[lever][-1] for lever in levers}

    def _cost(self, plan: Plan) -> float:
        return sum(lever.cost(self._sides[lever.role], value) for lever, value in plan.items())

    def _least(self, levers: Sequence[Lever]) -> Plan:
        """Searches with the outages that have been in the way so far, and again if another turns out to be."""
        while True:
            known = len(self._hard)
            plan = min((self._in_turn(levers, start) for start in range(len(levers))), key=self._cost)
            if self._meets(plan) or len(self._hard) == known:
                return plan

    def _in_turn(self, levers: Sequence[Lever], start: int) -> Plan:
        """The lever that is eased first moves least, so each takes a turn at being first."""
        plan = self._furthest(levers)
        for lever in (*levers[start:], *levers[:start]):
            plan[lever] = self._eased(plan, lever)
        return plan

    def _eased(self, plan: Plan, lever: Lever) -> int:
        """Bisects. `high` always meets the goal, so the result does even where the model is not monotonic."""
        values = self._values[lever]
        low, high = -1, len(values) - 1
        while high - low > 1:
            middle = (low + high) // 2
            failed = self._first_failure({**plan, lever: values[middle]}, self._hard)
            low, high = (middle, high) if failed else (low, middle)
        return values[high]

    def _meets(self, plan: Plan) -> bool:
        if self._first_failure(plan, self._hard):
            return False
        if failed := self._first_failure(plan, self._asked):
            self._hard.append(failed)
        return failed is None

    def _first_failure(self, plan: Plan, outages: Sequence[Outage]) -> Outage | None:
        """The plan must hold whether the lines go only to the hosts that need them, or to every host of their role."""
        moved = cache(partial(_moved, plan))
        for outage, everywhere in product(outages, (False, True)):
            [execute] = moved(outage.execute[0], Role.EXECUTE, everywhere)
            [central] = moved(outage.central[0], Role.CENTRAL, everywhere) if outage.central else {None}
            for submit in moved(outage.submit[0], Role.SUBMIT, everywhere):
                safe = predict(outage.scenario, submit, execute, central).best.safe_seconds
                if safe is not None and safe < self._seconds:
                    return outage
        return None


def _moved(plan: Plan, side: Side[Timers], role: Role, everywhere: bool) -> set[Timers]:
    timers = set(side.timers)
    for lever, value in plan.items():
        if lever.role is role and (lever.movable(side) if everywhere else lever.moves(side, value)):
            timers = {lever.set(each, value) for each in timers}
    return timers
