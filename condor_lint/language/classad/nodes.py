"""The tree of an expression. `text[node.start : node.end]` is a node's source.

A chain of thousands of terms is a tree as deep as it is long, so nodes compare by identity, and code that visits them
uses `walk` rather than recursion.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from condor_lint.language.classad.errors import ParseError
from condor_lint.language.classad.results import Scalar

_LEVELS = ("||", "&&", "|", "^", "&", "== != =?= =!=", "< <= > >=", "<< >> >>>", "+ -", "* / %")
CONDITIONAL_PRECEDENCE = 0
BINARY_PRECEDENCE = {operator: level for level, row in enumerate(_LEVELS, 1) for operator in row.split()}
UNARY_PRECEDENCE = len(_LEVELS) + 1
TIGHT_ELVIS_PRECEDENCE = UNARY_PRECEDENCE + 1
OPERAND_PRECEDENCE = TIGHT_ELVIS_PRECEDENCE + 1


@dataclass(frozen=True, eq=False)
class Node:
    start: int
    end: int

    @property
    def children(self) -> tuple[Node, ...]:
        return ()


@dataclass(frozen=True, eq=False)
class Literal(Node):
    value: Scalar  # the sign of -5 is part of the literal, as in HTCondor's lexer


@dataclass(frozen=True, eq=False)
class Attribute(Node):
    name: str  # as written
    scope: str | None = None  # "MY", "TARGET", or "." for the outermost ad


@dataclass(frozen=True, eq=False)
class Unary(Node):
    operator: str
    operand: Node

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.operand,)


@dataclass(frozen=True, eq=False)
class Binary(Node):
    operator: str  # `is` and `isnt` are given as =?= and =!=
    left: Node
    right: Node

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.left, self.right)


@dataclass(frozen=True, eq=False)
class Ternary(Node):
    condition: Node
    if_true: Node
    if_false: Node

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.condition, self.if_true, self.if_false)


@dataclass(frozen=True, eq=False)
class Elvis(Node):
    """`left ?: right`"""

    left: Node
    right: Node
    tight: bool  # whether it bound more tightly than the other operators, as from 23.10.1, or less
    discarded: ParseError | None = None  # the error in `left ? BROKEN : right`, which HTCondor took for this

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.left, self.right)


@dataclass(frozen=True, eq=False)
class Call(Node):
    name: str
    arguments: tuple[Node, ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return self.arguments


@dataclass(frozen=True, eq=False)
class Parenthesised(Node):
    inner: Node

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.inner,)


@dataclass(frozen=True, eq=False)
class List(Node):
    items: tuple[Node, ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return self.items


@dataclass(frozen=True, eq=False)
class Record(Node):
    """`[name = value; ...]`"""

    fields: tuple[tuple[str, Node], ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return tuple(value for _, value in self.fields)


@dataclass(frozen=True, eq=False)
class Select(Node):
    """`base.name`, where the base is neither MY nor TARGET."""

    base: Node
    name: str

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.base,)


@dataclass(frozen=True, eq=False)
class Subscript(Node):
    base: Node
    index: Node

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.base, self.index)


def walk(node: Node) -> Iterator[Node]:
    """Every node, parents before their children, left to right."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.children))


def attributes(node: Node) -> tuple[Attribute, ...]:
    """Every reference to an attribute, in the order of the text."""
    return tuple(each for each in walk(node) if isinstance(each, Attribute))


def precedence(node: Node) -> int:
    """How tightly the node holds together: 0 for `a ? b : c`, 1 for `||`, and most for a plain operand."""
    if isinstance(node, Binary):
        return BINARY_PRECEDENCE[node.operator]
    if isinstance(node, Elvis):
        return TIGHT_ELVIS_PRECEDENCE if node.tight else CONDITIONAL_PRECEDENCE
    if isinstance(node, Ternary):
        return CONDITIONAL_PRECEDENCE
    return UNARY_PRECEDENCE if isinstance(node, Unary) else OPERAND_PRECEDENCE
