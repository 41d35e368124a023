"""The rows of changes.toml."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from condor_lint.catalog import Version, parse_version
from condor_lint.commands.upgrade.defaults import default_of, same_text
from condor_lint.decoding import parse_toml
from condor_lint.findings import Severity
from condor_lint.pool import Role


@dataclass(frozen=True)
class Condition:
    """A knob that is set and not empty. All texts but `listed_in` and `otherwise` are patterns that ignore case."""

    knob: str  # its whole name, without a prefix
    value: str = ""  # found in its expanded value
    written: str = ""  # found in a line that the site wrote for it
    line: str = ""  # found in a line of the file, or of the files in the folder, that it names
    otherwise: str = ""  # that file or folder, if the knob is not set
    listed_in: str = ""  # the list that must hold the first group of `knob`
    own: bool = False  # the line in force is the site's, not a template's
    anywhere: bool = False  # on any host of the pool


@dataclass(frozen=True)
class Row:
    id: str
    since: Version
    evidence: str
    fires: str
    quiet: str | None = None  # None if it concerns every host of its roles
    files: tuple[tuple[str, str], ...] = ()  # beside the root file of both examples
    message: str = ""
    remedy: str = ""
    text: str = ""  # of an item of the checklist
    severity: Severity = Severity.NOTE
    backports: tuple[Version, ...] = ()  # where it came to an older series
    not_before: Version | None = None  # the first release with the behaviour that it ends
    until: Version | None = None  # the first target for which another row speaks
    roles: tuple[Role, ...] = ()  # empty for every role
    not_roles: tuple[Role, ...] = ()
    default: str = ""  # the knob whose default changes; the row is for hosts that do not set it
    knobs: tuple[str, ...] = ()  # others whose change of default it explains
    when: tuple[Condition, ...] = ()  # all hold before the upgrade; the lines of the first are reported
    unless: tuple[Condition, ...] = ()  # none holds after it
    unless_template: str = ""  # a pattern for CATEGORY:Name
    packaged: bool = False  # only where the packages' drop-in may be read
    whole_host: bool = False  # only where the root file was seen
    yields_to: str = ""  # the rule of `check` that says more about it

    def holds_in(self, version: Version) -> bool:
        if self.default and same_text(default_of(self.default, version), default_of(self.default, self.since)):
            return True
        return version >= self.since or any(each[:2] == version[:2] and each <= version for each in self.backports)

    def lies_between(self, start: Version, target: Version) -> bool:
        in_range = (self.not_before is None or start >= self.not_before) and (self.until is None or target < self.until)
        return in_range and self.holds_in(target) and not self.holds_in(start)


@cache
def rows(kind: str) -> tuple[Row, ...]:
    """`kind` is "change" or "checklist"."""
    tables = parse_toml(Path(__file__).with_name("changes.toml").read_text(encoding="utf-8"))[kind]
    return tuple(Row(**{key: _field(key, value) for key, value in table.items()}) for table in tables)


def _field(key: str, value: Any) -> Any:
    if isinstance(value, list):
        return tuple(_field(key, each) for each in value)
    if key in ("since", "backports", "not_before", "until"):
        return parse_version(value)
    if key in ("roles", "not_roles"):
        return Role(value)
    if key in ("when", "unless"):
        return Condition(**value)
    if key == "files":
        return tuple(value.items())
    return Severity(value) if key == "severity" else value
