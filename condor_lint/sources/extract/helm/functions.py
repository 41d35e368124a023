"""The functions of Go templates, Sprig and Helm that depend only on their arguments. Any other gives a hole."""

from __future__ import annotations

import base64
import json
import math
import operator
import re
from collections.abc import Mapping
from decimal import Decimal
from functools import reduce

from condor_lint.sources.extract.rendering.evaluation import Function
from condor_lint.sources.extract.rendering.values import (
    SPACE,
    Piece,
    Text,
    Unknown,
    Value,
    as_bytes,
    as_characters,
    certain,
    check_size,
    in_ascii,
    joined,
    known,
    listed,
    pieces_of,
    replaced,
    split_lines,
    stripped,
)

_VERB = re.compile(r"(%[-+ #0-9.]*.)", re.DOTALL)
_PLAIN_IN_YAML = re.compile(
    r"(?!(?:y|n|yes|no|on|off|true|false|null)$)(?:[a-z_/$]|\d+-[a-z])[\w/.$()@=-]*", re.I | re.ASCII
)
_KINDS = {str: "string", bool: "bool", int: "int", float: "float64", list: "slice", type(None): "invalid"}


def is_true(value: Value) -> bool:
    """Raises NotKnown."""
    if isinstance(value, Text) and any(piece.text and not (piece.hole or piece.sides) for piece in value.pieces):
        return True
    return bool(certain(value))


def printed(value: Value) -> Value:
    """Go's %v. Numbers in values.yaml are floats, so a million prints as 1e+06."""
    if isinstance(value, float) and math.isfinite(value):
        number = Decimal(repr(value)).normalize()
        if -4 <= number.adjusted() < 6:
            return format(number, "f")
        return f"{format(number, 'e').partition('e')[0]}e{number.adjusted():+03d}"
    if isinstance(value, list) and None not in value:
        return joined(["[", joined(map(printed, value), " "), "]"])
    return value


def _string(value: Value) -> Value:
    return "<nil>" if value is None else joined([printed(value)])


def _text(value: Value) -> Value:
    if not isinstance(value, (str, Text, Unknown)):
        raise TypeError
    return value


def _integer(value: Value) -> int:
    value = known(value)
    if isinstance(value, str) and not re.fullmatch(r"-?(0|[1-9]\d{0,17})", value):
        raise ValueError
    return int(value or 0)


def _escaped(piece: Piece) -> list[Piece]:
    if re.search(r"[^ -~\n\t\r]", piece.text):
        raise ValueError
    parts = (piece.cut(*found.span()) for found in re.finditer(r'[^"\\\n\t\r]+|.', piece.text, re.DOTALL))
    return [part._replace(text=json.dumps(part.text)[1:-1]) for part in parts]


def _quote(value: Value) -> Text:
    pieces = pieces_of(printed(value))
    if sided := next((piece for piece in pieces if piece.sides), None):
        pieces = pieces_of(Unknown(sided.sides[0].why))
    return joined(['"', Text(tuple(part for piece in pieces for part in _escaped(piece))), '"'])


def _indent(width: int, value: Value) -> Text:
    lines = split_lines(pieces_of(_text(value)))
    check_size(max(known(width), 0) * len(lines))
    return Text(tuple(piece for line in lines for piece in (Piece(" " * max(width, 0)), *line)))


def _printf(form: Value, *arguments: Value) -> Text:
    parts, rest = _VERB.split(known(form)), list(arguments)
    for index in range(1, len(parts), 2):
        verb = parts[index]
        value = "%" if verb == "%%" else rest.pop(0)
        if verb in ("%v", "%%") or isinstance(value, Unknown):
            parts[index] = _string(value)
        elif verb in ("%s", "%q"):
            parts[index] = _text(value) if verb == "%s" else _quote(_text(value))
        elif re.fullmatch({int: r"%0?\d?d", float: r"%(\.\d)?f"}[type(value)], verb):
            parts[index] = verb % value
        elif verb == "%d":
            parts[index] = f"%!d(float64={printed(value)})"
        else:
            raise ValueError
    if rest:
        raise ValueError
    return joined(parts)


def _yaml(value: Value) -> Text:
    """YAML with the same meaning as Helm's. Its spelling is the same only for simple values."""
    if isinstance(value, dict) and value:
        entries = (joined([_yaml(key), ":", _yaml_entry(value[key])]) for key in sorted(value))
        return joined(entries, "\n")
    if isinstance(value, list) and value:
        return joined((joined(["- ", stripped(_indent(2, _yaml(item)))]) for item in value), "\n")
    if isinstance(value, (str, Text)):
        text = str(value)
        if "\n" in text and text[0] not in SPACE and not text.endswith("\n\n") and "\r" not in text:
            return joined(["|\n" if text.endswith("\n") else "|-\n", _indent(2, stripped(value))])
        return joined([value]) if _PLAIN_IN_YAML.fullmatch(text) else _quote(value)
    if isinstance(value, float) and value.is_integer():
        return joined([int(value)])
    return joined([json.dumps(value) if value is None or isinstance(value, (list, dict)) else printed(value)])


def _yaml_entry(value: Value) -> Text:
    if value and isinstance(value, (dict, list)):
        return joined(["\n", _indent(2 if isinstance(value, dict) else 0, _yaml(value))])
    return joined([" ", _yaml(value)])


def _comparison(operation: Function) -> Function:
    def compare(first: Value, *others: Value) -> bool:
        first, others = known(first), known(list(others))
        if any(type(first) is not type(other) and None not in (first, other) for other in others):
            raise TypeError
        return any(operation(first, other) for other in others)

    return compare


def _index(value: Value, *keys: Value) -> Value:
    for key in known(list(keys)):
        value = value[key] if isinstance(certain(value), list) else certain(value).get(key)
    return value


def _range(*bounds: int) -> list[int]:
    check_size(len(numbers := range(*known(list(bounds)))) * 20)
    return list(numbers)


def _repeat(count: int, text: Value) -> str:
    check_size(known(count) * len(in_ascii(text)))
    return in_ascii(text) * count


def _quotient(first: Value, second: Value) -> int:
    first, second = _integer(first), _integer(second)
    return int(abs(first) // abs(second) * (1 if (first < 0) == (second < 0) else -1))


def _join(separator: Value, items: Value) -> Text:
    items = items if isinstance(items, list) else [items]
    return joined((printed(item) for item in items if item is not None), _text(separator))


def _print(*values: Value) -> Text:
    if not all(any(isinstance(each, (str, Text)) for each in pair) for pair in zip(values, values[1:])):
        raise ValueError  # Go puts a space between two operands that are no strings
    return joined(map(_string, values))


FUNCTIONS: Mapping[str, Function] = {
    "not": lambda value: not is_true(value),
    "empty": lambda value: not is_true(value),
    "default": lambda fallback, value=None: value if is_true(value) else fallback,
    "coalesce": lambda *values: next(filter(is_true, values), None),
    "ternary": lambda first, second, test: first if is_true(test) else second,
    "required": lambda why, value: (
        Unknown("a required value is not set") if value is None or str(value) == "" else value
    ),
    "eq": _comparison(operator.eq),
    "ne": _comparison(operator.ne),
    "lt": _comparison(operator.lt),
    "le": _comparison(operator.le),
    "gt": _comparison(operator.gt),
    "ge": _comparison(operator.ge),
    "int": _integer,
    "int64": _integer,
    "atoi": lambda text: _integer(_text(text)),
    "float64": lambda value: float(known(value) or 0),
    "add": lambda *values: sum(map(_integer, values)),
    "add1": lambda value: _integer(value) + 1,
    "sub": lambda first, second: _integer(first) - _integer(second),
    "mul": lambda *values: reduce(operator.mul, map(_integer, values)),
    "div": _quotient,
    "mod": lambda first, second: _integer(first) - _integer(second) * _quotient(first, second),
    "max": lambda *values: max(map(_integer, values)),
    "min": lambda *values: min(map(_integer, values)),
    "toString": _string,
    "print": _print,
    "printf": _printf,
    "cat": lambda *values: _join(" ", list(values)),
    "quote": lambda *values: joined((_quote(each) for each in values if each is not None), " "),
    "squote": lambda value: "" if value is None else joined(["'", printed(value), "'"]),
    "indent": _indent,
    "nindent": lambda width, value: joined(["\n", _indent(width, value)]),
    "toYaml": _yaml,
    "upper": lambda text: in_ascii(text).upper(),
    "lower": lambda text: in_ascii(text).lower(),
    "trim": lambda text: stripped(_text(text)),
    "trimAll": lambda characters, text: in_ascii(text).strip(in_ascii(characters)),
    "trimPrefix": lambda prefix, text: known(text).removeprefix(known(prefix)),
    "trimSuffix": lambda suffix, text: known(text).removesuffix(known(suffix)),
    "trunc": lambda size, text: in_ascii(text)[:size] if known(size) >= 0 else in_ascii(text)[size:],
    "replace": lambda old, new, text: replaced(known(text), known(old), known(new)),
    "repeat": _repeat,
    "contains": lambda part, text: known(part) in known(_text(text)),
    "hasPrefix": lambda prefix, text: known(text).startswith(known(prefix)),
    "hasSuffix": lambda suffix, text: known(text).endswith(known(suffix)),
    "b64enc": lambda text: as_characters(base64.b64encode(as_bytes(known(text)))),
    "base": lambda path: known(path).rstrip("/").rpartition("/")[2],
    "join": _join,
    "splitList": lambda separator, text: known(text).split(known(separator)),
    "list": lambda *items: list(items),
    "tuple": lambda *items: list(items),
    "append": lambda items, item: [*listed(items), item],
    "concat": lambda *lists: [item for items in lists for item in listed(items)],
    "first": lambda items: next(iter(listed(items)), None),
    "last": lambda items: next(reversed(listed(items)), None),
    "has": lambda item, items: any(
        type(each) is type(known(item)) and each == known(item) for each in known(listed(items))
    ),
    "sortAlpha": lambda items: sorted(known(_string(item)) for item in listed(items)),
    "until": _range,
    "untilStep": _range,
    "len": lambda value: len(certain(value)),
    "index": _index,
    "dict": lambda *items: dict(zip(map(known, items[::2]), items[1::2])),
    "get": lambda table, key: certain(table).get(known(key), ""),
    "hasKey": lambda table, key: known(key) in certain(table).keys(),  # noqa: SIM118
    "kindIs": lambda kind, value: known(kind) == ("map" if isinstance(value, dict) else _KINDS[type(certain(value))]),
}
