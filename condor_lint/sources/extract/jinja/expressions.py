"""Evaluates Jinja expressions. Whatever depends on an unknown is unknown, and so is whatever would fail."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, ItemsView, Iterator, KeysView, Sequence, ValuesView
from dataclasses import dataclass
from functools import partial
from typing import Any

import regex
from jinja2 import TemplateError, Undefined, nodes

from condor_lint.language.document import Definition
from condor_lint.sources.extract.jinja import filters
from condor_lint.sources.extract.jinja.parsing import Template
from condor_lint.sources.extract.jinja.pieces import Piece
from condor_lint.sources.extract.jinja.values import Budget, NotRendered, Table, Unknown, joined, limit_size, truth

Lookup = Callable[[str], tuple[Any, tuple[Definition, ...]]]  # a variable's value, and where it is set
_FAILURES = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError, TemplateError)
_CHANGING = frozenset(
    ("append", "clear", "extend", "insert", "pop", "popitem", "remove", "reverse", "setdefault", "sort", "update")
)
_FUNCTIONS: dict[str, filters.Function] = {"range": filters.bounded_range, "dict": dict, "namespace": dict}


@dataclass(frozen=True, eq=False)
class Macro:
    call: Callable[[list[Any], dict[str, Any]], Any]


class Evaluator:
    def __init__(self, template: Template, lookup: Lookup, budget: Budget) -> None:
        self.template, self.lookup, self.budget = template, lookup, budget
        self.scope: ChainMap[str, Any] = ChainMap()
        self.used: list[Definition] = []  # the variables that the current tag has read
        self.undecided = 0  # how many undecided branches enclose the current tag

    def value(self, node: nodes.Node) -> Any:
        self.budget.spend()
        kind = "binary" if isinstance(node, nodes.BinExpr) else type(node).__name__.lower()
        if (method := getattr(self, f"_on_{kind}", None)) is None:
            return Unknown("it uses a part of Jinja that is not evaluated")
        try:
            result = method(node)
        except (*_FAILURES, regex.error):
            return Unknown("it cannot be worked out from the values that it is given")
        except TimeoutError:
            raise NotRendered("a regular expression in it takes too long") from None
        self.used.extend(reversed(getattr(result, "definitions", ())))
        return result

    def printed(self, value: Any, tag: Piece) -> list[Piece]:
        """The text of a value, as it stands at a tag."""
        if inner := getattr(value, "pieces", ()):
            self.budget.spend(sum(1 + len(piece.text) // 5000 for piece in inner))
            return [self._moved(piece, tag) for piece in inner]
        if unknown := self.budget.inspect(value):
            return [tag.unknown(f"{tag.text} is not known, because {unknown.why}")]
        pieces = tag.saying(filters.as_text(value))
        self.budget.spend(len(pieces))
        return pieces

    @staticmethod
    def _moved(piece: Piece, tag: Piece) -> Piece:
        definitions = tuple(dict.fromkeys(piece.definitions + tag.definitions))
        moved = tag._replace(text=piece.text, hole=piece.hole, definitions=definitions, inner=piece)
        return moved.doubted(piece.doubt, piece.arms)

    def change(self, name: str, changed: Callable[[Any], Any]) -> None:
        """Gives a list or namespace a new value in the scope that holds it, since values are never altered."""
        old = self.scope[name] if name in self.scope else self.lookup(name)[0]
        holder = next((each for each in self.scope.maps if name in each), self.scope.maps[-1])
        holder[name] = Unknown(f"{name} is changed in a way that cannot be followed", defined=True)
        if isinstance(old, (list, dict)) and not self.undecided:
            holder[name] = self._sized(changed(old))

    def _sized(self, value: Any) -> Any:
        if isinstance(value, Undefined):
            return Unknown("the list is empty", defined=False)
        value = list(value) if isinstance(value, (Iterator, ItemsView, KeysView, ValuesView)) else value
        self.budget.inspect(value)
        return value

    def _apply(self, function: filters.Function, *arguments: Any, **keywords: Any) -> Any:
        if function in filters.MATCHING:
            function = partial(self.budget.matching, function)
        return self.budget.inspect([arguments, keywords]) or self._sized(function(*arguments, **keywords))

    def _concatenated(self, values: Sequence[Any], node: nodes.Node) -> Any:
        tag = self.template.tag(node)
        pieces = [piece for each in values for piece in self.printed("None" if each is None else each, tag)]
        limit_size(sum(len(piece.text) for piece in pieces))
        return joined(pieces)

    def _arguments(self, node: nodes.Call | nodes.Filter | nodes.Test) -> tuple[list[Any], dict[str, Any]]:
        if node.dyn_args or node.dyn_kwargs:
            raise ValueError("unpacked arguments")
        keywords: list[Any] = node.kwargs
        return [self.value(each) for each in node.args], {each.key: self.value(each.value) for each in keywords}

    def _on_const(self, node: nodes.Const) -> Any:
        return node.value

    def _on_name(self, node: nodes.Name) -> Any:
        if node.name in self.scope:
            return self.scope[node.name]
        value, definitions = self.lookup(node.name)
        self.used.extend(definitions)
        return value

    def _on_list(self, node: nodes.List | nodes.Tuple) -> Any:
        return self._sized([self.value(each) for each in node.items])

    def _on_tuple(self, node: nodes.Tuple) -> Any:
        return tuple(self._on_list(node))

    def _on_dict(self, node: nodes.Dict) -> Any:
        entries = {self.value(pair.key): self.value(pair.value) for pair in node.items}
        return self.budget.inspect(list(entries)) or self._sized(entries)

    def _on_getattr(self, node: nodes.Getattr) -> Any:
        return self._entry(self.value(node.node), node.attr)

    def _on_getitem(self, node: nodes.Getitem) -> Any:
        holder = self.value(node.node)
        if not isinstance(node.arg, nodes.Slice):
            return self._entry(holder, self.value(node.arg))
        bounds = (each and self.value(each) for each in (node.arg.start, node.arg.stop, node.arg.step))
        return self._apply(lambda items, *limits: items[slice(*limits)], holder, *bounds)

    def _entry(self, holder: Any, key: Any) -> Any:
        if isinstance(holder, Unknown):
            return Unknown(holder.why, defined=False if holder.defined is False else None)
        if isinstance(key, Unknown):
            return Unknown(key.why)
        if isinstance(holder, Table):
            return holder.entry(key)
        try:
            return holder[key]
        except (LookupError, TypeError):
            return Unknown(f"there is no entry {str(key)[:40]}", defined=False)

    def _on_condexpr(self, node: nodes.CondExpr) -> Any:
        condition = self.value(node.test)
        if truth(condition) is None:
            self.undecided += 1
            for side in filter(None, (node.expr1, node.expr2)):
                self.value(side)  # it may append to a list
            self.undecided -= 1
            return Unknown(condition.why)
        chosen = node.expr1 if truth(condition) else node.expr2
        return "" if chosen is None else self.value(chosen)

    def _on_binary(self, node: nodes.BinExpr) -> Any:
        left = self.value(node.left)
        if node.operator in ("and", "or"):
            decisive = node.operator == "or"
            if truth(left) is not None:
                return left if truth(left) is decisive else self.value(node.right)
            return Unknown(left.why, truth=decisive if truth(self.value(node.right)) is decisive else None)
        right = self.value(node.right)
        if node.operator == "+" and isinstance(left, list) and isinstance(right, list):
            return self._sized(left + right)
        if node.operator == "+" and all(isinstance(each, (str, Unknown)) for each in (left, right)):
            is_text = isinstance(left, str) or isinstance(right, str)
            return self._concatenated((left, right), node) if is_text else Unknown(left.why)
        return self._apply(filters.OPERATORS[node.operator], left, right)

    def _on_not(self, node: nodes.Not) -> Any:
        value = self.value(node.node)
        return Unknown(value.why) if truth(value) is None else not truth(value)

    def _on_neg(self, node: nodes.Neg) -> Any:
        return self._apply(lambda number: -number, self.value(node.node))

    def _on_concat(self, node: nodes.Concat) -> Any:
        return self._concatenated([self.value(each) for each in node.nodes], node)

    def _on_compare(self, node: nodes.Compare) -> Any:
        left = self.value(node.expr)
        for operand in node.ops:
            right = self.value(operand.expr)
            if (result := self._compared(operand.op, left, right)) is not True:
                return result
            left = right
        return True

    def _compared(self, operator: str, left: Any, right: Any) -> Any:
        if operator in ("in", "notin") and isinstance(right, (list, dict)):
            self.budget.spend(len(right) // 200)
            if isinstance(left, str) and left in right:  # whatever else it holds
                return operator == "in"
            if isinstance(left, str) and Unknown not in set(map(type, right)):  # quick for a group of many hosts
                return operator == "notin"
            right = list(right)
        return self._apply(filters.OPERATORS[operator], left, right)

    def _on_test(self, node: nodes.Test) -> Any:
        return self._test(node.name, self.value(node.node), *self._arguments(node))

    def _test(self, name: str, value: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
        name = name.removeprefix("ansible.builtin.")
        if name in ("defined", "undefined"):
            defined = value.defined if isinstance(value, Unknown) else True
            return Unknown(value.why) if defined is None else defined is (name == "defined")
        if name not in filters.TESTS:
            return Unknown(f"the test {name} is not evaluated")
        return self._apply(filters.TESTS[name], value, *arguments, **keywords)

    def _on_filter(self, node: nodes.Filter) -> Any:
        value = self.scope[""] if node.node is None else self.value(node.node)  # "" is the body of a filter block
        return self._filter(node, node.name, value, *self._arguments(node))

    def _filter(self, node: nodes.Node, name: str, value: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        name = name.removeprefix("ansible.builtin.")
        if name in ("default", "d"):
            return _default(value, *arguments, **keywords)
        if isinstance(value, Unknown):
            return "#" if name == "comment" and not arguments and not keywords else Unknown(value.why)
        if name == "map":
            return self._sized([self._mapped(node, each, arguments, keywords) for each in value])
        if name in ("select", "reject", "selectattr", "rejectattr"):
            return self._selected(name, value, arguments)
        if name == "join" and isinstance(value, list) and not keywords:
            separator = arguments[0] if arguments else ""
            limit_size(len(value) * len(str(separator)))
            return self._concatenated([part for each in value for part in (separator, each)][1:], node)
        if name not in filters.FILTERS:
            return Unknown(f"the filter {name} is not evaluated")
        if name in filters.STRUCTURAL and not any(
            isinstance(each, Unknown) for each in (*arguments, *keywords.values())
        ):
            return self._sized(filters.FILTERS[name](value, *arguments, **keywords))
        return self._apply(filters.FILTERS[name], value, *arguments, **keywords)

    def _path(self, value: Any, path: Any) -> Any:
        for key in path.split(".") if isinstance(path, str) else (path,):
            self.budget.spend()
            value = self._entry(value, int(key) if isinstance(key, str) and key.isdigit() else key)
        return value

    def _mapped(self, node: nodes.Node, item: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        if "attribute" in keywords:
            found = self._path(item, keywords["attribute"])
            return _default(found, keywords["default"]) if "default" in keywords else found
        if arguments[0] == "extract":
            found = self._entry(arguments[1], item)
            for key in filters.flatten(arguments[2:]):
                found = self._entry(found, key)
            return found
        return self._filter(node, arguments[0], item, arguments[1:], keywords)

    def _selected(self, name: str, items: Any, arguments: list[Any]) -> Any:
        by_attribute = name.endswith("attr")
        test, *rest = arguments[by_attribute:] or ["truthy"]
        kept = []
        for item in items:
            passes = self._test(test, self._path(item, arguments[0]) if by_attribute else item, rest, {})
            if isinstance(passes, Unknown):
                return passes
            kept += [item] if passes is name.startswith("select") else []
        return kept

    def _on_call(self, node: nodes.Call) -> Any:
        arguments, keywords = self._arguments(node)
        if isinstance(node.node, nodes.Getattr):
            return self._method(node.node, arguments, keywords)
        name = getattr(node.node, "name", "")
        if isinstance(macro := self.scope.get(name), Macro):
            return macro.call(arguments, keywords)
        if name in _FUNCTIONS:
            return self._apply(_FUNCTIONS[name], *arguments, **keywords)
        return Unknown("lookups are not run" if name in ("lookup", "query", "q") else f"{name}() is not evaluated")

    def _method(self, node: nodes.Getattr, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        holder, name = self.value(node.node), node.attr
        if isinstance(holder, dict) and isinstance(macro := holder.get(name), Macro):
            return macro.call(arguments, keywords)
        if name in _CHANGING and (root := node.find(nodes.Name)):
            self.change(root.name, lambda old: _changed(old, name if root is node.node else "", arguments, keywords))
            if name in ("append", "extend", "update"):
                return None
        elif isinstance(holder, (dict, Table)) and name == "get":
            return _default(self._entry(holder, arguments[0]), (*arguments, None)[1])
        elif isinstance(holder, dict) and name in ("items", "keys", "values"):
            return self._sized(getattr(holder, name)())
        elif isinstance(holder, str) and name in filters.TEXT_METHODS:
            return self._apply(filters.TEXT_METHODS[name], holder, *arguments, **keywords)
        return Unknown(holder.why if isinstance(holder, Unknown) else f"the method {name} is not evaluated")


def _default(value: Any, default_value: Any = "", boolean: bool = False) -> Any:
    if isinstance(value, Unknown):
        return (
            default_value if value.defined is False else value if value.defined and not boolean else Unknown(value.why)
        )
    return default_value if boolean and not value else value


def _changed(old: Any, method: str, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    if method not in ("append", "extend", "update"):
        return Unknown("it is changed in a way that cannot be followed", defined=True)
    new = old.copy()
    getattr(new, method)(*arguments, **keywords)
    return new
