"""Clauses that no ad can make true, or none false."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from condor_lint.checks.lines import Line
from condor_lint.checks.problems import Problem
from condor_lint.checks.registry import check_line
from condor_lint.checks.shared.evaluating_ads import Ad, evaluating_ads, inspects_submissions
from condor_lint.checks.shared.expression import Expression
from condor_lint.checks.shared.held_expressions import parsed_expressions_of
from condor_lint.checks.shared.policies import is_periodic_policy, title
from condor_lint.language.classad import Attribute, Binary, Literal, Node
from condor_lint.language.classad.shapes import bare, operands
from condor_lint.wording import listed


class _Test(NamedTuple):
    """`attribute operator value`"""

    node: Binary
    attribute: Attribute
    operator: str
    value: str | float


class _Range(NamedTuple):
    lowest: int
    highest: float
    meaning: str


_MIRRORED = {"==": "==", "=?=": "=?=", "!=": "!=", "=!=": "=!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_EQUAL, _UNEQUAL = ("==", "=?="), ("!=", "=!=")
_HELD = 5
_RANGES = {
    "clockday": _Range(0, 6, "runs from 0 for Sunday to 6 for Saturday"),  # ResAttributes.cpp: tm_wday
    "clockmin": _Range(0, 1439, "counts the minutes since midnight, from 0 to 1439"),
    "jobstatus": _Range(1, 10, "runs from 1 to 10; an idle job has 1, a running one 2 and a held one 5"),  # proc.h
    "jobuniverse": _Range(1, 13, "runs from 1 to 13; vanilla, docker and container jobs have 5"),  # condor_universe.h
    "slotid": _Range(1, math.inf, "starts at 1"),  # ResMgr.cpp: IdDispenser
}
_NUMBERS = {*_RANGES, "cpus", "memory", "disk", "requestcpus", "requestmemory", "requestdisk", "requestgpus"}
_NUMBERS |= {"numjobstarts", "holdreasoncode", "totalcpus", "totalmemory"}
_BOOLEANS = {"partitionableslot", "dynamicslot"}
# sysapi/arch.cpp. There are other values, so only the case of these can be judged.
_SOME_VALUES = {"opsys": ("LINUX", "WINDOWS"), "arch": ("X86_64",)}
# condor_state.cpp; Resource.cpp: publish_static
_VALUES = {
    "state": ("Owner", "Unclaimed", "Matched", "Claimed", "Preempting", "Backfill", "Drained", "Shutdown", "Delete"),
    "activity": ("Idle", "Busy", "Retiring", "Vacating", "Suspended", "Benchmarking", "Killing", "Cleaning", "None"),
    "slottype": ("Static", "Partitionable", "Dynamic"),
}


def _test(expression: Expression, node: Node) -> _Test | None:
    """A value that comes from a macro may switch the clause off on purpose."""
    if not (isinstance(node, Binary) and node.operator in _MIRRORED and expression.author(node.start)):
        return None
    for subject, other, operator in (
        (node.left, node.right, node.operator),
        (node.right, node.left, _MIRRORED[node.operator]),
    ):
        subject, other = bare(subject), bare(other)
        is_test = isinstance(subject, Attribute) and expression.part_at(subject.start) == expression.part_at(
            other.start
        )
        if (
            is_test
            and isinstance(subject, Attribute)
            and isinstance(other, Literal)
            and type(other.value) in (str, int, float)
        ):
            return _Test(node, subject, operator, other.value)  # type: ignore[arg-type]
    return None


@check_line("never-true-clause")
def never_true_clause(line: Line) -> Iterator[Problem]:
    for expression in parsed_expressions_of(line):
        for node in expression.nodes:
            test = _test(expression, node)
            if test and test.operator not in _UNEQUAL and (why := _impossible_value(expression, test)):
                yield Problem(f"{expression.quote(node)} is never true: {why}", *expression.places(node.start))
        for chain in _chains(expression, "&&"):
            if pair := next((each for each in _pairs(expression, chain) if _exclude(*each)), None):
                yield Problem(
                    f"{expression.quote(pair[0].node)} and {expression.quote(pair[1].node)} are never both true",
                    *expression.places(pair[1].node.start),
                    remedy="if either will do, join them with ||",
                )
        yield from _status_never_seen(expression)


@check_line("always-true-clause")
def always_true_clause(line: Line) -> Iterator[Problem]:
    for expression in parsed_expressions_of(line):
        for node in expression.nodes:
            test = _test(expression, node)
            if test and test.operator in _UNEQUAL and (why := _impossible_value(expression, test)):
                yield Problem(f"{expression.quote(node)} rules nothing out: {why}", *expression.places(node.start))
        for chain in _chains(expression, "||"):
            for one, other in _pairs(expression, chain):
                if one.operator in _UNEQUAL and other.operator in _UNEQUAL and _differ(one, other):
                    yield Problem(
                        f"{expression.quote(one.node)} or {expression.quote(other.node)} is true for every value "
                        f"of {one.attribute.name}, so neither is ruled out",
                        *expression.places(other.node.start),
                        remedy="to rule out both, join them with &&",
                    )
                    break


def _impossible_value(expression: Expression, test: _Test) -> str:
    """Why the attribute never has the value, or never one on that side of it."""
    name, value = test.attribute.name.lower(), test.value
    if not isinstance(value, str):
        return f"{test.attribute.name} {_RANGES[name].meaning}" if _is_out_of_range(expression, test, value) else ""
    if test.operator not in _EQUAL + _UNEQUAL:
        return ""
    if name in _NUMBERS or name in _BOOLEANS:
        if test.operator in ("=?=", "=!=") and _provides_for_string(expression, test):
            return ""
        return f"{test.attribute.name} is {'a number' if name in _NUMBERS else 'true or false'}, not a string"
    if _is_of_job(expression, test.attribute):
        return ""  # a job's State or Activity is the site's own, and may be anything
    values = _VALUES.get(name, ())
    usual = next((each for each in (*values, *_SOME_VALUES.get(name, ())) if each.lower() == value.lower()), None)
    if values and usual is None:
        return f"{test.attribute.name} is one of {listed(values[:7], 'or')}"
    if usual and test.operator in ("=?=", "=!=") and f'"{usual}"' not in expression.text:
        return f'`{test.operator}` minds the case, and the value is "{usual}"'
    return ""


def _provides_for_string(expression: Expression, test: _Test) -> bool:
    """For one that a script or a user has put there by mistake, as in `X =?= true || X =?= "true"`."""
    text, name = str(test.value).lower(), test.attribute.name
    if text in ("", "undefined") or (inspects_submissions(expression) and not text.isdigit()):
        return True
    return re.search(rf"(?i)\b{name}\s*[=!?]{{2,3}}\s*{re.escape(text)}\b", expression.text) is not None


def _is_of_job(expression: Expression, attribute: Attribute) -> bool:
    if (ads := evaluating_ads(expression)) is None:
        # What a transform stores is the job's, and sees a slot only in a match.
        stored = inspects_submissions(expression) and not re.search(r"(?i)\s(Requirements|Rank)$", expression.step)
        is_schedds = expression.name in ("START_LOCAL_UNIVERSE", "START_SCHEDULER_UNIVERSE")
        return is_schedds or (stored and attribute.scope != "TARGET")
    is_jobs = (ads.target if attribute.scope == "TARGET" else ads.my) is Ad.JOB
    return ads.my is Ad.SCHEDD or (is_jobs and bool(attribute.scope or not ads.target))


def _is_out_of_range(expression: Expression, test: _Test, value: float) -> bool:
    name = test.attribute.name.lower()
    if name not in _RANGES or (name.startswith("job") and expression.daemon.host.catalog.is_later):
        return False
    if (name, value) == ("clockday", 7) and re.search(r"(?i)ClockDay\s*[=!?]{2,3}\s*0\b", expression.text):
        return False  # Sunday is given both ways, as in a crontab
    lowest, highest, _ = _RANGES[name]
    by_operator = {">": value >= highest, ">=": value > highest, "<": value <= lowest, "<=": value < lowest}
    return by_operator.get(test.operator, not lowest <= value <= highest)


def _status_never_seen(expression: Expression) -> Iterator[Problem]:
    """UserPolicy::AnalyzePolicy tries a release only on held jobs, and a hold only on the others."""
    releases = expression.name.startswith("SYSTEM_PERIODIC_RELEASE")
    if not (expression.tree and is_periodic_policy(expression)):
        return
    if not releases and not expression.name.startswith("SYSTEM_PERIODIC_HOLD"):
        return
    tests = [
        [test for term in operands(clause, "&&") if (test := _test(expression, term)) and _is_unseen(test, releases)]
        for clause in operands(expression.tree, "||")
    ]
    # Beside a clause that can fire, a dead one may be a macro that serves several policies.
    for test in (each[0] for each in tests if each):
        if all(tests) or expression.author(test.node.start) == expression.value.assignment:
            yield Problem(
                f"{expression.quote(test.node)} is never true: {title(expression)} is tried only on jobs that are "
                + ("held, which have JobStatus 5" if releases else "not held"),
                *expression.places(test.node.start),
            )


def _is_unseen(test: _Test, only_held: bool) -> bool:
    is_status = test.attribute.name.lower() == "jobstatus" and test.operator in _EQUAL and test.value in range(1, 11)
    return is_status and (test.value == _HELD) != only_held


def _chains(expression: Expression, operator: str) -> Iterator[Iterator[Node]]:
    """The terms of each longest run of one operator."""
    inside: set[Node] = set()
    for node in expression.nodes:
        if isinstance(node, Binary) and node.operator == operator:
            if node not in inside:
                yield operands(node, operator)
            inside.update(map(bare, node.children))


def _pairs(expression: Expression, terms: Iterator[Node]) -> Iterator[tuple[_Test, _Test]]:
    """The tests of one attribute, two at a time."""
    tests = [test for node in terms if (test := _test(expression, node))][:100]
    for one, other in combinations(tests, 2):
        same = (
            one.attribute.scope == other.attribute.scope and one.attribute.name.lower() == other.attribute.name.lower()
        )
        # Two macros may each be right, and exclude each other only here.
        if same and expression.part_at(one.node.start) == expression.part_at(other.node.start):
            yield one, other


def _differ(one: _Test, other: _Test) -> bool:
    if isinstance(one.value, str) and isinstance(other.value, str):
        return one.value.lower() != other.value.lower()
    return one.value != other.value


def _exclude(one: _Test, other: _Test) -> bool:
    if (operators := {one.operator, other.operator}) & set(_UNEQUAL):
        # `X == "a" && X =!= "a"` is true of "A".
        return bool(operators & set(_EQUAL)) and one.value == other.value and operators != {"==", "=!="}
    if isinstance(one.value, str) or isinstance(other.value, str):
        equalities = {one.operator, other.operator} <= {"==", "=?="}
        return equalities and str(one.value).lower() != str(other.value).lower()
    low, high = sorted((one, other), key=lambda test: test.value)
    if low.value == high.value:
        return any(
            (a.operator == "<" and b.operator[0] != "<") or (a.operator == ">" and b.operator[0] != ">")
            for a, b in ((low, high), (high, low))
        )
    return low.operator[0] != ">" and high.operator[0] != "<"
