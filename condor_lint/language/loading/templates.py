"""The right-hand side of `use`, and the arguments of a template. Mirrors MetaKnobAndArgs and expand_meta_args."""

from __future__ import annotations

import re
from collections.abc import Iterator

from condor_lint.language import limits
from condor_lint.language.dialect import Dialect
from condor_lint.language.evaluation.macros import SPACE

_NAME = re.compile(r"[\s,]*([^\s,(]*)\s*", re.ASCII)
_PARAMETER = re.compile(r"(?<!\$)\$\(([0-9]+)([?#+]?)[0-9?#+]*(?::((?:[^()]|\([^)]*\))*))?\)")
_CLOSING = {"(": ")", "[": "]"}
_MAX_ROUNDS = 20


def requested(text: str) -> Iterator[tuple[str, str]]:
    """Each template's name and arguments.

    HTCondor clears neither between the items of a list: a template without parentheses gets the arguments of the
    one before it, and a comma at the end applies the last template again.
    """
    position = 0
    name = arguments = ""
    while position < len(text):
        found = _NAME.match(text, position)
        assert found
        if found.end() == position:
            return
        name, position = found[1] or name, found.end()
        if found[1] and text.startswith("(", position):
            close = _closing(text, position)
            if close is None:
                yield text[found.start(1) :], ""
                return
            arguments, position = text[position + 1 : close], close + 1
            while position < len(text) and text[position] in SPACE:
                position += 1
        yield name, arguments


def _closing(text: str, opening: int) -> int | None:
    expected: list[str] = []
    for index in range(opening, len(text)):
        if text[index] in _CLOSING:
            expected.append(_CLOSING[text[index]])
        elif text[index] == expected[-1]:
            expected.pop()
            if not expected:
                return index
    return None


def with_arguments(body: str, arguments: str, dialect: Dialect) -> str:
    """The body with $(1), $(2+), $(0#), $(1?) and $(1:fallback) replaced. Raises Failure."""
    items = [found for found in re.finditer(r"[^,]+", arguments) if dialect.blank_arguments or found[0].strip(SPACE)]
    size = len(body)

    def replace(parameter: re.Match[str]) -> str:
        nonlocal size
        index, modifier, fallback = int(parameter[1][:9]), parameter[2], parameter[3] or ""
        if index == 0:
            text = str(len(items)) if modifier in ("#", "+") else arguments
        elif modifier in ("#", "+"):
            ends = [0, *(item.end() for item in items[: index - 1])]
            text = (arguments[ends[-1] :].removeprefix(",") if len(ends) == index else "") or fallback
        else:
            text = items[index - 1][0] if index <= len(items) else fallback
        text = text.strip(SPACE)
        size += len(text)
        if size > limits.VALUE_CHARACTERS:
            raise limits.too_long()
        return str(int(bool(text))) if modifier == "?" else text

    for _ in range(_MAX_ROUNDS):
        body, count = _PARAMETER.subn(replace, body)
        if not count:
            return body
    raise limits.too_much_work()
