"""ConfigMaps, Secrets in plain text, and what Kustomize generates from files."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from condor_lint.language.document import Document
from condor_lint.sources.extract.kubernetes.manifest import Manifest
from condor_lint.sources.extract.shell.text import Text, spelled
from condor_lint.sources.extract.yaml_nodes import Node


class Item(NamedTuple):
    key: Document
    value: Document


@dataclass(eq=False)
class ConfigMap:
    kind: str  # "configMap" or "secret", as a volume names it
    name: str
    file: str
    items: dict[str, Item]


def config_maps_in(manifest: Manifest, root: Node, read: Callable[[str], bytes | None]) -> Iterator[ConfigMap]:
    for kind, volume, section in (("ConfigMap", "configMap", "data"), ("Secret", "secret", "stringData")):
        if root.string("kind") == kind and root.get(section):
            entries = manifest.entries(root.get(section))
            items = {key.text: Item(manifest.document(key), manifest.document(value)) for key, value in entries}
            yield ConfigMap(volume, root.string("metadata", "name"), manifest.file, items)
    for generator in root.elements("configMapGenerator"):
        yield ConfigMap(
            "configMap", generator.string("name"), manifest.file, dict(_generated(manifest, generator, read))
        )


def _generated(manifest: Manifest, generator: Node, read: Callable[[str], bytes | None]) -> Iterator[tuple[str, Item]]:
    for entry in manifest.words(generator.elements("files")):
        key, _, written = spelled(entry).rpartition("=")
        path = manifest.path(written)
        if (data := read(path)) is not None:
            yield key or os.path.basename(path), Item(entry, Document.plain(path, data))
    pairs = manifest.words(generator.elements("literals"))
    for written in filter(None, (generator.string("env"), *(each.string() for each in generator.elements("envs")))):
        path = manifest.path(written)
        file = Text(Document.plain(path, read(path) or b""))
        pairs += [file.part(*line.span(1)) for line in re.finditer(rb"(?m)^[ \t]*([\w.-]+=[^\r\n]*)", file.data)]
    for text in map(Text, pairs):
        if (sign := text.data.find(b"=")) > 0:
            yield spelled(text.part(0, sign)), Item(text.part(0, sign), text.part(sign + 1))
