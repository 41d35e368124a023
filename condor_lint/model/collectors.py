"""Which collectors a host names, and whether two hosts name the same."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum

from condor_lint.language.lists import list_items
from condor_lint.language.records import UNKNOWN_PART
from condor_lint.pool import Host, Role

_ENTRY = re.compile(r"<?(?:\[(?P<six>[0-9a-fA-F:]+)\]|(?P<host>[\w.-]+))(?::(?P<port>\w+))?(?:\?[^>]*)?>?")
_PLACEHOLDER = re.compile(r"(?i:_|your|change-?me|replace|placeholder|insert|fixme|todo|xxx)|^[A-Z-]+$")
_LOOPBACK = re.compile(r"127(\.[0-9]+){3}|::1|localhost(\.localdomain)?")
_ENTRY_POINT_PORT = "9619"  # HTCondor-CE runs a collector of its own beside the batch system's


@dataclass(frozen=True)
class Collector:
    name: str | None  # lower case; None for a placeholder or an unknown value
    port: str | None = None

    @property
    def is_address(self) -> bool:
        return re.fullmatch(r"[0-9.]+|.*:.*", self.name or "") is not None

    @property
    def is_loopback(self) -> bool:
        return _LOOPBACK.fullmatch(self.name or "") is not None

    def same_host(self, other: Collector) -> bool | None:
        """None where the text cannot tell, as between a name and an address."""
        if not self.name or not other.name or self.is_loopback or other.is_loopback:
            return None
        if self.is_address != other.is_address:
            return None
        short, long = sorted((self.name, other.name), key=len)
        return short == long or (not self.is_address and long.startswith(f"{short}."))


def parse_collectors(text: str) -> tuple[Collector, ...]:
    return tuple(_collector(entry) for entry in list_items(text))


def _collector(entry: str) -> Collector:
    match = _ENTRY.fullmatch(entry)
    if match is None:
        return Collector(None)
    name = match["six"] or match["host"]
    unknown = UNKNOWN_PART in name or _PLACEHOLDER.search(name)
    return Collector(None if unknown else name.lower().rstrip("."), match["port"])


def reporter(host: Host) -> str:
    """The daemon whose view of COLLECTOR_HOST places the host in a pool."""
    by_role = ((Role.CENTRAL, "NEGOTIATOR"), (Role.EXECUTE, "STARTD"), (Role.SUBMIT, "SCHEDD"))
    return next((subsystem for role, subsystem in by_role if role in host.roles), "MASTER")


def collectors_of(host: Host) -> tuple[Collector, ...]:
    return parse_collectors(host.daemon(reporter(host)).value("COLLECTOR_HOST").sketch)


class Bond(Enum):
    SAME_POOL = "same-pool"
    LIKELY = "likely"  # they lie together, and nothing says otherwise
    APART = "apart"


def bond(first: Host, second: Host) -> Bond:
    """Whether two hosts of one group must talk to each other."""
    ours, theirs = collectors_of(first), collectors_of(second)
    if _is_entry_point(first, ours) != _is_entry_point(second, theirs):
        return Bond.APART
    verdicts = {one.same_host(other) for one in ours for other in theirs}
    if True in verdicts:
        return Bond.SAME_POOL
    alone = _may_be_alone(first, ours) or _may_be_alone(second, theirs)
    return Bond.APART if alone or verdicts == {False} else Bond.LIKELY


def _is_entry_point(host: Host, collectors: tuple[Collector, ...]) -> bool:
    return Role.CENTRAL in host.roles and any(each.port == _ENTRY_POINT_PORT for each in collectors)


def _may_be_alone(host: Host, collectors: tuple[Collector, ...]) -> bool:
    """A personal pool, or a host that looks for a collector on itself and runs none."""
    if Role.CENTRAL in host.roles:
        return host.roles == frozenset(Role)
    return bool(collectors) and all(each.is_loopback for each in collectors)
