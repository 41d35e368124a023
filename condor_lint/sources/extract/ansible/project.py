"""The files of an Ansible repository, each read and parsed once."""

from __future__ import annotations

import configparser
import os
import re
from collections.abc import Iterable, Iterator

from condor_lint.decoding import decode
from condor_lint.language.document import Document
from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.sources.extract.ansible.memory import Memory
from condor_lint.sources.extract.jinja.parsing import Options, Template
from condor_lint.sources.extract.jinja.pieces import Piece, pieces_of
from condor_lint.sources.extract.scene import Scene
from condor_lint.sources.extract.yaml_nodes import Node, Scalar, YamlError, read_yaml
from condor_lint.sources.tree.disk import Entry, lineage

_VARIABLE_SUFFIXES = ("", ".yml", ".yaml", ".json")
_RESERVED = {"": b":#", "'": b"'", '"': b'"\\'}
_MAX_FOLDER_DEPTH = 8


def scalar_pieces(scalar: Scalar) -> list[Piece]:
    reserved = _RESERVED.get(scalar.style, b"")
    return [piece._replace(reserved=reserved) for piece in pieces_of(scalar.document())]


class Project:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.unreadable: dict[str, str] = {}  # YAML files that were needed, and why they could not be read
        self.memory = Memory()
        self._nodes: dict[str, Node | None] = {}
        self._templates: dict[object, Template] = {}
        self._settings: dict[str, dict[str, str]] = {}
        self._found: dict[tuple[str, Entry], str | None] = {}
        self._variable_files: dict[tuple[str, str], list[str]] = {}

    def yaml(self, path: str) -> Node | None:
        """The file's first document. None if it is empty or cannot be read."""
        if path not in self._nodes:
            self._nodes[path] = None
            data = self.scene.read(path)
            if data is None or data.startswith(b"$ANSIBLE_VAULT"):
                self.unreadable[path] = "it cannot be read" if data is None else "it is encrypted"
                return None
            try:
                self._nodes[path] = next(iter(read_yaml(path, data)), None)
            except YamlError as error:
                self.unreadable[path] = str(error)
        return self._nodes[path]

    def file_template(self, path: str, options: Options = ()) -> Template:
        """Raises NotRendered."""
        if (path, options) not in self._templates:
            pieces = pieces_of(Document.plain(path, self.scene.read(path) or b""))
            if pieces and pieces[-1].text.endswith("\n"):  # Jinja drops it, which matters after an `include`
                pieces[-1] = pieces[-1].cut(0, -1)
            self._templates[path, options] = Template(pieces, options)
        return self._templates[path, options]

    def scalar_template(self, scalar: Scalar, *, bare: bool = False) -> Template:
        """A bare one is an expression without its braces, as in `when`. Raises NotRendered."""
        if (scalar, bare) not in self._templates:
            pieces = scalar_pieces(scalar)
            if bare and pieces:
                pieces = [*pieces[0].saying("{{ ("), *pieces, *pieces[-1].saying(") }}")]
            self._templates[scalar, bare] = Template(pieces, in_yaml=not bare)
        return self._templates[scalar, bare]

    def first(self, paths: Iterable[str], entry: Entry = Entry.FILE) -> str | None:
        return next(filter(None, (self._existing(path, entry) for path in paths)), None)

    def _existing(self, path: str, entry: Entry) -> str | None:
        if (path, entry) not in self._found:
            tree, normal = self.scene.tree, os.path.normpath(path.replace("\0", ""))
            exists = "\0" not in path and len(path) < 1000 and tree.holds(normal) and tree.entry(normal) is entry
            self._found[path, entry] = normal if exists else None
        return self._found[path, entry]

    def is_folder(self, path: str) -> bool:
        return self.first([path], Entry.FOLDER) is not None

    def children(self, folder: str) -> list[str]:
        try:
            names = self.scene.tree.names(folder) if self.is_folder(folder) else []
        except (Absent, OutOfReach):
            return []
        return [os.path.join(folder, name) for name in names if not name.startswith(".") and not name.endswith("~")]

    def above(self, folder: str) -> list[str]:
        """The folder, then those above it that the tree holds."""
        return [each for each in lineage(folder) if self.scene.tree.holds(each)]

    def variable_files(self, folder: str, name: str) -> list[str]:
        """As Ansible finds them: the first of NAME, NAME.yml, NAME.yaml and NAME.json, and all that a folder holds."""
        if (folder, name) not in self._variable_files:
            stem = os.path.join(folder, name)
            found = self.first(stem + suffix for suffix in _VARIABLE_SUFFIXES)
            files = list(self.files_below(stem)) if self.is_folder(stem) else [found] if found else []
            self._variable_files[folder, name] = files
        return self._variable_files[folder, name]

    def files_below(self, folder: str, depth: int = 0) -> Iterator[str]:
        for path in self.children(folder):
            if not self.is_folder(path):
                yield from [path] if os.path.splitext(path)[1] in _VARIABLE_SUFFIXES else []
            elif depth < _MAX_FOLDER_DEPTH and self.scene.tree.real(path) == path:
                yield from self.files_below(path, depth + 1)

    def setting(self, folder: str, name: str) -> str:
        """From [defaults] of the nearest ansible.cfg."""
        path = self._configuration(folder)
        if path and path not in self._settings:
            parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=(";",))
            try:
                parser.read_string(decode(self.scene.read(path) or b""))
                self._settings[path] = dict(parser["defaults"])
            except (configparser.Error, KeyError):
                self._settings[path] = {}
        return self._settings[path].get(name, "") if path else ""

    def path_setting(self, folder: str, name: str) -> list[str]:
        base = os.path.dirname(self._configuration(folder) or "")
        parts = (part.strip() for part in re.split("[:,]", self.setting(folder, name)))
        return [os.path.normpath(os.path.join(base, part)) for part in parts if part]

    def _configuration(self, folder: str) -> str | None:
        return self.first(os.path.join(each, "ansible.cfg") for each in self.above(folder))

    def role(self, name: str, playbook_folder: str, beside: str | None = None) -> str | None:
        """The folder of a role. `beside` is the role that asks for it."""
        above = self.above(playbook_folder)
        folders = [f"{playbook_folder}/roles", *self.path_setting(playbook_folder, "roles_path")]
        folders += [os.path.dirname(beside)] if beside else []
        folders += [playbook_folder, *(f"{each}/roles" for each in above[1:])]
        paths = [os.path.join(folder, name) for folder in folders]
        if name.count(".") == 2:
            namespace, collection, short = name.split(".")
            paths += [
                f"{each}/collections/ansible_collections/{namespace}/{collection}/roles/{short}" for each in above
            ]
            paths += [f"{each}/roles/{short}" for each in above if self.first([f"{each}/galaxy.yml"])]
        found = (self.first([path], Entry.FOLDER) for path in paths)
        return next((path for path in found if path and self.is_role(path)), None)

    def is_role(self, folder: str) -> bool:
        return any(self.variable_files(f"{folder}/{part}", "main") for part in ("tasks", "meta", "defaults"))
