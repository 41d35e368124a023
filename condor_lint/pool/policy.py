"""What a site asks for in condor-lint.toml: its goals, and how rules apply."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from condor_lint.findings import Severity

RuleFiles = tuple[tuple[str, bytes], ...]  # path and content


@dataclass(frozen=True)
class Goals:
    """What the site wants of its pool. A goal that is missed is an error."""

    survive: tuple[tuple[str, int], ...] = ()  # scenario name and seconds
    running_jobs: int | None = None
    execute_hosts: int | None = None
    job_run_time: int | None = None


@dataclass(frozen=True)
class IgnoredPaths:
    covers: Callable[[str], bool]
    rule_ids: frozenset[str]  # "*" for all


@dataclass(frozen=True)
class RulePolicy:
    """What the site has said about rules in condor-lint.toml."""

    severities: tuple[tuple[str, Severity | None], ...] = ()  # None turns the rule off
    ignores: tuple[IgnoredPaths, ...] = ()
    rule_files: RuleFiles = ()  # the site's own rules travel with its pool, so that whatever checks it knows them
    baseline: str | None = None  # the absolute path of the file of accepted findings
    root: str = ""  # the top of the tree, to which a baseline's names of files are relative
    show_secrets: bool = False
