"""A Jinja template that nothing in the repository renders. Every variable in it is a hole."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from condor_lint.findings import Coverage
from condor_lint.language.document import Definition, Document
from condor_lint.language.parsing.unrendered import template_language
from condor_lint.sources.classify import naming
from condor_lint.sources.classify.content import Kind, inspect
from condor_lint.sources.extract.jinja.documents import documents_of
from condor_lint.sources.extract.jinja.parsing import Template
from condor_lint.sources.extract.jinja.pieces import Piece, encoded, pieces_of, text_of
from condor_lint.sources.extract.jinja.rendering import render
from condor_lint.sources.extract.jinja.values import Budget, NotRendered, Unknown
from condor_lint.sources.extract.results import Extraction, FileState, Placed
from condor_lint.sources.extract.scene import Scene

SUFFIX = re.compile(r"\.(j2|jinja2?)$")
_CONFIGURATION_PATH = re.compile(r"condor[^/]*/(.*/)?config\.d/[^/]+$|/condor_config[^/]*$")
_SHELL = re.compile(rb"#!.*\b(ba|da|k|z)?sh\b")
_MANIFEST = re.compile(rb"^(kind|write_files|runcmd|bootcmd):", re.M)
_LIST_OF_MAPPINGS = re.compile(rb"^[ \t]*- [\w.]+:\s", re.M)
_YAML_KEY = re.compile(rb"^[ \t]*(?:- )?[\w.]+:\s", re.M)
_ASSIGNMENT = re.compile(rb"^[\w.]+[ \t]*=", re.M)
MANAGED = "# Ansible managed"  # a site that prints `ansible_managed` alone on a line has made it a comment


def extract(scene: Scene) -> Extraction:
    found = Extraction()
    for path in scene.candidates:
        data = scene.read(path) or b""
        if not (SUFFIX.search(path) or template_language(path, data) == "Jinja"):
            continue
        kind = scene.survey.content(path).kind
        try:
            pieces = unfilled(Document.plain(path, data), scene.inputs.variables)
        except NotRendered as error:
            if kind in (Kind.TEMPLATE, Kind.CONFIGURATION):
                found += Extraction(files=(FileState(path, Coverage.NOT_CHECKED, str(error)),))
            continue
        if (kind in (Kind.TEMPLATE, Kind.CONFIGURATION) and not _is_yaml(data)) or is_configuration(path, pieces):
            found += Extraction(loose=tuple(map(Placed, documents_of(pieces))))
        elif SUFFIX.search(path):
            found = sum((_of_another_carrier(each) for each in documents_of(pieces)), found)
    return found


def _of_another_carrier(document: Document) -> Extraction:
    """The template of a shell script, a manifest or cloud-init's user data."""
    name = SUFFIX.sub("", document.file)
    if _SHELL.match(document.text) or name.endswith((".sh", ".bash")):
        from condor_lint.sources.extract.shell.extractor import read_script

        return read_script(document)
    if _MANIFEST.search(document.text):
        from condor_lint.sources.extract.kubernetes.extractor import read_manifests

        return read_manifests([document])
    return Extraction()


def unfilled(document: Document, supplied: Mapping[str, Any] | None = None) -> list[Piece]:
    """A template with every variable unknown but those that condor-lint.toml supplies. Raises NotRendered."""

    def look_up(name: str) -> tuple[Any, tuple[Definition, ...]]:
        return (supplied[name], ()) if supplied and name in supplied else nothing_known(name)

    return render(Template(pieces_of(document)), look_up, Budget())


def nothing_known(name: str) -> tuple[Any, tuple[Definition, ...]]:
    return MANAGED if name == "ansible_managed" else Unknown(f"nothing that was read gives {name} a value"), ()


def is_configuration_path(path: str) -> bool:
    return _CONFIGURATION_PATH.search(path) is not None


def _is_yaml(text: bytes) -> bool:
    """As a playbook or a manifest is, though some of its keys may be named as knobs are."""
    return bool(_LIST_OF_MAPPINGS.search(text)) and len(_YAML_KEY.findall(text)) > len(_ASSIGNMENT.findall(text))


def is_configuration(path: str, pieces: Sequence[Piece]) -> bool:
    """Whether rendered text is HTCondor's. The path is the template's or its destination."""
    path, text = naming.TEMPLATE_SUFFIX.sub("", path), encoded(text_of(pieces))
    if _is_yaml(text):
        return False
    kind = inspect(f"{path}.j2", text, allow_misspelling=True).kind
    named = "condor" in os.path.basename(path).lower() and naming.suggests_configuration(path)
    placed = is_configuration_path(path) or path.startswith("/etc/condor")
    return kind is Kind.CONFIGURATION or (kind is Kind.MACROS and (named or placed))
