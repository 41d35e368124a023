"""Which daemons a host runs, which of them reads a knob, and what it finds."""

from __future__ import annotations

import os.path
from dataclasses import replace
from functools import lru_cache

from condor_lint.catalog import Knob
from condor_lint.findings import NotChecked
from condor_lint.language.configuration import Configuration
from condor_lint.language.lists import list_items
from condor_lint.language.records import UNKNOWN_PART, State, Value
from condor_lint.language.unexpanded import as_stored
from condor_lint.pool import ROLE_OF_DAEMON, Daemon, Host, Pool

_SUBMIT_LIBRARY = frozenset({"SUBMIT", "SCHEDD", "DAGMAN"})


def listed(host: Host, name: str) -> list[str]:
    """The members of a list knob that can be seen, in upper case."""
    return list_items(reader_of(host, name).value(name).sketch.upper())


@lru_cache(maxsize=1024)
def members(host: Host, name: str) -> frozenset[str]:
    """As `listed`, for a question that is asked once for each line of a file."""
    return frozenset(listed(host, name))


@lru_cache(maxsize=64)
def subsystems_of(host: Host) -> tuple[str, ...]:
    """The subsystems that read this host's configuration: those of its roles, then the rest of DAEMON_LIST."""
    started = list_items(host.master.value("DAEMON_LIST").sketch.upper())
    of_roles = [subsystem for subsystem, role in ROLE_OF_DAEMON.items() if role in host.roles]
    return tuple(dict.fromkeys((*of_roles, *started, "MASTER", "TOOL")))


def split_prefix(host: Host, name: str) -> tuple[str | None, str]:
    """`SCHEDD.X` as ("SCHEDD", "X"). A dot inside a family's member, as in GROUP_QUOTA_a.b, is no prefix."""
    prefix, dot, rest = name.partition(".")
    if not dot:
        return None, name
    catalog = host.catalog
    if prefix in catalog.subsystems or catalog.knob(rest):
        return prefix, rest
    if any("." in member and not family.pattern.startswith("<>") for family, member in catalog.family_members(name)):
        return None, name
    return prefix, rest


def knob_of(host: Host, name: str) -> Knob | None:
    """The catalog's facts for an unprefixed name. A family's member counts only if its list names it."""
    knob = host.catalog.knob(name)
    if knob:
        return knob
    for family, member in host.catalog.family_members(name):
        if not family.listed_in or any(member in members(host, names) for names in family.listed_in):
            return Knob(name, family.kind, readers=family.readers)
    return None


def reader_of(host: Host, name: str) -> Daemon:
    """The daemon whose view of a knob matters: the one that its prefix names, else a reader that runs here."""
    prefix, bare = split_prefix(host, name.upper())
    if prefix in host.catalog.subsystems:
        return host.daemon(prefix)
    knob = host.catalog.knob(bare)
    of_families = (family.readers for family, _ in host.catalog.family_members(bare) if family.readers)
    readers = knob.readers if knob else next(of_families, None)
    if readers:
        candidates = [subsystem for subsystem in subsystems_of(host) if subsystem in readers]
        candidates = (
            candidates or [subsystem for subsystem in ROLE_OF_DAEMON if subsystem in readers] or sorted(readers)
        )
        # The schedd and DAGMan link condor_submit's code, but an ordinary job does not pass through their copies.
        chief = "SUBMIT" if readers == _SUBMIT_LIBRARY and "SUBMIT" in candidates else candidates[0]
        subsystem = next((named for named in candidates if bare.startswith(f"{named}_")), chief)
    else:
        subsystem = subsystems_of(host)[0]
    return host.daemon(subsystem, prefix)


def configurations(host: Host) -> tuple[Configuration, ...]:
    """The distinct readings of a host's files: one, unless a statement depends on the daemon."""
    first = host.master.configuration
    if not first.depends_on_daemon:
        return (first,)
    return (
        first,
        *(host.daemon(subsystem).configuration for subsystem in subsystems_of(host) if subsystem != "MASTER"),
    )


def gaps_of(pool: Pool) -> tuple[NotChecked, ...]:
    """Everything that HTCondor would read and condor-lint did not."""
    gaps = dict.fromkeys(pool.not_checked)
    for host in pool.seen:
        for configuration in configurations(host):
            for gap in configuration.gaps:
                where = (gap.origin.file, gap.origin.line) if gap.origin else (None, None)
                in_tree = os.path.isabs(gap.what) and (gap.origin is None or gap.origin.file == gap.what)
                what = os.path.relpath(gap.what) if in_tree else gap.what.replace(UNKNOWN_PART, "<unknown>")
                gaps[NotChecked(what, gap.why, *where)] = None
    return tuple(gaps)


def effective(daemon: Daemon, name: str) -> Value:
    """What the daemon has, where condor_config_val shows something else.

    An undefined knob has the default that is written in the daemon's code, and a transform is not yet expanded.
    """
    value = as_stored(daemon.value(name), daemon.value, daemon.host.version)
    if value.state is State.UNDEFINED and value.assignment is None and not split_prefix(daemon.host, name)[0]:
        knob = daemon.host.catalog.knob(name)
        if knob and knob.default and not knob.in_table:
            return replace(value, state=State.DEFAULT, text=knob.default, raw=knob.default)
    return value
