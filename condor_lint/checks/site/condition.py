"""The condition and the message of a site rule: their names are resolved once, when the rule is loaded."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from condor_lint.catalog import Version
from condor_lint.checks.site.knobs import Macros, role_operand
from condor_lint.checks.site.operands import BadRule, Operand, OperandValue
from condor_lint.checks.site.results import model_operand
from condor_lint.language import classad
from condor_lint.language.classad.functions import WHY_NOT_EVALUATED, argument_counts
from condor_lint.pool import Role, Unknown
from condor_lint.spelling import best_guess

DIALECT = Version(25, 0, 0)
"""Fixed for format 1, so that a condition means the same on every host and in every later release."""

_SCOPES = (*(role.value for role in Role), "model")
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{\s*([A-Za-z_][\w.]*)\s*\}")


@dataclass(frozen=True)
class Condition:
    text: str  # with an attribute in place of each operand
    operands: tuple[Operand, ...]

    @property
    def roles(self) -> tuple[Role, ...]:
        return tuple(role for role in Role if any(role in operand.roles for operand in self.operands))

    def holds(self, readings: Sequence[OperandValue]) -> bool:
        """Raises Unknown for anything but true or false."""
        pairs = list(zip(self.operands, readings))
        values = {_attribute(number): _literal(*pair) for number, pair in enumerate(pairs)}
        try:
            result = classad.evaluate(self.text, DIALECT, values)
        except (classad.Undecidable, classad.ParseError) as error:
            raise Unknown("the condition", str(error)) from None
        if isinstance(result, bool):
            return result
        if result is not classad.UNDEFINED and result is not classad.ERROR:
            raise Unknown("the condition", "its value is neither true nor false")
        suspects = [pair for pair in pairs if pair[1].remark and (pair[1].value is None or result is classad.ERROR)]
        remarks = "".join(f"; {operand.name} is {reading.remark}" for operand, reading in suspects)
        raise Unknown("the condition", f"its value is {classad.unparse(result)}{remarks}")


@dataclass(frozen=True)
class Message:
    parts: tuple[str | Operand, ...]

    @property
    def operands(self) -> tuple[Operand, ...]:
        return tuple(part for part in self.parts if isinstance(part, Operand))

    def filled(self, values: Mapping[str, str]) -> str:
        return "".join(part if isinstance(part, str) else values[part.name] for part in self.parts)


def parse_condition(text: str, macros: Macros) -> Condition:
    """Raises BadRule."""
    tree = _tree(text)
    operands: dict[str, Operand] = {}
    by_node: dict[classad.Node, Operand] = {}
    pieces, done = [], 0
    for node, path in _references(tree):
        operand = by_node[node] = _operand(path, macros)
        operands.setdefault(operand.name, operand)
        pieces += [text[done : node.start], _attribute(list(operands).index(operand.name))]
        done = node.end
    _refuse_ordered_versions(tree, by_node)
    condition = Condition("".join([*pieces, text[done:]]), tuple(operands.values()))
    if not condition.roles:
        raise BadRule("it reads nothing of the pool; name a knob, as in submit.MAX_JOBS_RUNNING")
    return condition


def parse_message(text: str, macros: Macros) -> Message:
    """Raises BadRule."""
    parts: list[str | Operand] = []
    done = 0
    for match in _PLACEHOLDER.finditer(text):
        parts += [text[done : match.start()], _operand(match[1].split("."), macros) if match[1] else match[0][0]]
        done = match.end()
    return Message((*parts, text[done:]))


def _tree(text: str) -> classad.Node:
    if "\0" in text:
        raise BadRule("it holds a NUL character")
    try:
        tree, tail = classad.parse(text, DIALECT), classad.ignored_tail(text, DIALECT)
    except classad.ParseError as error:
        rest = " ".join(text[error.offset :].split())[:30]
        raise BadRule(f"it is no ClassAd expression: {error}" + (f", at `{rest}`" if rest else "")) from None
    except classad.Undecidable as error:
        raise BadRule(str(error)) from None
    if tail:
        raise BadRule(f"`{tail}` follows the end of the expression")
    for node in classad.walk(tree):
        if isinstance(node, classad.Call):
            _require_function(node)
    return tree


def _require_function(call: classad.Call) -> None:
    name = call.name.lower()
    why = "could call any function" if name == "eval" else WHY_NOT_EVALUATED.get(name)
    if why:
        raise BadRule(f"{call.name}() is refused: it {why}")
    if not classad.is_function(name, DIALECT):
        known = {each.lower(): each for each in classad.function_names(DIALECT)}
        near = best_guess(name, known)
        raise BadRule(f"there is no function {call.name}()" + (f"; did you mean {known[near]}()?" if near else ""))
    counts = argument_counts(name)
    if counts and len(call.arguments) not in counts:
        raise BadRule(f"{call.name}() takes {' or '.join(map(str, counts))} arguments, not {len(call.arguments)}")


def _references(tree: classad.Node) -> Iterator[tuple[classad.Node, list[str]]]:
    """Each whole dotted name, in the order of the text."""
    done = 0
    for node in classad.walk(tree):
        if node.start < done:
            continue
        path, base = [], node
        while isinstance(base, classad.Select):
            path.append(base.name)
            base = base.base
        if isinstance(base, classad.Attribute):
            yield node, [*filter(None, [base.scope]), base.name, *reversed(path)]
            done = node.end


def _operand(path: Sequence[str], macros: Macros) -> Operand:
    scope, written = path[0].lower(), ".".join(path)
    if scope == "currenttime":
        raise BadRule(f"{written} is refused: it depends on the clock")
    if scope not in _SCOPES or len(path) == 1:
        near = best_guess(scope, _SCOPES) if len(path) > 1 else None
        hint = f"; did you mean {near}.{'.'.join(path[1:])}?" if near else ""
        raise BadRule(f"{written} is not of the form submit.KNOB, central.KNOB, execute.KNOB or model.RESULT{hint}")
    return model_operand(path[1:]) if scope == "model" else role_operand(Role(scope), path[1:], macros)


def _refuse_ordered_versions(tree: classad.Node, operands: Mapping[classad.Node, Operand]) -> None:
    for node in classad.walk(tree):
        if isinstance(node, classad.Binary) and node.operator in ("<", "<=", ">", ">="):
            for side in node.children:
                while isinstance(side, classad.Parenthesised):
                    side = side.inner
                if side in operands and operands[side].is_version:
                    name = operands[side].name
                    raise BadRule(f'{name} is a string, so "9.0" sorts after "24.0"; write versionGE({name}, "24.0")')


def _attribute(number: int) -> str:
    return f"_operand{number}"


def _literal(operand: Operand, reading: OperandValue) -> str:
    value = reading.value
    if value is None:
        return "undefined"
    if isinstance(value, str):
        return _quoted(operand, value)
    return repr(value) if isinstance(value, float) and math.isfinite(value) else classad.unparse(value)


def _quoted(operand: Operand, text: str) -> str:
    """Old-ClassAd syntax cannot spell every string, so the literal is read back before it is trusted."""
    literal = '"' + text.replace('"', '\\"') + '"'
    try:
        node = classad.parse(literal, DIALECT)
    except (classad.ParseError, classad.Undecidable):
        node = None
    if not isinstance(node, classad.Literal) or node.value != text:
        raise Unknown(operand.name, "its text cannot be written as a ClassAd string")
    return literal
