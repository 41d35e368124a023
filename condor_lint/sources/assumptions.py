"""What was assumed about a pool, in a few plain sentences."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from condor_lint.catalog import DEFAULT_VERSION, catalog_for
from condor_lint.language.records import Gap
from condor_lint.pool import Extent, Host, Role, Source
from condor_lint.wording import first_few, listed

PACKAGED_CE = Gap("HTCondor-CE's packaged files", "they define policies and macros that a site's files build on")


def assumptions_about(hosts: Sequence[Host]) -> tuple[str, ...]:
    return (*_versions(hosts), *_groups(hosts), *_defaults(hosts), *_extents(hosts), *_reported(hosts))


def _versions(hosts: Sequence[Host]) -> Iterator[str]:
    if any(host.version_assumed for host in hosts):
        where = "" if all(host.version_assumed for host in hosts) else " where no version is stated"
        yield f"HTCondor {DEFAULT_VERSION} is assumed{where}; state yours with --condor-version or in condor-lint.toml."
    for version in sorted({host.version for host in hosts}):
        catalog = catalog_for(version)
        if catalog.is_later and catalog.knows_names:
            what = "defaults and templates" if catalog.knows_templates else "defaults"
            yield f"The {what} of {version} were learnt from that release; the rest is as in {catalog.release}."
        elif catalog.is_later:
            yield (
                f"HTCondor {version} is later than condor-lint knows, so it is checked as {catalog.newest_read}, and "
                "a name that is unknown may be new; `condor-lint learn` can read the release."
            )
        elif catalog.release != version:
            basis = ", which is from source only" if catalog.from_source_only else ""
            yield f"HTCondor {version} is checked with the catalog of {catalog.release}{basis}."
        elif catalog.from_source_only:
            yield f"The catalog of {version} is from source only: it was not compared with a released binary."


def _reported(hosts: Sequence[Host]) -> Iterator[str]:
    if saved := [host.name for host in hosts if host.source is Source.SAVED]:
        yield (
            f"{first_few(saved)}: saved output shows only the values in force for the program that printed it, "
            "so overridden lines, and branches that only another daemon takes, are not seen."
        )


def _groups(hosts: Sequence[Host]) -> Iterator[str]:
    groups = dict.fromkeys(host.group for host in hosts)
    if len(groups) > 1:
        yield f"The hosts are taken as {len(groups)} separate pools: {first_few(map(_group_name, groups))}."


def _group_name(group: str) -> str:
    return group or "the ungrouped hosts"


def _defaults(hosts: Sequence[Host]) -> Iterator[str]:
    if all(host.extent is Extent.DEFAULTS for host in hosts):
        yield "No configuration was found, so every role is taken at its defaults."
        return
    several = len({host.group for host in hosts}) > 1
    absent: dict[tuple[str, ...], list[str]] = {}
    for role in Role:
        groups = tuple(host.group for host in hosts if host.extent is Extent.DEFAULTS and role in host.roles)
        if groups:
            absent.setdefault(groups, []).append(role.value)
    if several and absent:
        parts = (f"{listed(roles)} for {first_few(map(_group_name, groups))}" for groups, roles in absent.items())
        yield f"Roles that no host has are taken at their defaults: {'; '.join(parts)}."
    elif absent:
        (roles,) = absent.values()
        taken = "that role is taken at its defaults" if len(roles) == 1 else "those roles are taken at their defaults"
        yield f"No {listed(roles, 'or')} host was found, so {taken}."


def _extents(hosts: Sequence[Host]) -> Iterator[str]:
    if bare := dict.fromkeys(host.name for host in hosts if host.extent is Extent.SITE_FILES):
        names = first_few(bare)
        yield f"No root file was found for {names}, so the files that HTCondor's packages install are not seen."
    if roleless := [host.name for host in hosts if not host.roles and host.extent is not Extent.FRAGMENT]:
        yield f"No role is stated for {first_few(roleless)}; state it with --submit, --central or --execute."
    if placed := [host.name for host in hosts if host.roles_assumed]:
        yield f"No role is stated for {placed[0]}, so every role is taken to read it."
    if fragments := [host.name for host in hosts if host.extent is Extent.FRAGMENT]:
        yield f"The host of {first_few(fragments)} cannot be told, so nothing that needs a whole host is checked there."
