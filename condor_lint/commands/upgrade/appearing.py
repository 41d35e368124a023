"""The findings of `check` that an upgrade brings, and the failures to load that it ends."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from condor_lint.catalog import Version
from condor_lint.checks.engine.run import check_pool
from condor_lint.checks.problems import Problem, at_line
from condor_lint.checks.rule_book import RuleBook
from condor_lint.commands.diff.changes import FindingChanges, finding_changes
from condor_lint.commands.upgrade.dated import DatedFinding, DatedProblem, dated
from condor_lint.commands.upgrade.span import Span, Step, first_release
from condor_lint.findings import Finding, Outcome
from condor_lint.language.records import LoadProblem, Origin
from condor_lint.pool import Host
from condor_lint.pool.readers import configurations

_NAMED_RELEASE = re.compile(r"\b(?:no longer built in from|removed in) ([0-9]+)\.([0-9]+)\.([0-9]+)")


def appearing(span: Span, changes: FindingChanges, book: RuleBook) -> Iterator[DatedFinding]:
    pool_at = cache(span.at)

    @cache
    def new_at(rule_id: str, version: Version) -> tuple[Finding, ...]:
        known = Outcome(tuple(each for each in changes.before.findings if each.rule == rule_id), ())
        return finding_changes(known, check_pool(pool_at(version), rule_id.__eq__, book)).new

    def is_there(finding: Finding, version: Version) -> bool:
        """A finding about many lines dates from the first of them."""
        lines = {(place.file, place.line, place.knob) for place in finding.locations if place.file}
        return any(
            each.severity.rank >= finding.severity.rank
            and (not lines or any((each.file, each.line, place.knob) in lines for place in each.locations[:1]))
            for each in new_at(finding.rule, version)
        )

    for finding in changes.new:
        # One rule may take over from another on the way, and then names the release at which the fault began.
        named = (Version(*map(int, each)) for each in _NAMED_RELEASE.findall(finding.message))
        release = first_release(span.start, span.target, partial(is_there, finding))
        release = min([release, *(each for each in named if each > span.start)])
        yield dated(replace(finding, remedy=finding.remedy or book.rule(finding.rule).remedy), release)


def refusals(host: Host) -> dict[Origin, LoadProblem]:
    return {problem.origin: problem for each in configurations(host) for problem in each.problems if problem.fatal}


def ended_failures(step: Step) -> Iterator[DatedProblem]:
    def accepts(origin: Origin, host: Host) -> bool:
        return origin not in refusals(host)

    for origin, problem in refusals(step.old).items():
        if accepts(origin, step.new):
            yield DatedProblem(
                "load-failure-ends",
                step.first_release(partial(accepts, origin)),
                Problem(
                    f"this line stops the load now, and no longer will: {problem.message}", at_line(step.old, origin)
                ),
            )
