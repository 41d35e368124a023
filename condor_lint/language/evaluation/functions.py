"""The `$FUNCTION()` macros. Mirrors evaluate_macro_func in config.cpp."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from condor_lint.catalog import Version
from condor_lint.language import classad, limits
from condor_lint.language.classad.results import INTEGER_MAX, LONG_MAX, clamp_to_long, decimal
from condor_lint.language.dialect import dialect_of
from condor_lint.language.evaluation.macros import SPACE
from condor_lint.language.recipe import Facts
from condor_lint.language.records import Fault
from condor_lint.wording import quoted

_NUMBER_LENGTH = 55  # the buffer that $INT and $REAL print into
_INTEGER = re.compile(r"\s*([-+]?[0-9]+)", re.ASCII)
_DECIMAL = re.compile(r"\s*[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?\s*", re.ASCII)
_FORMAT = re.compile(r"((?:[^%]|%%)*)%([-+ #0]*[0-9]{0,4}(?:\.[0-9]{0,4})?)(l{0,2})([a-zA-Z])((?:[^%]|%%)*)")


class Undecided(Exception):
    """The result depends on something that is unknown. The message says what."""


@dataclass(frozen=True)
class Call:
    function: str
    body: str
    knob: Callable[[str], str | None]  # a knob's expanded value, None if there is no such knob; raises Undecided
    raw: Callable[[str], str]  # a knob's raw value; the text itself if there is no such knob
    version: Version
    facts: Facts

    def __str__(self) -> str:
        return quoted(f"${self.function}({self.body})")

    def argument(self, text: str) -> str:
        """An argument is the name of a knob if there is one, and else stands for itself."""
        value = self.knob(text)
        return text if value is None else value

    def aborts(self, reason: str) -> limits.Failure:
        if "(" in self.body:
            reason += " (the arguments end at the first closing parenthesis)"
        return limits.Failure(Fault.FUNCTION, f"{self} aborts the process: {reason}")


def call(request: Call) -> str:
    """The text that replaces the macro. Raises Undecided, or Failure where HTCondor aborts."""
    return _FUNCTIONS.get(request.function, _path)(request)


def _evaluate(call: Call, text: str) -> classad.Result | None:
    """None if the text is no ClassAd expression."""
    try:
        return classad.evaluate(text, call.version)
    except classad.ParseError:
        return None
    except classad.Undecidable as error:
        raise Undecided(f"{call} cannot be evaluated: {error}") from None


def _leading_integer(text: str) -> int | None:
    """Mirrors strtol, which saturates."""
    found = _INTEGER.match(text)
    return clamp_to_long(decimal(found[1])) if found else None


def _integer(call: Call, argument: str) -> int:
    """Mirrors string_is_long_param."""
    text = call.argument(argument)
    result = _leading_integer(text) if _INTEGER.fullmatch(text.rstrip(SPACE)) else _evaluate(call, text)
    if not isinstance(result, (int, float)):
        raise call.aborts(f"{quoted(text)} does not evaluate to an integer")
    if isinstance(result, float) and not abs(result) < LONG_MAX:
        raise Undecided(f"{call} overflows, with a result that depends on the processor")
    return int(result)


def _printf(call: Call, pattern: str, conversions: str, value: float | str) -> str:
    found = _FORMAT.fullmatch(pattern)
    if found is None and "%" in pattern.replace("%%", ""):
        raise Undecided(f"the format of {call} is not one that condor-lint reproduces")
    if found is None or found[4] not in conversions:
        raise call.aborts(f"{quoted(pattern)} is not a format for it")
    before, flags, long, conversion, after = found.groups()
    if conversion in "caA" or (conversion in "oxX" and "#" in flags):
        raise Undecided(f"the format of {call} is not one that condor-lint reproduces")
    if isinstance(value, int):
        size = 2**64 if long else 2**32
        value = (value + size // 2) % size - size // 2 if conversion in "di" else value % size
    return f"{before}%{flags}{conversion}{after}" % value


def _int(call: Call) -> str:
    name, comma, pattern = call.body.partition(",")
    return _printf(call, pattern if comma else "%lld", "diouxXc", _integer(call, name))[:_NUMBER_LENGTH]


def _real(call: Call) -> str:
    name, comma, pattern = call.body.partition(",")
    text = call.argument(name)
    if re.match(r"\s*[-+]?(0x|inf|nan)", text, re.IGNORECASE):
        raise Undecided(f"{call} is given a number in a notation that condor-lint does not reproduce")
    result = float(text) if _DECIMAL.fullmatch(text) else _evaluate(call, text)
    if not isinstance(result, (int, float)):
        raise call.aborts(f"{quoted(text)} does not evaluate to a number")
    if math.isnan(result):
        raise Undecided(f"{call} is not a number")
    printed = _printf(call, pattern if comma else "%.16G", "eEfFgGaA", float(result))[:_NUMBER_LENGTH]
    return printed + ".0" if comma and "." not in printed else printed


def _string(call: Call) -> str:
    name, comma, pattern = call.body.partition(",")
    text = call.argument(name)
    result = _evaluate(call, text)
    return _printf(call, pattern if comma else "%s", "s", result if isinstance(result, str) else text)


def _eval(call: Call) -> str:
    text = call.argument(call.body)
    result = _evaluate(call, text)
    if result is None:
        return text if "$" in call.raw(call.body) else ""  # HTCondor keeps only a text that it had to expand
    return result if isinstance(result, str) else classad.unparse(result)


def _env(call: Call) -> str:
    name, colon, fallback = call.body.partition(":")
    value = dict(call.facts.environment).get(name)
    if value is not None:
        return value
    if not call.facts.whole_environment:
        raise Undecided(f"the environment variable {name} was not stated")
    return fallback if colon else "UNDEFINED"


def _items(text: str, separators: str = ",") -> list[str]:
    return [item for part in re.split(f"[{separators}]", text) if (item := part.strip(SPACE))]


def _random_choice(call: Call) -> str:
    choices = _items(call.body)
    if len(choices) == 1 and (listed := call.knob(choices[0])) is not None:
        choices = _items(listed, "," + SPACE)
    if not choices:
        raise call.aborts("there is nothing to choose from")
    if len(set(choices)) > 1:
        raise Undecided(f"{call} is left to chance")
    return choices[0]


def _random_integer(call: Call) -> str:
    low, high, step = ([_leading_integer(item) for item in _items(call.body)] + [None] * 3)[:3]
    if low is None or high is None:
        raise call.aborts("its minimum and maximum must be literal integers")
    if len(_items(call.body)) < 3:
        step = 1
    if step is None or step < 1:
        raise call.aborts("its step must be a positive integer")
    if low > high:
        raise call.aborts("its minimum is above its maximum")
    if high - low >= step:
        raise Undecided(f"{call} is left to chance")
    return str(low)


def _choice(call: Call) -> str:
    arguments = [item.strip(SPACE) for item in call.body.split(",") if item or dialect_of(call.version).empty_choices]
    if len(arguments) < 2:
        raise call.aborts("it needs an index and a list")
    position, *choices = arguments
    index = _integer(call, position)
    if len(choices) == 1:
        listed = call.knob(choices[0])
        if listed is None:
            raise call.aborts(f"no knob is named {quoted(choices[0])}")
        choices = _items(listed)
    if not 0 <= index < len(choices):
        raise call.aborts(f"the list has no item {index}")
    return choices[index]


def _substr(call: Call) -> str:
    name, *bounds = call.body.split(",", 2)
    if not bounds:
        raise call.aborts("it needs a start")
    start, *length = numbers = [_integer(call, bound) for bound in bounds]
    if any(abs(number) > INTEGER_MAX for number in numbers):
        raise call.aborts("a position is out of range")
    data = (call.knob(name) or "").encode("utf-8", "surrogateescape")[start:]
    return (data[: length[0]] if length else data).decode("utf-8", "surrogateescape")


def _path(call: Call) -> str:
    """$F with its option letters, $BASENAME and $DIRNAME."""
    options = {"BASENAME": "nx", "DIRNAME": "p"}.get(call.function, call.function[1:].lower())
    body, suffix = call.body, None
    if call.function == "BASENAME" and "," in body and dialect_of(call.version).basename_suffix:
        body, _, suffix = body.rpartition(",")
        suffix = suffix.lstrip(SPACE)
    path = call.argument(body)
    if len(path) > 1 and path[0] == path[-1] and path[0] in "\"'":
        path = path[1:-1]
    if path.startswith('"'):
        path = path[1:].removesuffix('"')
    if slashes := [letter for letter in options if letter in "wu"]:
        path = path.replace("/", "\\") if slashes[-1] == "w" else path.replace("\\", "/")
    quote = "" if "q" not in options else "'" if "a" in options else '"'
    path = quote + path + quote
    name_at = max(path.rfind("/"), path.rfind("\\")) + 1
    extension_at = dot if (dot := path.rfind(".")) > name_at else len(path)
    if suffix is not None and path[name_at:].lower().endswith(suffix.lower()):
        extension_at, options = len(path) - len(suffix), "n"
    start, end = _path_part(call, path, options, name_at, extension_at)
    if not quote:
        return path[start:end]
    # HTCondor moves the quotes inward in place, so an empty part is left with just one.
    if not path.startswith(quote, start):
        start -= 1
        path = path[:start] + quote + path[start + 1 :]
    return path[start : end - (end > 1 and path[end - 1] == quote)] + quote


def _path_part(call: Call, path: str, options: str, name_at: int, extension_at: int) -> tuple[int, int]:
    name, extension, bare = "n" in options, "x" in options, "b" in options
    end = len(path) if extension else extension_at if name else max(0, name_at - bare)
    if "d" in options and name_at:
        starts = [0] + [index + 1 for index, character in enumerate(path) if character in "/\\"]
        if options.count("d") >= len(starts):
            raise Undecided(f"{call} asks for more folders than the path has, and the result is undefined")
        return starts[-1 - options.count("d")], end
    if name_at and "p" in options:
        return 0, end
    if name:
        return name_at, end
    if extension:
        return min(extension_at + bare, end), end
    if "d" in options:
        return 1, 1
    return 0, end if "p" in options else len(path)


_FUNCTIONS: dict[str, Callable[[Call], str]] = {
    "ENV": _env,
    "RANDOM_CHOICE": _random_choice,
    "RANDOM_INTEGER": _random_integer,
    "CHOICE": _choice,
    "SUBSTR": _substr,
    "INT": _int,
    "REAL": _real,
    "STRING": _string,
    "EVAL": _eval,
}
