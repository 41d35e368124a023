"""The Puppet code of a repository: its classes, its nodes, and the folders of its modules."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from condor_lint.sources.extract.puppet.hiera import Hiera
from condor_lint.sources.extract.puppet.syntax import PuppetParser, Signature
from condor_lint.sources.extract.puppet.tags import parse_epp, parse_erb
from condor_lint.sources.extract.rendering.expressions import Node
from condor_lint.sources.extract.rendering.sources import Sources
from condor_lint.sources.extract.rendering.values import FAILURES, cause
from condor_lint.sources.tree.disk import Entry


class Declared(NamedTuple):
    keyword: str  # class, define or node
    signature: Signature
    body: Node


class Modules:
    def __init__(self, sources: Sources, manifests: Iterable[str]) -> None:
        self.sources, self.hiera = sources, Hiera(sources)
        self.manifests: dict[str, Node] = {}
        self.unreadable: dict[str, str] = {}
        self.definitions: dict[str, Declared] = {}
        self.nodes: list[Declared] = []
        self.reached: set[str] = set()  # the classes that a host has declared
        self._folders: dict[str, str] = {}
        self._templates: dict[str, Node] = {}
        for path in manifests:
            self._load(path)

    def load_users(self, others: Iterable[str]) -> None:
        """Also takes the manifests that lead to these classes, as site.pp does through a role and a profile."""
        texts = {path: self.sources.scene.read(path) or b"" for path in others if path not in self.manifests}
        asked: set[str] = set()
        while names := self.definitions.keys() - asked:
            asked |= names
            mention = re.compile(rf"(?<![\w$])(?:{'|'.join(names)})(?![\w:])".encode())
            for path in [path for path, text in texts.items() if mention.search(text)]:
                del texts[path]
                self._load(path)

    def _load(self, path: str) -> None:
        if path in self.manifests or path in self.unreadable:
            return
        try:
            tree = self.manifests[path] = PuppetParser(path, self.sources[path]).statements()
        except FAILURES as error:
            self.unreadable[path] = cause(error)
            return
        for node in tree.children:
            if node.kind == "definition":
                declared = Declared(node.value[0], node.value[1], node.children[0])
                if declared.keyword == "node":
                    self.nodes.append(declared)
                elif declared.keyword in ("class", "define"):
                    self.definitions.setdefault(declared.signature.name, declared)
                    if "/manifests/" in path:
                        self._folders.setdefault(
                            declared.signature.name.split("::")[0], path.rpartition("/manifests/")[0]
                        )

    def definition(self, name: str) -> Declared | None:
        """A class of defaults need not speak of HTCondor, so it is loaded from where Puppet would look for it."""
        module, *rest = name.split("::")
        if (
            name.endswith(("::params", "::globals", "::defaults"))
            and name not in self.definitions
            and (path := self.path(f"{module}/{'/'.join(rest) or 'init'}.pp", "manifests"))
        ):
            self._load(path)
        return self.definitions.get(name)

    def path(self, name: str, kind: str) -> str | None:
        """The file or folder that `module/file` names among a module's templates, files or manifests."""
        module, _, rest = name.partition("/")
        beside = (os.path.join(os.path.dirname(folder), module) for folder in self._folders.values())
        for folder in dict.fromkeys([self._folders[module]] if module in self._folders else beside):
            path = os.path.normpath(os.path.join(folder, kind, rest))
            with suppress(ValueError):
                if self.sources.scene.tree.entry(path) in (Entry.FILE, Entry.FOLDER):
                    return path
        return None

    def template(self, path: str, *, epp: bool) -> Node:
        if path not in self._templates:
            self._templates[path] = (parse_epp if epp else parse_erb)(path, self.sources[path])
        return self._templates[path]
