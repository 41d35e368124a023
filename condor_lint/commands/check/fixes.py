"""Applies the fixes that findings carry: first in memory, until none is left, and only then to the disk."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from condor_lint.findings import Edit, Finding, Outcome, UsageError
from condor_lint.writing import write_files

# One fix can uncover the next, as when a corrected name turns out to hold a bad value.
_MOST_PASSES = 20


@dataclass
class Repair:
    """Contents by real path."""

    before: dict[str, bytes] = field(default_factory=dict)
    after: dict[str, bytes] = field(default_factory=dict)
    touched: list[set[str]] = field(default_factory=list)  # the files of each fix
    left: dict[str, str] = field(default_factory=dict)  # the files that could not be replaced without a loss, and why

    @property
    def fixed(self) -> int:
        return sum(files.isdisjoint(self.left) for files in self.touched)


def plan(examine: Callable[[Mapping[str, bytes]], Outcome], *, unsafe: bool) -> Repair:
    """`examine` checks the pool as it would be with some files' contents replaced."""
    repair = Repair()
    for _ in range(_MOST_PASSES):
        edits = _choose(examine(repair.after).findings, repair, unsafe)
        if not edits:
            return repair
        for edit in sorted(edits, key=lambda edit: -edit.start):
            content = repair.after.get(edit.file, repair.before[edit.file])
            repair.after[edit.file] = content[: edit.start] + edit.new + content[edit.end :]
    raise UsageError(f"the fixes were still changing files after {_MOST_PASSES} passes, so nothing was written")


def _choose(findings: Iterable[Finding], repair: Repair, unsafe: bool) -> list[Edit]:
    """Fixes that touch the same bytes wait for the next pass."""
    chosen: dict[str, list[Edit]] = {}
    for finding in findings:
        if finding.fix is None or not (finding.fix.safe or unsafe):
            continue
        edits = [edit._replace(file=os.path.realpath(edit.file)) for edit in finding.fix.edits]
        if any(
            edit.start <= other.end and other.start <= edit.end for edit in edits for other in chosen.get(edit.file, ())
        ):
            continue
        for edit in edits:
            if edit.file not in repair.before:
                repair.before[edit.file] = _read(edit.file)
            if repair.after.get(edit.file, repair.before[edit.file])[edit.start : edit.end] != edit.old:
                raise _changed(edit.file)
            chosen.setdefault(edit.file, []).append(edit)
        repair.touched.append({edit.file for edit in edits})
    return [edit for edits in chosen.values() for edit in edits]


def write(repair: Repair) -> None:
    for path in repair.after:
        if _read(path) != repair.before[path]:
            raise _changed(path)
    repair.left = write_files(repair.after, faithfully=True)


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as stream:
            return stream.read()
    except OSError as error:
        raise UsageError(f"cannot read {os.path.relpath(path)}: {error.strerror}") from None


def _changed(path: str) -> UsageError:
    return UsageError(f"{os.path.relpath(path)} changed while it was being checked, so nothing was written")
