"""Leases and retirement times in a submit file that condor_submit refuses."""

from __future__ import annotations

from condor_lint.checks.context import Run
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import Results, check_whole_pool
from condor_lint.durations import DurationError, parse_duration
from condor_lint.language import classad
from condor_lint.language.records import Assignment
from condor_lint.pool import Role

_READ_AS_NUMBER = ("KILL_SIG_TIMEOUT", "KILLSIGTIMEOUT")  # whatever follows the digits is dropped


@check_whole_pool("invalid-expression")
def invalid_job_expression(run: Run) -> Results:
    kinds = (kind for kind in run.pool.jobs if not kind.queued_at)
    lines = (line for kind in kinds for line in (kind.lease, kind.lease_attribute, kind.retirement, kind.vacate))
    for line in dict.fromkeys(filter(None, lines)):
        if line.doubt or line.name in _READ_AS_NUMBER:
            continue
        for submit in run.pool.of(Role.SUBMIT):
            try:
                classad.parse(line.raw, submit.version)
            except classad.Undecidable:
                break  # the rules that need its value say so
            except classad.ParseError as error:
                yield Problem(
                    f"condor_submit refuses the file, because {line.spelling} is not a ClassAd expression: {error}",
                    at(line),
                    remedy=_in_seconds(line),
                    by_version=error.by_version,
                    hosts=[submit],
                )


def _in_seconds(line: Assignment) -> str:
    try:
        return f"{line.spelling} = {parse_duration(line.raw)}"
    except DurationError:
        return "write a number of seconds, with any comment on a line of its own"
