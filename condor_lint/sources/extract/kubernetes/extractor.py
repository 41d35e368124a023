"""A host for each container that is given HTCondor configuration. What no container mounts is checked on its own."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence

from condor_lint.findings import Coverage
from condor_lint.language.document import Document
from condor_lint.language.records import UNKNOWN_PART
from condor_lint.sources.extract.kubernetes.cloud_init import is_user_data, read_user_data
from condor_lint.sources.extract.kubernetes.config_maps import ConfigMap, config_maps_in
from condor_lint.sources.extract.kubernetes.manifest import Manifest, unreadable
from condor_lint.sources.extract.kubernetes.overlays import Overlay, overlays_in
from condor_lint.sources.extract.kubernetes.pods import Pod, pod_in
from condor_lint.sources.extract.results import Extraction, FileState
from condor_lint.sources.extract.scene import Scene
from condor_lint.sources.extract.shell.commands import is_shell_script
from condor_lint.sources.extract.shell.interpreter import run_script
from condor_lint.sources.extract.shell.machine import Machine, is_setting
from condor_lint.sources.extract.shell.placement import as_host, as_loose
from condor_lint.sources.extract.shell.quoting import Unreadable
from condor_lint.sources.extract.shell.text import Text, slices_of
from condor_lint.sources.extract.yaml_nodes import Node

_MARKS = (b"kind", b"write_files", b"runcmd", b"bootcmd", b"configMapGenerator")


def extract(scene: Scene) -> Extraction:
    """A ConfigMap need not speak of HTCondor, so the manifests beside those that do are read too."""
    documents = [Document.plain(path, scene.read(path) or b"") for path in scene.candidates]
    documents = [each for each in documents if any(mark in each.text for mark in _MARKS)]
    folders = {os.path.dirname(each.file) for each in documents if b"configMap" in each.text}
    beside = (path for folder in sorted(folders) for path in scene.survey.children(folder)[0])
    paths = [path for path in beside if path.endswith((".yml", ".yaml")) and path not in scene.candidates]
    others = (Document.plain(path, scene.read(path) or b"") for path in paths)
    documents += [each for each in others if b"onfigMap" in each.text and b"{{" not in each.text]
    documents = [each for each in documents if not each.file.endswith((".j2", ".jinja", ".jinja2"))]
    files = {each.file for each in documents}
    overlays = [each for each in overlays_in(scene) if not files.isdisjoint(each.resources)] if files else []
    documents += [each.manifest.text.document for each in overlays if each.manifest.file not in files]
    return read_manifests(documents, scene.read, overlays)


def read_manifests(
    documents: Sequence[Document],
    read: Callable[[str], bytes | None] = lambda _: None,
    overlays: Sequence[Overlay] = (),
) -> Extraction:
    """Manifests that belong together, or cloud-init user data. Each may be the text of a template, with holes."""
    manifests = [Manifest(each) for each in documents]
    found = sum(map(unreadable, manifests), Extraction())
    roots = [(manifest, each) for manifest in manifests for root in manifest.roots for each in _objects(root)]
    maps = [each for manifest, root in roots for each in config_maps_in(manifest, root, read)]
    for manifest, root in roots:
        try:
            found += read_user_data(manifest, root) if is_user_data(root) else _hosts(manifest, root, maps, overlays)
        except Unreadable as error:
            found += Extraction(files=(FileState(manifest.file, Coverage.PARTLY, str(error)),))
    placed = [*found.loose, *(each for host in found.hosts for each in host.placed)]
    seen = [*(each.document for each in placed), *(each for host in found.hosts for each in host.environment)]
    starts = {(each.file, piece.start) for each in seen for piece in slices_of(each)}
    return sum((_unmounted(each, starts) for each in maps), found)


def _objects(root: Node) -> Iterator[Node]:
    """A List, and an OpenShift template, hold other objects."""
    yield root
    yield from root.elements("items") + root.elements("objects")


def _hosts(manifest: Manifest, root: Node, maps: Sequence[ConfigMap], overlays: Sequence[Overlay]) -> Extraction:
    found, spec = Extraction(), pod_in(root)
    if spec is None:
        return found
    workload, several = root.string("metadata", "name"), len(spec.elements("containers")) > 1
    for container, machine, prepares in Pod(manifest, spec, maps).containers():
        for overlay in overlays:
            if manifest.file in overlay.resources:
                overlay.obscure(machine)
        names = [each for each in (workload, container) if each and UNKNOWN_PART not in each]
        name = "/".join(names if several or prepares else names[:1])
        found += as_host(machine, name or os.path.basename(manifest.file).partition(".")[0], manifest.file)
    return found


def _unmounted(config_map: ConfigMap, seen: set[tuple[str, int]]) -> Extraction:
    """A plain file that Kustomize would put in a ConfigMap is left to discovery."""
    machine = Machine()
    for name, (key, value) in config_map.items.items():
        if not value.slices or any((value.file, piece.start) in seen for piece in value.slices if piece.text.strip()):
            continue
        if is_setting(name):
            machine.export(key, value)
        elif is_shell_script(name, value.text):
            run_script(machine, value)
        elif b"=" in value.text or b"use " in value.text.lower():
            folder = "condor" if "condor" in config_map.name else "any"
            machine.write(f"{UNKNOWN_PART}/{folder}/{name}", [value], Text(key).origin(0))
    found = as_loose(machine)
    return found if found.loose else Extraction()
