"""Everything that an upgrade does to a pool, the worst first."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from condor_lint.catalog import Version
from condor_lint.checks.context import Run
from condor_lint.checks.engine.gathering import Tally, worst_first
from condor_lint.checks.engine.run import check_pool
from condor_lint.checks.engine.silencing import RULE_IDS, silence
from condor_lint.checks.rule_book import BUILT_IN, RuleBook, rule, rule_book
from condor_lint.commands import steps as runbook
from condor_lint.commands.diff.changes import OutageChanges, finding_changes, outage_changes
from condor_lint.commands.diff.value_changes import changed_values
from condor_lint.commands.upgrade.appearing import appearing, ended_failures
from condor_lint.commands.upgrade.behaviour import Matcher, problem_of, regrouped
from condor_lint.commands.upgrade.dated import DatedFinding, DatedProblem, dated
from condor_lint.commands.upgrade.defaults import lowered_raises, minor_defaults, unset_knobs
from condor_lint.commands.upgrade.site_values import site_values
from condor_lint.commands.upgrade.span import Span, Step, beyond_the_catalog
from condor_lint.commands.upgrade.table import rows
from condor_lint.commands.upgrade.tolerance import shortened_outages
from condor_lint.findings import Finding, Location, NotChecked, Outcome, Severity
from condor_lint.pool import Extent, Host, Pool

# Within one severity, these follow the findings of `check`.
RULES = (
    "changed-value",
    "regrouped-expression",
    "flipped-branch",
    "raise-below-default",
    "changed-behaviour",
    "shorter-outage-tolerance",
    "changed-template",
    "changed-default",
    "load-failure-ends",
)


@dataclass(frozen=True)
class Item:
    """Something to see to that no file shows."""

    id: str
    release: Version
    text: str
    hosts: tuple[str, ...]
    severity: Severity = Severity.NOTE  # a warning if it can break authentication or authorisation


@dataclass(frozen=True)
class Audit:
    span: Span
    outcome: Outcome  # of DatedFindings
    outages: OutageChanges
    checklist: tuple[Item, ...]
    steps: tuple[runbook.Step, ...] = ()

    @property
    def pool(self) -> Pool:
        return self.span.before

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.outcome.findings


def audit(span: Span, wanted: Callable[[str], bool] = lambda rule_id: True, book: RuleBook | None = None) -> Audit:
    book = book or rule_book(span.before.policy)
    after = span.at(span.target)
    now, then = (check_pool(pool, _is_about_configuration, book) for pool in (span.before, after))
    changes = finding_changes(now, then)
    outages = outage_changes(span.before, after)
    # A role that was not seen may set anything, so its stand-in speaks only if there is nothing else.
    pairs = (Step(old, new) for old, new in zip(span.before.hosts, after.hosts) if old is not new)
    steps = [step for step in pairs if step.old.extent is not Extent.DEFAULTS or not after.seen]
    matcher = Matcher(span.before)
    found = list(_problems(steps, matcher, changes.new))
    found += ((each, each.problem.hosts) for each in shortened_outages(span, outages))
    tallied = Outcome(tuple(finding for finding in _tallied(found) if wanted(finding.rule)), ())
    silenced = silence(tallied, Run(after), book, decided=(), audit=())
    own = silenced.findings
    kept = tuple(each for each in changes.new if wanted(each.rule) and not _is_superseded(each, own))
    findings = sorted((*appearing(span, replace(changes, new=kept), book), *own), key=_order)
    unread = (NotChecked(each.what, each.why) for step in steps for each in matcher.lines(step.old).unread)
    not_checked = dict.fromkeys((*beyond_the_catalog(span), *changes.after.not_checked, *unread))
    hidden = silenced.silenced + max(changes.after.silenced - changes.before.silenced, 0)
    return Audit(span, Outcome(tuple(findings), tuple(not_checked), hidden), outages, tuple(_checklist(steps, matcher)))


def _is_about_configuration(rule_id: str) -> bool:
    """A comment that has nothing to silence at the target is still needed until then."""
    return rule_id not in RULE_IDS


def _problems(
    steps: Sequence[Step], matcher: Matcher, appeared: Sequence[Finding]
) -> Iterator[tuple[DatedProblem, Sequence[Host]]]:
    ranks: dict[tuple[str | None, int | None, str], int] = {}
    for finding in reversed(appeared):
        ranks.update(((place.file, place.line, place.knob), finding.severity.rank) for place in finding.locations)

    def reported(place: Location, severity: Severity) -> bool:
        return ranks.get((place.file, place.line, place.knob), -1) >= severity.rank

    table = [row for row in rows("change") if all(finding.rule != row.yields_to for finding in appeared)]
    unset: list[tuple[Step, str]] = []
    for step, changes in zip(steps, changed_values([(step.old, step.new) for step in steps])):
        lines = matcher.lines(step.old).in_force
        touching = [(row, places) for row in table if (places := matcher.places(row, step)) is not None]
        explained = {knob for row, _ in touching for knob in (row.default, *row.knobs)}
        unset += ((step, knob) for knob in unset_knobs(step, changes) if knob not in explained)
        for each in (
            *site_values(step, changes, reported),
            *regrouped(step, lines),
            *lowered_raises(step, lines),
            *(problem_of(row, step, places) for row, places in touching),
            *ended_failures(step),
        ):
            yield each, [step.new]
    yield from ((each, each.problem.hosts) for each in minor_defaults(unset))


def _tallied(found: Sequence[tuple[DatedProblem, Sequence[Host]]]) -> Iterator[DatedFinding]:
    tallies: dict[Version, Tally] = {}
    for each, hosts in found:
        tallies.setdefault(each.release, Tally(BUILT_IN, ())).add(each.rule_id, each.problem, hosts)
    for release, tally in tallies.items():
        for finding in tally.outcome().findings:
            yield dated(replace(finding, remedy=finding.remedy or rule(finding.rule).remedy), release)


def _is_superseded(finding: Finding, own: Sequence[Finding]) -> bool:
    return any(
        finding.rule in rule(each.rule).supersedes
        and (each.file, each.line) == (finding.file, finding.line)
        and each.severity.rank >= finding.severity.rank
        for each in own
    )


def _order(finding: Finding) -> tuple[object, ...]:
    """Of one rule, what names a line comes first, and the long list of minor defaults last."""
    kind = RULES.index(finding.rule) if finding.rule in RULES else -1
    return -finding.severity.rank, kind, finding.file is None and len(finding.locations), *worst_first(finding)


def _checklist(steps: Sequence[Step], matcher: Matcher) -> Iterator[Item]:
    for row in rows("checklist"):
        if hosts := [step.new for step in steps if matcher.places(row, step) is not None]:
            names = (host.name for host in hosts if host.extent is not Extent.DEFAULTS)
            target = max(host.version for host in hosts)
            backport = next((each for each in row.backports if each[:2] == target[:2] and target < row.since), None)
            yield Item(row.id, backport or row.since, row.text, tuple(names), row.severity)
