"""The containers of a pod, each with the files that it mounts, its environment and its command."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator, Sequence

from condor_lint.language.document import Document, Slice
from condor_lint.sources.extract.docker.image import Image, note_unseen
from condor_lint.sources.extract.kubernetes.config_maps import ConfigMap
from condor_lint.sources.extract.kubernetes.manifest import Manifest
from condor_lint.sources.extract.results import Placed
from condor_lint.sources.extract.shell.machine import Machine
from condor_lint.sources.extract.shell.text import Text, is_known, spelled
from condor_lint.sources.extract.yaml_nodes import Node

_POD_AT = (("spec",), ("spec", "template", "spec"), ("spec", "jobTemplate", "spec", "template", "spec"))
_REFERENCE = re.compile(rb"\$\$|\$\(([\w.-]+)\)")


def pod_in(root: Node) -> Node | None:
    return next((root.get(*keys) for keys in _POD_AT if root.elements(*keys, "containers")), None)


class Pod:
    def __init__(self, manifest: Manifest, spec: Node, maps: Sequence[ConfigMap]) -> None:
        self._manifest, self._spec, self._maps = manifest, spec, maps
        self._volumes = {each.string("name"): each for each in spec.elements("volumes")}
        self._filled: dict[str, dict[str, tuple[Placed, ...]]] = {}  # what init containers leave in each volume

    def containers(self) -> Iterator[tuple[str, Machine, bool]]:
        """Each with its name, and whether it only prepares for the others."""
        for container in self._spec.elements("initContainers"):
            machine = self._start(container)
            for mount in container.elements("volumeMounts"):
                top = posixpath.normpath(mount.string("mountPath"))
                if self._volumes.get(mount.string("name"), mount).get("emptyDir"):
                    left = {path[len(top) + 1 :]: machine.content(path) for path in machine.below(top)}
                    self._filled[mount.string("name")] = left
                    for path in machine.below(top):
                        machine.remove(path)
            yield container.string("name"), machine, True
        for container in self._spec.elements("containers"):
            yield container.string("name"), self._start(container), False

    def _start(self, container: Node) -> Machine:
        manifest = self._manifest
        image = Image.unseen(container.string("image"), manifest.origin(container), lambda _: None)
        for mount in container.elements("volumeMounts"):
            self._mount(image.machine, mount)
        self._set_environment(image.machine, container)
        words = manifest.words(container.elements("command") + container.elements("args"))
        image.command = [_substituted(each, image.machine) for each in words]
        image.entrypoint = manifest.words(container.elements("lifecycle", "postStart", "exec", "command"))
        return image.started()

    def _find(self, kind: str, name: str) -> ConfigMap | None:
        """Of several with one name, the nearest in the tree."""
        same = (each for each in self._maps if (each.kind, each.name) == (kind, name))
        return max(same, key=lambda each: len(os.path.commonpath([each.file, self._manifest.file])), default=None)

    def _mount(self, machine: Machine, mount: Node) -> None:
        name, only, origin = mount.string("name"), mount.string("subPath"), self._manifest.origin(mount)
        top, volume = posixpath.normpath(mount.string("mountPath")), self._volumes.get(name)
        for path, parts in self._filled.get(name, {}).items():
            if only in ("", path):
                machine.put(top if only else posixpath.join(top, path), parts)
        sources = [volume, *volume.elements("projected", "sources")] if volume else []
        named = [(kind, found) for each in sources for kind in ("configMap", "secret") if (found := each.get(kind))]
        for kind, source in named:
            config_map = self._find(kind, source.string("name") or source.string("secretName"))
            if config_map is None:
                note_unseen(machine, f"the {kind} {source.string('name') or source.string('secretName')}", top, origin)
                continue
            paths = {each.string("key"): each.string("path") for each in source.elements("items")}
            for key, path in (paths or {key: key for key in config_map.items}).items():
                if key in config_map.items and only in ("", path):
                    machine.write(top if only else posixpath.join(top, path), [config_map.items[key].value], origin)
        if not named:
            note_unseen(machine, f"the volume {name}", top, origin)

    def _set_environment(self, machine: Machine, container: Node) -> None:
        manifest = self._manifest
        for source in container.elements("envFrom"):
            for kind in ("configMap", "secret"):
                config_map = self._find(kind, source.string(f"{kind}Ref", "name")) if source.get(f"{kind}Ref") else None
                prefix = source.string("prefix").encode()
                for key, value in config_map.items.values() if config_map else ():
                    text = Text(key)
                    machine.export(text.of([text.instead(0, 0, prefix), *text.cut(0)]) if prefix else key, value)
        for variable in container.elements("env"):
            name, given = manifest.at(variable, "name"), manifest.at(variable, "value")
            if name and given:
                machine.export(name, _substituted(given, machine))
            elif name and variable.get("valueFrom"):
                machine.export(name, manifest.unknown(variable, f"{spelled(name)} is filled in when the pod starts"))


def _substituted(document: Document, machine: Machine) -> Document:
    """Kubernetes replaces `$(NAME)` if the container has such a variable, and otherwise leaves it for HTCondor."""
    text, slices, position = Text(document), list[Slice](), 0
    for found in _REFERENCE.finditer(text.data):
        value = machine.variables.get(found[1].decode()) if found[1] else None
        if found[1] and value is None:
            continue
        slices += text.cut(position, found.start())
        if value and not (is_known(value) and len(value.text) < 1000):
            slices.append(text.hole(*found.span(), f"{found[0].decode()} is filled in when the pod starts"))
        else:
            slices.append(text.instead(*found.span(), value.text if value else b"$"))
        position = found.end()
    return text.of(slices + text.cut(position))
