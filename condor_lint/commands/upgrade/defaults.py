"""Defaults that change: under knobs that the site never set, and under values that were meant to raise them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from condor_lint.catalog import Kind, Version, catalog_for
from condor_lint.catalog.learnt import cache_until_learning
from condor_lint.checks.lines import Line
from condor_lint.checks.problems import Problem, at
from condor_lint.commands.diff.value_changes import ValueChange
from condor_lint.commands.upgrade.dated import DatedProblem, brief, default_place
from condor_lint.commands.upgrade.span import Step, first_release
from condor_lint.findings import Severity
from condor_lint.pool import Extent, Host, Unknown
from condor_lint.pool.readers import subsystems_of

_PATH = re.compile(r"(^|\))/")
_NO_LIMIT = 2_000_000_000  # how the table writes it; a site writes a row of nines


def default_of(knob: str, version: Version) -> str | None:
    catalog = catalog_for(version)
    facts = catalog.knob(knob)
    return catalog.defaults.get(knob) or (facts.default if facts else None)


def same_text(first: str | None, second: str | None) -> bool:
    return "".join((first or "").lower().split()) == "".join((second or "").lower().split())


@cache_until_learning
def default_since(knob: str, start: Version, target: Version) -> Version:
    return first_release(start, target, lambda version: same_text(default_of(knob, version), default_of(knob, target)))


def lowered_raises(step: Step, lines: Iterable[Line]) -> Iterator[DatedProblem]:
    for line in lines:
        if not (line.knob and line.knob.kind in (Kind.INTEGER, Kind.LONG) and line.wins):
            continue
        before, after = (default_of(line.name, host.version) or "" for host in (step.old, step.new))
        if not (before.isdigit() and after.isdigit() and 0 < int(before) < int(after)):
            continue
        with suppress(Unknown):
            value = line.daemon.integer(line.name).value
            both_unlimited = int(after) >= _NO_LIMIT and value >= _NO_LIMIT // 10
            if int(before) < value < int(after) and not both_unlimited:
                yield _lowered(step, line, value, before, after)


def _lowered(step: Step, line: Line, value: int, before: str, after: str) -> DatedProblem:
    def is_above(host: Host) -> bool:
        default = default_of(line.name, host.version) or ""
        return default.isdigit() and int(default) > value

    return DatedProblem(
        "raise-below-default",
        step.first_release(is_above),
        Problem(
            f"{line.assignment.spelling} = {value} raises the default of {before} now, and will lower that of {after}",
            at(line.assignment),
            remedy=f"delete the line when the host is upgraded, or set at least {after}",
        ),
    )


def unset_knobs(step: Step, changes: Sequence[ValueChange]) -> Iterator[str]:
    """Those whose default is known on both sides and differs, unless their name shows that nothing here reads them."""
    if step.new.extent is Extent.FRAGMENT:
        return
    idle = tuple(
        f"{subsystem}_" for subsystem in step.new.catalog.subsystems if subsystem not in subsystems_of(step.new)
    )
    for change in changes:
        before, after = (default_of(change.knob, host.version) for host in (step.old, step.new))
        unset = not (change.before.assignment or change.after.assignment) and change.knob != "CONDOR_VERSION"
        facts = step.new.catalog.knob(change.knob)
        read = facts and (facts.readers or not change.knob.startswith(idle))
        if unset and read and before and after and not same_text(before, after):
            yield change.knob


def minor_defaults(unset: Sequence[tuple[Step, str]]) -> Iterator[DatedProblem]:
    """One note for all that the table of changes has no words for: numbers and switches first, paths last."""
    steps = {knob: step for step, knob in reversed(unset)}
    rows = []
    for knob, step in steps.items():
        before, after = (default_of(knob, host.version) or "" for host in (step.old, step.new))
        release = default_since(knob, step.old.version, step.new.version)
        place = default_place(knob, after, f"from {release}; was {brief(before)}")
        rows.append((bool(_PATH.search(after)), not after.isalnum(), knob, release, place))
    if not rows:
        return
    rows.sort(key=lambda row: row[:3])
    first = min(row[3] for row in rows)
    many = f"{len(rows)} lesser defaults that the site does not set change, the first in {first}"
    yield DatedProblem(
        "changed-default",
        first,
        Problem(
            many if len(rows) > 1 else f"the default of {rows[0][2]} changes",
            *(row[4] for row in rows),
            remedy="set any that should stay as it was; --format json lists them all",
            severity=Severity.NOTE,
            hosts=list(dict.fromkeys(step.new for step, _ in unset)),
        ),
    )
