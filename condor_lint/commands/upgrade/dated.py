"""Findings that know the release that brings them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

from condor_lint.catalog import Version
from condor_lint.checks.problems import Problem
from condor_lint.findings import Finding, Location
from condor_lint.language.records import UNKNOWN_PART, Value

_LONGEST_VALUE = 70


class DatedProblem(NamedTuple):
    rule_id: str
    release: Version
    problem: Problem


@dataclass(frozen=True)
class DatedFinding(Finding):
    release: Version | None = None


def dated(finding: Finding, release: Version) -> DatedFinding:
    """`upgrade` writes no file, so the finding offers no repair."""
    message = finding.message if str(release) in finding.message else f"{finding.message} (from {release})"
    return DatedFinding(**vars(replace(finding, message=message, fix=None)), release=release)


def shown(value: Value) -> str:
    return " ".join((value.text or value.sketch).replace(UNKNOWN_PART, "...").split()) or "nothing"


def brief(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 3]}..."


def default_place(knob: str, text: str | None, label: str) -> Location:
    return Location(None, None, None, label, f"{knob} = {text or ''}".rstrip(), "built-in default", knob)
