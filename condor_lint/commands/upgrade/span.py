"""The two ends of an upgrade, and the search for the release between them that changes something."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from condor_lint.catalog import Version, VersionError, catalog_for, is_known_series, parse_version
from condor_lint.catalog.versions import TAGGED_RELEASES, nearest
from condor_lint.findings import NotChecked, UsageError
from condor_lint.pool import Extent, Host, Pool, Role
from condor_lint.wording import first_few

_MOST_PATCHES_OF_A_FEATURE_RELEASE = 5


@dataclass(frozen=True)
class Step:
    """One host, before and after."""

    old: Host
    new: Host

    def first_release(self, holds: Callable[[Host], bool]) -> Version:
        return first_release(self.old.version, self.new.version, lambda version: holds(self.old.at_version(version)))


@dataclass(frozen=True)
class Span:
    before: Pool
    target: Version
    only: Role | None = None

    @property
    def start(self) -> Version:
        return min((host.version for host in self.before.hosts if self.moves(host)), default=self.target)

    def moves(self, host: Host) -> bool:
        return self.only is None or self.only in host.roles

    def at(self, version: Version) -> Pool:
        """The pool once the hosts that move have come this far."""
        hosts = (
            host.at_version(version) if self.moves(host) and host.version < version else host
            for host in self.before.hosts
        )
        return replace(self.before, hosts=tuple(hosts))


def parse_target(text: str) -> Version:
    try:
        target = parse_version(text)
    except VersionError as error:
        raise UsageError(f"--to: {error}") from None
    if not is_known_series(target) and target < TAGGED_RELEASES[-1]:
        before, after = max(each for each in TAGGED_RELEASES if each < target), _first_after(target)
        raise UsageError(f"--to: HTCondor {text} is unknown; the known releases go from {before} straight to {after}")
    return target


def _first_after(version: Version) -> Version:
    return min(each for each in TAGGED_RELEASES if each > version)


def beyond_the_catalog(span: Span) -> list[NotChecked]:
    """Where the audit ends, if that is before the target."""
    catalog = catalog_for(span.target)
    last = nearest(span.target, TAGGED_RELEASES)
    if not catalog.is_later:
        return []
    why = f"{last} is the last release on the way whose changes are known; read HTCondor's version history from there"
    if catalog.newest_read != last:
        why += f". Only the defaults{' and templates' * catalog.knows_templates} of {catalog.newest_read} are compared"
    return [NotChecked(f"what changes after {last}, up to {span.target}", why)]


def span_of(pool: Pool, target: Version, only: Role | None) -> Span:
    """Raises UsageError unless the pool's version is stated, and the target is not below it."""
    if assumed := [host.name for host in pool.seen or pool.hosts if host.version_assumed]:
        raise UsageError(
            f"an upgrade starts from a known version, and none is stated for {first_few(assumed)}; "
            "give it with --condor-version or in condor-lint.toml"
        )
    # A role that is absent is taken to be as old as the oldest host.
    hosts = tuple(host.at_version(pool.versions[0]) if host.version_assumed else host for host in pool.hosts)
    pool = replace(pool, hosts=hosts)
    kept = (text for text in pool.assumptions if "--condor-version" not in text)
    span = Span(replace(pool, assumptions=tuple(kept)), target, only)
    moving = [host for host in pool.seen or pool.hosts if span.moves(host)]
    if only and not moving:
        raise UsageError(f"--only {only.value}: no {only.value} host was found; name one with --{only.value}")
    if newer := [host for host in moving if host.version > target]:
        names = first_few(f"{host.name} ({host.version})" for host in newer)
        raise UsageError(f"--to {target} would be a downgrade of {names}; only upgrades can be audited")
    return replace(span, before=replace(span.before, assumptions=(*span.before.assumptions, *_assumptions(span))))


def _assumptions(span: Span) -> list[str]:
    said = []
    catalog = catalog_for(span.target)
    newest = catalog.newest_read
    if span.target > newest:
        said.append(f"The releases after {newest} are not known, so {span.target} is taken to be like it.")
    elif catalog.from_source_only and not catalog.is_later:
        said.append(f"The catalog of {span.target} is from source only: it was not compared with a released binary.")
    if span.only:
        seen = span.before.seen
        if whole := [host.name for host in seen if span.moves(host) and len(host.roles) > 1]:
            said.append(
                f"A host has one version, so every role on {first_few(whole)} is upgraded with {span.only.value}."
            )
        if left := [host.name for host in seen if host.extent is Extent.FRAGMENT and not span.moves(host)]:
            said.append(f"{first_few(left)}: not known to be on a {span.only.value} host, so not upgraded.")
    return [text for text in said if text not in span.before.assumptions]


def first_release(start: Version, target: Version, holds: Callable[[Version], bool]) -> Version:
    """The release at which something comes to hold that does at the target, and does not at the start."""
    releases = _main_line(start, target)
    low, high = 0, len(releases) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(releases[middle]) else (middle + 1, high)
    return releases[low]


@cache
def _main_line(start: Version, target: Version) -> tuple[Version, ...]:
    """Without the patches of other long-lived series: they are younger than the next series, and hold backports."""
    sizes = Counter(release[:2] for release in TAGGED_RELEASES)
    firsts = {release[:2]: release for release in reversed(TAGGED_RELEASES)}

    def leads_on(release: Version) -> bool:
        development = release.major < 9 and release.minor % 2 == 1
        short = sizes[release[:2]] <= _MOST_PATCHES_OF_A_FEATURE_RELEASE
        return development or short or release[:2] == target[:2] or release == firsts[release[:2]]

    return (*(release for release in TAGGED_RELEASES if start < release < target and leads_on(release)), target)
