"""Rewrites an expression and its two ads as one ad that means the same to the bindings as they did to the daemon.

The bindings read new-ClassAd syntax of their own release, and how they resolve MY, TARGET and bare names changes once
htcondor2 is imported. So strings are escaped again, grouping is spelt out, and references are resolved here. The same
pass refuses what must not be evaluated, and what would exhaust the time, the memory or the stack of native code.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from condor_lint.catalog import Version, is_later
from condor_lint.language.classad import nodes
from condor_lint.language.classad.errors import ParseError, Undecidable
from condor_lint.language.classad.functions import (
    REGISTERED,
    WHY_NOT_EVALUATED,
    is_function,
    membership_allows_undefined,
)
from condor_lint.language.classad.nodes import OPERAND_PRECEDENCE, Node
from condor_lint.language.classad.parser import parse
from condor_lint.language.classad.results import Scalar, unparse
from condor_lint.language.records import UNKNOWN_PART

RESULT = "_result"
MAX_COST = 5_000_000
MAX_HEIGHT = 1000
_GROUP = 64  # terms of a || or && chain to a pair of parentheses
_OTHER = {"MY": "TARGET", "TARGET": "MY"}
_WHOLE_ADS = frozenset({"my", "target", "self", "parent", "root", "toplevel"})
_MULTIPLYING = frozenset({"join", "regexps", "replace", "replaceall"})  # the result can outgrow the arguments
_RESERVED = frozenset({"true", "false", "undefined", "error", "is", "isnt"})


class Translation(NamedTuple):
    ad: str  # its attribute RESULT is the expression
    needs_htcondor: bool


class _Piece(NamedTuple):
    text: str
    cost: int = 1  # bounds the steps that evaluation takes and the length of any string that it makes
    height: int = 1  # bounds the depth of native recursion
    precedence: int = OPERAND_PRECEDENCE

    def at_least(self, precedence: int) -> str:
        return self.text if self.precedence >= precedence else f"({self.text})"


@dataclass(frozen=True)
class _Scope:
    """An ad or a record: what its attributes are, and the pieces of those that were reached (None while under way)."""

    side: str  # "MY" or "TARGET"
    fields: Mapping[str, Node] = field(default_factory=dict)
    parent: _Scope | None = None
    pieces: dict[str, _Piece | None] = field(default_factory=dict)


def parse_known(text: str, version: Version) -> Node:
    """An unknown part could be any text at all, so not even a syntax error next to it is certain."""
    if UNKNOWN_PART in text:
        raise Undecidable("part of the expression is unknown")
    return parse(text, version)


def translate(
    tree: Node, version: Version, my: Mapping[str, str], target: Mapping[str, str], now: int | None
) -> Translation:
    translator = _Translator(version, {"MY": _by_lower_name(my), "TARGET": _by_lower_name(target)}, now)
    try:
        result = translator.piece(tree, translator.scopes["MY"])
    except RecursionError:
        raise Undecidable("the expression is nested too deeply to evaluate") from None
    fields = [
        f"{_name(f'_{side}_{name}')} = {piece.text}"
        for side, scope in translator.scopes.items()
        for name, piece in scope.pieces.items()
        if piece
    ]
    return Translation("[" + "; ".join([*fields, f"{RESULT} = {result.text}"]) + "]", translator.needs_htcondor)


def _by_lower_name(ad: Mapping[str, str]) -> dict[str, str]:
    return {name.lower(): text for name, text in ad.items()}


class _Translator:
    def __init__(self, version: Version, ads: Mapping[str, Mapping[str, str]], now: int | None) -> None:
        self.version, self.ads, self.now = version, ads, now
        self.scopes = {side: _Scope(side) for side in ads}
        self.needs_htcondor = False

    def piece(self, node: Node, scope: _Scope) -> _Piece:
        if isinstance(node, nodes.Literal):
            return _literal(node.value)
        if isinstance(node, nodes.Attribute):
            return self.attribute(node, scope)
        if isinstance(node, nodes.Binary):
            return self.chain(node, scope)
        if isinstance(node, nodes.Call):
            return self.call(node, scope)
        if isinstance(node, nodes.Record):
            return self.record(node, scope)
        parts = [self.piece(child, scope) for child in node.children]
        return _compose(node, parts)

    def chain(self, node: nodes.Binary, scope: _Scope) -> _Piece:
        """A run of operators of one precedence, without recursing down its left side."""
        level = nodes.precedence(node)
        links: list[nodes.Binary] = []
        first: Node = node
        while isinstance(first, nodes.Binary) and nodes.precedence(first) == level:
            links.append(first)
            first = first.left
        links.reverse()
        parts = [self.piece(term, scope) for term in (first, *(link.right for link in links))]
        operators = [link.operator for link in links]
        if node.operator in ("||", "&&"):
            # These are associative, so groups keep the tree shallow and the value the same.
            while len(parts) > _GROUP:
                parts = [_join(parts[at : at + _GROUP], operators, level) for at in range(0, len(parts), _GROUP)]
        return _join(parts, operators, level)

    def attribute(self, node: nodes.Attribute, scope: _Scope) -> _Piece:
        name = node.name.lower()
        written = _name(node.name)
        if node.scope is None:
            record = scope
            while record.parent and name not in record.fields:
                record = record.parent
            if record.parent:
                return _combine(written, [self.definition(record, name)])
        own, other = scope.side, _OTHER[scope.side]
        # Old-ClassAd semantics: a bare name that its own ad lacks is looked up in the other.
        for side in {None: (own, other), "TARGET": (other,)}.get(node.scope, (own,)):
            if name in self.ads[side]:
                return _combine(_name(f"_{side}_{name}"), [self.definition(self.scopes[side], name)])
        if name == "currenttime":
            return self.clock(node.name)
        if name in _WHOLE_ADS:
            raise Undecidable(f"{node.name} stands for a whole ad, which is known only at run time")
        return _Piece(written if node.scope is None else "undefined")

    def definition(self, scope: _Scope, name: str) -> _Piece:
        if name not in scope.pieces:
            scope.pieces[name] = None
            tree = scope.fields[name] if scope.parent else parse_known(self.ads[scope.side][name], self.version)
            scope.pieces[name] = self.piece(tree, scope)
        piece = scope.pieces[name]
        if piece is None:
            raise Undecidable(f"the attribute {name} refers to itself")
        return piece

    def record(self, node: nodes.Record, scope: _Scope) -> _Piece:
        inner = _Scope(scope.side, {name.lower(): value for name, value in node.fields}, scope)
        spelling = {name.lower(): name for name, _ in node.fields}
        parts = {written: self.definition(inner, name) for name, written in spelling.items()}
        text = "; ".join(f"{_name(name)} = {part.text}" for name, part in parts.items())
        return _combine(f"[{text}]", list(parts.values()))

    def call(self, node: nodes.Call, scope: _Scope) -> _Piece:
        name = node.name.lower()
        if not is_function(name, self.version):
            if is_later(self.version):
                raise Undecidable(f"{node.name}() may be new in HTCondor {self.version}")
            return _Piece("error")
        if name == "time" and not node.arguments:
            return self.clock(f"{node.name}()")
        if name in WHY_NOT_EVALUATED:
            raise Undecidable(f"{node.name}() {WHY_NOT_EVALUATED[name]}")
        if name == "eval" and len(node.arguments) == 1:
            return self.eval(node.arguments[0], scope)
        if name == "debug" and len(node.arguments) == 1:
            return self.piece(node.arguments[0], scope)
        self.needs_htcondor |= name in REGISTERED
        parts = [self.piece(argument, scope) for argument in node.arguments]
        if name in ("stringlistmember", "stringlistimember") and not membership_allows_undefined(self.version):
            parts = [_combine(f"(({part.text}) ?: error)", [part]) for part in parts]
        piece = _combine(f"{node.name}({', '.join(part.text for part in parts)})", parts)
        if name in _MULTIPLYING and len(parts) > 1:
            *_, second, largest = sorted(part.cost for part in parts)
            return _limited(piece._replace(cost=piece.cost + second * largest))
        return piece

    def eval(self, argument: Node, scope: _Scope) -> _Piece:
        """eval() parses its string in new-ClassAd syntax, which agrees with the old until there is a backslash."""
        if not (isinstance(argument, nodes.Literal) and isinstance(argument.value, str)) or "\\" in argument.value:
            raise Undecidable("eval() could call any function")
        try:
            return self.piece(parse(argument.value, self.version), scope)
        except ParseError:
            raise Undecidable("eval() is given text that is not a plain expression") from None

    def clock(self, what: str) -> _Piece:
        if self.now is None:
            raise Undecidable(f"{what} depends on the clock")
        return _literal(self.now)


def _compose(node: Node, parts: Sequence[_Piece]) -> _Piece:
    operands = [part.at_least(OPERAND_PRECEDENCE) for part in parts]
    if isinstance(node, nodes.Parenthesised):
        return _combine(f"({parts[0].text})", parts)
    if isinstance(node, nodes.Unary):
        # The space keeps a minus sign out of a number that follows.
        return _combine(f"{node.operator} {operands[0]}", parts, nodes.UNARY_PRECEDENCE)
    if isinstance(node, nodes.Ternary):
        text = f"{parts[0].at_least(1)} ? {parts[1].text} : {parts[2].text}"
        return _combine(text, parts, nodes.CONDITIONAL_PRECEDENCE)
    if isinstance(node, nodes.Elvis):
        return _combine(f"{operands[0]} ?: {operands[1]}", parts, nodes.CONDITIONAL_PRECEDENCE)
    if isinstance(node, nodes.Select):
        return _combine(f"{operands[0]} .{_name(node.name)}", parts)
    if isinstance(node, nodes.Subscript):
        return _combine(f"{operands[0]}[{parts[1].text}]", parts)
    return _combine("{" + ", ".join(part.text for part in parts) + "}", parts)


def _join(parts: Sequence[_Piece], operators: Sequence[str], level: int) -> _Piece:
    rest = "".join(f" {operator} {part.at_least(level + 1)}" for operator, part in zip(operators, parts[1:]))
    return _combine(parts[0].at_least(level) + rest, parts, level, height=len(parts))


def _combine(text: str, parts: Sequence[_Piece], precedence: int = OPERAND_PRECEDENCE, height: int = 1) -> _Piece:
    cost = 1 + sum(part.cost for part in parts)
    return _limited(_Piece(text, cost, height + max((part.height for part in parts), default=0), precedence))


def _limited(piece: _Piece) -> _Piece:
    if piece.cost > MAX_COST or piece.height > MAX_HEIGHT:
        raise Undecidable("the expression is too large to evaluate")
    return piece


def _literal(value: Scalar) -> _Piece:
    if isinstance(value, str):
        return _Piece(_quoted(value, '"'), cost=1 + len(value))
    # Python's repr keeps every bit of a finite number, which HTCondor's sixteen digits do not.
    return _Piece(repr(value) if isinstance(value, float) and abs(value) != float("inf") else unparse(value))


def _name(name: str) -> str:
    plain = name.isascii() and name.isidentifier() and name.lower() not in _RESERVED
    return name if plain else _quoted(name, "'")


def _quoted(text: str, quote: str) -> str:
    def octal(match: re.Match[str]) -> str:
        return "".join(f"\\{byte:03o}" for byte in match[0].encode("utf-8", "surrogateescape"))

    return quote + re.sub(r"""[^ -~]|["'\\]""", octal, text) + quote
