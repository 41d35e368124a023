"""Gathers what the checks yield into findings. One cause is one finding, however many hosts share it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from condor_lint.checks.engine.holes import allowing_for_holes, as_written, definitions_behind
from condor_lint.checks.engine.superseding import unsuperseded
from condor_lint.checks.problems import Problem, with_span
from condor_lint.checks.rule_book import RuleBook
from condor_lint.checks.rule_type import Rule
from condor_lint.findings import Finding, Fix, Location, NotChecked, Outcome, Severity, Undecided
from condor_lint.pool import Extent, Host, Unknown
from condor_lint.wording import listed


@dataclass
class _Cause:
    rule: Rule
    message: str
    problem: Problem
    severity: Severity
    fix: Fix | None
    places: dict[tuple[object, ...], Location] = field(default_factory=dict)
    definitions: dict[tuple[object, ...], Location] = field(default_factory=dict)
    hosts: list[Host] = field(default_factory=list)  # with repeats: a set for each cause would not fit a large pool

    def finding(self) -> Finding:
        places, stand_in = tuple(self.places.values()), Extent.DEFAULTS
        return Finding(
            rule=self.rule.id,
            severity=self.severity,
            message=self.message,
            locations=(*(as_written(with_span(place, self.hosts)) for place in places), *self.definitions.values()),
            knobs=tuple(dict.fromkeys(place.knob for place in places if place.knob)),
            hosts=tuple(sorted({host.name: None for host in self.hosts if host.extent is not stand_in})),
            detail=self.problem.detail,
            remedy=self.problem.remedy,
            mode=self.rule.mode,
            fix=self.fix,
            definition=self.rule,
        )


class Tally:
    def __init__(self, book: RuleBook, not_checked: Sequence[NotChecked]) -> None:
        self._book = book
        self._not_checked = not_checked
        self._causes: dict[tuple[object, ...], _Cause] = {}
        self._undecided: dict[tuple[str, str], set[str]] = {}
        self._undecided_on: dict[tuple[str, str, int], Sequence[Host]] = {}  # one entry for each list of hosts

    def add(self, rule_id: str, result: Problem | Unknown, hosts: Sequence[Host]) -> None:
        if isinstance(result, Problem):
            hosts = result.hosts or hosts
            result = allowing_for_holes(rule_id, result)
        rule = self._book.rule(rule_id)
        if not any(rule.applies_to(host.version) for host in hosts):
            return
        if isinstance(result, Problem):
            self._add_problem(rule, result, hosts)
        else:
            self._undecided.setdefault((result.what, result.why), set()).add(rule_id)
            self._undecided_on[rule_id, result.what, id(hosts)] = hosts

    def _add_problem(self, rule: Rule, problem: Problem, hosts: Sequence[Host]) -> None:
        # A line that the site can change comes before the built-in values.
        places = sorted(problem.places, key=lambda place: place.file is None)
        highest = rule.severity
        severity = min(highest, problem.severity or highest, key=lambda level: level.rank)
        message = problem.message
        assumed = next((host.version for host in hosts if host.version_assumed), None) if problem.by_version else None
        if assumed:
            message += f" (assuming HTCondor {assumed.major}.{assumed.minor})"
        key: tuple[object, ...] = (rule.id, message, *map(_identity, places[:1]))
        if problem.missing:
            key = (rule.id, problem.missing, severity, *(place.file for place in places[:1]))
        cause = self._causes.setdefault(key, _Cause(rule, message, problem, severity, problem.fix))
        cause.fix = _agreed(cause.fix, problem.fix)
        cause.severity = max(cause.severity, severity, key=lambda level: level.rank)
        for place in places:
            cause.places.setdefault(_identity(place), place)
        for place in definitions_behind(places):
            if (place.file, place.line) not in ((each.file, each.line) for each in places):
                cause.definitions.setdefault(_identity(place), place)
        cause.hosts += hosts

    @property
    def undecided_rules(self) -> set[str]:
        return {rule_id for rule_ids in self._undecided.values() for rule_id in rule_ids}

    def outcome(self) -> Outcome:
        findings = unsuperseded([cause.finding() for cause in self._causes.values()], self._book)
        undecided = [
            NotChecked(f"{what}, needed by {self._named(rule_ids)}", why)
            for (what, why), rule_ids in sorted(self._undecided.items())
        ]
        ordered = tuple(sorted(findings, key=worst_first))
        by_host = (Undecided(key[0], key[1], host.name) for key, hosts in self._undecided_on.items() for host in hosts)
        return Outcome(ordered, (*self._not_checked, *undecided), undecided=frozenset(by_host))

    def _named(self, rule_ids: set[str]) -> str:
        """A long list is cut short, and a site wants to see its own rules in it."""
        own = {rule.id for rule in self._book.site_rules}
        ordered = sorted(rule_ids, key=lambda rule_id: (rule_id not in own, rule_id))
        return listed(ordered, "") if len(ordered) <= 3 else f"{listed(ordered, most=2)} rules"


def _agreed(first: Fix | None, second: Fix | None) -> Fix | None:
    """A line that hosts share is fixed only if all want the same edit, and safely only if it is safe for all."""
    return Fix(first.edits, first.safe and second.safe) if first and second and first.edits == second.edits else None


def _identity(place: Location) -> tuple[object, ...]:
    return place.file, place.line, place.knob, place.role if place.file is None else None


def worst_first(finding: Finding) -> tuple[int, bool, str, int, str, str]:
    where = (finding.file is None, finding.file or "", finding.line or 0)
    return (-finding.severity.rank, *where, finding.rule, finding.message)
