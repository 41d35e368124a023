"""Evaluates the trees of ERB, Puppet and Terraform with unknowns. Only the functions in a language's table can run."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import ClassVar

from condor_lint.sources.extract.rendering.expressions import Node
from condor_lint.sources.extract.rendering.output import Output
from condor_lint.sources.extract.rendering.values import (
    MISUSE,
    Budget,
    Input,
    NotKnown,
    Place,
    Table,
    Text,
    Unknown,
    Value,
    certain,
    joined,
    known,
    pieces_of,
    readable,
)

Function = Callable[..., Value]


def on_numbers(operation: Function) -> Function:
    def checked(*operands: Value) -> Value:
        if any(type(known(each)) not in (int, float) for each in operands):
            raise TypeError
        return operation(*operands)

    return checked


def equal(first: Value, second: Value) -> bool:
    return isinstance(first, bool) == isinstance(second, bool) and bool(known(first) == known(second))


def _item(whole: Value, key: Value) -> Value:
    if not isinstance(whole := certain(whole), (list, dict)):
        raise TypeError
    return whole[known(key)]


OPERATORS: Mapping[str, Function] = {
    "==": equal,
    "!=": lambda first, second: not equal(first, second),
    "[]": _item,
    "<": on_numbers(operator.lt),
    "<=": on_numbers(operator.le),
    ">": on_numbers(operator.gt),
    ">=": on_numbers(operator.ge),
    "+": on_numbers(operator.add),
    "-": on_numbers(operator.sub),
    "*": on_numbers(operator.mul),
    "negate": on_numbers(operator.neg),
}


def merged(outcomes: Sequence[Mapping[str, Value]], why: str) -> dict[str, Value]:
    """The variables after a choice: those on which its sides differ are unknown."""
    names = {name: None for outcome in outcomes for name in outcome}
    absent = object()
    return {
        name: first if all(each.get(name, absent) is first for each in outcomes) else Unknown(why)
        for name in names
        for first in [outcomes[0].get(name)]
    }


class Evaluator:
    FUNCTIONS: ClassVar[Mapping[str, Function]]

    def __init__(self, texts: dict[str, str], budget: Budget, variables: Mapping[str, Value]) -> None:
        self.texts, self.budget = texts, budget
        self.variables = dict(variables)
        self.output = Output(budget)
        self.places: dict[str, tuple[Input, ...]] = {}  # where each variable got its value
        self.used: list[Input] = []  # the same, for those that the current statement has read

    def render(self, body: Node) -> Text:
        outer, self.output = self.output, Output(self.budget)
        try:
            self.evaluate(body)
            return self.output.text()
        finally:
            self.output = outer

    def evaluate(self, node: Node) -> Value:
        self.budget.step()
        try:
            return getattr(self, f"on_{node.kind}")(node)
        except NotKnown as error:
            return Unknown(str(error))
        except MISUSE:
            return self.on_opaque(node)

    def quoted(self, place: Place) -> str:
        return f"`{readable(self.texts[place.file][place.start : place.end])}`"

    def truth(self, value: Value) -> bool | None:
        """As in Ruby and Puppet, where an empty string and zero are true."""
        return None if isinstance(value, Unknown) else value is not None and value is not False

    def either(self, why: str, tag: Place, sides: Iterable[Callable[[], object]], *, loop: bool = False) -> None:
        before, outcomes = self.variables, []

        def attempt(side: Callable[[], object]) -> None:
            self.budget.step(len(before) // 8)
            self.variables = dict(before)
            side()
            outcomes.append(self.variables)

        self.output.undecided(why, tag, [partial(attempt, side) for side in sides], loop=loop)
        self.variables = merged(outcomes, why)

    def on_opaque(self, node: Node) -> Value:
        return Unknown(f"{self.quoted(node.place)} is not evaluated")

    def on_constant(self, node: Node) -> Value:
        return node.value

    def on_variable(self, node: Node) -> Value:
        if node.value in self.variables:
            self.used += self.places.get(node.value, ())
            return self.variables[node.value]
        return Unknown(f"the value of {self.quoted(node.place)} is not known")

    def on_list(self, node: Node) -> Value:
        return self.budget.made([self.evaluate(child) for child in node.children])

    def on_mapping(self, node: Node) -> Value:
        """The children are keys and values in turn."""
        items = self.on_list(node)
        return dict(zip(map(known, items[::2]), items[1::2]))

    def on_string(self, node: Node) -> Value:
        pieces = (
            piece if piece.place else piece._replace(place=child.place)
            for child in node.children
            for piece in pieces_of(self.evaluate(child))
        )
        return self.budget.made(joined([Text(tuple(pieces))]))

    def on_choice(self, node: Node) -> Value:
        test, first, second = node.children
        value = self.evaluate(test)
        if (truth := self.truth(value)) is None:
            return value if isinstance(value, Unknown) else self.on_opaque(node)
        return self.evaluate(first if truth else second)

    def on_call(self, node: Node) -> Value:
        """An operator, a function, or a method, whose receiver is its first argument."""
        if node.value in ("&&", "||"):
            first = self.evaluate(node.children[0])
            if (truth := self.truth(first)) is not None:
                return self.logical(first if truth == (node.value == "||") else self.evaluate(node.children[1]))
            return first if isinstance(first, Unknown) else self.on_opaque(node)
        arguments = [self.evaluate(child) for child in node.children]
        if node.value == "!":
            return self.on_opaque(node) if (truth := self.truth(arguments[0])) is None else not truth
        return self.budget.made(self.FUNCTIONS[node.value](*arguments))

    def logical(self, value: Value) -> Value:
        """The result of `and` or `or`, given the operand that settled it."""
        return value if (truth := self.truth(value)) is None else truth

    def on_block(self, node: Node) -> None:
        for child in node.children:
            self.evaluate(child)

    def on_print(self, node: Node) -> None:
        self.used = []
        self.output.write(self.evaluate(node.children[0]), node.place, self.used)

    def on_assign(self, node: Node) -> None:
        self.variables[node.value], self.places[node.value] = self.traced(node.value, node.children[0])

    def traced(self, name: str, node: Node) -> tuple[Value, tuple[Input, ...]]:
        """The value that an expression gives a variable, and the places that it came from."""
        self.used = []
        value = self.evaluate(node)
        return value, tuple(self.used[:3]) or ((name, node.place),)

    def on_if(self, node: Node) -> None:
        test, first, second = node.children
        if (truth := self.truth(self.evaluate(test))) is not None:
            self.evaluate(first if truth else second)
        else:
            why = f"it depends on {self.quoted(test.place)}"
            self.either(why, test.place, [partial(self.evaluate, side) for side in (first, second)])

    def on_each(self, node: Node) -> None:
        """The value is the names of the loop's variables. A loop over an unknown is one undecided turn."""
        source, body = node.children
        names, outer = node.value, dict(self.variables)

        def turn(values: Sequence[Value]) -> None:
            self.budget.step(len(outer) // 8)
            self.variables.update(zip(names, values))
            self.evaluate(body)

        self.used = []
        items = self.evaluate(source)
        origin, outer_places = tuple(self.used[:3]), dict(self.places)
        self.places.update(dict.fromkeys(names, origin))
        try:
            turns = self.turns(items, len(names))
        except MISUSE:
            why = f"it depends on {self.quoted(source.place)}"
            assigned = {each.value for each in body.walk() if each.kind == "assign"}
            self.variables.update(dict.fromkeys(assigned & outer.keys(), Unknown(why)))
            self.either(why, source.place, [lambda: turn([Unknown(why)] * len(names)), lambda: None], loop=True)
        else:
            tables = (items, *(outer.get(each.value) for each in source.walk() if each.kind == "variable"))
            keys = next((each.places for each in tables if isinstance(each, Table)), {})  # also after `.sort`
            for values in turns:
                entry = keys.get(values[0]) if isinstance(values[0], str) else None
                self.places.update(dict.fromkeys(names, (entry,) if entry else origin))
                turn(values)
        self.places.update({name: outer_places.get(name, ()) for name in names})
        self.variables = {name: value if name in names else self.variables[name] for name, value in outer.items()}

    def turns(self, items: Value, count: int) -> list[Sequence[Value]]:
        """The values of a loop's `count` variables in each turn: the item, or its key or index and the item."""
        if not isinstance(items, (list, dict)) or count not in (1, 2):
            raise TypeError
        if isinstance(items, dict):
            return [[list(pair)] if count == 1 else pair for pair in items.items()]
        return [pair[-count:] for pair in enumerate(items)]
