"""Turns the flat row of a template's tags into a tree."""

from __future__ import annotations

from dataclasses import dataclass, field

from condor_lint.sources.extract.rendering.expressions import BadSyntax, Node
from condor_lint.sources.extract.rendering.values import Place


@dataclass
class _Open:
    head: Node  # with all its children but the bodies
    chained: bool  # an `elsif`, which the end of its `if` also ends
    bodies: list[list[Node]] = field(default_factory=lambda: [[]])


class Nesting:
    def __init__(self, whole: Place) -> None:
        self._whole = whole
        self._open = [_Open(Node("block", whole), False)]

    @property
    def head(self) -> Node:
        return self._open[-1].head

    def add(self, node: Node) -> None:
        self._open[-1].bodies[-1].append(node)

    def begin(self, head: Node, *, chained: bool = False) -> None:
        self._open.append(_Open(head, chained))

    def otherwise(self) -> None:
        if len(self._open) == 1 or len(self._open[-1].bodies) > 1:
            raise BadSyntax("an `else` belongs to no `if`")
        self._open[-1].bodies.append([])

    def end(self) -> None:
        """Adds the open node, with its body as a further child; an `if` always gets two."""
        if len(self._open) == 1:
            raise BadSyntax("it ends a block that it has not begun")
        ended = self._open.pop()
        bodies = [*ended.bodies, []][:2] if ended.head.kind == "if" else ended.bodies
        blocks = (Node("block", ended.head.place, None, tuple(body)) for body in bodies)
        self.add(ended.head._replace(children=(*ended.head.children, *blocks)))
        if ended.chained:
            self.end()

    def tree(self) -> Node:
        if len(self._open) > 1:
            raise BadSyntax("one of its blocks has no end")
        return Node("block", self._whole, None, tuple(self._open[0].bodies[0]))
