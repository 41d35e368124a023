"""Findings that `check` no longer reports although nothing has cured them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from condor_lint.checks.engine.run import all_checks
from condor_lint.checks.engine.superseding import replaces
from condor_lint.checks.registry import Scope
from condor_lint.commands.check.fingerprints import NO_HOST, subject
from condor_lint.findings import Finding, Severity, Undecided


def uncured_on(old: Finding, new: Sequence[tuple[Finding, set[str]]], undecided: Sequence[Undecided]) -> set[str]:
    """The hosts on which `old` only gives way: to one of the `new` findings, or to a value that has become unknown."""
    return {host for hosts in _successors(old, new, undecided) for host in hosts}


def spans_roles(finding: Finding) -> bool:
    """Whether it is one fault of all its hosts together, and so cannot be cured on one and stay on another."""
    checks = (check for check in all_checks() if check.rule_id == finding.rule)
    return any(check.scope in (Scope.POOL, Scope.PAIRINGS) or len(check.roles) > 1 for check in checks)


def _successors(
    old: Finding, new: Sequence[tuple[Finding, set[str]]], undecided: Sequence[Undecided]
) -> Iterator[set[str]]:
    yield from (hosts for finding, hosts in new if hosts and _gives_way(old, finding))
    for each in undecided:
        # A rule with a failure mode works from the model, which needs more settings than its finding shows.
        if each.rule == old.rule and (old.mode or each.what in old.knobs):
            yield {each.host, NO_HOST}


def _gives_way(old: Finding, new: Finding) -> bool:
    """Whether `new` is the same fault, supersedes `old`, or is at least as bad and concerns one of its settings."""
    if _fault(old) == _fault(new) or replaces(new, old):
        return True
    serious = new.severity is not Severity.NOTE and new.severity.rank >= old.severity.rank
    return serious and subject(new)[1] in old.knobs


def _fault(finding: Finding) -> tuple[str, str]:
    rule, knob, statement = subject(finding)
    return rule, knob or statement
