"""Findings that `check` no longer reports although nothing has cured them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from condor_lint.checks.engine.run import all_checks
from condor_lint.checks.registry import Scope
from condor_lint.checks.rule_book import Rule
from condor_lint.commands.check.fingerprints import NO_HOST, subject
from condor_lint.findings import Finding, Severity, Undecided

# Where jobs get no lease or never run, the rules about outages have nothing left to say.
_LEASES_MOOT = ("zero-lease", "zero-claim-lease", "no-lease")
_LEASE_MODES = (
    "job-lease-expired",
    "claim-lease-expired",
    "undetected-disconnect",
    "schedd-unresponsive",
    "shadow-lost",
)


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
    if _fault(old) == _fault(new):
        return True
    if new.severity.rank < old.severity.rank:
        return False
    if _outranks(new, old):
        return not set(old.knobs).isdisjoint(new.knobs) if old.knobs and new.knobs else old.file == new.file
    if new.rule in _LEASES_MOOT and old.mode in _LEASE_MODES:
        return True
    return new.severity is not Severity.NOTE and subject(new)[1] in old.knobs


def _outranks(new: Finding, old: Finding) -> bool:
    if not isinstance(new.definition, Rule) or not isinstance(old.definition, Rule):
        return False
    return old.rule in new.definition.supersedes or new.rule in old.definition.gives_way_to


def _fault(finding: Finding) -> tuple[str, str]:
    rule, knob, statement = subject(finding)
    return rule, knob or statement
