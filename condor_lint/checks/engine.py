"""Runs the checks over a pool: gating by version, unknown values, merging equal findings, superseding."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from itertools import product
from pkgutil import iter_modules

from condor_lint.checks import topics
from condor_lint.checks.lines import lines_of
from condor_lint.checks.problems import Problem
from condor_lint.checks.registry import CHECKS, Check, Scope
from condor_lint.checks.rules import rule
from condor_lint.findings import Finding, NotChecked, Outcome
from condor_lint.pool import Extent, Host, Pool, Unknown
from condor_lint.readers import gaps_of


@cache
def all_checks() -> tuple[Check, ...]:
    for module in iter_modules(topics.__path__):
        import_module(f"{topics.__name__}.{module.name}")
    return tuple(CHECKS)


def check_pool(pool: Pool, wanted: Callable[[str], bool] = lambda rule_id: True) -> Outcome:
    """Every finding of the rules that are wanted, the worst first, and what could not be checked."""
    checks = [check for check in all_checks() if wanted(check.rule_id)]
    tally = Tally(pool)
    line_checks = [check for check in checks if check.scope is Scope.LINE]
    for host in pool.seen:
        for line in lines_of(host):
            for check in line_checks:
                tally.run(check, (host,), line)
    for check in checks:
        for hosts, arguments in _subjects(check, pool):
            tally.run(check, hosts, *arguments)
    return tally.outcome()


def _subjects(check: Check, pool: Pool) -> Iterator[tuple[Sequence[Host], Sequence[object]]]:
    if check.scope is Scope.HOST:
        yield from (((host,), (host,)) for host in pool.seen)
    elif check.scope is Scope.POOL:
        yield pool.seen, (pool,)
    elif check.scope is Scope.ROLES:
        for group in pool.groups():
            for hosts in product(*(group.of(role) for role in check.roles)):
                if check.with_goals or any(host.extent is not Extent.DEFAULTS for host in hosts):
                    yield hosts, (*hosts, pool.goals) if check.with_goals else hosts


class Tally:
    """Gathers problems into findings. One cause is one finding, however many hosts share it."""

    def __init__(self, pool: Pool) -> None:
        self._findings: dict[tuple[object, ...], Finding] = {}
        self._hosts: dict[tuple[object, ...], set[str]] = {}
        self._not_checked = gaps_of(pool)
        self._undecided: dict[tuple[str, str], set[str]] = {}

    def run(self, check: Check, hosts: Sequence[Host], *arguments: object) -> None:
        try:
            for problem in check.run(*arguments):
                if isinstance(problem, Unknown):
                    self._leave_undecided(check.rule_id, problem, hosts)
                else:
                    self.add(check.rule_id, problem, problem.hosts or hosts)
        except Unknown as unknown:
            self._leave_undecided(check.rule_id, unknown, hosts)

    def _leave_undecided(self, rule_id: str, unknown: Unknown, hosts: Sequence[Host]) -> None:
        if any(rule(rule_id).applies_to(host.version) for host in hosts):
            self._undecided.setdefault((unknown.what, unknown.why), set()).add(rule_id)

    def add(self, rule_id: str, problem: Problem, hosts: Sequence[Host]) -> None:
        known = rule(rule_id)
        if not any(known.applies_to(host.version) for host in hosts):
            return
        # A line that the site can change comes before the built-in values.
        places = tuple(sorted(dict.fromkeys(problem.places), key=lambda place: place.file is None))
        severity = min(known.severity, problem.severity or known.severity, key=lambda level: level.rank)
        message = problem.message
        assumed = next((host.version for host in hosts if host.version_assumed), None)
        if assumed and problem.by_version:
            message += f" (assuming HTCondor {assumed.major}.{assumed.minor})"
        key = (rule_id, message, *((place.file, place.line, place.knob) for place in places[:1]))
        first = self._findings.get(key)
        if first:
            severity = max(severity, first.severity, key=lambda level: level.rank)
            seen = {(place.file, place.line) for place in first.locations}
            places = (*first.locations, *(place for place in places if (place.file, place.line) not in seen))
        knobs = tuple(dict.fromkeys(place.knob for place in places if place.knob))
        self._findings[key] = Finding(
            rule_id, severity, message, places, knobs, (), problem.detail, problem.remedy, known.mode
        )
        names = self._hosts.setdefault(key, set())
        names.update(host.name for host in hosts if host.extent is not Extent.DEFAULTS)

    def outcome(self) -> Outcome:
        findings = [replace(found, hosts=tuple(sorted(self._hosts[key]))) for key, found in self._findings.items()]
        undecided = [
            NotChecked(f"{what}, needed by {_listed(sorted(rule_ids))}", why)
            for (what, why), rule_ids in sorted(self._undecided.items())
        ]
        return Outcome(tuple(sorted(_unsuperseded(findings), key=worst_first)), (*self._not_checked, *undecided))


def worst_first(finding: Finding) -> tuple[int, bool, str, int, str, str]:
    where = (finding.file is None, finding.file or "", finding.line or 0)
    return (-finding.severity.rank, *where, finding.rule, finding.message)


def _listed(rule_ids: list[str]) -> str:
    return (
        ", ".join(rule_ids) if len(rule_ids) <= 3 else f"{', '.join(rule_ids[:2])} and {len(rule_ids) - 2} more rules"
    )


def _unsuperseded(findings: list[Finding]) -> Iterator[Finding]:
    """A finding gives way to one at least as severe, of a rule that supersedes its own and involves its line."""
    covered: dict[tuple[str, str | None, int | None, str], int] = {}
    for finding in findings:
        for victim in rule(finding.rule).supersedes:
            for place in finding.locations:
                key = (victim, place.file, place.line, "" if place.file else place.knob)
                covered[key] = max(covered.get(key, -1), finding.severity.rank)
    for finding in findings:
        knob = finding.locations[0].knob if finding.locations and not finding.file else ""
        if covered.get((finding.rule, finding.file, finding.line, knob), -1) < finding.severity.rank:
            yield finding
