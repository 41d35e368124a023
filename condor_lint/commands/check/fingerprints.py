"""Recognising a finding again after the files, or condor-lint itself, have changed.

Other programs store fingerprints, so what goes into one must never change: the rule, the file, and the knob and text of
the line to change. Line numbers, hosts, severity and the message stay out.
"""

from __future__ import annotations

import hashlib
import json
import os.path
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from condor_lint.findings import Finding, HostPath, Severity

NO_HOST = ""  # stands for the hosts of a finding that names none


def fingerprint(finding: Finding, root: str) -> str:
    """Equal for findings of one rule on equal lines of one file. `root` is the folder that files are relative to."""
    file = finding.file or ""
    if os.path.isabs(file) and not isinstance(file, HostPath):
        file = os.path.relpath(file, root)
    return hashlib.sha256(json.dumps([file, *subject(finding)]).encode()).hexdigest()[:32]


def fingerprints(findings: Sequence[Finding], root: str) -> tuple[str, ...]:
    """One for each finding and no two equal, as GitLab requires: from the top of the file, repeats end in -2, -3."""
    marks = [fingerprint(finding, root) for finding in findings]
    seen: Counter[str] = Counter()
    for index in sorted(range(len(findings)), key=lambda index: (findings[index].line or 0, findings[index].hosts)):
        seen[marks[index]] += 1
        if seen[marks[index]] > 1:
            marks[index] += f"-{seen[marks[index]]}"
    return tuple(marks)


def subject(finding: Finding) -> tuple[str, str, str]:
    """The rule, the knob and the statement, whatever the file, the spacing and the case."""
    if not finding.locations:
        return finding.rule, "", ""
    place = finding.locations[0]
    if place.file is None and place.role:
        return finding.rule, place.knob, place.role  # a default's text changes with the version
    return finding.rule, place.knob, "".join((place.concealed or place.statement).split()).upper()


@dataclass(frozen=True)
class Sighting:
    """A finding as it is matched. Every sighting has as many `keys`, the strictest first; None matches nothing."""

    keys: tuple[Hashable, ...]
    severity: Severity
    hosts: tuple[str, ...]


def unmatched(earlier: Sequence[Sighting], later: Sequence[Sighting]) -> tuple[list[set[str]], list[set[str]]]:
    """For each earlier sighting the hosts that it has left, and for each later one the hosts on which it is new.

    On each of its hosts, an earlier sighting accounts for one later sighting that is no more severe.
    """
    gone, new = ([set(each.hosts or (NO_HOST,)) for each in side] for side in (earlier, later))
    for level in range(len(later[0].keys) if later else 0):
        waiting: dict[tuple[Hashable, str], list[int]] = {}
        for index in _mildest_first(earlier):
            for host in gone[index]:
                waiting.setdefault((earlier[index].keys[level], host), []).append(index)
        for index in reversed(_mildest_first(later)):
            key, rank = later[index].keys[level], later[index].severity.rank
            for host in list(new[index]) if key is not None else ():
                candidates = waiting.get((key, host))
                if candidates and earlier[candidates[-1]].severity.rank >= rank:
                    gone[candidates.pop()].remove(host)
                    new[index].remove(host)
    return gone, new


def _mildest_first(sightings: Sequence[Sighting]) -> list[int]:
    """Taken from the end, this gives the worst first, and of equals the first in the file."""
    return sorted(range(len(sightings)), key=lambda index: (sightings[index].severity.rank, -index))
