"""Proposes a condor-lint.toml for a pool, and proves that the pool reads the same through it."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from condor_lint.checks.engine.run import check_pool
from condor_lint.commands.check.baseline import Accepted, existing, write
from condor_lint.findings import UsageError
from condor_lint.pool import Extent, Host, Pool, Source
from condor_lint.sources.classify import naming
from condor_lint.sources.classify.survey import Survey
from condor_lint.sources.describing.host_tables import HostTable, host_tables
from condor_lint.sources.describing.text import commented, declared, settings_text
from condor_lint.sources.request import Request, read_pool
from condor_lint.sources.settings.options import Stated, parse_facts
from condor_lint.sources.settings.reading import FILE_NAMES
from condor_lint.sources.settings.schema import FILE_NAME
from condor_lint.sources.tree.disk import DiskTree, Entry, absolute, is_within, lineage
from condor_lint.sources.tree.globs import Exclusions
from condor_lint.writing import write_files

_MOST_TABLES = 50
_BASELINE_NAME = "condor-lint-baseline.json"


@dataclass(frozen=True)
class Proposal:
    path: str
    text: str
    baseline: str  # where it goes, if one is written
    pool: Pool
    why_undeclared: str = ""  # why discovery stays on, if it does
    accepted: Sequence[Accepted] | None = None  # the baseline's entries, once it is written


def initialise(request: Request, *, force: bool, with_baseline: bool) -> Proposal:
    """Writes the proposed condor-lint.toml, and if asked a baseline of today's findings."""
    proposal = propose(request, force=force, with_baseline=with_baseline)
    if with_baseline:
        proposal = replace(proposal, accepted=_write_baseline(proposal, force))
    write_files({proposal.path: proposal.text.encode()})
    return proposal


def _write_baseline(proposal: Proposal, force: bool) -> Sequence[Accepted]:
    path = proposal.baseline
    require_replaceable(path)
    if os.path.exists(path) and not force:
        raise UsageError(f"{os.path.relpath(path)} already exists; --force replaces it")
    # Read as `check` will: saved output's own version outranks the file's, though not that of --condor-version.
    pool = read_pool(Request((os.path.dirname(proposal.path),), edited=((proposal.path, proposal.text.encode()),)))
    existing(path)  # refuses a file that is no baseline
    return write(path, check_pool(pool), pool)


def propose(request: Request, *, force: bool, with_baseline: bool) -> Proposal:
    """The file goes in the one folder that was given, or else in the working directory."""
    if request.live or request.collector or request.what_ifs or "-" in request.paths:
        raise UsageError("init describes files, so it takes no --live, --collector, --set or standard input")
    listed = _listed_hosts(request)
    paths = request.paths or (() if listed else (".",))
    whole = not listed and len(paths) == 1 and os.path.isdir(paths[0])
    folder = absolute(paths[0] if whole else ".")
    superseded = _superseded(folder, force)
    pool = read_pool(replace(request, edited=tuple((old, b"") for old in superseded)))
    for given in (*paths, *(each for host in listed.values() for each in host)):
        if not is_within(absolute(given), folder):
            raise UsageError(f"{given} lies outside the working directory; run init in a folder that holds every path")

    path = _place(folder, pool)
    baseline = os.path.basename(path).replace(FILE_NAME, _BASELINE_NAME)
    facts = parse_facts(request.facts)
    tables = host_tables(Survey(DiskTree([folder]), Exclusions()), folder, pool.seen, listed)
    why = _obstacle(pool, tables, facts, whole)
    if not why:
        text = settings_text(request.versions, facts, declared(tables), baseline, with_baseline)
        names = {name: host.name for table in tables for name, host in table.members}
        if _reads_the_same(pool, path, text, names, whole):
            return Proposal(path, text, os.path.join(folder, baseline), pool)
        why = "a list of hosts would not be read in quite the same way"
    text = settings_text(request.versions, facts, commented(tables, why), baseline, with_baseline)
    if whole or _reads_the_same(pool, path, text, {host.name: host.name for host in pool.seen}, whole):
        _require_usable(path, text, pool)
        return Proposal(path, text, os.path.join(folder, baseline), pool, why)
    raise UsageError(
        f"{FILE_NAME} cannot describe these paths, because {why}; "
        "give init one folder, or name each host with --submit, --central or --execute"
    )


def _listed_hosts(request: Request) -> dict[str, tuple[str, ...]]:
    texts = (*request.submit, *request.central, *request.execute)
    hosts = (tuple(os.path.relpath(absolute(path)) for path in text.split(",") if "\0" not in path) for text in texts)
    return {",".join(paths): paths for paths in hosts}


def require_replaceable(path: str) -> None:
    if os.path.islink(path) or (os.path.exists(path) and not os.path.isfile(path)):
        raise UsageError(f"{os.path.relpath(path)} is not a regular file; remove it first")


def _place(folder: str, pool: Pool) -> str:
    """Where the file is already. Else under the name that HTCondor passes over, if the folder may be a config.d."""
    plain, hidden = (os.path.join(folder, name) for name in FILE_NAMES)
    if existing := [path for path in (plain, hidden) if os.path.exists(path)]:
        return existing[0]
    files = (path for host in pool.seen for path in host.master.configuration.files)
    numbered = any(os.path.dirname(path) == folder and naming.number_of(path) for path in files)
    return hidden if numbered or naming.is_config_folder(folder) else plain


def _superseded(folder: str, force: bool) -> list[str]:
    """The settings that the new file would replace or hide. They have no say in what is discovered."""
    tree = DiskTree([folder])
    for name in FILE_NAMES:
        require_replaceable(os.path.join(folder, name))
    places = (os.path.join(above, name) for above in lineage(folder) for name in FILE_NAMES)
    found = [place for place in places if tree.entry(place) is Entry.FILE]
    if found and not force:
        effect = "replaces it" if os.path.dirname(found[0]) == folder else "writes a nearer one, which hides it"
        raise UsageError(f"{os.path.relpath(found[0])} already exists; --force {effect}")
    return [tree.real(place) for place in found]


def _obstacle(pool: Pool, tables: Sequence[HostTable], facts: Stated, whole: bool) -> str:
    if any(host.extent is Extent.FRAGMENT for host in pool.seen):
        return "some files belong to no host that can be told"
    if any(host.source is Source.FILES and host.recipe.facts.detected != facts.detected for host in pool.seen):
        return "the name of a host's own file gives its host name"
    if whole and len(tables) > _MOST_TABLES:
        return "there are many hosts and no pattern fits them"
    return ""


def _require_usable(path: str, text: str, pool: Pool) -> None:
    try:
        hosts = read_pool(Request((os.path.dirname(path),), edited=((path, text.encode()),))).seen
    except UsageError as error:
        raise UsageError(f"nothing was written, because the file would not read back: {error}") from None
    if any(path in host.master.configuration.files for host in hosts):
        raise UsageError(
            f"HTCondor would read {os.path.relpath(path)} as configuration, and refuse it; run init in the folder above"
        )


def _reads_the_same(pool: Pool, path: str, text: str, names: Mapping[str, str], whole: bool) -> bool:
    """`names` leads from each host's new name to its old one. Short of the whole folder, more may be unchecked."""
    try:
        again = read_pool(Request((os.path.dirname(path),), edited=((path, text.encode()),)))
    except UsageError:
        return False
    if {names.get(host.name): _traits(host) for host in again.seen} != {host.name: _traits(host) for host in pool.seen}:
        return False
    if whole and set(again.not_checked) != set(pool.not_checked):
        return False
    return _findings(again, names) == _findings(pool, {})


def _traits(host: Host) -> tuple[object, ...]:
    read = host.master.configuration
    identity = (host.roles, host.group, host.extent, host.version, host.version_assumed, host.recipe.facts)
    return (*identity, host.recipe.steps, read.files, read.gaps, host.service, host.sysctl, host.sysctl_lines)


def _findings(pool: Pool, names: Mapping[str, str]) -> Counter[object]:
    return Counter(
        (each.rule, each.severity, each.message, each.locations, frozenset(names.get(one, one) for one in each.hosts))
        for each in check_pool(pool).findings
    )
