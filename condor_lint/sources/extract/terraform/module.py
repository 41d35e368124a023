"""Evaluates the expressions of one Terraform module. The attributes of resources are holes."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from condor_lint.sources.extract.rendering.evaluation import OPERATORS, Evaluator, Function
from condor_lint.sources.extract.rendering.expressions import Node
from condor_lint.sources.extract.rendering.sources import Sources, supplied
from condor_lint.sources.extract.rendering.values import (
    Budget,
    Text,
    Unknown,
    Value,
    as_bytes,
    certain,
    in_ascii,
    joined,
    known,
    listed,
    stripped,
)
from condor_lint.sources.extract.terraform.syntax import HclParser

_FUNCTIONS: Mapping[str, Function] = {
    **OPERATORS,
    "join": lambda separator, items: joined(listed(items), separator),
    "length": lambda value: len(value if isinstance(value, (list, dict)) else in_ascii(value)),
    "upper": lambda text: in_ascii(text).upper(),
    "lower": lambda text: in_ascii(text).lower(),
    "trimspace": stripped,
    "tostring": lambda value: joined([value]),
    "lookup": lambda table, key, fallback: certain(table).get(known(key), fallback),
}


class Module(Evaluator):
    FUNCTIONS = _FUNCTIONS

    def __init__(self, sources: Sources, folder: str, named: Mapping[str, Node]) -> None:
        """`named` has the expressions of `local.NAME` and `var.NAME`."""
        self.sources, self._named = sources, dict(named)
        self._given = supplied(sources.scene.inputs.variables)
        super().__init__(sources, Budget(), {"path": {"module": folder}, "var": self._given})
        self._folder = folder

    def truth(self, value: Value) -> bool | None:
        return value if isinstance(value, bool) else None

    def turns(self, items: Value, count: int) -> list[Sequence[Value]]:
        if isinstance(items, dict):
            return [(key, items[key])[-count:] for key in sorted(items)]
        return super().turns(items, count)

    def on_heredoc(self, node: Node) -> Text:
        return self.render(node.children[0])

    def on_string(self, node: Node) -> Value:
        """`"${x}"` is x itself, whatever its type."""
        return self.evaluate(node.children[0]) if len(node.children) == 1 else super().on_string(node)

    def on_attribute(self, node: Node) -> Value:
        (owner,) = node.children
        name = f"{owner.value}.{node.value}" if owner.kind == "variable" else ""
        if name in self._named and not (owner.value == "var" and node.value in self._given):
            definition = self._named.pop(name)  # so that one which refers to itself is unknown
            try:
                self.used.append((name, definition.place))
                return self.evaluate(definition)
            finally:
                self._named[name] = definition
        whole = self.evaluate(owner)
        if isinstance(whole, dict) and node.value in whole:
            return whole[node.value]
        return Unknown(f"the value of {self.quoted(node.place)} is not known")

    def template_path(self, call: Node) -> str | None:
        path = self.evaluate(call.children[0]) if call.children else None
        if not isinstance(path, Text) or any(piece.hole for piece in path.pieces):
            return None
        return os.path.normpath(os.path.join(self._folder, os.fsdecode(as_bytes(str(path).replace(self._folder, ".")))))

    def template(self, path: str, arguments: Node | None = None) -> Text:
        """What `templatefile` gives. The variables of condor-lint.toml outrank its arguments."""
        inner = Module(self.sources, self._folder, {})
        inner.budget, inner.variables = self.budget, {}
        pairs = arguments.children if arguments and arguments.kind == "mapping" else ()
        for key, value in zip(pairs[::2], pairs[1::2]):
            name = str(self.evaluate(key))
            inner.variables[name], inner.places[name] = self.traced(name, value)
        inner.variables.update(self._given)
        self.budget.step(len(self.sources[path]) // 40)
        return inner.render(HclParser(path, self.sources[path]).template())
