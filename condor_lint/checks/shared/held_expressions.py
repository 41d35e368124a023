"""Finds every ClassAd expression that a line holds, or puts to use."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache, lru_cache

from condor_lint.catalog import Catalog, Kind
from condor_lint.checks.lines import Line
from condor_lint.checks.shared.expression import TRANSFORM_PREFIXES, Expression, Holder, Part, block_lines, parts_of
from condor_lint.language.lists import list_items
from condor_lint.language.records import UNKNOWN_PART, Assignment, Value
from condor_lint.model.job import transforms
from condor_lint.pool import Daemon
from condor_lint.pool.readers import members

_LIST = re.compile(r"(?:SYSTEM_|(SLOT(?:_TYPE_)?[0-9]+)_)?(\w+)_(?:ATTRS|EXPRS)")
_PER_SLOT = re.compile(r"(SLOT(?:_TYPE_)?[0-9]+)(?:_[0-9]+)?_(\w+)")
_STEPS_WITH_EXPRESSIONS = ("SET", "DEFAULT", "EVALSET", "EVALMACRO", "REQUIREMENTS")


@lru_cache(maxsize=1)
def expressions_of(line: Line) -> tuple[Expression, ...]:
    """The line's own value or steps, the members of its list, and the built-in defaults that name it.

    A line that a later one replaces holds none; one that a later one extends is a part of that one's.
    """
    return tuple(each for each in _found(line) if each.text.strip() and not each.value.fault)


def parsed_expressions_of(line: Line) -> Iterator[Expression]:
    return (expression for expression in expressions_of(line) if expression.tree)


def _found(line: Line) -> Iterator[Expression]:
    yield from _defaults_that_use(line)
    name, knob = line.name, line.knob
    if knob and knob.kind is Kind.EXPRESSION:
        if line.wins:
            # Scheduler::Init gives a submit requirement to a plain ClassAdParser.
            new_syntax = name.startswith("SUBMIT_REQUIREMENT_")
            yield replace(_whole(line.value, line.daemon, Holder.KNOB), new_syntax=new_syntax)
    elif knob and (advertiser := _advertiser(line)):
        yield from _members(line, advertiser)
    elif knob and name.startswith(TRANSFORM_PREFIXES) and not name.endswith("_NAMES"):
        if line.wins and not line.host.expanded:  # expansion has emptied the transform's own macros
            yield from _ads(line) if (line.value.raw or "").lstrip().startswith("[") else _steps(line)
    elif name in ("JOB_ROUTER_ENTRIES", "JOB_ROUTER_DEFAULTS"):
        if line.host.version < transforms.ROUTER_ENTRIES_REMOVED and line.wins:
            yield from _ads(line)
    elif _is_startd_attribute(line):
        startd = line.host.daemon("STARTD")
        if startd.value(name).assignment == line.assignment:
            yield _whole(startd.value(name), startd, Holder.ATTRIBUTE)


def _whole(value: Value, daemon: Daemon, holder: Holder, listing: Assignment | None = None) -> Expression:
    return Expression(value.name, holder, daemon, value, value.sketch, parts_of(value, daemon), listing)


def _advertiser(line: Line) -> Daemon | None:
    """The daemon that puts the members of this list in its ad (condor_config.cpp: config_fill_ad)."""
    if line.name == "NEGOTIATOR_MATCH_EXPRS":
        return line.daemon
    match = _LIST.fullmatch(line.name)
    return line.daemon if match and match[2] in line.host.catalog.subsystems else None


def _members(line: Line, daemon: Daemon) -> Iterator[Expression]:
    if not line.wins:
        return
    match = _LIST.fullmatch(line.name)
    slot = match[1] if match else None
    # A member written +Name or MY.Name in SUBMIT_ATTRS is expanded as submit language, job by job.
    for member in dict.fromkeys(list_items(line.value.sketch.upper())):
        knob = line.host.catalog.knob(member)
        if not re.fullmatch(r"\w+", member) or (knob and knob.kind is Kind.EXPRESSION):
            continue
        value = daemon.value(member)
        if value.assignment and not (slot and daemon.value(f"{slot}_{member}").sketch):
            yield _whole(value, daemon, Holder.ATTRIBUTE, line.assignment)


def _is_startd_attribute(line: Line) -> bool:
    """Whether it is a slot's own value of a listed attribute, or one that the startd lists by itself."""
    host = line.host
    if line.name in host.catalog.defaults.get("SYSTEM_STARTD_ATTRS", "").upper().split():
        return True
    match = _PER_SLOT.fullmatch(line.name)
    if not match:
        return False
    lists = ("STARTD_ATTRS", "STARTD_EXPRS", f"{match[1]}_STARTD_ATTRS", f"{match[1]}_STARTD_EXPRS")
    return any(match[2] in members(host, name) for name in lists)


def numbered_statements(line: Line) -> Iterator[tuple[transforms.Statement, int | None]]:
    """The statements of a transform or route, each with its line in the file where that can be told."""
    physical = block_lines(line.daemon, line.assignment)
    passed = 0
    # A macro that nothing here defines may come from an earlier transform, or from the route.
    for statement in transforms.native_statements(line.assignment.raw, line.daemon, UNKNOWN_PART):
        number = None
        for index in range(passed, len(physical)):
            written = physical[index][1]
            continued = written.endswith("\\") and statement.written.startswith(written[:-1].rstrip())
            if continued or written == statement.written:
                number, passed = physical[index][0], index + 1
                break
        yield statement, number


def _steps(line: Line) -> Iterator[Expression]:
    for statement, number in numbered_statements(line):
        if statement.keyword in _STEPS_WITH_EXPRESSIONS:
            yield Expression(
                line.name,
                Holder.STEP,
                line.daemon,
                replace(line.value, fault=None),  # the knob is never expanded as a whole
                statement.argument,
                (Part(line.name, 0, len(statement.argument), line.assignment),),
                step=f"{statement.keyword} {statement.subject}".strip(),
                step_line=number,
                new_syntax=statement.keyword.startswith("EVAL"),
            )


def _ads(line: Line) -> Iterator[Expression]:
    whole = _whole(line.value, line.daemon, Holder.AD)
    if not whole.text.lstrip().startswith(("[", UNKNOWN_PART)):
        return
    for start, end in transforms.ad_spans(whole.text):
        inside = (
            part._replace(start=part.start - start, end=part.end - start)
            for part in whole.parts
            if part.start <= end and part.end >= start
        )
        yield replace(whole, text=whole.text[start:end], parts=tuple(inside), new_syntax=True)


def _defaults_that_use(line: Line) -> Iterator[Expression]:
    for name in _expressions_naming(line.host.catalog, line.name):
        knob = line.host.catalog.knob(name)
        daemon = line.host.daemon(min(knob.readers)) if knob and knob.readers else line.daemon
        value = daemon.value(name)
        if value.assignment is None and any(each.target == line.assignment for each in value.references):
            yield _whole(value, daemon, Holder.KNOB)


@lru_cache(maxsize=4096)
def _expressions_naming(catalog: Catalog, macro: str) -> tuple[str, ...]:
    """The expression knobs whose defaults refer to a macro, directly or through other defaults."""
    users = _users(catalog)
    reached: set[str] = set()
    waiting = [macro]
    while waiting:
        new = users.get(waiting.pop(), set()) - reached
        reached |= new
        waiting += new
    return tuple(name for name in sorted(reached) if (knob := catalog.knob(name)) and knob.kind is Kind.EXPRESSION)


@cache
def _users(catalog: Catalog) -> Mapping[str, set[str]]:
    users: dict[str, set[str]] = {}
    for name, text in catalog.defaults.items():
        if "$(" in text and "." not in name:
            for macro in re.findall(r"\$\((\w+)", text):
                users.setdefault(macro.upper(), set()).add(name)
    return users
