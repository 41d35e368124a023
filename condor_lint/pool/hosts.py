"""A host, and what each of its daemons reads from its configuration."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import Generic, TypeVar

from condor_lint.catalog import DEFAULT_VERSION, Catalog, Version, catalog_for
from condor_lint.language import typed
from condor_lint.language.configuration import Configuration, load
from condor_lint.language.lists import list_items
from condor_lint.language.recipe import Lines, Recipe
from condor_lint.language.records import UNKNOWN_PART, Assignment, State, Value
from condor_lint.pool.roles import Role

T = TypeVar("T")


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

    @cached_property
    def configuration(self) -> Configuration:
        return load(self.host.recipe, self.subsystem, self.local_name)

    def value(self, name: str) -> Value:
        value = self.configuration.lookup(name)
        if self.host.unread and not value.assignment:  # a what-if is known all the same
            why = f"no {' or '.join(role.value for role in self.host.roles)} host could be read"
            return Value(value.name, State.UNKNOWN, None, None, sketch=UNKNOWN_PART, why=why)
        return value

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
    unread: bool = False  # it stands in for a role of which no daemon answered: its values are unknown, not defaults
    roles_assumed: bool = False  # it is all that was given and states no role, so every role is taken to read it
    partial: bool = False  # its one file is named like a piece (50-site.conf), so unseen files may define its macros
    in_container: bool = False  # the runtime sets its hard limits, and even root may not raise them

    @property
    def is_stock(self) -> bool:
        """Whether no line of the site's reaches it."""
        return not (self.recipe.steps or self.service or self.sysctl_lines)

    @property
    def roles_known(self) -> bool:
        """If not, any daemon may run on it."""
        return bool(self.roles) and not self.roles_assumed

    @property
    def version(self) -> Version:
        return self.recipe.version

    @cached_property
    def catalog(self) -> Catalog:
        return catalog_for(self.version)

    def daemon(self, subsystem: str, local_name: str | None = None) -> Daemon:
        key = subsystem, local_name
        if key not in self._daemons:
            self._daemons[key] = Daemon(self, subsystem.upper(), local_name)
        return self._daemons[key]

    @cached_property
    def _daemons(self) -> dict[tuple[str, str | None], Daemon]:
        return {}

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
