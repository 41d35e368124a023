"""Operators of other languages, and other text between a name and its value."""

from __future__ import annotations

import re
from collections.abc import Iterator

from condor_lint.catalog import Kind
from condor_lint.checks.edits import replace_matches
from condor_lint.checks.lines import Line
from condor_lint.checks.problems import Problem, at_line
from condor_lint.checks.registry import check_line
from condor_lint.checks.shared.damage import in_force
from condor_lint.checks.shared.slips import Slip, slips_in
from condor_lint.findings import Location, Severity
from condor_lint.language.dialect import APPEND
from condor_lint.language.evaluation.macros import NAME
from condor_lint.language.parsing.lines import as_meant
from condor_lint.wording import quoted

_SECOND_SIGN = re.compile(r"\A=")
_APPEND = re.compile(r"\+([,;]?|&&?|\|\|?|\*)")
_SHELL_WORDS = ("EXPORT", "SET", "SETENV", "DECLARE", "LOCAL", "READONLY")


def _place(line: Line) -> Location:
    return at_line(line.host, line.assignment.origin)


def _doubled(line: Line) -> Slip | None:
    assignment = line.assignment
    meant = re.fullmatch(r"=(?![=>~])\s*(.*)", assignment.written)
    if not meant or assignment.operator not in ("=", ":") or assignment.dropped:
        return None
    return Slip(
        f"`{assignment.operator}=` is no operator, so the value of {assignment.spelling} starts with `=`",
        f"{assignment.spelling} = {meant[1]}",
        replace_matches(line.host, assignment.origin, r"\A([^=:]*)[=:]\s*=", r"\1=", safe=False),
    )


@check_line("doubled-operator")
def doubled_operator(line: Line) -> Iterator[Problem]:
    return slips_in(line, _SECOND_SIGN, _doubled)


@check_line("append-operator")
def append_operator(line: Line) -> Iterator[Problem]:
    assignment, host = line.assignment, line.host
    append = _APPEND.fullmatch(assignment.dropped)
    if not append or assignment.operator != "=":
        return
    name, sign = assignment.spelling, append[1]
    history = line.daemon.configuration.assignments_to(assignment.name)
    earlier = history[: history.index(assignment)] if assignment in history else ()
    loses = not assignment.extends and bool(earlier[-1].raw if earlier else host.catalog.defaults.get(assignment.name))
    start = f"= $({name}){' ' if len(sign) == 2 else ''}{sign}"
    # Two numbers or expressions side by side are neither.
    joins = not assignment.extends and (len(sign) == 2 or not line.knob or line.knob.kind is Kind.STRING)
    yield Problem(
        f"`{assignment.dropped}=` replaces {name} and appends nothing: before {APPEND} it is read as `=`",
        _place(line),
        *(at_line(host, lost.origin, "is lost") for lost in earlier[-1:] if loses),
        remedy=f"{name} {start} {assignment.written}" if joins else f"write `=`, with $({name}) for the earlier value",
        severity=Severity.WARNING if loses and in_force(line) else Severity.NOTE,
        by_version=True,
        fix=replace_matches(host, assignment.origin, r"\A(\s*\S+\s+)\+[^=]*=", rf"\1{start}", safe=False)
        if joins and (loses or not sign)
        else None,
    )


@check_line("dropped-text")
def dropped_text(line: Line) -> Iterator[Problem]:
    assignment = line.assignment
    dropped = as_meant(assignment.dropped)
    if not dropped or dropped == "@" or _APPEND.fullmatch(dropped) or assignment.name == "USE":
        return
    joined = "_".join((assignment.spelling, *dropped.split()))
    fix, remedy = None, "leave nothing but spaces between the name and the `=`, or make the line a comment"
    if assignment.name in _SHELL_WORDS and NAME.fullmatch(dropped):
        message = f"{dropped} is not set: the line assigns to a macro named `{assignment.spelling}`"
        remedy = f"{dropped} = {assignment.written}"
        fix = replace_matches(line.host, assignment.origin, r"\A(\s*)[A-Za-z]+[ \t]+", r"\1", safe=False)
    else:
        message = f"the line is a plain assignment to {assignment.spelling}: HTCondor ignores {quoted(dropped)}"
        if line.host.catalog.knob(joined):
            remedy = f"{joined} = {assignment.written}"
    yield Problem(message, _place(line), remedy=remedy, fix=fix)
