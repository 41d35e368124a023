"""Evaluates the Go templates of one chart with unknowns."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from condor_lint.sources.extract.helm.functions import FUNCTIONS, is_true, printed
from condor_lint.sources.extract.helm.syntax import GoParser
from condor_lint.sources.extract.rendering.evaluation import Evaluator
from condor_lint.sources.extract.rendering.expressions import Node
from condor_lint.sources.extract.rendering.inline import inline
from condor_lint.sources.extract.rendering.sources import Sources
from condor_lint.sources.extract.rendering.values import (
    MISUSE,
    Budget,
    NotKnown,
    Piece,
    Table,
    Text,
    Unknown,
    Unrenderable,
    Value,
    certain,
    known,
)
from condor_lint.sources.tree.disk import Entry, is_within

_DEEPEST_INCLUDE = 20
_CHANGE_THEIR_FIRST_ARGUMENT = ("set", "unset", "merge", "mustMerge", "mergeOverwrite", "mustMergeOverwrite")


class _Leave(Exception):
    """`break` or `continue`."""


@dataclass(frozen=True)
class ChartFiles:
    """Helm's `.Files`."""

    folder: str


class Files(dict[str, Value]):
    """What `.Files.Glob` gives: the content of each file, by its path in the chart."""


class ChartRenderer(Evaluator):
    FUNCTIONS = FUNCTIONS

    def __init__(self, sources: Sources, budget: Budget, *, decides: bool = True) -> None:
        """Unless it `decides`, it takes both sides of every `if`, even where the values choose one."""
        super().__init__(sources, budget, {})
        self.sources, self.decides = sources, decides
        self.definitions: dict[str, Node] = {}
        self._spoilt: dict[int, Value] = {}  # the mappings that a function has changed, by their identity
        self._depth = self._loop_sides = 0

    def define(self, name: str, tree: Node) -> None:
        self.definitions[name] = tree
        self.definitions.update({node.value: node.children[0] for node in tree.children if node.kind == "define"})

    def include(self, body: Node, dot: Value) -> Text:
        if self._depth >= _DEEPEST_INCLUDE:
            raise Unrenderable(f"its templates include each other more than {_DEEPEST_INCLUDE} deep")
        outer = self.variables, self.used
        self.variables, self._depth = {".": dot, "$": dot}, self._depth + 1
        try:
            return self.render(body)
        except _Leave:
            raise Unrenderable("a `break` or `continue` stands outside a loop") from None
        finally:
            (self.variables, self.used), self._depth = outer, self._depth - 1

    def evaluate(self, node: Node) -> Value:
        value = super().evaluate(node)
        return Unknown("the chart changes its values as it is rendered") if id(value) in self._spoilt else value

    def truth(self, value: Value) -> bool | None:
        try:
            return is_true(value)
        except NotKnown:
            return None

    def on_text(self, node: Node) -> None:
        self.output.write(Text((Piece(node.value, node.place),)), node.place)

    def on_define(self, node: Node) -> None:
        """`define` has taken it already."""

    def on_block(self, node: Node) -> None:
        """A variable that a block declares ends with the block."""
        hidden: dict[str, Value] = {}
        try:
            for child in node.children:
                if child.kind == "assign" and child.value[1] and child.value[0] in self.variables:
                    hidden.setdefault(child.value[0], self.variables[child.value[0]])
                self.evaluate(child)
        finally:
            self.variables.update(hidden)

    def on_print(self, node: Node) -> None:
        self.used = []
        value = self.evaluate(node.children[0])
        if value is None and not self.sources.scene.inputs.values_files:
            value = Unknown(f"the chart leaves {self.quoted(node.children[0].place)} to be set at installation")
        self.output.write(printed(value), node.place, self.used)

    def on_assign(self, node: Node) -> Value:
        name = node.value[0]
        self.variables[name], self.places[name] = self.traced(name, node.children[0])
        return self.variables[name]

    def on_template(self, node: Node) -> None:
        dot = self.evaluate(node.children[0]) if node.children else None
        body = self.definitions.get(node.value)
        self.output.write(self.include(body, dot) if body else self.on_opaque(node), node.place)

    def on_field(self, node: Node) -> Value:
        whole = self.evaluate(node.children[0])
        if isinstance(whole, Files):
            return self._as_config(whole) if node.value == "AsConfig" else self.on_opaque(node)
        if not isinstance(whole, dict):
            return Unknown(f"the value of {self.quoted(node.place)} is not known")
        if isinstance(whole, Table) and node.value in whole.places:
            self.used.append(whole.places[node.value])
        return whole.get(node.value)

    def on_if(self, node: Node) -> None:
        """Also `with`."""
        test, first, second = node.children
        self.used = []
        value, inputs = self.evaluate(test), tuple(self.used)
        truth = self.truth(value)

        def taken() -> None:
            dot, places = self.variables["."], self.places.get(".", ())
            if node.value == "with":
                self.variables["."] = self.on_opaque(test) if truth is False else value
                self.places["."] = inputs
            try:
                self.evaluate(first)
            finally:
                self.variables["."], self.places["."] = dot, places

        if truth is None or not self.decides:
            self.either(f"it depends on {self.quoted(test.place)}", test.place, [taken, lambda: self.evaluate(second)])
        elif truth:
            taken()
        else:
            self.evaluate(second)

    def on_range(self, node: Node) -> None:
        source, body, *otherwise = node.children
        self.used = []
        items, inputs = self.evaluate(source), tuple(self.used)
        names = [".", *reversed(node.value)]  # the last of its variables takes the item, and the one before it the key
        outer = {name: self.variables[name] for name in names if name in self.variables}
        outer_places, outer_sides = dict(self.places), self._loop_sides

        def turn(key: Value, item: Value) -> bool:
            self.variables.update(zip(names, (item, item, key)))
            own = (items.places[key],) if isinstance(items, Table) and key in items.places else inputs
            self.places.update(dict.fromkeys(names, own))
            self._loop_sides = len(self.output.sides)
            try:
                self.evaluate(body)
            except _Leave as leave:
                return str(leave) == "continue"
            finally:
                self.variables.update(outer)
                self.places, self._loop_sides = dict(outer_places), outer_sides
            return True

        def no_turn() -> None:
            for block in otherwise:
                self.evaluate(block)

        try:
            turns = _turns(items)
        except MISUSE:
            turns = None
        if turns is None or not (turns or self.decides):
            unknown = Unknown(f"it depends on {self.quoted(source.place)}")
            self.either(unknown.why, source.place, [lambda: turn(unknown, unknown), no_turn], loop=True)
        elif turns:
            all(turn(*each) for each in turns)
        else:
            no_turn()

    def on_leave(self, node: Node) -> None:
        if len(self.output.sides) == self._loop_sides:
            raise _Leave(node.value)
        if self.decides:
            raise Unrenderable(f"whether it takes a `{node.value}` cannot be decided")

    def on_call(self, node: Node) -> Value:
        if node.value in ("and", "or"):
            return self._logical(node)
        arguments = [self.evaluate(child) for child in node.children]
        if node.value == "include":
            return self.include(self.definitions[known(arguments[0])], arguments[1])
        if node.value == "tpl":
            template, dot = arguments
            return inline(template, node.place, self, lambda *file: self.include(GoParser(*file).template(), dot))
        if node.value in _CHANGE_THEIR_FIRST_ARGUMENT and isinstance(arguments[0], dict):
            self._spoilt[id(arguments[0])] = arguments[0]
            return "" if node.value == "unset" else self.on_opaque(node)
        if node.value in ("index", "get") and isinstance(table := arguments[0], Table):
            self.used += [table.places[key] for key in known(arguments[1:2]) if key in table.places]
        result = self.FUNCTIONS[node.value](*arguments)
        return self.budget.made(result)

    def _logical(self, node: Node) -> Value:
        value = None
        for child in node.children:
            if is_true(value := self.evaluate(child)) == (node.value == "or"):
                break
        return value

    def on_method(self, node: Node) -> Value:
        files, argument = (self.evaluate(child) for child in node.children)
        if node.value == "Glob":
            paths = [os.path.relpath(path, files.folder) for path in self.sources.scene.survey.walk(files.folder)]
            self.budget.step(len(paths))
            return Files({path: self._file(files, path) for path in paths if _matches(path, known(argument))})
        content = self._file(files, known(argument))
        if node.value == "Lines":
            return known(content).removesuffix("\n").split("\n") if str(content) else []
        return content if node.value == "Get" else self.on_opaque(node)

    def _file(self, files: ChartFiles, name: str) -> Value:
        path = os.path.normpath(os.path.join(files.folder, name))
        if not is_within(path, files.folder) or is_within(path, f"{files.folder}/templates"):
            return ""
        if self.sources.scene.tree.entry(path) is not Entry.FILE:
            return Unknown(f"the chart has no file {name}")
        return self.budget.made(self.sources.whole(path))

    def _as_config(self, files: Mapping[str, Value]) -> Value:
        return self.FUNCTIONS["toYaml"]({os.path.basename(path): text for path, text in files.items()})


def _matches(path: str, pattern: str) -> bool:
    if "{" in pattern:
        raise ValueError
    return fnmatchcase(path, pattern) and ("**" in pattern or path.count("/") == pattern.count("/"))


def _turns(items: Value) -> list[tuple[Value, Value]]:
    if isinstance(items := certain(items), dict):
        return [(key, items[key]) for key in sorted(items)]
    if items is not None and not isinstance(items, list):
        raise TypeError
    return list(enumerate(items or ()))
