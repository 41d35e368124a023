"""Numbers and booleans as daemons read them: param_integer, param_boolean and others in condor_config.cpp.

Each first tries the text as a plain C literal and then as a ClassAd expression in an empty ad. A daemon exits when
both fail.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import TypeVar

from condor_lint.catalog import Version
from condor_lint.language import classad
from condor_lint.language.classad import Undecidable
from condor_lint.language.classad.causes import CURLY_QUOTES, excerpt
from condor_lint.language.classad.results import INTEGER_MAX, INTEGER_MIN, LONG_MAX, LONG_MIN, clamp_to_long, decimal
from condor_lint.language.evaluation.macros import SPACE

__all__ = ["Invalid", "Undecidable", "out_of_range", "read_boolean", "read_double", "read_integer", "read_long"]

T = TypeVar("T")

_C_INTEGER = re.compile(r"[-+]?[0-9]+")
_C_DOUBLE = re.compile(r"(?ai)[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|inf|infinity|nan)")
_C_HEXADECIMAL = re.compile(r"(?ai)[-+]?0x(?:[\da-f]+(?:\.[\da-f]*)?|\.[\da-f]+)(?:p[-+]?\d+)?")
_C_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}

_BOOLEAN_WORDS = {
    **dict.fromkeys(("yes", "y", "on", "t", "enable", "enabled"), "True"),
    **dict.fromkeys(("no", "n", "off", "f", "disable", "disabled"), "False"),
}
_SECONDS = {
    unit: seconds
    for seconds, units in (
        (1, "s sec secs second seconds"),
        (60, "m min mins minute minutes"),
        (3600, "h hr hrs hour hours"),
        (86400, "d day days"),
        (604800, "w week weeks"),
    )
    for unit in units.split()
}
_LONGEST_EXPLAINED = 1000  # longer text is no slip of the pen, and gets the parser's message


class Invalid(Exception):
    """A daemon that reads this value exits. str() names the cause; `suggestion` is what was plainly meant, if any."""

    def __init__(self, cause: str, suggestion: str | None = None) -> None:
        super().__init__(cause)
        self.suggestion = suggestion


def read_integer(text: str, version: Version) -> int:
    """As param_integer, short of the knob's own range."""
    return _read(_integer, text, version)


def read_long(text: str, version: Version) -> int:
    """As param_longlong, short of the knob's own range."""
    return _read(_long, text, version)


def read_double(text: str, version: Version) -> float:
    """As param_double, short of the knob's own range."""
    return _read(_double, text, version)


def read_boolean(text: str, version: Version) -> bool:
    """As param_boolean."""
    return _read(_boolean, text, version)


def out_of_range(value: float, minimum: float | None, maximum: float | None) -> bool:
    """The bounds themselves are allowed, and None is no bound."""
    return (minimum is not None and value < minimum) or (maximum is not None and value > maximum)


def _integer(text: str, version: Version) -> int:
    value = _whole_number(text, version)
    if not INTEGER_MIN <= value <= INTEGER_MAX:
        raise Invalid(f"{excerpt(text)} does not fit a 32-bit integer ({INTEGER_MIN} to {INTEGER_MAX})")
    return int(value)


def _long(text: str, version: Version) -> int:
    value = _whole_number(text, version)
    if not LONG_MIN <= value <= LONG_MAX:
        raise Undecidable(
            f"{excerpt(text)} does not fit a 64-bit integer, and what it becomes depends on the processor"
        )
    return int(value)


def _whole_number(text: str, version: Version) -> float:
    """An int, unless it is infinite or not a number."""
    if _C_INTEGER.fullmatch(text):
        return clamp_to_long(decimal(text))
    value = _evaluate(text, version, "an integer")
    return int(value) if math.isfinite(value) else value


def _double(text: str, version: Version) -> float:
    if _C_DOUBLE.fullmatch(text):
        return float(text)
    if _C_HEXADECIMAL.fullmatch(text):
        try:
            return float.fromhex(text)
        except OverflowError:
            return -math.inf if text.startswith("-") else math.inf
    return float(_evaluate(text, version, "a number"))


def _boolean(text: str, version: Version) -> bool:
    plain = _C_BOOLEANS.get(text.lower())
    return bool(_evaluate(text, version, "a boolean")) if plain is None else plain


def _evaluate(text: str, version: Version, wanted: str) -> float:
    try:
        result = classad.evaluate(text, version)
    except classad.ParseError as error:
        raise Invalid(error.message) from None
    if isinstance(result, (bool, int, float)):
        return result
    raise Invalid(_why_not(wanted, result, text, version))


def _why_not(wanted: str, result: classad.Result, text: str, version: Version) -> str:
    if isinstance(result, str):
        return f"{excerpt(text)} is a string, not {wanted}"
    tree = classad.parse(text, version)
    for node in classad.walk(tree):
        if isinstance(node, classad.Call) and not classad.is_function(node.name, version):
            return f"HTCondor {version} has no function {excerpt(node.name)}"
    names = classad.attributes(tree)
    if names and names[0] is tree:
        return f"{excerpt(text)} is not {wanted}; if it names a macro, it needs $( ) around it"
    if names:
        name = excerpt(text[names[0].start : names[0].end])
        return f"{name} is an attribute that is undefined here; if it names a macro, it needs $( ) around it"
    return f"{excerpt(text)} evaluates to {excerpt(classad.unparse(result))}, not {wanted}"


def _read(reader: Callable[[str, Version], T], text: str, version: Version) -> T:
    text = text.strip(SPACE)
    try:
        return reader(text, version)
    except Invalid as error:
        raise _explained(reader, text, version) or error from None


def _explained(reader: Callable[[str, Version], object], text: str, version: Version) -> Invalid | None:
    """Undoes one slip after another. The first is the cause, and the text is suggested once it can be read."""
    if len(text) > _LONGEST_EXPLAINED:
        return None
    causes: list[str] = []
    for undo in (*_SLIPS, *(_BOOLEAN_SLIPS if reader is _boolean else _NUMBER_SLIPS)):
        if slip := undo(text):
            cause, text = slip
            causes.append(cause)
            try:
                reader(text, version)
            except (Invalid, Undecidable):
                continue
            return Invalid(causes[0], text)
    return None


def _no_break_space(text: str) -> tuple[str, str] | None:
    if "\xa0" not in text:
        return None
    return "no-break space (U+00A0) in place of an ordinary space", text.replace("\xa0", " ").strip()


def _comment(text: str) -> tuple[str, str] | None:
    match = re.match(r'((?:[^"#]|"[^"]*")+)#', text)
    return match and ("trailing comment: `#` starts a comment only at the beginning of a line", match[1].rstrip())


def _semicolon(text: str) -> tuple[str, str] | None:
    return ("a value does not end with a semicolon", text.rstrip("; ")) if text.endswith(";") else None


def _quotes(text: str) -> tuple[str, str] | None:
    quotes = "\"'" + CURLY_QUOTES
    match = re.fullmatch(f"[{quotes}]([^{quotes}]+)[{quotes}]", text)
    return match and (f"the quotes in {excerpt(text)} are part of the value", match[1].strip())


def _boolean_word(text: str) -> tuple[str, str] | None:
    meant = _BOOLEAN_WORDS.get(text.lower())
    return (f"{excerpt(text)} is not a boolean: HTCondor knows only True and False", meant) if meant else None


def _misspelt_boolean(text: str) -> tuple[str, str] | None:
    word = text.lower()
    for meant in ("True", "False"):
        letters = meant.lower()
        shortened = {letters[:at] + letters[at + 1 :] for at in range(len(letters))}
        one_extra = letters in {word[:at] + word[at + 1 :] for at in range(len(word))}
        if word.isalpha() and (sorted(word) == sorted(letters) or word in shortened or one_extra):
            return f"{excerpt(text)} is not a boolean: it looks like a misspelling of {meant}", meant
    return None


def _thousands(text: str) -> tuple[str, str] | None:
    match = re.fullmatch(r"-?[1-9][0-9]{0,2}([,_'])[0-9]{3}(?:\1[0-9]{3})*", text)
    return match and (f"thousands separator in {excerpt(text)}: a number takes none", text.replace(match[1], ""))


def _duration(text: str) -> tuple[str, str] | None:
    match = re.fullmatch(r"([0-9]{1,9}) *([A-Za-z]+)", text)
    if match is None or match[2] == "M" or match[2].lower() not in _SECONDS:  # M is as likely to mean megabytes
        return None
    seconds = int(match[1]) * _SECONDS[match[2].lower()]
    return f"unit suffix in {excerpt(text)}: a number takes none; in seconds this is {seconds}", str(seconds)


def _hexadecimal(text: str) -> tuple[str, str] | None:
    match = re.fullmatch(r"0[xX][0-9a-fA-F]{1,16}", text)
    return match and (f"hexadecimal number {excerpt(text)}: write it in decimal", str(int(text, 16)))


_SLIPS = (_no_break_space, _comment, _semicolon, _quotes)
_BOOLEAN_SLIPS = (_boolean_word, _misspelt_boolean)
_NUMBER_SLIPS = (_thousands, _duration, _hexadecimal)
