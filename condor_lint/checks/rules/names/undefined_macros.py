"""References to macros that nothing defines.

A launcher, the environment or a packaged file may define any macro, so an undefined one is an error only where
something else shows it for a mistake: a name very like it, or a release that had it built in.
"""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple

from condor_lint.catalog import RELEASES, Catalog, Kind, catalog_for
from condor_lint.checks.lines import Line, parsed, unseen
from condor_lint.checks.problems import Problem, at, point_at
from condor_lint.checks.registry import Results, check_line
from condor_lint.checks.shared.damage import Damage, damage_of, is_advertised, parts, runs_elsewhere, undefined_in
from condor_lint.checks.shared.empty_policies import empty_in_negotiator, empty_in_startd
from condor_lint.checks.shared.later_releases import may_be_new
from condor_lint.checks.shared.macro_texts import waits_for_a_job
from condor_lint.checks.shared.slips import is_expanded_later, is_read, places, with_consequence
from condor_lint.findings import Location, Severity
from condor_lint.language.evaluation.macros import mentions
from condor_lint.language.host_facts import DETECTED
from condor_lint.language.parsing.syntax import ParsedFile
from condor_lint.language.records import Assignment, Reference
from condor_lint.pool import Daemon, Extent, Host, Role, Unknown
from condor_lint.spelling import Speller, speller_of

_MOST_IN_ONE_VALUE = 50  # each is looked for in every line that the value is made of


class _Evidence(NamedTuple):
    """What shows that a reference is a mistake."""

    why: str
    remedy: str
    places: tuple[Location, ...] = ()
    by_version: bool = False


@cache
def _optional(catalog: Catalog) -> frozenset[str]:
    """The names that HTCondor's own templates refer to."""
    bodies = (template.body for group in catalog.templates.values() for template in group.values())
    return frozenset(name for body in bodies for name in mentions(body))


def _built_in_elsewhere(host: Host, name: str) -> _Evidence | None:
    history = host.catalog.history(name)
    if history is None or host.catalog.knob(name):
        return None
    gone = history.until is not None and history.until <= host.version
    for release in reversed(RELEASES):
        if (release < host.version) == gone and (default := catalog_for(release).defaults.get(name)):
            why = f"it is no longer built in from {history.until}" if gone else f"it is built in from {history.since}"
            return _Evidence(why, f"define it, or do without it; in {release} it is {default}", by_version=True)
    return None


def _siblings(first: str, second: str) -> bool:
    """Names that differ in a number or a one-letter word, as RACK_A and RACK_B do, are both meant."""
    numbered = r"[0-9]+|(?<![A-Z])[A-Z](?![A-Z])"
    return re.sub(numbered, "", first).strip("_") == re.sub(numbered, "", second).strip("_")


def _abbreviates(first: str, second: str) -> bool:
    """The same words in another order, or with one cut short."""
    ours, theirs = first.split("_"), second.split("_")
    if len(ours) != len(theirs) or len(ours) < 2:
        return False
    differing = [sorted(pair, key=len) for pair in zip(ours, theirs) if pair[0] != pair[1]]
    cut = len(differing) == 1 and len(differing[0][0]) >= 3 and differing[0][1].startswith(differing[0][0])
    return cut or sorted(ours) == sorted(theirs)


@lru_cache(maxsize=8)
def _defined(daemon: Daemon) -> tuple[dict[str, Assignment], Speller]:
    """The last assignment to each name, and every name that has a value."""
    latest = {each.name: each for each in daemon.configuration.assignments}
    built_in = (known for known, default in daemon.host.catalog.defaults.items() if default)
    return latest, speller_of(frozenset((*latest, *DETECTED, *built_in)))


def _near_name(line: Line, holder: Line, name: str) -> _Evidence | None:
    host = line.host
    if host.catalog.knob(name):
        return None
    latest, speller = _defined(line.daemon)
    similar = (each for each in speller.reordered(name) + speller.with_a_word_respelt(name) if _abbreviates(name, each))
    near = (*(each for _, each in speller.slips(name)), *sorted(similar))
    meant = next((each for each in near if each not in (name, line.name)), None)
    if meant is None or _siblings(name, meant):
        return None
    twin = latest.get(meant)
    if not twin and name.endswith(f"_{meant}"):
        return None  # the site's own counterpart of a built-in macro
    spelling = twin.spelling if twin else meant
    if meant == holder.assignment.name:
        return _Evidence("it is very like the name that the line extends", f"write $({spelling})")
    if twin and not twin.origin.use_template and not is_read(Line(host, twin)):
        why = f"{spelling}, which nothing uses, is very like it"
        return _Evidence(why, "give both the same name", (at(twin, "is never used"),))
    return _Evidence(f"{spelling} is very like it", f"write $({spelling})")


def _is_provided_for(line: Line, name: str) -> bool:
    """Whether the files test for the macro, or set it in a comment or in a branch that this host does not take."""
    files = (parsed(line.host, path) for path in line.daemon.configuration.files)
    return any(name in _provided_for(file) for file in files if file)


@lru_cache(maxsize=1024)
def _provided_for(file: ParsedFile) -> frozenset[str]:
    pattern = re.compile(r"(?i)^[#\s]{0,40}([\w./]+)\s*@?=|\bdefined\s+([\w./]+)")
    return frozenset((found[1] or found[2]).upper() for text in file.lines for found in pattern.finditer(text))


def _is_list_item(line: Line, reference: Reference) -> bool:
    if reference.span is None or (line.knob and line.knob.kind is not Kind.STRING):
        return False
    text, (start, end) = line.value.sketch, reference.span
    return not (text[:start][-1:] + text[end : end + 1]).strip(", \t\n")


def _without_evidence(line: Line, reference: Reference, damage: Damage | None) -> Severity | None:
    host, name = line.host, reference.name
    if damage:
        # invalid-expression names the empty macro itself.
        return Severity.WARNING if damage.value.name != line.name or _is_typed(line) else None
    if host.catalog.knob(name):
        return None  # a knob that is not set, such as FLOCK_FROM
    if host.catalog.history(name):
        return None if line.value.sketch.strip() else Severity.NOTE
    optional = name in _optional(host.catalog) or _is_list_item(line, reference) or _is_provided_for(line, name)
    return Severity.NOTE if optional or host.extent is not Extent.WHOLE else Severity.WARNING


def _is_typed(line: Line) -> bool:
    return line.knob is not None and line.knob.kind is not Kind.EXPRESSION


def _is_empty_policy(line: Line) -> bool:
    """Whether the line empties a policy, which has rules of its own that say what follows."""
    finders = {Role.CENTRAL: empty_in_negotiator, Role.EXECUTE: empty_in_startd}
    empties = (each for role, find in finders.items() if role in line.host.roles for each in find(line.host))
    with suppress(Unknown):
        return line.host.extent is not Extent.FRAGMENT and any(each.source.name == line.name for each in empties)
    return False


@check_line("undefined-macro")
def undefined_macro(line: Line) -> Results:
    if not line.wins or not (undefined := undefined_in(line.value)) or is_expanded_later(line):
        return
    host = line.host
    if runs_elsewhere(host, line.knob) if line.knob else not is_advertised(line):
        return
    if line.knob and waits_for_a_job(line):
        return  # a macro of a transform's whose name fits a family, as MEMORY_LIMIT does
    if not line.value.sketch.strip() and _is_empty_policy(line):
        return
    damage = damage_of(line)
    by_name = {reference.name: reference for reference in undefined}
    if len(by_name) > _MOST_IN_ONE_VALUE:
        yield Unknown(f"further undefined macros in {line.name}", f"only the first {_MOST_IN_ONE_VALUE} are examined")
    for name, reference in list(by_name.items())[:_MOST_IN_ONE_VALUE]:
        holder = next((part for part in parts(line.value) if name in mentions(part.written)), None)
        if holder is None:  # the name was put together from other macros, or stands in a line that a macro extends
            holder = reference.within or line.assignment
        if name.startswith(("MY.", "TARGET.")) or name == holder.name.rpartition(".")[2]:
            continue
        if holder.origin.use_template and name in _optional(host.catalog) and not damage:
            continue
        culprit = Line(host, holder)
        evidence = _built_in_elsewhere(host, name) or _near_name(line, culprit, name)
        if evidence:
            certain = not (evidence.by_version and host.version_assumed)
            severity: Severity | None = damage.severity if damage and certain else Severity.WARNING
        else:
            severity = _without_evidence(line, reference, damage)
        if severity is None:
            continue
        if doubt := unseen(host, f"whether {name} is defined"):
            if evidence or damage:
                yield doubt
            continue
        if not (host.catalog.knows_names or host.catalog.history(name) or (evidence and evidence.places)):
            yield may_be_new(f"the macro {name}", host.version)
            continue
        written = re.search(rf"(?i)\$\({re.escape(name)}\)", holder.written)
        shown = written[0] if written else f"$({name})"
        cause = f"{shown} in {holder.spelling} is not defined, so it expands to nothing"
        unproven = evidence is None
        evidence = evidence or _Evidence("", f"define it, or give it a fallback: {shown[:-1]}:value)")
        written_at, *used_at = places(culprit, line, damage)
        yield Problem(
            with_consequence(culprit, f"{cause}; {evidence.why}" if evidence.why else cause),
            point_at(written_at, shown),
            *used_at,
            *evidence.places,
            detail=f"{line.name} expands to: {line.value.sketch.strip()[:200] or 'nothing'}",
            remedy=evidence.remedy,
            severity=severity,
            by_version=evidence.by_version,
            missing=name,
            unproven=unproven,
        )
