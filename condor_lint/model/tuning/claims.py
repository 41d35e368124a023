"""How much of a busy pool stands idle between claims. Arithmetic only.

A claim begins just after a negotiation cycle, and runs one job after another. It ends with the first job that finishes
when the claim is older than CLAIM_WORKLIFE (Resource.cpp: claimWorklifeExpired). Its slot then waits for the next
cycle, because nothing asks the negotiator to come sooner (schedd.cpp: needReschedule).
"""

from __future__ import annotations

import math
import random
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from condor_lint.model.classes.grouping import grouped
from condor_lint.model.tuning.job_mix import Bin, JobMix

BETWEEN_JOBS = 0.5
"""Seconds from one job's end to the next one's start on the same claim. Fitted: docs/tuning.md has the runs."""
BETWEEN_CLAIMS = 3.0
"""Seconds from a cycle to the first job's start, and from the last job's end until the collector knows. Fitted too."""
_SAMPLE = 2400
_GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly between 0 and 1


@dataclass(frozen=True)
class ClaimUse:
    idle_share: float
    handover_seconds: float  # from any moment until a given slot's claim ends, on average
    matches_per_core_hour: float


class _Claim(NamedTuple):
    """The mean claim."""

    jobs: float
    idle_seconds: float
    handover_seconds: float


def cycle_seconds(interval: int, cycle_delay: int, min_interval: int) -> int:
    """From one negotiation cycle to the next, while nobody submits (matchmaker.cpp: negotiationTime)."""
    return max(interval, cycle_delay, min_interval, 1)


@lru_cache(maxsize=256)
def claim_use(mix: JobMix, worklife: int, cycle: int, slots_per_match: int = 1) -> ClaimUse:
    """With a full queue. A negative worklife never ends a claim. Claims are reused only by jobs of the same size.

    `slots_per_match` is the number of cores of a host that gets only one new claim in each cycle.
    """
    busy = idle = handover = matches = 0.0
    for bins, starts in _by_size(mix):
        claim = _Claim(math.inf, 0, math.inf) if worklife < 0 else _mean_claim(starts, worklife, cycle)
        jobs, cores = sum(each.jobs for each in bins), sum(each.cores * each.jobs for each in bins)
        work = sum(each.seconds * each.cores * each.jobs for each in bins)
        waiting = cores * (BETWEEN_JOBS + claim.idle_seconds / claim.jobs)
        busy, idle, matches = busy + work, idle + waiting, matches + jobs / claim.jobs
        handover += work * claim.handover_seconds
    offered = max(busy + idle, matches * cycle * slots_per_match)
    return ClaimUse(1 - busy / offered, handover / busy, matches / offered * 3600)


@lru_cache(maxsize=2)
def _by_size(mix: JobMix) -> list[tuple[list[Bin], list[float]]]:
    return [(bins, _starts(bins)) for bins in grouped(mix.bins, lambda each: int(each.cores).bit_length())]


def _starts(bins: Sequence[Bin]) -> list[float]:
    """When each job would start, if an even sample of these jobs ran one after another in a fixed, shuffled order."""
    ranks = list(accumulate(each.jobs for each in bins))
    lengths = [bins[bisect_left(ranks, (place + 0.5) / _SAMPLE * ranks[-1])].seconds for place in range(_SAMPLE)]
    random.Random(0).shuffle(lengths)
    return list(accumulate((length + BETWEEN_JOBS for length in lengths), initial=0.0))


def _mean_claim(starts: Sequence[float], worklife: int, cycle: int) -> _Claim:
    """Over the claims that begin with each job of the sample, which is taken to repeat."""
    jobs = idle = lengths = squares = 0.0
    for first in range(_SAMPLE):
        laps, rest = divmod(starts[first] + worklife, starts[-1])
        last = min(bisect_right(starts, rest), _SAMPLE)
        length = laps * starts[-1] + starts[last] - starts[first]
        count = laps * _SAMPLE + last - first
        # No two runs take exactly as long, so even equal jobs drift out of step with the cycle.
        drift = min(cycle, count * BETWEEN_JOBS + length / 100) * (first * _GOLDEN % 1 - 0.5)
        jobs += count
        idle += BETWEEN_CLAIMS + -(length + drift + BETWEEN_CLAIMS) % cycle
        lengths, squares = lengths + length, squares + length**2
    return _Claim(jobs / _SAMPLE, idle / _SAMPLE, squares / lengths / 2)
