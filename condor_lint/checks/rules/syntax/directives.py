"""Conditionals and `use` lines that load, and do something other than what they say."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from condor_lint.checks.edits import replace_matches
from condor_lint.checks.lines import load_problems
from condor_lint.checks.problems import Problem, at, at_line
from condor_lint.checks.registry import check_file
from condor_lint.findings import Severity
from condor_lint.language.evaluation.macros import NAME, mentions
from condor_lint.language.loading.templates import requested
from condor_lint.language.parsing.syntax import Kind, Nesting, ParsedFile, Statement
from condor_lint.language.records import State
from condor_lint.pool import Host
from condor_lint.wording import quoted

_IF = re.compile(r"(?i)if\s")
_DEFINED_MACRO = re.compile(r"(?i)!?\s*defined\s+\$\(([\w.]+)\)")
_ALWAYS_DEFINED = re.compile(r"(?i)-?[0-9.]+|true|false|yes|no|t|f")
_KNOB_LIKE = re.compile(r"[A-Z0-9]+(?:[_.][A-Z0-9]+)+")


def _unpaired(file: ParsedFile) -> dict[int, list[Statement]]:
    """By the line of each `else if`, the conditionals that are refused because it opened nothing."""
    nesting = Nesting()
    found: dict[int, list[Statement]] = {}
    latest: list[Statement] | None = None
    for statement in file.statements:
        if nesting.follow(statement):
            if latest is not None and statement.kind is not Kind.IF:
                latest.append(statement)
        elif statement.kind is Kind.ELSE and _IF.match(statement.value):
            latest = found[statement.line] = []
    return found


@check_file("text-after-else")
def text_after_else(file: ParsedFile, host: Host) -> Iterator[Problem]:
    unpaired_after = _unpaired(file)
    for statement in file.statements:
        text, origin = statement.value, file.origin(statement)
        if statement.kind not in (Kind.ELSE, Kind.ENDIF) or not text or text[0] == "#":
            continue
        if statement.kind is Kind.ELSE and _IF.match(text):
            unpaired = unpaired_after.get(statement.line)
            if unpaired is None:
                continue  # it is refused itself
            consequence = "HTCondor refuses to start" if unpaired else "the branch is taken whatever its condition"
            has_own_endif = any(other.kind is Kind.ENDIF for other in unpaired)
            yield Problem(
                f"{consequence}: `else if` is a plain `else`",
                at_line(host, origin),
                *(at_line(host, file.origin(other), "no longer pairs with an `if`") for other in unpaired),
                remedy=f"el{text}" + (", with one `endif` for the whole chain" if has_own_endif else ""),
                severity=Severity.ERROR if unpaired else Severity.WARNING,
                fix=None if has_own_endif else replace_matches(host, origin, r"(?i)\A(\s*el)se\s+", r"\1", safe=False),
            )
        else:
            is_statement = re.match(r"[\w.]+\s*=|(?:use|include)\b.*:", text)
            yield Problem(
                f"{quoted(text)} has no effect: HTCondor ignores what follows `{statement.kind.value}`",
                at_line(host, origin),
                remedy="put it on a line of its own, or make it a comment",
                severity=Severity.WARNING if is_statement else Severity.NOTE,
            )


@check_file("defined-of-value")
def defined_of_value(file: ParsedFile, host: Host) -> Iterator[Problem]:
    for statement in file.statements:
        if statement.kind not in (Kind.IF, Kind.ELIF) or not (found := _DEFINED_MACRO.fullmatch(statement.value)):
            continue
        name, value = found[1], host.master.value(found[1])
        text = value.text or ""
        if text and not NAME.fullmatch(text):
            continue  # bad-conditional reports what is no name
        if text and (_KNOB_LIKE.fullmatch(text) or host.master.value(text).state is not State.UNDEFINED):
            continue  # the macro holds the name of another
        wrong = bool(text) and not _ALWAYS_DEFINED.fullmatch(text)
        asks = f"a macro named {quoted(text)}" if wrong else f"the macro that the value of {name} names"
        yield Problem(
            f"the condition asks whether {asks} is defined, not whether {name} is",
            at_line(host, file.origin(statement)),
            *((at(value.assignment),) if wrong and value.assignment else ()),
            remedy=f"write `defined {name}`",
            severity=Severity.WARNING if wrong else Severity.NOTE,
        )


def _body(host: Host, category: str, name: str) -> str | None:
    template = host.catalog.templates.get(category.upper(), {}).get(name.upper())
    return template.body if template else None


def _adds_to_itself(body: str) -> bool:
    """Whether applying a template twice gives other values. The master starts a daemon that is listed twice once."""
    assignments = re.findall(r"(?m)^\s*([\w.]+)\s*=(.*)", body)
    return any(name.upper() in mentions(value) - {"DAEMON_LIST"} for name, value in assignments)


@check_file("bad-template-list")
def bad_template_list(file: ParsedFile, host: Host) -> Iterator[Problem]:
    for statement in file.statements:
        if statement.kind is not Kind.USE or ("," not in statement.value and "(" not in statement.value):
            continue
        origin, items = file.origin(statement), list(requested(statement.value))
        for name, arguments in dict.fromkeys(items[1:]):
            inherited = arguments and not re.search(rf"(?<!\w){re.escape(name)}\s*\(", statement.value)
            if inherited and re.search(r"\$\([0-9]", _body(host, statement.name, name) or ""):
                refused = any(
                    each.origin.use_template and replace(each.origin, use_template=None) == origin
                    for each in load_problems(host)
                )
                message = f"{name} gets the arguments {quoted(arguments)} of the template before it"
                yield Problem(
                    f"HTCondor refuses to start: {message}" if refused else message,
                    at_line(host, origin),
                    remedy=f"give it a line of its own: use {statement.name} : {name}",
                    severity=Severity.ERROR if refused else Severity.WARNING,
                )
        body = _body(host, statement.name, items[-1][0]) if items and statement.value.endswith(",") else None
        if body:
            yield Problem(
                f"{items[-1][0]} is applied twice, because of the comma at the end",
                at_line(host, origin),
                remedy="delete the comma",
                severity=Severity.WARNING if _adds_to_itself(body) else Severity.NOTE,
                fix=replace_matches(host, origin, r"[ \t,]*,([ \t\r]*)\Z", r"\1", safe=False),
            )
