"""The files that templates and their values are read from."""

from __future__ import annotations

import codecs
from collections.abc import Mapping

from condor_lint.sources.extract import yaml_nodes
from condor_lint.sources.extract.rendering.values import (
    Piece,
    Place,
    Table,
    Text,
    Unknown,
    Unrenderable,
    Value,
    as_characters,
    check_size,
)
from condor_lint.sources.extract.scene import Scene


class Sources(dict[str, str]):
    """The text of each file by its path, read when first asked for. Raises Unrenderable."""

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.scene = scene

    def __missing__(self, path: str) -> str:
        if (data := self.scene.read(path)) is None:
            raise Unrenderable(f"{path.rpartition('/')[2]} cannot be read")
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise Unrenderable("it is saved as UTF-16")
        check_size(len(data))
        self[path] = as_characters(data)
        return self[path]

    def whole(self, path: str) -> Text:
        return Text((Piece(self[path], Place(path, 0, len(self[path]))),))

    def line(self, place: Place) -> int:
        return self[place.file].count("\n", 0, place.start) + 1

    def table(self, path: str, number: type = int) -> Table:
        """The mapping in a YAML file, with its integers as `number`."""
        try:
            documents = yaml_nodes.read_yaml(path, self[path].encode("latin-1"))
        except yaml_nodes.YamlError as error:
            raise Unrenderable(f"{path.rpartition('/')[2]} cannot be read: {error}") from None
        value = _from_yaml(documents[0], "", number) if documents else None
        return value if isinstance(value, Table) else Table()


def _from_yaml(node: yaml_nodes.Node, name: str, number: type) -> Value:
    if isinstance(node, yaml_nodes.Mapping):
        table = Table()
        for key, child in node.entries.items():
            path, written = f"{name}.{key}" if name else key, node.keys[key]
            table[supplied(key)] = _from_yaml(child, path, number)
            if not isinstance(child, yaml_nodes.Mapping):
                table.places[supplied(key)] = path, Place(node.file.name, written.start, written.end)
        return table
    if isinstance(node, yaml_nodes.Sequence):
        return [_from_yaml(item, name, number) for item in node.items]
    if not isinstance(node, yaml_nodes.Scalar):
        return Unknown(f"{name} has the tag {node.tag}")
    if isinstance(node.value, str):
        file = node.file.name
        return Text(tuple(Piece(as_characters(each.text), Place(file, each.start, each.end)) for each in node.slices()))
    if ":" in node.text:
        return Unknown(f"YAML readers differ on whether {name} is a number")
    return number(node.value) if type(node.value) is int else node.value


def supplied(value: Value) -> Value:
    """A value of condor-lint.toml as a template holds it."""
    if isinstance(value, Mapping):
        return {supplied(key): supplied(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [supplied(item) for item in value]
    return as_characters(value.encode(errors="replace")) if isinstance(value, str) else value
