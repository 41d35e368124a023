"""What differs between a pool and the same pool changed, in every figure that the model gives."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum

from condor_lint.commands.comparison import paired
from condor_lint.commands.outages.evictions import eviction_classes
from condor_lint.durations import spoken
from condor_lint.model import ads
from condor_lint.model.bounds import NEVER, or_never
from condor_lint.model.capacity.ceilings import Ceiling, ceilings
from condor_lint.model.capacity.readings import collector_connections
from condor_lint.model.eviction.readings import Eviction
from condor_lint.model.outage.claim import claim_lease, effective_alive_interval, usable_lease
from condor_lint.model.outage.hang import hang_kill_window
from condor_lint.model.outage.rerun import rerun_wait_seconds
from condor_lint.model.outage.survival import Outage
from condor_lint.pool import Extent, Host, Pool, Role, Unknown

_LONGER_WAIT = "Whatever needs the slot, be it a drain, a shutdown or another job, waits longer for it."


class Direction(Enum):
    BETTER = "better"
    WORSE = "worse"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Shift:
    """One figure that bears on running jobs, and has changed."""

    subject: str
    before: str
    after: str
    direction: Direction
    price: str = ""  # of going in the better direction

    def __str__(self) -> str:
        return f"{self.subject} goes from {self.before} to {self.after}"


def _duration(seconds: float | None) -> str:
    return "unlimited" if seconds is None or seconds == NEVER else spoken(int(seconds))


def _direction(before: tuple[float, ...] | None, after: tuple[float, ...] | None) -> Direction:
    if before is None or after is None:
        return Direction.UNKNOWN
    return Direction.BETTER if after > before else Direction.WORSE


def outage_shifts(before: Sequence[Outage], after: Sequence[Outage]) -> Iterator[Shift]:
    """Only the safe bound counts: the lost bound promises nothing."""
    for old, new in paired(before, after):
        if old.safe != new.safe:
            figures = [(outage.safe,) if outage.bounds else None for outage in (old, new)]
            texts = [_duration(figure[0]) if figure else "unknown" for figure in figures]
            yield Shift(f"the safe {new.scenario.value} time", texts[0], texts[1], _direction(*figures))
    yield from unattended_shifts(before, after)


def unattended_shifts(before: Sequence[Outage], after: Sequence[Outage]) -> Iterator[Shift]:
    """For the outages whose safe bound needs somebody to act, what holds if nobody does."""
    for old, new in paired(before, after):
        attended = any(outage.unattended != outage.safe for outage in (old, new))
        if attended and old.bounds and new.bounds and old.unattended != new.unattended:
            subject = f"the safe {new.scenario.value} time with nobody acting"
            direction = _direction((old.unattended,), (new.unattended,))
            yield Shift(subject, _duration(old.unattended), _duration(new.unattended), direction)


def eviction_shifts(before: Pool, after: Pool) -> Iterator[Shift]:
    if all(old.roles <= {Role.SUBMIT} for old, _ in _changed_hosts(before, after)):
        return
    earlier = {(host.group, host.name): each.evictions for each in eviction_classes(before) for host in each.hosts}
    for each in eviction_classes(after):
        for host in each.hosts:
            for old, new in zip(earlier[host.group, host.name], each.evictions):
                yield from _eviction_shifts(old, new)


def _eviction_shifts(old: Eviction, new: Eviction) -> Iterator[Shift]:
    label = new.trigger.label
    if (old.enabled is False) != (new.enabled is False):
        if new.enabled is False:
            yield Shift(label, "possible", "never happening", Direction.BETTER)
        else:
            yield Shift(label, "never happening", "possible", Direction.WORSE if new.enabled else Direction.UNKNOWN)
    elif new.enabled is not False:
        for subject, read in (("the undisturbed run time", _undisturbed), ("the time to vacate", _vacate)):
            first, second = read(old), read(new)
            if first != second:
                yield from _span_shifts(f"{subject} under {label}", first, second)


def _span_shifts(subject: str, old: tuple[float, ...] | None, new: tuple[float, ...] | None) -> Iterator[Shift]:
    """Where the ends of a range move in opposite directions, some jobs gain and others lose."""
    if old and new and (old[0] < new[0] <= new[1] < old[1] or new[0] < old[0] <= old[1] < new[1]):
        for end, first, second in zip(("at the least", "at the most"), old, new):
            direction = _direction((first,), (second,))
            yield Shift(f"{subject}, {end},", _duration(first), _duration(second), direction, _LONGER_WAIT)
    else:
        yield Shift(subject, _span(old), _span(new), _direction(old, new), _LONGER_WAIT)


def _undisturbed(eviction: Eviction) -> tuple[float, ...] | None:
    return _cut(eviction, eviction.undisturbed_seconds, eviction.undisturbed_at_most)


def _vacate(eviction: Eviction) -> tuple[float, ...] | None:
    if eviction.assured_seconds is None and eviction.status != "unknown":
        return (NEVER, NEVER)  # the job is never asked to
    return _cut(eviction, eviction.vacate_seconds, eviction.vacate_at_most)


def _cut(eviction: Eviction, *ends: int | None) -> tuple[float, ...] | None:
    if eviction.status == "unknown":
        return None
    return tuple(min(or_never(end), or_never(eviction.cutoff_seconds)) for end in ends)


def _span(ends: tuple[float, ...] | None) -> str:
    if ends is None:
        return "unknown"
    return _duration(ends[0]) if ends[0] == ends[1] else f"between {_duration(ends[0])} and {_duration(ends[1])}"


def _changed_hosts(before: Pool, after: Pool) -> Iterator[tuple[Host, Host]]:
    return ((old, new) for old, new in _same_hosts(before, after) if old is not new)


def _same_hosts(before: Pool, after: Pool) -> Iterator[tuple[Host, Host]]:
    return ((old, new) for old, new in zip(before.hosts, after.hosts) if old.extent is not Extent.FRAGMENT)


def capacity_shifts(before: Pool, after: Pool) -> Iterator[Shift]:
    for old_host, new_host in _changed_hosts(before, after):
        earlier, later = ({each.name: each for each in ceilings(host)} for host in (old_host, new_host))
        for name, kind in {**earlier, **later}.items():
            old, new = _reach(earlier.get(name)), _reach(later.get(name))
            if old != new:
                direction = Direction.WORSE if new[1] <= old[0] else Direction.UNKNOWN
                direction = Direction.BETTER if new[0] >= old[1] else direction
                yield Shift(f"the ceiling on {kind.load.value} from {name}", _count(old), _count(new), direction)


def _reach(ceiling: Ceiling | None) -> tuple[float, float]:
    if ceiling is None:
        return NEVER, NEVER
    return ceiling.at_least, or_never(ceiling.at_most)


def _count(reach: tuple[float, float]) -> str:
    least, most = reach
    if least == most:
        return "none" if most == NEVER else str(most)
    return "unknown" if most == NEVER else f"at most {most}"


def outage_side_effects(before: Sequence[Outage], after: Sequence[Outage]) -> tuple[str, ...]:
    pairs = paired(before, after)
    return tuple(dict.fromkeys(text for old, new in pairs if old.bounds and new.bounds for text in _costs(old, new)))


def _costs(old: Outage, new: Outage) -> Iterator[str]:
    if any(side.doubts for outage in (old, new) for side in (outage.submit[0], outage.execute[0])):
        return
    leases = [usable_lease(outage.submit[0].timers[0]) for outage in (old, new)]
    if leases[1] and leases[1] != leases[0]:
        waits = [rerun_wait_seconds(each.submit[0].timers[0], each.execute[0].timers[0]) for each in (old, new)]
        was, now = ("never" if wait is None else f"about {spoken(wait - wait % 60)} later" for wait in waits)
        if was != now:
            yield f"When an execute host dies, its jobs wait out the lease, and run again {now} instead of {was}."
    kills = [hang_kill_window(outage.submit[0].timers[0]).latest for outage in (old, new)]
    if kills[1] > kills[0]:
        yield f"A schedd that hangs for good is restarted after up to {spoken(kills[1])} instead of {spoken(kills[0])}."
    held = [_idle_claim(outage) for outage in (old, new)]
    if held[0] != held[1]:
        yield (
            f"A schedd that vanishes ties up a claimed slot that has run no job yet for {spoken(held[1])} "
            f"instead of {spoken(held[0])}."
        )


def _idle_claim(outage: Outage) -> int:
    submit = outage.submit[0].timers[0]
    without_job = replace(submit, job_lease=None, alive_interval=effective_alive_interval(submit))
    return claim_lease(without_job, outage.execute[0].timers[0])


def collector_side_effects(before: Pool, after: Pool) -> Iterator[str]:
    for hosts in zip(before.of(Role.EXECUTE), after.of(Role.EXECUTE)):
        with suppress(Unknown):
            old, new = (collector_connections(host).total for host in hosts)
            if old != new:
                yield f"The sockets that each execute host keeps open at the collector go from {old} to {new}."


def ad_side_effects(before: Pool, after: Pool) -> Iterator[str]:
    for old_group, new_group in zip(before.groups(), after.groups()):
        old_central, new_central = (group.of(Role.CENTRAL)[0] for group in (old_group, new_group))
        for old_host, new_host in _same_hosts(old_group, new_group):
            for advertiser in ads.advertisers(new_host):
                with suppress(Unknown):
                    old = ads.ad_timers(old_central, old_host, advertiser)
                    yield from _ad_changes(old, ads.ad_timers(new_central, new_host, advertiser))


def _ad_changes(old: ads.AdTimers, new: ads.AdTimers) -> Iterator[str]:
    if old.longest_stale != new.longest_stale:
        longest = f"{_duration(old.longest_stale)} to {_duration(new.longest_stale)}"
        yield f"The longest that a dead daemon's ad stays in the collector goes from {longest}."
    if new.vanishes and not old.vanishes:
        yield f"The ads of a healthy {new.advertiser.subsystem.lower()} would vanish between updates."
    elif old.spare_updates != new.spare_updates:
        first, second = ("any" if each.spare_updates is None else each.spare_updates for each in (old, new))
        yield f"The number of updates in a row that can be lost before an ad expires goes from {first} to {second}."
