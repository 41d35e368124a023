"""Text that looks like a reference to a macro, and that HTCondor leaves as it stands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from condor_lint.checks.edits import rewrite
from condor_lint.checks.lines import Line
from condor_lint.checks.problems import Problem
from condor_lint.checks.registry import check_line
from condor_lint.checks.shared.slips import STRING_LITERAL, Slip, is_expanded_later, is_for_a_program, slips_in
from condor_lint.findings import Severity
from condor_lint.language.dialect import dialect_of
from condor_lint.language.evaluation.macros import substitute
from condor_lint.language.limits import Budget, Failure
from condor_lint.language.records import State
from condor_lint.wording import quoted

# Anything that starts with one $, but for the plain $(NAME).
_SUSPECT = re.compile(r"(?<!\$)\$(?:\((?![\w./]+\))|\{|[A-Za-z_])", re.ASCII)
_REFERENCE = re.compile(r"\$\w*\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*\)?|\$\{[\w.]+(?::[^}\n]*)?\}|\$\w+")
_NAME_AND_FALLBACK = re.compile(r"\$\(\s*([\w./]+)\s*(?::\s*(.*?)\s*)?\)")
_LONGEST = 500
_MOST = 50


def _stays(line: Line, text: str) -> bool:
    try:
        return substitute(text, lambda macro: "x", dialect_of(line.host.version), Budget()).startswith("$")
    except Failure:
        return False


def _is_defined(line: Line, name: str) -> bool:
    return name.upper() != line.name and line.daemon.value(name).state is not State.UNDEFINED


def _diagnose(line: Line, text: str) -> tuple[str, str | None, Severity | None]:
    """Why it stays, what was meant, and how sure it is that the text is not meant for a shell or a template."""
    usual = None if is_for_a_program(line) else Severity.WARNING
    function, bracket, rest = text[1:].partition("(")
    if not bracket or function.startswith("{"):
        name = function.strip("{}")
        if _is_defined(line, name):
            return "a macro is written $(NAME)", f"$({name})", usual
        return "only $(NAME) and $ENV(NAME) are expanded", None, Severity.NOTE if usual and line.knob else None
    if text.count("(") > text.count(")") and ")" not in text:
        return "its parenthesis is never closed", None, usual
    if function:
        if function.upper() in dialect_of(line.host.version).functions:
            return "the names of functions are upper case", f"${function.upper()}({rest}", Severity.WARNING
        if line.host.catalog.is_later:
            return f"HTCondor {line.host.catalog.release} has no function ${function}", None, None
        return f"HTCondor {line.host.version} has no function ${function}", None, usual if line.knob else None
    found = _NAME_AND_FALLBACK.fullmatch(text)
    if found is None:
        return "what follows the $ is not a name in parentheses", None, usual if line.knob else None
    sure = Severity.WARNING if _is_defined(line, found[1]) else usual
    tight = f"$({found[1]})" if found[2] is None else f"$({found[1]}:{found[2]})"
    if not _stays(line, tight):
        return "a space next to the name stops the expansion", tight, sure
    return 'a fallback may not hold such characters as - " = * and @; put it in a macro of its own', None, sure


def _literal(line: Line) -> Slip | None:
    assignment = line.assignment
    if is_expanded_later(line) or assignment.origin.use_template:
        return None
    slips: list[Slip] = []
    written = re.split(r"\s#\s", assignment.written)[0]
    strings = [found.span() for found in re.finditer(STRING_LITERAL, written)]
    for start in islice(_SUSPECT.finditer(written), _MOST):
        found = _REFERENCE.match(written, start.start(), start.start() + _LONGEST)
        if found and len(found[0]) < _LONGEST and _stays(line, found[0]):
            slips.append(_slip(line, found[0], any(first < found.start() < end for first, end in strings)))
    return max(slips, key=lambda slip: (slip.alone is Severity.WARNING, not slip.in_string), default=None)


def _slip(line: Line, text: str, in_string: bool) -> Slip:
    why, meant, alone = _diagnose(line, text)
    cause = f"{quoted(text)} stays in {line.assignment.spelling} as plain text; {why}"
    if meant is None:
        may_be_a_pattern = in_string and not _NAME_AND_FALLBACK.fullmatch(text)
        return Slip(cause, alone=None if may_be_a_pattern else alone, in_string=in_string)
    pattern = re.compile(rf"(?<!\$){re.escape(text)}" + (r"(?!\w)" if text[-1] not in ")}" else ""))
    fix = rewrite(line.host, line.assignment.origin, lambda old: pattern.sub(lambda _: meant, old), safe=False)
    return Slip(cause, f"write {meant}", fix, alone, in_string)


@check_line("literal-macro")
def literal_macro(line: Line) -> Iterator[Problem]:
    return slips_in(line, _SUSPECT, _literal)
