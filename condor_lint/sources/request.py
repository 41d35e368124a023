"""From the source options of a command to a pool."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from condor_lint.catalog import DEFAULT_VERSION, Version
from condor_lint.findings import UsageError
from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.pool import Extent, Host, Pool, Role, Source, stock_host
from condor_lint.sources.assumptions import assumptions_about, listed
from condor_lint.sources.content import Kind
from condor_lint.sources.dumps.saved import is_piped, piped_listings
from condor_lint.sources.options import parse_facts, parse_versions, parse_what_if
from condor_lint.sources.repository import Repository, Statements
from condor_lint.sources.running.query import Query
from condor_lint.sources.settings import FILE_NAME, DeclaredHost, Settings, find_settings
from condor_lint.sources.submit_files import is_submit_file, with_submit_files
from condor_lint.sources.survey import Survey
from condor_lint.sources.system_files import SYSTEM_KINDS
from condor_lint.sources.tree import DiskTree, Entry, Tree, absolute, boundary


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
    edited: tuple[tuple[str, bytes], ...] = ()  # real path and content: read these in place of the files
    tree: Tree | None = None  # read this in place of the disk


@dataclass(frozen=True)
class Site:
    pool: Pool
    settings: Settings
    root: str  # the top of the tree, to which stored names of files are relative


def read_pool(request: Request) -> Pool:
    """Raises UsageError for everything that is wrong with the input."""
    return read_site(request).pool


def read_site(request: Request) -> Site:
    """The pool, and the condor-lint.toml that describes it."""
    _require_working_directory()
    versions, facts = parse_versions(request.versions), parse_facts(request.facts)
    what_ifs = [parse_what_if(text) for text in request.what_ifs]
    flagged = _flagged_hosts(request)
    piped = _piped(request)
    running = request.live or request.collector is not None
    paths = request.paths or (() if flagged or piped or running else (".",))
    given = [_given(path) for path in paths if path not in piped]
    named = list(dict.fromkeys([*given, *(path for host in flagged for path in host.paths)]))
    tree = request.tree or DiskTree(named, request.edited)
    for path in named:
        _require_readable(tree, path)
    settings = find_settings(tree, named)
    statements = Statements(settings, versions, facts)
    # Naming the settings file means the pool that it describes.
    given = [os.path.dirname(path) if os.path.basename(path) == FILE_NAME else path for path in given]
    survey = Survey(tree, settings.exclusions)
    submit_files = [path for path in dict.fromkeys(given) if is_submit_file(survey, path)]
    given = [path for path in given if path not in submit_files]
    repository = Repository(survey, statements, given)

    hosts = repository.hosts() if given else []
    hosts += [repository.declared_host(host, add_stated_roles=True) for host in flagged]
    for_reported = bool(piped or running) and not hosts and _are_system_files(survey, given)
    if not for_reported:
        hosts = repository.with_system_files(hosts)
        if given or hosts or not (submit_files or piped or running):
            _require_configuration(repository, hosts, request.allow_empty)
    groups = {host.group for host in hosts}
    group = min(groups) if len(groups) == 1 else ""
    has_files = any(host.source is Source.FILES for host in hosts)
    compared = []  # piped in beside files, and under no role: it stands for what runs
    for path, roles in piped.items():
        for name, listing in piped_listings(path):
            hosts.append(replace(statements.listed_host(name, [listing], Source.SAVED, roles), group=group))
            compared += hosts[-1:] if has_files and not (roles or listing.excerpt) else []
    live_assumptions: tuple[str, ...] = ()
    if request.live:
        from condor_lint.sources.live.host import read_live

        live = read_live(statements)
        hosts.append(replace(live.host, group=group))
        live_assumptions = live.assumptions
    joined = None
    if running or compared:
        from condor_lint.sources.running.joining import join

        joined = join(hosts, request.collector, statements, compared)
        hosts = list(joined.hosts)
    if for_reported:
        hosts = repository.with_system_files(hosts)
    defaults = list(_stand_ins(hosts, statements))
    hosts += joined.stand_ins(defaults) if joined else defaults
    assumptions = (*assumptions_about(hosts), *repository.system_files.assumptions, *live_assumptions)
    pool = Pool(tuple(hosts), assumptions, tuple(repository.not_checked()), settings.goals, policy=settings.policy)
    pool = joined.completed(pool, defaults) if joined else pool
    pool = with_submit_files(pool, survey, submit_files)
    for what_if in what_ifs:
        pool = pool.with_lines(what_if.role, what_if.line, "--set")
    return Site(pool, settings, boundary(settings.path or (*named, os.getcwd())[0]))


def _are_system_files(survey: Survey, paths: Sequence[str]) -> bool:
    return all(survey.tree.entry(path) is Entry.FILE and survey.content(path).kind in SYSTEM_KINDS for path in paths)


def _require_working_directory() -> None:
    """Files are named relative to it."""
    try:
        os.getcwd()
    except FileNotFoundError:
        raise UsageError("the working directory no longer exists; change to one that does") from None


def _given(path: str) -> str:
    if not path or "\0" in path:
        raise UsageError(f"{path!r} is not a path")
    return absolute(path)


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
            roles.setdefault(tuple(map(_given, text.split(","))), set()).add(role)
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


def _require_configuration(repository: Repository, hosts: Sequence[Host], allow_empty: bool) -> None:
    survey = repository.survey
    if any(host.source is Source.SAVED for host in hosts):
        return
    read = (path for host in hosts for path in host.master.configuration.files)
    if any(survey.content(path).kind is not Kind.TEMPLATE for path in read):
        return
    if any(not host.recipe.steps for host in hosts):  # unit or sysctl files on a stock host
        return
    if hosts:
        gaps = [f"{gap.what} ({gap.why})" for host in hosts for gap in host.master.configuration.gaps]
        raise NoConfiguration(f"no HTCondor configuration could be read: {listed(gaps) or 'the folders are empty'}")
    skipped = repository.system_files.not_checked
    if templates := repository.unread(Kind.TEMPLATE) or [path for path in skipped if "unrendered" in skipped[path].why]:
        names = listed(map(os.path.relpath, templates))
        raise NoConfiguration(f"only unrendered templates were found ({names}); render them and check the output")
    reasons = [f"{os.path.relpath(path)}: {why}" for path, why in survey.refused.items()]
    reasons += [f"{gap.what}: {gap.why}" for gap in repository.system_files.not_checked.values()]
    reasons += [
        f"{os.path.relpath(path)} is {survey.content(path).kind.value}"
        for path in repository.given
        if survey.tree.entry(path) is Entry.FILE
    ]
    if reasons or not allow_empty:
        units = map(os.path.relpath, repository.unread(Kind.SYSTEMD))
        reasons = reasons or [f"{path} is not condor.service or a drop-in of it" for path in units]
        why = f" ({listed(reasons)})" if reasons else ""
        raise NoConfiguration(
            f"no HTCondor configuration was found in {listed(map(os.path.relpath, repository.given))}{why}; "
            "name the files with --submit, --central or --execute"
        )


def _stand_ins(hosts: Sequence[Host], statements: Statements) -> Iterator[Host]:
    present: dict[str, set[Role]] = {} if hosts else {"": set()}
    for host in hosts:
        present.setdefault(host.group, set()).update(() if host.extent is Extent.FRAGMENT else host.roles)
    for group, roles in present.items():
        for role in Role:
            if role not in roles:
                stated = statements.about(role.value, frozenset({role}))
                version = stated.version or _reported_version(hosts, group)
                host = stock_host(role, version or DEFAULT_VERSION, version_assumed=version is None, group=group)
                yield replace(host, recipe=replace(host.recipe, facts=stated.facts), sysctl=stated.sysctl)


def _reported_version(hosts: Sequence[Host], group: str) -> Version | None:
    """The oldest that HTCondor itself gave: a better guide to the rest of a pool than the newest release is."""
    reported = (host for host in hosts if host.source is not Source.FILES and not host.version_assumed)
    return min((host.version for host in reported if host.group == group), default=None)
