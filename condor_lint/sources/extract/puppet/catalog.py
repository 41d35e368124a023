"""Evaluates Puppet code for one host, and collects the resources that write files."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from condor_lint.sources.extract.puppet.hiera import Setting
from condor_lint.sources.extract.puppet.modules import Declared, Modules
from condor_lint.sources.extract.puppet.ruby import COMMON, ErbRenderer
from condor_lint.sources.extract.rendering.evaluation import Evaluator, Function, equal
from condor_lint.sources.extract.rendering.expressions import Node
from condor_lint.sources.extract.rendering.inline import inline
from condor_lint.sources.extract.rendering.sources import supplied
from condor_lint.sources.extract.rendering.values import (
    Budget,
    Place,
    Side,
    Text,
    Unknown,
    Unrenderable,
    Value,
    certain,
    joined,
    known,
)

_MAY_WRITE = re.compile(r"\b(file|file_line|concat|class|include|contain)\b|condor")
_WRITING = ("file", "file_line", "concat", "concat::fragment")


class Resource(NamedTuple):
    kind: str
    title: Value
    attributes: Mapping[str, Value]
    place: Place
    sides: tuple[Side, ...]


def _same(first: Value, second: Value) -> bool:
    """Puppet compares strings without regard to case."""
    first, second = known(first), known(second)
    return (
        first.lower() == second.lower() if isinstance(first, str) and isinstance(second, str) else equal(first, second)
    )


_FUNCTIONS: Mapping[str, Function] = {
    **COMMON,
    "==": _same,
    "!=": lambda first, second: not _same(first, second),
    "in": lambda part, whole: (
        known(part).lower() in known(whole).lower()
        if isinstance(whole, (str, Text))
        else any(_same(part, item) for item in certain(whole))
    ),
    "empty": lambda value: certain(value) in (None, "", [], {}),
    "pick": lambda *values: next(
        value for value in (*values, Unknown("it has no value")) if certain(value) not in (None, "")
    ),
    "String": lambda value: joined([value]),
    "Sensitive": lambda value: value,
}


class Catalog(Evaluator):
    FUNCTIONS = _FUNCTIONS

    def __init__(self, modules: Modules) -> None:
        self._given = supplied(modules.sources.scene.inputs.variables)
        super().__init__(modules.sources, Budget(), self._given)
        self.modules = modules
        self.resources: list[Resource] = []
        self.unparsed: list[Place] = []  # statements that were not understood, and may write files
        self.failures: dict[str, str] = {}  # the templates that could not be rendered, and why
        self._top: dict[str, Value] | None = None  # the top scope, once a class has hidden it
        self._class = ""
        self._undeclared: str | None = None
        self._scopes: dict[str, dict[str, Value]] = {}  # the variables of each class
        self._class_places: dict[str, Mapping[str, Value]] = {}
        self._declared: dict[str, list[tuple[Side, ...]]] = {}

    def declare(self, name: str, arguments: Mapping[str, Setting] | None = None) -> None:
        """A class is evaluated once, or once on each side of an undecided choice."""
        name, sides = name.lstrip(":").lower(), self.output.sides
        declared = self.modules.definition(name)
        if not declared or any(sides[: len(earlier)] == earlier for earlier in self._declared.get(name, ())):
            return
        self._declared.setdefault(name, []).append(sides)
        self.modules.reached.add(name)
        if parent := declared.signature.parent:
            self.declare(parent)
        self._enter(declared, arguments or {})

    def declare_at_defaults(self, name: str) -> None:
        """For a class that nothing declares. An empty default stands for a value that the site is to give."""
        self._undeclared = name
        self.declare(name)

    def _enter(self, declared: Declared, arguments: Mapping[str, Setting]) -> None:
        name, parameters, parent = declared.signature
        if self._class:
            self._scopes[self._class] = self.variables
        outer = self.variables, self.places, self._class, self._top
        self._top = self.variables if self._top is None else self._top
        self.variables = {**self._top, **self._scopes.get(parent, {}), "module_name": name.split("::")[0]}
        self.places, self._class = {}, name
        self._class_places[name] = self.places
        try:
            self._bind(parameters, arguments, name if declared.keyword == "class" else "")
            self.evaluate(declared.body)
            self._scopes[name] = self.variables
        finally:
            self.variables, self.places, self._class, self._top = outer

    def _bind(self, parameters: Mapping[str, Node | None], arguments: Mapping[str, Setting], owner: str) -> None:
        for name, setting in arguments.items():
            self.variables[name], self.places[name] = setting
        for name, default in parameters.items():
            if (key := f"{owner}::{name}") in self._given or name in self._given:
                self.variables[name], self.places[name] = self._given.get(key, self._given.get(name)), ()
            elif name not in arguments or (arguments[name][0] is None and default):
                fallback = self.traced(name, default) if default else None
                missing = Unknown(f"the parameter ${name} is not given"), ()
                found = self.modules.hiera.look_up(key, fallback) if owner else fallback or missing
                if owner == self._undeclared and (found[0] in (None, []) or str(found[0]) == ""):
                    found = Unknown(f"the parameter ${name} is left to whoever declares the class"), ()
                self.variables[name], self.places[name] = found

    def variable(self, name: str) -> Setting | None:
        owner, qualified, short = name.lstrip(":").rpartition("::")
        if qualified and owner != self._class:
            scope, places = self._scopes.get(owner, {}), self._class_places.get(owner, {})
        elif name.startswith("::") and not qualified and self._top is not None:
            scope, places = self._top, {}
        else:
            scope, places = self.variables, self.places
        return (scope[short], places.get(short, ())) if short in scope else None

    def on_variable(self, node: Node) -> Value:
        if not (found := self.variable(node.value)):
            return Unknown(f"the value of {self.quoted(node.place)} is not known")
        self.used += found[1]
        return found[0]

    def on_definition(self, node: Node) -> None:
        """`Modules` has taken it already."""

    def on_unparsed(self, node: Node) -> None:
        if _MAY_WRITE.search(self.texts[node.place.file], node.place.start, node.place.end):
            self.unparsed.append(node.place)

    def on_case(self, node: Node) -> Value:
        subject, *options = map(self.evaluate, node.children)
        return any(_same(subject, option) for option in options)

    def on_if(self, node: Node) -> Value:
        super().on_if(node)
        return self.on_opaque(node)  # its value as an expression

    def on_resource(self, node: Node) -> None:
        kind, attributes = node.value
        declared = None if kind in _WRITING or kind == "class" else self.modules.definition(kind)
        if not (declared or kind in _WRITING or kind == "class"):
            return
        titles = self.evaluate(node.children[0])
        settings = {name: self.traced(name, value) for name, value in attributes.items()}
        if "*" in settings:
            more, inputs = settings.pop("*")
            if isinstance(more, dict):
                settings.update({name: (value, inputs) for name, value in more.items()})
            elif target := declared or self.modules.definition(str(titles).lstrip(":")):
                settings = {
                    **dict.fromkeys(target.signature.parameters, (self.on_opaque(attributes["*"]), ())),
                    **settings,
                }
        for title in titles if isinstance(titles, list) else [titles]:
            if kind == "class":
                self.declare(known(title), settings)
            elif declared:
                self._enter(declared, {"title": (title, ()), "name": (title, ()), **settings})
            else:
                values = {name: value for name, (value, _) in settings.items()}
                self.resources.append(Resource(kind, title, values, node.place, self.output.sides))

    def on_call(self, node: Node) -> Value:
        name = node.value
        if name in ("include", "contain", "require"):
            for each in COMMON["flatten"](self.on_list(node)):
                self.declare(known(each))
            return None
        if name == "create_resources" and isinstance(kind := self.evaluate(node.children[0]), Text):
            if str(kind) in (*_WRITING, "class") or str(kind) in self.modules.definitions:
                self.unparsed.append(node.place)
            return None
        if name in ("lookup", "hiera"):
            key, *rest = node.children
            default = rest[-1] if len(rest) == (3 if name == "lookup" else 1) else None
            if rest and not default:
                return self.on_opaque(node)
            word = known(self.evaluate(key))
            value, inputs = self.modules.hiera.look_up(word, self.traced(word, default) if default else None)
            self.used += inputs
            return self.on_opaque(node) if len(rest) == 3 and isinstance(value, (list, dict)) else value
        if name == "template":
            return joined(self.erb(self._path(each, "templates")) for each in self.on_list(node))
        if name == "epp":
            return self.epp(
                self._path(self.evaluate(node.children[0]), "templates"), self._arguments(node.children[1:])
            )
        if name == "inline_template":
            return inline(self.evaluate(node.children[0]), node.place, self, lambda file, _: self.erb(file))
        if name == "inline_epp":
            template, arguments = self.evaluate(node.children[0]), self._arguments(node.children[1:])
            return inline(template, node.place, self, lambda file, _: self.epp(file, arguments))
        if name == "file":
            return self.modules.sources.whole(self._path(self.evaluate(node.children[0]), "files"))
        return super().on_call(node)

    def _path(self, name: Value, kind: str) -> str:
        if not (path := self.modules.path(known(name), kind)):
            raise LookupError
        return path

    def _arguments(self, nodes: tuple[Node, ...]) -> dict[str, Setting] | None:
        if not nodes:
            return {}
        if nodes[0].kind == "mapping":
            pairs = nodes[0].children
            return {
                (name := known(self.evaluate(key))): self.traced(name, value)
                for key, value in zip(pairs[::2], pairs[1::2])
            }
        table = self.evaluate(nodes[0])
        return {name: (value, ()) for name, value in table.items()} if isinstance(table, dict) else None

    def erb(self, path: str) -> Value:
        try:
            body = self.modules.template(path, epp=False)
            renderer = ErbRenderer(self.texts, self.budget, {})
            for node in body.walk():
                if node.kind == "variable" and node.value.startswith("@") and (found := self.variable(node.value[1:])):
                    renderer.variables[node.value], renderer.places[node.value] = found
            return renderer.render(body)
        except Unrenderable as error:
            self.failures[path] = str(error)
            return Unknown(f"{path.rpartition('/')[2]} cannot be rendered")

    def epp(self, path: str, arguments: Mapping[str, Setting] | None) -> Value:
        """With no `arguments`, they are unknown, and so the defaults of the template's parameters do not apply."""
        if self._class:
            self._scopes[self._class] = self.variables
        outer = self.variables, self.places, self._class
        self.variables, self.places, self._class = dict(self._top or self._given), {}, ""
        try:
            body = self.modules.template(path, epp=True)
            parameters: Mapping[str, Node | None] = next(
                (node.value for node in body.children if node.kind == "parameters"), {}
            )
            if arguments is not None:
                self._bind(parameters, arguments, "")
            return self.render(body)
        except Unrenderable as error:
            self.failures[path] = str(error)
            return Unknown(f"{path.rpartition('/')[2]} cannot be rendered")
        finally:
            self.variables, self.places, self._class = outer

    def on_parameters(self, node: Node) -> None:
        """`epp` has bound them already."""
