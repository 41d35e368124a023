"""What the model knows of a knob: who reads it, and what stands between it and its effect."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any

from condor_lint.commands.advise.answer import WHAT_IF
from condor_lint.language.records import State
from condor_lint.model import ads
from condor_lint.model.capacity.knobs import CAPACITY_KNOBS
from condor_lint.model.eviction.knobs import EVICTION_KNOBS
from condor_lint.model.job.lease import ATTRIBUTE
from condor_lint.model.knobs import Applies, ModelledKnob
from condor_lint.model.outage.knobs import LEASE, OUTAGE_KNOBS
from condor_lint.pool import Host, Role, Setting

LEASE_MACROS = (ATTRIBUTE.upper(), "JOB_LEASE_DURATION")
"""They give a lease only when SUBMIT_ATTRS names them."""

LEASE_LISTS = ("SUBMIT_ATTRS", "SUBMIT_EXPRS")


class Topic(Enum):
    OUTAGE = "outage"
    EVICTION = "eviction"
    CAPACITY = "capacity"
    ADS = "ads"


@dataclass(frozen=True)
class Use:
    """One daemon's use of a knob."""

    topic: Topic
    names: tuple[str, ...]  # the strongest first
    role: Role
    reader: str
    applies: Applies
    effect: str = ""  # completes "NAME ..."
    knob: ModelledKnob | None = None

    @property
    def is_lease(self) -> bool:
        return self.knob is LEASE

    def deciding(self, host: Host) -> Setting[Any]:
        daemon = host.daemon(self.reader)
        values = [daemon.value(name) for name in self.names]
        value = next((each for each in values if each.state is not State.UNDEFINED), values[-1])
        return Setting(value.text or "", value, daemon)


_STALE = "decides how long the collector keeps an ad, and an expired ad ends no running job"
_FRESH = "decides how often the daemon sends its ad, and an expired ad ends no running job"


def _all_uses() -> Iterator[Use]:
    for topic, knobs in ((Topic.OUTAGE, OUTAGE_KNOBS), (Topic.CAPACITY, CAPACITY_KNOBS)):
        yield from (Use(topic, knob.names, knob.role, knob.reader, knob.applies, knob=knob) for knob in knobs)
    for name in LEASE_MACROS:
        yield Use(Topic.OUTAGE, (name,), LEASE.role, LEASE.reader, LEASE.applies, knob=LEASE)
    for each in EVICTION_KNOBS:
        yield Use(Topic.EVICTION, each.names, each.role, each.reader, each.applies, each.effect)
    yield Use(Topic.ADS, (ads.LIFETIME_KNOB,), Role.CENTRAL, "COLLECTOR", Applies.RECONFIG, _STALE)
    for sender in (ads.STARTD, ads.SCHEDD, ads.MASTER):
        for role in (sender.role,) if sender.role else Role:
            yield Use(Topic.ADS, (sender.interval_knob,), role, sender.subsystem, Applies.RECONFIG, _FRESH)


def uses_of(name: str) -> tuple[Use, ...]:
    """By an upper-case name without prefix."""
    return tuple(use for use in _all_uses() if name in use.names)


def from_what_if(setting: Setting[Any]) -> bool:
    lines = (setting.source.assignment, *(reference.target for reference in setting.source.references))
    return any(line and line.origin.label == WHAT_IF for line in lines)
