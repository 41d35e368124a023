"""Running jobs that depend on the connection broker (CCB) more than their lease suggests."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from condor_lint.checks.context import Run, once_per_run
from condor_lint.checks.pairings import clearly_less, longer_than, stock_ends, tolerance
from condor_lint.checks.problems import Problem, at, risk
from condor_lint.checks.registry import check_roles, check_whole_pool
from condor_lint.checks.rules.leases.remedies import assign
from condor_lint.model.bounds import Scenario, or_never
from condor_lint.model.job.lease import Job
from condor_lint.model.outage.broker import REGISTRATION_LOST, broker_restart_loses_result, is_relayed
from condor_lint.model.outage.knobs import LEASE
from condor_lint.model.outage.prediction import predict
from condor_lint.model.outage.readings import ccb_address, read_execute, read_submit
from condor_lint.model.outage.survival import Outage, outages
from condor_lint.model.outage.timers import CentralTimers
from condor_lint.pool import Extent, Host, Role

PARTITION = Scenario.NETWORK_PARTITION
_OFF_CCB = "if execute hosts can connect to the submit host, take CCB_ADDRESS off it"


@once_per_run
def _brokered(run: Run) -> list[Outage]:
    """The partitions, for a job that has only to keep running, of the hosts that need the broker."""
    if not any(ccb_address(host, "STARTD") for host in run.pool.of(Role.EXECUTE)):
        return []
    table = outages(run.pool, Job(file_transfer=False))
    return [outage for outage in table if outage.scenario is PARTITION and outage.central and outage.bounds]


@check_whole_pool("ccb-sweep-below-lease")
def ccb_sweep_below_lease(run: Run) -> Iterator[Problem]:
    for outage in _brokered(run):
        if not outage.bounds or outage.bounds.mode != REGISTRATION_LOST:
            continue
        submit, execute, central = outage.submit[0], outage.execute[0], outage.central[0]
        near, far, broker = submit.timers[0], execute.timers[0], central.timers[0]
        enough = max(near.job_lease or 0, CentralTimers.ccb_sweep_interval)
        allowed = or_never(predict(PARTITION, near, far, replace(broker, ccb_sweep_interval=enough)).safe_seconds)
        if not clearly_less(outage.safe, allowed):
            continue
        sweep = central.settings["CCB_SWEEP_INTERVAL"]
        shortened = broker.ccb_sweep_interval < CentralTimers.ccb_sweep_interval
        longer_lease = (near.job_lease or 0) > (stock_ends(near.version, far.version).submit.job_lease or 0)
        yield Problem(
            f"a network outage {longer_than(outage.safe)} can kill running jobs, although their lease allows "
            f"{tolerance(allowed)}: the connection broker forgets the execute host",
            at(sweep, "a lost host is forgotten one to three of these intervals later"),
            at(execute.settings["CCB_ADDRESS"], "shadows reach this host only through the broker"),
            at(submit.settings[LEASE.name]),
            detail="The host then registers under a new number, and its shadows go on asking for the old one.",
            remedy=assign(Role.CENTRAL, sweep, enough),
            severity=risk(shortened or (longer_lease and central.host.extent is not Extent.DEFAULTS)),
            hosts=(*outage.hosts, central.host),
        )


@check_roles("submit-behind-ccb", Role.SUBMIT, Role.EXECUTE)
def submit_behind_ccb(submit: Host, execute: Host) -> Iterator[Problem]:
    address = ccb_address(submit, "SCHEDD") if submit.roles_known else None
    if address and broker_restart_loses_result(read_submit(submit).timers[0], read_execute(execute).timers[0]):
        yield Problem(
            "after any restart of the collector, running jobs that transfer files can lose their results",
            at(address, "starters reach their shadows only through the broker"),
            detail="The new collector refuses the session that a starter had with the old one, so the upload fails.",
            remedy=_OFF_CCB,
            by_version=True,
        )


@check_whole_pool("jobs-relayed-by-collector")
def jobs_relayed_by_collector(run: Run) -> Iterator[Problem]:
    for outage in _brokered(run):
        submit, execute = outage.submit[0], outage.execute[0]
        if is_relayed(submit.timers[0], execute.timers[0], outage.central[0].timers[0]):
            streaming = submit.settings["CCB_CLIENT_STREAMING"]
            yield Problem(
                "a restart of the collector disconnects every running job, and those that transfer files then lose "
                "their results",
                at(submit.settings["CCB_ADDRESS"], "the submit host is behind CCB"),
                at(execute.settings["CCB_ADDRESS"], "and so is the execute host, under another PRIVATE_NETWORK_NAME"),
                at(streaming, "so the collector relays their connection"),
                detail="Each running job also holds two of the collector's sockets.",
                remedy=_OFF_CCB,
                severity=risk(submit.host.roles_known),
                by_version=True,
                hosts=outage.hosts,
            )
