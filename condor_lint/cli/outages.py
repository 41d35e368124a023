"""`condor-lint outages`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Optional

import typer

from condor_lint.cli.options import PlainFormat, PlainFormatOption, reads_pool
from condor_lint.cli.output import print_document, print_lines, terminal
from condor_lint.durations import DurationError, parse_duration
from condor_lint.findings import UsageError
from condor_lint.pool import Pool
from condor_lint.sources.request import Request, read_pool

if TYPE_CHECKING:
    from condor_lint.model.job.lease import Job

JobLeaseOption = Annotated[
    Optional[str],
    typer.Option("--job-lease", metavar="SECONDS", help="Ask about a job with this job_lease_duration."),
]
UniverseOption = Annotated[str, typer.Option("--universe", metavar="NAME", help="Ask about a job of this universe.")]


@reads_pool
def outages(
    request: Request,
    job_lease: JobLeaseOption = None,
    universe: UniverseOption = "vanilla",
    output_format: PlainFormatOption = PlainFormat.TEXT,
) -> None:
    """Say how long an outage of each kind running jobs survive, and which setting is the limit."""
    from condor_lint.commands.outages.evictions import eviction_classes
    from condor_lint.commands.show import unread
    from condor_lint.model.outage import survival
    from condor_lint.report.outages import table as report

    job = job_of(job_lease, universe)
    pool = pool_asked_about(request)
    table = survival.outages(pool, job) + survival.outages_by_kind(pool)
    if output_format is PlainFormat.JSON:
        print_document(report.document(table, eviction_classes(pool), unread(pool), pool))
    else:
        print_lines(report.render(table, eviction_classes(pool), unread(pool), pool, terminal()))


def pool_asked_about(request: Request) -> Pool:
    from condor_lint.sources.roleless import for_figures

    return for_figures(read_pool(replace(request, allow_empty=True)))


def job_of(lease: Optional[str], universe: str) -> "Job":
    from condor_lint.model.job.lease import UNIVERSES, Job

    if universe.lower() not in UNIVERSES:
        raise UsageError(f"--universe: {universe!r} is not a universe; write one of {', '.join(UNIVERSES)}")
    if lease is not None:
        sign = "-" if lease.startswith("-") else ""
        lease = f"{sign}{seconds_of('--job-lease', lease.removeprefix(sign))}"
    return Job(lease, universe.lower())


def seconds_of(option: str, text: str) -> int:
    try:
        return parse_duration(text)
    except DurationError as error:
        raise UsageError(f"{option}: {error}") from None
