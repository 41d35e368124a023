"""Text that is read once too often: a backup beside its original, or one file read twice."""

from __future__ import annotations

import os.path
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from condor_lint.checks.context import Run
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import check_whole_pool
from condor_lint.checks.shared.folders import stray_copies
from condor_lint.checks.shared.places import PLACES_SHOWN
from condor_lint.checks.shared.replacements import entries, is_collecting_list, same_text
from condor_lint.findings import Location, Severity
from condor_lint.language.configuration import load
from condor_lint.language.recipe import File, Files
from condor_lint.language.records import Assignment, LoadFailure
from condor_lint.pool import Host
from condor_lint.wording import listed

# Which pool a host joins, what it runs there, and who can reach it.
_WEIGHTY = ("CONDOR_HOST", "COLLECTOR_HOST", "DAEMON_LIST", "NETWORK_INTERFACE", "ALLOW_", "DENY_", "SEC_")


@dataclass(frozen=True)
class _Without:
    """The same files, but for one that is empty."""

    files: Files
    path: str

    def locate(self, written: str) -> str:
        return self.files.locate(written)

    def read(self, path: str) -> bytes:
        return b"" if path == self.path else self.files.read(path)

    def names(self, path: str) -> list[str]:
        return self.files.names(path)


@dataclass(frozen=True)
class _Change:
    line: Assignment
    instead_of: Assignment | None

    def places(self, label: str) -> Iterator[Location]:
        yield at(self.line, label)
        if self.instead_of:
            yield at(self.instead_of, "lost")


def _changes(host: Host, path: str, original: str | None) -> list[_Change]:
    """What would be otherwise if the copy were deleted."""
    if host.recipe.files is None:
        return []
    now = host.master.configuration
    without = load(replace(host.recipe, files=_Without(host.recipe.files, path)), "MASTER")
    repeated = {(each.name, each.written) for each in now.assignments if each.origin.file == original and each.extends}
    lines = {
        each.name: each
        for each in now.assignments
        if each.origin.file == path and (each.name, each.written) not in repeated
    }
    changes = []
    for name, line in lines.items():
        before, after = without.lookup(name), now.lookup(name)
        old, new = before.raw or "", after.raw or ""
        if is_collecting_list(host, name) and entries(old).keys() == entries(new).keys():
            continue
        if not (same_text(old, new) or (before.text and same_text(before.text, after.text or ""))):
            changes.append(_Change(line, before.assignment))
    return sorted(changes, key=_weightiest_first)


def _weightiest_first(change: _Change) -> tuple[int, bool, int]:
    rank = next((rank for rank, start in enumerate(_WEIGHTY) if change.line.name.startswith(start)), len(_WEIGHTY))
    return rank, change.instead_of is None, change.line.origin.line or 0


def _with_copy(host: Host, path: str, original: str | None) -> Host:
    """Where roles differ by file, a role file's copy is discovered as a host apart. HTCondor would read both."""
    steps = list(host.recipe.steps)
    if original is None or path in host.master.configuration.files or File(original) not in steps:
        return host
    steps.insert(steps.index(File(original)) + (os.fsencode(path) > os.fsencode(original)), File(path))
    return replace(host, recipe=replace(host.recipe, steps=tuple(steps)))


def _names(changes: list[_Change]) -> str:
    return listed((change.line.spelling for change in changes), "", most=3)


@check_whole_pool("stray-copy")
def stray_copy(run: Run) -> Iterator[Problem]:
    for path, original in stray_copies(run).items():
        hosts = run.file_readers[path]
        what = f"a copy of `{os.path.basename(original)}`" if original else "set aside"
        start = f"`{os.path.basename(path)}` looks {'like ' if original else ''}{what}, but HTCondor reads it"
        remedy = "move the file out of the folder, or begin its name with a dot"
        readers = run.file_readers[original] if original else hosts
        changes = next(
            filter(None, (_changes(_with_copy(host, path, original), path, original) for host in readers)), None
        )
        if changes:
            yield Problem(
                f"{start}, and it decides {_names(changes)}",
                *(place for change in changes[:PLACES_SHOWN] for place in change.places("in force")),
                remedy=f"{remedy}; first carry over any value that the pool has come to rely on",
                hosts=hosts,
            )
        else:
            message = f"{start}; it changes nothing yet"
            yield Problem(message, Location(path, 1), remedy=remedy, severity=Severity.NOTE, hosts=hosts)


def _undone(host: Host, twice: list[str]) -> Iterator[_Change]:
    """The lines whose second reading replaces what another file had set since their first."""
    for history in host.master.configuration.history.values():
        last = history[-1]
        if last.origin.file in twice and not (last.extends or last.doubt):
            between = [each for each in history[history.index(last) : -1] if each.origin.file not in twice]
            if between and not between[-1].doubt and not same_text(between[-1].raw, last.raw):
                yield _Change(last, between[-1])


@check_whole_pool("file-read-twice")
def file_read_twice(run: Run) -> Iterator[Problem]:
    for host in run.pool.seen:
        configuration = host.master.configuration
        twice = [path for path, count in Counter(configuration.files).items() if count > 1]
        if not twice or any(problem.kind is LoadFailure.INCLUDE for problem in configuration.problems):
            continue
        changes = list(_undone(host, twice))
        first = (changes[0].line.origin.file if changes else None) or twice[0]
        others = f" and {len(twice) - 1} more are" if len(twice) > 1 else " is"
        undoes = f", and the second reading undoes another file's {_names(changes)}" if changes else ""
        places = [place for change in changes[:PLACES_SHOWN] for place in change.places("read again")]
        yield Problem(
            f"`{os.path.basename(first)}`{others} read twice{undoes}",
            *(places or [Location(first, 1)]),
            remedy="name each file once among LOCAL_CONFIG_DIR, LOCAL_CONFIG_FILE and the `include` lines",
            severity=Severity.WARNING if changes else Severity.NOTE,
            hosts=(host,),
        )
