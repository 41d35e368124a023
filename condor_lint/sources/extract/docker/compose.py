"""The services of a Compose file: each is its image, with the files and variables that the service adds."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator

from condor_lint.language.document import Document, Slice
from condor_lint.language.records import Gap, Origin
from condor_lint.sources.extract.docker.builds import Build
from condor_lint.sources.extract.docker.context import Context
from condor_lint.sources.extract.docker.image import Image, note_unseen
from condor_lint.sources.extract.docker.services import Part, Service
from condor_lint.sources.extract.scene import Scene
from condor_lint.sources.extract.shell.machine import Machine
from condor_lint.sources.extract.shell.quoting import Unreadable
from condor_lint.sources.extract.shell.text import Text, spelled
from condor_lint.sources.extract.shell.words import DOUBLE_QUOTED, Expander, unescaped
from condor_lint.sources.extract.yaml_nodes import Mapping, Scalar, Tagged

_INTERPOLATED = re.compile(rb"\$(?:\$|[A-Za-z_]\w*|\{(?:[^{}]|\{[^{}]*\})*\})")
_ARGUMENT = re.compile(rb"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\])+""", re.S)
_ENV_LINE = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*(?:export[ \t]+)?([\w.]+)[ \t]*=[ \t]*([^\r\n]*)")


def build_of(service: Service) -> Build | None:
    if not (parts := service.parts("build")):
        return None
    stated = [each for each in parts if each.node.string() or each.node.string("context")] or parts[:1]
    context = stated[-1].path(stated[-1].node.string() or stated[-1].node.string("context") or ".")
    dockerfile = os.path.normpath(os.path.join(context, service.string("build", "dockerfile") or "Dockerfile"))
    arguments = tuple((spelled(name), value) for part in service.parts("build", "args") for name, value in _pairs(part))
    return Build(dockerfile, context, service.string("build", "target"), arguments)


def machine_of(service: Service, image: Image, scene: Scene) -> Machine:
    machine = image.machine
    image.forget_defaults()
    machine.missing += service.missing
    for entry in _entries(service, "env_file"):
        written = entry.node.string() or entry.node.string("path")
        if (data := scene.read(path := entry.path(written))) is not None:
            _read_env_file(machine, Document.plain(path, data))
        else:
            origin = entry.manifest.origin(entry.node)
            machine.missing.append(Gap(f"the variables of {written}", "it is not in the repository", origin))
    for part in service.parts("environment"):
        for variable, value in _pairs(part):
            machine.export(variable, value)
    mounts = {}  # a later one replaces that with the same target
    for volume in _entries(service, "volumes"):
        short = re.findall(r"(?:\$\{[^}]*\}|[^:])+", volume.node.string())
        source, target = short[:2] if len(short) > 1 else (volume.node.string("source"), volume.node.string("target"))
        mounts[posixpath.normpath(target)] = volume, source
    for target, (volume, source) in sorted(mounts.items(), key=lambda each: each[0].count("/")):
        _mount(machine, scene, volume, source, target)
    for section, folder in (("configs", "/"), ("secrets", "/run/secrets")):
        for use in _entries(service, section):
            name = use.node.string() or use.node.string("source")
            defined = [
                Part(file, node)
                for file in service.files
                for root in file.roots[:1]
                if (node := root.get(section, name))
            ]
            target = posixpath.normpath(posixpath.join(folder, use.node.string("target") or name))
            if not (defined and _place(machine, scene, defined[-1], target, use.manifest.origin(use.node))):
                note_unseen(machine, name, target, use.manifest.origin(use.node))
    for entrypoint in service.parts("entrypoint")[-1:]:
        image.entrypoint, image.command = _command(entrypoint), []
    for command in service.parts("command")[-1:]:
        image.command = _command(command)
    return image.started()


def _entries(service: Service, key: str) -> Iterator[Part]:
    """The items of a list, from all definitions. One item may stand for a list of one."""
    for manifest, node in service.parts(key):
        yield from (Part(manifest, each) for each in ([node] if node.string() else node.elements()))


def _pairs(part: Part) -> Iterator[tuple[Document, Document]]:
    """Of a mapping, or of a list of `NAME=value`. A name alone takes its value from whoever starts the service."""
    manifest = part.manifest
    for key, value in manifest.entries(part.node):
        name = manifest.document(key)
        yield name, _interpolated(manifest.document(value)) if value.value is not None else _passed_on(Text(name))
    if isinstance(node := part.node, Mapping):
        tagged = [node.keys[key] for key, value in node.entries.items() if isinstance(value, Tagged)]  # as by `!reset`
        yield from ((name, _passed_on(Text(name))) for name in map(manifest.document, tagged))
    for item in manifest.words(part.node.elements()):
        text = Text(_interpolated(item))
        sign = text.data.find(b"=")
        yield (text.part(0, sign), text.part(sign + 1)) if sign > 0 else (text.document, _passed_on(text))


def _mount(machine: Machine, scene: Scene, part: Part, source: str, target: str, origin: Origin | None = None) -> None:
    path, origin = part.path(source), origin or part.manifest.origin(part.node)
    context = Context(scene, os.path.dirname(path))
    local = re.match(r"\.|\$\{?PWD", source) and scene.tree.holds(path)
    if not (local and context.matches(os.path.basename(path))):
        return note_unseen(machine, source, target, origin)
    for hidden in machine.below(target):
        machine.remove(hidden)
    if not context.is_folder(path):
        return machine.copy_in(path, target, origin)
    for file in scene.survey.walk(path):
        machine.copy_in(file, target + file[len(path) :], origin)
    return None


def _place(machine: Machine, scene: Scene, definition: Part, target: str, origin: Origin) -> bool:
    """Whether the definition of a config or a secret says what it holds."""
    content, file = definition.manifest.at(definition.node, "content"), definition.node.string("file")
    if content:
        machine.write(target, [_interpolated(content)], origin)
    elif file:
        _mount(machine, scene, definition, f"./{file}" if re.match(r"\w", file) else file, target, origin)
    return bool(content or file)


def _command(part: Part) -> list[Document]:
    if not isinstance(part.node, Scalar):
        return [_interpolated(each) for each in part.manifest.words(part.node.elements())]
    text = Text(_interpolated(part.manifest.document(part.node)))  # split as a shell would, but nothing is expanded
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
