"""The effective values that differ between two pools, as the daemons that read them see them."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import lru_cache

from condor_lint.catalog import Version, catalog_for
from condor_lint.catalog.learnt import cache_until_learning
from condor_lint.commands.diff.hosts import HostChanges
from condor_lint.language.host_facts import DETECTED
from condor_lint.language.recipe import Given
from condor_lint.language.records import State, Value
from condor_lint.model.classes.sharing import host_classes
from condor_lint.pool import Daemon, Host
from condor_lint.pool.readers import configurations, effective, knob_of, reader_of, split_prefix, subsystems_of

_ANY_NAME = "*"  # what a text refers to if it computes the name, as in $(LIMIT_$(KIND))
_COMPUTED_NAME = re.compile(r"\$\w*\([^)]*\$")
_FUNCTION = re.compile(r"\$\w+\(")


class Presence(Enum):
    """Whether the hosts are in both pools. The side on which they are not has an undefined value."""

    KEPT = "kept"
    ADDED = "added"
    REMOVED = "removed"


@dataclass(frozen=True)
class ValueChange:
    """One knob that goes from one text to another on all these hosts. The Values are those of the first host."""

    knob: str  # without a daemon's prefix
    before: Value
    after: Value
    subsystem: str  # a daemon that sees it so
    only_for: tuple[str, ...] = ()  # the daemons that see it so, if others that read the knob do not
    presence: Presence = Presence.KEPT
    hosts: tuple[str, ...] = ()


def value_changes(hosts: HostChanges) -> tuple[ValueChange, ...]:
    """By knob, those of kept hosts first."""
    found = (
        *zip((new for _, new in hosts.kept), changed_values(hosts.kept)),
        *((host, _set_values(host, Presence.ADDED)) for host in hosts.added),
        *((host, _set_values(host, Presence.REMOVED)) for host in hosts.removed),
    )
    entries: dict[Hashable, tuple[ValueChange, list[str]]] = {}
    for host, changes in found:
        for change in changes:
            key = (change.knob, change.only_for, change.presence, _meaning(change.before), _meaning(change.after))
            entries.setdefault(key, (change, []))[1].append(host.name)
    merged = (replace(change, hosts=tuple(names)) for change, names in entries.values())
    return tuple(sorted(merged, key=lambda change: (list(Presence).index(change.presence), change.knob)))


def changed_values(pairs: Sequence[tuple[Host, Host]]) -> Iterator[list[ValueChange]]:
    """Of each host in turn. A knob that the site never sets counts only if a daemon of the host reads it."""
    sides = [
        {
            host: (number, similar.varying)
            for number, similar in enumerate(host_classes(hosts))
            for host in similar.hosts
        }
        for hosts in zip(*pairs)
    ]
    shared: dict[Hashable, dict[str, list[ValueChange]]] = {}
    for old, new in pairs:
        (old_class, old_varying), (new_class, new_varying) = sides[0][old], sides[1][new]
        # What a daemon that does not run would read is not compared within a class.
        alone = any(host.master.configuration.depends_on_daemon for host in (old, new))
        key = new if alone else (old_class, new_class, *subsystems_of(new), *_reported(old), None, *_reported(new))
        yield list(_changed_values(old, new, old_varying | new_varying, shared.setdefault(key, {})))


def _changed_values(
    old: Host, new: Host, varying: frozenset[str], shared: dict[str, list[ValueChange]]
) -> Iterator[ValueChange]:
    """`shared` holds the answers of hosts that differ from this one only in the names in `varying`."""
    if old is new:
        return
    earlier, later = _written(old), _written(new)
    suspects = _suspects(old, new, earlier, later)
    if not suspects:
        return
    views = _Views(old, new, {*earlier, *later})
    # One fact may be worked out from another.
    seeds = {*varying, *(() if varying.isdisjoint(DETECTED) else DETECTED)}
    own = {_unprefixed(new, name) for name in _following(seeds, (earlier, later), {old.version, new.version})}
    for knob in sorted({_unprefixed(new, name) for name in suspects}):
        answers = {} if knob in own else shared
        if knob not in answers:
            answers[knob] = list(views.changes(knob))
        yield from answers[knob]


def _written(host: Host) -> dict[str, list[tuple[str, bool]]]:
    """All that decides a name's raw value, and nothing about where it stands."""
    lines: dict[str, list[tuple[str, bool]]] = {}
    for configuration in configurations(host):
        for line in configuration.assignments:
            lines.setdefault(line.name, []).append((line.raw, bool(line.doubt)))
    return lines


def _suspects(
    old: Host, new: Host, earlier: Mapping[str, list[tuple[str, bool]]], later: Mapping[str, list[tuple[str, bool]]]
) -> set[str]:
    """The names that may have changed: looking up every default on every host would take far longer."""
    written = {*earlier, *later}
    if old.recipe.facts != new.recipe.facts or _reported(old) != _reported(new):
        return {*written, *old.catalog.defaults, *new.catalog.defaults}
    if old.version != new.version:
        return {*written, *_by_version(old.version, new.version)}
    by_daemon = any(host.master.configuration.depends_on_daemon for host in (old, new))
    suspects = {name for name in written if by_daemon or earlier.get(name) != later.get(name)}
    return _following(suspects, (earlier, later), {new.version})


def _following(
    names: set[str], sides: Iterable[Mapping[str, list[tuple[str, bool]]]], versions: set[Version]
) -> set[str]:
    """These names, and all whose lines or defaults lead to one of them."""
    if not names:
        return names
    written = _users((name, raw) for side in sides for name, lines in side.items() for raw, _ in lines)
    tables = (written, *map(_default_users, versions))
    found, waiting = set(names), [*names, _ANY_NAME]
    while waiting:
        name = waiting.pop()
        for spelling in {name, name.partition(".")[2] or name}:
            reached = {user for users in tables for user in users.get(spelling, ())} - found
            found |= reached
            waiting += reached
    return found


def _reported(host: Host) -> list[Hashable]:
    """What saved output says beside its assignments."""
    return [(step.unknown, step.built_in) for step in host.recipe.steps if isinstance(step, Given)]


@cache_until_learning
def _by_version(old: Version, new: Version) -> frozenset[str]:
    """The defaults that differ or refer to something, those written in the code included."""
    sides = [
        {**{name: knob.default for name in each.names if (knob := each.knob(name)) and knob.default}, **each.defaults}
        for each in (catalog_for(old), catalog_for(new))
    ]
    texts = ((name, *(side.get(name) or "" for side in sides)) for name in {*sides[0], *sides[1]})
    return frozenset(name for name, first, second in texts if first != second or "$" in first)


@cache_until_learning
def _default_users(version: Version) -> Mapping[str, set[str]]:
    return _users(catalog_for(version).defaults.items())


def _users(texts: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    users: dict[str, set[str]] = {}
    for name, raw in texts:
        for word in _mentions(raw) if "$" in raw else ():
            users.setdefault(word, set()).add(name)
    return users


@lru_cache(maxsize=4096)
def _mentions(raw: str) -> frozenset[str]:
    words = frozenset(re.findall(r"[\w./]+", raw.upper()))
    return words | {_ANY_NAME} if _COMPUTED_NAME.search(raw) else words


def _unprefixed(host: Host, name: str) -> str:
    prefix, bare = split_prefix(host, name)
    return bare if prefix in host.catalog.subsystems else name


class _Views:
    """One host before and after, through the eyes of each of its daemons."""

    def __init__(self, old: Host, new: Host, written: set[str]) -> None:
        self._old, self._new, self._written = old, new, written
        self._running = subsystems_of(new)
        self._always_differ = any(host.master.configuration.depends_on_daemon for host in (old, new))
        self._prefixes: dict[str, list[str]] = {}
        for name in sorted(name for name in written if "." in name):
            if (bare := _unprefixed(new, name)) != name:
                self._prefixes.setdefault(bare, []).append(name.partition(".")[0])
        self._personal = {*self._prefixes, *_personal_defaults(old.version), *_personal_defaults(new.version)}

    def changes(self, knob: str) -> Iterator[ValueChange]:
        facts = knob_of(self._new, knob) or knob_of(self._old, knob)
        readers = [each for each in self._running if not (facts and facts.readers) or each in facts.readers]
        if not (readers or knob in self._written or knob in self._prefixes):
            return
        chief = reader_of(self._new, knob)
        views = {chief.subsystem: self._view(chief, knob)}
        names = {knob, *(reference.name for value in views[chief.subsystem] for reference in value.references)}
        if self._always_differ or not names.isdisjoint(self._personal):
            for subsystem in (*readers, *self._prefixes.get(knob, ())):
                views[subsystem] = self._view(replace(chief, subsystem=subsystem), knob)
        agreeing: dict[tuple[Hashable, Hashable], list[str]] = {}
        for subsystem, (before, after) in views.items():
            agreeing.setdefault((_meaning(before), _meaning(after)), []).append(subsystem)
        for (first, second), subsystems in agreeing.items():
            if first != second:
                only_for = tuple(sorted(subsystems)) if len(agreeing) > 1 else ()
                yield ValueChange(knob, *views[subsystems[0]], subsystems[0], only_for)

    def _view(self, daemon: Daemon, knob: str) -> tuple[Value, Value]:
        return effective(replace(daemon, host=self._old), knob), effective(daemon, knob)


@cache_until_learning
def _personal_defaults(version: Version) -> frozenset[str]:
    """The names whose built-in value depends on the daemon."""
    prefixed = (name.partition(".")[2] for name in catalog_for(version).defaults if "." in name)
    return frozenset({"SUBSYSTEM", "LOCALNAME", *prefixed})


def _meaning(value: Value) -> Hashable:
    """The text. Of an unknown value: the parts that can be seen, and what the others would be worked out from."""
    if value.state is not State.UNKNOWN:
        return value.text
    unknown = [reference for reference in value.references if reference.state is State.UNKNOWN]
    lines = [line for line in (value.assignment, *(reference.target for reference in unknown)) if line]
    if value.assignment and value.assignment.doubt:
        lines += value.overridden
    open_lines = tuple(line.raw for line in lines if line.doubt or value.fault or _FUNCTION.search(line.raw))
    return value.sketch, tuple(reference.name for reference in unknown if reference.name in DETECTED), open_lines


def _set_values(host: Host, presence: Presence) -> Iterator[ValueChange]:
    for name in _written(host):
        daemon = reader_of(host, name)
        value, absent = daemon.value(name), Value(name, State.UNDEFINED, None, None)
        before, after = (absent, value) if presence is Presence.ADDED else (value, absent)
        yield ValueChange(name, before, after, daemon.subsystem, presence=presence)
