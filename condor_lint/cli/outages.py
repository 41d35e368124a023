"""`condor-lint outages`."""

from dataclasses import replace
from typing import Annotated, Optional

import typer

from condor_lint.cli.finding_options import FullOption, OutputOption
from condor_lint.cli.options import Paths, format_option, reads_pool
from condor_lint.cli.output import print_result
from condor_lint.commands.outages import command
from condor_lint.model.job.lease import UNIVERSES
from condor_lint.report.formats.table import Report
from condor_lint.sources.request import Request, read_pool

JobLeaseOption = Annotated[
    Optional[str],
    typer.Option("--job-lease", metavar="SECONDS", help="Ask about a job with this job_lease_duration."),
]
UniverseOption = Annotated[
    str, typer.Option(metavar="NAME", help=f"Ask about a job of this universe: {', '.join(UNIVERSES)}.")
]
FileTransferOption = Annotated[
    bool,
    typer.Option(
        "--file-transfer/--no-file-transfer",
        help="Ask about a job whose output HTCondor transfers, or about one on a shared file system.",
    ),
]


@reads_pool
def outages(
    request: Request,
    paths: Paths = None,
    job_lease: JobLeaseOption = None,
    universe: UniverseOption = "vanilla",
    file_transfer: FileTransferOption = True,
    output_format: Annotated[str, format_option("outages")] = "text",
    output: OutputOption = None,
    full: FullOption = False,
) -> None:
    """Say how long an outage of each kind running jobs survive, and which setting is the limit.

    \b
    Examples:
      condor-lint outages /etc/condor
      condor-lint outages --set submit:JOB_DEFAULT_LEASE_DURATION=7200
    """
    pool = read_pool(replace(request, allow_empty=True).with_jobs(history=False))
    result = command.outages(pool, job_lease=job_lease, universe=universe, file_transfer=file_transfer)
    print_result(Report("outages", result), output_format, output, full)
