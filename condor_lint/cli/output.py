"""Writing to standard output."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterable

from condor_lint.findings import UsageError
from condor_lint.report.documents import Document, dumps
from condor_lint.report.terminal import Terminal


def terminal() -> Terminal:
    return Terminal.of(sys.stdout)


def print_lines(lines: Iterable[str]) -> None:
    """A reader that has gone away (`| head`) changes nothing, the exit status included."""
    text = "".join(f"{line}\n" for line in lines)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        # Python flushes again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise UsageError(f"cannot write the output: {error.strerror}") from None


def print_document(document: Document) -> None:
    print_lines([dumps(document)])
