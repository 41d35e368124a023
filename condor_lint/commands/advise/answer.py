"""What `advise` answers, and how its changes are applied to a pool."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from condor_lint.model.knobs import Applies
from condor_lint.model.outage.survival import Outage
from condor_lint.pool import Host, Pool, Role, Setting

WHAT_IF = "what-if"
"""The label of a line that a change appended."""


class Verdict(str, Enum):
    HELPS = "helps"
    NO_EFFECT = "no-effect"
    HARMS = "harms"
    TRADE_OFF = "trade-off"
    ALREADY_MET = "already-met"
    IMPOSSIBLE = "impossible"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Change:
    """One line to append to the configuration, or one kernel setting."""

    role: Role
    knob: str
    value: str
    applies: Applies | None = None
    hosts: tuple[str, ...] = ()  # by name; empty for every host of the role
    sysctl: bool = False

    @property
    def line(self) -> str:
        return f"{self.knob} = {self.value}".rstrip()

    @property
    def when(self) -> str | None:
        """Completes "it applies ..."."""
        if self.sysctl:
            return "after sysctl --system, to jobs that start from then on"
        if self.applies is Applies.NEW_JOBS and self.knob.upper().startswith("JOB_TRANSFORM_"):
            return f"{Applies.RECONFIG.value}, {self.applies.value}"  # the schedd must read it first
        return self.applies.value if self.applies else None

    def concerns(self, host: Host) -> bool:
        return self.role in host.roles and (not self.hosts or host.name in self.hosts)


@dataclass(frozen=True)
class Advice:
    verdict: Verdict
    reason: str
    before: tuple[Outage, ...]
    after: tuple[Outage, ...]  # with `asked` applied if there are any, otherwise with `changes`
    asked: tuple[Change, ...] = ()
    changes: tuple[Change, ...] = ()  # what to do, or to do instead
    gain: str = ""  # what `changes` buy, where they are not what was asked
    alternatives: tuple[tuple[Change, ...], ...] = ()
    side_effects: tuple[str, ...] = ()
    settings: tuple[Setting[Any], ...] = ()  # those that the reason speaks of
    actions: tuple[str, ...] = ()  # what somebody must do after the outage, for a goal to be met


def applied(pool: Pool, changes: Sequence[Change]) -> Pool:
    return replace(pool, hosts=tuple(_applied(host, changes) for host in pool.hosts))


def _applied(host: Host, changes: Iterable[Change]) -> Host:
    own = [change for change in changes if change.concerns(host)]
    if lines := dict.fromkeys(change.line for change in own if not change.sysctl):
        host = host.with_lines("\n".join(lines), WHAT_IF)
    if kernel := {change.knob: change.value for change in own if change.sysctl}:
        host = replace(host, sysctl=tuple({**dict(host.sysctl), **kernel}.items()))
    return host
