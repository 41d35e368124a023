"""How long an eviction leaves a running job in peace. Arithmetic only: `eviction_readings` supplies the numbers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum

from condor_lint.catalog import Version
from condor_lint.model.bounds import NEVER, UNLIMITED, Term, figure, longest, remainder, setting, shortest

VACATE_TIME_SINCE = Version(7, 7, 4)
DEFAULT_GRACEFUL_TIMEOUT = 1800


class Trigger(str, Enum):
    PREEMPT = "preempt"
    NEGOTIATOR = "negotiator-preemption"
    PSLOT = "pslot-preemption"
    GRACEFUL_DRAIN = "graceful-drain"
    GRACEFUL_OFF = "graceful-off"
    PEACEFUL_OFF = "peaceful-off"
    SERVICE_STOP = "service-stop"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Trigger.PREEMPT: "preemption by PREEMPT",
    Trigger.NEGOTIATOR: "preemption by rank or priority",
    Trigger.PSLOT: "pslot preemption",
    Trigger.GRACEFUL_DRAIN: "graceful drain",
    Trigger.GRACEFUL_OFF: "condor_off",
    Trigger.PEACEFUL_OFF: "condor_off -peaceful",
    Trigger.SERVICE_STOP: "systemctl stop or reboot",
}


@dataclass(frozen=True)
class EvictionTimers:
    """One job on one slot, in seconds. NEVER is no limit."""

    version: Version
    retirement: float = 0
    machine_vacate: float = 600
    job_retirement: float | None = None
    job_vacate: float | None = None
    preempt_after: float = 0  # PREEMPT cannot be true of a younger job
    want_vacate: bool = True
    kill: bool = False
    graceful_timeout: float = DEFAULT_GRACEFUL_TIMEOUT
    stops_gracefully: bool = False  # whether the service manager sends SIGTERM
    stop_timeout: float = 150


@dataclass(frozen=True)
class Grace:
    """What one trigger allows a job."""

    undisturbed: Term
    """From the job's start to its first signal, if the request comes at once and `cutoff` does not intervene."""
    vacate: Term
    """From the first signal to the hard kill: what the job gets however late the request comes."""
    cutoff: Term = UNLIMITED
    """From the request to a hard kill, whatever the other two promise."""
    deadline: float = 0
    """A job that is signalled in time is not hard-killed before this age."""

    def timeline(self, age_at_request: float) -> tuple[float, float]:
        """The job's age at its first signal and at the hard kill."""
        signalled = max(age_at_request, self.undisturbed.seconds)
        killed = max(signalled + self.vacate.seconds, self.deadline)
        end = age_at_request + self.cutoff.seconds
        return min(signalled, end), min(killed, end)


def grace(timers: EvictionTimers, trigger: Trigger) -> Grace:
    retirement = _retirement(timers, peaceful=trigger is Trigger.PEACEFUL_OFF)
    if trigger is Trigger.PSLOT:
        # matchmaker.cpp: pslotMultiMatch passes over slots with retirement left; the startd then calls kill_claim.
        return Grace(retirement, Term("vacate time: none, the job is hard-killed", 0))
    if trigger is Trigger.SERVICE_STOP and not timers.stops_gracefully:
        at_once = Term("hard kill after the request: KillSignal asks for no graceful shutdown", 0, "", ("KillSignal",))
        return Grace(Term("undisturbed from job start", 0), Term("vacate time", 0), at_once)
    retiring = _retiring(timers, retirement)
    if trigger is Trigger.PREEMPT:
        too_young = setting("undisturbed from job start", "PREEMPT", timers.preempt_after)
        retiring = replace(retiring, undisturbed=longest(retiring.undisturbed, too_young))
    if trigger is Trigger.PREEMPT and not timers.want_vacate:
        # ResState.cpp consults WANT_VACATE only after PREEMPT, and by then the vacate time has been taken off.
        return Grace(retiring.undisturbed, Term("vacate time: WANT_VACATE is false", 0, "", ("WANT_VACATE",)))
    # daemon_core_main.cpp: handle_dc_sigterm starts this timer unless the shutdown is peaceful.
    timeout = setting("hard kill after the request", "SHUTDOWN_GRACEFUL_TIMEOUT", timers.graceful_timeout)
    if trigger is Trigger.GRACEFUL_OFF:
        return replace(retiring, cutoff=timeout)
    if trigger is Trigger.SERVICE_STOP:
        return replace(
            retiring, cutoff=shortest(timeout, setting(timeout.label, "TimeoutStopSec", timers.stop_timeout))
        )
    return retiring


def _retirement(timers: EvictionTimers, peaceful: bool) -> Term:
    """Resource.cpp: evalRetirementRemaining."""
    offered = setting("retirement", "MAXJOBRETIREMENTTIME", max(0, timers.retirement))
    if peaceful and timers.retirement != _peaceful_opt_out(timers.version):
        offered = Term("retirement: a peaceful shutdown waits for the job", NEVER)
    if timers.job_retirement is None:
        return offered
    return shortest(offered, Term("retirement", max(0, timers.job_retirement), "the job's MaxJobRetirementTime"))


def _peaceful_opt_out(version: Version) -> int | None:
    """The retirement that a peaceful shutdown does not make unlimited. For a few releases it was the default."""
    if version < Version(8, 7, 10):
        return None
    return 0 if version < Version(8, 8, 3) or Version(8, 9, 0) <= version < Version(8, 9, 2) else -1


def _retiring(timers: EvictionTimers, retirement: Term) -> Grace:
    """Resource.cpp: retirementExpired and evalMaxVacateTime. The vacate time comes out of the retirement."""
    label = "undisturbed from job start"
    killed = Term("vacate time: KILL is true", 0, "", ("KILL",))
    if timers.version < VACATE_TIME_SINCE:
        return Grace(remainder(label, retirement), killed if timers.kill else Term("vacate time: until KILL", NEVER))
    offered = wanted = setting("vacate time", "MACHINEMAXVACATETIME", max(0, timers.machine_vacate))
    if timers.job_vacate is not None:
        wanted = Term("vacate time", max(0, timers.job_vacate), "the job's JobMaxVacateTime")
    undisturbed = remainder(label, retirement, wanted)
    if wanted.seconds > retirement.seconds:
        undisturbed = replace(undisturbed, formula=f"max(0, {figure(retirement.seconds)} - {figure(wanted.seconds)})")
    if timers.kill:
        return Grace(undisturbed, killed)
    # A job that wants more than the machine offers gets it only out of its retirement.
    return Grace(undisturbed, shortest(offered, wanted), deadline=retirement.seconds)
