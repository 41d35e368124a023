"""Turns a slip in one line's text into a problem, as grave as what it does to the knobs that are made from the line."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from condor_lint.catalog import Kind
from condor_lint.checks.lines import Line
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.shared.damage import Damage, damage_of, in_force, is_advertised, parts
from condor_lint.findings import Fix, Location, Severity
from condor_lint.language.records import State
from condor_lint.language.unexpanded import family_of

# Were an escaped quote a start, each one in an unclosed string would be followed to the end of the line.
STRING_LITERAL = r'(?<!\\)"(?:[^"\\\n]|\\.)*"'

_FOR_A_PROGRAM = re.compile(r"(?:^|_)(?:ARGS|ARGUMENTS|ENV|ENVIRONMENT|CMD|COMMAND|OPTIONS|OPTS)(?:_|$)|REGEX|MAPDATA")
_PROSE = re.compile(r"(?:^|_)(?:NAME|MESSAGE|DESCRIPTION|SUBJECT|SIGNATURE|REASON|MSG|TEXT|COMMENT)$")


class Slip(NamedTuple):
    cause: str
    remedy: str = ""
    fix: Fix | None = None  # it becomes safe where the line is fatal as it stands
    alone: Severity | None = Severity.WARNING  # where no value is refused; None if only a refusal shows it for a slip
    in_string: bool = False  # it stands between quotes, where it changes a value but cannot make it unreadable


def is_expanded_later(line: Line) -> bool:
    """Transforms, routes and submit templates are read with param_unexpanded, and have macros of their own."""
    return bool(family_of(line.name))


def is_for_a_program(line: Line) -> bool:
    """Arguments, environments and patterns, in which any character may be meant."""
    return _FOR_A_PROGRAM.search(line.name) is not None


def is_prose(line: Line) -> bool:
    return _PROSE.search(line.name) is not None


def is_read(line: Line) -> bool:
    return bool(line.knob) or line.name in line.daemon.configuration.mentioned or is_advertised(line)


def with_consequence(culprit: Line, cause: str) -> str:
    """It depends on the culprit alone, so that all the knobs which a macro spoils give one finding."""
    damage = damage_of(culprit)
    return f"{damage.consequence}: {cause}" if damage else cause


def places(culprit: Line, user: Line, damage: Damage | None) -> tuple[Location, ...]:
    if damage is None or user.assignment == culprit.assignment:
        return (at(culprit.assignment),)
    return at(culprit.assignment), at(user.assignment, damage.consequence)


def slips_in(line: Line, suspect: re.Pattern[str], find: Callable[[Line], Slip | None]) -> Iterator[Problem]:
    """The line's own slip, and those of its macros if its value is refused. `find` sees only suspect text."""
    for part in parts(line.value) if line.wins else (line.assignment,):
        if not suspect.search(part.written) or not in_force(line):
            continue
        own = part == line.assignment
        culprit = line if own else Line(line.host, part)
        slip = find(culprit)
        if slip is None:
            continue
        damage = None if slip.in_string else damage_of(line)
        severity = damage.severity if damage else _severity_alone(line, slip) if own else None
        if severity:
            yield Problem(
                slip.cause if slip.in_string else with_consequence(culprit, slip.cause),
                *places(culprit, line, damage),
                remedy=slip.remedy,
                severity=severity,
                fix=slip.fix and slip.fix._replace(safe=bool(damage and damage.fatal)),
            )


def _severity_alone(line: Line, slip: Slip) -> Severity | None:
    accepted = line.knob and line.knob.kind is not Kind.STRING and line.value.state is not State.UNKNOWN
    if (accepted and not slip.in_string) or slip.alone is None:
        return None
    return slip.alone if is_read(line) else Severity.NOTE
