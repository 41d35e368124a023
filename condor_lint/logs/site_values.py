"""The site's own values of the settings that permit a failure mode."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from condor_lint.language.records import State
from condor_lint.logs.signatures import Mode
from condor_lint.pool import Extent, Pool, Role
from condor_lint.pool.readers import effective, reader_of


@dataclass(frozen=True)
class SiteValue:
    role: str
    knob: str
    state: State
    value: str | None
    file: str | None
    line: int | None
    source: str  # shown in place of the file when there is none


def site_values(mode: Mode, pool: Pool) -> tuple[SiteValue, ...]:
    """Hosts that agree on a value and its line give one entry."""
    return tuple(dict.fromkeys(value for role, knob in mode.knobs for value in _values(pool, role, knob)))


def _values(pool: Pool, role: str, knob: str) -> Iterator[SiteValue]:
    fragments = (host for host in pool.seen if host.extent is Extent.FRAGMENT)
    for host in (*pool.of(Role(role)), *fragments):
        value = effective(reader_of(host, knob), knob)
        if value.assignment:
            origin = value.assignment.origin
            yield SiteValue(role, knob, value.state, value.text, origin.file, origin.line, origin.label)
        elif host.extent is not Extent.FRAGMENT:
            source = "built-in default" if value.state is State.DEFAULT else ""
            yield SiteValue(role, knob, value.state, value.text, None, None, source)
