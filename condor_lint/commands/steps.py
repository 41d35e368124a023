"""One step of a runbook. `plan` and `upgrade` both end in a list of them."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from enum import Enum

from condor_lint.pool import Role


class Phase(Enum):
    BEFORE = "before"
    DURING = "during"
    AFTER = "after"
    BACK = "back"  # undoes the preparations, or the upgrade


@dataclass(frozen=True)
class Line:
    """A line to add to the configuration of a role's hosts."""

    role: Role
    knob: str
    value: str

    def __str__(self) -> str:
        return f"{self.knob} = {self.value}"


@dataclass(frozen=True)
class Step:
    phase: Phase
    role: Role | None  # the hosts on which to do it; None for no host in particular
    title: str  # a few words
    what: str  # whole sentences
    commands: tuple[str, ...] = ()  # for a root shell; they make the `changes` too
    changes: tuple[Line, ...] = ()
    at: datetime | None = None  # with its zone; None in an upgrade, which has no date
