"""Expressions whose operators bind otherwise than they seem to."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.checks.lines import Line, by_site
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import check_line
from condor_lint.checks.shared.ad_attributes import means_undefined
from condor_lint.checks.shared.expression import Expression, Part
from condor_lint.checks.shared.held_expressions import parsed_expressions_of
from condor_lint.checks.shared.policies import wants_yes_or_no
from condor_lint.findings import Severity
from condor_lint.language import classad
from condor_lint.language.classad import Binary, Elvis, Literal, Node, Ternary, Unary
from condor_lint.language.classad.dialect import TIGHT_ELVIS_SINCE
from condor_lint.language.classad.shapes import (
    ARITHMETIC,
    EQUALITY,
    LOGICAL,
    ORDERING,
    bare,
    is_constant,
    is_literal,
    is_test,
    operator_of,
)
from condor_lint.language.records import UNKNOWN_PART

# The operator outside the macro and the one inside it, where either grouping means the same (but for rounding).
_ASSOCIATIVE = {(each, each) for each in ("&&", "||", "&", "|", "^", "+", "*")} | {("+", "-"), ("*", "/")}
# `x OPERATOR constant` is as true as x.
_NEUTRAL = {"&&": True, "||": False, "==": True, "=?=": True, "!=": False, "=!=": False}


@check_line("substitution-regroups")
def substitution_regroups(line: Line) -> Iterator[Problem]:
    for expression in parsed_expressions_of(line):
        seen: set[Node] = set()
        reported: set[str] = set()
        for part, macro, outer, operand in _split_macros(expression):
            if outer in seen or _means_the_same(macro, outer, operand):
                continue
            seen.add(outer)
            joint = operand.end if operand is outer.children[0] and not isinstance(outer, Unary) else operand.start - 1
            author = expression.author(joint)
            if part.name in reported or not (author or by_site(part.assignment)):
                continue
            reported.add(part.name)
            name = part.assignment.spelling if part.assignment else part.name
            places = list(expression.places(joint))
            if part.assignment:
                places.insert(1 if author else 0, at(part.assignment, "has no parentheses"))
            if author:
                split = f"only {expression.quote(operand)}, not all of $({name}), is part of {expression.quote(outer)}"
            else:  # a template uses its argument in several knobs, which is still one cause
                split = f"an operator in HTCondor's own text takes only a piece of $({name})"
            yield Problem(
                f"{split}: a macro is substituted as text",
                *places,
                remedy=f"put the value of {name} in parentheses" + (f", or write ($({name}))" if author else ""),
                severity=None if author else Severity.NOTE,
            )


def _split_macros(expression: Expression) -> Iterator[tuple[Part, Node, Node, Node]]:
    """Each macro of which an operator outside takes only a piece: its own tree, that operation, and the piece."""
    if len(expression.parts) == 1:
        return
    before: dict[int, tuple[Node, Node]] = {}
    after: dict[int, tuple[Node, Node]] = {}
    for node in expression.nodes:
        if isinstance(node, (Binary, Elvis, Ternary)):
            after[node.children[0].end] = node, node.children[0]
        if isinstance(node, (Binary, Elvis, Unary)):
            before[node.children[-1].start] = node, node.children[-1]
    for part in expression.parts[1:]:
        text = expression.readable[part.start : part.end] if part.start >= 0 else ""
        start, end = part.end - len(text.lstrip()), part.start + len(text.rstrip())
        for outer, operand in filter(None, (before.get(start), after.get(end))):
            if start <= operand.start and operand.end <= end and operand.end - operand.start < end - start:
                try:
                    macro = classad.parse(text, expression.version)
                except (classad.ParseError, classad.Undecidable):
                    break  # a clause such as `|| extra` is meant to join its neighbours
                if macro.end - macro.start > operand.end - operand.start:
                    yield part, macro, outer, operand


def _means_the_same(macro: Node, outer: Node, operand: Node) -> bool:
    inside, outside = operator_of(macro), operator_of(outer)
    if isinstance(outer, Unary):
        return outer.operator == "+" or (outer.operator == "-" and inside in ("*", "/"))
    if (outside, inside) in _ASSOCIATIVE or (isinstance(macro, Elvis) and isinstance(outer, Elvis)):
        return True
    took_last = operand is outer.children[0]
    if outside in _NEUTRAL and inside in LOGICAL and is_constant(outer.children[took_last], _NEUTRAL[outside]):
        return True
    # `false || B` is B, as a policy that extends the default often is.
    return inside in LOGICAL and is_constant(macro.children[not took_last], _NEUTRAL[inside])


@check_line("misgrouped-operator")
def misgrouped_operator(line: Line) -> Iterator[Problem]:
    for expression in parsed_expressions_of(line):
        for node in expression.nodes:
            if isinstance(node, (Binary, Elvis, Ternary)):
                problem = _conditional(expression, node) if isinstance(node, Ternary) else None
                problem = problem or _elvis(expression, node) or _operands(expression, node)
                problem = problem or _negation(expression, node)
                if problem and expression.author(node.children[0].end):
                    yield problem


def _conditional(expression: Expression, node: Ternary) -> Problem | None:
    """`a + (x > 1) ? b : c`, and `a > x is undefined ? b : x`: the conditional was meant to be the last operand."""
    condition = node.condition
    swallowed = operator_of(condition) in ARITHMETIC and is_test(condition.children[1])
    swallowed = swallowed and not is_test(condition.children[0])
    if operator_of(condition) in EQUALITY and means_undefined(condition.children[1]):
        tested = condition.children[0]
        branches = {expression.source(bare(branch)).lower() for branch in node.children[1:]}
        if operator_of(tested):
            last = expression.source(bare(tested.children[1])).lower()
            swallowed = last in branches and not is_literal(tested.children[1], int, float)
    if not swallowed:
        return None
    numeric = wants_yes_or_no(expression) and any(is_literal(branch, int, float) for branch in node.children[1:])
    return Problem(
        f"the condition of `? :` is the whole of {expression.quote(condition)}, so the result is just "
        f"{expression.quote(node.if_true)} or {expression.quote(node.if_false)}",
        *expression.places(condition.end),
        detail="A yes-or-no policy that yields a number is always true, unless the number is 0." if numeric else "",
        remedy="put the conditional in parentheses, or use ifThenElse()",
    )


def _elvis(expression: Expression, node: Node) -> Problem | None:
    left, right = node.children[:2]
    severity = None
    if isinstance(node, Elvis) and not node.tight:
        compared = operator_of(right) in ORDERING | EQUALITY and is_literal(right.children[0], int, float, str)
        if not (compared or (operator_of(left) in ORDERING | EQUALITY and is_literal(right, int, float, str))):
            return None
        reading = f"({expression.source(left)}) ?: ({expression.source(right)})"
        reason = "here `?:` binds more loosely than any other operator"
    else:
        operator = operator_of(node)
        if operator in ORDERING and isinstance(right, Elvis) and is_literal(right.right, bool):
            reading = f"{expression.source(left)} {operator} ({expression.source(right)})"
        elif operator in ARITHMETIC and isinstance(left, Elvis) and is_literal(left.right, int, float):
            if not is_literal(right, int, float):
                return None
            reading, severity = f"({expression.source(left)}) {operator} {expression.source(right)}", Severity.NOTE
        else:
            return None
        reason = f"from {TIGHT_ELVIS_SINCE} `?:` binds more tightly than any other operator"
    return Problem(
        f"{expression.quote(node)} is read as `{reading}`: {reason}",
        *expression.places(left.end),
        remedy="add parentheses, which every version reads alike",
        severity=severity,
        by_version=True,
    )


def _negation(expression: Expression, node: Node) -> Problem | None:
    """`!a == b` compares `!a`, which makes sense only if b is a truth value too."""
    left, right = node.children[:2]
    operator, value = operator_of(node), bare(right)
    if not (isinstance(left, Unary) and left.operator == "!" and operator in ORDERING | EQUALITY):
        return None
    if expression.part_at(left.start) != expression.part_at(left.end) or UNKNOWN_PART in expression.source(left):
        return None  # substitution-regroups judges a `!` before a macro
    if is_literal(value, str):
        effect = {"=?=": "is always false", "=!=": "is always true"}.get(operator, "is never true or false")
    elif operator in ("=?=", "=!=") and isinstance(value, Literal) and value.value is classad.UNDEFINED:
        effect = "means the opposite"
    elif operator in ORDERING and not is_test(value) and not is_test(left.operand):
        effect = f"compares true or false with {expression.quote(right)}"
    elif isinstance(value, Literal) and is_literal(value, int, float) and value.value not in (0, 1):
        effect = f"is never {'true' if operator in ('==', '=?=') else 'false'}"
    else:
        return None
    return Problem(
        f"{expression.quote(node)} {effect}: `!` takes only {expression.quote(left.operand)}, not the comparison",
        *expression.places(left.start),
        remedy=f"write !({' '.join(expression.text[left.operand.start : node.end].split())})",
    )


def _operands(expression: Expression, node: Node) -> Problem | None:
    left, right = node.children[:2]
    operator = operator_of(node)
    if operator in ORDERING and operator_of(left) in ORDERING:
        why = f"compares the truth of {expression.quote(left)} with {expression.quote(right)}"
        remedy = "write two comparisons, joined by &&"
    elif operator in ARITHMETIC and (is_literal(left, str) or is_literal(right, str)):
        why = f"gives `error`: `{operator}` takes no string, and binds more tightly than a comparison"
        remedy = "put each comparison in parentheses; join strings with strcat()"
    else:
        return None
    return Problem(f"{expression.quote(node)} {why}", *expression.places(left.end), remedy=remedy)
