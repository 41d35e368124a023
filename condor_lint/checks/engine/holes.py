"""Keeps the holes of a template from causing findings, and shows a finding in the words of the file that is edited."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace

from condor_lint.checks.problems import Problem, origin_of
from condor_lint.findings import Location
from condor_lint.language.document import Excerpt
from condor_lint.language.records import UNKNOWN_PART
from condor_lint.pool import Unknown

# These try what a hole could hold before they report anything.
_ALLOW_FOR_HOLES = frozenset({"invalid-expression", "error-in-untaken-branch"})
_SHOWN = "..."


def allowing_for_holes(rule_id: str, result: Problem | Unknown) -> Problem | Unknown:
    """A problem that quotes a hole, or points at one, is about text that nobody has seen."""
    if not isinstance(result, Problem):
        return result
    holed = [(place, why) for place in result.places if (why := origin_of(place).hole)]
    if not holed:
        return result
    place, why = holed[0]
    at_hole = place.fault and UNKNOWN_PART in place.statement[place.fault[0] : place.fault[1]]
    if rule_id not in _ALLOW_FOR_HOLES and (at_hole or UNKNOWN_PART in result.message.lower()):
        return Unknown(place.knob or "a line of a template", why)
    problem = copy(result)
    problem.message, problem.detail = (text.replace(UNKNOWN_PART, _SHOWN) for text in (result.message, result.detail))
    problem.remedy = result.remedy.replace(UNKNOWN_PART, _SHOWN)
    return problem


def as_written(place: Location) -> Location:
    """The place with the template's own text for each hole in its statement."""
    excerpt = origin_of(place).excerpt
    if excerpt is None or UNKNOWN_PART not in place.statement:
        return place
    statement, fault, passed = place.statement, place.fault, 0
    for tag in _tags(excerpt):
        if (start := statement.find(UNKNOWN_PART, passed)) < 0:
            break
        statement, passed = statement[:start] + tag + statement[start + len(UNKNOWN_PART) :], start + len(tag)
        if fault:
            first, last = (edge + len(tag) - len(UNKNOWN_PART) if edge > start else edge for edge in fault)
            fault = (first, last)
    return replace(place, statement=statement, fault=fault)


def _tags(excerpt: Excerpt) -> Iterator[str]:
    for piece in excerpt.slices:
        if piece.hole:
            tag = " ".join(excerpt.document.source[piece.start : piece.end].decode(errors="replace").split())
            yield from [tag if 0 < len(tag) <= 80 else _SHOWN] * piece.text.count(UNKNOWN_PART.encode())


def definitions_behind(places: Sequence[Location]) -> Iterator[Location]:
    """The lines of the variables that filled these places, since a value is changed there."""
    for place in places:
        excerpt = origin_of(place).excerpt
        for piece in excerpt.slices if excerpt else ():
            if excerpt and not piece.hole and _is_concerned(place, excerpt, piece.text):
                for each in piece.definitions:
                    value = piece.text.decode(errors="replace").strip().partition("\n")[0]
                    label = "the variable that it comes from"
                    yield Location(each.file, each.line, None, label, f"{each.name}: {value}", column=each.column)


def _is_concerned(place: Location, excerpt: Excerpt, text: bytes) -> bool:
    """A fault in the name of a knob has nothing to do with the variable in its value."""
    if place.fault is None or place.fault[1] > place.statement.find("="):
        return True
    return not excerpt.data.partition(b"=")[2].count(text) or b"=" in text
