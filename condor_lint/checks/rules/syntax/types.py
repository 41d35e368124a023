"""Values that are not of the type, or not in the range, that the daemon requires."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from condor_lint.catalog import Kind, Version
from condor_lint.checks.edits import rewrite_value
from condor_lint.checks.lines import Line, unseen
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import check_line
from condor_lint.checks.shared.damage import (
    READERS,
    Damage,
    damage_of,
    exit_of,
    parts,
    plausible_text,
    type_damage,
    undefined_in,
)
from condor_lint.durations import spoken
from condor_lint.findings import Fix, Severity
from condor_lint.language import typed
from condor_lint.language.classad.dialect import SUFFIXES_UNTIL
from condor_lint.pool import Extent, Unknown

_IN_SECONDS = re.compile(
    r"(?<!_PER_)(?:INTERVAL|TIMEOUT|LIFETIME|DURATION|DELAY|TIME|PERIOD|WORKLIFE|HALFLIFE|SECONDS|_AGE"
    r"|BACKOFF_CEILING|BACKOFF_CONSTANT|NOCLAIM_SHUTDOWN)$"
)
_IN_MEGABYTES = re.compile(r"^(?:MEMORY|RESERVED_(?:MEMORY|DISK|SWAP))$|_MB$")
_WITH_UNIT = re.compile(r"(?<![0-9.])[0-9.]+ *[A-Za-z]+")
_SIZE = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?)([KMGT])", re.IGNORECASE)
_BOOLEAN_WORD = re.compile(r"yes|no|on|off|enabled?|disabled?", re.IGNORECASE)
_SLOT_TYPE_SWITCH = re.compile(r"SLOT_TYPE_[1-9][0-9]*_(?:PARTITIONABLE|BACKFILL|HIDDEN)")


def _suggestion(read: Callable[[str, Version], object], text: str) -> str | None:
    """What the text was plainly meant to be, as told by a version that refuses every suffix."""
    try:
        read(text, SUFFIXES_UNTIL)
    except typed.Invalid as invalid:
        return invalid.suggestion
    return None


def _rewritten(line: Line, value: str | None, *, safe: bool) -> Fix | None:
    """Only where the line itself holds the whole value."""
    direct = line.assignment.written == line.value.text
    return rewrite_value(line.host, line.assignment, value, safe=safe) if value and direct else None


def _fatal_on_every_version(line: Line) -> bool:
    return not (line.host.version_assumed and _SIZE.fullmatch(line.value.sketch))


def _meant(line: Line, damage: Damage) -> str | None:
    """A unit of time can be converted only for a knob that counts seconds."""
    has_unit = _WITH_UNIT.search(damage.value.sketch.partition("#")[0])
    return None if has_unit and not _IN_SECONDS.search(line.name) else damage.suggestion


def _require_decidable(line: Line) -> None:
    if not line.knob or line.knob.kind not in READERS or line.value.fault:
        return
    text = plausible_text(line.value)
    certain = text is not None
    if not certain and line.assignment.doubt:  # the type may be right whether or not the line is read
        text = plausible_text(line.daemon.configuration.expand(line.assignment.raw))
    if text is None:
        raise Unknown(line.name, line.value.why)
    try:
        if text.strip():
            READERS[line.knob.kind].read(text, line.host.version)
    except (typed.Invalid, typed.Undecidable) as error:
        raise Unknown(line.name, str(error) if certain else line.value.why) from None


@check_line("invalid-value")
def invalid_value(line: Line) -> Iterator[Problem]:
    if not line.wins:
        return
    damage = type_damage(line)
    if damage is None:
        _require_decidable(line)
    elif not undefined_in(damage.value):  # undefined-macro weighs whether something unseen may define it
        meant, value = _meant(line, damage), damage.value
        # It extends a value that is not there, and that a file which was not seen may give it.
        baseless = parts(value)[0].extends and not value.overridden and not line.host.catalog.defaults.get(value.name)
        if baseless and (doubt := unseen(line.host, f"whether {line.name} has an earlier value")):
            raise doubt
        label = "" if line.assignment.written == value.text else f"expands to {value.sketch}"
        yield Problem(
            f"{damage.consequence}: {damage.cause}",
            at(line.assignment, label if value.assignment else f"the default of {value.name} is {value.raw}"),
            *(at(part) for part in parts(value)),
            remedy=f"{line.assignment.spelling} = {meant}" if meant else "",
            severity=Severity.WARNING if baseless and line.host.extent is not Extent.WHOLE else damage.severity,
            by_version=bool(_SIZE.fullmatch(value.sketch)),
            fix=_rewritten(line, meant, safe=damage.fatal and _fatal_on_every_version(line))
            if value.text == line.value.text
            else None,
        )


@check_line("invalid-value")
def invalid_slot_type_switch(line: Line) -> Iterator[Problem]:
    """Resource.cpp: type_param_boolean takes what it cannot read for false, and logs nothing."""
    if not _SLOT_TYPE_SWITCH.fullmatch(line.name) or not line.wins or not line.value.text or undefined_in(line.value):
        return
    try:
        typed.read_boolean(line.value.text, line.host.version)
    except typed.Undecidable as undecidable:
        raise Unknown(line.name, str(undecidable)) from None
    except typed.Invalid as invalid:
        meant = invalid.suggestion
        harmless = (meant or "").lower() == "false"
        yield Problem(
            f"the startd silently takes {line.name} for false: {invalid}",
            *(at(part) for part in parts(line.value)),
            remedy=f"{line.assignment.spelling} = {meant}" if meant else "write True or False",
            severity=Severity.NOTE if harmless else Severity.WARNING,
            fix=_rewritten(line, meant, safe=harmless),
        )


@check_line("out-of-range")
def out_of_range(line: Line) -> Iterator[Problem]:
    knob = line.knob
    if not knob or knob.kind not in READERS or (knob.minimum is None and knob.maximum is None) or not line.wins:
        return
    if line.value.text is None:
        if line.value.why and not line.value.fault and plausible_text(line.value) is None:
            raise Unknown(line.name, line.value.why)
        return
    try:
        number = READERS[knob.kind].read(line.value.text, line.host.version)
    except (typed.Invalid, typed.Undecidable):
        return  # invalid-value reports both
    if typed.out_of_range(number, knob.minimum, knob.maximum) and not undefined_in(line.value):
        low = knob.minimum is not None and number < knob.minimum
        bound = f"at least {knob.minimum:.15g}" if low else f"at most {knob.maximum:.15g}"
        consequence, severity = exit_of(line.daemon, knob)
        yield Problem(
            f"{consequence} when it reads {line.name}, which is {number} and must be {bound}",
            at(line.assignment),
            remedy=f"make it {bound}"
            + (f", or delete the line for the default, {knob.default}" if knob.default else ""),
            severity=severity,
        )


@check_line("knob-takes-no-unit")
def knob_takes_no_unit(line: Line) -> Iterator[Problem]:
    """What invalid-value does not see: a suffix that a typed knob accepts, and a duration in an expression knob."""
    if not line.knob or line.knob.kind is Kind.STRING or not line.wins:
        return
    text = line.value.text or ""
    if not _WITH_UNIT.fullmatch(text) or type_damage(line):
        return
    in_seconds, damage, size = _IN_SECONDS.search(line.name), damage_of(line), _SIZE.fullmatch(text)
    meant = _suggestion(typed.read_integer, text) if in_seconds else None
    if damage and meant:
        message, severity = f"{damage.consequence}: it counts seconds, and takes no unit", damage.severity
    elif size and line.knob.kind in READERS and line.host.version < SUFFIXES_UNTIL:
        number = int(float(size[1]) * 1024 ** ("KMGT".index(size[2].upper()) + 1))
        unit = f" seconds ({spoken(number)})" if in_seconds else " MB" if _IN_MEGABYTES.search(line.name) else ""
        message = f"{line.name} is {number}{unit}: `{size[2]}` is a power of 1024, and is refused from {SUFFIXES_UNTIL}"
        severity = Severity.WARNING if unit else Severity.NOTE
    else:
        return
    yield Problem(
        message,
        *(at(part) for part in parts(line.value)),
        remedy=f"{line.assignment.spelling} = {meant}" if meant else "write the number without a suffix",
        severity=severity,
        by_version=bool(size),
        fix=_rewritten(line, meant, safe=bool(damage and damage.fatal) and _fatal_on_every_version(line)),
    )


@check_line("boolean-word")
def boolean_word(line: Line) -> Iterator[Problem]:
    if not line.knob or line.knob.kind is not Kind.EXPRESSION or not line.wins:
        return
    word = line.value.text or ""
    if _BOOLEAN_WORD.fullmatch(word) and (meant := _suggestion(typed.read_boolean, word)):
        yield Problem(
            f"{line.name} is undefined, not {meant}: in an expression, `{word}` is the name of an attribute",
            *(at(part) for part in parts(line.value)),
            remedy=f"{line.assignment.spelling} = {meant}",
            fix=_rewritten(line, meant, safe=False),
        )
