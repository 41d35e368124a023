"""Finding and replacing `$(NAME)` and `$FUNCTION(arguments)` in text."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from condor_lint.language import limits
from condor_lint.language.dialect import Dialect
from condor_lint.language.records import UNKNOWN_PART

SPACE = " \t\n\v\f\r"  # isspace; str.strip alone would also take no-break spaces
NAME = re.compile(r"[A-Za-z0-9_./]+")

# Stands for unknown text during expansion. No file can hold a NUL, and it is as long as UNKNOWN_PART, so spans hold.
HOLE = UNKNOWN_PART.replace("_", "\0")

_PREFIX = re.compile(r"\$(\$?[A-Za-z0-9_]*)")
_NAME_ONLY = re.compile(r"[A-Za-z0-9_./\0]*")
_NAME_AND_FALLBACK = re.compile(r"[A-Za-z0-9_./\0]*(?::(?:[A-Za-z0-9_./\0$ ,\\:]+|\([^)]*\))*)?")
_NAME_AND_FLAT_FALLBACK = re.compile(r"[A-Za-z0-9_./\0]*(?::[A-Za-z0-9_./\0$ ,\\:]*)?")
_ARGUMENTS = re.compile(r"[^)]*")
_PATH_FUNCTION = re.compile(r"F[pnxdqabfwuPNXDQABFWU]*")
_MENTION = re.compile(r"\$\(([A-Za-z0-9_./]+)[:)]|\$(?!ENV\()[A-Z][A-Za-z_]{0,15}\(([^()$]*)\)")
_WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_./]*")


class Macro(NamedTuple):
    function: str  # empty for $(NAME)
    body: str
    offset: int  # where its replacement will start in the result


def substitute(text: str, replace: Callable[[Macro], str | None], dialect: Dialect, budget: limits.Budget) -> str:
    """Replace macros, leftmost first, until `replace` declines all that remain.

    HTCondor (expand_macro, next_config_macro) scans from the start after each replacement, so a replacement can
    complete a macro around it. To stay linear, this goes back only to candidates that the replacement may change.
    """
    settled: list[str] = []
    length = work = start = position = 0
    unfinished: list[tuple[int, int]] = []  # where a candidate starts, and the character at which it failed
    last_close = text.rfind(")") + 1
    try:
        while prefix := _PREFIX.search(text, position):
            if work > limits.WORK_PER_VALUE:
                raise limits.too_much_work()
            begin, position = prefix.span()
            work += limits.WORK_PER_MACRO
            pattern = _body_pattern(prefix[1], dialect) if text.startswith("(", position) else None
            if pattern is None or position >= last_close:
                unfinished.append((begin, position))
                continue
            body = pattern.match(text, position + 1, last_close)
            assert body  # each pattern matches empty text
            end = body.end()
            work += end - begin
            if not text.startswith(")", end):
                unfinished.append((begin, end))
                continue
            position = end + 1
            replacement = replace(Macro(prefix[1], body[0], length + begin - start))
            if replacement is None:
                continue
            resume = begin
            for first, failed in reversed(unfinished):
                resume = first if failed >= resume else resume
            unfinished.clear()
            settled.append(text[start:resume])
            length += resume - start
            if resume == begin and "$" not in replacement:
                settled.append(replacement)
                length += len(replacement)
                work += len(replacement)
                start = position
            else:
                text = text[resume:begin] + replacement + text[position:]
                work += len(text)
                start = position = 0
                last_close = text.rfind(")") + 1
            if length + len(text) - start > limits.VALUE_CHARACTERS:
                raise limits.too_long()
    finally:
        budget.spend(work)
    settled.append(text[start:])
    return "".join(settled)


def _body_pattern(function: str, dialect: Dialect) -> re.Pattern[str] | None:
    if function in ("", "ENV"):
        if not dialect.fallbacks:
            return _NAME_ONLY
        return _NAME_AND_FALLBACK if dialect.parentheses_in_fallbacks else _NAME_AND_FLAT_FALLBACK
    return _ARGUMENTS if ("F" if _PATH_FUNCTION.fullmatch(function) else function) in dialect.functions else None


def mentions(text: str) -> set[str]:
    """The upper-case names that text refers to, as `$(NAME)` or as the argument of a function."""
    names = set()
    for name, arguments in _MENTION.findall(text):
        if name:
            names.add(name.upper())
        else:
            stripped = (argument.strip(SPACE) for argument in arguments.split(","))
            names.update(argument.upper() for argument in stripped if _WORD.fullmatch(argument))
    return names


def sketch_of(text: str) -> str:
    return text.replace("\0", "_")
