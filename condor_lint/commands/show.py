"""What is the value of a knob, on each host, for the daemon that reads it?"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from condor_lint.findings import NotChecked, UsageError
from condor_lint.language.records import Value
from condor_lint.pool import Extent, Host, Pool
from condor_lint.pool.readers import configurations, effective, gaps_of, reader_of, subsystems_of
from condor_lint.spelling import nearest


@dataclass(frozen=True)
class Shown:
    host: Host
    subsystem: str
    value: Value


@dataclass(frozen=True)
class ShowResult:
    pool: Pool
    values: tuple[Shown, ...]
    not_checked: tuple[NotChecked, ...]


def show_knobs(pool: Pool, names: Sequence[str], subsystem: str | None, local_name: str | None) -> ShowResult:
    return ShowResult(pool, tuple(look_up(pool, names, subsystem, local_name)), unread(pool))


def knob_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_./]+", text):
        raise UsageError(f"{text!r} is not the name of a knob")
    return text.upper()


def look_up(pool: Pool, names: Sequence[str], subsystem: str | None, local_name: str | None) -> Iterator[Shown]:
    """With no names, every knob that the host's files set."""
    wanted = [knob_name(name) for name in names]
    if subsystem:
        _require_subsystem(pool, subsystem)
    # A role that is taken at its defaults has something to show once --set gives it a line.
    for host in (host for host in pool.hosts if host.extent is not Extent.DEFAULTS or host.recipe.steps):
        set_here = {line.name for configuration in configurations(host) for line in configuration.assignments}
        for name in wanted or sorted(set_here):
            daemon = host.daemon(subsystem, local_name) if subsystem else reader_of(host, name)
            if local_name and not subsystem:
                daemon = replace(daemon, local_name=local_name)
            yield Shown(host, daemon.subsystem, effective(daemon, name))


def _require_subsystem(pool: Pool, subsystem: str) -> None:
    """A slip would silently show the value without the daemon's own prefix."""
    known = {name for host in pool.hosts for name in (*host.catalog.subsystems, *subsystems_of(host))}
    if subsystem.upper() in known:
        return
    assignments = (line for host in pool.seen for line in host.master.configuration.assignments)
    if not any(line.name.startswith(f"{subsystem.upper()}.") for line in assignments):
        meant = nearest(subsystem, known)
        advice = f"did you mean {meant}?" if meant else "write one such as SCHEDD or STARTD"
        raise UsageError(f"--subsystem: {subsystem!r} is not a daemon; {advice}")


def unread(pool: Pool) -> tuple[NotChecked, ...]:
    """What HTCondor would read and condor-lint could not, and the lines at which HTCondor would stop."""
    stops = (
        NotChecked("a line at which HTCondor stops loading", problem.message, problem.origin.file, problem.origin.line)
        for host in pool.seen
        for configuration in configurations(host)
        for problem in configuration.problems
    )
    return tuple(dict.fromkeys((*gaps_of(pool), *stops)))
