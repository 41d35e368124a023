"""A chart: its values, and the text that each of its templates gives."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from condor_lint.sources.extract.helm.renderer import ChartFiles, ChartRenderer
from condor_lint.sources.extract.helm.syntax import GoParser
from condor_lint.sources.extract.rendering.sources import Sources, supplied
from condor_lint.sources.extract.rendering.values import (
    FAILURES,
    Budget,
    Table,
    Text,
    Unknown,
    Unrenderable,
    Value,
    cause,
)
from condor_lint.sources.tree.disk import Entry

_LOCAL_REPOSITORY = re.compile(rb"""(?m)^[^#\n]*?\brepository:[ \t]*["']?file://([^\s"',}\0]+)""")


class Chart:
    """Without values that can be read, every value is a hole."""

    def __init__(self, folder: str, sources: Sources) -> None:
        self.folder, self._sources = folder, sources
        self.failures: dict[str, str] = {}  # the files that cannot be read, and why
        self._metadata = self._read_metadata()
        self.name = str(self._metadata.get("Name")) if isinstance(self._metadata, dict) else os.path.basename(folder)
        scene = sources.scene
        own = [path for path in [f"{folder}/values.yaml"] if scene.tree.entry(path) is Entry.FILE]
        parent = os.path.dirname(os.path.dirname(folder))
        is_subchart = folder.startswith(f"{parent}/charts/") and scene.tree.entry(f"{parent}/Chart.yaml") is Entry.FILE
        self.values_files = own if is_subchart else [*own, *scene.inputs.values_files]
        self.values: Value = Table() if self.values_files else Unknown("the chart has no values.yaml")
        for path in self.values_files:
            try:
                self.values = _overlaid(self.values, sources.table(path, float))
            except Unrenderable as error:
                self.values, self.failures[path] = Unknown(str(error)), str(error)
                break
        if is_subchart:
            outer = Chart(parent, sources)
            self.values_files += outer.values_files
            if isinstance(outer.values, dict):
                self.values = _overlaid(self.values, outer.values.get(self.name) or {})
                self.values = _overlaid(self.values, {"global": outer.values.get("global") or {}})
        elif scene.inputs.variables and isinstance(self.values, dict):
            self.values = _overlaid(self.values, supplied(scene.inputs.variables))
        self.templates = self._templates_of(folder)
        self._renderer = ChartRenderer(sources, Budget())
        for path in (*self._helpers_of_dependencies(), *self.templates):
            try:
                self._renderer.define(self._name(path), GoParser(path, sources[path]).template())
            except FAILURES as error:
                self.failures[path] = cause(error)

    def _templates_of(self, folder: str) -> list[str]:
        paths = self._sources.scene.survey.walk(f"{folder}/templates")
        return [path for path in paths if path.endswith((".yaml", ".yml", ".tpl"))]

    def _helpers_of_dependencies(self) -> list[str]:
        """Of the charts in `charts/`, and of those that a `file://` repository names, such as a library chart."""
        scene = self._sources.scene
        written = b"".join(scene.read(f"{self.folder}/{name}.yaml") or b"" for name in ("Chart", "requirements"))
        named = (os.path.join(self.folder, os.fsdecode(each)) for each in _LOCAL_REPOSITORY.findall(written))
        folders = [*map(os.path.normpath, named), *scene.survey.children(f"{self.folder}/charts")[1]]
        charts = [each for each in dict.fromkeys(folders) if scene.tree.entry(f"{each}/Chart.yaml") is Entry.FILE]
        return [path for each in charts for path in self._templates_of(each) if os.path.basename(path).startswith("_")]

    def _name(self, path: str) -> str:
        return f"{self.name}/{os.path.relpath(path, self.folder)}"

    def render(self, path: str, *, decides: bool = True) -> Text:
        if path in self.failures:
            raise Unrenderable(self.failures[path])
        renderer = self._renderer
        renderer.decides, renderer.budget = decides, Budget()
        top = {
            "Values": self.values,
            "Files": ChartFiles(self.folder),
            "Chart": self._metadata,
            "Template": {"Name": self._name(path), "BasePath": self._name(f"{self.folder}/templates")},
            **{name: Unknown(f".{name} is set at installation") for name in ("Release", "Capabilities", "Subcharts")},
        }
        return renderer.include(renderer.definitions[self._name(path)], top)

    def _read_metadata(self) -> Value:
        try:
            written = self._sources.table(f"{self.folder}/Chart.yaml").items()
        except Unrenderable as error:
            return Unknown(str(error))
        return {
            key[:1].upper() + key[1:]: value if isinstance(value, Text) else Unknown(f".Chart.{key} is no string")
            for key, value in written
        }


def _overlaid(lower: Value, upper: Value) -> Value:
    """Helm merges mappings key by key, and any other value replaces the one below it."""
    if isinstance(lower, Unknown) and isinstance(upper, Mapping):
        return lower
    if not (isinstance(lower, Mapping) and isinstance(upper, Mapping)):
        return upper
    table = Table()
    table.update(lower)
    table.places = {key: place for key, place in getattr(lower, "places", {}).items() if key not in upper}
    table.places.update(getattr(upper, "places", {}))
    for key, value in upper.items():
        if value is None and key in lower:
            del table[key]
        else:
            table[key] = _overlaid(lower.get(key), value)
    return table
