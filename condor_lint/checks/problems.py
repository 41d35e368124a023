"""What a check yields, and how it points at the lines involved."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from condor_lint.findings import Fix, HostPath, Location, Severity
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


@dataclass(frozen=True)
class _Place(Location):
    """A location as a rule names it. `with_span` finds its columns, once it is known to be part of a finding."""

    origin: Origin = field(default=Origin(), compare=False, repr=False)


def origin_of(place: Location) -> Origin:
    return place.origin if isinstance(place, _Place) else Origin(place.file, place.line)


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
    excerpt = None if origin.use_template else host.recipe.excerpt(origin)
    text = excerpt.text.partition("\n")[0] if excerpt else ""
    return _location(origin, label, statement=text.replace("\0", "").strip())


def point_at(place: Location, text: str) -> Location:
    """Narrows a place to the first occurrence of some text in its statement, in any case."""
    found = re.search(re.escape(text), place.statement, re.IGNORECASE)
    return replace(place, fault=found.span()) if found else place


def same_occurrence(text: str, span: tuple[int, int], other: str) -> tuple[int, int] | None:
    """Finds a piece of one text in another form of that text: the third `)` of one is the third `)` of the other.

    None if they do not hold it equally often.
    """
    piece = re.compile(re.escape(text[span[0] : span[1]]))
    ours, theirs = ([found.span() for found in piece.finditer(each)] for each in (text, other))
    return theirs[ours.index(span)] if span in ours and len(ours) == len(theirs) else None


def with_span(place: Location, hosts: Sequence[Host]) -> Location:
    """Adds the columns of the fault, or else of the whole statement, if one of the hosts can read the file."""
    if not isinstance(place, _Place) or not place.line or isinstance(place.file, HostPath):
        return place
    excerpt = next(filter(None, (host.recipe.excerpt(place.origin) for host in hosts)), None)
    if excerpt is None or "\0" in excerpt.text or not excerpt.text.strip():
        return place
    text = excerpt.text
    uncommented = re.sub(r"(?<=\n)[ \t]*#.*", lambda comment: " " * len(comment[0]), text)
    fault = place.fault and same_occurrence(place.statement, place.fault, uncommented)
    whole = len(text) - len(text.lstrip().lstrip("\ufeff")), len(text.rstrip())
    line, column, end_line, end_column = excerpt.span(*fault or whole)
    if line != place.line:  # `line` is the statement's first, so the span starts where the statement does
        line, column, _, _ = excerpt.span(*whole)
    return replace(place, column=column, end_line=end_line, end_column=end_column) if line == place.line else place


def _location(origin: Origin, label: str, knob: str = "", statement: str = "", role: str | None = None) -> Location:
    if origin.use_template:
        statement = f"use {origin.use_template}" + (f" ({statement})" if statement else "")
    knob = knob.rpartition(".")[2]
    return _Place(origin.file, origin.line, role, label, statement.rstrip(), origin.label, knob, origin=origin)
