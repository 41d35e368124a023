"""What a run reports. A leaf module: everything may import it."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from enum import Enum
from typing import NamedTuple, Protocol


class UsageError(Exception):
    """The run cannot go on (exit status 2). The message names the cause and, where there is one, the way out."""


class HostPath(str):
    """A file as its own host names it. It is shown as it is, never opened, and equal to no path of the tree."""

    __slots__ = ()
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, HostPath) and str(self) == str(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class Severity(Enum):
    NOTE = "note"
    WARNING = "warning"
    ERROR = "error"

    @property
    def rank(self) -> int:
        return ("note", "warning", "error").index(self.value)


@dataclass(frozen=True)
class Location:
    """One line involved in a finding. `file` is absolute, or None for what stands in no file."""

    file: str | None
    line: int | None
    role: str | None = None
    label: str = ""  # what this line contributes
    statement: str = ""  # "KNOB = value"
    source: str = ""  # shown in place of the file when there is none
    knob: str = ""
    column: int | None = None  # in characters, from 1
    end_line: int | None = None
    end_column: int | None = None  # of the first character after the span
    fault: tuple[int, int] | None = None  # the range of `statement` that is wrong, if not all of it
    concealed: str = field(default="", repr=False)  # the statement, where a report hides it; fingerprints need it


class Edit(NamedTuple):
    """The bytes `old`, at an offset in a file, become `new`."""

    file: str
    start: int
    old: bytes
    new: bytes

    @property
    def end(self) -> int:
        return self.start + len(self.old)


class Fix(NamedTuple):
    edits: tuple[Edit, ...]
    safe: bool  # it cannot change what a working pool does


class RuleDefinition(Protocol):
    """What a report may say of a finding's rule, be it built in or the site's."""

    @property
    def summary(self) -> str: ...
    @property
    def severity(self) -> Severity: ...
    @property
    def explanation(self) -> str: ...
    @property
    def remedy(self) -> str: ...


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    message: str
    locations: tuple[Location, ...]
    knobs: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    detail: str = ""
    remedy: str = ""
    mode: str | None = None  # the failure mode that it permits
    fix: Fix | None = None
    definition: RuleDefinition | None = field(default=None, compare=False, repr=False)  # the engine always sets it

    @property
    def file(self) -> str | None:
        return self.locations[0].file if self.locations else None

    @property
    def line(self) -> int | None:
        return self.locations[0].line if self.locations else None

    @property
    def column(self) -> int | None:
        return self.locations[0].column if self.locations else None

    @property
    def end_line(self) -> int | None:
        return self.locations[0].end_line if self.locations else None

    @property
    def end_column(self) -> int | None:
        return self.locations[0].end_column if self.locations else None


@dataclass(frozen=True)
class NotChecked:
    what: str
    why: str
    file: str | None = None
    line: int | None = None


class Coverage(Enum):
    CHECKED = "checked"
    PARTLY = "partly-checked"
    NOT_CHECKED = "not-checked"


class FileCoverage(NamedTuple):
    """A file that holds HTCondor configuration, and how much of that was checked."""

    file: str
    carrier: str  # "plain", "ansible", "shell" and so on
    state: Coverage


class Reason(NamedTuple):
    """One decision about the layout of a repository."""

    path: str  # the file or folder that it is about
    decision: str  # "is read by the host worker"
    because: str  # "line 4 of Dockerfile copies it to /etc/condor/config.d"


class CarrierFault(NamedTuple):
    """A mistake in the file around the configuration, such as a macro that the shell would run."""

    rule: str
    location: Location
    details: tuple[tuple[str, str], ...] = ()  # for the rule's message
    fix: Fix | None = None


@dataclass(frozen=True)
class Layout:
    """How the files of a repository were read. Layouts add up with `+`."""

    files: tuple[FileCoverage, ...] = ()
    reasons: tuple[Reason, ...] = ()
    faults: tuple[CarrierFault, ...] = ()
    commented: tuple[tuple[str, bytes], ...] = ()  # the carriers that may hold a suppression comment, with content

    def __add__(self, other: Layout) -> Layout:
        return Layout(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))


class Undecided(NamedTuple):
    """A rule that could not be applied to a host, for want of `what`."""

    rule: str
    what: str
    host: str


@dataclass(frozen=True)
class Outcome:
    """The result of checking a pool."""

    findings: tuple[Finding, ...]
    not_checked: tuple[NotChecked, ...]
    silenced: int = 0  # findings hidden by a comment, by condor-lint.toml or by a baseline
    undecided: frozenset[Undecided] = frozenset()
    suppressed: tuple[Finding, ...] = ()  # those of the silenced findings that a comment or condor-lint.toml hides

    def reaches(self, severity: Severity) -> bool:
        return any(finding.severity.rank >= severity.rank for finding in self.findings)
