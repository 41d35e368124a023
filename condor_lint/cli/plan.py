"""`condor-lint plan`."""

from dataclasses import replace
from typing import Annotated, Optional

import typer

from condor_lint.cli.finding_options import OutputOption
from condor_lint.cli.options import Paths, format_option, reads_pool
from condor_lint.cli.output import print_result
from condor_lint.commands.plan import command
from condor_lint.commands.plan.runbook import SCENARIOS
from condor_lint.report.formats.table import Report
from condor_lint.sources.request import Request, read_pool

_AT = (
    "When it begins: '2027-03-06 08:00' in this machine's zone, or followed by UTC, +01:00 or Europe/Berlin; or +3d. "
    "[default: the earliest time that loses nothing]"
)


@reads_pool
def plan(
    request: Request,
    outage: Annotated[str, typer.Option(metavar="DURATION", help="How long the work takes, such as 90m.")],
    paths: Paths = None,
    at: Annotated[Optional[str], typer.Option(metavar="TIME", help=_AT)] = None,
    scenario: Annotated[
        str,
        typer.Option(
            metavar="NAME", help=f"The kind of work: {', '.join(SCENARIOS)}.", autocompletion=lambda: SCENARIOS
        ),
    ] = "submit-restart",
    job_run_time: Annotated[
        Optional[str], typer.Option(metavar="DURATION", help="How long a job runs, in place of a history in --jobs.")
    ] = None,
    output_format: Annotated[str, format_option("plan")] = "text",
    output: OutputOption = None,
) -> None:
    """Plan a maintenance: what it would cost the running jobs, and the dated steps that avoid that.

    \b
    Examples:
      condor-lint plan /etc/condor --outage 90m --at '2027-03-06 08:00' --jobs queue.json --jobs history.json
      condor-lint plan --outage 2h --scenario network-partition --job-run-time 12h
    """
    pool = read_pool(replace(request, allow_empty=True).with_jobs())
    result = command.plan(pool, outage, scenario=scenario, at=at, job_run_time=job_run_time)
    print_result(Report("plan", result), output_format, output)
