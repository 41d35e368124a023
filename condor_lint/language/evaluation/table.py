"""The raw values that have been read, and the order in which a daemon looks for one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from condor_lint.catalog import Version, catalog_for
from condor_lint.catalog.learnt import cache_until_learning
from condor_lint.language import host_facts
from condor_lint.language.dialect import dialect_of
from condor_lint.language.evaluation.macros import HOLE
from condor_lint.language.limits import Failure
from condor_lint.language.recipe import Facts
from condor_lint.language.records import Assignment

EVERY_DAEMON = "*"


class Entry(NamedTuple):
    raw: str  # with a HOLE for each unknown part
    assignment: Assignment | None = None
    why: str = ""  # the reason for the holes
    failure: Failure | None = None  # resolving its references to itself failed


class Identity(NamedTuple):
    """Who is asking."""

    subsystem: str
    local_name: str | None = None

    @property
    def prefixes(self) -> tuple[str, ...]:
        return (self.local_name.upper(), self.subsystem) if self.local_name else (self.subsystem,)


@cache_until_learning
def _built_in(version: Version) -> tuple[Mapping[str, Entry], Mapping[str, frozenset[str]]]:
    """The defaults and the facts that nobody has stated yet, and the prefixes that each plain name has among them."""
    # The table lists the knobs that have no default too, as empty; lookup_macro finds nothing for those.
    entries = {name: Entry(raw) for name, raw in catalog_for(version).defaults.items() if raw or "." in name}
    detected = host_facts.DETECTED | ({"CONFIG_ROOT"} if dialect_of(version).config_root else set())
    for name in detected:
        entries[name] = Entry(HOLE, why=f"{name} is detected on the host, and was not stated")
    prefixes: dict[str, frozenset[str]] = {}
    for name in entries:
        prefix, dot, plain = name.partition(".")
        if dot:
            prefixes[plain] = prefixes.get(plain, frozenset()) | {prefix}
    return entries, prefixes


class Table:
    def __init__(self, version: Version, facts: Facts) -> None:
        self.version, self.facts = version, facts
        self.dialect = dialect_of(version)
        self.built_in, self._built_in_prefixes = _built_in(version)
        self.detected = {name: Entry(value) for name, value in host_facts.stated(facts).items()}
        self.entries: dict[str, Entry] = {}
        self._prefixes: dict[str, set[str]] = {}

    def copy(self) -> Table:
        other = Table(self.version, self.facts)
        other.detected, other.entries = self.detected, dict(self.entries)
        other._prefixes = {name: set(prefixes) for name, prefixes in self._prefixes.items()}
        return other

    def put(self, name: str, entry: Entry) -> None:
        self.entries[name] = entry
        if "." in name:
            prefix, _, plain = name.partition(".")
            self._prefixes.setdefault(plain, set()).add(prefix)

    def exact(self, name: str) -> Entry | None:
        return self.entries.get(name) or self.detected.get(name) or self.built_in.get(name)

    def find(self, name: str, identity: Identity) -> Entry | None:
        """Mirrors lookup_macro: even a built-in value under a prefix comes before the site's plain one."""
        if name in self._prefixes or name in self._built_in_prefixes:
            for prefix in identity.prefixes:
                if entry := self.exact(f"{prefix}.{name}"):
                    return entry
        if name in ("SUBSYSTEM", "LOCALNAME") and name not in self.entries:
            return Entry((name == "LOCALNAME" and identity.local_name) or identity.subsystem)
        return self.exact(name)

    def daemons_that_differ(self, name: str) -> set[str]:
        """The subsystems and local names that have a value of their own for a name."""
        if name in ("SUBSYSTEM", "LOCALNAME"):
            return {EVERY_DAEMON}
        return {*self._prefixes.get(name, ()), *self._built_in_prefixes.get(name, ())}
