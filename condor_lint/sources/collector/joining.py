"""Puts running hosts and the hosts of a repository into one pool."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from condor_lint.findings import NotChecked
from condor_lint.language.recipe import Given
from condor_lint.language.records import Assignment
from condor_lint.pool import Drift, Extent, Host, Source
from condor_lint.sources.collector.differences import Comparison
from condor_lint.sources.collector.hosts import observe
from condor_lint.sources.collector.matching import Unmatched, match
from condor_lint.sources.collector.query import Query
from condor_lint.sources.contribution import Contribution
from condor_lint.sources.settings.stated import Statements
from condor_lint.wording import first_few


def join(
    hosts: Sequence[Host], query: Query | None, statements: Statements, piped: Sequence[Host] = ()
) -> Contribution:
    """The running hosts, and `hosts` again: those read so far, which include this machine and `piped` output."""
    observed = observe(query, statements) if query else Contribution()
    running = [*(host for host in hosts if host.source is Source.LIVE or host in piped), *observed.hosts]
    others = [host for host in hosts if host not in running]
    filed = [host for host in others if host.source is Source.FILES and host.recipe.steps]
    in_repository = bool(filed)
    if query and not in_repository:  # this machine's disk then holds the only files
        filed = [host for host in hosts if host.source is Source.LIVE]
        others, running = list(hosts), list(observed.hosts)
    taken = {host.name for host in others}
    names: dict[str, str] = {}
    placed, drift, not_checked = [], [], []
    followers: dict[Host, list[Host]] = {}
    for host in running:
        name = names[host.name] = f"{host.name} (running)" if host.name in taken else host.name
        taken.add(name)
        try:
            counterpart, comparison = match(host, filed, running)
        except Unmatched as why:
            adds_a_role = host in piped and all(host.roles.isdisjoint(each.roles) for each in filed)
            if in_repository and not adds_a_role:
                not_checked.append(NotChecked(f"the drift of {host.name}", str(why)))
            placed.append(replace(host, name=name))
            continue
        placed.append(_as_it_runs(name, host, comparison))
        followers.setdefault(counterpart, []).append(host)
        doubtful = dict(comparison.unknown)
        sure = tuple(each for each in comparison.differences if not (each.expected or each.name in doubtful))
        drift.append(Drift(placed[-1], sure, comparison.unknown))
    groups = [host.group for host in (*followers, *others)] or [""]
    matched = {each.host for each in drift}
    placed = [host if host in matched else replace(host, group=groups[0]) for host in placed]
    witnesses = [host for host in running if not host.version_assumed]
    others = [_with_version(host, followers.get(host) or witnesses) for host in others]
    return replace(
        observed,
        hosts=(*others, *placed),
        jobs=tuple(replace(kind, queued_at=names[kind.queued_at]) for kind in observed.jobs),
        assumptions=(*observed.assumptions, *(_pairing(*pair) for pair in followers.items())),
        not_checked=(*observed.not_checked, *not_checked),
        drift=tuple(drift),
    )


def _as_it_runs(name: str, running: Host, comparison: Comparison) -> Host:
    """The files, followed by what differs. A fault in a line that runs as filed is then one finding, at that line."""
    files = comparison.files
    unknown = tuple(each for step in running.recipe.steps if isinstance(step, Given) for each in step.unknown)
    lines = Given(tuple(each.line for each in comparison.differences), running.master.configuration.gaps, unknown)
    return replace(
        files,
        name=name,
        roles=running.roles,
        recipe=replace(files.recipe, steps=(*files.recipe.steps, lines)),
        extent=running.extent if files.extent is Extent.FRAGMENT else files.extent,
        sysctl=tuple({**dict(files.sysctl), **dict(running.sysctl)}.items()),
        service=_as_filed(running.service, files.service),
        sysctl_lines=_as_filed(running.sysctl_lines, files.sysctl_lines),
        source=running.source,
    )


def _as_filed(running: tuple[Assignment, ...], filed: tuple[Assignment, ...]) -> tuple[Assignment, ...]:
    same = {(line.name, line.raw): line for line in filed}
    return tuple(same.get((line.name, line.raw), line) for line in running) or filed


def _with_version(host: Host, running: Sequence[Host]) -> Host:
    """Files whose version nobody stated are read as the oldest that runs."""
    versions = [each.version for each in running if not each.version_assumed]
    return host.at_version(min(versions)) if host.version_assumed and versions else host


def _pairing(files: Host, running: Sequence[Host]) -> str:
    return f"The files of {files.name} are compared with what runs on {first_few(host.name for host in running)}."
