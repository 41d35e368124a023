"""Policies that parse, but do not give the yes or no that the daemon asks them for."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.checks.edits import rewrite_value
from condor_lint.checks.lines import Line, unseen
from condor_lint.checks.problems import Problem
from condor_lint.checks.registry import Results, check_line
from condor_lint.checks.shared import policies
from condor_lint.checks.shared.ad_attributes import ONLY_ON_REQUEST, guarded, is_standard, may_be_added
from condor_lint.checks.shared.expression import Expression
from condor_lint.checks.shared.held_expressions import parsed_expressions_of
from condor_lint.findings import Fix, Severity
from condor_lint.language import classad
from condor_lint.language.classad import Attribute, Binary, Literal, Node, Unary
from condor_lint.language.classad.shapes import (
    EQUALITY,
    LOGICAL,
    ORDERING,
    answers,
    bare,
    is_literal,
    is_test,
    operator_of,
)
from condor_lint.language.records import UNKNOWN_PART


@check_line("numeric-policy")
def numeric_policy(line: Line) -> Iterator[Problem]:
    for expression in parsed_expressions_of(line):
        if not (expression.tree and policies.wants_yes_or_no(expression)):
            continue
        number = next(filter(_is_quantity, answers(expression.tree)), None)
        if number and expression.author(number.start):
            yield Problem(
                f"{policies.title(expression)} takes the number {expression.quote(number)} for a yes or no, "
                "and every number but 0 is true",
                *expression.places(number.start),
                *(expression.places(expression.tree.children[0].end) if expression.tree.children else ()),
            )


def _is_quantity(node: Node) -> bool:
    """0 and 1, a remainder, and a sum or product of tests are all ways of writing a truth value."""
    if isinstance(node, Literal):
        return is_literal(node, int, float) and node.value not in (0, 1)
    if operator_of(node) in ("+", "*") and all(isinstance(bare(each), Attribute) for each in node.children):
        return False  # they may be flags
    return operator_of(node) in ("+", "-", "*", "/") and not any(map(is_test, node.children))


@check_line("quoted-policy")
def quoted_policy(line: Line) -> Iterator[Problem]:
    for expression in parsed_expressions_of(line):
        yes_or_no = policies.wants_yes_or_no(expression)
        if not (expression.tree and (yes_or_no or policies.wants_number(expression))):
            continue
        if expression.name == "WANT_VACATE" and is_literal(expression.tree, str):
            continue  # undefined-want-vacate reports it
        for node in answers(expression.tree):
            if is_literal(node, str) and expression.author(node.start):
                alone = node is bare(expression.tree)
                yield Problem(
                    f"{policies.title(expression)} gets the string {expression.quote(node)} where it needs "
                    + ("true or false" if yes_or_no else "a number")
                    + (": the text in quotes is never evaluated" if alone else ""),
                    *expression.places(node.start),
                    remedy="remove the quotes" if alone else 'remove the quotes, or compare: A == "x" || A == "y"',
                    fix=_unquoting(expression, node) if alone else None,
                )


def _unquoting(expression: Expression, string: Node) -> Fix | None:
    assignment = expression.value.assignment
    if assignment is None or expression.author(string.start) != assignment or "\\" in assignment.written:
        return None
    written = assignment.written.strip()
    try:
        classad.parse(expression.text[string.start + 1 : string.end - 1], expression.version)
    except (classad.ParseError, classad.Undecidable):
        return None
    quoted = written.startswith('"') and written.endswith('"')
    return rewrite_value(expression.daemon.host, assignment, written[1:-1], safe=False) if quoted else None


@check_line("undefined-for-ordinary-job")
def undefined_for_ordinary_job(line: Line) -> Results:
    for expression in parsed_expressions_of(line):
        periodic = policies.is_periodic_policy(expression)
        if periodic:
            effect = f"it cannot make {expression.name} fire for"
        elif policies.is_submit_requirement(expression):
            effect = f"{expression.name} can refuse"
        elif policies.policy_name(expression) == "START":
            effect = f"it cannot make {expression.name} accept"
        else:
            continue
        for test, attribute in _exemptions(expression, limits=not periodic):
            if doubt := unseen(line.host, f"whether jobs have {attribute.name}"):
                yield doubt
                continue
            source = expression.source(attribute)
            flag = isinstance(test, Unary) or is_literal(test.children[1], bool)
            yield Problem(
                f"{expression.quote(test)} is undefined, not true, when {attribute.name} is absent, so {effect} "
                "a job that does not set it",
                *expression.places(attribute.start),
                remedy=f"write {source} =!= true" if flag else "",
                severity=None if periodic and operator_of(test) == "!=" and flag else Severity.NOTE,
            )


def _exemptions(expression: Expression, *, limits: bool) -> Iterator[tuple[Node, Attribute]]:
    """The tests that read as true for a job without some attribute, and that nothing else makes up for."""
    strict = (bare(side) for node in expression.nodes if operator_of(node) in ("=?=", "=!=") for side in node.children)
    provided = guarded(expression) | {side.name.lower() for side in strict if isinstance(side, Attribute)}
    pending = [expression.tree] if expression.tree else []
    while pending:
        test = bare(pending.pop())
        if operator_of(test) in LOGICAL:
            pending += test.children
        attribute = _denied(test, limits)
        if attribute is None or attribute.name.lower() in provided:
            continue
        if expression.author(attribute.start) and _is_optional(expression, attribute):
            yield test, attribute


def _denied(test: Node, limits: bool) -> Attribute | None:
    """The attribute in `!A`, `A != x`, `A == false` and `A == 0`; with `limits`, in `A < 2` too."""
    if isinstance(test, Unary) and test.operator == "!":
        subject = bare(test.operand)
    elif isinstance(test, Binary) and test.operator in ORDERING | EQUALITY:
        subject, other = bare(test.left), bare(test.right)
        if not isinstance(other, Literal) or other.value is classad.UNDEFINED:
            return None
        nothing = other.value == 0  # false too
        denies = not nothing if test.operator == "!=" else test.operator == "==" and nothing
        if not (denies or (limits and test.operator in ("<", "<="))):
            return None
    else:
        return None
    return subject if isinstance(subject, Attribute) else None


def _is_optional(expression: Expression, attribute: Attribute) -> bool:
    """Whether it is an attribute of the job, and one that nothing gives to every job."""
    name, daemon = attribute.name, expression.daemon
    if UNKNOWN_PART in name or daemon.value(name).sketch or name.lower().startswith(("match_", "machineattr")):
        return False
    if name.lower() not in ONLY_ON_REQUEST:
        if is_standard(name) or name.lower().endswith(("_raw", "provisioned", "usage")):
            return False
        # A slot has many attributes that no list shows: those of its resources, its cron jobs and its statistics.
        if daemon.subsystem == "STARTD" and attribute.scope != "TARGET":
            return False
    if policies.is_submit_requirement(expression) and attribute.scope == "MY":
        return False  # the schedd's own ad
    return not may_be_added(expression, name)
