"""Reads the everyday forms of `check` without typer, which takes longer to start than a small pool takes to check.

Whatever is in doubt is left to typer: help, mistakes and every other option.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from condor_lint.cli.checking import run_check
from condor_lint.cli.findings import FailOn, Format, Reporting
from condor_lint.sources.request import Request

_PATH = ""
_OPTIONS = ("--pool", "--condor-version", "--format", "--output", "--fail-on", "--select", "--ignore", "--baseline")


def plain_check(arguments: Sequence[str]) -> Callable[[], int] | None:
    """The run that the arguments after `check` ask for; None if typer must read them."""
    given = _sorted_out(arguments)
    if given is None:
        return None
    last = {name: values[-1] for name, values in given.items() if values}
    try:
        output_format, fail_on = (
            Format(last.get("--format", Format.TEXT)),
            FailOn(last.get("--fail-on", FailOn.WARNING)),
        )
    except ValueError:
        return None
    return partial(
        run_check,
        Request((*given[_PATH], *given["--pool"]), versions=tuple(given["--condor-version"])),
        Reporting("check", output_format, fail_on, False, last.get("--output")),
        select=given["--select"],
        ignore=given["--ignore"],
        baseline=last.get("--baseline"),
    )


def _sorted_out(arguments: Sequence[str]) -> dict[str, list[str]] | None:
    given: dict[str, list[str]] = {name: [] for name in (_PATH, *_OPTIONS)}
    words = iter(arguments)
    for word in words:
        name, equals, value = word.partition("=")
        if not word.startswith("-"):
            name, value = _PATH, word
        elif name not in _OPTIONS:
            return None
        elif not equals:
            value = next(words, "")
        if not value or value.startswith("-"):
            return None
        given[name].append(value)
    return given
