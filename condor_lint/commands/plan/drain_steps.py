"""The steps that empty the execute hosts before work on them."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.commands import shell
from condor_lint.commands.plan.schedule import Schedule
from condor_lint.commands.steps import Line, Phase, Step
from condor_lint.model.bounds import NEVER
from condor_lint.model.eviction.grace import EvictionTimers, Trigger, grace
from condor_lint.model.eviction.policy import policy_seconds
from condor_lint.pool import Host, Pool, Role, Unknown

_RETIREMENT = "MAXJOBRETIREMENTTIME"
_START_UP = 60


def peaceful_lines(pool: Pool) -> tuple[Line, ...]:
    """One value of the retirement opts out of a peaceful shutdown. With any other, the startd waits for its jobs."""
    waits = all(map(_waits_for_jobs, pool.of(Role.EXECUTE)))
    return () if waits else (Line(Role.EXECUTE, _RETIREMENT, f"max({{$({_RETIREMENT}), 1}})"),)


def _waits_for_jobs(host: Host) -> bool:
    try:
        retirement = policy_seconds(host, _RETIREMENT)
    except Unknown:
        return False
    timers = (EvictionTimers(host.version, each) for each in (retirement.low, retirement.high))
    return all(grace(each, Trigger.PEACEFUL_OFF).undisturbed.seconds == NEVER for each in timers)


def drain_steps(pool: Pool, schedule: Schedule) -> Iterator[Step]:
    def step(phase: Phase, at: int, title: str, what: str, *commands: str, lines: tuple[Line, ...] = ()) -> Step:
        return Step(phase, Role.EXECUTE, title, what, commands, lines, schedule.moment(at))

    if lines := peaceful_lines(pool):
        what = f"With the present {_RETIREMENT}, even a peaceful shutdown may evict jobs. Add this line first."
        yield step(Phase.BEFORE, schedule.prepare, "Let jobs retire", what, *shell.add_lines(lines), lines=lines)
    what = (
        "On each execute host, tell the startd to take no new job and to exit after its last one. Cores stand idle as "
        f"their jobs end. {schedule.reason}"
    )
    yield step(Phase.BEFORE, schedule.prepare, "Drain the hosts", what, shell.RETIRE_STARTD)
    what = "This lists the jobs that still run on the host. Wait for them, or they start again elsewhere."
    yield step(Phase.BEFORE, schedule.last_check, "Check the running jobs", what, "condor_who")
    what = "Kill whatever still runs, and do the work: you may stop the service or reboot."
    yield step(Phase.DURING, schedule.start, "Stop the hosts", what, "condor_off -fast -daemon startd")
    what = "Start the startd. After a reboot, starting the condor service does the same."
    yield step(Phase.DURING, schedule.end, "Start the hosts", what, shell.START_STARTD)
    what = "Every slot should be listed again, and be claimed after the next negotiation cycle."
    yield step(Phase.AFTER, schedule.end + _START_UP, "Verify", what, "condor_status -total")
    if lines:
        what = f"Undo the change to {_RETIREMENT}."
        yield step(Phase.BACK, schedule.end + _START_UP, "Revert", what, *shell.remove_lines())
