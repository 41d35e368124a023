"""What differs between two pools: hosts, effective values, findings and outage tolerance. Each part stands alone."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from condor_lint.checks.engine.run import check_pool
from condor_lint.commands.check.fingerprints import NO_HOST, Sighting, fingerprint, subject, unmatched
from condor_lint.commands.diff.degrees import Degrees
from condor_lint.commands.diff.evictions import EvictionChange, eviction_changes
from condor_lint.commands.diff.giving_way import spans_roles, uncured_on
from condor_lint.commands.diff.hosts import HostChanges, host_changes
from condor_lint.commands.diff.value_changes import ValueChange, value_changes
from condor_lint.findings import FileCoverage, Finding, Outcome
from condor_lint.model.outage.survival import Outage, outages, outages_by_kind
from condor_lint.pool import Pool
from condor_lint.sources.roleless import for_figures

NO_POOL = Pool(())


@dataclass(frozen=True)
class FindingChanges:
    """A finding here lists only the hosts on which it appeared or went."""

    new: tuple[Finding, ...]
    fixed: tuple[Finding, ...]  # with the lines and host names of the earlier pool
    before: Outcome
    after: Outcome
    silenced: tuple[Finding, ...] = ()  # still there, but no longer reported


@dataclass(frozen=True)
class OutageChanges:
    before: tuple[Outage, ...]
    after: tuple[Outage, ...]
    pairs: tuple[tuple[Outage, Outage], ...]  # hosts that are new are set against those that fared worst


@dataclass(frozen=True)
class Changes:
    hosts: HostChanges
    values: tuple[ValueChange, ...]
    findings: FindingChanges
    outages: OutageChanges
    evictions: tuple[EvictionChange, ...]
    unread: tuple[FileCoverage, ...] = ()  # the changed files that were not read whole


def compare(before: Pool, after: Pool, check: Callable[[Pool], Outcome] = check_pool) -> Changes:
    """`before` is NO_POOL for a pool that did not exist."""
    hosts = host_changes(before, after)
    earlier = check(before) if before.hosts else Outcome((), ())
    degrees = Degrees(before, after, hosts.renamed) if before.hosts else None
    findings = finding_changes(earlier, check(after), hosts.renamed, degrees)
    moved = outage_changes(before, after, hosts.renamed), eviction_changes(before, after, hosts.renamed)
    return Changes(hosts, value_changes(hosts), findings, *moved)


def finding_changes(
    before: Outcome, after: Outcome, renamed: Mapping[str, str] | None = None, degrees: Degrees | None = None
) -> FindingChanges:
    """`renamed` gives a host's new name by its old."""
    names = renamed or {}
    gone, new = unmatched(
        [_sighting(finding, names) for finding in before.findings],
        [_sighting(finding, {}) for finding in after.findings],
    )
    silenced = _silenced(before, after, names, gone)
    gone = [hosts - hidden for hosts, hidden in zip(gone, silenced)]
    if degrees:
        _weigh(degrees, list(zip(before.findings, gone)), list(zip(after.findings, new)))
    appeared = [(finding, hosts) for finding, hosts in zip(after.findings, new) if hosts]
    known = {each._replace(host=names.get(each.host, each.host)) for each in before.undecided}
    undecided = list(after.undecided - known)
    for finding, hosts in zip(before.findings, gone):
        if hosts and (uncured := hosts & uncured_on(finding, appeared, undecided)):
            hosts -= set(hosts) if spans_roles(finding) else uncured
    fixed, hidden = (tuple(_narrowed(before.findings, hosts, names)) for hosts in (gone, silenced))
    return FindingChanges(tuple(_narrowed(after.findings, new, {})), fixed, before, after, hidden)


def _silenced(before: Outcome, after: Outcome, renamed: Mapping[str, str], gone: list[set[str]]) -> list[set[str]]:
    """Of the hosts that each finding has left, those on which a comment or condor-lint.toml only hides it."""
    if not after.suppressed:
        return [set() for _ in gone]
    cured, _ = unmatched(
        [_sighting(finding, renamed) for finding in (*before.findings, *before.suppressed)],
        [_sighting(finding, {}) for finding in (*after.findings, *after.suppressed)],
    )
    return [hosts - really for hosts, really in zip(gone, cured)]


def _weigh(degrees: Degrees, gone: list[tuple[Finding, set[str]]], new: list[tuple[Finding, set[str]]]) -> None:
    """Corrects the hosts that each finding has left or reached, for those that have only got better or worse."""
    for finding, reached in new:
        for old, left in gone if reached else ():
            if (both := reached & left) and degrees.eased(old, finding):
                reached.difference_update(both)
                left.difference_update(both)
        reached.update(degrees.missed_by_more(finding))


def _sighting(finding: Finding, renamed: Mapping[str, str]) -> Sighting:
    """Both sides are worded by one release, so the message can tell equal lines apart, and follow an edited one."""
    mark, (rule, knob, statement) = fingerprint(finding, "/"), subject(finding)
    edited = (rule, knob, finding.message) if knob else None
    keys = ((mark, finding.message), mark, (rule, knob, statement), edited)
    return Sighting(keys, finding.severity, tuple(renamed.get(host, host) for host in finding.hosts))


def _narrowed(findings: Sequence[Finding], left: Sequence[set[str]], renamed: Mapping[str, str]) -> Iterator[Finding]:
    for finding, hosts in zip(findings, left):
        if hosts:
            kept = () if NO_HOST in hosts else (host for host in finding.hosts if renamed.get(host, host) in hosts)
            yield replace(finding, hosts=tuple(kept))


def outage_changes(before: Pool, after: Pool, renamed: Mapping[str, str] | None = None) -> OutageChanges:
    earlier, later = _table(before), _table(after)
    candidates: dict[Hashable, list[tuple[Outage, set[str], set[str]]]] = {}
    for old in earlier:
        candidates.setdefault(_question(old, before), []).append((old, *_members(old, renamed or {})))
    pairs: list[tuple[Outage, Outage]] = []
    for new in later:
        submit, execute = _members(new, {})
        asked = candidates.get(_question(new, after), [])
        asked = [each for each in asked if _group(each[0]) == _group(new)] or asked
        partners = [old for old, old_submit, old_execute in asked if submit & old_submit and execute & old_execute]
        if asked and not partners:
            partners = [min((old for old, _, _ in asked), key=lambda old: (old.bounds is None, old.safe))]
        pairs += ((old, new) for old in partners)
    return OutageChanges(earlier, later, tuple(pairs))


def _table(pool: Pool) -> tuple[Outage, ...]:
    if not pool.hosts:
        return ()
    pool = for_figures(pool)
    return outages(pool) + outages_by_kind(pool)


def _question(outage: Outage, pool: Pool) -> Hashable:
    """The scenario and the kind of job, which is known by its file and its turn there."""
    if outage.kind is None:
        return outage.scenario
    origin = outage.kind.origin
    neighbours = [kind for kind in pool.jobs if (kind.origin.file, kind.origin.label) == (origin.file, origin.label)]
    return outage.scenario, origin.file, origin.label, neighbours.index(outage.kind)


def _group(outage: Outage) -> str:
    return outage.submit[0].host.group


def _members(outage: Outage, renamed: Mapping[str, str]) -> tuple[set[str], set[str]]:
    return (
        {renamed.get(side.host.name, side.host.name) for side in outage.submit},
        {renamed.get(side.host.name, side.host.name) for side in outage.execute},
    )
