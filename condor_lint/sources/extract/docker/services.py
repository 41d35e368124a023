"""Which definitions make up each Compose service: those that it extends, its own, and that of an override file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from condor_lint.language.document import Document
from condor_lint.language.records import Gap
from condor_lint.sources.extract.kubernetes.manifest import Manifest
from condor_lint.sources.extract.scene import Scene
from condor_lint.sources.extract.yaml_nodes import Node, Tagged

_MOST_EXTENDED = 20
# In the order in which Compose looks for them.
_USUAL_NAMES = ("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml")
_OVERRIDE_NAMES = tuple(f"{stem}.override.{end}" for stem in ("compose", "docker-compose") for end in ("yml", "yaml"))


class Part(NamedTuple):
    manifest: Manifest
    node: Node

    def path(self, written: str) -> str:
        written = re.sub(r"^\$(PWD|\{PWD\})", ".", written.replace("\0", ""))
        return self.manifest.path(written)


@dataclass(frozen=True)
class Service:
    name: str
    files: Sequence[Manifest]  # the Compose file, and its override file
    definitions: Sequence[Part]  # each adds to those before it
    missing: Sequence[Gap]

    def parts(self, *keys: str) -> list[Part]:
        """What each definition has under the keys. The tags `!reset` and `!override` drop what came before."""
        found: list[Part] = []
        for manifest, definition in self.definitions:
            node: Node | None = definition
            for key in keys:
                node = node.get(key) if node else None
                if isinstance(node, Tagged):
                    found, node = [], None if node.tag == "!reset" else node.content
            found += [Part(manifest, node)] if node else []
        return found

    def string(self, *keys: str) -> str:
        return next((part.node.string() for part in reversed(self.parts(*keys))), "")


class ComposeFiles:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.manifests: dict[str, Manifest] = {}  # all that were read

    def services(self, paths: Sequence[str]) -> list[Service]:
        """A service that is only there for other files to extend is left out."""
        projects = dict.fromkeys(map(self._project_of, paths))
        services = [each for files in projects for each in self._services_of([self._read(path) for path in files])]
        extended = {id(part.node) for each in services for part in each.definitions if part.manifest not in each.files}
        return [
            each
            for each in services
            if each.missing
            or id(each.definitions[-1].node) not in extended
            or os.path.basename(each.files[0].file) in _USUAL_NAMES
        ]

    def _read(self, path: str) -> Manifest:
        if path not in self.manifests:
            self.manifests[path] = Manifest(Document.plain(path, self._scene.read(path) or b""))
        return self.manifests[path]

    def _project_of(self, path: str) -> tuple[str, ...]:
        """The files that `docker compose up` would read with this one."""
        folder = os.path.dirname(path)
        beside = set(self._scene.survey.children(folder)[0])
        usual, overrides = (
            [each for name in names if (each := os.path.join(folder, name)) in beside][:1]
            for names in (_USUAL_NAMES, _OVERRIDE_NAMES)
        )
        return (*usual, *overrides) if path in usual + overrides else (path,)

    def _services_of(self, files: Sequence[Manifest]) -> Iterator[Service]:
        for name in dict.fromkeys(name for file in files for name in _defined_in(file)):
            definitions: list[Part] = []
            missing: list[Gap] = []
            for file in files:
                node = _defined_in(file).get(name)
                if isinstance(node, Tagged):
                    definitions, missing, node = [], [], None if node.tag == "!reset" else node.content
                if node:
                    definitions += reversed(list(self._with_extended(Part(file, node), missing)))
            if definitions:
                yield Service(name, files, definitions, missing)

    def _with_extended(self, part: Part, missing: list[Gap]) -> Iterator[Part]:
        """A definition, the one that it extends, and so on. One that cannot be found is added to `missing`."""
        seen = [part]
        yield part
        while extends := part.node.get("extends"):
            name, file = extends.string() or extends.string("service"), extends.string("file")
            manifest = self._read(part.path(file)) if file else part.manifest
            node = _defined_in(manifest).get(name)
            if node is None or Part(manifest, node) in seen or len(seen) > _MOST_EXTENDED:
                why = "`extends` leads nowhere in the repository, or round in a circle"
                missing.append(Gap(f"what the service {name} sets", why, part.manifest.origin(extends)))
                return
            seen.append(part := Part(manifest, node))
            yield part


def _defined_in(manifest: Manifest) -> dict[str, Node]:
    return manifest.roots[0].members("services") if manifest.roots else {}
