"""Running values that differ from the files."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from condor_lint.checks.context import Run
from condor_lint.checks.lines import unseen
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import Results, check_whole_pool
from condor_lint.checks.shared.places import abridged
from condor_lint.findings import Location
from condor_lint.pool import Difference, Host, Pool, Unknown
from condor_lint.wording import first_few


@check_whole_pool("drifted-value")
def drifted_value(run: Run) -> Results:
    for drift in run.pool.drift:
        reasons: dict[str, list[str]] = {}
        for name, why in drift.unknown:
            reasons.setdefault(why, []).append(name)
        yield from (Unknown(f"the drift of {first_few(names)}", why) for why, names in reasons.items())
    for host, difference in _differences(run.pool):
        filed, running = difference.filed, difference.running
        if filed.assignment:
            state = f"is {_shown(running.text)}" if running.text else "is not set"
            by_default = ", the default," if running.text and running.assignment is None else ""
            yield Problem(
                f"{difference.name} {state}{by_default} {_where(difference)}, but {_shown(filed.text)} in the files",
                at(filed.assignment, "in the files"),
                _running_line(difference),
                remedy="deploy the files and run condor_reconfig, or change this line to what runs",
                hosts=(host,),
            )


@check_whole_pool("unmanaged-knob")
def unmanaged_knob(run: Run) -> Results:
    for host, difference in _differences(run.pool):
        if difference.filed.assignment:
            continue
        yield unseen(host, "whether the files set every knob that runs") or Problem(
            f"{difference.name} is {_shown(difference.running.text)} {_where(difference)}, "
            "and no file sets it, so deploying the files afresh loses it",
            _running_line(difference),
            remedy="add the line to the files, or remove it from the host and run condor_reconfig",
            hosts=(host,),
        )


def _differences(pool: Pool) -> Iterator[tuple[Host, Difference]]:
    for drift in pool.drift:
        yield from ((drift.host, each) for each in drift.differences)


def _where(difference: Difference) -> str:
    return f"in the running {difference.subsystem.lower() or 'daemons'}"


def _running_line(difference: Difference) -> Location:
    return replace(at(difference.line, "running"), knob=difference.name.rpartition(".")[2])


def _shown(text: str | None) -> str:
    return abridged(text) if text and text.strip() else "empty"
