"""Findings that both pools have, to another degree: one that has improved is not new, and a goal missed by more is."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from condor_lint.checks.engine.run import all_checks
from condor_lint.checks.registry import Scope
from condor_lint.commands.check.gravity import Gravity
from condor_lint.findings import Finding
from condor_lint.pool import Pool


class Degrees:
    """`renamed` gives a host's new name by its old."""

    def __init__(self, before: Pool, after: Pool, renamed: Mapping[str, str]) -> None:
        self._before, self._after = Gravity(before), Gravity(after)
        self._goals = dict(after.goals.survive)
        self._old_names = {new: old for old, new in renamed.items()}

    def eased(self, old: Finding, new: Finding) -> bool:
        """Whether `new` is what is left of `old`, as when a lease that was far too short is now a little too short."""
        same_fault = old.rule == new.rule or (old.mode is not None and old.mode == new.mode)
        if not same_fault or new.severity.rank > old.severity.rank or set(old.knobs).isdisjoint(new.knobs):
            return False
        of_pairs = [check for check in all_checks() if check.rule_id == new.rule and check.scope is Scope.PAIRINGS]
        subjects = {check.scenario.value for check in of_pairs if check.scenario}
        was, now = self._before.best_times(old), self._after.best_times(new)
        gains = {name: now[name] - was[name] for name in was.keys() & now.keys() if name in subjects or not subjects}
        if not gains or min(gains.values()) < 0 or now.keys() - was.keys():
            return False
        if of_pairs and old.rule == new.rule:
            return True  # such a rule speaks of nothing but these times
        decided = {name.rpartition(" ")[0] for name in self._before.times([old], limiting=True)}
        return any(gain > 0 and name in decided for name, gain in gains.items())

    def missed_by_more(self, finding: Finding) -> set[str]:
        """The hosts on which the goal of this finding is further off than it was."""
        if finding.rule == "outage-goal-missed":
            goals = {name: goal for name, goal in self._goals.items() if name in finding.message}
        elif finding.rule == "run-time-goal-missed":
            times = self._after.times([finding], limiting=True)
            goals = {name.rpartition(" ")[0]: seconds + 1 for name, seconds in times.items() if "undisturbed" in name}
        else:
            return set()
        return {host for host in finding.hosts if self._fell(finding, host, goals)}

    def _fell(self, finding: Finding, host: str, below: Mapping[str, int]) -> bool:
        was = self._before.best_times(replace(finding, hosts=(self._old_names.get(host, host),)))
        now = self._after.best_times(replace(finding, hosts=(host,)))
        return any(now[name] < min(limit, was[name]) for name, limit in below.items() if name in now and name in was)
