"""From the source options of a command to a pool."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from condor_lint.findings import UsageError
from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.pool import Host, Pool, Role, Source, Workload
from condor_lint.sources.absence import why_no_configuration
from condor_lint.sources.assemble import assemble
from condor_lint.sources.classify.survey import Survey
from condor_lint.sources.collector.query import Query
from condor_lint.sources.contribution import Contribution
from condor_lint.sources.discovery.repository import Repository
from condor_lint.sources.dumps.hosts import listed_host
from condor_lint.sources.dumps.saved import is_piped, piped_listings
from condor_lint.sources.jobs.submit_files import is_submit_file, read_submit_files
from condor_lint.sources.settings.options import parse_facts, parse_versions, parse_what_if
from condor_lint.sources.settings.reading import FILE_NAMES, DeclaredHost, find_settings
from condor_lint.sources.settings.stated import Statements
from condor_lint.sources.system.files import SYSTEM_KINDS
from condor_lint.sources.tree.disk import DiskTree, Entry, Tree, boundary, given_path


class NoConfiguration(UsageError):
    """The paths hold no pool."""


@dataclass(frozen=True)
class Request:
    paths: tuple[str, ...] = ()  # the working directory, if there are neither paths nor hosts
    submit: tuple[str, ...] = ()  # each "PATH[,PATH...]" is one host, layered left to right
    central: tuple[str, ...] = ()
    execute: tuple[str, ...] = ()
    versions: tuple[str, ...] = ()  # "[ROLE=]X.Y[.Z]"
    what_ifs: tuple[str, ...] = ()  # "ROLE:KNOB=VALUE"
    facts: tuple[str, ...] = ()  # "KEY=VALUE"
    live: bool = False  # this machine is a host of the pool
    collector: Query | None = None  # the running daemons of a pool
    allow_empty: bool = False  # with no configuration at all, take every role at its defaults
    edited: tuple[tuple[str, bytes], ...] = ()  # real path and content: read these files so, whether or not they exist
    tree: Tree | None = None  # read this in place of the disk
    workload: Workload | None = None  # already read, since a command may read its pool several times
    show_secrets: bool = False

    def with_jobs(self, *, history: bool = True) -> Request:
        """The same, also reading the schedds' jobs if there is a collector to ask and no jobs were given."""
        if self.collector is None or self.workload:
            return self
        return replace(
            self, collector=replace(self.collector, job_lists=("queue", "history") if history else ("queue",))
        )


def read_pool(request: Request) -> Pool:
    """Raises UsageError for everything that is wrong with the input."""
    _require_working_directory()
    what_ifs = [parse_what_if(text) for text in request.what_ifs]
    inputs = _inputs(request)
    tree = request.tree or DiskTree(inputs.on_disk, request.edited)
    for path in inputs.on_disk:
        _require_readable(tree, path)
    settings = find_settings(tree, inputs.on_disk)
    # After the settings, as X.Y may mean a release that they name.
    statements = Statements(settings, parse_versions(request.versions), parse_facts(request.facts))
    pool = assemble(_gather(request, inputs, Survey(tree, settings.exclusions), statements), statements, what_ifs)
    root = boundary(settings.path or (*inputs.on_disk, os.getcwd())[0])
    return replace(
        pool, policy=replace(pool.policy, baseline=settings.baseline, root=root, show_secrets=request.show_secrets)
    )


@dataclass(frozen=True)
class _Inputs:
    """What a request names, sorted by how it is read."""

    paths: Sequence[str]  # absolute; hosts are discovered in them
    flagged: Sequence[DeclaredHost]
    piped: Mapping[str, frozenset[Role]]
    reported: bool  # HTCondor itself gives an account of some hosts: through a pipe, on this machine or by query

    @property
    def on_disk(self) -> list[str]:
        return list(dict.fromkeys([*self.paths, *(path for host in self.flagged for path in host.paths)]))


def _inputs(request: Request) -> _Inputs:
    flagged, piped = _flagged_hosts(request), _piped(request)
    reported = bool(piped or request.live or request.collector)
    paths = request.paths or (() if flagged or reported else (".",))
    return _Inputs([given_path(path) for path in paths if path not in piped], flagged, piped, reported)


def _gather(request: Request, inputs: _Inputs, survey: Survey, statements: Statements) -> Contribution:
    """Asks each source in turn."""
    # Naming the settings file means the pool that it describes.
    paths = [os.path.dirname(path) if os.path.basename(path) in FILE_NAMES else path for path in inputs.paths]
    submit_files = [path for path in dict.fromkeys(paths) if is_submit_file(survey, path)]
    given = [path for path in paths if path not in submit_files]
    repository = Repository(survey, statements, given, [path for host in inputs.flagged for path in host.paths])

    hosts = repository.hosts() if given else []
    hosts += [host for each in inputs.flagged for host in repository.declared_hosts(each, add_stated_roles=True)]
    # Unit and sysctl files that are named alone belong to the hosts that HTCondor reports.
    system_files_wait = inputs.reported and not hosts and _are_system_files(survey, given)
    if not system_files_wait:
        hosts = repository.with_system_files(hosts)
        needs_files = given or hosts or not (submit_files or inputs.reported)
        if needs_files and (why := why_no_configuration(repository, hosts, request.allow_empty)):
            raise NoConfiguration(why)
    reported = _with_reported(hosts, request, inputs, statements)
    if system_files_wait:
        reported = replace(reported, hosts=tuple(repository.with_system_files(reported.hosts)))
    saved_jobs = Contribution(workloads=(request.workload,) if request.workload else ())
    return saved_jobs + repository.remarks(reported.hosts) + reported + read_submit_files(survey, submit_files)


def _with_reported(filed: Sequence[Host], request: Request, inputs: _Inputs, statements: Statements) -> Contribution:
    """The hosts from files and those that HTCondor itself reports, with what runs compared with the files."""
    groups = {host.group for host in filed}
    group = min(groups) if len(groups) == 1 else ""
    has_files = any(host.source is Source.FILES for host in filed)
    hosts = list(filed)
    compared = []  # piped in beside files, and under no role: it stands for what runs
    for path, roles in inputs.piped.items():
        for name, listing in piped_listings(path):
            hosts.append(replace(listed_host(statements, name, [listing], Source.SAVED, roles), group=group))
            compared += hosts[-1:] if has_files and not (roles or listing.excerpt) else []
    found = Contribution(tuple(hosts))
    if request.live:
        from condor_lint.sources.live.host import read_live

        live = read_live(statements)
        found += replace(live, hosts=tuple(replace(host, group=group) for host in live.hosts))
    if not (request.live or request.collector or compared):
        return found
    from condor_lint.sources.collector.joining import join

    return replace(found, hosts=()) + join(found.hosts, request.collector, statements, compared)


def _are_system_files(survey: Survey, paths: Sequence[str]) -> bool:
    return all(survey.tree.entry(path) is Entry.FILE and survey.content(path).kind in SYSTEM_KINDS for path in paths)


def _require_working_directory() -> None:
    """Files are named relative to it."""
    try:
        os.getcwd()
    except FileNotFoundError:
        raise UsageError("the working directory no longer exists; change to one that does") from None


def _piped(request: Request) -> dict[str, frozenset[Role]]:
    """The pipes that were named, each with the roles that it was named under."""
    roles = {path: frozenset[Role]() for path in request.paths if is_piped(path)}
    for role, texts in zip(Role, (request.submit, request.central, request.execute)):
        for text in texts:
            if is_piped(text):
                roles[text] = roles.get(text, frozenset()) | {role}
            elif any(map(is_piped, text.split(","))):
                raise UsageError(
                    f"--{role.value} {text}: piped output is a whole host; it takes no other layer. "
                    "Name a unit or sysctl file as a path of its own"
                )
    return roles


def _flagged_hosts(request: Request) -> list[DeclaredHost]:
    """The same paths under several roles are one host that has them all."""
    roles: dict[tuple[str, ...], set[Role]] = {}
    for role, texts in zip(Role, (request.submit, request.central, request.execute)):
        for text in (text for text in texts if not is_piped(text)):
            roles.setdefault(tuple(map(given_path, text.split(","))), set()).add(role)
    return [DeclaredHost(",".join(map(os.path.relpath, paths)), paths, frozenset(roles[paths])) for paths in roles]


def _require_readable(tree: Tree, path: str) -> None:
    try:
        if tree.entry(path) is Entry.FOLDER:
            tree.names(path)
        else:
            tree.read(path)
    except Absent:
        raise UsageError(f"{os.path.relpath(path)}: no such file or folder") from None
    except OutOfReach as refusal:
        raise UsageError(f"{os.path.relpath(path)}: {refusal}") from None
