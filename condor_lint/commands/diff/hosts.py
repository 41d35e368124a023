"""Which host of one pool is which host of another."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from condor_lint.pool import Host, Pool


@dataclass(frozen=True)
class HostChanges:
    """Without the stand-ins for absent roles."""

    kept: tuple[tuple[Host, Host], ...]  # before and after, the renamed ones included
    added: tuple[Host, ...]
    removed: tuple[Host, ...]

    @property
    def renamed(self) -> dict[str, str]:
        """The new name by the old."""
        return {old.name: new.name for old, new in self.kept if old.name != new.name}


def host_changes(before: Pool, after: Pool) -> HostChanges:
    """By name. Of the rest, a host was renamed if another has its roles and lines, or is the only one much like it."""
    removed, added = dict.fromkeys(before.seen), dict.fromkeys(after.seen)
    earlier: dict[Host, Host] = {}

    def pair(old: Host, new: Host) -> None:
        earlier[new] = old
        del removed[old], added[new]

    def alike(key: Callable[[Host], Hashable]) -> list[tuple[list[Host], list[Host]]]:
        groups: dict[Hashable, tuple[list[Host], list[Host]]] = {}
        for side, hosts in enumerate((removed, added)):
            for host in hosts:
                groups.setdefault(key(host), ([], []))[side].append(host)
        return list(groups.values())

    for key in (_full_name, _name, _content):
        for olds, news in alike(key):
            for old, new in zip(olds, news):
                pair(old, new)
    for olds, news in alike(lambda host: host.roles):
        if len(olds) == len(news) == 1 and _mostly_equal(_lines(olds[0]), _lines(news[0])):
            pair(olds[0], news[0])
    return HostChanges(tuple((earlier[new], new) for new in after.seen if new in earlier), tuple(added), tuple(removed))


def _full_name(host: Host) -> Hashable:
    return host.group, host.name


def _name(host: Host) -> Hashable:
    return host.name


def _content(host: Host) -> Hashable:
    return host.roles, _lines(host)


def _lines(host: Host) -> frozenset[tuple[str, str]]:
    return frozenset((line.name, line.written) for line in host.master.configuration.assignments)


def _mostly_equal(first: frozenset[tuple[str, str]], second: frozenset[tuple[str, str]]) -> bool:
    return 4 * len(first & second) >= len(first) + len(second)
