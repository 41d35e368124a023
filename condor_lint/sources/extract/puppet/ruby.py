"""Parses the plain Ruby of ERB tags, and evaluates it by a table of methods."""

from __future__ import annotations

import operator
import re
from collections.abc import Mapping, Sequence

from condor_lint.sources.extract.rendering.evaluation import OPERATORS, Evaluator, Function, equal, on_numbers
from condor_lint.sources.extract.rendering.expressions import Node, Parser
from condor_lint.sources.extract.rendering.values import (
    Text,
    Unknown,
    Value,
    certain,
    in_ascii,
    joined,
    known,
    listed,
    stripped,
)

_CHANGES_ITS_RECEIVER = re.compile(r"\w+!|<<|push|pop|shift|unshift|delete|concat|clear")


class RubyParser(Parser):
    BLANK = r"(?:[ \t\r]+|\\\n|#[^\n]*)*"
    CONSTANTS = {"true": True, "false": False, "nil": None}  # noqa: RUF012
    INTERPOLATION = r"#\{"

    def own_form(self, start: int) -> Node | None:
        if found := self.match(r"""scope(?:\.lookupvar\(|\[)\s*['"]([\w:]+)['"]\s*[)\]]"""):
            return self.node("variable", start, f"@{found[1]}")
        if self.match(r"not\b"):
            return self.node("call", start, "!", self._binary(2))
        if self.match(r"/(?:\\.|[^/\\\n])*/\w*|:\w+"):
            return self.node("opaque", start)
        return None

    def name(self, start: int) -> Node:
        name = self.need(r"@?[A-Za-z_]\w*(?:\?(?=\())?")[0]
        if self.match(r"\("):
            self.until(r"\)", self.expression)
            return self.node("opaque", start)
        return self.node("variable", start, name)

    def suffix(self, node: Node) -> Node | None:
        if self.sees(r"\.each\w*(?:\(\))?\s*(?:do\b|\{)") or not (found := self.match(r"\.(\w+[?!]?)")):
            return None
        arguments = self.until(r"\)", self.expression) if self.match(r"\(") else []
        if not arguments and self.sees("""['"]"""):
            arguments = [self.expression()]
        return self.node("call", node.place.start, found[1], node, *arguments)


def _add(first: Value, second: Value) -> Value:
    if isinstance(first, (str, Text)):
        return joined([first, second])
    return first + second if isinstance(first, list) else OPERATORS["+"](first, second)


def _flat(items: Value) -> list[Value]:
    return [part for item in listed(items) for part in (_flat(item) if isinstance(item, list) else [item])]


def _integer(value: Value) -> int:
    value = known(value)
    if isinstance(value, str) and not re.fullmatch(r"-?\d{1,18}", value):
        raise ValueError
    return int(value or 0)


def _item(whole: Value, key: Value) -> Value:
    return whole.get(known(key)) if isinstance(whole, dict) else OPERATORS["[]"](whole, key)


def _length(value: Value) -> int:
    return len(value if isinstance(value, (list, dict)) else in_ascii(value))


# Puppet's functions of the same names do the same.
COMMON: Mapping[str, Function] = {
    **OPERATORS,
    "[]": _item,
    "join": lambda items, separator=None: joined(_flat(items), separator),
    "flatten": _flat,
    "sort": lambda items: sorted(known(list(items.items()) if isinstance(items, dict) else [*items]), key=_first),
    "keys": lambda table: list(certain(table).keys()),
    "values": lambda table: list(certain(table).values()),
    "size": _length,
    "length": _length,
    "upcase": lambda text: in_ascii(text).upper(),
    "downcase": lambda text: in_ascii(text).lower(),
    "capitalize": lambda text: in_ascii(text).capitalize(),
    "strip": stripped,
}


def _first(item: Value) -> Value:
    return item[0] if isinstance(item, tuple) else item


class ErbRenderer(Evaluator):
    FUNCTIONS: Mapping[str, Function] = {  # type: ignore[misc]
        **COMMON,
        "+": _add,
        "/": on_numbers(lambda a, b: a / b if float in (type(a), type(b)) else a // b),
        "%": on_numbers(operator.mod),
        "to_s": lambda value: joined([value]),
        "to_i": _integer,
        "nil?": lambda value: not isinstance(value, Text) and certain(value) is None,
        "empty?": lambda value: _length(value) == 0,
        "any?": lambda items: any(item is not None and item is not False for item in known(_flat(items))),
        "include?": lambda whole, part: (
            known(part) in known(whole)
            if isinstance(whole, (str, Text))
            else any(equal(item, part) for item in certain(whole))
        ),
        "key?": lambda table, key: known(key) in certain(table).keys(),  # noqa: SIM118
        "has_key?": lambda table, key: known(key) in certain(table).keys(),  # noqa: SIM118
        "first": lambda items: listed(items)[0],
        "last": lambda items: listed(items)[-1],
        "pairs_with_index": lambda items: [(item, index) for index, item in enumerate(listed(items))],
    }

    def logical(self, value: Value) -> Value:
        return value

    def on_call(self, node: Node) -> Value:
        if _CHANGES_ITS_RECEIVER.fullmatch(node.value):
            self.on_forget(node)
        return super().on_call(node)

    def on_case(self, node: Node) -> Value:
        subject, *options = map(self.evaluate, node.children)
        return any(equal(subject, option) for option in options)

    def on_each(self, node: Node) -> None:
        source, body = node.children
        if any(each.kind == "leave" for each in body.walk()):
            node = node._replace(children=(Node("opaque", source.place), body))
        super().on_each(node)

    def on_leave(self, node: Node) -> None:
        """`next` or `break`, which has made the turns of its loop unknown."""

    def on_forget(self, node: Node) -> None:
        """Code that is not understood may change any variable that it names."""
        code = self.texts[node.place.file][node.place.start : node.place.end]
        for name in re.findall(r"@?[A-Za-z_]\w*", code):
            self.variables[name] = Unknown(f"{self.quoted(node.place)} is not evaluated")

    def turns(self, items: Value, count: int) -> list[Sequence[Value]]:
        if not isinstance(items, list):
            return super().turns(items, count)
        if count > 1 and not all(isinstance(item, (list, tuple)) and len(item) == count for item in items):
            raise TypeError
        return [item if count > 1 else [item] for item in items]
