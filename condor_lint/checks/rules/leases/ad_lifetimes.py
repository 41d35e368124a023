"""Ads that the collector drops while their daemon is healthy, or keeps long after it is dead."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

from condor_lint.checks.context import Run, once_per_run
from condor_lint.checks.problems import Problem, at, risk
from condor_lint.checks.registry import Results, check_host, check_roles, check_whole_pool
from condor_lint.checks.rules.leases.remedies import assign
from condor_lint.durations import spoken
from condor_lint.language.records import Value
from condor_lint.model import ads
from condor_lint.model.ads import AdTimers
from condor_lint.pool import Extent, Host, Role, Setting, Unknown

_CONSEQUENCES = {
    ads.STARTD: "healthy slots {} the pool, and are not matched while they are away",
    ads.SCHEDD: "healthy schedds {} the pool, and their jobs are not matched while they are away",
    ads.MASTER: "healthy masters {} the collector, so tools such as condor_off may not find them",
}


@dataclass(frozen=True)
class Ad:
    central: Host
    host: Host
    timers: AdTimers

    @property
    def lifetime_at_fault(self) -> bool:
        """Whether the lifetime is further from its default than the interval is."""
        lifetime, interval = self.timers.lifetime.value, self.timers.interval.value
        return lifetime * interval < ads.DEFAULT_LIFETIME * ads.DEFAULT_INTERVAL

    @property
    def cause(self) -> Setting[int]:
        return self.timers.lifetime if self.lifetime_at_fault else self.timers.interval

    @property
    def is_serious(self) -> bool:
        """Matchmaking does not use a master's ad, and a stand-in's values are only assumed."""
        seen = (self.timers.lifetime.daemon.host, self.host)
        return self.timers.advertiser is not ads.MASTER and all(host.extent is not Extent.DEFAULTS for host in seen)

    @property
    def is_thin(self) -> bool:
        spare = self.timers.spare_updates
        return spare is not None and spare < ads.DEFAULT_UPDATES_PER_LIFETIME - 1


@once_per_run
def _thin_ads(run: Run) -> tuple[list[list[Ad]], list[Unknown]]:
    """The ads with less margin than the defaults give, gathered by the line that causes it."""
    by_cause: dict[Value, list[Ad]] = {}
    unknowns = []
    for group in run.pool.groups():
        hosts = dict.fromkeys(host for role in Role for host in group.of(role))
        for central, host in product(group.of(Role.CENTRAL), hosts):
            for advertiser in ads.advertisers(host):
                try:
                    ad = Ad(central, host, ads.ad_timers(central, host, advertiser))
                except Unknown as unknown:
                    unknowns.append(unknown)
                    continue
                if ad.is_thin:
                    by_cause.setdefault(ad.cause.source, []).append(ad)
    return list(by_cause.values()), unknowns


def _problem(same: list[Ad], affected: list[Ad], verb: str, detail: Callable[[AdTimers], str], grave: bool) -> Problem:
    order = list(_CONSEQUENCES)
    affected = sorted(
        affected, key=lambda ad: (not ad.is_serious, order.index(ad.timers.advertiser), -ad.timers.interval.value)
    )
    worst = affected[0]
    lifetime = at(worst.timers.lifetime, f"an ad lasts {spoken(worst.timers.lifetime.value)}")
    intervals = [
        at(interval, f"the {interval.daemon.subsystem.lower()} sends its ad every {spoken(interval.value)}")
        for interval in {ad.timers.interval.source: ad.timers.interval for ad in affected}.values()
    ]
    return Problem(
        _CONSEQUENCES[worst.timers.advertiser].format(verb),
        *((lifetime, *intervals) if worst.lifetime_at_fault else (*intervals, lifetime)),
        detail=f"{detail(worst.timers)} Running jobs are not touched.",
        remedy=_remedy(worst, same),
        severity=risk(grave and worst.is_serious),
        hosts=[host for ad in affected for host in (ad.timers.lifetime.daemon.host, ad.host)],
    )


def _remedy(worst: Ad, same: list[Ad]) -> str:
    timers = worst.timers
    role = timers.advertiser.role or min(worst.host.roles, key=list(Role).index)
    if not worst.lifetime_at_fault:
        shortest = min(ad.timers.lifetime.value for ad in same)
        return assign(role, timers.interval, max(1, shortest // ads.DEFAULT_UPDATES_PER_LIFETIME))
    longest = max(ad.timers.interval.value for ad in same)
    owner = Role.CENTRAL if timers.lifetime is timers.sweep else role
    return assign(owner, timers.lifetime, longest * ads.DEFAULT_UPDATES_PER_LIFETIME)


@check_whole_pool("ad-lifetime-below-update")
def ad_lifetime_below_update(run: Run) -> Results:
    def detail(timers: AdTimers) -> str:
        return (
            f"Every {spoken(timers.sweep.value)} the collector removes the ads older than {timers.lifetime.value} s, "
            f"and the next update can be {timers.interval.value} s away."
        )

    causes, unknowns = _thin_ads(run)
    yield from unknowns
    for same in causes:
        if lapsing := [ad for ad in same if ad.timers.vanishes]:
            yield _problem(same, lapsing, "drop out of", detail, grave=True)


@check_whole_pool("thin-ad-margin")
def thin_ad_margin(run: Run) -> Iterator[Problem]:
    def detail(timers: AdTimers) -> str:
        lost = "Two lost updates in a row are" if timers.spare_updates else "One lost update is"
        return f"{lost} enough; by default an ad outlasts two."

    for same in _thin_ads(run)[0]:
        grave = [ad for ad in same if ad.is_serious and not ad.timers.spare_updates]
        lapsing = [ad for ad in same if ad.timers.vanishes]
        if not lapsing or (grave and not any(ad.is_serious for ad in lapsing)):
            yield _problem(same, grave or same, "can drop out of", detail, grave=bool(grave))


@check_roles("ads-never-expire", Role.CENTRAL)
def ads_never_expire(central: Host) -> Iterator[Problem]:
    sweep = central.daemon("COLLECTOR").integer(ads.LIFETIME_KNOB, ads.DEFAULT_LIFETIME)
    if sweep.value <= 0:
        yield Problem(
            "the slots of a dead host stay in the pool, and go on being matched",
            at(sweep, "the collector never looks for stale ads"),
            remedy=assign(Role.CENTRAL, sweep, ads.DEFAULT_LIFETIME),
        )


@check_host("udp-updates")
def udp_updates(host: Host) -> Iterator[Problem]:
    for advertiser in ads.advertisers(host):
        daemon = host.daemon(advertiser.subsystem)
        if not advertiser.role or not daemon.value("UPDATE_COLLECTOR_WITH_TCP").assignment:
            continue
        with_tcp = daemon.boolean("UPDATE_COLLECTOR_WITH_TCP", False)
        if not with_tcp.value and not daemon.value("TCP_UPDATE_COLLECTORS").sketch:
            yield Problem(
                "updates to a busy collector can be lost unnoticed, and healthy daemons then drop out of the pool",
                at(with_tcp, "updates go by UDP, where the collector has a UDP port"),
                detail="TCP costs the collector one file descriptor for each daemon.",
                remedy=assign(advertiser.role, with_tcp, True),
            )
