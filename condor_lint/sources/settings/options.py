"""The source options of the command line, parsed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from condor_lint.catalog import Version, VersionError, parse_version
from condor_lint.findings import UsageError
from condor_lint.language.recipe import Facts
from condor_lint.pool import Role

Pairs = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Stated:
    """What the user says of a pool, a role or a host."""

    version: Version | None = None
    detected: Pairs = ()
    environment: Pairs = ()
    commands: Pairs = ()
    sysctl: Pairs = ()
    system_files: tuple[str, ...] = ()  # unit files and sysctl files, or folders of them

    @property
    def facts(self) -> Facts:
        return Facts(self.detected, self.environment, commands=self.commands)

    def then(self, later: Stated) -> Stated:
        """Both together, with the later one winning."""
        return Stated(
            later.version or self.version,
            _merged(self.detected, later.detected),
            _merged(self.environment, later.environment),
            _merged(self.commands, later.commands),
            _merged(self.sysctl, later.sysctl),
            self.system_files + later.system_files,
        )


def _merged(earlier: Pairs, later: Pairs) -> Pairs:
    return tuple(dict(earlier + later).items())


@dataclass(frozen=True)
class WhatIf:
    role: Role
    line: str


def _role(text: str, option: str) -> Role:
    try:
        return Role(text.strip().lower())
    except ValueError:
        raise UsageError(f"{option}: {text!r} is not a role; write submit, central or execute") from None


def parse_versions(texts: Iterable[str]) -> dict[Role | None, Version]:
    """The version of each role; under None, that of the whole pool."""
    versions: dict[Role | None, Version] = {}
    for text in texts:
        role, equals, number = text.rpartition("=")
        try:
            versions[_role(role, f"--condor-version {text}") if equals else None] = parse_version(number)
        except VersionError as error:
            raise UsageError(f"--condor-version: {error}") from None
    return versions


def parse_what_if(text: str) -> WhatIf:
    match = re.fullmatch(r"([^:=]*):\s*([A-Za-z_][\w.]*)\s*=(.*)", text, re.ASCII)
    if match is None:
        raise UsageError(f"--set {text!r}: write ROLE:KNOB=VALUE on one line, such as execute:UPDATE_INTERVAL=60")
    return WhatIf(_role(match[1], f"--set {text}"), f"{match[2]} = {match[3].strip()}")


def parse_facts(texts: Iterable[str]) -> Stated:
    stated = Stated()
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if equals and re.fullmatch(r"(?i:env)\.\w+", key):
            fact = Stated(environment=((key[len("env.") :], value),))
        elif equals and re.fullmatch(r"(net|fs|kernel|vm|user)(\.[\w-]+)+", key):
            fact = Stated(sysctl=((key, value),))
        elif equals and re.fullmatch(r"[A-Za-z_]\w*", key):
            fact = Stated(detected=((key.upper(), value),))
        else:
            raise UsageError(
                f"--fact {text!r}: write KEY=VALUE, such as DETECTED_MEMORY=64000, env.POOL=test "
                "or net.ipv4.tcp_retries2=8"
            )
        stated = stated.then(fact)
    return stated


@dataclass(frozen=True)
class TemplateInputs:
    """What the `[templates]` table of condor-lint.toml supplies. Paths are absolute."""

    variables: Mapping[str, Any] = field(default_factory=dict)  # they outrank every variable of the repository
    inventories: tuple[str, ...] = ()  # Ansible's, in place of those that would be found
    values_files: tuple[str, ...] = ()  # Helm's, applied in order over a chart's values.yaml
