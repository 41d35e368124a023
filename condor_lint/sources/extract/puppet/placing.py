"""The HTCondor configuration that a host's file, file_line and concat resources put on it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from condor_lint.language.document import Document
from condor_lint.language.records import UNKNOWN_PART, Origin
from condor_lint.sources.extract.puppet.catalog import Resource
from condor_lint.sources.extract.puppet.modules import Modules
from condor_lint.sources.extract.rendering.documents import Rendered, arms_of
from condor_lint.sources.extract.rendering.reading import is_configuration
from condor_lint.sources.extract.rendering.values import Text, Unknown, Value, as_bytes, joined
from condor_lint.sources.extract.results import Placed
from condor_lint.sources.tree.disk import Entry

_READ_BY_HTCONDOR = re.compile(r"/condor(-ce)?/config\.d/[^/]+$|/condor_config(\.local)?$")
_MODULE_FILE = "puppet:///modules/"


def placed_by(resources: Sequence[Resource], modules: Modules) -> Iterator[Placed]:
    concats = {_path(each.title): _destination(each) for each in resources if each.kind == "concat"}
    fragments = [each for each in resources if each.kind == "concat::fragment"]
    fragments.sort(key=lambda each: (_path(each.attributes.get("order", "10")), _path(each.title)))
    files, lines = ([each for each in resources if each.kind == kind] for kind in ("file", "file_line"))
    for resource in (*files, *fragments, *lines):
        if _path(resource.attributes.get("ensure")) in ("absent", "link"):
            continue
        target = _path(resource.attributes.get("target"))
        destination = concats.get(target, target) if resource.kind == "concat::fragment" else _destination(resource)
        origin = Origin(resource.place.file, modules.sources.line(resource.place))
        doubt = resource.sides[-1].why if resource.sides else ""
        for path, documents in _contents(resource, destination, modules):
            unsure = "condor" in path.lower() or path.startswith(UNKNOWN_PART)
            if _READ_BY_HTCONDOR.search(path) or (unsure and any(is_configuration(each, path) for each in documents)):
                for index, document in enumerate(documents):
                    appends = resource.kind != "file" or index > 0
                    yield Placed(
                        document, path if path.startswith("/") else "", origin, appends, doubt, arms_of(resource.sides)
                    )


def _path(value: Value) -> str:
    return os.fsdecode(as_bytes(str(joined([value]))))


def _destination(resource: Resource) -> str:
    return _path(resource.attributes.get("path") or resource.title)


def _contents(resource: Resource, destination: str, modules: Modules) -> Iterator[tuple[str, list[Document]]]:
    scene = modules.sources.scene
    content = resource.attributes.get("line" if resource.kind == "file_line" else "content")
    if source := resource.attributes.get("source"):
        names = [_path(each) for each in (source if isinstance(source, list) else [source])]
        paths = (modules.path(name.removeprefix(_MODULE_FILE), "files") for name in names)
        path = None if any(UNKNOWN_PART in name for name in names) else next(filter(None, paths), None)
        if path:
            is_folder = scene.tree.entry(path) is Entry.FOLDER
            for file in scene.survey.walk(path) if is_folder else [path]:
                if (data := scene.read(file)) is not None:
                    yield destination.rstrip("/") + file[len(path) :], [Document.plain(file, data)]
            return
        content = Unknown("the file that its `source` names is not known")
    if isinstance(content, Unknown):
        content = joined([content])
    if isinstance(content, Text) and content.pieces:
        pieces = tuple(piece._replace(place=piece.place or resource.place) for piece in content.pieces)
        file = (pieces[0].place or resource.place).file
        rendered = Rendered(Text(pieces), file, modules.sources, is_configuration=True)
        yield destination, rendered.by_file(rendered.document)
