"""Whether a knob's value can be read at all, what happens if not, and which lines the value is made of."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cache
from itertools import count
from typing import NamedTuple

from condor_lint.catalog import Catalog, Kind, Knob, Version
from condor_lint.checks.lines import Line
from condor_lint.findings import Severity
from condor_lint.language import classad, typed
from condor_lint.language.evaluation.macros import mentions
from condor_lint.language.records import UNKNOWN_PART, Assignment, Reference, State, Value
from condor_lint.pool import Daemon, Host
from condor_lint.pool.readers import members, reader_of, subsystems_of


class Reader(NamedTuple):
    wanted: str
    read: Callable[[str, Version], float]


READERS = {
    Kind.INTEGER: Reader("an integer", typed.read_integer),
    Kind.LONG: Reader("an integer", typed.read_long),
    Kind.DOUBLE: Reader("a number", typed.read_double),
    Kind.BOOLEAN: Reader("true or false", typed.read_boolean),
}

# ResMgr::init_config_classad passes these to configInsert, which exits on a syntax error.
_STARTD_POLICY = re.compile(
    "START|SUSPEND|CONTINUE|PREEMPT|KILL|WANT_(SUSPEND|VACATE|HOLD)|CLAIM_WORKLIFE|MAXJOBRETIREMENTTIME"
    "|MACHINEMAXVACATETIME"
)
_ADVERTISERS = ("STARTD", "SCHEDD", "MASTER", "COLLECTOR", "NEGOTIATOR", "SUBMIT")
_TEXT_FUNCTION = re.compile(r"\$(?!INT\(|REAL\(|RANDOM_INTEGER\()[A-Z][A-Za-z_]*\(")
_NOT_AN_EXPRESSION = "is not a ClassAd expression"


class Damage(NamedTuple):
    """A value that its reader refuses."""

    consequence: str
    severity: Severity
    fatal: bool  # the reader exits, so no working pool depends on the value
    cause: str
    value: Value
    suggestion: str | None = None


def parts(value: Value) -> list[Assignment]:
    """The assignments whose text is in a value: the winner, the earlier ones that it extends, and its macros."""
    found = [value.assignment] if value.assignment else []
    for earlier in reversed(value.overridden):
        if not (found and found[-1].extends):
            break
        if earlier.name == found[-1].name:
            found.append(earlier)
    return list(dict.fromkeys((*found, *(reference.target for reference in value.references if reference.target))))


def in_force(line: Line) -> bool:
    return line.wins or line.assignment in parts(line.value)


def is_advertised(line: Line) -> bool:
    lists = (f"{daemon}_{suffix}" for daemon in _ADVERTISERS for suffix in ("ATTRS", "EXPRS"))
    return any(line.name in members(line.host, name) for name in lists)


def runs_elsewhere(host: Host, knob: Knob) -> bool:
    return bool(host.roles_known and knob.readers and knob.readers.isdisjoint(subsystems_of(host)))


def undefined_in(value: Value) -> list[Reference]:
    """The references in the site's text that found neither an assignment, even an empty one, nor a fallback."""
    return [
        reference
        for reference in value.references
        if reference.state is State.UNDEFINED and reference.within and not (reference.target or reference.has_fallback)
    ]


def plausible_text(value: Value) -> str | None:
    """The text, with a likely number for each part that is unknown but surely a number. None if another part is."""
    if value.state is not State.UNKNOWN:
        return value.text or ""
    if value.fault or value.raw == UNKNOWN_PART:
        return None
    if any(part.doubt or _TEXT_FUNCTION.search(part.raw) for part in parts(value)):
        return None
    built_in = [each.name for each in value.references if each.state is State.UNKNOWN and not each.target]
    if not built_in and not any("$RANDOM_INTEGER(" in part.raw.upper() for part in parts(value)):
        return None
    if not all(name.startswith(("DETECTED_", "NUM_CPUS")) for name in built_in):
        return None
    numbers = count(64)
    return re.sub(UNKNOWN_PART, lambda _: str(next(numbers)), value.sketch)


def exit_of(daemon: Daemon, knob: Knob) -> tuple[str, Severity]:
    if not knob.readers:
        return "a daemon exits", Severity.ERROR
    reader = daemon.subsystem
    name = {"SUBMIT": "condor_submit", "TOOL": "a command-line tool"}.get(reader, f"the {reader.lower()}")
    if daemon.host.roles_known and reader not in subsystems_of(daemon.host):
        return f"{name}, wherever it runs with this file, exits", Severity.WARNING
    return f"{name} exits", Severity.ERROR


def damage_of(line: Line) -> Damage | None:
    """What is certain to go wrong when the line's knob is read, or a knob whose default is made from it."""
    return type_damage(line) or _expression_damage(line)


def type_damage(line: Line) -> Damage | None:
    if line.knob and (damage := _refused(line.daemon, line.knob, line.value)):
        return damage
    for name in _typed_defaults(line.host.catalog).get(line.name, ()):
        daemon, knob = reader_of(line.host, name), line.host.catalog.knob(name)
        value = daemon.value(name)
        if knob and not value.assignment and line.assignment in parts(value):
            damage = _refused(daemon, knob, value)
            if damage:
                return damage
    return None


@cache
def _typed_defaults(catalog: Catalog) -> Mapping[str, list[str]]:
    """For each macro, the typed knobs whose built-in default names it."""
    users: dict[str, list[str]] = {}
    for name, default in catalog.defaults.items():
        if "$" in default and (knob := catalog.knob(name)) and knob.kind in READERS:
            for macro in mentions(default):
                users.setdefault(macro, []).append(name)
    return users


def _refused(daemon: Daemon, knob: Knob, value: Value) -> Damage | None:
    text = plausible_text(value) if knob.kind in READERS else None
    if not text or not text.strip():
        return None
    wanted, read = READERS[knob.kind]
    try:
        read(text, daemon.host.version)
    except typed.Undecidable:
        return None
    except typed.Invalid as invalid:
        exits, severity = exit_of(daemon, knob)
        suggestion = invalid.suggestion if value.text else None
        consequence = f"{exits} when it reads {value.name}, which must be {wanted}"
        return Damage(consequence, severity, True, str(invalid), value, suggestion)
    return None


def _expression_damage(line: Line) -> Damage | None:
    text = plausible_text(line.value)
    if not text or not text.strip() or not (line.knob.kind is Kind.EXPRESSION if line.knob else is_advertised(line)):
        return None
    try:
        classad.parse(text, line.host.version)
    except classad.Undecidable:
        return None
    except classad.ParseError as error:
        if not line.knob:
            consequence = f"{line.assignment.spelling} {_NOT_AN_EXPRESSION}, so it is left out of the ad"
            return Damage(consequence, Severity.ERROR, False, str(error), line.value)
        fatal = bool(_STARTD_POLICY.fullmatch(line.name))
        consequence = f"{line.name} {_NOT_AN_EXPRESSION}, so HTCondor cannot apply it"
        return Damage(consequence, Severity.ERROR, fatal, str(error), line.value)
    return None
