"""`condor-lint advise`."""

from dataclasses import replace
from typing import Annotated, Optional

import typer

from condor_lint.cli.completion import complete_knobs, complete_scenarios
from condor_lint.cli.finding_options import FullOption, OutputOption
from condor_lint.cli.options import Strings, format_option, paths_and_knobs, reads_pool
from condor_lint.cli.outages import FileTransferOption, JobLeaseOption, UniverseOption
from condor_lint.cli.output import print_result
from condor_lint.commands.advise import command
from condor_lint.model.bounds import Scenario
from condor_lint.report.formats.table import Report
from condor_lint.sources.request import Request, read_pool


@reads_pool
def advise(
    request: Request,
    knobs: Annotated[
        Strings,
        typer.Argument(
            metavar="[PATH] [ROLE:]KNOB[=VALUE]",
            help="The pool, as for --pool, and the changes to judge. A knob with no value asks whether to raise it.",
            autocompletion=complete_knobs,
        ),
    ] = None,
    survive: Annotated[
        Optional[str], typer.Option(metavar="DURATION", help="Find the smallest change that survives this outage.")
    ] = None,
    scenario: Annotated[
        Strings,
        typer.Option(
            metavar="NAME",
            help=f"With --survive, the kind of outage: {', '.join(each.value for each in Scenario)}. [default: all]",
            autocompletion=complete_scenarios,
        ),
    ] = None,
    job_run_time: Annotated[
        Optional[str], typer.Option(metavar="DURATION", help="How long a job runs, in place of a history in --jobs.")
    ] = None,
    node_loss: Annotated[
        Optional[str], typer.Option(metavar="RATE", help="How many execute hosts vanish, such as 2%/h.")
    ] = None,
    job_lease: JobLeaseOption = None,
    universe: UniverseOption = "vanilla",
    file_transfer: FileTransferOption = True,
    output_format: Annotated[str, format_option("advise")] = "text",
    output: OutputOption = None,
    full: FullOption = False,
) -> None:
    """Say whether changing a knob helps running jobs, or what to change to survive an outage.

    With no question, print the tuning sheet: each knob's trade-off for your jobs, and a recommended value.

    \b
    Examples:
      condor-lint advise /etc/condor --jobs history.json
      condor-lint advise /etc/condor MAX_CLAIM_ALIVES_MISSED=20
      condor-lint advise --survive 2h --scenario submit-restart
    """
    request, knobs = paths_and_knobs(request, knobs)
    pool = read_pool(replace(request, allow_empty=True).with_jobs(history=survive is None))
    result = command.advise(
        pool,
        *knobs,
        survive=survive,
        scenario=scenario,
        job_lease=job_lease,
        universe=universe,
        file_transfer=file_transfer,
        job_run_time=job_run_time,
        node_loss=node_loss,
    )
    print_result(Report("advise", result), output_format, output, full)
