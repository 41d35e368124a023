"""Drawing trials at random, with outages aimed at the model's bounds so that they can contradict it."""

from __future__ import annotations

from dataclasses import replace
from random import Random

from lab.installation import STABLE, TESTING
from lab.replay import Replay, bounds_of
from lab.trial import RESTART_ONCE_RECONNECTED, RESTART_SCHEDD, WAYS_TO_STOP, Trial

SHORTEST_OUTAGE, LONGEST_OUTAGE = 3, 420
SHARE_UNAIMED = 0.1

_SCENARIOS = {
    "network-partition": 32,
    "submit-restart": 25,
    "submit-power-loss": 17,
    "schedd-hang": 14,
    "central-outage": 12,
}
# No job of the older submit host matches the newer execute host, so that pair has nothing to show.
_VERSIONS = {
    f"{TESTING.version},{TESTING.version}": 45,
    f"{STABLE.version},{STABLE.version}": 35,
    f"{TESTING.version},{STABLE.version}": 20,
}
_BROKERED = {"neither": 62, "execute": 22, "both": 11, "both-on-one-network": 5}
_WORKLOADS = {"one": 68, "parallel": 9, "several": 21, "many": 2}
_USES_CCB = "CCB_ADDRESS = $(COLLECTOR_HOST)"


def draw_trials(seed: int, count: int) -> list[Trial]:
    """The same seed gives the same settings. The outage lengths also depend on the model."""
    return [replace(_draw(Random(f"{seed}/{number}")), name=f"seed-{seed}-{number}") for number in range(count)]


def _draw(chance: Random) -> Trial:
    scenario = _weighted(chance, _SCENARIOS)
    trial = Trial(
        scenario,
        seconds=LONGEST_OUTAGE,
        job_age=chance.randint(5, 70),
        versions=_weighted(chance, _VERSIONS),
        how=chance.choice(WAYS_TO_STOP) if scenario == "submit-restart" else None,
        head_node=scenario != "central-outage" and chance.random() < 0.25,
        tokens=chance.random() < 0.3,
    )
    for add in (_timers, _broker, _workload):
        trial = add(chance, trial)
    return _aim(chance, trial)


def _timers(chance: Random, trial: Trial) -> Trial:
    """A short lease, and most other timers short too."""
    submit = _some(chance, 0.85, ALIVE_INTERVAL=(10, 60), RECONNECT_BACKOFF_CEILING=(8, 60))
    submit += _some(chance, 0.7, TCP_KEEPALIVE_INTERVAL=(10, 90))
    submit += _some(chance, 0.25, SHADOW_QUEUE_UPDATE_INTERVAL=(20, 200))
    execute = _some(chance, 0.9, STARTER_UPDATE_INTERVAL=(10, 60), STARTER_UPLOAD_TIMEOUT=(20, 90))
    execute += _some(chance, 0.7, TCP_KEEPALIVE_INTERVAL=(10, 90))
    return _with(trial, submit=(f"JOB_DEFAULT_LEASE_DURATION = {chance.randint(120, 480)}", *submit), execute=execute)


def _broker(chance: Random, trial: Trial) -> Trial:
    ends = _weighted(chance, _BROKERED)
    if ends == "neither":
        return trial
    execute = (_USES_CCB, "PRIVATE_NETWORK_NAME = cloud")
    submit = {"execute": (), "both": (_USES_CCB,), "both-on-one-network": execute}[ends]
    execute_timers = _some(chance, 0.5, CCB_RECONNECT_TIME=(5, 60))
    central = _some(chance, 0.6, CCB_SWEEP_INTERVAL=(20, 120), TCP_KEEPALIVE_INTERVAL=(10, 90))
    return _with(trial, submit=submit, execute=(*execute, *execute_timers), central=central)


def _workload(chance: Random, trial: Trial) -> Trial:
    workload = _weighted(chance, _WORKLOADS)
    if workload == "parallel":
        trial = _with(replace(trial, universe="parallel"), job=(f"machine_count = {chance.randint(1, 2)}",))
    elif workload == "several":
        throttle = _some(chance, 0.6, JOB_START_DELAY=(1, 5), JOB_START_COUNT=(1, 4))
        trial = _with(replace(trial, jobs=chance.randint(3, 20)), submit=throttle)
    elif workload == "many":
        trial = replace(trial, jobs=chance.randint(100, 200))
    if chance.random() < 0.25:
        shared = ("FILESYSTEM_DOMAIN = lab",)
        trial = _with(trial, submit=shared, execute=shared, job=("should_transfer_files = no",))
    return trial


def _aim(chance: Random, trial: Trial) -> Trial:
    """Choose the action, the outage's length and the job's end."""
    bounds = bounds_of(trial)
    ends_during = chance.random() < 0.25
    if bounds and bounds.attended and not ends_during and chance.random() < 0.65:
        at_once, later = (RESTART_SCHEDD, None), (RESTART_SCHEDD, chance.randint(1, 90))
        action, delay = chance.choice((at_once, at_once, later, (RESTART_ONCE_RECONNECTED, None)))
        trial = replace(trial, action=action, action_delay=delay)
    seconds = chance.randint(SHORTEST_OUTAGE, LONGEST_OUTAGE)
    if bounds and chance.random() > SHARE_UNAIMED:
        safe = Replay(replace(trial, job_ends=trial.job_age + 1) if ends_during else trial, bounds).safe_seconds
        margin = chance.choice((0, 0, chance.randint(1, 10)))
        safe_length = chance.randint(60, LONGEST_OUTAGE) if safe is None else safe - margin
        lost_length = None if bounds.lost_seconds is None else max(SHORTEST_OUTAGE, bounds.lost_seconds + margin)
        # A wrong promise costs more than a wrong warning, so most trials test the safe bound.
        lengths = (safe_length, safe_length, safe_length, lost_length)
        within_reach = [each for each in lengths if each is not None and SHORTEST_OUTAGE <= each <= LONGEST_OUTAGE]
        seconds = chance.choice(within_reach or [seconds])
    ends = chance.randint(1, seconds - 1) if ends_during else seconds + chance.randint(30, 100)
    return replace(trial, seconds=seconds, job_ends=None if trial.action else trial.job_age + ends)


def _weighted(chance: Random, weights: dict[str, int]) -> str:
    return chance.choices(list(weights), list(weights.values()))[0]


def _some(chance: Random, share: float, **ranges: tuple[int, int]) -> tuple[str, ...]:
    """Lines that set each knob, with the probability `share`, to a number in its range."""
    return tuple(f"{knob} = {chance.randint(*ends)}" for knob, ends in ranges.items() if chance.random() < share)


def _with(trial: Trial, **lines: tuple[str, ...]) -> Trial:
    return replace(trial, **{place: getattr(trial, place) + more for place, more in lines.items()})
