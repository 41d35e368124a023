"""Arguments that several commands take. An error names the command-line option, which the keyword is named after."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable
from typing import Union

from condor_lint.checks.rule_book import RuleBook, require_known
from condor_lint.durations import DurationError, parse_duration
from condor_lint.findings import UsageError

Text = Union[str, "os.PathLike[str]"]
Texts = Union[Text, Iterable[Text], None]  # for an option that can be repeated


def texts(given: Texts) -> tuple[str, ...]:
    items = [given] if isinstance(given, (str, os.PathLike)) else given or ()
    return tuple(os.fspath(item) for item in items)


def names(given: Texts) -> list[str]:
    """`["a,b", "c"]` gives a, b and c."""
    return list(dict.fromkeys(name.strip() for item in texts(given) for name in item.split(",")))


def one_of(option: str, noun: str, name: str, known: Collection[str]) -> str:
    if name not in known:
        raise UsageError(f"{option}: {name!r} is not a {noun}; write one of {', '.join(known)}")
    return name


def seconds_of(option: str, duration: str | int) -> int:
    try:
        return parse_duration(str(duration))
    except DurationError as error:
        raise UsageError(f"{option}: {error}") from None


def selection(select: Texts, ignore: Texts, book: RuleBook) -> Callable[[str], bool]:
    """Whether a rule, given by its id, is to be reported."""
    selected, ignored = set(names(select)), set(names(ignore))
    for name in sorted(selected | ignored):
        require_known(name, book.ids)
    return lambda rule_id: rule_id not in ignored and (not selected or rule_id in selected)
