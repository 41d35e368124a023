"""What a drain or a shutdown does to the jobs that are running when it begins. Arithmetic only.

A job of ten hours is a hundred times likelier to be running than one of six minutes, so each counts by its length, and
is equally likely to be of any age. A job counts as killed once it is told to leave, which ends most programs.

A job is told to leave when only the vacate time is left of its retirement. A drain makes one exception: while it waits
for another job of the same host anyway, a job may use all its retirement (Resource.cpp: retirementExpired).
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate

from condor_lint.model.bounds import NEVER
from condor_lint.model.eviction.grace import Grace
from condor_lint.model.tuning.job_mix import JobMix

_STEPS = 200


@dataclass(frozen=True)
class Toll:
    killed_share: float
    lost_core_hours: float  # of all the running jobs
    seconds: float  # until the last job has gone, at most


def toll(mix: JobMix, grace: Grace, polling_interval: int, neighbours: float = 0) -> Toll:
    """`neighbours` are the other jobs of a host that is drained; 0 for a preemption or a shutdown.

    The startd looks at a retiring job once in each POLLING_INTERVAL, so on average it is half of one late.
    """
    spared = grace.undisturbed.seconds + polling_interval / 2 if grace.undisturbed.seconds else 0
    cutoff, retired = grace.cutoff.seconds, spared
    if neighbours and 0 < spared < NEVER:
        retired = grace.deadline + polling_interval / 2
        alone = _time_alone(mix, spared, neighbours)
    killed = lost = 0.0
    for seconds, cores, jobs in mix.bins:
        if spared < seconds <= retired:  # it is killed only if it would be the last to end
            fatal = alone(seconds)
            work = fatal * (spared + seconds) / 2
        else:  # the request is fatal at the ages from 0 to `fatal`
            fatal = seconds if seconds > spared else max(0.0, seconds - cutoff)
            work = _ages_at_death(fatal, retired, cutoff)
        killed, lost = killed + jobs * fatal, lost + jobs * cores * work
    longest = mix.bins[-1].seconds
    wait = longest if longest <= spared else min(longest, grace.timeline(0)[1])
    return Toll(killed / mix.seconds, mix.running * lost / mix.seconds / 3600, min(wait, cutoff))


def _time_alone(mix: JobMix, spared: float, neighbours: float) -> Callable[[float], float]:
    """For a job's length: for how much of it a drain that begins then has finished with all its neighbours first."""
    lengths = [min(each.seconds, spared) for each in mix.bins]
    jobs = list(accumulate((each.jobs for each in mix.bins), initial=0))
    seconds = list(accumulate((each.jobs * length for each, length in zip(mix.bins, lengths)), initial=0.0))

    def all_gone(after: float) -> float:
        shorter = bisect_right(lengths, after)
        still_there = (seconds[-1] - seconds[shorter] - after * (jobs[-1] - jobs[shorter])) / mix.seconds
        return float(max(0.0, 1 - still_there) ** neighbours)

    until_spared = sum(all_gone((step + 0.5) * spared / _STEPS) for step in range(_STEPS)) * spared / _STEPS
    return lambda length: until_spared + length - spared


def _ages_at_death(fatal: float, spared: float, cutoff: float) -> float:
    """The integral of min(age + cutoff, max(age, spared)) over the ages from 0 to `fatal`."""
    cut = min(fatal, max(0.0, spared - cutoff))
    retired = min(fatal, spared)
    early = cut * (cut / 2 + cutoff) if cut else 0
    return early + ((retired - cut) * spared if retired > cut else 0) + (fatal**2 - retired**2) / 2
