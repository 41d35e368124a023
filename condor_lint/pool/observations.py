"""What only a running pool can show: its ads, and how its values differ from the files."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

from condor_lint.language.records import Assignment, Value
from condor_lint.pool.hosts import Host
from condor_lint.pool.roles import ROLE_OF_DAEMON, Role


@dataclass(frozen=True)
class Ad:
    """One daemon, as it advertises itself."""

    subsystem: str
    name: str
    machine: str
    address: str
    version: str
    likeness: Hashable = None  # startds that agree in it are taken to share a configuration

    @property
    def role(self) -> Role | None:
        return ROLE_OF_DAEMON.get(self.subsystem)

    @property
    def title(self) -> str:
        own_name = self.subsystem in ("SCHEDD", "STARTD") and self.name != self.machine
        return f"the {self.subsystem.lower()} " + (self.name if own_name else f"on {self.machine}")


@dataclass(frozen=True)
class Difference:
    name: str
    subsystem: str  # whose view it is; empty if all that read it agree
    filed: Value
    running: Value
    line: Assignment  # added to the files, it makes them say what runs
    expected: bool = False  # the files need not hold it: a package installs it, or they are only a fragment


@dataclass(frozen=True)
class Drift:
    """A running host, and how it differs from its files."""

    host: Host
    differences: tuple[Difference, ...]
    unknown: tuple[tuple[str, str], ...]  # names that could not be compared, and why
