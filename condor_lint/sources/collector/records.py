"""What only a running pool can show."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from condor_lint.language.records import UNKNOWN_PART, State, Value
from condor_lint.pool import Daemon, Host, Pool

if TYPE_CHECKING:  # every check imports this module
    from condor_lint.sources.collector.ads import Ad
    from condor_lint.sources.collector.differences import Difference


@dataclass(frozen=True)
class Drift:
    """A running host, and how it differs from its files."""

    host: Host
    differences: tuple[Difference, ...]
    unknown: tuple[tuple[str, str], ...]  # names that could not be compared, and why


@dataclass(frozen=True, eq=False)
class RunningPool(Pool):
    drift: tuple[Drift, ...] = ()
    stranded: tuple[Ad, ...] = ()  # the daemons that advertise a loopback address


class UnreadHost(Host):
    """The stand-in for a role of which no daemon answered: its values are unknown, not the defaults."""

    def daemon(self, subsystem: str, local_name: str | None = None) -> Daemon:
        return _UnreadDaemon(self, subsystem.upper(), local_name)


class _UnreadDaemon(Daemon):
    def value(self, name: str) -> Value:
        value = super().value(name)
        if value.assignment:  # a what-if
            return value
        why = f"no {' or '.join(role.value for role in self.host.roles)} host could be read"
        return Value(value.name, State.UNKNOWN, None, None, sketch=UNKNOWN_PART, why=why)
