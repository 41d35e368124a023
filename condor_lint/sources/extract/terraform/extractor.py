"""Reads the templates that a Terraform module renders, its heredocs, and template files that no module names."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import partial

from condor_lint.sources.extract.rendering.expressions import Node
from condor_lint.sources.extract.rendering.reading import (
    guarded,
    printed_lines,
    read_rendered,
    unseen_settings,
    untaken,
)
from condor_lint.sources.extract.rendering.sources import Sources
from condor_lint.sources.extract.rendering.values import FAILURES
from condor_lint.sources.extract.results import Extraction
from condor_lint.sources.extract.scene import Scene
from condor_lint.sources.extract.terraform.inputs import Attribute, Inputs
from condor_lint.sources.extract.terraform.module import Module
from condor_lint.sources.extract.terraform.syntax import HclParser


def extract(scene: Scene) -> Extraction:
    sources, found, rendered = Sources(scene), Extraction(), set()
    inputs = Inputs(sources)
    templates = [path for path in scene.candidates if not path.endswith(".tf")]
    folders = [os.path.dirname(path) for path in scene.candidates if path.endswith(".tf")]
    folders += (os.path.dirname(folder) for path in templates for folder in (path, os.path.dirname(path)))
    for folder in dict.fromkeys(folders):
        attributes = _attributes(folder, sources)
        named = {f"local.{words[1]}": value for words, value in attributes if words[:-1] == ("locals",)}
        filled = {**named, **{f"var.{name}": value for name, value in inputs.of(folder, attributes).items()}}
        for node in (node for words, value in attributes if words[-1] != "description" for node in value.walk()):
            if node.kind == "heredoc":
                # A heredoc is read only once, so a default must not hide one of its branches.
                branches = any(each.kind in ("if", "each") for each in node.walk())
                module = Module(sources, folder, named if branches else filled)
                found += guarded(node.place.file, partial(_heredoc, module, node))
            elif (node.kind, node.value, len(node.children)) == ("call", "templatefile", 2):
                module = Module(sources, folder, filled)
                with suppress(*FAILURES):
                    if (path := module.template_path(node)) and _speaks_of_htcondor(path, scene):
                        rendered.add(path)
                        found += guarded(path, partial(_template, module, path, node.children[1]))
    seen = printed_lines(found)
    for path in templates:
        read = partial(guarded, path, partial(_template, Module(sources, os.path.dirname(path), {}), path))
        if path in seen and unseen_settings(path, sources, seen):
            found += untaken(read(), path)
        elif path not in rendered and _is_terraform(path, scene):
            found += read()
    return found


def _speaks_of_htcondor(path: str, scene: Scene) -> bool:
    return path in scene.candidates or b"condor" in (scene.read(path) or b"").lower()


def _is_terraform(path: str, scene: Scene) -> bool:
    """Other programs name their templates .tpl and .tmpl too."""
    data = scene.read(path) or b""
    return path.endswith(".tftpl") or ((b"${" in data or b"%{" in data) and b"{{" not in data)


def _attributes(folder: str, sources: Sources) -> list[Attribute]:
    """What cannot be parsed is left, and so is named as not checked if it holds settings."""
    attributes: list[Attribute] = []
    for path in sources.scene.survey.children(folder)[0] if sources.scene.tree.holds(folder) else ():
        if path.endswith(".tf"):
            with suppress(*FAILURES):
                attributes += list(HclParser(path, sources[path]).attributes())
    return attributes


def _heredoc(module: Module, node: Node) -> Extraction:
    file = node.place.file
    if file not in module.sources.scene.candidates:
        return Extraction()
    text = module.on_heredoc(node)
    line = module.sources.line(node.place)
    name = "manifest.yaml" if "apiVersion:" in str(text) else f"{file.removesuffix('.tf')}-{line}"
    return read_rendered(text, file, module.sources, name)


def _template(module: Module, path: str, arguments: Node | None = None) -> Extraction:
    return read_rendered(module.template(path, arguments), path, module.sources)
