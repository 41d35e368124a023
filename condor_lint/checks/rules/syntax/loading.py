"""Statements at which HTCondor stops loading, and values that it cannot look up."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from condor_lint.checks.edits import repair_encoding
from condor_lint.checks.lines import Line, load_problems
from condor_lint.checks.problems import Problem, at, at_line
from condor_lint.checks.registry import check_host, check_line
from condor_lint.checks.shared.macro_texts import waits_for_a_job
from condor_lint.findings import Severity
from condor_lint.language.records import Fault, LoadFailure, LoadProblem
from condor_lint.pool import Host, Unknown
from condor_lint.spelling import nearest

_RULE_OF_FAILURE = {
    LoadFailure.SYNTAX: "syntax-error",
    LoadFailure.ENCODING: "bad-encoding",
    LoadFailure.MERGE_MARKER: "merge-marker",
    LoadFailure.CONDITION: "bad-conditional",
    LoadFailure.INCLUDE: "failed-include",
    LoadFailure.ERROR_STATEMENT: "error-statement",
}
_STOPS = "HTCondor refuses to start"


def _problems(host: Host, kind: LoadFailure) -> Iterator[LoadProblem]:
    return (problem for problem in load_problems(host) if problem.kind is kind)


def _load_failure(kind: LoadFailure, host: Host) -> Iterator[Problem]:
    for problem in _problems(host, kind):
        message = f"{_STOPS}: {problem.message}" if problem.fatal else problem.message
        fix = repair_encoding(host, problem.origin) if kind is LoadFailure.ENCODING else None
        yield Problem(message, at_line(host, problem.origin), fix=fix)


for _kind, _rule_id in _RULE_OF_FAILURE.items():
    check_host(_rule_id)(partial(_load_failure, _kind))


@check_host("unknown-template")
def unknown_template(host: Host) -> Iterator[Problem]:
    for problem in _problems(host, LoadFailure.TEMPLATE):
        known = [f"{each.category}:{each.name}" for group in host.catalog.templates.values() for each in group.values()]
        category, _, name = problem.subject.partition(":")
        history = host.catalog.template_history(category, name)
        if history and history.since and host.version < history.since:
            remedy = f"it exists from {history.since}; guard the line with `if version >= {history.since}`"
        elif history and history.until:
            remedy = f"it was removed in {history.until}; delete the line, or write out the settings that it made"
        else:
            meant = nearest(problem.subject, known)
            meant = meant or next((each for each in known if each.upper().endswith(f":{name.upper()}")), None)
            remedy = f"use {meant.replace(':', ' : ')}" if meant else ""
        yield Problem(
            f"{_STOPS}: {problem.message}",
            at_line(host, problem.origin),
            remedy=remedy,
            severity=Severity.WARNING if history and host.version_assumed else None,
            by_version=bool(history),
        )


def _fault(line: Line, fault: Fault) -> bool:
    return line.wins and line.value.fault is fault and not waits_for_a_job(line)


@check_line("macro-cycle")
def macro_cycle(line: Line) -> Iterator[Problem]:
    if _fault(line, Fault.CYCLE):
        cycle = sorted(line.value.culprits or (line.assignment,), key=lambda link: link.name)
        names = " and ".join(link.name for link in cycle)
        yield Problem(
            f"a daemon hangs when it looks up {names}: the references go round in a circle",
            *(at(link) for link in cycle),
            remedy="give one of them a value that does not lead back to itself",
        )


@check_line("failing-function")
def failing_function(line: Line) -> Iterator[Problem]:
    if _fault(line, Fault.FUNCTION):
        culprit = (*line.value.culprits, line.assignment)[0]
        # Nothing looks a macro up until a knob refers to it; that knob's line raises the severity.
        severity = Severity.ERROR if line.knob else Severity.WARNING
        yield Problem(
            f"a daemon aborts when it looks up {culprit.name}: {line.value.why}", at(culprit), severity=severity
        )
    elif _fault(line, Fault.LIMIT):
        raise Unknown(f"the value of {(*line.value.culprits, line.assignment)[0].name}", line.value.why)
