"""YAML that may itself be the text of a template, with each value mapped back to the file that the author edits."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from condor_lint.findings import Coverage
from condor_lint.language.document import Document, Slice
from condor_lint.language.records import Origin
from condor_lint.sources.extract.results import Extraction, FileState
from condor_lint.sources.extract.shell.placement import may_configure
from condor_lint.sources.extract.shell.text import UNKNOWN, Text, is_known
from condor_lint.sources.extract.yaml_nodes import Mapping, Node, Scalar, YamlError, read_yaml

_RESERVED = {'"': b'"\\', "'": b"'", "": b":#'\",[]{}&*!|>%@`"}
_BLOCK_START = re.compile(rb"(?:^|[:-]\s+)[|>][-+\d]*\s*(?:#.*)?$")


class Manifest:
    def __init__(self, document: Document) -> None:
        self.file = document.file
        self.text = Text(document if is_known(document) else _without_stray_holes(Text(document)))
        self.roots: list[Node] = []
        self.error = ""
        try:
            self.roots = read_yaml(document.file, self.text.data)
        except YamlError as error:  # a line of rendered text would mislead
            self.error = re.sub(r" at line \d+", " once rendered", str(error)) if document.slices else str(error)

    def path(self, written: str) -> str:
        """A path that it names, which counts from its own folder."""
        return os.path.normpath(os.path.join(os.path.dirname(self.file), written))

    def document(self, node: Scalar) -> Document:
        text, reserved, slices = self.text, _RESERVED.get(node.style, b""), list[Slice]()
        for piece in node.slices():
            if piece.text and text.data[piece.start : piece.end] == piece.text:
                slices += text.cut(piece.start, piece.end, reserved)
            else:
                slices.append(text.instead(piece.start, piece.end, piece.text))
        return text.of(slices)

    def at(self, node: Node, *keys: str) -> Document | None:
        found = node.get(*keys)
        return self.document(found) if isinstance(found, Scalar) else None

    def words(self, nodes: list[Node]) -> list[Document]:
        return [self.document(each) for each in nodes if isinstance(each, Scalar)]

    def entries(self, node: Node | None) -> Iterator[tuple[Scalar, Scalar]]:
        """The keys of a mapping whose values are text."""
        if isinstance(node, Mapping):
            yield from ((node.keys[name], value) for name, value in node.entries.items() if isinstance(value, Scalar))

    def origin(self, node: Node) -> Origin:
        return self.text.origin(node.start)

    def unknown(self, node: Node, why: str) -> Document:
        return self.text.of([self.text.hole(node.start, node.start + 1, why)])


def unreadable(manifest: Manifest) -> Extraction:
    if manifest.error and may_configure(manifest.text.data):
        return Extraction(files=(FileState(manifest.file, Coverage.NOT_CHECKED, manifest.error),))
    return Extraction()


def _without_stray_holes(text: Text) -> Document:
    """A hole on a line of its own is no YAML. In a block of text it is indented to fit, and elsewhere it is dropped."""
    slices: list[Slice] = []
    parent: int | None = None  # the indentation of the key whose block of text this line is in
    inside = 0  # and that of the block
    for line in re.finditer(rb"( *)([^\n]*)\n?", text.data):
        indent, content = len(line[1]), line[2].strip()
        if content and not content.replace(UNKNOWN, b"").strip():
            if parent is not None and (indent > parent or not inside or not indent):
                inside = inside or max(indent, parent + 2)
                slices += [text.instead(*line.span(1), b" " * inside), *text.cut(line.start(2), line.end())]
            continue
        if content and parent is not None and indent > parent:
            inside = inside or indent
        elif content:
            parent = len(line[0]) - len(line[0].lstrip(b" -")) if _BLOCK_START.search(content) else None
            parent, inside = indent if parent is not None and b":" not in content else parent, 0
        slices += text.cut(*line.span())
    return text.of(slices)
