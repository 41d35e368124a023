"""What Kustomize's patches and overlays may change. They are not applied, so the values that they name are unknown."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from condor_lint.language.document import Document
from condor_lint.language.records import Gap, Origin
from condor_lint.sources.extract.kubernetes.config_maps import config_maps_in
from condor_lint.sources.extract.kubernetes.manifest import Manifest
from condor_lint.sources.extract.scene import Scene
from condor_lint.sources.extract.shell.editing import with_unknown_values
from condor_lint.sources.extract.shell.machine import Machine
from condor_lint.sources.extract.yaml_nodes import Node

_NAMES = ("/kustomization.yaml", "/kustomization.yml", "/Kustomization")
_PATCHES = ("patches", "patchesStrategicMerge", "patchesJson6902")
_SET = re.compile(rb"(?i:_CONDOR_)(\w+)|(?:\\n|(?<![\w.]))([\w.]{1,100})[ \t]*=")
_VARIABLE_BY_NUMBER = re.compile(rb"/env/\d")
_KNOB = re.compile(rb"[ \t]*([\w.]+)[ \t]*=")


@dataclass(frozen=True)
class Overlay:
    manifest: Manifest
    resources: frozenset[str]  # the files that it builds on, those of its bases included
    knobs: frozenset[bytes]  # the names that its changes set, in upper case
    sets_any_variable: bool  # a JSON patch names a variable by its number alone

    def obscure(self, machine: Machine) -> None:
        """For a container of one of its resources."""
        why = "Kustomize may change it, and patches and overlays are not applied"
        for path in list(machine.paths()):
            parts = machine.content(path)
            machine.put(
                path, [each._replace(document=with_unknown_values(each.document, self._sets, why)) for each in parts]
            )
        for knob, documents in machine.settings.items():
            may_change = bool if self.sets_any_variable else self._sets
            machine.settings[knob] = tuple(with_unknown_values(each, may_change, why) for each in documents)
        origin = Origin(self.manifest.file, 1)
        machine.missing.append(Gap("what Kustomize changes", "patches and overlays are not applied", origin))

    def _sets(self, line: bytes) -> bool:
        return (found := _KNOB.match(line)) is not None and found[1].upper() in self.knobs


def overlays_in(scene: Scene) -> Iterator[Overlay]:
    """The kustomizations whose changes seem to set something."""
    paths = [path for path in scene.files if path.endswith(_NAMES)]
    manifests = {os.path.dirname(path): Manifest(Document.plain(path, scene.read(path) or b"")) for path in paths}
    for folder, manifest in manifests.items():
        text = b"\n".join(each for root in manifest.roots[:1] for each in _changes(scene, manifest, root))
        knobs = frozenset((variable or name).upper() for variable, name in _SET.findall(text))
        by_number = _VARIABLE_BY_NUMBER.search(text) is not None
        if knobs or by_number:
            yield Overlay(manifest, _resources(folder, manifests), knobs, by_number)


def _changes(scene: Scene, manifest: Manifest, root: Node) -> Iterator[bytes]:
    """The text of each patch, and of each generated ConfigMap that merges with another or replaces it."""
    for patch in (each for key in _PATCHES for each in root.elements(key)):
        written = patch.string() or patch.string("path") or patch.string("patch")
        data = None if "\n" in written else scene.read(_path(manifest, written))
        yield data or written.encode(errors="replace")
    changed = {each.string("name") for each in root.elements("configMapGenerator") if each.get("behavior")}
    for config_map in config_maps_in(manifest, root, scene.read) if changed else ():
        if config_map.name in changed:
            yield from (key.text + b"\n" + value.text for key, value in config_map.items.values())


def _resources(top: str, manifests: dict[str, Manifest]) -> frozenset[str]:
    """A component changes the resources of whichever kustomization uses it."""
    uses = (folder for folder, manifest in manifests.items() if top in _listed(manifest, "components"))
    pending = [top, *uses]
    found = set(pending)
    while pending:
        if manifest := manifests.get(pending.pop()):
            new = _listed(manifest, "resources", "bases", "components") - found
            found |= new
            pending += new
    return frozenset(found)


def _listed(manifest: Manifest, *keys: str) -> set[str]:
    entries = (each for root in manifest.roots[:1] for key in keys for each in root.elements(key))
    return {_path(manifest, each.string()) for each in entries}


def _path(manifest: Manifest, written: str) -> str:
    return manifest.path(written.replace("\0", ""))
