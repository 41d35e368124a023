"""Knobs of another version: removed, too new, deprecated, or in the manual and in no release."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.catalog import Kind, KnobHistory, Version, catalog_for
from condor_lint.catalog.successors import successor_of
from condor_lint.catalog.versions import TAGGED_RELEASES
from condor_lint.checks.context import Run
from condor_lint.checks.edits import rename
from condor_lint.checks.lines import Line
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import Results, check_line, check_whole_pool
from condor_lint.checks.shared.later_releases import may_be_new
from condor_lint.checks.shared.places import PLACES_SHOWN, some_names
from condor_lint.checks.shared.unread import Unread, is_set, unread_lines
from condor_lint.findings import Fix, Severity
from condor_lint.language.lists import list_items

# The lease and alive rules say what these do to running jobs.
_JUDGED_ELSEWHERE = frozenset(
    {"JOB_LEASE_DURATION", "JOB_DEFAULT_LEASE_DURATION", "STARTD_SENDS_ALIVES", "STARTER_HANDLES_ALIVES"}
)

# The table had defaults for the stock file's TESTINGMODE_ macros for a while (condor_config.generic of 8.1.1 has them
# already). HTCondor-CE's audit plugin read its knob before the collector did (ce-audit-plugin.cpp).
_OLDER_THAN_THE_CATALOG_SAYS = ("TESTINGMODE_", "UWCS_", "AUDIT_PAYLOAD_")


def _dated(run: Run) -> Iterator[tuple[Unread, KnobHistory]]:
    """The unread lines that some release or manual knows. Plain words that old tables listed are anyone's macros."""
    for unread in unread_lines(run):
        line = unread.line
        history = line.host.catalog.history(line.name)
        plain_word = "_" not in line.name and not successor_of(line.host.catalog, line.name).advice
        if history and not plain_word and line.name not in _JUDGED_ELSEWHERE:
            yield unread, history


def _is_to_come(line: Line, history: KnobHistory) -> bool:
    return history.since is not None and line.host.version < history.since


def _new_name(line: Line) -> str:
    """The successor under the line's own prefix; empty if there is none."""
    name = successor_of(line.host.catalog, line.name).name
    return f"{line.prefix}.{name}" if name and line.prefix else name


def _remedy(line: Line) -> str:
    new, advice = _new_name(line), successor_of(line.host.catalog, line.name).advice
    if new and is_set(line.host, new):
        return f"delete the line, once {new} says all that it did"
    return f"rename it to {new}" if new else f"delete the line, and {advice}" if advice else "delete the line"


def _renaming(line: Line) -> Fix | None:
    new = _new_name(line)
    return rename(line.host, line.assignment, new, safe=False) if new and not is_set(line.host, new) else None


def _is_lost(line: Line, until: Version) -> bool:
    """Whether the site chose a value, and has not carried it over to the knob that took this one's place."""
    new, value = _new_name(line), line.value.sketch
    if not new or not value or not line.wins:
        return False
    if line.name.startswith("HOSTDENY_"):
        denied = line.daemon.value(new.rpartition(".")[2]).sketch
        return not set(list_items(value)) <= set(list_items(denied))
    last = catalog_for(max(release for release in TAGGED_RELEASES if release < until))
    chosen = line.assignment.raw.lower() != last.defaults.get(line.name, "").lower()
    return chosen and not line.host.version_assumed and not line.daemon.value(new.rpartition(".")[2]).assignment


@check_whole_pool("removed-knob")
def removed_knob(run: Run) -> Iterator[Problem]:
    harmless: dict[tuple[str | None, Version], list[tuple[Unread, Version]]] = {}
    for unread, history in _dated(run):
        line = unread.line
        if history.until is None or history.until > line.host.version or _is_to_come(line, history):
            continue
        if _is_lost(line, history.until):
            yield _removed(unread, history.until, Severity.WARNING)
        else:
            harmless.setdefault((line.assignment.origin.file, line.host.version), []).append((unread, history.until))
    for group in harmless.values():
        if len(group) <= 2:
            yield from (_removed(unread, until, Severity.NOTE) for unread, until in group)
            continue
        # A line that has somewhere to go matters more than the rest.
        group.sort(key=lambda each: not _new_name(each[0].line))
        assignments = [unread.line.assignment for unread, _ in group]
        places = [at(unread.line.assignment, _fate(unread.line, until)) for unread, until in group[:PLACES_SHOWN]]
        yield Problem(
            f"{len(group)} lines in this file have no effect: they set knobs that HTCondor has removed",
            *places,
            detail=some_names(assignments),
            remedy="delete them, or rename those that have a successor",
            severity=Severity.NOTE,
            by_version=True,
            hosts=list(dict.fromkeys(host for unread, _ in group for host in unread.hosts)),
        )


def _fate(line: Line, until: Version) -> str:
    new = _new_name(line)
    return f"removed in {until}" + (f"; now {new}" if new else "")


def _removed(unread: Unread, until: Version, severity: Severity) -> Problem:
    line = unread.line
    lapsed = severity is Severity.WARNING and line.name.startswith("HOSTDENY_")
    return Problem(
        f"{line.assignment.spelling} {'denies nobody' if lapsed else 'has no effect'}: it was removed in {until}",
        at(line.assignment),
        remedy=f"add its entries to {_new_name(line)}" if lapsed else _remedy(line),
        severity=severity,
        by_version=True,
        hosts=unread.hosts,
        fix=_renaming(line),
    )


@check_whole_pool("knob-too-new")
def knob_too_new(run: Run) -> Results:
    for unread, history in _dated(run):
        line = unread.line
        if history.since is None or not _is_to_come(line, history) or not line.value.sketch:
            continue
        if line.name.startswith(_OLDER_THAN_THE_CATALOG_SAYS):
            continue
        if not line.host.catalog.knows_names:  # a patch release may have been given it
            yield may_be_new(f"the name {line.assignment.spelling}", line.host.version)
            continue
        knob = catalog_for(history.since).knob(line.name)
        # A name that only the manual vouches for may have been read before it was written down.
        dated = knob is not None and (knob.in_table or bool(knob.readers) or knob.kind is not Kind.STRING)
        yield Problem(
            f"{line.assignment.spelling} has no effect on {line.host.version}: it came in {history.since}",
            at(line.assignment),
            remedy=f"upgrade, or guard the line with `if version >= {history.since}`",
            severity=Severity.WARNING if dated and not line.host.version_assumed else Severity.NOTE,
            by_version=True,
            hosts=unread.hosts,
        )


@check_whole_pool("knob-never-read")
def knob_never_read(run: Run) -> Iterator[Problem]:
    for unread, history in _dated(run):
        line = unread.line
        if history.documented_only and line.value.sketch:
            new = _new_name(line)
            instead = line.daemon.value(new.rpartition(".")[2]) if new else None
            yield Problem(
                f"{line.assignment.spelling} has no effect: the manual describes it, but no release reads it",
                at(line.assignment, f"the code reads {new}" if new else ""),
                remedy=_remedy(line),
                severity=Severity.NOTE if instead and instead.assignment else Severity.WARNING,
                hosts=unread.hosts,
                fix=_renaming(line),
            )


@check_line("deprecated-knob")
def deprecated_knob(line: Line) -> Iterator[Problem]:
    if line.assignment.origin.use_template or not line.host.catalog.knob(line.name) or not _new_name(line):
        return
    if line.wins and line.value.sketch:
        yield Problem(
            f"{line.assignment.spelling} is still read, but it is the old name of {_new_name(line)}",
            at(line.assignment),
            remedy=f"move its value to {_new_name(line)}",
        )
