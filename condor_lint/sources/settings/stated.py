"""Which version and facts apply to a host, of all that the command line and condor-lint.toml state."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from condor_lint.catalog import Version
from condor_lint.findings import UsageError
from condor_lint.pool import Role
from condor_lint.sources.settings.options import Stated
from condor_lint.sources.settings.reading import Settings
from condor_lint.wording import first_few


@dataclass(frozen=True)
class Statements:
    """Everything that the user stated about versions and facts. The command line wins over condor-lint.toml."""

    settings: Settings
    versions: Mapping[Role | None, Version]
    facts: Stated

    def about(self, name: str, roles: frozenset[Role], own: Stated | None = None) -> Stated:
        ordered = [role for role in Role if role in roles]
        stated = self.settings.stated
        for role in ordered:
            stated = stated.then(self.settings.by_role.get(role, Stated()))
        stated = stated.then(own or Stated()).then(self.facts)
        version = (
            _agreed(name, [self.versions.get(role) for role in ordered])
            or self.versions.get(None)
            or (own.version if own else None)
            or _agreed(name, [self.settings.by_role.get(role, Stated()).version for role in ordered])
            or self.settings.stated.version
        )
        return replace(stated, version=version)


def _agreed(name: str, versions: Sequence[Version | None]) -> Version | None:
    stated = sorted(set(filter(None, versions)))
    if len(stated) > 1:
        raise UsageError(f"{name} is one host, but its roles are given the versions {first_few(map(str, stated))}")
    return stated[0] if stated else None
