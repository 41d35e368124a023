"""Renders a template's statements. Every arm of a branch that cannot be decided is rendered, and marked."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from jinja2 import nodes

from condor_lint.language.document import Arm
from condor_lint.sources.extract.jinja.expressions import Evaluator, Lookup, Macro
from condor_lint.sources.extract.jinja.parsing import Template
from condor_lint.sources.extract.jinja.pieces import Piece, text_of
from condor_lint.sources.extract.jinja.values import (
    MAX_ITEMS,
    Budget,
    NotRendered,
    Unknown,
    joined,
    limit_size,
    traced,
    truth,
)

Loader = Callable[[str], "Template | None"]


def render(template: Template, lookup: Lookup, budget: Budget, load: Loader = lambda _: None) -> list[Piece]:
    """Raises NotRendered."""
    return _Renderer(template, lookup, budget, load).whole()


def evaluate(template: Template, lookup: Lookup, budget: Budget) -> Any:
    """The value of a variable. As in Ansible, one that prints a single thing has that thing's type."""
    renderer = _Renderer(template, lookup, budget, lambda _: None)
    pieces = renderer.whole()
    if len(renderer.outputs) == 1 and not any(piece.doubt for piece in pieces):
        value = renderer.outputs[0]
        is_text = isinstance(value, str) or (isinstance(value, Unknown) and bool(value.pieces))
        if not is_text and not any(piece.literal and piece.text != "\n" for piece in pieces):
            return traced(value, tuple(reversed(renderer.used)))
    return joined(pieces)


class _Renderer(Evaluator):
    def __init__(self, template: Template, lookup: Lookup, budget: Budget, load: Loader) -> None:
        super().__init__(template, lookup, budget)
        self.load = load
        self.outputs: list[Any] = []
        self._size = self._choices = 0

    def whole(self) -> list[Piece]:
        try:
            with self.budget:
                return self._block(self.template.body)
        except RecursionError:
            raise NotRendered("it is nested too deeply") from None

    def _block(self, body: Sequence[nodes.Node]) -> list[Piece]:
        pieces: list[Piece] = []
        self.budget.spend()
        for node in body:
            if (method := getattr(self, f"_do_{type(node).__name__.lower()}", None)) is None:
                raise NotRendered(f"it uses {self.template.tag(node).text}, which is not evaluated")
            pieces += method(node) or ()
        return pieces

    @contextmanager
    def _within(self, scope: ChainMap[str, Any]) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        try:
            yield
        finally:
            self.scope = outer

    def _undecided(self, body: Sequence[nodes.Node], doubt: str, arm: Arm) -> list[Piece]:
        self.undecided += 1
        pieces = self._block(body)
        self.undecided -= 1
        self.budget.spend(len(pieces))
        return [piece.doubted(doubt, (arm,)) for piece in pieces]

    def _do_output(self, node: nodes.Output) -> list[Piece]:
        pieces = []
        for each in node.nodes:
            if isinstance(each, nodes.TemplateData):
                new = self.template.literal(each)
                self.budget.spend(len(new))
            else:
                self.used = []
                self.outputs.append(self.value(each))
                definitions = tuple(dict.fromkeys(reversed(self.used)))[:4]
                new = self.printed(self.outputs[-1], self.template.tag(each)._replace(definitions=definitions))
            self._size += sum(len(piece.text) for piece in new)
            limit_size(self._size)
            pieces += new
        return pieces

    def _do_if(self, node: nodes.If) -> list[Piece]:
        tests, bodies, last, doubt = [], [], node.else_, ""
        for branch in (node, *node.elif_):
            condition = self.value(branch.test)
            if truth(condition):
                last = branch.body
                break
            if truth(condition) is None:
                tests.append(branch.test)
                bodies.append(branch.body)
                doubt = doubt or f"{self.template.tag(branch).text} cannot be decided, because {condition.why}"
        if not tests:
            return self._block(last)
        pieces, before, outcomes = [], dict(self.scope.maps[0]), []
        for body, arm in zip((*bodies, last), self._arms(tests)):
            self.budget.spend(len(before) // 8 + len(arm.choice) // 50)
            pieces += self._undecided(body, doubt, arm)
            outcomes.append(dict(self.scope.maps[0]))
            self.scope.maps[0].clear()
            self.scope.maps[0].update(before)
        for name in {name for outcome in outcomes for name in outcome}:
            if any(name not in before or outcome[name] is not before[name] for outcome in outcomes):
                self.scope[name] = Unknown(f"{name} is set in a branch that cannot be decided")
        return pieces

    def _arms(self, tests: list[nodes.Node]) -> list[Arm]:
        """Branches on the same outside variables are one choice, so that they are taken together."""
        numbers = list(range(len(tests) + 1))
        if len(tests) == 1 and isinstance(tests[0], nodes.Not):
            tests, numbers = [tests[0].node], [1, 0]
        names = (each for test in tests for each in (test, *test.find_all(nodes.Name)) if isinstance(each, nodes.Name))
        choice = self._new_choice(tests[0]) if any(each.name in self.scope for each in names) else repr(tests)
        return [Arm(choice, number, len(numbers)) for number in numbers]

    def _new_choice(self, node: nodes.Node) -> str:
        self._choices += 1
        tag = self.template.tag(node)
        return f"{tag.source.file}:{tag.start}:{self._choices}"

    def _do_for(self, node: nodes.For) -> list[Piece]:
        items = self.value(node.iter)
        if not isinstance(items, (list, tuple, dict, str)) or node.recursive:
            return self._unknown_loop(node, items.why if isinstance(items, Unknown) else "it is not given a list")
        if len(items) > MAX_ITEMS:
            raise NotRendered(f"it has a loop of more than {MAX_ITEMS:,} rounds")
        kept: list[Any] = []
        for item in items:
            with self._within(self.scope.new_child()):
                self._bind(node.target, item)
                passes: Any = True if node.test is None else self.value(node.test)
            if truth(passes) is None:
                return self._unknown_loop(node, passes.why)
            kept += [item] if truth(passes) else []
        pieces = []
        for index, item in enumerate(kept):
            left = len(kept) - index
            loop: dict[str, Any] = {
                "index": index + 1,
                "index0": index,
                "revindex": left,
                "revindex0": left - 1,
                "length": len(kept),
            }
            loop |= {"first": index == 0, "last": left == 1}
            loop |= ({"previtem": kept[index - 1]} if index else {}) | (
                {"nextitem": kept[index + 1]} if left > 1 else {}
            )
            with self._within(self.scope.new_child({"loop": loop})):
                self._bind(node.target, item)
                pieces += self._block(node.body)
        return pieces if kept else self._block(node.else_)

    def _unknown_loop(self, node: nodes.For, why: str) -> list[Piece]:
        tag, choice = self.template.tag(node), self._new_choice(node)
        doubt = f"{tag.text} cannot be followed, because {why}"
        with self._within(self.scope.new_child({"loop": Unknown(why)})):
            self._bind(node.target, Unknown(why))
            pieces = self._undecided(node.body, doubt, Arm(choice, 0, 2))
        text = text_of(pieces).rstrip(" \t")
        if text and "\n" not in text:
            return [tag.unknown(doubt)]
        if text.endswith("\\\n"):  # each round adds to one statement
            return [tag.unknown(doubt), *tag.saying(" \\\n")]
        before = tag.source.content[tag.source.content.rfind(b"\n", 0, tag.start) + 1 : tag.start]
        if text and b"=" in before and text.count("\n") == 1 and text.endswith("\n"):
            return [tag.unknown(doubt), *tag.saying("\n")]
        return pieces + self._undecided(node.else_, doubt, Arm(choice, 1, 2))

    def _bind(self, target: nodes.Node, value: Any) -> None:
        if isinstance(target, nodes.Name):
            self.scope[target.name] = value
        elif isinstance(target, nodes.NSRef):
            self.change(target.name, lambda old: {**old, target.attr: value} if isinstance(old, dict) else old)
        elif isinstance(target, nodes.Tuple):
            fits = isinstance(value, (list, tuple)) and len(value) == len(target.items)
            unknown = Unknown(value.why if isinstance(value, Unknown) else "it cannot be unpacked")
            for index, each in enumerate(target.items):
                self._bind(each, value[index] if fits else unknown)

    def _do_assign(self, node: nodes.Assign) -> None:
        self.used = []
        value = self.value(node.node)
        self._bind(node.target, traced(value, tuple(dict.fromkeys(reversed(self.used)))[:4]))

    def _captured(self, body: Sequence[nodes.Node], filter_: nodes.Filter | None) -> Any:
        with self._within(self.scope.new_child()):
            self.scope[""] = joined(self._block(body))
            return self.value(filter_) if filter_ else self.scope[""]

    def _do_assignblock(self, node: nodes.AssignBlock) -> None:
        self._bind(node.target, self._captured(node.body, node.filter))

    def _do_filterblock(self, node: nodes.FilterBlock) -> list[Piece]:
        value, tag = self._captured(node.body, node.filter), self.template.tag(node)
        return self.printed(value, tag) + (tag.saying("\n") if isinstance(value, Unknown) else [])

    def _do_exprstmt(self, node: nodes.ExprStmt) -> None:
        self.value(node.node)

    def _do_block(self, node: nodes.Block) -> list[Piece]:
        with self._within(self.scope.new_child()):
            return self._block(node.body)

    def _do_with(self, node: nodes.With) -> list[Piece]:
        values = [self.value(each) for each in node.values]
        with self._within(self.scope.new_child()):
            for target, value in zip(node.targets, values):
                self._bind(target, value)
            return self._block(node.body)

    def _do_macro(self, node: nodes.Macro) -> None:
        scope, names = self.scope, [each.name for each in node.args]

        def call(arguments: list[Any], keywords: dict[str, Any]) -> Any:
            with self.budget, self._within(scope.new_child()):
                self.scope.update({name: Unknown(f"{name} is not given", defined=False) for name in names})
                self.scope.update(zip(reversed(names), map(self.value, reversed(node.defaults))))
                self.scope.update(zip(names, arguments), **keywords)
                return joined(self._block(node.body))

        self.scope[node.name] = Macro(call)

    def _other(self, name: nodes.Expr) -> _Renderer | None:
        path = self.value(name)
        template = self.load(path) if isinstance(path, str) else None
        return _Renderer(template, self.lookup, self.budget, self.load) if template else None

    def _do_include(self, node: nodes.Include) -> list[Piece]:
        tag = self.template.tag(node)
        if (other := self._other(node.template)) is None:
            return [tag.unknown(f"{tag.text} is not known, because its file was not found"), *tag.saying("\n")]
        other.scope, other.undecided = self.scope.new_child(), self.undecided
        return self.printed(joined(other.whole()), tag)

    def _exports(self, name: nodes.Expr) -> Any:
        if (other := self._other(name)) is None:
            return Unknown("the template that it imports was not found")
        other.whole()
        return dict(other.scope)

    def _do_import(self, node: nodes.Import) -> None:
        self.scope[node.target] = self._exports(node.template)

    def _do_fromimport(self, node: nodes.FromImport) -> None:
        exports = self._exports(node.template)
        for each in node.names:
            name, alias = (each, each) if isinstance(each, str) else each
            self.scope[alias] = self._entry(exports, name)
