"""The curves of MAX_JOBS_RUNNING and the descriptor limits: the peak of running jobs, against each ceiling."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from condor_lint.model.capacity import descriptors
from condor_lint.model.capacity.arithmetic import Load
from condor_lint.model.capacity.ceilings import (
    JOB_LIMIT,
    SCHEDD_DESCRIPTORS,
    SHARED_PORT_DESCRIPTORS,
    Ceiling,
    ceilings,
)
from condor_lint.model.capacity.readings import descriptor_limit, pending_connects
from condor_lint.model.classes.grouping import grouped
from condor_lint.model.tuning.curve import Asked, Curve, Measure, Point, Unit
from condor_lint.model.tuning.job_mix import JobMix
from condor_lint.model.tuning.values import shown_values, winning_name
from condor_lint.pool import Host, Pool, Role, Unknown

JOBS = Measure("running_jobs", "jobs allowed by all ceilings", Unit.COUNT)
PEAK = Measure("peak_share", "of the peak", Unit.SHARE)
HEADROOM = 1.25
KNOBS = {
    "MAX_JOBS_RUNNING": JOB_LIMIT,
    "SCHEDD_MAX_FILE_DESCRIPTORS": SCHEDD_DESCRIPTORS,
    "SHARED_PORT_MAX_FILE_DESCRIPTORS": SHARED_PORT_DESCRIPTORS,
}
_JOB_LIMITS = tuple(step * 10**power for power in range(2, 7) for step in (1, 2, 5))
_DESCRIPTOR_LIMITS = tuple(2**power for power in range(10, 23))


def limit_curves(pool: Pool, mix: JobMix, asked: Asked) -> Iterator[Curve]:
    hosts = pool.of(Role.SUBMIT)
    found = {host: [each for each in ceilings(host) if each.load is Load.RUNNING_JOBS] for host in hosts}
    for knob, kind in KNOBS.items():
        limited = [host for host in hosts if any(each.name == kind.name for each in found[host])]
        curves = {host: _curve(knob, host, found[host], mix, asked.get(knob)) for host in limited}
        for same in grouped(limited, lambda host: repr(curves[host])):  # noqa: B023
            yield curves[same[0]].of_hosts(same, hosts)


def _curve(knob: str, host: Host, found: list[Ceiling], mix: JobMix, asked: int | None) -> Curve:
    [own] = (each for each in found if each.name == KNOBS[knob].name)
    others = [each for each in found if each is not own]
    current, allows = _reading(knob, host, own)
    curve = Curve(knob, Role.SUBMIT, "the peak of running jobs, against this ceiling", Unit.COUNT, current, None, "")
    curve = replace(curve, asked=asked)
    if not mix.peak:
        return curve.unknown("The peak is unknown: give --jobs, or running_jobs under [goals] in condor-lint.toml.")
    peak, wanted = mix.peak, math.ceil(mix.peak * HEADROOM)
    ladder = _JOB_LIMITS if own.name == JOB_LIMIT.name else _DESCRIPTOR_LIMITS
    need = f"the {peak:,} jobs that {mix.peak_source}"
    recommended = next((value for value in ladder if allows(value) >= wanted), None)
    why = f"It is the smallest round value with room for {need}, and a quarter more."
    if current is not None and allows(current) >= wanted:
        recommended, why = current, f"It allows {allows(current):,} jobs, well above {need}."
    elif own.unknown and not own.below(wanted):
        why = f"It must allow {need}, and a quarter more. Its value is unknown: {own.unknown.why}."
        recommended = None
    elif recommended is None:
        why = f"No value of it alone makes room for {need}."
    lowest = min((each.at_most for each in others if each.at_most is not None), default=math.inf)
    points = []
    for value in shown_values(ladder, (current, recommended, asked)):
        jobs = min(allows(value), lowest)
        points.append(Point.of(value, {JOBS: jobs, PEAK: min(1, jobs / peak)}))
    name = winning_name(own.settings[0]) if own.settings and own.settings[0].name == knob else knob
    return replace(
        curve,
        recommended=recommended,
        why=why,
        measures=(JOBS, PEAK),
        points=tuple(points),
        notes=tuple(f"Also too low: {each.name}, at {each.at_most:,} jobs." for each in others if each.below(wanted)),
        lines=() if recommended in (None, current) else ((name, str(recommended)),),
    )


def _reading(knob: str, host: Host, own: Ceiling) -> tuple[int | None, Callable[[int], int]]:
    """The knob's value in effect, and how many jobs a value allows."""
    if own.name == JOB_LIMIT.name:
        return own.number, lambda value: max(0, value)
    current, pending = None, 0
    with suppress(Unknown):
        pending = pending_connects(host, "SCHEDD").value
        current = descriptor_limit(host, knob.removesuffix("_MAX_FILE_DESCRIPTORS")).limit
    if own.name == SCHEDD_DESCRIPTORS.name:
        return current, lambda value: descriptors.usable(value, pending)
    return current, lambda value: max(0, value)
