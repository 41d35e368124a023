"""The file descriptors that a daemon really gets. Pure arithmetic; `capacity_readings` supplies the numbers."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

UNLIMITED = 2**30
"""Stands for systemd's `infinity`."""

_LEAST_SAFETY_LIMIT = 20


class DecidedBy(Enum):
    OWN_KNOB = "own-knob"  # <SUBSYS>_MAX_FILE_DESCRIPTORS, set or built in
    GENERAL_KNOB = "general-knob"  # MAX_FILE_DESCRIPTORS
    MASTER = "master"  # what the master set for itself
    UNIT = "unit"  # LimitNOFILE
    PROCESS = "process"  # seen in a running daemon, and not what the configuration would give it now


@dataclass(frozen=True)
class Request:
    """One daemon's two knobs. Zero or less asks for nothing."""

    own: int = 0
    general: int = 0

    @property
    def descriptors(self) -> int:
        """daemon_core.cpp: the DaemonCore constructor."""
        return self.own if self.own > 0 else max(self.general, 0)


@dataclass(frozen=True)
class Limit:
    """RLIMIT_NOFILE of one process."""

    soft: int
    hard: int
    decided_by: DecidedBy = DecidedBy.UNIT


def after_request(inherited: Limit, request: Request, root: bool) -> Limit:
    """limit.unix.cpp: limit. The request is set, not treated as a minimum, so it can lower what was inherited."""
    wanted = request.descriptors
    if not wanted:
        return inherited
    knob = DecidedBy.OWN_KNOB if request.own > 0 else DecidedBy.GENERAL_KNOB
    if root:
        return Limit(wanted, max(wanted, inherited.hard), knob)
    if wanted > inherited.hard:
        return Limit(inherited.hard, inherited.hard, inherited.decided_by)
    return Limit(wanted, wanted, knob)


def child_limit(unit: Limit, master: Request, child: Request, root: bool) -> Limit:
    """The limit of a daemon that the master starts."""
    of_master = after_request(unit, master, root)
    if of_master.decided_by not in (DecidedBy.UNIT, DecidedBy.PROCESS):
        of_master = Limit(of_master.soft, of_master.hard, DecidedBy.MASTER)
    return after_request(of_master, child, root)


def safety_limit(descriptors: int, pending_connects: int = 0) -> int | None:
    """Where a daemon stops taking on sockets; None if it never does (daemon_core.cpp: FileDescriptorSafetyLimit)."""
    if pending_connects:
        return pending_connects if pending_connects > 0 else None
    return max(descriptors - descriptors // 5, _LEAST_SAFETY_LIMIT)


def usable(descriptors: int, pending_connects: int = 0) -> int:
    """The sockets that a daemon keeps before it either holds back or runs out."""
    return min(descriptors, safety_limit(descriptors, pending_connects) or descriptors)


def needed_for(sockets: int) -> int:
    """A descriptor limit whose built-in safety limit admits that many sockets."""
    return sockets + -(-sockets // 4)
