"""Writing to standard output."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterable
from typing import TextIO

from condor_lint.findings import UsageError
from condor_lint.report.documents import Document, dumps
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
    _write(inert("".join(f"{line}\n" for line in lines)), errors="backslashreplace")


def print_report(report: str) -> None:
    """For a program to read: it has done its own escaping, and is UTF-8 whatever the locale."""
    _write(report, errors="backslashreplace", encoding="utf-8")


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


def print_document(document: Document) -> None:
    print_lines([dumps(document)])
