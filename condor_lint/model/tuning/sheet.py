"""Every curve of a pool."""

from __future__ import annotations

from condor_lint.model.job.lease import ORDINARY_JOB, Job
from condor_lint.model.tuning import leases, limits, retirement, worklife
from condor_lint.model.tuning.curve import Asked, Curve
from condor_lint.model.tuning.job_mix import JobMix
from condor_lint.pool import Pool

_RETIRING = (retirement.RETIREMENT, retirement.VACATE, retirement.TIMEOUT)
_LEASING = (leases.LEASE, leases.ALIVE)
RUN_TIME_KNOBS = (worklife.KNOB, *_RETIRING)
CURVE_KNOBS = (*RUN_TIME_KNOBS, *_LEASING, *limits.KNOBS)


def curves(pool: Pool, mix: JobMix, asked: Asked | None = None, job: Job = ORDINARY_JOB) -> tuple[Curve, ...]:
    """Those of the knobs asked about, or all. A knob has one for each class of hosts, the worst off first."""
    asked = dict.fromkeys(CURVE_KNOBS) if asked is None else asked
    families = (
        ((worklife.KNOB,), worklife.worklife_curves(pool, mix, asked)),
        (_RETIRING, retirement.retirement_curves(pool, mix, asked)),
        (_LEASING, leases.lease_curves(pool, mix, asked, job)),
        (tuple(limits.KNOBS), limits.limit_curves(pool, mix, asked)),
    )
    found = (curve for knobs, lazily in families if any(knob in asked for knob in knobs) for curve in lazily)
    wanted = (curve for curve in found if curve.knob in asked)
    return tuple(sorted(wanted, key=lambda curve: (CURVE_KNOBS.index(curve.knob), -_to_gain(curve))))


def _to_gain(curve: Curve) -> float:
    """How far the recommendation moves the chief measure."""
    now, then = curve.at(curve.current), curve.at(curve.recommended)
    if not (now and then):
        return 0
    name = curve.measures[0].name
    return abs(now.measures.get(name, 0) - then.measures.get(name, 0))
