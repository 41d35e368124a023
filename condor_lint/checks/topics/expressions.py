"""Knobs that hold a ClassAd expression."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.catalog import Kind
from condor_lint.checks.lines import Line, require_everything_seen
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import check_line
from condor_lint.language import classad
from condor_lint.language.records import State
from condor_lint.pool import Unknown


@check_line("invalid-expression")
def invalid_expression(line: Line) -> Iterator[Problem]:
    if not line.knob or line.knob.kind is not Kind.EXPRESSION or not line.wins:
        return
    value = line.value
    if value.fault or not value.sketch.strip():
        return
    try:
        classad.parse(value.sketch, line.host.version)
    except classad.Undecidable as undecidable:
        raise Unknown(line.name, str(undecidable)) from None
    except classad.ParseError as error:
        if value.state is State.UNKNOWN:
            raise Unknown(line.name, value.why) from None
        empty = [ref.name for ref in value.references if ref.state is State.UNDEFINED and not ref.has_fallback]
        if empty:
            require_everything_seen(line.host, f"whether {empty[0]} is defined")
        cause = f"$({empty[0]}) is not defined, so it expands to nothing" if empty else str(error)
        yield Problem(
            f"{line.name} is not a ClassAd expression, so HTCondor cannot apply it: {cause}",
            at(line.assignment),
            detail=f"It expands to: {value.sketch}" if value.references else "",
        )
