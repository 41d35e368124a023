"""The rule files: one TOML file per rule feeds `explain`, the reference page, the reports and the tests."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from condor_lint.catalog import Version
from condor_lint.checks.registry import Check
from condor_lint.findings import Severity, UsageError
from condor_lint.pool import Role, RulePolicy


@dataclass(frozen=True)
class Example:
    """A small repository, as relative path and content."""

    files: tuple[tuple[str, str], ...]
    version: str | None = None
    to: str | None = None  # the target, for a rule of `upgrade`


@dataclass(frozen=True)
class Rule:
    id: str
    summary: str
    severity: Severity  # the highest that its findings take
    explanation: str
    remedy: str
    evidence: str = ""
    command: str = "check"  # "upgrade" for a rule that compares two versions
    roles: tuple[Role, ...] = ()  # empty for every role
    since: Version | None = None
    until: Version | None = None  # the first release to which it no longer applies
    mode: str | None = None
    supersedes: tuple[str, ...] = ()
    gives_way_to: tuple[str, ...] = ()  # its check keeps quiet where these rules speak
    bad: tuple[Example, ...] = ()
    good: tuple[Example, ...] = ()

    def applies_to(self, version: Version) -> bool:
        return (self.since is None or version >= self.since) and (self.until is None or version < self.until)


@dataclass(frozen=True)
class RuleBook:
    """The rules of one run: the built-in ones, and the site's own with their checks."""

    site_rules: tuple[Rule, ...] = ()
    site_checks: tuple[Check, ...] = ()

    @property
    def ids(self) -> tuple[str, ...]:
        return (*rule_ids(), *(each.id for each in self.site_rules))

    def rule(self, rule_id: str) -> Rule:
        """Raises UsageError, with a suggestion."""
        for each in self.site_rules:
            if each.id == rule_id:
                return each
        if rule_id not in rule_ids():
            require_known(rule_id, self.ids)
        return rule(rule_id)


BUILT_IN = RuleBook()


def rule_book(policy: RulePolicy, paths: Sequence[str] = ()) -> RuleBook:
    """With the rules that condor-lint.toml names, and those under the paths. Raises UsageError."""
    files = policy.rule_files
    if not files and not paths:
        return BUILT_IN
    from condor_lint.checks.site.loading import load_book
    from condor_lint.sources.settings.rule_files import named_rule_files

    return load_book((*files, *(file for path in paths for file in named_rule_files(path))))


# In an example, this stands for what `--collector` reads: each `# DAEMON on MACHINE at ADDRESS` and its values.
RUNNING_POOL = "the running pool"
_ROLE_TEMPLATES = {"submit": "Submit", "central": "CentralManager", "execute": "Execute"}


@cache
def _folder() -> str:
    """An installed package holds the files; a checkout keeps them in `rules/` beside the package."""
    package = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    installed = os.path.join(package, "rule_files")
    return installed if os.path.isdir(installed) else os.path.join(os.path.dirname(package), "rules")


@cache
def rule_ids() -> tuple[str, ...]:
    return tuple(sorted(name.removesuffix(".toml") for name in os.listdir(_folder()) if name.endswith(".toml")))


@cache
def rule(rule_id: str) -> Rule:
    """Read on demand: a quiet run needs none."""
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    require_known(rule_id, rule_ids())
    with open(os.path.join(_folder(), f"{rule_id}.toml"), "rb") as file:
        return rule_from_table(rule_id, tomllib.load(file))


def require_known(rule_id: str, known: tuple[str, ...]) -> None:
    if rule_id not in known:
        from difflib import get_close_matches

        near = get_close_matches(rule_id, known, n=1)
        hint = f"did you mean {near[0]}?" if near else "`condor-lint explain` lists them"
        raise UsageError(f"there is no rule {rule_id!r}; {hint}")


def rule_from_table(rule_id: str, table: dict[str, Any]) -> Rule:
    return Rule(
        id=rule_id,
        summary=table["summary"],
        severity=Severity(table["severity"]),
        explanation=table["explanation"].strip(),
        remedy=table["remedy"].strip(),
        evidence=table.get("evidence", "").strip(),
        command=table.get("command", "check"),
        roles=tuple(Role(name) for name in table.get("roles", ())),
        since=_release(table.get("since")),
        until=_release(table.get("until")),
        mode=table.get("mode"),
        supersedes=tuple(table.get("supersedes", ())),
        gives_way_to=tuple(table.get("gives_way_to", ())),
        bad=tuple(_example(entry) for entry in table.get("bad", ())),
        good=tuple(_example(entry) for entry in table.get("good", ())),
    )


def _release(text: str | None) -> Version | None:
    return Version(*map(int, text.split("."))) if text else None


def _example(table: dict[str, Any]) -> Example:
    """The key `submit`, `central` or `execute` is short for the root file of a host of that role."""
    files = {
        f"{role}/condor_config": f"use ROLE : {template}\n{table[role].rstrip()}\n"
        for role, template in _ROLE_TEMPLATES.items()
        if role in table
    }
    running = {RUNNING_POOL: table["running"]} if "running" in table else {}
    return Example(tuple({**files, **table.get("files", {}), **running}.items()), table.get("version"), table.get("to"))
