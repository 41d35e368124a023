"""The filters, tests and methods that may be applied to known data. Any other gives an unknown value.

Jinja's own are used where their result cannot be much larger than their input. Ansible's are written anew here.
"""

from __future__ import annotations

import json
import operator
import posixpath
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import regex
from jinja2 import StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

from condor_lint.sources.extract.jinja.values import MAX_ITEMS, NotRendered, limit_size

Function = Callable[..., Any]
_SANDBOX = ImmutableSandboxedEnvironment(undefined=StrictUndefined)
_REGEX_SECONDS = 0.2
_LARGE_COUNT = re.compile(r"\{[\d,]*\d{4}|\}.*\}.*\}.*\}", re.S)
_WIDE_FIELD = re.compile(r"%(\([^)]*\))?[-#0 +.\d]*(\d{4}|\*)|\{[^{}]*(\d{4}|\{|\w*[.\[][^\d])")


def _jinja_filter(name: str, value: Any, *arguments: Any, **keywords: Any) -> Any:
    return _SANDBOX.call_filter(name, value, arguments, keywords)


def _jinja_test(name: str, value: Any, *arguments: Any) -> Any:
    return _SANDBOX.call_test(name, value, arguments)


def as_text(value: Any) -> str:
    """As Ansible prints a value."""
    return "" if value is None else str(list(value) if isinstance(value, tuple) else value)


def to_bool(value: Any) -> bool:
    return value.lower() in ("yes", "on", "1", "true") if isinstance(value, str) else bool(value == 1)


def search(pattern: str, text: str, how: str = "search", ignorecase: bool = False, multiline: bool = False) -> Any:
    """Raises TimeoutError, ValueError and regex.error."""
    return getattr(_compiled(pattern, ignorecase, multiline), how)(text, timeout=_REGEX_SECONDS)


def _compiled(pattern: str, ignorecase: bool, multiline: bool) -> regex.Pattern[str]:
    if len(pattern) > 1000 or _LARGE_COUNT.search(pattern):  # compiling has no time limit, and writes counts out
        raise ValueError("the pattern is too large")
    return regex.compile(str(pattern), regex.I * bool(ignorecase) | regex.M * bool(multiline))


def _regex_replace(
    value: Any, pattern: str = "", replacement: str = "", ignorecase: bool = False, multiline: bool = False
) -> str:
    text = str(value)
    matches = len(search(pattern, text, "findall", ignorecase, multiline))
    limit_size(matches * len(replacement) + len(text) * replacement.count("\\"))
    return _compiled(pattern, ignorecase, multiline).sub(replacement, text, timeout=_REGEX_SECONDS)


def _regex_search(value: Any, pattern: str, *groups: str, **flags: bool) -> Any:
    match = search(pattern, str(value), "search", **flags)
    return match and ([match[int(group[1:])] for group in groups] if groups else match[0])


def _matches(how: str, value: str, pattern: str, ignorecase: bool = False, multiline: bool = False) -> bool:
    return search(pattern, value, how, ignorecase, multiline) is not None


def _replace(value: Any, old: Any, new: Any, count: int = -1) -> str:
    limit_size(str(value).count(str(old)) * len(str(new)))
    return str(value).replace(str(old), str(new), count)


def _join(value: Iterable[Any], d: str = "", attribute: str | None = None) -> str:
    items = [str(each if attribute is None else each[attribute]) for each in value]
    limit_size(len(items) * len(d))
    return d.join(items)


def _check_format(text: str, values: Any) -> None:
    if _WIDE_FIELD.search(text):
        raise ValueError("the format is not a plain one")
    limit_size((text.count("%") + text.count("{")) * (len(str(values)) + 1000))


def _modulo(left: Any, right: Any) -> Any:
    if isinstance(left, str):
        _check_format(left, right)
    return left % right


def _format_method(text: str, *values: Any, **named: Any) -> str:
    _check_format(text, (values, named))
    formatted = _SANDBOX.wrap_str_format(text.format)
    return formatted(*values, **named) if formatted else text


def _multiply(left: Any, right: Any) -> Any:
    for repeated, times in ((left, right), (right, left)):
        if isinstance(repeated, (str, list, tuple)) and isinstance(times, int):
            limit_size(len(repeated) * times)
    return left * right


def _power(base: Any, exponent: Any) -> Any:
    limit_size(int(abs(exponent)) * 1000)
    return base**exponent


def _round(value: float, precision: int = 0, method: str = "common") -> Any:
    limit_size(abs(precision) * 10_000)
    return _jinja_filter("round", value, precision, method)


def _indent(value: str, width: int = 4, first: bool = False, blank: bool = False) -> Any:
    limit_size(len(value.splitlines() or " ") * (len(width) if isinstance(width, str) else width))
    return _jinja_filter("indent", value, width, first, blank)


def bounded_range(*arguments: int) -> list[int]:
    if len(range(*arguments)) > MAX_ITEMS:
        raise NotRendered(f"it has a range of more than {MAX_ITEMS:,} numbers")
    return list(range(*arguments))


def flatten(items: Iterable[Any], levels: int = 100) -> Iterator[Any]:
    for each in items:
        if isinstance(each, (list, tuple)) and levels:
            yield from flatten(each, levels - 1)
        elif each not in (None, "None", "null"):
            yield each


def _combine(*mappings: Any, recursive: bool = False) -> dict[Any, Any]:
    result: dict[Any, Any] = {}
    for mapping in flatten(mappings, 1):
        for key, value in mapping.items():
            nested = recursive and isinstance(value, dict) and isinstance(result.get(key), dict)
            result[key] = _combine(result[key], value, recursive=True) if nested else value
    return result


def _comment(text: str, style: str = "plain") -> str:
    if style != "plain":
        raise ValueError("only the plain style is known")
    return "\n".join(("#", *(f"# {line}".rstrip() for line in text.split("\n")), "#"))


def _version(value: Any, other: Any, operator: str = "eq") -> Any:
    left, right = (
        [int(part) if part.isdigit() else part for part in re.findall(r"\d+|[a-z]+|[^.\da-z]+", str(each))]
        for each in (value, other)
    )
    return _jinja_test({"=": "eq", "<>": "ne"}.get(operator, operator), left, right)


def _ternary(value: Any, true_val: Any, false_val: Any, none_val: Any = None) -> Any:
    return none_val if value is None and none_val is not None else true_val if value else false_val


_JINJA_FILTERS = "abs capitalize count dictsort first float int items last length list lower max min reverse sort title"
_JINJA_TESTS = "boolean divisibleby eq equalto even false float ge gt in integer iterable le lt mapping ne none number"

# The set filters, such as `union`, are left out: the order of their results differs from run to run.
FILTERS: dict[str, Function] = {
    **{name: partial(_jinja_filter, name) for name in f"{_JINJA_FILTERS} trim unique upper".split()},
    "basename": posixpath.basename,
    "bool": to_bool,
    "combine": _combine,
    "comment": _comment,
    "dict2items": lambda value, key_name="key", value_name="value": [
        {key_name: key, value_name: each} for key, each in value.items()
    ],
    "dirname": posixpath.dirname,
    "flatten": flatten,
    "format": lambda text, *values, **named: _modulo(str(text), named or values),
    "indent": _indent,
    "items2dict": lambda value, key_name="key", value_name="value": {
        each[key_name]: each[value_name] for each in value
    },
    "join": _join,
    "mandatory": lambda value, msg="": value,
    "quote": lambda value: shlex.quote(as_text(value)),
    "regex_replace": _regex_replace,
    "regex_search": _regex_search,
    "replace": _replace,
    "round": _round,
    "split": str.split,
    "splitext": posixpath.splitext,
    "string": str,
    "sum": lambda values: sum(values),
    "ternary": _ternary,
    "to_json": lambda value: json.dumps(value),
    "zip": zip,
}
# These move items about without looking at them, so a list or mapping may hold unknowns.
STRUCTURAL = frozenset(
    ["combine", "count", "dict2items", "dictsort", "first", "items", "last", "length", "list", "mandatory", "reverse"]
)
TESTS: dict[str, Function] = {
    **{name: partial(_jinja_test, name) for name in f"{_JINJA_TESTS} odd sequence string true == != < <= > >=".split()},
    **{name: partial(_matches, how) for name, how in (("match", "match"), ("search", "search"), ("regex", "search"))},
    "contains": operator.contains,
    "divisibleby": lambda value, number: _modulo(value, number) == 0,
    "even": lambda value: _modulo(value, 2) == 0,
    "odd": lambda value: _modulo(value, 2) == 1,
    "falsy": operator.not_,
    "truthy": bool,
    "version": _version,
    "version_compare": _version,
}
MATCHING = frozenset({_regex_replace, _regex_search, TESTS["match"], TESTS["search"], TESTS["regex"]})
_PLAIN_METHODS = "capitalize count endswith find isdigit lower lstrip partition rsplit rstrip split splitlines"
TEXT_METHODS: dict[str, Function] = {
    **{name: getattr(str, name) for name in f"{_PLAIN_METHODS} startswith strip title upper".split()},
    "format": _format_method,
    "join": lambda separator, items: _join(items, separator),
    "replace": _replace,
}
OPERATORS: dict[str, Function] = {
    "+": operator.add,
    "-": operator.sub,
    "*": _multiply,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": _modulo,
    "**": _power,
    "eq": operator.eq,
    "ne": operator.ne,
    "gt": operator.gt,
    "gteq": operator.ge,
    "lt": operator.lt,
    "lteq": operator.le,
    "in": lambda item, items: item in items,
    "notin": lambda item, items: item not in items,
}
