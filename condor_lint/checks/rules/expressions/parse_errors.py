"""Expressions that HTCondor cannot parse, or parses only in part."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from condor_lint.checks.edits import rewrite_value
from condor_lint.checks.lines import Line, by_site, unseen
from condor_lint.checks.problems import Problem, at, point_at
from condor_lint.checks.registry import Results, check_line
from condor_lint.checks.shared.expression import Expression, Holder, Part
from condor_lint.checks.shared.held_expressions import expressions_of, parsed_expressions_of
from condor_lint.checks.shared.latent_expressions import is_paired
from condor_lint.checks.shared.places import abridged
from condor_lint.checks.shared.policies import refusal, title, wants_number
from condor_lint.findings import Fix, Severity
from condor_lint.language import classad
from condor_lint.language.classad.dialect import SUFFIXES_UNTIL
from condor_lint.language.records import UNKNOWN_PART
from condor_lint.pool import Source, Unknown
from condor_lint.pool.readers import subsystems_of

# What a macro that cannot be seen may stand for: a value, nothing, or a clause with its operator.
_FILLINGS = ("x", "1", "", "&& x", "x &&", "x = 1;")
_NOT_IN_BYTES = frozenset(
    """memory totalmemory requestmemory memoryusage disk totaldisk requestdisk diskusage imagesize
    residentsetsize""".split()  # noqa: SIM905
)


@check_line("invalid-expression")
def invalid_expression(line: Line) -> Results:
    for expression in expressions_of(line):
        try:
            error = None if expression.tree else _error(expression, expression.readable)
            if error:
                yield _judged(expression, error)
        except classad.Undecidable as undecidable:
            yield Unknown(expression.name, str(undecidable))


def _error(expression: Expression, text: str) -> classad.ParseError | None:
    try:
        classad.parse(text, expression.version)
    except classad.ParseError as error:
        return error
    return None


def _judged(expression: Expression, error: classad.ParseError) -> Problem | Unknown:
    host, text = expression.daemon.host, expression.readable
    if UNKNOWN_PART in text and _may_be_whole(expression, error):
        return Unknown(expression.name, expression.value.why or "part of it is known only when a job is transformed")
    severity = Severity.ERROR
    if host.roles_known and expression.daemon.subsystem not in subsystems_of(host):
        severity = Severity.WARNING
    empty = _missing_macro(expression, error)
    if empty:
        if not empty.assignment and (doubt := unseen(host, f"whether {empty.name} is defined")):
            return doubt
        if not empty.assignment and host.source is not Source.LIVE:
            severity = Severity.WARNING  # a launcher may define it, as _CONDOR_NAME in the environment
        offset = _enclosing_offset(expression, empty)
        state = "is empty" if empty.assignment else "is not defined, so it expands to nothing"
        cause = f"$({_spelling(expression, empty.name)}) {state}"
    else:
        offset, cause = _offset_of_cause(expression, error), str(error)
        if expression.step == "REQUIREMENTS" and text.startswith("$", error.offset):
            cause = "macros are not expanded in a REQUIREMENTS line"
    culprit = expression.part_at(offset).assignment
    if culprit and by_site(culprit) and culprit != expression.value.assignment:
        # The knob is not named, so that a macro which breaks several gives one finding.
        message = f"{culprit.spelling} breaks every expression that uses it: {cause}"
        places = expression.places(offset, refusal(expression))
    else:
        message = f"{refusal(expression)}, because it is not a ClassAd expression: {cause}"
        places = expression.places(offset)
    if empty:
        places = (point_at(replace(places[0], fault=None), f"$({empty.name})"), *places[1:])
    others = [at(expression.listing, "lists it")] if expression.listing else []
    others += [at(empty.assignment)] if empty and empty.assignment else []
    remedy, fix = ("", None) if empty else _quoting(expression)
    missing = empty.name if empty and not empty.assignment else ""
    expanded = len(expression.parts) > 1 and expression.holder is not Holder.AD
    return Problem(
        message,
        *places,
        *others,
        detail=f"It expands to: {' '.join(expression.text.split())[:400]}" if expanded else "",
        remedy=remedy,
        severity=severity,
        by_version=bool(re.search(r"\b(from|HTCondor) [0-9]+\.[0-9]", cause)),
        fix=fix,
        missing=missing,
        unproven=bool(missing),
    )


def _may_be_whole(expression: Expression, error: classad.ParseError) -> bool:
    """Whether some value of the unknown parts, with its brackets and quotes paired, could make it parse."""
    text = expression.readable
    line = expression.value.assignment
    own_holes = line.written.count(UNKNOWN_PART) if line and line.origin.hole else 0
    if own_holes == text.count(UNKNOWN_PART) and expression.holder is not Holder.AD and not is_paired(text):
        return False
    beside = text[: error.offset].rstrip().endswith(UNKNOWN_PART) or UNKNOWN_PART in text[error.offset :][:12]
    if beside and text.count(UNKNOWN_PART) > 1:
        return True
    return any(not _error(expression, text.replace(UNKNOWN_PART, filling)) for filling in _FILLINGS)


def _missing_macro(expression: Expression, error: classad.ParseError) -> Part | None:
    """The macro that expanded to nothing, if values in such places would make the expression parse."""
    text = expression.readable
    empty = [part for part in expression.parts[1:] if part.start >= 0 and not text[part.start : part.end].strip()]
    empty.sort(key=lambda part: (abs(part.start - error.offset), part.assignment is not None))
    for chosen in (*([part] for part in empty[:10]), empty):
        for filling in _FILLINGS[:2] if chosen else ():
            filled = text
            for start in sorted({part.start for part in chosen}, reverse=True):
                filled = f"{filled[:start]} {filling} {filled[start:]}"
            if not _error(expression, filled):
                return chosen[0]
    return None


def _enclosing_offset(expression: Expression, empty: Part) -> int:
    """An offset in the text of the line that refers to an empty macro."""
    holders = {each.within for each in expression.value.references if each.name == empty.name}
    for offset in (empty.end, empty.start - 1):
        assignment = expression.part_at(offset).assignment
        if assignment in holders or (assignment and assignment.name == empty.name and assignment != empty.assignment):
            return offset
    return -1


def _spelling(expression: Expression, name: str) -> str:
    written = " ".join(part.assignment.written for part in expression.parts if part.assignment)
    match = re.search(rf"(?i)\$\(({re.escape(name)})[:)]", written)
    return match[1] if match else name


def _offset_of_cause(expression: Expression, error: classad.ParseError) -> int:
    """The error's offset, unless a macro of the site's is to blame by itself or the one at that offset is sound."""
    for part in reversed(expression.parts[1:]):
        own = expression.readable[max(part.start, 0) : part.end]
        if by_site(part.assignment) and own.strip() and expression.holder is not Holder.AD:
            alone = _error(expression, own)
            if alone and alone.message == error.message:
                return part.start + alone.offset
    inner = expression.part_at(error.offset)
    if expression.holder is Holder.AD or inner == expression.parts[0]:
        return error.offset
    own = expression.readable[inner.start : inner.end]
    return error.offset if _error(expression, own) or not by_site(expression.value.assignment) else -1


def _quoting(expression: Expression) -> tuple[str, Fix | None]:
    """The remedy for an attribute, or a reason, that is plain text."""
    assignment = expression.value.assignment
    textual = expression.holder is Holder.ATTRIBUTE or expression.name.endswith("_REASON")
    if not (textual and assignment and re.fullmatch(r"[\w .,:/@+%-]+", expression.text, re.ASCII)):
        return "", None
    string = f'"{assignment.written.strip()}"'
    fix = None if assignment.extends else rewrite_value(expression.daemon.host, assignment, string, safe=False)
    return f"quote it: {assignment.spelling} = {string}", fix


@check_line("ignored-expression-text")
def ignored_expression_text(line: Line) -> Iterator[Problem]:
    for expression in parsed_expressions_of(line):
        tail = expression.ignored_tail
        offset = len(expression.text.rstrip()) - len(tail)
        if tail and UNKNOWN_PART not in tail[:12] and expression.author(offset):
            yield Problem(
                f"HTCondor drops {abridged(tail)} from {title(expression)}: no operator joins it to the rest",
                *expression.places(offset),
                severity=Severity.NOTE if re.fullmatch(r"[\s);]*(#.*)?", tail) else None,
            )
        for node in expression.nodes:
            if not (isinstance(node, classad.Elvis) and node.discarded and expression.author(node.left.end)):
                continue
            if UNKNOWN_PART not in expression.text[node.left.end : node.right.start]:
                yield Problem(
                    f"HTCondor drops the middle of {expression.quote(node)} and reads it as `?:`: {node.discarded}",
                    *expression.places(node.left.end),
                    by_version=True,
                )


@check_line("unit-suffix")
def unit_suffix(line: Line) -> Iterator[Problem]:
    if line.host.version >= SUFFIXES_UNTIL:
        return  # invalid-expression reports it
    for expression in parsed_expressions_of(line):
        for node in expression.nodes:
            if not (isinstance(node, classad.Literal) and isinstance(node.value, float)):
                continue
            if expression.text[node.end - 1].isalpha() and expression.author(node.end - 1):
                yield Problem(
                    f"{expression.quote(node)} is the number {node.value:.0f}, "
                    f"and from {SUFFIXES_UNTIL} a syntax error",
                    *expression.places(node.end - 1),
                    severity=None if _is_no_byte_count(expression, node) else Severity.NOTE,
                    by_version=True,
                )


def _is_no_byte_count(expression: Expression, number: classad.Node) -> bool:
    """Whether it is the whole of a duration or rank, or is compared with a size in KiB or MiB."""
    if expression.tree is number:
        return wants_number(expression) or expression.name.endswith("_DURATION")
    return any(
        isinstance(side, classad.Attribute) and side.name.lower() in _NOT_IN_BYTES
        for node in expression.nodes
        if isinstance(node, classad.Binary) and number in node.children
        for side in node.children
    )
