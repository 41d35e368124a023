"""Hosts and pools. They are immutable, every value knows its origin, and "unknown" is a value."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import Generic, TypeVar

from condor_lint.catalog import DEFAULT_VERSION, Catalog, Version, catalog_for
from condor_lint.findings import NotChecked, Severity
from condor_lint.language import typed
from condor_lint.language.configuration import Configuration, load
from condor_lint.language.lists import list_items
from condor_lint.language.recipe import Lines, Recipe
from condor_lint.language.records import Assignment, Origin, State, Value

T = TypeVar("T")
RuleFiles = tuple[tuple[str, bytes], ...]  # path and content


class Role(Enum):
    SUBMIT = "submit"
    CENTRAL = "central"
    EXECUTE = "execute"


ROLE_OF_DAEMON = {
    "SCHEDD": Role.SUBMIT,
    "SHADOW": Role.SUBMIT,
    "SUBMIT": Role.SUBMIT,
    "DAGMAN": Role.SUBMIT,
    "GRIDMANAGER": Role.SUBMIT,
    "COLLECTOR": Role.CENTRAL,
    "NEGOTIATOR": Role.CENTRAL,
    "STARTD": Role.EXECUTE,
    "STARTER": Role.EXECUTE,
}


class Extent(Enum):
    """How much of a host's configuration was seen."""

    WHOLE = "whole"  # from its root file, or from the host itself
    SITE_FILES = "site-files"  # the site's files without the packaged ones, such as a bare config.d
    FRAGMENT = "fragment"  # a file whose host cannot be told
    DEFAULTS = "defaults"  # a stand-in for a role that is absent


class Source(Enum):
    """Where a host's configuration was read."""

    FILES = "files"
    SAVED = "saved"  # condor_config_val output
    LIVE = "live"  # this machine


class Unknown(Exception):
    """A value that was asked for cannot be known, so neither can what depends on it."""

    def __init__(self, what: str, why: str) -> None:
        super().__init__(f"{what}: {why}")
        self.what, self.why = what, why


@dataclass(frozen=True)
class Setting(Generic[T]):
    """A knob read as one daemon reads it."""

    value: T
    source: Value
    daemon: Daemon

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def assignment(self) -> Assignment | None:
        """The site's line that decides it, directly or through a macro that the default names."""
        return self.source.assignment or next((ref.target for ref in self.source.references if ref.target), None)

    @property
    def from_site(self) -> bool:
        return self.assignment is not None


@dataclass(frozen=True)
class Daemon:
    """One daemon's view of its host's configuration. The typed readers raise Unknown rather than guess."""

    host: Host
    subsystem: str
    local_name: str | None = None

    @property
    def configuration(self) -> Configuration:
        return load(self.host.recipe, self.subsystem, self.local_name)

    def value(self, name: str) -> Value:
        return self.configuration.lookup(name)

    def text(self, name: str) -> Setting[str]:
        """The expanded text; empty when undefined."""
        value = self._known(name)
        return Setting(value.text or "", value, self)

    def items(self, name: str) -> Setting[tuple[str, ...]]:
        """A list, split at commas and white space."""
        value = self._known(name)
        return Setting(tuple(list_items(value.text or "")), value, self)

    def integer(self, name: str, fallback: int | None = None) -> Setting[int]:
        setting = self._typed(name, typed.read_integer, fallback)
        knob = self.host.catalog.knob(name)
        if knob and typed.out_of_range(setting.value, knob.minimum, knob.maximum):
            raise Unknown(name, f"{setting.value} is out of range")
        return setting

    def number(self, name: str, fallback: float | None = None) -> Setting[float]:
        return self._typed(name, typed.read_double, fallback)

    def boolean(self, name: str, fallback: bool | None = None) -> Setting[bool]:
        return self._typed(name, typed.read_boolean, fallback)

    def _known(self, name: str) -> Value:
        value = self.value(name)
        if value.state is State.UNKNOWN:
            raise Unknown(value.name, value.why)
        return value

    def _typed(self, name: str, read: Callable[[str, Version], T], fallback: T | None) -> Setting[T]:
        """An undefined knob gives the catalog's default, else `fallback`, as param_integer and its kin do."""
        value = self._known(name)
        knob = self.host.catalog.knob(name)
        text = value.text
        if text is None and knob and knob.default and "$" not in knob.default:
            text = knob.default
        if text is None:
            if fallback is None:
                raise Unknown(value.name, f"it is not set, and no default is known for {self.host.version}")
            return Setting(fallback, value, self)
        try:
            return Setting(read(text, self.host.version), value, self)
        except (typed.Invalid, typed.Undecidable) as error:
            raise Unknown(value.name, str(error)) from None


@dataclass(frozen=True)
class Process:
    """A daemon that is running on this machine, and its limit on open files."""

    subsystem: str
    pid: int
    soft_limit: int
    hard_limit: int
    root: bool


@dataclass(frozen=True, eq=False)
class Host:
    name: str
    roles: frozenset[Role]
    recipe: Recipe
    extent: Extent = Extent.WHOLE
    version_assumed: bool = False
    group: str = ""  # hosts of different groups belong to different pools (production and test) and are never paired
    sysctl: tuple[tuple[str, str], ...] = ()  # kernel settings that were stated, by their dotted names
    service: tuple[Assignment, ...] = ()  # the directives of condor.service and its drop-ins that were seen, in order
    sysctl_lines: tuple[Assignment, ...] = ()  # the lines of sysctl files behind `sysctl`, in order
    source: Source = Source.FILES
    expanded: bool = False  # its values came with their references already replaced
    processes: tuple[Process, ...] = ()  # on a live host: the master, then the daemons that it started

    @property
    def is_stock(self) -> bool:
        """Whether no line of the site's reaches it."""
        return not (self.recipe.steps or self.service or self.sysctl_lines)

    @property
    def version(self) -> Version:
        return self.recipe.version

    @cached_property
    def catalog(self) -> Catalog:
        return catalog_for(self.version)

    def daemon(self, subsystem: str, local_name: str | None = None) -> Daemon:
        return Daemon(self, subsystem.upper(), local_name)

    @property
    def master(self) -> Daemon:
        return self.daemon("MASTER")

    def with_lines(self, text: str, label: str) -> Host:
        """The same host with a what-if appended."""
        return replace(self, recipe=replace(self.recipe, steps=(*self.recipe.steps, Lines(text, label))))

    def at_version(self, version: Version) -> Host:
        return replace(self, recipe=replace(self.recipe, version=version), version_assumed=False)


def stock_host(
    role: Role, version: Version = DEFAULT_VERSION, *, version_assumed: bool = True, group: str = ""
) -> Host:
    """A host of that role with nothing set."""
    return Host(
        f"default {role.value}", frozenset({role}), Recipe((), version), Extent.DEFAULTS, version_assumed, group
    )


@dataclass(frozen=True)
class Goals:
    """What the site wants of its pool. A goal that is missed is an error."""

    survive: tuple[tuple[str, int], ...] = ()  # scenario name and seconds
    running_jobs: int | None = None
    execute_hosts: int | None = None
    job_run_time: int | None = None


@dataclass(frozen=True)
class JobKind:
    """Jobs that agree in all that the model reads. A line's `raw` is its expanded value, unless it has a `doubt`."""

    origin: Origin  # the `queue` statement, or a label for jobs that are in a queue
    universe: Assignment | None = None  # by name or number
    lease: Assignment | None = None  # job_lease_duration
    lease_attribute: Assignment | None = None  # +JobLeaseDuration, or the attribute of a queued job
    retirement: Assignment | None = None
    vacate: Assignment | None = None
    queued_at: str = ""  # the submit host whose queue holds them: no default or transform applies any more

    @property
    def name(self) -> str:
        file, line = self.origin.file, self.origin.line
        return os.path.relpath(file) + (f":{line}" if line else "") if file else self.origin.label


@dataclass(frozen=True)
class IgnoredPaths:
    covers: Callable[[str], bool]
    rule_ids: frozenset[str]  # "*" for all


@dataclass(frozen=True)
class RulePolicy:
    """What the site has said about rules in condor-lint.toml."""

    severities: tuple[tuple[str, Severity | None], ...] = ()  # None turns the rule off
    ignores: tuple[IgnoredPaths, ...] = ()
    rule_files: RuleFiles = ()  # the site's own rules travel with its pool, so that whatever checks it knows them


@dataclass(frozen=True, eq=False)
class Pool:
    """`hosts` holds the fragments too, and in each group a stand-in for every role that is absent."""

    hosts: tuple[Host, ...]
    assumptions: tuple[str, ...] = ()
    not_checked: tuple[NotChecked, ...] = ()
    goals: Goals = Goals()
    jobs: tuple[JobKind, ...] = ()
    policy: RulePolicy = RulePolicy()
    side_files: tuple[tuple[str, bytes], ...] = ()  # the unit, sysctl and submit files that were read: path and content

    @cached_property
    def seen(self) -> tuple[Host, ...]:
        """The hosts and fragments that were read, without the stand-ins."""
        return tuple(host for host in self.hosts if host.extent is not Extent.DEFAULTS)

    @cached_property
    def versions(self) -> tuple[Version, ...]:
        """The distinct versions, oldest first."""
        return tuple(sorted({host.version for host in self.seen or self.hosts}))

    def of(self, role: Role) -> tuple[Host, ...]:
        """The hosts of a role, or its stand-in. Never a fragment: it cannot speak for a host."""
        return tuple(host for host in self.hosts if role in host.roles and host.extent is not Extent.FRAGMENT)

    def groups(self) -> Iterator[Pool]:
        """Each group as a pool of its own."""
        members: dict[str, list[Host]] = {}
        for host in self.hosts:
            members.setdefault(host.group, []).append(host)
        for hosts in members.values():
            yield replace(self, hosts=tuple(hosts))

    def with_lines(self, role: Role, text: str, label: str) -> Pool:
        """The same pool with a what-if appended on every host of a role."""
        hosts = tuple(host.with_lines(text, label) if role in host.roles else host for host in self.hosts)
        return replace(self, hosts=hosts)
