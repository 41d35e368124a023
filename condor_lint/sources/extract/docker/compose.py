"""The services of a Compose file: each is its image, with the files and variables that the service adds."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator

from condor_lint.language.document import Document, Slice
from condor_lint.sources.extract.docker.builds import Build, Builder
from condor_lint.sources.extract.docker.context import Context
from condor_lint.sources.extract.docker.image import Image, note_unseen
from condor_lint.sources.extract.kubernetes.manifest import Manifest
from condor_lint.sources.extract.shell.machine import Machine
from condor_lint.sources.extract.shell.quoting import Unreadable
from condor_lint.sources.extract.shell.text import Text, spelled
from condor_lint.sources.extract.shell.words import DOUBLE_QUOTED, Expander, unescaped
from condor_lint.sources.extract.yaml_nodes import Node, Scalar

_INTERPOLATED = re.compile(rb"\$(?:\$|[A-Za-z_]\w*|\{(?:[^{}]|\{[^{}]*\})*\})")
_ARGUMENT = re.compile(rb"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\])+""", re.S)
_ENV_LINE = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*(?:export[ \t]+)?([\w.]+)[ \t]*=[ \t]*([^\r\n]*)")


class Compose:
    def __init__(self, manifest: Manifest, builder: Builder) -> None:
        self.manifest, self.builder, self.file = manifest, builder, manifest.file
        self._top = manifest.roots[0] if manifest.roots else None
        self.services = self._top.members("services") if self._top else {}

    def build_of(self, service: Node) -> Build | None:
        build = service.get("build")
        if build is None:
            return None
        context = self._path(build.string() or build.string("context") or ".")
        dockerfile = os.path.normpath(os.path.join(context, build.string("dockerfile") or "Dockerfile"))
        arguments = tuple((spelled(name), value) for name, value in self._pairs(build.get("args")))
        return Build(dockerfile, context, build.string("target"), arguments)

    def machine_of(self, service: Node, image: Image) -> Machine:
        machine = image.machine
        image.forget_defaults()
        for entry in service.elements("env_file") or filter(None, [service.get("env_file")]):
            path = self._path(entry.string() or entry.string("path"))
            if (data := self.builder.scene.read(path)) is not None:
                _read_env_file(machine, Document.plain(path, data))
        for name, value in self._pairs(service.get("environment")):
            machine.export(name, value)
        for volume in service.elements("volumes"):
            short = re.findall(r"(?:\$\{[^}]*\}|[^:])+", volume.string())
            source, target = short[:2] if len(short) > 1 else (volume.string("source"), volume.string("target"))
            self._mount(machine, volume, source, target)
        for section, folder in (("configs", "/"), ("secrets", "/run/secrets")):
            for use in service.elements(section):
                key = use.string() or use.string("source")
                self._place(machine, use, section, key, posixpath.join(folder, use.string("target") or key))
        if entrypoint := service.get("entrypoint"):
            image.entrypoint, image.command = self._command(entrypoint), []
        if command := service.get("command"):
            image.command = self._command(command)
        return image.started()

    def _path(self, written: str) -> str:
        written = re.sub(r"^\$(PWD|\{PWD\})", ".", written.replace("\0", ""))
        return os.path.normpath(os.path.join(os.path.dirname(self.file), written))

    def _value(self, node: Scalar) -> Document:
        return _interpolated(self.manifest.document(node))

    def _pairs(self, node: Node | None) -> Iterator[tuple[Document, Document]]:
        """Of a mapping, or of a list of `NAME=value`. A name alone takes its value from whoever starts the service."""
        for key, value in self.manifest.entries(node):
            name = self.manifest.document(key)
            yield name, self._value(value) if value.value is not None else _passed_on(Text(name))
        for item in node.elements() if node else ():
            if isinstance(item, Scalar):
                text = Text(self._value(item))
                sign = text.data.find(b"=")
                yield (text.part(0, sign), text.part(sign + 1)) if sign > 0 else (text.document, _passed_on(text))

    def _mount(self, machine: Machine, node: Node, source: str, target: str) -> None:
        path, target, origin = self._path(source), posixpath.normpath(target), self.manifest.origin(node)
        context = Context(self.builder.scene, os.path.dirname(path))
        local = re.match(r"\.|\$\{?PWD", source) and context.scene.tree.holds(path)
        if not (local and context.matches(os.path.basename(path))):
            return note_unseen(machine, source, target, origin)
        for hidden in machine.below(target):
            machine.remove(hidden)
        if not context.is_folder(path):
            return machine.copy_in(path, target, origin)
        for file in context.scene.survey.walk(path):
            machine.copy_in(file, target + file[len(path) :], origin)
        return None

    def _place(self, machine: Machine, use: Node, section: str, name: str, target: str) -> None:
        definition = self._top.get(section, name) if self._top else None
        content = definition.get("content") if definition else None
        if isinstance(content, Scalar):
            machine.write(target, [self._value(content)], self.manifest.origin(use))
        elif definition and (file := definition.string("file")):
            self._mount(machine, use, f"./{file}" if re.match(r"\w", file) else file, target)
        else:
            note_unseen(machine, name, target, self.manifest.origin(use))

    def _command(self, node: Node) -> list[Document]:
        if not isinstance(node, Scalar):
            return [self._value(each) for each in node.elements() if isinstance(each, Scalar)]
        text = Text(self._value(node))  # it is split as a shell would, but nothing is expanded
        try:
            return [Expander(text, None).word(*found.span()) for found in _ARGUMENT.finditer(text.data)]
        except Unreadable:
            return []


def _passed_on(name: Text) -> Document:
    return name.of([name.hole(0, len(name.data), f"{name.shown(0, len(name.data))} is set by whoever starts it")])


def _interpolated(document: Document) -> Document:
    text, slices, position = Text(document), list[Slice](), 0
    for found in _INTERPOLATED.finditer(text.data):
        why = f"Compose takes {text.shown(*found.span())} from the environment"
        slices += text.cut(position, found.start(), b"$")
        slices.append(text.instead(*found.span(), b"$") if found[0] == b"$$" else text.hole(*found.span(), why))
        position = found.end()
    return text.of(slices + text.cut(position, reserved=b"$"))


def _read_env_file(machine: Machine, document: Document) -> None:
    text = Text(document)
    for line in _ENV_LINE.finditer(text.data):
        start, end = line.span(2)
        if quoted := re.match(rb"""'[^']*'|"(?:\\.|[^"\\])*\"""", line[2]):
            end = start + quoted.end()
            value = text.of(text.cut(start + 1, end - 1, DOUBLE_QUOTED + b"'"))
            value = unescaped(_interpolated(value), b'"') if line[2].startswith(b'"') else value
        else:
            value = _interpolated(text.part(start, start + len(re.split(rb"\s#", line[2])[0].rstrip())))
        machine.export(text.part(*line.span(1)), value)
