"""The site's own values that change, each under its cause: a branch, a template or a built-in macro."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from condor_lint.checks.lines import unseen
from condor_lint.checks.problems import Problem, at, at_line
from condor_lint.commands.diff.value_changes import ValueChange
from condor_lint.commands.upgrade.access import decide_access
from condor_lint.commands.upgrade.appearing import refusals
from condor_lint.commands.upgrade.branches import Place, flips, lines_read
from condor_lint.commands.upgrade.dated import DatedProblem, brief, shown
from condor_lint.commands.upgrade.span import Step
from condor_lint.findings import Location, Severity
from condor_lint.language.records import Assignment, Origin, State, Value
from condor_lint.pool import Host
from condor_lint.pool.readers import split_prefix
from condor_lint.wording import listed

# Whether a finding of `check` that the upgrade brings already names this line and knob, at least as severely.
Reported = Callable[[Location, Severity], bool]


def site_values(step: Step, changes: Sequence[ValueChange], reported: Reported) -> Iterator[DatedProblem]:
    branches = flips(step)
    flipped = {place: condition for condition, places in branches.items() for place in places}
    by_branch: dict[Origin, list[ValueChange]] = {condition: [] for condition in branches}
    by_template: dict[Origin, list[ValueChange]] = {}
    by_macro: dict[str, list[ValueChange]] = {}
    respelt: list[ValueChange] = []
    for change in changes:
        if not _line(change) or _hidden_by_failure(step, change):
            continue
        root, lines = _cause(step, change)
        branch = next((flipped[place] for line in lines if (place := _place_of(line)) in flipped), None)
        template = next((line.origin for line in lines if line.origin.use_template), None)
        if branch:
            by_branch[branch].append(change)
        elif template:
            by_template.setdefault(template, []).append(change)
        elif _is_respelt(change):
            respelt.append(change)
        else:
            by_macro.setdefault(split_prefix(step.new, root)[1], []).append(change)
    for condition, group in by_branch.items():
        yield _branch(step, condition, branches[condition], group)
    for use, group in by_template.items():
        if not any((each.file, each.line) == (use.file, use.line) for each in _refused(step)):
            yield _template(step, use, group)
    for macro, group in by_macro.items():
        yield from _macro(step, macro, group, reported)
    if respelt:
        problem = Problem(
            "HTCondor prints these values in another case or spacing, which only a script that compares them notices",
            *map(_changed_place, respelt),
            remedy="none is needed",
            severity=Severity.NOTE,
        )
        yield DatedProblem("changed-value", step.first_release(partial(_is_as_at_target, step, respelt[0])), problem)


def _is_respelt(change: ValueChange) -> bool:
    """A boolean that equals its default takes the default's spelling (config.cpp: insert_macro)."""
    before, after = change.before.sketch, change.after.sketch
    boolean = before.lower() == after.lower() and before.lower() in ("true", "false")
    return boolean or (before != after and '"' not in before and before.split() == after.split())


def _line(change: ValueChange) -> Assignment | None:
    return change.after.assignment or change.before.assignment


def _place_of(line: Assignment) -> Place:
    return line.origin.file or "", line.origin.line or 0


def _refused(step: Step) -> set[Origin]:
    return {*refusals(step.old), *refusals(step.new)}


def _hidden_by_failure(step: Step, change: ValueChange) -> bool:
    """A statement that is refused leaves what it would have set unknown."""
    before, after = (value.state is State.UNKNOWN for value in (change.before, change.after))
    return before != after and bool(refusals(step.old if before else step.new))


def _view(change: ValueChange, host: Host, name: str) -> Value:
    prefix, _ = split_prefix(host, change.knob)
    return host.daemon(change.subsystem, prefix).value(name)


def _cause(step: Step, change: ValueChange) -> tuple[str, list[Assignment]]:
    """The first name on the way whose own text differs, and the assignments to it that only one version makes."""
    references = (each.name for value in (change.before, change.after) for each in value.references)
    for name in dict.fromkeys((change.knob, *references)):
        before, after = _view(change, step.old, name), _view(change, step.new, name)
        if before.raw != after.raw:
            earlier, later = (
                {(line.origin, line.written): line for line in (*value.overridden, value.assignment) if line}
                for value in (before, after)
            )
            return name, [line for key, line in {**earlier, **later}.items() if (key in earlier) != (key in later)]
    return change.knob, []


def _is_as_at_target(step: Step, change: ValueChange, host: Host) -> bool:
    return _view(change, host, change.knob).sketch == _view(change, step.new, change.knob).sketch


def _changed_place(change: ValueChange) -> Location:
    line = _line(change)
    assert line
    if change.after.assignment is None:
        return at(line, f"no longer set; becomes {brief(shown(change.after))}")
    return at(line, f"was {brief(shown(change.before))}")


def _for_access(group: Sequence[ValueChange]) -> Severity:
    return Severity.WARNING if decide_access(change.knob for change in group) else Severity.NOTE


def _in_full(group: Sequence[ValueChange]) -> str:
    change = group[0]
    return f"{change.knob} is {shown(change.before)[:300]} now, and becomes {shown(change.after)[:300]}"


def _branch(step: Step, condition: Origin, places: set[Place], group: Sequence[ValueChange]) -> DatedProblem:
    taken = places & lines_read(step.new)
    verbs = [verb for verb, lines in (("start", taken), ("stop", places - taken)) if lines]
    effect = "; ".join(f"{each.knob} becomes {brief(shown(each.after))}" for each in group[:2])
    more = f", and {len(group) - 2} more values change" if len(group) > 2 else ""
    return DatedProblem(
        "flipped-branch",
        step.first_release(lambda host: places & lines_read(host) == taken),
        Problem(
            f"this condition is answered differently, so lines {' and others '.join(verbs)} being read: "
            + (effect + more or "no value in force changes"),
            at_line(step.new, condition),
            *map(_changed_place, group),
            remedy="review the branch that is taken; once every host is upgraded, delete the other",
            severity=_for_access(group),
        ),
    )


def _template(step: Step, use: Origin, group: Sequence[ValueChange]) -> DatedProblem:
    names = list(dict.fromkeys(change.knob for change in group))
    listing = listed(names, "", most=3)
    dates = [step.first_release(partial(_is_as_at_target, step, change)) for change in group]
    places = (_changed_place(change) for change in group)
    return DatedProblem(
        "changed-template",
        min(dates),
        Problem(
            f"`use {use.use_template}` has another effect on {listing}",
            *(
                replace(place, label=f"from {date}; {place.label}", statement=_without_use(place, use))
                for place, date in zip(places, dates)
            ),
            remedy="to keep an old value, assign it after the `use` line",
            severity=_for_access(group),
        ),
    )


def _without_use(place: Location, use: Origin) -> str:
    opening = f"use {use.use_template} ("
    return place.statement[len(opening) : -1] if place.statement.startswith(opening) else place.statement


def _macro(step: Step, macro: str, group: Sequence[ValueChange], reported: Reported) -> Iterator[DatedProblem]:
    names = (f"{group[0].subsystem}.{macro}", macro)
    before, after = (next(filter(None, map(host.catalog.defaults.get, names)), None) for host in (step.old, step.new))
    doubt = unseen(step.new, macro)
    if before == after:
        why, remedy = "the new version adds to it, or reads the line otherwise", "check that the new value is wanted"
    elif not after:
        why, remedy = f"$({macro}) is no longer built in", f"define it first: {macro} = {before}"
    else:
        why = f"the built-in $({macro}) " + (f"goes from {brief(before)} to" if before else "becomes")
        why, remedy = f"{why} {brief(after)}", f"to keep the old value, define it first: {macro} = {before or ''}"
    severity = Severity.WARNING if before and not after and not doubt else _for_access(group)
    by_line = {_line(change): change for change in reversed(group) if not reported(_changed_place(change), severity)}
    group = list(reversed(by_line.values()))
    if not group:
        return
    subject = f"{group[0].knob} changes" if len(group) == 1 else f"{len(group)} of the site's values change"
    yield DatedProblem(
        "changed-value",
        step.first_release(partial(_is_as_at_target, step, group[0])),
        Problem(
            f"{subject}: {why}",
            *(replace(_changed_place(change), label="") for change in group),
            detail=_in_full(group) + (f". Another file may define {macro}: {doubt.why}." if doubt else ""),
            remedy=remedy.rstrip(),
            severity=severity,
        ),
    )
