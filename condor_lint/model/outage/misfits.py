"""Values for which the outage formulas do not hold: a daemon exits on them, or a timer does not run as one."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from condor_lint.catalog import Version
from condor_lint.model.outage.timers import CentralTimers, ExecuteTimers, SubmitTimers

HANG_TIMEOUT_IN_TABLE_SINCE = Version(7, 9, 5)
"""Until then the table's NOT_RESPONDING_TIMEOUT is 0, and the daemons use the 3600 in the code."""


@dataclass(frozen=True)
class Misfit:
    field: str  # of the timers
    least: int  # the lowest value that works
    exits: str = ""  # the daemon that refuses a lower one
    harm: str = ""  # what a lower one can do instead; with neither, that is not known


def misfits(timers: SubmitTimers | ExecuteTimers | CentralTimers, names: Collection[str] = ()) -> Iterator[Misfit]:
    """`names` are the knobs that decide the fields. The catalog's ranges come on top of these."""
    if isinstance(timers, CentralTimers):
        return
    candidates = _of_submit(timers, names) if isinstance(timers, SubmitTimers) else _of_execute(timers)
    for each in candidates:
        value = getattr(timers, each.field)
        if value is not None and value < each.least:
            yield each


def _of_submit(submit: SubmitTimers, names: Collection[str]) -> Iterator[Misfit]:
    # A negative delay is "never" where timers are unsigned (timer_manager.cpp: NewTimer; 23.9.6, and the trials),
    # and "now" where they are signed (25.7.2). In both a negative period gives no second run.
    yield Misfit("alive_interval", 0, harm="the schedd stops stamping leases, so a restart can kill running jobs")
    yield Misfit("reconnect_backoff_ceiling", 0, harm="a shadow whose first reconnect fails may never try again")
    # daemon_keep_alive.cpp: reconfig; 8.0.4 to 25.13
    checked = submit.version >= HANG_TIMEOUT_IN_TABLE_SINCE
    yield Misfit("schedd_not_responding_timeout", 1, exits="schedd" if checked else "")
    yield Misfit("shadow_not_responding_timeout", 1, exits="shadow" if checked else "")
    # masterDaemon.cpp: DoConfig; 23.9.6. The table of defaults lifts the same limit from the general names.
    if "MASTER_SCHEDD_BACKOFF_CONSTANT" in names:
        yield Misfit("master_backoff_constant", 1, exits="master")
    if "MASTER_SCHEDD_BACKOFF_CEILING" in names:
        yield Misfit("master_backoff_ceiling", 1, exits="master")
    else:
        yield Misfit("master_backoff_ceiling", 0, harm="the master may never restart a schedd that has died")


def _of_execute(execute: ExecuteTimers) -> Iterator[Misfit]:
    # job_info_communicator.cpp: startUpdateTimer; 23.9.6. Before 10.0 an interval of 0 leaves it to the timeslice.
    yield Misfit("starter_update_interval", 1)
    yield Misfit("starter_update_interval_max", execute.starter_update_interval, exits="starter")
    # claim.cpp: cacheJobInfo, alive; 23.9.6. The claim of such a job gets negative timers.
    yield Misfit("max_claim_alives_missed", 0, harm="a healthy job that has no lease can be killed")
