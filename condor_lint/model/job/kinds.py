"""The pool's kinds of job, in the terms of the lease and eviction models. Each function may raise Unknown."""

from __future__ import annotations

import os
from collections.abc import Iterator

from condor_lint.language import classad
from condor_lint.language.records import Assignment
from condor_lint.model.job.expressions import JobExpression
from condor_lint.model.job.lease import ATTRIBUTE, UNIVERSES, WITHOUT_SHADOW, Job, JobLease, Source, job_lease
from condor_lint.pool import Host, JobKind, Pool, Role, Unknown


def job_of(kind: JobKind, submit: Host) -> Job:
    """What `job_lease`, `read_submit` and `outages` take, for such a job on that submit host."""
    lease, attribute = (None, _known(kind.lease_attribute)) if kind.lease_attribute else (_known(kind.lease), None)
    return Job(lease, universe_of(kind, submit), attribute, kind.lease_attribute or kind.lease, bool(kind.queued_at))


def universe_of(kind: JobKind, submit: Host) -> str:
    """submit_utils.cpp: SetUniverse."""
    written = _known(kind.universe) or submit.daemon("SUBMIT").text("DEFAULT_UNIVERSE").value or "vanilla"
    name = next((name for name, number in UNIVERSES.items() if written.lower() in (name, str(number))), None)
    if name is None:
        raise Unknown(_named(kind.universe) if kind.universe else "DEFAULT_UNIVERSE", f"{written} is not modelled")
    return name


def submit_hosts(pool: Pool, kind: JobKind) -> Iterator[Host]:
    """The hosts from which such a job may run under a shadow."""
    for host in pool.of(Role.SUBMIT):
        if kind.queued_at in ("", host.name) and universe_of(kind, host) not in WITHOUT_SHADOW:
            yield host


def own_leases(pool: Pool) -> Iterator[tuple[Host, Job, JobLease] | Unknown]:
    """Each kind of job on each submit host where the job itself, and not the host, may decide its lease."""
    for kind in pool.jobs:
        try:
            for host in submit_hosts(pool, kind) if kind.lease or kind.lease_attribute or kind.queued_at else ():
                job = job_of(kind, host)
                whole = _lease_of(host, job)
                if any(lease.source is Source.SUBMIT_FILE for lease in whole.leases):
                    yield host, job, whole
        except Unknown as unknown:
            yield unknown


def seconds_of(line: Assignment | None, host: Host) -> int | None:
    """The job's retirement or vacate time; None if it states none."""
    text = _known(line)
    if line is None or text is None:
        return None
    try:
        spans = set(JobExpression(text, host.version, {}).numbers())
    except classad.ParseError as error:
        raise Unknown(_named(line), f"it is not a valid expression: {error.message}") from None
    span = spans.pop() if len(spans) == 1 else None
    if span is None or span.low != span.high or abs(span.low) == float("inf"):
        raise Unknown(_named(line), "it is not one number of seconds")
    return int(span.low)


def _lease_of(host: Host, job: Job) -> JobLease:
    try:
        return job_lease(host, job)
    except Unknown as unknown:
        if job.line and unknown.what == ATTRIBUTE.upper():
            raise Unknown(_named(job.line), unknown.why) from None
        raise


def _known(line: Assignment | None) -> str | None:
    if line and line.doubt:
        raise Unknown(_named(line), line.doubt)
    return line.raw if line else None


def _named(line: Assignment) -> str:
    origin = line.origin
    return f"{line.spelling} at " + (f"{os.path.relpath(origin.file)}:{origin.line}" if origin.file else origin.label)
