"""Writing to standard output."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import TextIO

from condor_lint.findings import UsageError
from condor_lint.report.formats.table import FORMATS, Report
from condor_lint.report.secrets import without_secrets
from condor_lint.report.terminal import Terminal, inert, printable


def terminal() -> Terminal:
    return Terminal.of(sys.stdout)


def print_message(message: str) -> None:
    """For the person at the terminal, apart from the output that a program may be reading."""
    if sys.stderr is None:
        return
    try:
        print(inert("\n".join(map(printable, message.split("\n")))), file=sys.stderr, flush=True)
    except OSError:
        _abandon(sys.stderr)


def print_lines(lines: Iterable[str]) -> None:
    _write(inert(_joined(lines)), errors="backslashreplace")


def print_bytes(lines: Iterable[bytes]) -> None:
    """Exactly these bytes for a pipe or a file; on a terminal, control codes are spelt out."""
    texts = [line.decode(errors="surrogateescape") for line in lines]
    if sys.stdout and sys.stdout.isatty():
        print_lines(printable(line) for text in texts for line in text.removesuffix("\n").split("\n"))
    else:
        _write("".join(texts), errors="surrogateescape", encoding="utf-8")


def _write(text: str, errors: str, encoding: str | None = None) -> None:
    """A reader that has gone away (`| head`) changes nothing, the exit status included."""
    if sys.stdout is None:
        raise UsageError("cannot write the output: standard output is closed")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors=errors, encoding=encoding)
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        _abandon(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise UsageError(f"cannot write the output: {error.strerror}") from None


def _abandon(stream: TextIO) -> None:
    """Python flushes again at exit, and would change the exit status if that failed."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def print_result(report: Report, format_name: str, output: str | None = None, full: bool = False) -> None:
    """With `output`, the format goes to that file and the text to the terminal."""
    result, hid = without_secrets(report.result)
    report = replace(report, result=result, terminal=Terminal(full=full))
    if output not in (None, "-"):
        from condor_lint.commands.destinations import save_report

        save_report(str(output), _joined(FORMATS[format_name].lines(report)), report.result.pool)
        format_name = "text"
    wanted = FORMATS[format_name]
    lines = wanted.lines(replace(report, terminal=replace(terminal(), full=full)))
    _write(_joined(lines), errors="backslashreplace", encoding=None if wanted.for_people else "utf-8")
    for line in wanted.aside(report):
        print_message(line)
    if hid:
        print_message(
            "Values that look secret, or come from a git-ignored file, are hidden; --show-secrets prints them."
        )


def _joined(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
