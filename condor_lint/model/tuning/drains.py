"""What a drain or a shutdown does to the jobs that are running when it begins. Arithmetic only.

A job of ten hours is a hundred times likelier to be running than one of six minutes, so each counts by its length, and
is equally likely to be of any age. A job counts as killed once it is told to leave, which ends most programs.
"""

from __future__ import annotations

from dataclasses import dataclass

from condor_lint.model.eviction.grace import Grace
from condor_lint.model.tuning.job_mix import JobMix


@dataclass(frozen=True)
class Toll:
    killed_share: float
    lost_core_hours: float  # of all the running jobs
    seconds: float  # until the last job has gone, at most


def toll(mix: JobMix, grace: Grace, polling_interval: int) -> Toll:
    """The startd looks at a retiring job once in each POLLING_INTERVAL, so on average it is half of one late."""
    spared = grace.undisturbed.seconds + polling_interval / 2 if grace.undisturbed.seconds else 0
    cutoff = grace.cutoff.seconds
    killed = lost = 0.0
    for seconds, cores, jobs in mix.bins:
        # The ages at which the request is fatal run from 0 to `fatal`. A job dies at its signal, or at the cutoff.
        fatal = seconds if seconds > spared else max(0.0, seconds - cutoff)
        killed += jobs * fatal
        lost += jobs * cores * _ages_at_death(fatal, spared, cutoff)
    longest = mix.bins[-1].seconds
    wait = longest if longest <= spared else min(longest, grace.timeline(0)[1])
    return Toll(killed / mix.seconds, mix.running * lost / mix.seconds / 3600, min(wait, cutoff))


def _ages_at_death(fatal: float, spared: float, cutoff: float) -> float:
    """The integral of min(age + cutoff, max(age, spared)) over the ages from 0 to `fatal`."""
    cut = min(fatal, max(0.0, spared - cutoff))
    retired = min(fatal, spared)
    early = cut * (cut / 2 + cutoff) if cut else 0
    return early + ((retired - cut) * spared if retired > cut else 0) + (fatal**2 - retired**2) / 2
