"""What an expression in a job's ad can come to, when only some of the job's attributes are known."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from condor_lint.catalog import Version
from condor_lint.language import classad

_MOST_COMBINATIONS = 256


class Span(NamedTuple):
    """Whole numbers from `low` to `high`, either of which may be infinite."""

    low: float
    high: float


ANY_NUMBER = Span(-math.inf, math.inf)


@dataclass(frozen=True)
class JobExpression:
    """`known` maps the lower-case name of an attribute to its text. The methods raise classad.ParseError."""

    text: str
    version: Version
    known: Mapping[str, str]

    def numbers(self) -> frozenset[Span | None]:
        """The whole numbers that it may give; None stands for a result that is no number."""
        try:
            return self._numbers(classad.parse(self.text, self.version))
        except (classad.Undecidable, RecursionError):
            return frozenset({ANY_NUMBER})

    def holds(self) -> bool | None:
        """Whether it is true; None if that depends on the job."""
        try:
            return self._holds(classad.parse(self.text, self.version))
        except (classad.Undecidable, RecursionError):
            return None

    def _decided(self, node: classad.Node) -> classad.Result | None:
        if any(each.name.lower() not in self.known for each in classad.attributes(node)):
            return None
        try:
            return classad.evaluate(self.text[node.start : node.end], self.version, self.known, self.known)
        except classad.Undecidable:
            return None

    def _holds(self, node: classad.Node) -> bool | None:
        if isinstance(node, classad.Parenthesised):
            return self._holds(node.inner)
        if isinstance(node, classad.Binary) and node.operator in ("&&", "||"):
            decisive = node.operator == "||"
            sides = {self._holds(node.left), self._holds(node.right)}
            return decisive if decisive in sides else None if None in sides else not decisive
        result = self._decided(node)
        return None if result is None else isinstance(result, (int, float)) and result != 0

    def _numbers(self, node: classad.Node) -> frozenset[Span | None]:
        result = self._decided(node)
        if result is not None:
            whole = int(result) if isinstance(result, (int, float)) and math.isfinite(result) else None
            return frozenset({None if whole is None else Span(whole, whole)})
        function = node.name.lower() if isinstance(node, classad.Call) else ""
        parts = node.children
        if isinstance(node, classad.Parenthesised):
            return self._numbers(node.inner)
        if isinstance(node, classad.Ternary) or (function == "ifthenelse" and len(parts) == 3):
            holds = self._holds(parts[0])
            branches = parts[1:] if holds is None else (parts[1 if holds else 2],)
            return frozenset(span for branch in branches for span in self._numbers(branch))
        if function in ("min", "max") and len(parts) == 1 and isinstance(parts[0], classad.List):
            return self._extreme(function, parts[0].items)
        return frozenset({ANY_NUMBER})

    def _extreme(self, function: str, items: tuple[classad.Node, ...]) -> frozenset[Span | None]:
        pick = min if function == "min" else max
        choices = [[span or ANY_NUMBER for span in self._numbers(item)] for item in items]
        if math.prod(map(len, choices)) > _MOST_COMBINATIONS:
            return frozenset({ANY_NUMBER})
        return frozenset(
            Span(pick(span.low for span in spans), pick(span.high for span in spans)) for spans in product(*choices)
        )
