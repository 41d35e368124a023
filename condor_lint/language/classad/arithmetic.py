"""Literals and integer arithmetic, which most knobs hold and which are not worth loading the bindings for."""

from __future__ import annotations

from condor_lint.language.classad.nodes import Binary, Literal, Node, Parenthesised, Unary, walk
from condor_lint.language.classad.results import LONG_MAX, LONG_MIN, Scalar
from condor_lint.language.classad.shapes import bare


def fold(tree: Node) -> Scalar | None:
    """The value, or None if it takes more than this to tell."""
    tree = bare(tree)
    if isinstance(tree, Literal):
        return tree.value
    stack: list[int] = []
    for node in reversed(list(walk(tree))):
        value: int | None = None
        if isinstance(node, Literal) and type(node.value) is int:
            value = node.value
        elif isinstance(node, Parenthesised):
            value = stack.pop()
        elif isinstance(node, Unary):
            value = _apply(node.operator, 0, stack.pop())
        elif isinstance(node, Binary):
            value = _apply(node.operator, stack.pop(), stack.pop())
        if value is None or not LONG_MIN <= value <= LONG_MAX:
            return None
        stack.append(value)
    return stack.pop()


def _apply(operator: str, left: int, right: int) -> int | None:
    if operator == "+":
        return left + right
    if operator == "-":
        return left - right
    if operator == "*":
        return left * right
    if operator in ("/", "%") and right:
        quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)  # C rounds towards zero
        return quotient if operator == "/" else left - quotient * right
    return None
