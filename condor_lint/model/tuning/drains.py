"""What a drain or a shutdown does to the jobs that are running when it begins. Arithmetic only.

A job of ten hours is a hundred times likelier to be running than one of six minutes, so each counts by its length, and
is equally likely to be of any age. A job counts as killed once it is told to leave, which ends most programs.

A job is told to leave when only the vacate time is left of its retirement. A drain makes one exception: while it waits
for another job of the same host anyway, a job may use all its retirement (Resource.cpp: retirementExpired).
"""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

from condor_lint.model.bounds import NEVER
from condor_lint.model.eviction.grace import Grace
from condor_lint.model.tuning.job_mix import JobMix

_STEPS, _POLL_STEPS = 200, 10


@dataclass(frozen=True)
class Toll:
    killed_share: float
    lost_core_hours: float  # of all the running jobs
    seconds: float  # until the last job has gone, at most


def toll(mix: JobMix, grace: Grace, polling_interval: int, neighbours: float = 0) -> Toll:
    """`neighbours` are the other jobs of a host that is drained; 0 for a preemption or a shutdown.

    The startd looks at a retiring job once in each POLLING_INTERVAL (ResMgr.cpp: eval_all), so a job that is due to
    leave may still finish before the next look. Its age is a difference of whole seconds (claim.cpp:
    getJobTotalRunTime), which reaches a limit half a second early on average.
    """
    undisturbed, cutoff = grace.undisturbed.seconds, grace.cutoff.seconds
    delays = [(step + 0.5) / _POLL_STEPS * polling_interval - 0.5 for step in range(_POLL_STEPS)]
    if not undisturbed:  # the request itself makes the startd look (ResState.cpp: change)
        delays = [0]
    together = neighbours > 0 and 0 < undisturbed < NEVER
    waiting = _time_waiting(mix, undisturbed, neighbours) if together else 0
    killed = lost = 0.0
    for delay in delays:
        spared = undisturbed + delay
        retired = grace.deadline + delay if together else spared
        for seconds, cores, jobs in mix.bins:
            if spared < seconds <= retired:  # it is killed only if it would be the last to end
                fatal = seconds - delay - waiting
                work = fatal * (spared + seconds) / 2
            else:  # the request is fatal at the ages from 0 to `fatal`
                fatal = seconds if seconds > spared else max(0.0, seconds - cutoff)
                work = _ages_at_death(fatal, retired, cutoff)
            killed, lost = killed + jobs * fatal / len(delays), lost + jobs * cores * work / len(delays)
    longest = mix.bins[-1].seconds
    wait = longest if longest <= undisturbed + delays[0] else min(longest, grace.timeline(0)[1])
    return Toll(killed / mix.seconds, mix.running * lost / mix.seconds / 3600, min(wait, cutoff))


def _time_waiting(mix: JobMix, spared: float, neighbours: float) -> float:
    """The mean time from the start of a drain until each neighbour has ended, or is `spared` seconds old."""
    lengths = [min(each.seconds, spared) for each in mix.bins]
    jobs = list(accumulate((each.jobs for each in mix.bins), initial=0))
    seconds = list(accumulate((each.jobs * length for each, length in zip(mix.bins, lengths)), initial=0.0))

    def all_gone(after: float) -> float:
        shorter = bisect_right(lengths, after)
        still_there = (seconds[-1] - seconds[shorter] - after * (jobs[-1] - jobs[shorter])) / mix.seconds
        return float(max(0.0, 1 - still_there) ** neighbours)

    return sum(1 - all_gone((step + 0.5) * spared / _STEPS) for step in range(_STEPS)) * spared / _STEPS


def _ages_at_death(fatal: float, spared: float, cutoff: float) -> float:
    """The integral of min(age + cutoff, max(age, spared)) over the ages from 0 to `fatal`."""
    cut = min(fatal, max(0.0, spared - cutoff))
    retired = min(fatal, spared)
    early = cut * (cut / 2 + cutoff) if cut else 0
    return early + ((retired - cut) * spared if retired > cut else 0) + (fatal**2 - retired**2) / 2
