"""condor.service and its drop-ins, read as systemd reads them (systemd.syntax(7), systemd.unit(5))."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

from condor_lint.language.records import Assignment, Origin

# The directives that the model reads, and the section in which systemd looks for each.
_SECTIONS = {
    **dict.fromkeys(("After", "Wants", "Requires"), "Unit"),
    **dict.fromkeys(("LimitNOFILE", "TasksMax", "User", "ExecStart", "ExecStop"), "Service"),
    **dict.fromkeys(("KillSignal", "KillMode", "TimeoutSec", "TimeoutStopSec"), "Service"),
}
_SPELLINGS = {name.upper(): name for name in _SECTIONS}
_RESET_BY_EMPTY = frozenset({"TasksMax", "User", "ExecStart", "ExecStop", "KillMode"})
_ADD_ONLY = frozenset({"After", "Wants", "Requires"})


def is_whole_unit(path: str) -> bool:
    return path.endswith(".service")


def parse_service(files: Iterable[tuple[str, bytes]]) -> tuple[Assignment, ...]:
    """What `Host.service` holds, from files as (path, content), the weakest place first.

    The last whole unit is read, then the drop-ins by file name. A drop-in hides an earlier one of the same name.
    """
    given = list(files)
    whole = [file for file in given if is_whole_unit(file[0])]
    drop_ins = {os.fsencode(os.path.basename(file[0])): file for file in given if not is_whole_unit(file[0])}
    ordered = [*whole[-1:], *(drop_ins[name] for name in sorted(drop_ins))]
    return tuple(line for path, data in ordered for line in parse_unit(path, data))


def parse_unit(path: str, data: bytes) -> tuple[Assignment, ...]:
    """The directives of one file that bear on HTCondor.

    One that systemd ignores for its spelling, its section or an empty value has no name, and `dropped` says why.
    """
    section, lines = "", []
    for first, last, text in _statements(data):
        if text.startswith("["):
            section = text[1:].removesuffix("]")
            continue
        spelling, equals, value = (part.strip() for part in text.partition("="))
        proper = _SPELLINGS.get(spelling.upper())
        if not equals or not proper or section.startswith("X-"):
            continue
        why = _why_ignored(spelling, proper, section, value)
        name = "" if why else proper.upper()
        lines.append(Assignment(name, spelling, value, value, Origin(path, first, last), dropped=why))
    return tuple(lines)


def _why_ignored(spelling: str, proper: str, section: str, value: str) -> str:
    if section != _SECTIONS[proper]:
        return f"it belongs under [{_SECTIONS[proper]}]"
    if spelling != proper:
        return f"it must be spelt {proper}"
    if not value and proper not in _RESET_BY_EMPTY:
        return "an empty value " + ("removes no dependency" if proper in _ADD_ONLY else "does not reset it")
    return ""


def _statements(data: bytes) -> Iterator[tuple[int, int, str]]:
    """First line, last line and text. A comment is a whole line, and may stand inside a continued one."""
    parts: list[str] = []
    first = number = 0
    for number, line in enumerate(re.split(r"\r\n|\n|\r", data.decode("utf-8-sig", "replace")), 1):
        if line.lstrip().startswith(("#", ";")):
            continue
        first = first if parts else number
        if (len(line) - len(line.rstrip("\\"))) % 2:
            parts.append(line[:-1])
            continue
        yield first, number, " ".join([*parts, line]).strip()
        parts = []
    if parts:
        yield first, number, " ".join(parts).strip()
