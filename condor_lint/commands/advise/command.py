"""`advise`: does changing a knob help running jobs, or what must change to survive an outage?"""

from __future__ import annotations

from dataclasses import dataclass

from condor_lint.commands.advise.answer import Advice
from condor_lint.commands.advise.curves import Tuning
from condor_lint.commands.advise.goal_seeking import seek
from condor_lint.commands.arguments import Texts, names, one_of, seconds_of
from condor_lint.commands.outages.command import job_of
from condor_lint.commands.show import unread
from condor_lint.findings import NotChecked, UsageError
from condor_lint.model.bounds import Scenario
from condor_lint.model.outage.headcount import with_assumption
from condor_lint.model.tuning.curve import Curve
from condor_lint.pool import Pool
from condor_lint.sources.roleless import for_figures


@dataclass(frozen=True)
class AdviseResult:
    pool: Pool
    advice: Advice
    not_checked: tuple[NotChecked, ...]
    curves: tuple[Curve, ...] = ()
    is_sheet: bool = False  # nothing was asked, so `curves` holds them all and `advice` their recommendations


def advise(
    pool: Pool,
    *knobs: str,
    survive: str | int | None = None,
    scenario: Texts = None,
    job_lease: str | int | None = None,
    universe: str = "vanilla",
    file_transfer: bool = True,
    job_run_time: str | int | None = None,
    node_loss: str | None = None,
) -> AdviseResult:
    """Give either knobs, each as `[ROLE:]KNOB[=VALUE]`, or an outage to survive. Neither gives the tuning sheet."""
    if knobs and survive is not None:
        raise UsageError("give either knobs (advise MAX_CLAIM_ALIVES_MISSED=20) or a goal (advise --survive 2h)")
    if scenario and survive is None:
        raise UsageError("--scenario goes with --survive")
    pool, job = for_figures(pool), job_of(job_lease, universe, file_transfer)
    tuning = Tuning(pool, job, job_run_time, node_loss)
    if survive is None:
        advice, curves = tuning.answer(knobs) if knobs else tuning.sheet()
        return AdviseResult(tuning.pool, advice, unread(pool), curves, is_sheet=not knobs)
    known = [each.value for each in Scenario]
    scenarios = [Scenario(one_of("--scenario", "scenario", name, known)) for name in names(scenario) or known]
    if not (seconds := seconds_of("--survive", survive)):
        raise UsageError("--survive: give an outage of at least a second, such as 2h")
    return AdviseResult(with_assumption(pool), seek(pool, seconds, scenarios, job), unread(pool))
