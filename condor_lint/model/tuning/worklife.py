"""The curve of CLAIM_WORKLIFE: idle cores, against how long another user waits for a slot."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from condor_lint.model.classes.grouping import grouped
from condor_lint.model.eviction.policy import policy_seconds
from condor_lint.model.tuning.claims import ClaimUse, claim_use, cycle_seconds
from condor_lint.model.tuning.curve import Asked, Curve, Measure, Point, Unit
from condor_lint.model.tuning.job_mix import Bin, JobMix
from condor_lint.model.tuning.values import ROUND_SECONDS, about, percent, shown_values, winning_name
from condor_lint.pool import Host, Pool, Role, Unknown

KNOB = "CLAIM_WORKLIFE"
IDLE = Measure("idle_share", "cores idle", Unit.SHARE)
HANDOVER = Measure("handover_seconds", "another user waits", Unit.SECONDS)
MATCHES = Measure("matches_per_hour", "matches an hour", Unit.COUNT)
TOLERATED_IDLE = 0.03  # beyond what claims that never end would leave
_LEAST_RECOMMENDED = 600  # so that a burst of short jobs, which an average hides, does not empty the pool
_SHORT_JOBS = JobMix((Bin(30, 1, 1),), "", 1, "")
_PARTITIONABLE = re.compile(r"SLOT_TYPE_[0-9]+_PARTITIONABLE")
_EMPTY = Curve(
    KNOB, Role.EXECUTE, "idle cores, against how long another user waits for a slot", Unit.SECONDS, None, None, ""
)


@dataclass(frozen=True)
class _Claiming:
    name: str = KNOB
    worklife: int | None = None  # None if it is an expression
    cycle: int = 0
    slots_per_match: int = 1
    doubt: str = ""

    def use(self, mix: JobMix, worklife: int) -> ClaimUse:
        return claim_use(mix, worklife, self.cycle, self.slots_per_match)


def worklife_curves(pool: Pool, mix: JobMix, asked: Asked) -> Iterator[Curve]:
    read = {host: _claiming(group, host) for group in pool.groups() for host in group.of(Role.EXECUTE)}
    for hosts in grouped(read, read.get):
        curve = _curve(read[hosts[0]], mix, asked.get(KNOB))
        yield curve.of_hosts(hosts, read)


def _claiming(group: Pool, execute: Host) -> _Claiming:
    try:
        worklife = policy_seconds(execute, KNOB)
        negotiator = group.of(Role.CENTRAL)[0].daemon("NEGOTIATOR")
        cycle = cycle_seconds(
            negotiator.integer("NEGOTIATOR_INTERVAL", 60).value,
            negotiator.integer("NEGOTIATOR_CYCLE_DELAY", 20).value,
            negotiator.integer("NEGOTIATOR_MIN_INTERVAL", 5).value,
        )
        slots = _slots_per_match(group, execute)
    except Unknown as unknown:
        return _Claiming(doubt=str(unknown))
    setting, seconds = worklife.settings[0], None
    if worklife.low == worklife.high:
        seconds = int(worklife.low) if setting.value and 0 <= worklife.low < float("inf") else -1
    return _Claiming(winning_name(setting), seconds, cycle, slots)


def _slots_per_match(group: Pool, execute: Host) -> int:
    """A partitionable slot is matched once in a cycle. It fills at once only because the schedd claims what is left."""
    schedds = (host.daemon("SCHEDD") for host in group.of(Role.SUBMIT))
    if any(schedd.boolean("CLAIM_PARTITIONABLE_LEFTOVERS", True).value for schedd in schedds):
        return 1
    startd = execute.daemon("STARTD")
    switches = [name for name in startd.configuration.names if _PARTITIONABLE.fullmatch(name)]
    by_default = not switches and execute.version.major >= 23 and not startd.text("NUM_SLOTS").value
    partitionable = by_default or any(startd.boolean(name, False).value for name in switches)
    if not partitionable or startd.boolean("CONSUMPTION_POLICY", False).value:
        return 1
    with suppress(Unknown):
        return max(1, startd.integer("NUM_CPUS").value)
    raise Unknown("CLAIM_PARTITIONABLE_LEFTOVERS", "it is false, so a host's cores matter; give DETECTED_CPUS")


def _curve(claiming: _Claiming, mix: JobMix, asked: int | None) -> Curve:
    curve = replace(_EMPTY, current=claiming.worklife, asked=asked)
    if claiming.doubt:
        return curve.unknown(f"It cannot be worked out: {claiming.doubt}.")
    if not mix.bins:
        value = claiming.worklife if asked is None else asked
        return curve.unknown(f"{_for_short_jobs(claiming, value)}{mix.source}")
    recommended, why = _recommendation(claiming, mix)
    values = shown_values(ROUND_SECONDS, (claiming.worklife, recommended, asked))
    notes = [
        f"The queue is taken to be full, with a negotiation cycle every {about(claiming.cycle)}. Each condor_submit "
        "starts a cycle early, so a pool with many submissions idles less.",
        "A drain does not wait for the worklife: it closes every claim when the running job ends.",
    ]
    if claiming.slots_per_match > 1:
        notes.append("CLAIM_PARTITIONABLE_LEFTOVERS is false, so a host gets only one new claim in each cycle.")
    return replace(
        curve,
        recommended=recommended,
        why=why,
        measures=(IDLE, HANDOVER, MATCHES),
        points=tuple(_point(claiming, mix, value) for value in values),
        notes=tuple(notes),
        lines=() if recommended == claiming.worklife else ((claiming.name, str(recommended)),),
    )


def _for_short_jobs(claiming: _Claiming, worklife: int | None) -> str:
    if worklife is None or worklife < 0:
        return ""
    use = claiming.use(_SHORT_JOBS, worklife)
    return (
        f"What it costs depends on the jobs. At {worklife}, jobs of 30 s would leave {percent(use.idle_share)} of the "
        f"cores idle, and another user would wait {about(use.handover_seconds)} for a slot. "
    )


def _point(claiming: _Claiming, mix: JobMix, worklife: int) -> Point:
    use = claiming.use(mix, worklife)
    cores = mix.running * mix.cores
    return Point.of(
        worklife,
        {IDLE: use.idle_share, HANDOVER: use.handover_seconds, MATCHES: use.matches_per_core_hour * cores},
    )


def _recommendation(claiming: _Claiming, mix: JobMix) -> tuple[int, str]:
    tolerated = claiming.use(mix, -1).idle_share + TOLERATED_IDLE
    ladder = [value for value in ROUND_SECONDS if value >= _LEAST_RECOMMENDED]
    best = next((value for value in ladder if claiming.use(mix, value).idle_share <= tolerated), ladder[-1])
    then = claiming.use(mix, best)
    if claiming.worklife is not None:
        now = claiming.use(mix, claiming.worklife)
        if now.idle_share <= tolerated and not clearly_longer(now.handover_seconds, then.handover_seconds):
            return claiming.worklife, (
                f"It leaves {percent(now.idle_share)} of the cores idle, and no value that idles as few hands a slot "
                f"over much sooner than its {about(now.handover_seconds)}."
            )
    return best, (
        f"It is the shortest round value, from {about(_LEAST_RECOMMENDED)} up, at which waiting for the negotiator "
        f"costs under {TOLERATED_IDLE:.0%} of the cores: {percent(then.idle_share)} stand idle, and another user "
        f"waits {about(then.handover_seconds)} for a slot."
    )


def clearly_longer(handover: float, other: float) -> bool:
    return handover > 1.25 * other + _LEAST_RECOMMENDED / 2
