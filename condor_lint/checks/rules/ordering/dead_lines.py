"""Lines that load, and can have no effect."""

from __future__ import annotations

import re
from collections.abc import Iterator

from condor_lint.checks.context import Run
from condor_lint.checks.lines import Line, by_site
from condor_lint.checks.problems import Problem, at, at_line, point_at
from condor_lint.checks.registry import check_file, check_line, check_whole_pool
from condor_lint.checks.shared.suggestions import knob_speller
from condor_lint.checks.shared.unread import names_in_use
from condor_lint.findings import Severity
from condor_lint.language import typed
from condor_lint.language.parsing.statements import Kind
from condor_lint.language.parsing.syntax import ParsedFile
from condor_lint.language.records import Origin
from condor_lint.pool import Host
from condor_lint.wording import listed, quoted

_TESTED = re.compile(r"(?i)defined\s+([\w.]+)\s*$|\$(?:INT)?\(([\w.]+)")
_COLLECTS = re.compile(r"(HOST)?(ALLOW|DENY)_\w+|\w+_(ATTRS|EXPRS|LIST|JOBLIST|NAMES)")


@check_line("self-assignment")
def self_assignment(line: Line) -> Iterator[Problem]:
    assignment = line.assignment
    if assignment.written.upper() != f"$({assignment.name})" or not by_site(assignment) or assignment.operator != "=":
        return
    if excerpt := assignment.origin.excerpt:
        # In a template, the line may go on with a variable that is empty here.
        source = excerpt.document.source.split(b"\n")[(assignment.origin.line or 1) - 1]
        if not source.rstrip(b" \r\"'").upper().endswith(assignment.written.upper().encode()):
            return
    collects = _COLLECTS.fullmatch(line.name)
    yield Problem(
        f"the line changes nothing: it gives {assignment.spelling} the value that it has already",
        at(assignment),
        remedy="add the entries after it, or delete the line"
        if collects
        else f"to take it from the environment, write {assignment.spelling} = $ENV({assignment.spelling}); "
        "otherwise delete the line",
        severity=Severity.NOTE if collects and line.host.expanded else None,
    )


@check_file("tested-before-set")
def tested_before_set(file: ParsedFile, host: Host) -> Iterator[Problem]:
    configuration = host.master.configuration
    for index, statement in enumerate(file.statements):
        if statement.kind not in (Kind.IF, Kind.ELIF) or statement.flaw:
            continue
        for found in _TESTED.finditer(statement.value):
            name = (found[1] or found[2]).upper()
            lines = configuration.assignments_to(name)
            if not lines or name in host.catalog.defaults or lines[0].doubt or not lines[0].written:
                continue
            if re.search(rf"(?i)\$\({re.escape(name)}[:)]", lines[0].written):
                continue  # `X = $(X:default)` and `X = $(X) more` expect that another file may have set it
            if found[1] and statement.value.startswith("!") and lines[0].origin.file == file.path:
                continue  # `if ! defined X`, with X set after the `endif`, guards against being read twice
            test = Origin.of(file.document, statement.line, statement.last_line)
            if _comes_later(lines[0].origin, test, configuration.files) and not _is_default(file, index, name):
                yield Problem(
                    f"the condition does not see {lines[0].spelling}: it is tested here, and set only further on",
                    point_at(at_line(host, test), name),
                    at(lines[0], "read later"),
                    remedy="set it before the test, or in a file that is read earlier",
                )


def _comes_later(origin: Origin, test: Origin, files: tuple[str, ...]) -> bool:
    """A file that is read twice sees the value the second time. One that includes another goes on after it."""
    if files.count(test.file or "") != 1 or origin.file not in files or origin.use_template:
        return False
    if origin.file == test.file:
        return (origin.line or 0) > (test.line or 0)
    return files.index(origin.file) > files.index(test.file or "")


def _is_default(file: ParsedFile, start: int, name: str) -> bool:
    """`if ! defined X` around `X = default` is how a default is given, and a guard against being read twice."""
    depth = 0
    for statement in file.statements[start + 1 :]:
        depth += (statement.kind is Kind.IF) - (statement.kind is Kind.ENDIF)
        if depth < 0:
            break
        if statement.name.upper() == name or statement.kind is Kind.INCLUDE:
            return True
    # Any include may have set it before the test.
    return any(statement.kind is Kind.INCLUDE for statement in file.statements[:start])


@check_whole_pool("non-numeric-limit")
def non_numeric_limit(run: Run) -> Iterator[Problem]:
    for assignment, hosts in run.loaders.items():
        if not assignment.name.endswith("_LIMIT") or not by_site(assignment):
            continue
        line = Line(hosts[0], assignment)
        catalog, text = line.host.catalog, line.value.text
        families = {family.pattern for family, _ in catalog.family_members(line.name)} - {"<>"}
        history = catalog.history(line.name)
        # A removed knob such as MEMORY_LIMIT is a concurrency limit now, so removed-knob says nothing of it.
        is_knob = history and (history.until is None or history.until > line.host.version)
        if is_knob or families != {"<>_LIMIT"} or line.name in names_in_use(run):
            continue
        if line.wins and text and catalog.knows_names and not _may_be_a_number(text, line.host):
            meant = knob_speller(catalog).with_a_word_more(line.name)
            yield Problem(
                f"{assignment.spelling} has no effect: it is no knob, and as a concurrency limit "
                f"it would need a number, not {quoted(text)}",
                at(assignment),
                remedy=f"did you mean {listed(meant, 'or')}?" if meant else "write a number, or delete the line",
                hosts=hosts,
            )


def _may_be_a_number(text: str, host: Host) -> bool:
    try:
        typed.read_double(text, host.version)
    except typed.Invalid:
        return False
    except typed.Undecidable:
        pass
    return True
