"""Tells apart hosts that evidently belong to different pools, so that they are never paired."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from condor_lint.language.lists import list_items
from condor_lint.pool import Role
from condor_lint.sources.classify import naming
from condor_lint.sources.discovery.drafts import Draft, Reader
from condor_lint.sources.tree.disk import lineage
from condor_lint.spelling import best_guess


@dataclass(frozen=True)
class _Member:
    path: str  # relative to the given folder
    roles: frozenset[Role]
    collectors: frozenset[str]

    @property
    def folders(self) -> list[str]:
        return list(lineage(self.path))


def groups_of(reader: Reader, drafts: Sequence[Draft], top: str) -> dict[str, str]:
    """The group of each draft below a given folder, by path. Where there is one pool, its group is ""."""
    members = {draft.path: _member(reader, draft, top) for draft in drafts}
    parts: dict[tuple[str, ...], list[_Member]] = {(): list(members.values())}
    tests: tuple[Callable[[Sequence[_Member]], Mapping[str, str]], ...] = (_by_environment, _by_folder, _by_collector)
    for test in tests:
        finer: dict[tuple[str, ...], list[_Member]] = {}
        for labels, part in parts.items():
            label_of = test(part)
            for member in part:
                finer.setdefault((*labels, label_of.get(member.path, "")), []).append(member)
        parts = finer
    group = {member.path: ", ".join(filter(None, labels)) for labels, part in parts.items() for member in part}
    return {path: group[member.path] if len(parts) > 1 else "" for path, member in members.items()}


def _member(reader: Reader, draft: Draft, top: str) -> _Member:
    path = draft.path[len(top) :].strip("/")
    if draft.fragment:
        return _Member(path, frozenset(), frozenset())
    value = reader.read(draft).configuration.lookup("COLLECTOR_HOST")
    names = {re.sub(r"(:[0-9]+)?(\?.*)?$", "", item) for item in list_items((value.text or "").lower())}
    return _Member(path, reader.roles(draft), frozenset(names - {"localhost", "127.0.0.1"}))


def _by_environment(members: Sequence[_Member]) -> dict[str, str]:
    """`production/` and `test/`."""
    return {
        member.path: "/".join(filter(naming.is_environment, os.path.dirname(member.path).split("/")))
        or "".join(filter(naming.is_environment, [os.path.basename(member.path)]))
        for member in members
    }


def _by_folder(members: Sequence[_Member]) -> dict[str, str]:
    """Folders that each hold a central manager and hosts for it to manage."""
    managed = {folder for member in members if member.roles - {Role.CENTRAL} for folder in member.folders[1:]}
    pools = {
        next((folder for folder in member.folders[1:] if folder in managed), "")
        for member in members
        if Role.CENTRAL in member.roles
    }
    complete = {
        folder
        for member in members
        if member.roles and Role.CENTRAL not in member.roles
        for folder in member.folders[1:]
        if folder in pools
    }
    if len(complete) < 2:
        return {}
    return {member.path: next((folder for folder in member.folders if folder in complete), "") for member in members}


def _far_away(central: _Member, members: Sequence[_Member]) -> dict[str, str]:
    """Hosts that agree on a manager which is nothing like this one, and are at least as many as its own."""
    camps = Counter(member.collectors for member in members if member.collectors)
    far = {
        names
        for names, count in camps.items()
        if central.collectors
        and count >= max(2, camps[central.collectors])
        and not any(_may_be_one(ours, theirs) for ours in names for theirs in central.collectors)
    }
    return {member.path: min(member.collectors) for member in members if member.collectors in far}


def _may_be_one(first: str, second: str) -> bool:
    """An address may be any host's, and names with a word or most letters in common may be an alias or a slip."""
    words = [set(re.findall(r"[a-z]+", name)) for name in (first, second)]
    return not all(words) or not words[0].isdisjoint(words[1]) or best_guess(first, (second,)) is not None


def _by_collector(members: Sequence[_Member]) -> dict[str, str]:
    """Central managers that name different collectors, and hosts that are a whole pool by themselves.

    With one central manager, a host that names another is more likely an alias or a mistake than another pool.
    """
    centrals = [member for member in members if Role.CENTRAL in member.roles]
    if len(centrals) < 2:
        return _far_away(centrals[0], members) if centrals else {}
    label_of: dict[str, str] = {}
    for central in centrals:
        label = next((label_of[name] for name in sorted(central.collectors) if name in label_of), None)
        label_of.update(dict.fromkeys(central.collectors, label or min(central.collectors, default="")))
    several = len(set(label_of.values())) > 1
    clients = {name for member in members if Role.CENTRAL not in member.roles for name in member.collectors}
    dedicated = any(len(central.roles) < len(Role) for central in centrals) or len(centrals) == len(members)
    labels = {}
    for member in members:
        if dedicated and len(member.roles) == len(Role) and not member.collectors & clients:
            labels[member.path] = min(member.collectors) if several and member.collectors else member.path
        elif several and member.collectors:
            known = (label_of[name] for name in sorted(member.collectors) if name in label_of)
            labels[member.path] = next(known, min(member.collectors))
    return labels
