"""Job leases that are not what the site meant: zero, none at all, raised to the floor, or set where nothing looks."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Optional

from condor_lint.checks.context import Run
from condor_lint.checks.lines import Line, unseen_on_any
from condor_lint.checks.pairings import stock_ends
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import Results, check_host, check_whole_pool
from condor_lint.checks.rules.leases.remedies import give_lease
from condor_lint.durations import spoken
from condor_lint.findings import Location
from condor_lint.language.records import Assignment
from condor_lint.model.job.kinds import own_leases
from condor_lint.model.job.lease import (
    ATTRIBUTE,
    DEFAULT_KNOB,
    DEFAULT_KNOB_SINCE,
    FLOOR,
    JobLease,
    Lease,
    Source,
    job_lease,
    macro_gives_lease,
)
from condor_lint.pool import Extent, Host, Pool, Role, Unknown
from condor_lint.pool.readers import configurations

_LEASE_MACROS = (ATTRIBUTE.upper(), "JOB_LEASE_DURATION", DEFAULT_KNOB)

_Judge = Callable[[Host, JobLease, Lease], Optional[Problem]]


def _leases(host: Host) -> Iterator[tuple[JobLease, Lease]]:
    """A fragment counts too: wherever it is loaded, only the submit side reads what it says of leases."""
    if Role.SUBMIT in host.roles or host.extent is Extent.FRAGMENT:
        whole = job_lease(host)
        yield from ((whole, lease) for lease in whole.leases)


def _stock_lease(host: Host) -> int:
    return stock_ends(host.version, host.version).submit.job_lease or 0


def _places(lease: Lease, label: str) -> Iterator[Location]:
    yield at(lease.setting, label)
    yield from (at(reference.target) for reference in lease.setting.source.references if reference.target)


def _of_hosts_and_jobs(rule_id: str) -> Callable[[_Judge], _Judge]:
    """Judges the leases that a host gives, and those that the pool's kinds of job bring themselves."""

    def register(judge: _Judge) -> _Judge:
        @check_host(rule_id)
        def of_host(host: Host) -> Results:
            yield from filter(None, (judge(host, whole, lease) for whole, lease in _leases(host)))

        @check_whole_pool(rule_id)
        def of_jobs(run: Run) -> Results:
            for found in own_leases(run.pool):
                if isinstance(found, Unknown):
                    yield found
                    continue
                host, _, whole = found
                for lease in whole.leases:
                    if lease.source is Source.SUBMIT_FILE and (problem := judge(host, whole, lease)):
                        problem.hosts = [host]
                        yield problem

        return judge

    return register


@_of_hosts_and_jobs("zero-lease")
def zero_lease(host: Host, whole: JobLease, lease: Lease) -> Problem | None:
    if lease.seconds != 0:
        return None
    line = lease.setting.source.assignment
    by_command = lease.source is Source.SUBMIT_FILE and line is not None and not line.name.startswith("MY.")
    every = "each of these jobs is" if lease.source is Source.SUBMIT_FILE else "every job is"
    return Problem(
        f"{'some jobs are' if whole.depends_on_job else every} killed in the second that it starts, "
        "then matched and killed again",
        *_places(lease, "a lease of 0 s, which is not the same as no lease"),
        detail="The 0 is stored in the job, and the startd takes it as the lease of the claim.",
        remedy=give_lease(whole, lease, _stock_lease(host)),
        by_version=by_command or lease.source is Source.DEFAULT_KNOB,
    )


@_of_hosts_and_jobs("no-lease")
def no_lease(host: Host, whole: JobLease, lease: Lease) -> Problem | None:
    if lease.seconds is not None:
        return None
    which = "some jobs" if whole.depends_on_job else "these jobs" if lease.source is Source.SUBMIT_FILE else "jobs"
    return Problem(
        "a schedd restart of any length kills running jobs: without a lease they never reconnect",
        *_places(lease, f"{which} get {'no lease' if lease.absent else 'a lease that is no positive number'}"),
        detail="A broken connection between shadow and starter is fatal too. "
        f"By default jobs get a lease of {spoken(_stock_lease(host))}.",
        remedy=give_lease(whole, lease, _stock_lease(host)),
    )


@_of_hosts_and_jobs("lease-raised-to-floor")
def lease_raised_to_floor(host: Host, whole: JobLease, lease: Lease) -> Problem | None:
    if lease.raised_from is None:
        return None
    return Problem(
        f"a schedd restart of any length can kill running jobs: their lease is {FLOOR} s",
        *_places(lease, f"condor_submit raises {lease.raised_from} to its floor of {FLOOR}"),
        detail="The unit is seconds, not minutes or hours.",
        remedy=give_lease(whole, lease, _stock_lease(host)),
    )


def _is_used_otherwise(host: Host, name: str) -> bool:
    """Whether a value refers to the macro, or a daemon puts it in its own ad."""
    return any(
        name in reading.mentioned
        or any(
            name in re.findall(r"\w+", each.raw.upper())
            for each in reading.assignments
            if re.search(r"(STARTD|SCHEDD|MASTER|COLLECTOR|NEGOTIATOR)_(ATTRS|EXPRS)$", each.name)
        )
        for reading in configurations(host)
    )


def _is_unread(line: Line) -> bool:
    host, name = line.host, line.name
    if name == DEFAULT_KNOB and host.version >= DEFAULT_KNOB_SINCE:
        # The schedd asks only for a late-materialized job with no lease, and condor_submit has given its cluster one.
        # wrong-daemon-prefix reports the other daemons.
        return line.prefix == "SCHEDD" and host.daemon("SUBMIT").value(name).sketch not in ("", line.value.sketch)
    if not line.value.sketch or line.assignment.raw == host.catalog.defaults.get(name):
        return False
    return not (_is_used_otherwise(host, name) or macro_gives_lease(host, name))


@check_whole_pool("unread-lease-macro")
def unread_lease_macro(run: Run) -> Results:
    for assignment, hosts in run.loaders.items():
        if assignment.name.rpartition(".")[2] not in _LEASE_MACROS:
            continue
        try:
            if all(_is_unread(Line(host, assignment)) for host in hosts):
                claim = f"whether anything reads {assignment.name}"
                doubt = unseen_on_any(hosts, claim)
                yield doubt or _unread(run.pool, assignment, hosts)
        except Unknown as unknown:
            yield unknown


def _unread(pool: Pool, assignment: Assignment, hosts: list[Host]) -> Problem:
    submits = [host for host in pool.of(Role.SUBMIT) if host.group == hosts[0].group]
    submit = next((host for host in submits if host in hosts), (*submits, *hosts)[0])
    whole = job_lease(submit)
    lease = whole.shortest
    wanted = Line(hosts[0], assignment).value.sketch
    remedy = "delete the line"
    if re.fullmatch(r"[0-9]{1,9}", wanted) and int(wanted) > max(lease.seconds or 0, _stock_lease(submit) - 1):
        remedy += f", and {give_lease(whole, lease, int(wanted))}"
    got = "no lease" if lease.seconds is None else f"a lease of {spoken(lease.seconds)}"
    too_new = assignment.name.endswith(DEFAULT_KNOB) and hosts[0].version < DEFAULT_KNOB_SINCE
    return Problem(
        f"{assignment.spelling} has no effect: jobs get {got}",
        at(assignment, f"read only from {DEFAULT_KNOB_SINCE} on" if too_new else "no job takes its lease from this"),
        at(lease.setting, "what decides the lease"),
        remedy=remedy,
        by_version=too_new,
        hosts=hosts,
    )
