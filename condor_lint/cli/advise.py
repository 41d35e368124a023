"""`condor-lint advise`."""

from typing import TYPE_CHECKING, Annotated, Optional

import typer

from condor_lint.cli.completion import complete_knobs, complete_scenarios
from condor_lint.cli.options import PlainFormat, PlainFormatOption, Strings, reads_pool
from condor_lint.cli.outages import JobLeaseOption, UniverseOption, job_of, pool_asked_about, seconds_of
from condor_lint.cli.output import print_document, print_lines, terminal
from condor_lint.findings import UsageError
from condor_lint.sources.request import Request

if TYPE_CHECKING:
    from condor_lint.model.bounds import Scenario


@reads_pool
def advise(
    request: Request,
    knobs: Annotated[
        Strings,
        typer.Argument(
            metavar="[ROLE:]KNOB[=VALUE]", help="With no value: should I raise it?", autocompletion=complete_knobs
        ),
    ] = None,
    survive: Annotated[
        Optional[str], typer.Option(metavar="DURATION", help="Find the smallest change that survives this outage.")
    ] = None,
    scenario: Annotated[
        Strings,
        typer.Option(
            metavar="NAME",
            help="With --survive: this kind of outage. [default: every kind]",
            autocompletion=complete_scenarios,
        ),
    ] = None,
    job_lease: JobLeaseOption = None,
    universe: UniverseOption = "vanilla",
    output_format: PlainFormatOption = PlainFormat.TEXT,
) -> None:
    """Say whether changing a knob helps running jobs, or what to change to survive an outage."""
    from condor_lint.commands.advise.goal_seeking import seek
    from condor_lint.commands.advise.what_if import what_if
    from condor_lint.commands.show import unread
    from condor_lint.report.commands import advice as report

    if bool(knobs) == (survive is not None):
        raise UsageError("give either knobs (advise MAX_CLAIM_ALIVES_MISSED=20) or a goal (advise --survive 2h)")
    if scenario and survive is None:
        raise UsageError("--scenario goes with --survive")
    job, scenarios = job_of(job_lease, universe), _scenarios(scenario)
    seconds = None if survive is None else seconds_of("--survive", survive)
    if seconds == 0:
        raise UsageError("--survive: give an outage of at least a second, such as 2h")
    pool = pool_asked_about(request)
    advice = what_if(pool, knobs or (), job) if seconds is None else seek(pool, seconds, scenarios, job)
    if output_format is PlainFormat.JSON:
        print_document(report.document(advice, unread(pool), pool))
    else:
        print_lines(report.render(advice, unread(pool), pool, terminal()))


def _scenarios(given: Strings) -> "list[Scenario]":
    from condor_lint.model.bounds import Scenario

    known = {scenario.value: scenario for scenario in Scenario}
    names = [name.strip() for item in given or known for name in item.split(",")]
    for name in names:
        if name not in known:
            raise UsageError(f"--scenario: {name!r} is not a scenario; write one of {', '.join(known)}")
    return [known[name] for name in dict.fromkeys(names)]
