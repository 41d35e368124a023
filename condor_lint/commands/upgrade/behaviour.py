"""The rows of the table of changes that touch a host, and expressions that another version groups otherwise."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from condor_lint.catalog import Version
from condor_lint.checks.lines import Line, unseen
from condor_lint.checks.problems import Problem
from condor_lint.checks.shared.expression import Expression
from condor_lint.checks.shared.held_expressions import parsed_expressions_of
from condor_lint.commands.upgrade.access import decide_access
from condor_lint.commands.upgrade.dated import DatedProblem, brief, default_place
from condor_lint.commands.upgrade.defaults import default_of
from condor_lint.commands.upgrade.matching import Lines
from condor_lint.commands.upgrade.span import Step, first_release
from condor_lint.commands.upgrade.table import Condition, Row
from condor_lint.findings import Location, Severity
from condor_lint.language import classad
from condor_lint.model.security import may_have_packaged_security
from condor_lint.pool import Extent, Pool
from condor_lint.pool.readers import reader_of


class Matcher:
    def __init__(self, before: Pool) -> None:
        self.lines = cache(Lines)

        @cache
        def anywhere(condition: Condition, group: str) -> list[Location]:
            found = (self.lines(host).meeting(condition) for host in before.seen if host.group == group)
            return next(filter(None, found), [])

        self._anywhere = anywhere

    def places(self, row: Row, step: Step) -> list[Location] | None:
        """The lines by which the row touches the host, maybe none; None if it does not."""
        if not (row.lies_between(step.old.version, step.new.version) and _concerns(row, step)):
            return None
        if row.default and reader_of(step.new, row.default).value(row.default).assignment:
            return None
        places: list[Location] = []
        # The first condition may open files, which is worth doing only if the others hold.
        for condition in reversed(row.when):
            here = self.lines(step.old)
            places = self._anywhere(condition, step.old.group) if condition.anywhere else here.meeting(condition)
            if not places:
                return None
        templates = (f"{use.category}:{use.name}" for use in step.new.master.configuration.uses)
        if row.unless_template and any(re.fullmatch(row.unless_template, name) for name in templates):
            return None
        return None if any(self.lines(step.new).meeting(condition) for condition in row.unless) else places


def _concerns(row: Row, step: Step) -> bool:
    host = step.new
    exempt = host.roles_known and host.roles.intersection(row.not_roles)
    if exempt or (row.whole_host and host.extent is not Extent.WHOLE):
        return False
    if row.packaged and not may_have_packaged_security(host):
        return False
    shown_by_a_line = any(not condition.anywhere for condition in row.when)
    if host.extent is Extent.FRAGMENT and not (shown_by_a_line or row.text):
        return False
    return not row.roles or bool(host.roles.intersection(row.roles)) or (shown_by_a_line and not host.roles)


def problem_of(row: Row, step: Step, places: list[Location]) -> DatedProblem:
    doubt = unseen(step.new, row.id) if row.default or row.unless else None
    remedy = row.remedy
    for knob in filter(None, (row.default, *row.knobs)):
        before, after = (default_of(knob, host.version) for host in (step.old, step.new))
        places = [*places, default_place(knob, after, f"was {brief(before)}" if before else "")]
        remedy = remedy or f"to keep the old behaviour: {knob} = {before or ''}".rstrip()
    return DatedProblem(
        "changed-default" if row.default else "changed-behaviour",
        first_release(step.old.version, step.new.version, row.holds_in) if step.new.version < row.since else row.since,
        Problem(
            f"{row.default} gets another default: {row.message}" if row.default else row.message,
            *places,
            detail=f"Another line may prevent this: {doubt.why}." if doubt else "",
            remedy=remedy,
            severity=Severity.NOTE if doubt and not decide_access(place.knob for place in places) else row.severity,
        ),
    )


def regrouped(step: Step, lines: Iterable[Line]) -> Iterator[DatedProblem]:
    for line in lines:
        for expression in parsed_expressions_of(line) if "?" in (line.value.sketch + line.assignment.raw) else ():
            yield from _regrouped(step, expression)


def _regrouped(step: Step, expression: Expression) -> Iterator[DatedProblem]:
    elvis = next((node for node in expression.nodes if isinstance(node, classad.Elvis)), None)
    if elvis is None:
        return
    before, after = (_operations(expression, host.version) for host in (step.old, step.new))
    if not (before and after) or before.keys() == after.keys():
        return
    old, new = (
        min((node for span, node in ours.items() if span not in theirs), key=_length, default=None)
        for ours, theirs in ((before, after), (after, before))
    )
    if old is None or new is None or not expression.author(elvis.left.end):
        return
    yield DatedProblem(
        "regrouped-expression",
        first_release(
            step.old.version, step.new.version, lambda version: _operations(expression, version).keys() == after.keys()
        ),
        Problem(
            f"{expression.name} means something else, because `?:` binds more tightly: "
            f"{expression.quote(new)} becomes one operation, where now {expression.quote(old)} is",
            *(replace(place, label="") for place in expression.places(elvis.left.end)),
            remedy="add parentheses, which every version reads alike",
        ),
    )


def _length(node: classad.Node) -> int:
    return node.end - node.start


def _operations(expression: Expression, version: Version) -> dict[tuple[int, int], classad.Node]:
    """By the text that each covers. How a chain of `?:` nests changes nothing, so those are left out."""
    try:
        tree = classad.parse(expression.readable, version)
    except (classad.ParseError, classad.Undecidable):
        return {}
    return {(node.start, node.end): node for node in classad.walk(tree) if not isinstance(node, classad.Elvis)}
