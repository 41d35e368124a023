"""The curves of retirement, vacate time and the shutdown timeout: work killed, against the time that it takes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from condor_lint.model.bounds import NEVER
from condor_lint.model.classes.grouping import grouped
from condor_lint.model.eviction.grace import EvictionTimers, Trigger, grace
from condor_lint.model.eviction.policy import policy_seconds
from condor_lint.model.eviction.readings import graceful_timeout
from condor_lint.model.tuning.curve import Asked, Curve, Measure, Point, Unit
from condor_lint.model.tuning.drains import Toll, toll
from condor_lint.model.tuning.job_mix import JobMix
from condor_lint.model.tuning.values import HOUR, ROUND_SECONDS, about, percent, shown_values, winning_name
from condor_lint.pool import Host, Pool, Role, Unknown
from condor_lint.pool.workload import Need

RETIREMENT, VACATE, TIMEOUT = "MAXJOBRETIREMENTTIME", "MACHINEMAXVACATETIME", "SHUTDOWN_GRACEFUL_TIMEOUT"
KILLED = Measure("killed_share", "running jobs killed", Unit.SHARE)
DRAIN = Measure("drain_seconds", "takes up to", Unit.SECONDS)
LOST = Measure("lost_core_hours", "core-hours lost", Unit.COUNT)
PREEMPTED = Measure("preempted_share", "killed by preemption", Unit.SHARE)
TOLERATED_KILLED = 0.05
_NO_LIMIT = 2**31 - 1
_FIELDS = {RETIREMENT: "retirement", VACATE: "machine_vacate", TIMEOUT: "graceful_timeout"}
_TITLES = {
    RETIREMENT: "jobs that a graceful drain or a preemption kills, against how long it takes",
    VACATE: "time to checkpoint, against the retirement that it uses up",
    TIMEOUT: "jobs that condor_off kills, against how long it takes",
}


@dataclass(frozen=True)
class _Retiring:
    timers: EvictionTimers  # with the least that an expression gives
    polling_interval: int = 5
    names: tuple[str, ...] = tuple(_FIELDS)  # that win, in the order of _FIELDS
    varying: tuple[str, ...] = ()  # the knobs that are no single number
    cores: int | None = None  # of one host
    doubt: str = ""

    def current(self, knob: str) -> int | None:
        return None if self.doubt or knob in self.varying else int(min(getattr(self.timers, _FIELDS[knob]), _NO_LIMIT))

    def line(self, knob: str, value: int) -> tuple[str, str]:
        name = dict(zip(_FIELDS, self.names))[knob]
        return name, f"max({{$({name}), {value}}})" if knob in self.varying else str(value)

    def toll(self, mix: JobMix, knob: str, value: int, *, preempted: bool = False) -> Toll:
        timers = replace(self.timers, **{_FIELDS[knob]: NEVER if value >= _NO_LIMIT else value})  # type: ignore[arg-type]
        if knob == TIMEOUT:
            return toll(mix, grace(timers, Trigger.GRACEFUL_OFF), self.polling_interval)
        neighbours = max(0.0, self.cores / mix.cores - 1) if self.cores and not preempted else 0
        return toll(mix, grace(timers, Trigger.GRACEFUL_DRAIN), self.polling_interval, neighbours)


def retirement_curves(pool: Pool, mix: JobMix, asked: Asked) -> Iterator[Curve]:
    read = {host: _retiring(host) for host in pool.of(Role.EXECUTE)}
    for knob in _FIELDS:
        for hosts in grouped(read, read.get):
            yield _curve(knob, _with_others(read[hosts[0]], knob, asked), mix, asked.get(knob)).of_hosts(hosts, read)


def _retiring(host: Host) -> _Retiring:
    try:
        retirement, vacate = policy_seconds(host, RETIREMENT), policy_seconds(host, VACATE)
        timeout = graceful_timeout(host)
        polling = host.daemon("STARTD").integer("POLLING_INTERVAL", 5).value
    except Unknown as unknown:
        return _Retiring(EvictionTimers(host.version), doubt=str(unknown))
    return _Retiring(
        EvictionTimers(host.version, retirement.low, vacate.low, graceful_timeout=timeout.value),
        polling,
        tuple(map(winning_name, (retirement.settings[0], vacate.settings[0], timeout))),
        tuple(knob for knob, found in ((RETIREMENT, retirement), (VACATE, vacate)) if found.low != found.high),
        _cores(host),
    )


def _cores(host: Host) -> int | None:
    try:
        return host.daemon("STARTD").integer("NUM_CPUS").value
    except Unknown:
        return None


def _with_others(retiring: _Retiring, knob: str, asked: Asked) -> _Retiring:
    """Knobs that are asked about together are judged together."""
    others = {field: asked[name] for name, field in _FIELDS.items() if name != knob and asked.get(name) is not None}
    return replace(retiring, timers=replace(retiring.timers, **others))  # type: ignore[arg-type]


def _curve(knob: str, retiring: _Retiring, mix: JobMix, asked: int | None) -> Curve:
    current = retiring.current(knob)
    curve = Curve(knob, Role.EXECUTE, _TITLES[knob], Unit.SECONDS, current, None, "", asked=asked)
    if retiring.doubt or not mix.bins:
        return curve.unknown(f"It cannot be worked out: {retiring.doubt}." if retiring.doubt else mix.source)
    recommend = {RETIREMENT: _retirement, VACATE: _vacate, TIMEOUT: _timeout}[knob]
    recommended, why = recommend(retiring, mix)
    lines = [] if recommended is None or recommended == current else [retiring.line(knob, recommended)]
    if lines and knob == RETIREMENT and recommended and recommended > retiring.timers.graceful_timeout:
        lines.append(retiring.line(TIMEOUT, recommended))
        why += f" {TIMEOUT} must follow, or condor_off cuts the retirement short."
    ladder: Sequence[int] = ROUND_SECONDS[1:] if knob == TIMEOUT else ROUND_SECONDS
    ladder = [value for value in ladder if value <= HOUR] if knob == VACATE else ladder
    points = tuple(_point(retiring, mix, knob, each) for each in shown_values(ladder, (current, recommended, asked)))
    return replace(
        curve,
        recommended=recommended,
        why=why,
        measures=(KILLED, DRAIN, *(each for each in (LOST, PREEMPTED) if each.name in points[0].measures)),
        points=points,
        notes=tuple(_notes(retiring, mix)),
        lines=tuple(lines),
    )


def _point(retiring: _Retiring, mix: JobMix, knob: str, value: int) -> Point:
    found = retiring.toll(mix, knob, value)
    lost = found.lost_core_hours if mix.cores_known else None
    preempted = retiring.toll(mix, knob, value, preempted=True).killed_share if knob != TIMEOUT else None
    return Point.of(value, {KILLED: found.killed_share, DRAIN: found.seconds, LOST: lost, PREEMPTED: preempted})


def _notes(retiring: _Retiring, mix: JobMix) -> Iterator[str]:
    yield "A long job is likelier to be running, so each job counts by its length. It is killed once told to leave."
    if mix.cores_known:
        yield f"Core-hours are for emptying the hosts of all the {mix.running:,} jobs that {mix.running_source}."
    else:
        yield f"Core-hours are unknown: {Need.CORES.lacking}."
    if retiring.cores is None:
        yield (
            "A host's cores are unknown, so each job is taken to be alone on its host, where a drain kills most. "
            "State them with --fact DETECTED_CPUS=N."
        )
    for knob in retiring.varying:
        yield f"{knob} depends on the job or the slot. Where it is not the knob shown, its least value is taken."


def _retirement(retiring: _Retiring, mix: JobMix) -> tuple[int | None, str]:
    def outcome(value: int) -> str:
        found = retiring.toll(mix, RETIREMENT, value)
        return f"a drain kills {percent(found.killed_share)} of running jobs, and takes up to {about(found.seconds)}"

    def enough(value: int) -> bool:
        return retiring.toll(mix, RETIREMENT, value).killed_share <= TOLERATED_KILLED

    current = retiring.current(RETIREMENT)
    if current is not None and enough(current):
        return current, f"With it, {outcome(current)}."
    if (best := next(filter(enough, ROUND_SECONDS), None)) is None:
        most = ROUND_SECONDS[-1]
        return None, f"Even at {about(most)}, {outcome(most)}. Jobs this long must checkpoint, or be waited for."
    return best, f"It is the shortest round value that spares {1 - TOLERATED_KILLED:.0%}: {outcome(best)}."


def _vacate(retiring: _Retiring, mix: JobMix) -> tuple[int | None, str]:
    current = retiring.current(VACATE)
    need = "No list of jobs shows how long yours need to checkpoint"
    if current is None:
        return None, f"{need}."
    cost = retiring.toll(mix, VACATE, current).killed_share - retiring.toll(mix, VACATE, 0).killed_share
    if cost <= TOLERATED_KILLED:
        return current, f"{need}, and a shorter time would spare at most {percent(cost)} of the running jobs."
    return current, (
        f"It comes out of the retirement, which kills {percent(cost)} of the running jobs that would have finished. "
        f"{need}, so lengthen the retirement rather than shorten this."
    )


def _timeout(retiring: _Retiring, mix: JobMix) -> tuple[int | None, str]:
    current = int(retiring.timers.graceful_timeout)
    needed = grace(retiring.timers, Trigger.GRACEFUL_DRAIN).timeline(0)[1]
    if current >= needed:
        return current, "It cuts neither the present retirement nor the vacate time short."
    value = int(min(needed, max(current, ROUND_SECONDS[-1])))
    now, then = (retiring.toll(mix, TIMEOUT, each).killed_share for each in (current, value))
    if now == then:
        return current, "It is shorter than the retirement or the vacate time, but that kills none of these jobs."
    return value, (
        f"It lets the present retirement run out: condor_off then kills {percent(then)} of the running jobs, not "
        f"{percent(now)}. If the retirement is raised, raise this with it."
    )
