"""What `supersedes` in a rule file means. A finding gives way only to one that is at least as severe.

An entry is a rule's id, whose findings give way on the lines involved, or `mode:NAME`, for all the rules of a failure
mode. Those stay in the report, since other jobs may still be affected, but `diff` does not call one fixed when it goes.
"""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.checks.registry import CHECKS, Scope
from condor_lint.checks.rule_book import RuleBook
from condor_lint.checks.rule_type import Rule
from condor_lint.findings import Finding


def unsuperseded(findings: list[Finding], book: RuleBook) -> Iterator[Finding]:
    """The findings to report."""
    # One line can be in a good pair of hosts and in a bad one, so checks of pairs give way pair by pair, themselves.
    of_pairs = {check.rule_id for check in CHECKS if check.scope is Scope.PAIRINGS}
    covered: dict[tuple[str, str | None, int | None, str], int] = {}
    for finding in findings:
        for other in book.rule(finding.rule).supersedes:
            for place in () if of_pairs >= {finding.rule, other} else finding.locations:
                key = (other, place.file, place.line, "" if place.file else place.knob)
                covered[key] = max(covered.get(key, -1), finding.severity.rank)
    for finding in findings:
        knob = finding.locations[0].knob if finding.locations and not finding.file else ""
        if covered.get((finding.rule, finding.file, finding.line, knob), -1) < finding.severity.rank:
            yield finding


def replaces(new: Finding, old: Finding) -> bool:
    """The same between two versions of a pool. Lines may have moved, so the findings must share a knob."""
    entries = new.definition.supersedes if isinstance(new.definition, Rule) else ()
    if new.severity.rank < old.severity.rank:
        return False
    if old.rule in entries:
        return not set(old.knobs).isdisjoint(new.knobs) if old.knobs and new.knobs else old.file == new.file
    return f"mode:{old.mode}" in entries
