"""Lines of a transform or route that are neither a statement nor an assignment (xform_utils.cpp)."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from condor_lint.catalog import Version
from condor_lint.checks.lines import Line
from condor_lint.checks.problems import Problem, at, at_line
from condor_lint.checks.registry import check_line
from condor_lint.checks.shared.held_expressions import expressions_of, numbered_statements
from condor_lint.checks.shared.later_releases import may_be_new
from condor_lint.findings import Severity
from condor_lint.language import limits
from condor_lint.language.dialect import APPEND
from condor_lint.language.records import UNKNOWN_PART
from condor_lint.language.unexpanded import family_of, has_known_text
from condor_lint.model.job.transforms import KEYWORDS, ROUTER_ENTRIES_REMOVED, TRANSFORMS_SINCE, Statement
from condor_lint.pool.readers import members, subsystems_of
from condor_lint.spelling import nearest
from condor_lint.wording import quoted


class _Reader(NamedTuple):
    subsystem: str
    since: Version
    lists: tuple[str, ...]
    consequence: str


_NATIVE_ROUTES = Version(8, 9, 7)
_READERS = {
    "JOB_TRANSFORM": _Reader(
        "SCHEDD", TRANSFORMS_SINCE, ("JOB_TRANSFORM_NAMES",), "the schedd refuses every job that {} applies to"
    ),
    "JOB_ROUTER_ROUTE": _Reader(
        "JOB_ROUTER", _NATIVE_ROUTES, ("JOB_ROUTER_ROUTE_NAMES",), "no job takes the route in {}"
    ),
    "JOB_ROUTER_TRANSFORM": _Reader(
        "JOB_ROUTER",
        _NATIVE_ROUTES,
        ("JOB_ROUTER_PRE_ROUTE_TRANSFORM_NAMES", "JOB_ROUTER_POST_ROUTE_TRANSFORM_NAMES"),
        "no job that {} applies to is routed",
    ),
    "FORWARD_AD_TRANSFORM": _Reader(
        "COLLECTOR",
        Version(8, 9, 12),
        ("FORWARD_AD_TRANSFORM_NAMES",),
        "the collector skips the rest of {} and the transforms after it",
    ),
    "JOB_EXECUTION_TRANSFORM": _Reader(
        "STARTD",
        Version(9, 5, 0),
        ("JOB_EXECUTION_TRANSFORM_NAMES",),
        "the startd skips the rest of {} and the transforms after it",
    ),
}
# What Parse_macros deals with itself: its directives, and assignments, even to +Name or to a name made of macros.
_NO_STEP = re.compile(
    r"(?i)#|:|@?(?:use|include|error|warning)\b[^=:]*:|[-+]?[\w./]+\s*=|[^\s=]*\$[^\s=]*\s*@?=|[\"']\w+[\"']\s"
)
_APPENDS = re.compile(r"\S+\s+\+[,;|&*]{0,2}=")
_NEVER = re.compile(r"(?i)false|no|0")


def _is_refused(statement: Statement, version: Version) -> bool:
    if statement.keyword in KEYWORDS or _NO_STEP.match(statement.written) or UNKNOWN_PART in statement.written:
        return False
    return not (version >= APPEND and _APPENDS.match(statement.written))


def _keyword_meant(statement: Statement) -> str | None:
    word = statement.keyword.replace("_", "")
    if word in KEYWORDS:
        return word
    # SET is too short for the speller.
    return "SET" if re.fullmatch(r"\w?SET\w?|STE|SE", word) else nearest(word, KEYWORDS) if word.isalpha() else None


def _remedy(statement: Statement) -> str:
    if meant := _keyword_meant(statement):
        return f"write {meant}"
    if statement.written.startswith("$"):
        return "write the statements out: a macro is expanded only after the keyword"
    if statement.written.startswith(("//", "/*", ";")):
        return "start a comment with #"
    return "start the line with a keyword and a space, or end the line above with a backslash if this continues it"


@check_line("unknown-transform-keyword")
def unknown_transform_keyword(line: Line) -> Iterator[Problem]:
    host, family = line.host, family_of(line.name)
    reader = _READERS.get(family)
    if reader is None or host.version < reader.since or host.expanded:
        return
    value = host.daemon(reader.subsystem).value(line.name)
    member = line.name.removeprefix(f"{family}_")
    if value.assignment != line.assignment or not has_known_text(value):
        return
    if not any(member in members(host, names) for names in reader.lists):
        return
    consequence = reader.consequence.format(line.assignment.spelling)
    idle = bool(host.roles) and reader.subsystem not in subsystems_of(host)
    text = line.assignment.raw.lstrip()
    if family == "JOB_ROUTER_ROUTE" and text.startswith(("[", "/*")):
        if host.version >= ROUTER_ENTRIES_REMOVED:
            yield Problem(
                f"{consequence}: the ClassAd syntax for routes was removed in {ROUTER_ENTRIES_REMOVED}",
                at(line.assignment),
                remedy="rewrite it with SET, DEFAULT and REQUIREMENTS statements",
                severity=Severity.WARNING if idle or host.version_assumed else None,
                by_version=True,
            )
    elif not (family == "JOB_TRANSFORM" and text.startswith("[")):
        yield from islice(_refused_lines(line, consequence, idle), limits.PROBLEMS_PER_FILE)


def _refused_lines(line: Line, consequence: str, idle: bool) -> Iterator[Problem]:
    if any(each.step == "REQUIREMENTS" and not each.tree for each in expressions_of(line)):
        return  # it is not loaded at all, which invalid-expression reports
    after_refused = False
    for statement, number in numbered_statements(line):
        refused = _is_refused(statement, line.host.version)
        # The lines of an expression that lacks its backslashes are one mistake.
        if refused and line.host.catalog.is_later and re.fullmatch(r"[A-Z_]+", statement.written.split()[0]):
            raise may_be_new(f"the transform keyword {statement.written.split()[0]}", line.host.version)
        if refused and (not after_refused or _keyword_meant(statement)):
            place = at(line.assignment)
            if number:
                place = replace(at_line(line.host, replace(line.assignment.origin, line=number)), knob=place.knob)
            severity = Severity.WARNING if idle or statement.conditions else None
            yield Problem(
                f"{'where this branch is taken, ' if statement.conditions else ''}{consequence}: "
                f"{quoted(statement.written.split()[0])} is not a transform keyword",
                place,
                remedy=_remedy(statement),
                severity=Severity.NOTE if any(map(_NEVER.fullmatch, statement.conditions)) else severity,
            )
        after_refused = refused
