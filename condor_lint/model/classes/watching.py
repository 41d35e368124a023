"""A host that records what is read from it, so that hosts which would answer alike can share one result."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, cast

from condor_lint.catalog import Version
from condor_lint.language.configuration import Configuration
from condor_lint.language.records import Assignment, Value
from condor_lint.pool import Daemon, Host
from condor_lint.pool.readers import subsystems_of


@dataclass
class Reads:
    version: Version
    daemons: tuple[str, ...] | None = None  # see `compared_daemons`
    names: set[str] = field(default_factory=set)
    listings: set[str] = field(default_factory=set)  # attributes of Configuration, such as `files`
    untraceable: bool = False  # what was read cannot be told, so the result holds for this host alone


@dataclass(frozen=True, eq=False)
class WatchedHost(Host):
    reads: Reads = field(default_factory=lambda: Reads(Version(0, 0, 0)))

    def daemon(self, subsystem: str, local_name: str | None = None) -> Daemon:
        # Another version may take other branches, in which the hosts were never compared.
        self.reads.untraceable |= self.version != self.reads.version
        if self.reads.daemons is not None:  # and so may another daemon
            self.reads.untraceable |= bool(local_name) or subsystem.upper() not in self.reads.daemons
        return _WatchedDaemon(self, subsystem.upper(), local_name)


def compared_daemons(host: Host) -> tuple[str, ...] | None:
    """Those whose readings of the files are compared among hosts; None if all daemons read them alike."""
    return subsystems_of(host) if host.master.configuration.depends_on_daemon else None


def watch(host: Host) -> WatchedHost:
    reads = Reads(host.version, compared_daemons(host))
    return WatchedHost(**{each.name: getattr(host, each.name) for each in fields(Host)}, reads=reads)


class _WatchedDaemon(Daemon):
    @property
    def configuration(self) -> Configuration:
        return cast(Configuration, _WatchedConfiguration(super().configuration, cast(WatchedHost, self.host).reads))


class _WatchedConfiguration:
    def __init__(self, configuration: Configuration, reads: Reads) -> None:
        self._configuration, self._reads = configuration, reads

    def lookup(self, name: str) -> Value:
        return self._noted(self._configuration.lookup(name))

    def expand(self, text: str) -> Value:
        return self._noted(self._configuration.expand(text))

    def assignments_to(self, name: str) -> tuple[Assignment, ...]:
        self._reads.names.add(name.upper())
        return self._configuration.assignments_to(name)

    def __getattr__(self, listing: str) -> Any:
        answer = getattr(self._configuration, listing)
        self._reads.listings.add("assignments" if listing == "history" else listing)  # the same, and hashable
        self._reads.untraceable |= callable(answer)
        return answer

    def _noted(self, value: Value) -> Value:
        self._reads.names.add(value.name)
        self._reads.names.update(reference.name for reference in value.references)
        self._reads.untraceable |= value.fault is not None
        return value
