"""A rule as its TOML file states it, whether it is built in or the site's own."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from condor_lint.catalog import Version
from condor_lint.findings import Severity
from condor_lint.pool import Role

# In an example, this stands for what `--collector` reads: each `# DAEMON on MACHINE at ADDRESS` and its values.
RUNNING_POOL = "the running pool"
_ROLE_TEMPLATES = {"submit": "Submit", "central": "CentralManager", "execute": "Execute"}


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
    supersedes: tuple[str, ...] = ()  # see engine/superseding.py
    bad: tuple[Example, ...] = ()
    good: tuple[Example, ...] = ()

    def applies_to(self, version: Version) -> bool:
        return (self.since is None or version >= self.since) and (self.until is None or version < self.until)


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
