"""The settings that may be moved to meet a goal, how far, and the lines that move them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from condor_lint.commands.advise.answer import Change
from condor_lint.model.job.lease import LONGEST
from condor_lint.model.outage.knobs import LEASE, knob_for
from condor_lint.model.outage.readings import Side, Timers
from condor_lint.model.outage.survival import KERNEL_KEEPALIVE, kernel_times_keepalive
from condor_lint.model.outage.timers import CentralTimers, ExecuteTimers, SubmitTimers
from condor_lint.pool import Role

_SUBMIT, _EXECUTE = Role.SUBMIT, Role.EXECUTE
_TIMERS = {_SUBMIT: SubmitTimers, _EXECUTE: ExecuteTimers, Role.CENTRAL: CentralTimers}
_KERNEL_FIELD = "tcp_keepalive_time"
_LAST_RESORT_COST = 10.0


@dataclass(frozen=True)
class Lever:
    """A field of the timers, and the direction in which it helps."""

    role: Role
    field: str
    raises: bool
    furthest: int | None = None  # the last value that is sensible; None for the default
    step: int = 10
    zero_is_off: bool = False
    price: str = ""
    last_resort: bool = False  # a plan that does as well with as many other settings comes first

    @property
    def default(self) -> int:
        value: int = getattr(_TIMERS[self.role], self.field)
        return value

    def movable(self, side: Side[Any]) -> bool:
        if self.field == _KERNEL_FIELD:
            return kernel_times_keepalive(side.timers[0]) and "keepalive_interval" not in side.by_field
        if self.field == LEASE.field:
            return bool(side.lease and side.lease.lever)
        if self.role is _EXECUTE and self.field.startswith("ccb_") and not side.timers[0].behind_ccb:
            return False
        return self.field in side.by_field

    def current(self, side: Side[Any]) -> int | None:
        """None where it is switched off. Of several leases, the shortest."""
        value: int | None = getattr(side.timers[0], self.field)
        return None if value is None or (self.zero_is_off and value <= 0) else value

    def moves(self, side: Side[Any], value: int) -> bool:
        """Whether that value would be a step in the helpful direction on this host."""
        now = self.current(side)
        return self.movable(side) and (now is None or (value > now if self.raises else value < now))

    def values(self, sides: Sequence[Side[Any]]) -> Sequence[int]:
        """Round values, the smallest change first. What is switched off comes back at its default or better."""
        furthest = self.default if self.furthest is None else self.furthest
        starts = [self.current(side) for side in sides if self.moves(side, furthest)]
        if not starts or self.furthest is None:
            return (furthest,) if starts else ()
        if self.raises:
            first = min(self.default if now is None else (now // self.step + 1) * self.step for now in starts)
            return range(first, furthest + 1, self.step)
        first = max(self.default if now is None else (now - 1) // self.step * self.step for now in starts)
        return range(first, furthest - 1, -self.step)

    def at_least_default(self, value: int) -> int:
        return max(value, self.default) if self.raises else min(value, self.default)

    def cost(self, sides: Sequence[Side[Any]], value: int) -> float:
        """The size of the change as a ratio, so that doubling one knob weighs as much as halving another."""
        starts = [self.current(side) or self.default for side in sides if self.moves(side, value)]
        ratio = max((abs(math.log(max(value, 1) / max(start, 1))) for start in starts), default=0)
        return ratio + (_LAST_RESORT_COST if self.last_resort else 0)

    def set(self, timers: Timers, value: int) -> Timers:
        changed: dict[str, Any] = {self.field: value}
        return replace(timers, **changed)

    def changes(self, sides: Sequence[Side[Any]], value: int) -> Iterator[Change]:
        """The lines for the hosts that need them, under the name that wins on each."""
        hosts: dict[tuple[tuple[str, str], ...], list[str]] = {}
        for side in sides:
            if self.moves(side, value):
                hosts.setdefault(self._lines(side, value), []).append(side.host.name)
        kernel = self.field == _KERNEL_FIELD
        for lines, names in hosts.items():
            only = () if len(names) == len(sides) else tuple(names)
            applies = None if kernel else knob_for(self.role, self.field).applies
            yield from (Change(self.role, knob, text, applies, only, kernel) for knob, text in lines)

    def _lines(self, side: Side[Any], value: int) -> tuple[tuple[str, str], ...]:
        if self.field == _KERNEL_FIELD:
            return ((KERNEL_KEEPALIVE, str(value)),)
        if self.field == LEASE.field and side.lease and side.lease.lever:
            return side.lease.lever.changes(value)
        setting, knob = side.by_field[self.field], knob_for(self.role, self.field)
        # The general name would reach other daemons too.
        name = knob.specific or knob.name
        if setting.name == name and setting.source.assignment:
            name = setting.source.assignment.name  # with any prefix
        return ((name, str(value).lower()),)


LEASE_LEVER = Lever(_SUBMIT, LEASE.field, True, LONGEST, 60, zero_is_off=True)

# fmt: off
SWEEP_LEVER = Lever(Role.CENTRAL, "ccb_sweep_interval", True, LONGEST // 10, 60,
                    price="The broker then keeps its record of an execute host that is gone for longer.")

LEVERS = (
    LEASE_LEVER,
    Lever(_SUBMIT, "schedd_not_responding_timeout", False, 900, 60,
          price="The master then kills a schedd sooner, even one that is only slow."),
    # It leaves a hung schedd in place for as long as before, where the lever above also ends the hang sooner.
    Lever(_SUBMIT, "shadow_not_responding_timeout", True, LONGEST, 60, last_resort=True,
          price="A shadow that really hangs then keeps its job for longer."),
    Lever(_SUBMIT, "keepalive_interval", False, 60, zero_is_off=True),
    Lever(_SUBMIT, _KERNEL_FIELD, False, 60, 60, last_resort=True,
          price="The kernel setting affects every connection of the host that uses keepalive."),
    Lever(_SUBMIT, "alive_interval", False, 60, zero_is_off=True,
          price="The schedd then writes to its queue more often. From 25.4.0 it also drops a job sooner, if that "
                "job's shadow has not started 10 s after a restart."),
    Lever(_SUBMIT, "reconnect_backoff_ceiling", False, 30, price="Shadows then try to reconnect more often."),
    Lever(_EXECUTE, "starter_update_interval", False, 60, price="Starters then send their shadows more updates."),
    # From 25.4.0 a job that waits for its shadow is dropped after six of these intervals, whatever its lease.
    Lever(_SUBMIT, "alive_interval", True, LONGEST // 10, 60,
          price="The lease stamps in the queue are then older, which uses up more of every job's lease. While "
                "any job with a shorter lease runs, the schedd caps ALIVE_INTERVAL at a third of that lease."),
    SWEEP_LEVER,
    Lever(_EXECUTE, "ccb_reconnect_time", False, 10,
          price="Execute hosts then call on a broker that is away more often."),
    # These can only be put back to their defaults.
    Lever(_SUBMIT, "job_start_delay", False,
          price="The schedd then starts new jobs, too, as fast as it can."),
    Lever(_EXECUTE, "ccb_heartbeat_interval", False, zero_is_off=True),
    Lever(_SUBMIT, "startd_sends_alives", True),
    Lever(_SUBMIT, "starter_handles_alives", True),
    Lever(_SUBMIT, "not_responding_want_core", False),
    Lever(_SUBMIT, "timeout_multiplier", False),
    Lever(_SUBMIT, "shadow_queue_update_interval", False, zero_is_off=True),
    Lever(_SUBMIT, "master_backoff_constant", False),
    Lever(_EXECUTE, "timeout_multiplier", False),
    Lever(_EXECUTE, "starter_upload_timeout", True),
    Lever(_EXECUTE, "max_claim_alives_missed", False, zero_is_off=True),
)
# fmt: on
