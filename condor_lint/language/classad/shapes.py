"""What the form of a node tells about its value, without any ad."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.language.classad.nodes import Binary, Call, Elvis, Literal, Node, Parenthesised, Ternary, Unary

ARITHMETIC = frozenset({"+", "-", "*", "/", "%"})
ORDERING = frozenset({"<", "<=", ">", ">="})
EQUALITY = frozenset({"==", "!=", "=?=", "=!="})
LOGICAL = frozenset({"&&", "||"})
_PREDICATES = ("is", "regexpmember", "stringlistmember", "stringlistimember", "member")


def bare(node: Node) -> Node:
    """The node without its parentheses."""
    while isinstance(node, Parenthesised):
        node = node.inner
    return node


def operator_of(node: Node) -> str:
    """Empty for anything but a binary operation."""
    return node.operator if isinstance(node, Binary) else ""


def is_literal(node: Node, *kinds: type) -> bool:
    node = bare(node)
    return isinstance(node, Literal) and type(node.value) in kinds


def is_constant(node: Node, value: bool) -> bool:
    node = bare(node)
    return isinstance(node, Literal) and node.value is value


def is_test(node: Node) -> bool:
    """Whether it gives true or false, if it gives anything."""
    node = bare(node)
    if isinstance(node, Call):
        return node.name.lower() == "regexp" or node.name.lower().startswith(_PREDICATES)
    if isinstance(node, Unary):
        return node.operator == "!"
    return operator_of(node) in ORDERING | EQUALITY | LOGICAL or is_literal(node, bool)


def answers(node: Node) -> Iterator[Node]:
    """The nodes whose value is taken for true or false when this one's is: operands of logic, and branches."""
    pending = [node]
    while pending:
        node = bare(pending.pop())
        if isinstance(node, Ternary) or (isinstance(node, Call) and node.name.lower() == "ifthenelse"):
            pending += reversed(node.children[1:])
        elif isinstance(node, Elvis) or operator_of(node) in LOGICAL:
            pending += reversed(node.children)
        elif isinstance(node, Unary) and node.operator == "!":
            pending.append(node.operand)
        else:
            yield node


def operands(node: Node, operator: str) -> Iterator[Node]:
    """The terms of a chain such as `a || (b || c)`; the node itself if it is no such chain."""
    pending = [node]
    while pending:
        node = bare(pending.pop())
        if isinstance(node, Binary) and node.operator == operator:
            pending += (node.right, node.left)
        else:
            yield node
