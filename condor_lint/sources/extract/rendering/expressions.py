"""Parses the expressions that Ruby, Puppet and Terraform have in common. Each language adds its own forms."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import ClassVar, NamedTuple, TypeVar

from condor_lint.sources.extract.rendering.values import Piece, Place, Text, Unrenderable, Value

Item = TypeVar("Item")

_LEVELS = (
    r"\|\||or\b",
    r"&&|and\b",
    r"==|!=|=~|!~",
    r"<<(?![|-])|<=|>=|<(?![<|~-])|>|in\b",
    r"\+(?![=>])|-(?![=>%])",
    r"[*/]|%(?!>)",
)
_MOST_ATTEMPTS = 1_000_000  # at matching a token: enough for some thousands of lines
_SPELLINGS = {"or": "||", "and": "&&"}


class Node(NamedTuple):
    """An expression or a statement. The evaluator has a method for each kind, which says what the children are."""

    kind: str
    place: Place
    value: Value = None
    children: tuple[Node, ...] = ()

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)


class BadSyntax(Unrenderable):
    pass


class _BadSyntaxAt(BadSyntax):
    """Its arguments are a text and an offset. Most are recovered from, so the line is counted only for a message."""

    def __str__(self) -> str:
        text, offset = self.args
        line = text.count("\n", 0, offset) + 1
        return f"the syntax at line {line} is not understood"


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII | re.DOTALL)


class Parser:
    BLANK: ClassVar[str] = r"(?:\s+|#[^\n]*|/\*.*?(?:\*/|\Z))*"
    CONSTANTS: ClassVar[Mapping[str, Value]] = {"true": True, "false": False}
    ESCAPES: ClassVar[Mapping[str, str]] = {"n": "\n", "t": "\t", "r": "\r", '"': '"', "\\": "\\"}
    INTERPOLATION: ClassVar[str]  # what starts one in a string

    def __init__(self, file: str, text: str, start: int = 0, end: int | None = None) -> None:
        self.file, self.text, self.at = file, text, start
        self.end = len(text) if end is None else end
        self._attempts = 0

    def match(self, pattern: str) -> re.Match[str] | None:
        """Takes the pattern if it stands right here."""
        self._attempts += 1
        if self._attempts > _MOST_ATTEMPTS:
            raise Unrenderable("it has too much code to parse quickly")
        if found := compiled(pattern).match(self.text, self.at, self.end):
            self.at = found.end()
        return found

    def take(self, pattern: str) -> re.Match[str] | None:
        """As `match`, after any space and comments."""
        before = self.at
        self.match(self.BLANK)
        if not (found := self.match(pattern)):
            self.at = before
        return found

    def sees(self, pattern: str) -> bool:
        before = self.at
        found = self.take(pattern)
        self.at = before
        return found is not None

    def need(self, pattern: str) -> re.Match[str]:
        if found := self.take(pattern):
            return found
        self.match(self.BLANK)
        raise self.failure()

    def failure(self) -> BadSyntax:
        return _BadSyntaxAt(self.text, self.at)

    def node(self, kind: str, start: int, value: Value = None, *children: Node) -> Node:
        return Node(kind, Place(self.file, start, self.at), value, children)

    def literal(self, start: int, end: int, text: str | None = None) -> Node:
        place = Place(self.file, start, end)
        return Node("constant", place, Text((Piece(self.text[start:end] if text is None else text, place),)))

    def until(self, closing: str, item: Callable[[], Item]) -> list[Item]:
        items = []
        while not self.take(closing):
            items.append(item())
            self.take(",")
        return items

    def expression(self) -> Node:
        test = self._binary(0)
        if not self.take(r"\?"):
            return test
        first = self.expression()
        self.need(":")
        return self.node("choice", test.place.start, None, test, first, self.expression())

    def _binary(self, level: int) -> Node:
        if level == len(_LEVELS):
            return self._unary()
        left = self._binary(level + 1)
        while found := self.take(_LEVELS[level]):
            right = self._binary(level + 1)
            left = self.node("call", left.place.start, _SPELLINGS.get(found[0], found[0]), left, right)
        return left

    def _unary(self) -> Node:
        self.match(self.BLANK)
        start = self.at
        if found := self.match("[!-]"):
            return self.node("call", start, "!" if found[0] == "!" else "negate", self._unary())
        node = self._primary(start)
        while True:
            if self.match(r"\["):
                node = self.node("call", start, "[]", node, *self.until(r"\]", self.subscript))
            elif longer := self.suffix(node):
                node = longer
            else:
                return node

    def _primary(self, start: int) -> Node:
        if special := self.own_form(start):
            return special
        if found := self.match(r"(?:0|[1-9]\d{0,17})(\.\d+)?(?!\w)"):
            return self.node("constant", start, float(found[0]) if found[1] else int(found[0]))
        if self.match(r"\d\w*"):
            return self.node("opaque", start)
        if self.match(r"\("):
            inner = self.expression()
            self.need(r"\)")
            return inner
        if self.match(r"\["):
            return self.node("list", start, None, *self.until(r"\]", self.expression))
        if self.match(r"\{"):
            return self.node("mapping", start, None, *(part for pair in self.until(r"\}", self.pair) for part in pair))
        if self.match('"'):
            return self.string(start, '"')
        if self.match("'"):
            return self._single_quoted(start)
        if found := self.match(rf"(?:{'|'.join(self.CONSTANTS)})\b"):
            return self.node("constant", start, self.CONSTANTS[found[0]])
        return self.name(start)

    def _single_quoted(self, start: int) -> Node:
        parts = []
        while not self.match("'"):
            if not (found := self.match(r"\\([\\'])|[^\\']+|\\")):
                raise self.failure()
            parts.append(self.literal(*found.span(), found[1]))
        return self.node("string", start, None, *parts)

    def string(self, start: int, closing: str) -> Node:
        parts = []
        while not self.match(closing):
            if found := self.match(r"\\(.)"):
                meaning = self.ESCAPES.get(found[1])
                parts.append(self.literal(*found.span(), meaning) if meaning else self.node("opaque", found.start()))
            elif found := self.match(self.INTERPOLATION):
                parts.append(self.interpolation(found)._replace(place=Place(self.file, found.start(), self.at)))
            elif found := self.match(rf"(?:(?!{closing}|{self.INTERPOLATION})[^\\])+"):
                parts.append(self.literal(*found.span()))
            else:
                raise self.failure()
        return self.node("string", start, None, *parts)

    def interpolation(self, opening: re.Match[str]) -> Node:
        inner = self.expression()
        self.need(r"\}")
        return inner

    def pair(self) -> tuple[Node, Node]:
        word = self.take(r"([\w-]+)\s*(?=[=:])(?!::)")
        key = self.literal(*word.span(1)) if word else self.expression()
        self.need("=>|=|:")
        return key, self.expression()

    def subscript(self) -> Node:
        return self.expression()

    def own_form(self, start: int) -> Node | None:
        """An operand that only this language has."""
        raise NotImplementedError

    def name(self, start: int) -> Node:
        """A variable or a call."""
        raise NotImplementedError

    def suffix(self, node: Node) -> Node | None:
        """The node with the attribute or method call that follows it, if there is one."""
        raise NotImplementedError
