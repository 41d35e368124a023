"""The curves of the job lease and ALIVE_INTERVAL: the outage survived, against the wait when a node vanishes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from condor_lint.model.bounds import NEVER, Scenario, or_never
from condor_lint.model.classes.grouping import grouped
from condor_lint.model.job.lease import Job
from condor_lint.model.outage.prediction import predict
from condor_lint.model.outage.rerun import rerun_wait_seconds
from condor_lint.model.outage.survival import Outage, outages
from condor_lint.model.tuning.curve import Asked, Curve, Measure, Point, Unit
from condor_lint.model.tuning.job_mix import JobMix
from condor_lint.model.tuning.values import DAY, HOUR, MINUTE, ROUND_SECONDS, about, percent, shown_values, winning_name
from condor_lint.pool import Pool, Role

LEASE, ALIVE = "JOB_DEFAULT_LEASE_DURATION", "ALIVE_INTERVAL"
SAFE = Measure("safe_seconds", "restart survived", Unit.SECONDS)
WAIT = Measure("rerun_wait_seconds", "wait after a node dies", Unit.SECONDS)
WAITING = Measure("waiting_share", "jobs delayed by", Unit.SHARE)
SAVED = Measure("saved_core_hours", "core-hours saved", Unit.COUNT)
TOLERATED_WAITING = 0.02
_USUAL_OUTAGE = HOUR
_LEASES = sorted({*(each for each in ROUND_SECONDS if 10 * MINUTE <= each <= 2 * DAY), 40 * MINUTE, 90 * MINUTE})
_ALIVE_INTERVALS = (60, 120, 180, 300, 600)
_FIELDS = {LEASE: "job_lease", ALIVE: "alive_interval"}
_TITLES = {
    LEASE: "the restart of a submit host that jobs survive, against their wait when a node vanishes",
    ALIVE: "how much of the lease is left when a submit host goes down",
}


@dataclass(frozen=True)
class _Weighing:
    """One class of submit hosts, with every class of execute hosts that it runs jobs on."""

    restarts: Sequence[Outage]
    mix: JobMix
    goal: int | None

    @property
    def outage(self) -> int:
        return self.goal or _USUAL_OUTAGE

    def figures(self, knob: str, value: int) -> tuple[float, float]:
        """The safe time and the wait, each on the execute hosts where it is worst."""
        safe, wait = NEVER, 0.0
        for row in self.restarts:
            submit = replace(row.submit[0].timers[0], **{_FIELDS[knob]: value})  # type: ignore[arg-type]
            if knob == LEASE and not value:  # condor_submit then gives the job no lease at all
                submit = replace(submit, job_lease=None)
            execute, central = row.execute[0].timers[0], row.central[0].timers[0] if row.central else None
            safe = min(safe, or_never(predict(row.scenario, submit, execute, central).safe_seconds))
            wait = max(wait, or_never(rerun_wait_seconds(submit, execute)))
        return safe, wait

    def waiting(self, wait: float) -> float | None:
        """The time that jobs wait for dead nodes, as a share of that and their run time together."""
        if self.mix.losses_per_hour is None:
            return None
        return 1 - 1 / (1 + self.mix.losses_per_hour * wait / HOUR) if self.mix.losses_per_hour else 0

    def point(self, knob: str, value: int) -> Point:
        safe, wait = self.figures(knob, value)
        at_risk = self.mix.running_core_hours
        saved = None if at_risk is None else at_risk if safe >= self.outage else 0
        return Point.of(value, {SAFE: safe, WAIT: wait, WAITING: self.waiting(wait), SAVED: saved})


def lease_curves(pool: Pool, mix: JobMix, asked: Asked, job: Job) -> Iterator[Curve]:
    restarts = [row for row in outages(pool, job) if row.scenario is Scenario.SUBMIT_RESTART]
    goal = dict(pool.goals.survive).get(Scenario.SUBMIT_RESTART.value)
    for knob in _FIELDS:
        for rows in grouped(restarts, lambda row: row.submit[0].host):
            curve = _curve(knob, _Weighing(rows, mix, goal), asked.get(knob))
            yield curve.of_hosts([side.host for side in rows[0].submit], pool.of(Role.SUBMIT))


def _curve(knob: str, weighing: _Weighing, asked: int | None) -> Curve:
    side = weighing.restarts[0].submit[0]
    current = None if side.doubts else getattr(side.timers[0], _FIELDS[knob]) or 0
    curve = Curve(knob, Role.SUBMIT, _TITLES[knob], Unit.SECONDS, current, None, "", asked=asked)
    known = [row for row in weighing.restarts if row.bounds]
    if not known or current is None:
        return curve.unknown(f"It cannot be worked out: {weighing.restarts[0].why or side.doubt()}.")
    notes = [f"Some execute hosts are left out: {row.why}." for row in weighing.restarts if not row.bounds][:1]
    weighing = replace(weighing, restarts=known)
    recommended, why = _lease(weighing, current) if knob == LEASE else _alive_interval(weighing, current)
    lines: tuple[tuple[str, str], ...] = ()
    if recommended is not None and recommended != current:
        if knob == LEASE and side.lease and side.lease.lever:
            lines = side.lease.lever.changes(recommended)
        elif knob == ALIVE and (setting := side.by_field.get(_FIELDS[ALIVE])):
            lines = ((winning_name(setting), str(recommended)),)
    values = shown_values(_LEASES if knob == LEASE else _ALIVE_INTERVALS, (current, recommended, asked))
    points = tuple(weighing.point(knob, value) for value in values)
    return replace(
        curve,
        recommended=recommended,
        why=why,
        measures=(SAFE, WAIT, *(each for each in (WAITING, SAVED) if each.name in points[0].measures)),
        points=points,
        notes=(*_notes(weighing), *notes),
        lines=lines,
    )


def _notes(weighing: _Weighing) -> Iterator[str]:
    mix = weighing.mix
    if mix.losses_per_hour is None:
        yield "How often nodes vanish is unknown. On spot or glidein nodes, give --node-loss, such as 2%/h."
    else:
        yield f"Each hour {percent(mix.losses_per_hour)} of the running jobs lose their node, {mix.loss_source}."
    if mix.running_core_hours is not None:
        yield f"Core-hours saved are the running jobs' work so far, if it is sure to survive {about(weighing.outage)}."
    yield "A job that states its own lease keeps it, and so does every job that is already in the queue."


def _lease(weighing: _Weighing, current: int) -> tuple[int | None, str]:
    def survives(lease: int) -> bool:
        return weighing.figures(LEASE, lease)[0] >= weighing.outage

    def affordable(lease: int) -> bool:
        return (weighing.waiting(weighing.figures(LEASE, lease)[1]) or 0) <= TOLERATED_WAITING

    def outcome(lease: int) -> str:
        safe, wait = weighing.figures(LEASE, lease)
        waits = "for ever" if wait == NEVER else about(wait)
        return f"jobs survive a restart of {about(safe)}, and wait {waits} to run again when their node dies"

    aim = f"the goal of {about(weighing.outage)}" if weighing.goal else f"{about(weighing.outage)}, as no goal is set"
    least = next(filter(survives, _LEASES), None)
    no_shorter = weighing.goal and (least is None or least >= current)
    if survives(current) and (affordable(current) or no_shorter):
        return current, f"It covers {aim}: {outcome(current)}."
    if least is None:
        return None, f"No lease alone covers {aim}. `advise --survive {weighing.outage}` finds what else must change."
    if weighing.goal or affordable(least):
        return least, f"It is the shortest round value that covers {aim}: {outcome(least)}."
    if best := max(filter(affordable, _LEASES), default=None):
        limit = f"the longest round value at which vanished nodes delay jobs by under {TOLERATED_WAITING:.0%}"
        return best, f"It is {limit}: {outcome(best)}."
    return _LEASES[0], f"Nodes vanish so often that the lease should be short: {outcome(_LEASES[0])}."


def _alive_interval(weighing: _Weighing, current: int) -> tuple[int | None, str]:
    """A gain of under a fifth is more cheaply had from the lease."""
    safe = {value: weighing.figures(ALIVE, value)[0] for value in (current, *_ALIVE_INTERVALS)}
    most = max(safe.values())
    if most <= 1.2 * safe[current]:
        return current, f"No other value adds much to the restart of {about(safe[current])} that jobs survive."
    best = min((value for value in safe if safe[value] >= 0.9 * most), key=lambda value: abs(value - current))
    return best, f"Jobs then survive a restart of {about(safe[best])}, not {about(safe[current])}."
