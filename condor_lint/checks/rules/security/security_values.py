"""Security knobs whose words HTCondor does not know, or reads otherwise than they sound."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from condor_lint.checks.context import Run
from condor_lint.checks.edits import rewrite_value
from condor_lint.checks.lines import Line, unseen
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import Results, check_line, check_whole_pool
from condor_lint.checks.shared.later_releases import may_be_new
from condor_lint.findings import Edit, Fix, Severity
from condor_lint.language.lists import list_items
from condor_lint.language.records import UNKNOWN_PART, Assignment, State
from condor_lint.model.security import METHODS_SINCE, Feature, Level, Requirement, method_of, requirement_of
from condor_lint.pool import Extent
from condor_lint.spelling import edit_distance, nearest

_LEVELS = "|".join(level.value for level in Level)
_REQUIREMENT_KNOB = re.compile(rf"SEC_({_LEVELS})_({'|'.join(feature.value for feature in Feature)})")
_METHODS_KNOB = re.compile(rf"SEC_({_LEVELS})_AUTHENTICATION_METHODS")
_PLAIN_SYNONYMS = frozenset({"YES", "TRUE", "NO", "FALSE", "NONE"})
_FILLED_IN_LATER = re.compile(rf"(?i){UNKNOWN_PART}|[$@%{{<]")


@check_line("bad-security-requirement")
def bad_security_requirement(line: Line) -> Iterator[Problem]:
    if not _REQUIREMENT_KNOB.fullmatch(line.name) or not line.wins or not line.value.text:
        return
    text = line.value.text
    word = re.split(r"\s*#", text)[0].upper()
    if word in Requirement.__members__ or _FILLED_IN_LATER.match(text):
        return
    read = requirement_of(text)
    if read is None:
        meant = nearest(word.strip("\"'"), Requirement.__members__)
        yield Problem(
            f"a daemon exits as soon as it needs {line.name}: {text} is not REQUIRED, PREFERRED, OPTIONAL or NEVER",
            at(line.assignment),
            remedy=f"{line.assignment.spelling} = {meant}" if meant else "write one of the four words",
            fix=_rewritten(line, meant, safe=False) if meant else None,
        )
        return
    harmless = word in _PLAIN_SYNONYMS or read.name.startswith(word) or edit_distance(word, read.name, 2) <= 2
    yield Problem(
        f"{line.name} is read as {read.name}: only the first letter of {text} counts",
        at(line.assignment),
        remedy=f"list methods in {line.name}_METHODS"
        if list_items(word)[0] in METHODS_SINCE and line.name.endswith("AUTHENTICATION")
        else "write REQUIRED, PREFERRED, OPTIONAL or NEVER",
        severity=Severity.NOTE if harmless else Severity.WARNING,
        fix=_rewritten(line, read.name, safe=True) if harmless else None,
    )


def _rewritten(line: Line, value: str, *, safe: bool) -> Fix | None:
    return None if "$" in line.assignment.written else rewrite_value(line.host, line.assignment, value, safe=safe)


@dataclass(frozen=True)
class _Ignored:
    """The words of one line that are no method."""

    line: Line
    reasons: str
    alone: bool  # no method is left
    by_version: bool
    remedy: str
    fix: Fix | None


@check_whole_pool("unknown-authentication-method")
def unknown_authentication_method(run: Run) -> Results:
    """The lines of a file that have the same word wrong are one finding."""
    causes: dict[tuple[str | None, str], list[_Ignored]] = {}
    for assignment, hosts in run.loaders.items():
        if _METHODS_KNOB.search(assignment.name) and not assignment.origin.use_template:
            for line in (Line(host, assignment) for host in hosts if host.catalog.is_later):
                for word in _perhaps_new(line):
                    yield may_be_new(f"the authentication method {word}", line.host.version, _meant(line, word))
            for ignored in filter(None, (_ignored(Line(host, assignment)) for host in hosts)):
                causes.setdefault((assignment.origin.file, ignored.reasons), []).append(ignored)
    for cause in causes.values():
        cause.sort(key=lambda each: not each.alone)
        first, lines = cause[0], dict.fromkeys(each.line.assignment for each in cause)
        others = f" and of {len(lines) - 1} more in this file" if len(lines) > 1 else ""
        yield Problem(
            f"nobody can authenticate through {first.line.name}: {first.reasons}"
            if first.alone
            else f"HTCondor ignores part of {first.line.name}{others}: {first.reasons}",
            *map(at, lines),
            remedy=first.remedy + (", and likewise on the other lines" if others else ""),
            severity=None if first.alone else Severity.WARNING,
            by_version=first.by_version,
            hosts=list(dict.fromkeys(each.line.host for each in cause)),
            fix=_joined(cause),
        )


def _joined(cause: Sequence[_Ignored]) -> Fix | None:
    """The repairs of the lines that every host which reads them wants repaired alike."""
    wanted: dict[Assignment, set[tuple[Edit, ...]]] = {}
    for each in cause:
        wanted.setdefault(each.line.assignment, set()).add(each.fix.edits if each.fix else ())
    edits = tuple(sorted(edit for ways in wanted.values() if len(ways) == 1 for way in ways for edit in way))
    return Fix(edits, all(each.fix.safe for each in cause if each.fix)) if edits else None


def _perhaps_new(line: Line) -> list[str]:
    """The words that no known release has for a method, on a host whose release is later than those."""
    if not (line.host.catalog.is_later and line.wins):
        return []
    words = (word for word in list_items(line.value.sketch.partition("#")[0]) if re.fullmatch(r"\w+", word))
    return [word for word in words if word.upper() not in METHODS_SINCE and not method_of(word, line.host.version)]


def _ignored(line: Line) -> _Ignored | None:
    if not _METHODS_KNOB.fullmatch(line.name) or not line.wins:
        return None
    version = line.host.version
    listed = list_items(line.value.sketch.partition("#")[0])
    kept = [word for word in listed if method_of(word, version) or _FILLED_IN_LATER.search(word)] + _perhaps_new(line)
    inherited = {
        word
        for reference in line.value.references
        if reference.target and _METHODS_KNOB.fullmatch(reference.name) and reference.name != line.name
        for word in list_items(line.daemon.value(reference.name).sketch)
    }
    ignored = [word for word in dict.fromkeys(listed) if word not in kept and word not in inherited]
    if not ignored:
        return None
    open_ended = line.assignment.extends or any(each.state is State.UNDEFINED for each in line.value.references)
    alone = not kept and not (open_ended and (line.host.extent is not Extent.WHOLE or unseen(line.host, line.name)))
    meant = {word: _meant(line, word) for word in ignored}
    reasons = "; ".join(_why_ignored(word, meant[word]) for word in ignored)
    repaired = ", ".join(filter(None, (meant.get(word, word) for word in listed)))
    only_gsi = all(word.upper() == "GSI" for word in ignored)
    fixable = repaired and all(meant[word] or word.upper() == "GSI" for word in ignored)
    return _Ignored(
        line,
        reasons,
        alone,
        remedy=f"{line.assignment.spelling} = {repaired}"
        if fixable and "$" not in line.assignment.written
        else "list methods that this version has, such as IDTOKENS or SSL, and give the hosts credentials for them",
        by_version=any(word.upper() in METHODS_SINCE for word in ignored),
        fix=_rewritten(line, repaired, safe=only_gsi and not line.host.version_assumed)
        if fixable and "#" not in line.assignment.written
        else None,
    )


def _meant(line: Line, word: str) -> str | None:
    known = [name for name in METHODS_SINCE if method_of(name, line.host.version)]
    bare = word.strip("\"';").upper()
    if word.upper() in METHODS_SINCE:
        return None
    return bare if bare in known else nearest(bare, known)


def _why_ignored(word: str, meant: str | None) -> str:
    if word.upper() == "GSI":
        return "GSI was removed in 10.0"
    if word.upper() in METHODS_SINCE:
        return f"{word} needs {METHODS_SINCE[word.upper()]}"
    return f"{word} is no method" + (f" (did you mean {meant}?)" if meant else "")
