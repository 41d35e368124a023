"""How many jobs an access point can run, and how many daemons a collector can serve. Pure arithmetic."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

SHADOW_MEBIBYTES = 1
"""The private memory that HTCondor budgets for a shadow (schedd.cpp: Init). Real shadows take more."""

DEFAULT_JOB_LIMIT_CAP = 10000
"""MAX_JOBS_RUNNING by default is about the memory in MiB, and never more than this."""

LEAST_DEFAULT_PID_MAX = 32768
"""Linux's own default; distributions only raise it."""

TUNED_PID_MAX = 4194303


class Load(Enum):
    RUNNING_JOBS = "running jobs"
    DAEMONS_SERVED = "daemons served"


class Resource(Enum):
    JOB_LIMIT = "job limit"
    DESCRIPTORS = "descriptors"
    PROCESSES = "processes"
    PORTS = "ports"
    MEMORY = "memory"


@dataclass(frozen=True)
class PortRange:
    low: int
    high: int

    @property
    def valid(self) -> bool:
        """get_port_range.cpp: get_port_range ignores any other."""
        return 0 <= self.low <= self.high and self.high > 0

    @property
    def size(self) -> int:
        return max(0, min(self.high, 65535) - max(self.low, 1) + 1)

    def __str__(self) -> str:
        return f"{self.low}-{self.high}"


LINUX_PORTS = PortRange(32768, 60999)
TUNED_PORTS = PortRange(1024, 65535)


def jobs_by_ports(outgoing: PortRange, incoming: PortRange | None) -> int:
    """A shadow holds one outgoing port for its starter, and listens on another unless the port is shared.

    `incoming` is None with a shared port. File transfers and queue updates take more for a while.
    """
    if incoming is None:
        return outgoing.size
    shared = PortRange(max(outgoing.low, incoming.low), min(outgoing.high, incoming.high)).size
    return min(outgoing.size, incoming.size, (outgoing.size + incoming.size - shared) // 2)


def jobs_by_memory(mebibytes: int) -> int:
    return mebibytes // SHADOW_MEBIBYTES


@dataclass(frozen=True)
class Connections:
    """The sockets that one execute host keeps open at its collector."""

    updates: int
    brokered: int

    @property
    def total(self) -> int:
        return self.updates + self.brokered


def connections(tcp_updaters: int, uses_broker: bool, shared_port: bool) -> Connections:
    """One for each daemon that updates over TCP (collector.cpp: stashSocket), and one for each that registers with CCB.

    Behind a shared port only that daemon registers (daemon_core.cpp: reconfig). Otherwise the master and the startd do,
    and each starter besides, so the figure is then the least.
    """
    return Connections(tcp_updaters, (1 if shared_port else 2) if uses_broker else 0)
