"""Values that are lost to a later line, or hidden by a built-in value."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache

from condor_lint.checks.context import Run, once_per_run
from condor_lint.checks.lines import Line
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import check_line, check_whole_pool
from condor_lint.checks.shared.replacements import (
    Relation,
    entries,
    is_collecting_list,
    is_conditional,
    relation,
    replacers,
    same_text,
)
from condor_lint.findings import Severity
from condor_lint.language.evaluation.macros import mentions
from condor_lint.language.parsing.statements import Kind
from condor_lint.language.records import UNKNOWN_PART, Assignment
from condor_lint.pool import Host
from condor_lint.pool.readers import knob_of, subsystems_of

_STEER_LOADING = frozenset(
    {"LOCAL_CONFIG_DIR", "LOCAL_CONFIG_FILE", "LOCAL_CONFIG_DIR_EXCLUDE_REGEXP", "REQUIRE_LOCAL_CONFIG_FILE"}
)
_CONSTANT = re.compile(r"(true|false|[0-9.]*)", re.I)


@check_whole_pool("overridden-value")
def overridden_value(run: Run) -> Iterator[Problem]:
    for lost, hosts in run.loaders.items():
        if lost.origin.use_template or not lost.written or not all(replacers(run, host, lost) for host in hosts):
            continue
        if is_collecting_list(hosts[0], lost.name) or lost.name in _used_while_loading(run):
            continue
        losers: dict[Assignment, list[Host]] = {}
        for host in hosts:
            losers.setdefault(replacers(run, host, lost)[-1], []).append(host)
        if not any(
            _is_kept(each[0], lost, winner) or is_conditional(each[0], winner) for winner, each in losers.items()
        ):
            for winner, each in losers.items():
                yield from _lost_value(run, each, lost, winner)


def _lost_value(run: Run, hosts: list[Host], lost: Assignment, winner: Assignment) -> Iterator[Problem]:
    how = relation(run, hosts[0], lost, winner)
    remedy = "delete one of the two lines"
    if winner.origin.use_template:
        cause, remedy = f"a later `use {winner.origin.use_template}` replaces it", "move the line below the `use`"
        mistake = how in (Relation.SAME_FILE, Relation.INVERTED)
    elif how is Relation.LAYERED:
        return
    elif not winner.written:
        cause, mistake = "a later line empties it", False
    elif how is Relation.INVERTED:
        cause, mistake = "a file that more hosts share is read later and replaces it", True
        remedy = "rename or reorder the files so that the shared one is read first, or delete the line"
    elif how is Relation.SAME_FILE and _serves_as_variable(hosts[0], lost, winner):
        cause, mistake = "macros are expanded after all lines are read, so even earlier lines get the last value", True
        remedy = "give each value a name of its own"
    else:
        cause = "a later line replaces it"
        mistake = how is Relation.SAME_FILE and lost.extends and not _CONSTANT.fullmatch(winner.written)
        if lost.extends:
            remedy = f"refer to $({winner.spelling}) in the later line, or delete the earlier one"
    yield Problem(
        f"this value of {lost.spelling} is never used: {cause}",
        at(lost, "lost"),
        at(winner, "replaces it"),
        remedy=remedy,
        severity=Severity.WARNING if mistake else Severity.NOTE,
        hosts=hosts,
    )


def _is_kept(host: Host, lost: Assignment, winner: Assignment) -> bool:
    """Whether the later line says the same, or spells the earlier value out and adds to it."""
    expand = host.master.configuration.expand
    expanded = expand(lost.raw).sketch, expand(winner.raw).sketch
    pairs = [(lost.raw, winner.raw), *([expanded] if UNKNOWN_PART not in expanded[0] else [])]
    for old, new in pairs:
        if same_text(old, new):
            return True
        if lost.name.startswith(("ALLOW_", "DENY_", "FLOCK_")) and entries(old).keys() <= entries(new).keys():
            return True
        joined = re.search(r"&&|\|\|", new) and not _CONSTANT.fullmatch(old)
        if joined and "".join(old.upper().split()) in "".join(new.upper().split()):
            return True
    return False


def _serves_as_variable(host: Host, lost: Assignment, winner: Assignment) -> bool:
    """Whether a macro of the site's is set, used, set again and used again, as in a program."""
    if knob_of(host, lost.name):
        return False
    uses = _uses(host).get((lost.origin.file, lost.name), [])
    first, second = lost.origin.line or 0, winner.origin.line or 0
    return bisect_right(uses, first) < bisect_left(uses, second) and uses[-1] > second


@lru_cache(maxsize=8)
def _uses(host: Host) -> dict[tuple[str | None, str], list[int]]:
    """By file and name, the lines on which another name's value refers to it, in order."""
    lines: dict[tuple[str | None, str], list[int]] = {}
    for each in host.master.configuration.assignments:
        for name in mentions(each.written) - {each.name}:
            lines.setdefault((each.origin.file, name), []).append(each.origin.line or 0)
    return {key: sorted(found) for key, found in lines.items()}


@once_per_run
def _used_while_loading(run: Run) -> frozenset[str]:
    """The names whose earlier values may have done their work: an `if`, `include` or `use` takes the value so far."""
    texts = list(_STEER_LOADING)
    for statement in run.statements():
        if statement.kind in (Kind.IF, Kind.ELIF, Kind.INCLUDE) or statement.name.upper() in _STEER_LOADING:
            texts.append(statement.value)
        elif statement.kind is Kind.ASSIGNMENT:
            texts += mentions(statement.name)
            plain = statement.name.upper().partition(".")[2]  # SCHEDD.X = $(X) more
            texts += [plain] if plain and plain in mentions(statement.value) else []
    templates = {(use.category, use.name): host for host in run.pool.seen for use in host.master.configuration.uses}
    for (category, name), host in templates.items():
        body = host.catalog.templates[category.upper()][name.upper()].body
        texts += re.findall(r"(?im)^\s*(?:el)?if\s(.*)", body)
    return frozenset(re.findall(r"[\w.]+", " ".join(texts).upper()))


@check_line("masked-by-default")
def masked_by_default(line: Line) -> Iterator[Problem]:
    host, assignment = line.host, line.assignment
    if line.prefix or assignment.origin.use_template:
        return
    defaults = host.catalog.defaults
    masked = [
        subsystem
        for subsystem in subsystems_of(host)
        if f"{subsystem}.{line.name}" in defaults
        and host.daemon(subsystem).value(line.name).assignment is None
        and not same_text(defaults[f"{subsystem}.{line.name}"], host.master.configuration.expand(assignment.raw).sketch)
    ]
    if masked and host.master.configuration.assignments_to(line.name)[-1:] == (assignment,):
        built_in = ", ".join(f"{each}.{line.name} = {defaults[f'{each}.{line.name}']}" for each in masked)
        yield Problem(
            f"{assignment.spelling} does not reach every daemon: the built-in {built_in} comes first",
            at(assignment),
            remedy="if they need it too, add "
            + ", ".join(f"{each}.{line.name} = {assignment.written}" for each in masked),
        )
