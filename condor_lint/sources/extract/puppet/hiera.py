"""Hiera's data, as far as it is the same for every node. The hierarchy depends on facts, so it is not followed."""

from __future__ import annotations

import os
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

_USUAL_FOLDERS = ("data", "hiera", "hieradata")
_DATADIR = re.compile(rb"""datadir:[ \t]*["']?([^\s"',]+)""")
_FOR_EVERY_NODE = re.compile(r"(?:common|defaults?|global)\.e?ya?ml")

Setting = tuple[Value, tuple[Input, ...]]


class Hiera:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._tables: dict[str, Table] = {}
        self._holders: dict[str, list[str]] = {}
        self.used: set[str] = set()
        self.unread: dict[str, str] = {}  # the files with statements or a table that no template was given, and why

    @cached_property
    def _folders(self) -> set[str]:
        """The names of the folders of data: the usual ones, and the last plain part of each `datadir`."""
        scene = self._sources.scene
        settings = (scene.read(path) or b"" for path in scene.files if path.endswith(("/hiera.yaml", "/hiera.yml")))
        stated = (os.fsdecode(each).rstrip("}").split("/") for data in settings for each in _DATADIR.findall(data))
        plain = ([part for part in parts if re.fullmatch(r"\w[\w.-]*", part)] for parts in stated)
        return {*_USUAL_FOLDERS, *(parts[-1] for parts in plain if parts)}

    @cached_property
    def _files(self) -> list[str]:
        paths = (path for path in self._sources.scene.files if path.endswith((".yaml", ".yml", ".eyaml", ".eyml")))
        return [path for path in paths if not self._folders.isdisjoint(path.split("/"))]

    def _is_for_every_node(self, path: str) -> bool:
        folder, name = os.path.split(path)
        return os.path.basename(folder) in self._folders and _FOR_EVERY_NODE.fullmatch(name) is not None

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
        if not any(map(self._is_for_every_node, found)):
            settings.append(default or (Unknown(f"nothing in the repository gives {key} a value for every node"), ()))
        value = settings[0][0]
        if not found:
            return settings[0]
        try:
            agree = all(repr(known(other)) == repr(known(value)) for other, _ in settings)
        except NotKnown:
            agree = False
        if not agree:
            why = f"the value of {key} depends on which level of Hiera applies"
        elif re.search(r"%\{|ENC\[", str(value) if isinstance(value, Text) else repr(known(value))):
            why = f"Hiera interpolates or decrypts {key}"
        else:
            return settings[0]
        self.unread.update((path, why) for path, table in found.items() if _may_hold_statements(table[key]))
        return Unknown(why), ()

    def _holding(self, key: str) -> list[str]:
        if key not in self._holders:
            word, read = key.encode("latin-1"), self._sources.scene.read
            self._holders[key] = [path for path in self._files if word in (read(path) or b"")]
        return self._holders[key]

    def _table(self, path: str) -> Table:
        if path not in self._tables:
            self._tables[path] = self._sources.table(path)
        return self._tables[path]


def _may_hold_statements(value: Value) -> bool:
    if isinstance(value, list):
        return any(map(_may_hold_statements, value))
    return bool(value) if isinstance(value, dict) else isinstance(value, Text) and "=" in str(value)
