"""Statements of a native transform or route that are written as assignments (xform_utils.cpp: is_xform_statement)."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from condor_lint.checks.lines import Line, by_site
from condor_lint.checks.problems import Problem, at, at_line
from condor_lint.checks.registry import check_line
from condor_lint.checks.shared.expression import block_lines
from condor_lint.language.unexpanded import family_of

_FAMILIES = ("JOB_TRANSFORM", "JOB_ROUTER_ROUTE", "JOB_ROUTER_TRANSFORM", "JOB_EXECUTION_TRANSFORM")
_ASSIGNMENT = re.compile(
    r"(?i)(?P<name>requirements|(?P<verb>eval_?set|set|copy|delete)_(?P<subject>\w+))\s*=(?P<rest>.*)"
)


@check_line("transform-step-as-assignment")
def transform_step_as_assignment(line: Line) -> Iterator[Problem]:
    assignment = line.assignment
    text = assignment.raw.lstrip()
    if family_of(line.name) not in _FAMILIES or not (by_site(assignment) and line.knob and line.wins):
        return
    if text.startswith(("[", "/*", "$")) or re.match(r"(#.*\n\s*)+\[", text):
        return  # the ClassAd syntax, in which these are right
    lines = block_lines(line.daemon, assignment) or [(0, each) for each in text.split("\n")]
    for number, written in _statements(lines):
        found = _ASSIGNMENT.fullmatch(written.strip())
        if not found or re.search(rf"(?i)(\(|\bdefined\s+){found['name']}\b", text):
            continue
        rest = found["rest"].strip().rstrip(";")
        if verb := (found["verb"] or "").upper().replace("_", ""):
            argument = {"DELETE": "", "COPY": rest.strip('"')}.get(verb, rest)
            effect, step = f"{found['subject']} is left as it is", f"{verb} {found['subject']} {argument}".strip()
        elif rest.lower() == "true":
            continue  # every job was meant
        else:
            effect, step = f"{assignment.spelling} applies to every job", f"REQUIREMENTS {rest}"
        place = at(assignment)
        if number:
            place = replace(at_line(line.host, replace(assignment.origin, line=number)), knob=place.knob)
        yield Problem(
            f"{effect}: with an =, {found['name']} is only a macro that nothing uses", place, remedy=f"write {step}"
        )


def _statements(lines: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Without the lines that continue the one before, and those of an inner `name @=tag` block."""
    continued, end = False, ""
    for number, written in lines:
        if end:
            end = "" if written.strip() == end else end
        elif block := re.fullmatch(r"\s*[\w.]+\s*@=(\w+)\s*", written):
            end = f"@{block[1]}"
        elif not continued:
            yield number, written
        continued = written.rstrip().endswith("\\")
