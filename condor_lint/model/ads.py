"""How long the collector keeps a daemon's ad, against how often the daemon sends it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from condor_lint.language import typed
from condor_lint.pool import Daemon, Host, Role, Setting, Unknown

LIFETIME_KNOB = "CLASSAD_LIFETIME"
OWN_LIFETIME = "ClassAdLifetime"
DEFAULT_LIFETIME = 900  # collector.cpp: Config
DEFAULT_INTERVAL = 300  # startd_main.cpp: init_params; schedd.cpp: Init; master.cpp: init_params
DEFAULT_UPDATES_PER_LIFETIME = DEFAULT_LIFETIME // DEFAULT_INTERVAL


@dataclass(frozen=True)
class Advertiser:
    subsystem: str
    interval_knob: str
    role: Role | None  # None: every host has one


STARTD = Advertiser("STARTD", "UPDATE_INTERVAL", Role.EXECUTE)
SCHEDD = Advertiser("SCHEDD", "SCHEDD_INTERVAL", Role.SUBMIT)
MASTER = Advertiser("MASTER", "MASTER_UPDATE_INTERVAL", None)


@dataclass(frozen=True)
class AdTimers:
    """collector_engine.cpp: scheduleHousekeeper, cleanHashTable (25.0.13)."""

    advertiser: Advertiser
    interval: Setting[int]
    lifetime: Setting[int]  # the ad's own, else the collector's
    sweep: Setting[int]  # always the collector's CLASSAD_LIFETIME

    @property
    def expires(self) -> bool:
        """With no positive CLASSAD_LIFETIME the collector never sweeps, whatever an ad says."""
        return self.sweep.value > 0

    @property
    def vanishes(self) -> bool:
        """Whether a sweep can remove the ad of a healthy daemon. With equal times, one late update is enough."""
        return self.expires and self.lifetime.value <= self.interval.value

    @property
    def spare_updates(self) -> int | None:
        """How many updates in a row can be lost before a sweep may remove the ad; None for any number."""
        return max(0, self.lifetime.value // max(1, self.interval.value) - 1) if self.expires else None

    @property
    def longest_stale(self) -> int | None:
        """How long a dead daemon's ad can stay; None for ever."""
        return self.lifetime.value + self.sweep.value if self.expires else None


def advertisers(host: Host) -> Iterator[Advertiser]:
    return (each for each in (STARTD, SCHEDD, MASTER) if each.role is None or each.role in host.roles)


def ad_timers(central: Host, host: Host, advertiser: Advertiser) -> AdTimers:
    daemon = host.daemon(advertiser.subsystem)
    sweep = central.daemon("COLLECTOR").integer(LIFETIME_KNOB, DEFAULT_LIFETIME)
    interval = daemon.integer(advertiser.interval_knob, DEFAULT_INTERVAL)
    return AdTimers(advertiser, interval, own_lifetime(daemon) or sweep, sweep)


def own_lifetime(daemon: Daemon) -> Setting[int] | None:
    """The ClassAdLifetime that a daemon puts in its ad (condor_config.cpp: config_fill_ad)."""
    name = OWN_LIFETIME.upper()
    if not daemon.value(name).sketch:
        return None
    lists = (f"{daemon.subsystem}_ATTRS", f"{daemon.subsystem}_EXPRS", f"SYSTEM_{daemon.subsystem}_ATTRS")
    if not any(member.upper() == name for knob in lists for member in daemon.items(knob).value):
        return None
    written = daemon.text(name)
    try:
        return Setting(typed.read_integer(written.value, daemon.host.version), written.source, daemon)
    except (typed.Invalid, typed.Undecidable):
        raise Unknown(name, "it is not a constant, so the lifetime depends on the ad") from None
