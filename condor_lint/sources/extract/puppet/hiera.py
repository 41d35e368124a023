"""Hiera's data, as far as it is the same for every node. The hierarchy depends on facts, so it is not followed."""

from __future__ import annotations

import re
from functools import cached_property

from condor_lint.sources.extract.rendering.sources import Sources
from condor_lint.sources.extract.rendering.values import (
    Input,
    NotKnown,
    Table,
    Text,
    Unknown,
    Unrenderable,
    Value,
    known,
)

_DATA_FILE = re.compile(r"/(?:data|hiera|hieradata)/(?:.*/)?[^/]+\.e?ya?ml$")
_FOR_EVERY_NODE = re.compile(r"/(?:data|hiera|hieradata)/(?:common|defaults?|global)\.e?ya?ml$")

Setting = tuple[Value, tuple[Input, ...]]


class Hiera:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._tables: dict[str, Table] = {}
        self._holders: dict[str, list[str]] = {}
        self.used: set[str] = set()

    @cached_property
    def _files(self) -> list[str]:
        return list(filter(_DATA_FILE.search, self._sources.scene.files))

    def look_up(self, key: str, default: Setting | None) -> Setting:
        """The value of a key, given the one that applies if no level has it."""
        try:
            found = {path: table for path in self._holding(key) if key in (table := self._table(path))}
        except Unrenderable as error:
            return Unknown(f"Hiera may set {key}, and {error}"), ()
        settings: list[Setting] = [
            (table[key], (table.places[key],) if key in table.places else ()) for table in found.values()
        ]
        self.used.update(found)
        if not any(map(_FOR_EVERY_NODE.search, found)):
            settings.append(default or (Unknown(f"nothing in the repository gives {key} a value for every node"), ()))
        value = settings[0][0]
        if not found:
            return settings[0]
        try:
            agree = all(repr(known(other)) == repr(known(value)) for other, _ in settings)
        except NotKnown:
            agree = False
        if not agree:
            return Unknown(f"the value of {key} depends on which level of Hiera applies"), ()
        if re.search(r"%\{|ENC\[", str(value) if isinstance(value, Text) else repr(known(value))):
            return Unknown(f"Hiera interpolates or decrypts {key}"), ()
        return settings[0]

    def _holding(self, key: str) -> list[str]:
        if key not in self._holders:
            word, read = key.encode("latin-1"), self._sources.scene.read
            self._holders[key] = [path for path in self._files if word in (read(path) or b"")]
        return self._holders[key]

    def _table(self, path: str) -> Table:
        if path not in self._tables:
            self._tables[path] = self._sources.table(path)
        return self._tables[path]
