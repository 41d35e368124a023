"""Values that are not of the type, or not in the range, that the daemon requires."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from condor_lint.catalog import Kind, Version
from condor_lint.checks.lines import Line
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import check_line
from condor_lint.findings import Severity
from condor_lint.language import typed
from condor_lint.language.records import State
from condor_lint.pool import Unknown
from condor_lint.readers import running

_READERS: dict[Kind, tuple[str, Callable[[str, Version], float]]] = {
    Kind.INTEGER: ("an integer", typed.read_integer),
    Kind.LONG: ("an integer", typed.read_long),
    Kind.DOUBLE: ("a number", typed.read_double),
    Kind.BOOLEAN: ("true or false", typed.read_boolean),
}


def _typed_text(line: Line) -> str | None:
    """The text that a daemon will convert, if this line gives a typed knob one."""
    if not line.knob or line.knob.kind not in _READERS or not line.wins or line.value.fault:
        return None
    if line.value.state is State.UNKNOWN:
        raise Unknown(line.name, line.value.why)
    return line.value.text


def _consequence(line: Line) -> tuple[str, Severity]:
    readers = line.knob.readers if line.knob else frozenset()
    if not readers:
        return "a daemon exits", Severity.ERROR
    reader = line.daemon.subsystem
    name = {"SUBMIT": "condor_submit", "TOOL": "a command-line tool"}.get(reader, f"the {reader.lower()}")
    if line.host.roles and reader not in running(line.host):
        return f"{name}, wherever it runs with this file, exits", Severity.WARNING
    return f"{name} exits", Severity.ERROR


@check_line("invalid-value")
def invalid_value(line: Line) -> Iterator[Problem]:
    text = _typed_text(line)
    if text is None or not line.knob:
        return
    wanted, read = _READERS[line.knob.kind]
    try:
        read(text, line.host.version)
    except typed.Undecidable as undecidable:
        raise Unknown(line.name, str(undecidable)) from None
    except typed.Invalid as invalid:
        consequence, severity = _consequence(line)
        direct = line.assignment.written.strip() == text.strip()
        yield Problem(
            f"{consequence} when it reads {line.name}, which must be {wanted}: {invalid}",
            at(line.assignment, "" if direct else f"expands to {text}"),
            *(at(reference.target) for reference in line.value.references if reference.target),
            remedy=f"{line.assignment.spelling} = {invalid.suggestion}" if invalid.suggestion else "",
            severity=severity,
        )


@check_line("out-of-range")
def out_of_range(line: Line) -> Iterator[Problem]:
    text, knob = _typed_text(line), line.knob
    if text is None or not knob or (knob.minimum is None and knob.maximum is None):
        return
    try:
        number = _READERS[knob.kind][1](text, line.host.version)
    except (typed.Invalid, typed.Undecidable):
        return  # invalid-value reports both
    if typed.out_of_range(number, knob.minimum, knob.maximum):
        low = knob.minimum is not None and number < knob.minimum
        bound = f"at least {knob.minimum:.15g}" if low else f"at most {knob.maximum:.15g}"
        consequence, severity = _consequence(line)
        yield Problem(
            f"{consequence} when it reads {line.name}, which is {number} and must be {bound}",
            at(line.assignment),
            remedy=f"make it {bound}"
            + (f", or delete the line for the default, {knob.default}" if knob.default else ""),
            severity=severity,
        )
