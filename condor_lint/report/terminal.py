"""Text for a terminal: colour where it is wanted, and nothing from a configuration that can act as a control code."""

from __future__ import annotations

import os
import re
import sys
import textwrap
from dataclasses import dataclass
from typing import TextIO

from condor_lint.findings import HostPath

_CODES = {"bold": "1", "dim": "2", "red": "1;31", "green": "32", "yellow": "1;33", "cyan": "36"}
# C0 and C1 controls, line separators, direction overrides, invisible characters, and bytes that were not UTF-8.
# What is left is also legal in XML.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\xa0\xad\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff\ufffe\uffff\ud800-\udfff]"
)
# GitHub's runner obeys `::name` after any indent and `##[name]` anywhere; Azure's, `##vso[name]`. `::1` is an address.
_CI_COMMAND = re.compile(r"(?m)^([^\S\n]*)(:)(?=:(?![0-9]))|(##(?:vso)?)(\[)")


def printable(text: str) -> str:
    """The text on one line, with every character that could act on a terminal or hide from a reader spelt out."""
    return _UNSAFE.sub(_spell, text)


def _spell(match: re.Match[str]) -> str:
    code = ord(match.group())
    if match.group() in "\t\n":
        return " "
    if 0xDC80 <= code <= 0xDCFF:
        code -= 0xDC00
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"


def inert(text: str) -> str:
    """Finished lines, with one character spelt out wherever a CI runner that reads them would see a command."""
    return _CI_COMMAND.sub(lambda found: f"{found[1]}\\x3a" if found[2] else f"{found[3]}\\x5b", text)


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: max(width - 3, 1)] + "..."


def shown_path(path: str) -> str:
    """A file as the output names it: relative to the working directory, unless a host named it."""
    return os.path.relpath(path) if os.path.isabs(path) and not isinstance(path, HostPath) else str(path)


def shown_place(file: str | None, line: int | None, otherwise: str = "") -> str:
    if file is None:
        return otherwise
    return f"{shown_path(file)}:{line}" if line else shown_path(file)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


@dataclass(frozen=True)
class Terminal:
    colour: bool = False
    width: int = 120
    full: bool = False  # show every class of hosts, and not only the worst of many

    @classmethod
    def of(cls, stream: TextIO | None) -> Terminal:
        if stream is None or not stream.isatty():
            return cls()
        colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        return cls(colour, max(os.get_terminal_size(stream.fileno()).columns or 80, 30))

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self.colour and text else text

    def wrap(self, text: str, indent: str = "", hanging: str | None = None) -> list[str]:
        return textwrap.wrap(
            printable(text),
            self.width,
            initial_indent=indent,
            subsequent_indent=indent if hanging is None else hanging,
            break_long_words=False,
            break_on_hyphens=False,
        )


UNWRAPPED = Terminal(width=sys.maxsize)  # for a reader that does its own layout
