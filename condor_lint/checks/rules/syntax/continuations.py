"""Backslashes that join too much or too little."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from condor_lint.checks.edits import replace_matches, rewrite
from condor_lint.checks.lines import Line, load_problems
from condor_lint.checks.problems import Problem, at_line
from condor_lint.checks.registry import check_file
from condor_lint.checks.shared.damage import Damage, damage_of, in_force
from condor_lint.checks.shared.slips import STRING_LITERAL
from condor_lint.findings import Fix, Location, Severity
from condor_lint.language.evaluation.macros import SPACE
from condor_lint.language.parsing.syntax import Kind, ParsedFile, Statement
from condor_lint.language.records import Origin
from condor_lint.pool import Host
from condor_lint.pool.readers import configurations, knob_of, split_prefix
from condor_lint.wording import quoted

_ASSIGNMENT = re.compile(r"([A-Za-z_][\w.]*)(\s*)@?=(?!=|[?!]=)", re.ASCII)
_DIRECTIVE = re.compile(r"(?i)use\s+\w+\s*:|include(?:\s+\w+)*\s*:|if\s+(?:!\s*)?(?:defined\s|version\s|\$\()")
_PAIR = re.compile(r"\w\s*=(?![=?!])\s*[^\s=]")
_HOLDS_PAIRS = re.compile(r"SLOT_TYPE_[0-9]+$|ENV|ARGS|ARGUMENTS|TRANSFORM|ROUTE|TEMPLATE")
_SLOT_RESOURCES = ("MEMORY", "DISK")
_UNFINISHED = re.compile(r"(?:&&|\|\||[(?]|\s[-+*/:<>]|[=!<>]=|=[?!]=)\Z")


def _place(file: ParsedFile, host: Host, number: int, label: str = "") -> Location:
    return at_line(host, Origin.of(file.document, number, number), label)


def _damage(file: ParsedFile, host: Host, statement: Statement) -> Damage | None:
    """What the statement does to its knob, if the host reads it."""
    for configuration in configurations(host):
        for assignment in configuration.assignments_to(statement.name):
            if assignment.origin == file.origin(statement) and in_force(line := Line(host, assignment)):
                return damage_of(line)
    return None


def _is_comment(text: str) -> bool:
    return text.lstrip(SPACE).startswith("#")


def _indentation(text: str) -> int:
    return len(text) - len(text.lstrip(SPACE))


def _is_open(text: str, brackets: str) -> bool:
    """Whether the text ends inside a string, or inside brackets of one of the given pairs."""
    bare = re.sub(STRING_LITERAL, "", text)
    return '"' in bare or any(
        bare.count(left) > bare.count(right) for left, right in zip(brackets[::2], brackets[1::2])
    )


def _is_statement(host: Host, owner: Statement, before: str, text: str, deeper: bool) -> bool:
    """Whether a continued line is a statement of its own, and not one more `name=value` of the value."""
    if _DIRECTIVE.match(text):
        return True
    found = _ASSIGNMENT.match(text)
    if not found:
        return False
    name, spaced = found[1].upper(), bool(found[2])
    known = knob_of(host, split_prefix(host, name)[1]) is not None
    if _HOLDS_PAIRS.search(owner.name.upper()) or _PAIR.search(re.sub(STRING_LITERAL, "", before)):
        return known and spaced and not deeper and name not in _SLOT_RESOURCES
    return known + spaced + (not deeper) >= 2


def _swallowed(file: ParsedFile, host: Host, statement: Statement) -> Iterator[int]:
    first, *rest = file.physical(statement)
    before = first.partition("=")[2].rstrip(SPACE).removesuffix("\\")
    for number, physical in enumerate(rest, statement.line + 1):
        text, deeper = physical.strip(SPACE), _indentation(physical) > _indentation(first)
        if _is_comment(text):
            continue
        if _is_statement(host, statement, before, text, deeper) and not _is_open(before, "[]"):
            yield number
        before += text.removesuffix("\\")


@check_file("swallowed-line")
def swallowed_line(file: ParsedFile, host: Host) -> Iterator[Problem]:
    for statement in file.statements:
        if statement.line == statement.last_line or statement.operator == "@=":
            continue
        if statement.kind not in (Kind.ASSIGNMENT, Kind.COMMENT):
            continue
        number = next(_swallowed(file, host, statement), None)
        if number is None:
            continue
        damage = _damage(file, host, statement)
        owner = f"the value of {statement.name}" if statement.name else "the comment, as old-style comments continue"
        lost = quoted(file.lines[number - 1].strip(SPACE))
        yield Problem(
            f"{lost} has no effect: the backslash before it makes it part of {owner}",
            _place(file, host, statement.line, damage.consequence if damage else ""),
            _place(file, host, number, "is swallowed"),
            remedy=f"delete the backslash at the end of line {number - 1}",
            severity=damage.severity if damage else Severity.WARNING,
        )


def _is_misread(statement: Statement) -> bool:
    """Whether an assignment's operator is really part of a comparison."""
    return bool(statement.dropped or re.match(r"=|[?!]=", statement.value))


def _continues(file: ParsedFile, above: Statement, below: Statement) -> bool:
    if not (above.kind is below.kind is Kind.ASSIGNMENT and below.line == above.last_line + 1):
        return False
    if "@=" in (above.operator, below.operator):
        return False
    if _is_misread(below):
        return bool(_UNFINISHED.search(above.value)) or _is_open(above.value, "()")
    text = file.lines[below.line - 1]
    if _indentation(text) <= _indentation(file.lines[above.line - 1]):
        return False
    if below.operator == ":":
        return above.value.endswith(",") or "?" in above.value
    one_more_pair = re.match(r"\s*\w+=", text) and _PAIR.search(above.value)
    return bool(one_more_pair) and (above.value.endswith(",") or _is_open(above.value, "[]"))


@check_file("missing-backslash")
def missing_backslash(file: ParsedFile, host: Host) -> Iterator[Problem]:
    runs: list[list[Statement]] = []
    for above, below in zip(file.statements, file.statements[1:]):
        if _continues(file, above, below):
            if not runs or runs[-1][-1] is not above:
                runs.append([above])
            runs[-1].append(below)
    for owner, *strays in runs:
        damages = [damage for each in (owner, *strays) if (damage := _damage(file, host, each))]
        yield Problem(
            f"{owner.name} ends at line {owner.last_line}, and its next line assigns to {strays[0].name} instead",
            _place(file, host, owner.line, damages[0].consequence if damages else ""),
            *(_place(file, host, stray.line, "is read as an assignment") for stray in strays),
            remedy="end every line of the value but the last with a backslash",
            severity=max((Severity.WARNING, *(damage.severity for damage in damages)), key=lambda level: level.rank),
        )


def _spoiling_comment(file: ParsedFile, statement: Statement) -> int | None:
    """The number of the first comment line of which something joins the value."""
    continued = False
    for number, physical in enumerate(file.physical(statement), statement.line):
        text = physical.strip(SPACE)
        if _is_comment(text):
            whole = len(text) > 2 and text.removesuffix("\\") in statement.value  # after #opt:oldcomment
            if continued and (whole or not text.endswith("\\")):
                return number
        elif text:
            continued = text.endswith("\\")
        else:
            continued = False
    return None


def _rest(statement: Statement, following: Sequence[Statement]) -> Statement | None:
    """The line after the comments, if it was meant to go on with the value."""
    end = statement.last_line
    for other in following:
        if other.line != end + 1:
            break
        if other.kind is not Kind.COMMENT:
            stray = other.kind is Kind.INVALID or (other.kind is Kind.ASSIGNMENT and _is_misread(other))
            return other if stray else None
        end = other.last_line
    return None


def _go_on(file: ParsedFile, host: Host, comment: int, rest: Statement) -> Fix | None:
    last = max(number for number in range(rest.line, rest.last_line + 1) if not _is_comment(file.lines[number - 1]))
    origin = Origin.of(file.document, comment, last)
    return replace_matches(host, origin, r"(?m)^([ \t]*#(?:.*[^\\\s])?)[ \t]*(\r?)$", r"\1 \\\2", safe=bool(rest.flaw))


def _stop(file: ParsedFile, host: Host, statement: Statement, safe: bool) -> Fix | None:
    last = max(
        number for number in range(statement.line, statement.last_line) if not _is_comment(file.lines[number - 1])
    )
    return rewrite(
        host,
        Origin.of(file.document, last, last),
        lambda text: re.sub(r"[ \t]*\\[ \t]*(\r?)\Z", r"\1", text),
        safe=safe,
    )


@check_file("comment-in-continuation")
def comment_in_continuation(file: ParsedFile, host: Host) -> Iterator[Problem]:
    for index, statement in enumerate(file.statements):
        if statement.kind is not Kind.ASSIGNMENT or statement.line == statement.last_line:
            continue
        number = _spoiling_comment(file, statement)
        if number is None:
            continue
        comment = file.lines[number - 1].strip(SPACE)
        whole = len(comment) > 2 and comment.removesuffix("\\") in statement.value
        plain = not whole and statement.operator != "@="
        rest = _rest(statement, file.statements[index + 1 :]) if plain else None
        damage = _damage(file, host, statement)
        severity = damage.severity if damage else Severity.WARNING
        places = [_place(file, host, number), _place(file, host, statement.line, damage.consequence if damage else "")]
        if rest:
            message = f"the comment ends the value of {statement.name}, and cuts off line {rest.line}"
            if any(each.origin == file.origin(rest) for each in load_problems(host)):
                message, severity = f"HTCondor refuses to start: {message}", Severity.ERROR
            places.append(_place(file, host, rest.line, "is cut off"))
            remedy, fix = "end the comment with a backslash too", _go_on(file, host, number, rest)
        else:
            joined = "the comment" if whole else f"the comment's last character, {quoted(comment[-1])},"
            message = f"{joined} becomes part of the value of {statement.name}"
            if not (whole or damage) and comment.endswith(","):
                severity = Severity.NOTE  # an empty item in a list
            remedy = "move the comment above the statement, and leave no backslash on the value's last line"
            fix = _stop(file, host, statement, bool(damage and damage.fatal)) if plain else None
        yield Problem(message, *places, remedy=remedy, severity=severity, fix=fix)
