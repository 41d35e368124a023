"""Writing to standard output."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterable

from condor_lint.findings import UsageError
from condor_lint.report.documents import Document, dumps
from condor_lint.report.terminal import Terminal, printable


def terminal() -> Terminal:
    return Terminal.of(sys.stdout)


def print_message(message: str) -> None:
    """For the person at the terminal, apart from the output that a program may be reading."""
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def print_lines(lines: Iterable[str]) -> None:
    _write("".join(f"{line}\n" for line in lines), errors="backslashreplace")


def print_bytes(lines: Iterable[bytes]) -> None:
    """Exactly these bytes for a pipe or a file; on a terminal, control codes are spelt out."""
    texts = [line.decode(errors="surrogateescape") for line in lines]
    if sys.stdout.isatty():
        print_lines(printable(line) for text in texts for line in text.removesuffix("\n").split("\n"))
    else:
        _write("".join(texts), errors="surrogateescape", encoding="utf-8")


def _write(text: str, errors: str, encoding: str | None = None) -> None:
    """A reader that has gone away (`| head`) changes nothing, the exit status included."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors=errors, encoding=encoding)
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
