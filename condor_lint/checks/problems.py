"""What a check yields, and how it points at the lines involved."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from condor_lint.findings import Fix, Location, Severity
from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.language.records import Assignment, Origin
from condor_lint.pool import ROLE_OF_DAEMON, Host, Setting


class Problem:
    """One thing wrong. The message gives the consequence; the first place is the line to change.

    `severity` lowers the rule's own. `by_version` says that another version of HTCondor would be judged
    otherwise, so that the finding can say when the version was only assumed. `hosts` is for a check of the whole pool,
    to say which hosts are concerned. `missing` is the undefined macro that causes it: a file's problems with one such
    macro are one finding. `unproven` says that nothing but its absence speaks for a mistake.
    """

    def __init__(
        self,
        message: str,
        *places: Location,
        detail: str = "",
        remedy: str = "",
        severity: Severity | None = None,
        by_version: bool = False,
        hosts: Sequence[Host] = (),
        fix: Fix | None = None,
        missing: str = "",
        unproven: bool = False,
    ) -> None:
        self.message = message
        self.places = places
        self.detail = detail
        self.remedy = remedy
        self.severity = severity
        self.by_version = by_version
        self.hosts = hosts
        self.fix = fix
        self.missing = missing
        self.unproven = unproven


def risk(worse_than_defaults: bool) -> Severity:
    """A risk is a warning only where a line of the site's makes it worse than that version's defaults."""
    return Severity.WARNING if worse_than_defaults else Severity.NOTE


def at(subject: Setting[Any] | Assignment | Origin, label: str = "") -> Location:
    """The place of a setting, an assignment or a bare line, with what it contributes."""
    if isinstance(subject, Origin):
        return _location(subject, label)
    if isinstance(subject, Assignment):
        return _location(subject.origin, label, subject.name, f"{subject.spelling} = {subject.written}")
    role = ROLE_OF_DAEMON.get(subject.daemon.subsystem)
    source, assignment = subject.source, subject.assignment
    if assignment:
        origin, statement = assignment.origin, f"{assignment.spelling} = {assignment.written}"
    else:
        shown = source.text if source.text is not None else subject.value
        origin, statement = source.origin, f"{subject.name} = {shown if isinstance(shown, (str, int, float)) else ''}"
    return _location(origin, label, subject.name, statement, role.value if role else None)


def at_line(host: Host, origin: Origin, label: str = "") -> Location:
    """The place of a line that is no assignment, with its text as it stands in the file."""
    text = ""
    if origin.file and origin.line and host.recipe.files and not origin.use_template:
        with suppress(Absent, OutOfReach, IndexError):
            text = host.recipe.files.read(origin.file).split(b"\n")[origin.line - 1].decode(errors="surrogateescape")
    return _location(origin, label, statement=text.replace("\0", "").strip())


def _location(origin: Origin, label: str, knob: str = "", statement: str = "", role: str | None = None) -> Location:
    if origin.use_template:
        statement = f"use {origin.use_template}" + (f" ({statement})" if statement else "")
    return Location(origin.file, origin.line, role, label, statement.rstrip(), origin.label, knob.rpartition(".")[2])
