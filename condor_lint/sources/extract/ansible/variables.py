"""Ansible's variables. They are kept as YAML and rendered when used, with the variables of the task that uses them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Union

from condor_lint.language.document import Definition
from condor_lint.sources.extract import yaml_nodes
from condor_lint.sources.extract.ansible.project import Project, scalar_pieces
from condor_lint.sources.extract.jinja.expressions import Lookup
from condor_lint.sources.extract.jinja.rendering import evaluate
from condor_lint.sources.extract.jinja.values import Budget, NotRendered, Unknown, joined, traced
from condor_lint.sources.extract.yaml_nodes import Node, Scalar, Tagged


@dataclass(frozen=True, eq=False)
class Known:
    """A variable that needs no rendering, such as a loop's item or a fact that a task has set."""

    value: Any
    definitions: tuple[Definition, ...] = ()


@dataclass(frozen=True)
class Unseen:
    """Stands, under the name UNSEEN, for variables that could not be read."""

    why: str


UNSEEN = ""
Variable = Union[Node, Known, Unseen]
Layer = Mapping[str, Variable]


def layer_of(project: Project, files: Iterable[str]) -> dict[str, Variable]:
    layer: dict[str, Variable] = {}
    for path in files:
        node = project.yaml(path)
        layer.update(node.members() if node else {})
        if path in project.unreadable:
            layer[UNSEEN] = Unseen(f"it may be set in {path.rpartition('/')[2]}, and {project.unreadable[path]}")
    return layer


def definition_at(node: Node, name: str) -> Definition:
    return Definition(name, node.file.name, node.line, node.first - node.file.text.rfind("\n", 0, node.first))


def _is_from_the_host(name: str) -> bool:
    return name.startswith(("ansible_", "facter_", "ohai_", "inventory_", "role_", "play_", "playbook_", "template_"))


class Variables:
    """What one task sees. The layers are in Ansible's order of precedence, lowest first."""

    def __init__(
        self,
        project: Project,
        layers: Sequence[Layer],
        read: set[str],
        *,
        merges: bool = False,
        outer: Budget | None = None,
    ) -> None:
        self.project, self.layers, self.budget = project, layers, Budget(outer=outer)
        self._read = read  # collects the name of every variable that is asked for
        self._merges = merges  # hash_behaviour = merge
        self._values: dict[str, tuple[Any, tuple[Definition, ...]]] = {}

    def lookup(self, name: str) -> tuple[Any, tuple[Definition, ...]]:
        if name not in self._values:
            self._read.add(name)
            self._values[name] = Unknown(f"{name} is defined by itself"), ()
            try:
                self._values[name] = self._resolved(name)
            except NotRendered:
                del self._values[name]
                raise
        return self._values[name]

    def _resolved(self, name: str) -> tuple[Any, tuple[Definition, ...]]:
        found = [layer[name] for layer in self.layers if name in layer]
        if not found or isinstance(last := found[-1], Unseen):
            return self._missing(name), ()
        if isinstance(last, Known):
            return last.value, last.definitions
        if self._merges and isinstance(last, yaml_nodes.Mapping) and len(found) > 1:
            return Unknown(f"hash_behaviour merges the {len(found)} values of {name}", defined=True), ()
        return self.value(last, name), (definition_at(last, name),)

    def _missing(self, name: str) -> Unknown:
        if _is_from_the_host(name) or name in ("vars", "omit", "environment"):
            return Unknown(f"{name} is only known when the play runs")
        for layer in self.layers:
            if isinstance(unseen := layer.get(UNSEEN), Unseen):
                return Unknown(f"{name} was not found ({unseen.why})")
        return Unknown(f"nothing in the repository sets {name}", defined=False)

    def value(self, node: Node, name: str = "") -> Any:
        """Raises NotRendered. With a name, the value remembers its line."""
        return self.project.memory.recall((node, name), self.lookup, partial(self._rendered, node, name))

    def _rendered(self, node: Node, name: str, lookup: Lookup) -> Any:
        self.budget.spend()
        place = (definition_at(node, name),) if name else ()
        if isinstance(node, yaml_nodes.Sequence):
            return [self._rendered(each, name, lookup) for each in node.items]
        if isinstance(node, yaml_nodes.Mapping):
            part = partial(self._rendered, name=name, lookup=lookup)
            return {part(key): part(node.entries[text]) for text, key in node.keys.items()}
        if isinstance(node, Tagged):
            if node.tag == "!unsafe" and isinstance(node.content, Scalar):
                return traced(joined(scalar_pieces(node.content)), place)
            return Unknown(f"{name or 'it'} is a {node.tag} value", defined=True)
        if not isinstance(node.value, str):
            return traced(node.value, place)
        if not any(mark in node.text for mark in ("{{", "{%", "{#")):
            return traced(joined(scalar_pieces(node)), place)
        try:
            template = self.project.scalar_template(node)
        except NotRendered as error:
            return Unknown(f"{name or 'a value'} cannot be read: {error}")
        value = evaluate(template, lookup, self.budget)
        return Unknown(value.why) if isinstance(value, Unknown) and value.defined is False else traced(value, place)

    def guess(self, node: Node | None, name: str = "") -> Any:
        """As `value`, but what is past the limits is unknown."""
        try:
            return node and self.value(node, name)
        except NotRendered as error:
            return Unknown(str(error))

    def condition(self, node: Node) -> Any:
        """A `when`. Unknown unless it is clearly true or false."""
        if not isinstance(node, Scalar) or not isinstance(node.value, str) or "{{" in node.text:
            value = True if isinstance(node, Scalar) and node.value is None else self.guess(node)
            return Unknown("its condition is made by a template") if isinstance(value, str) else value
        try:
            template = self.project.scalar_template(node, bare=True)
            value = self.project.memory.recall(template, self.lookup, partial(evaluate, template, budget=self.budget))
        except NotRendered as error:
            return Unknown(str(error))
        if isinstance(value, str) and value.lower() in ("false", "no"):
            return Unknown(f"versions of Ansible differ on whether the text {value} is true")
        return value
