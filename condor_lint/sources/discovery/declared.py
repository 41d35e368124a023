"""Lays out a host whose paths the user listed, in condor-lint.toml or after --submit, --central or --execute."""

from __future__ import annotations

import os

from condor_lint.compression import compression_of
from condor_lint.decoding import decode
from condor_lint.findings import UsageError
from condor_lint.language.recipe import File, Folder, RootFile
from condor_lint.sources.classify import naming
from condor_lint.sources.classify.content import PIECE_KINDS, Kind
from condor_lint.sources.classify.dump_headers import failure_in
from condor_lint.sources.classify.survey import Survey
from condor_lint.sources.discovery.drafts import Draft, Layer, Reader
from condor_lint.sources.discovery.search import LOCAL_NAME, ROOT_NAME, is_root
from condor_lint.sources.settings.reading import DeclaredHost
from condor_lint.sources.system.files import SYSTEM_KINDS
from condor_lint.sources.tree.disk import Entry
from condor_lint.sources.tree.submodules import NOT_CHECKED_OUT, in_missing_submodule


def lay_out(reader: Reader, host: DeclaredHost) -> Draft:
    layers: list[Layer] = []
    root: Draft | None = None
    own = host.paths[-1]  # the last path that holds configuration
    for path in host.paths:
        found = _layers(reader.survey, path)
        if not found and in_missing_submodule(reader.survey.tree, path):
            raise UsageError(f"{os.path.relpath(path)}: {NOT_CHECKED_OUT}")
        if not found and not _holds_system_files(reader.survey, path):
            raise UsageError(f"{os.path.relpath(path)} holds no HTCondor configuration")
        for layer in found:
            if root is None and isinstance(layer, RootFile):
                root = Draft(layer.path, (layer,), mappings=host.mappings)
                layers.append(layer)
            elif root is None or layer.path not in reader.read(root).visited:
                layers.append(File(layer.path) if isinstance(layer, RootFile) else layer)
            own = path
    return Draft(root.path if root else own, tuple(layers), mappings=host.mappings, because="its paths were listed")


def require_configuration(survey: Survey, host: DeclaredHost) -> None:
    """A host whose one file is a failed attempt to save its values must not pass for a host at the defaults."""
    if len(host.paths) > 1 or survey.tree.entry(path := host.paths[0]) is not Entry.FILE:
        return
    kind, name, text = survey.content(path).kind, os.path.relpath(path), decode(survey.read(path))
    if said := failure_in(text):
        raise UsageError(f"{name} holds an error message and no configuration: {said[:100]!r}")
    if kind is Kind.BINARY or compression_of(survey.read(path)):
        raise UsageError(f"{name} is compressed or binary, and no saved output in gzip, xz or bzip2; unpack it first")
    if naming.suggests_configuration(os.path.basename(path)) or path in survey.refused:
        return
    if not text.strip():
        raise UsageError(f"{name} is empty; if it was to hold condor_config_val's output, that command failed")
    if kind in (Kind.UNTOLD, Kind.OTHER) and ("CondorVersion: " in text or "# Configuration from " in text):
        raise UsageError(f"{name} holds condor_config_val's output inside another format; save the plain output")


def _holds_system_files(survey: Survey, path: str) -> bool:
    files = survey.walk(path) if survey.tree.entry(path) is Entry.FOLDER else [path]
    return any(survey.content(file).kind in SYSTEM_KINDS for file in files)


def _layers(survey: Survey, path: str) -> list[Layer]:
    if survey.tree.entry(path) is not Entry.FOLDER:
        kind = survey.content(path).kind
        if kind in SYSTEM_KINDS:
            return []
        if kind is Kind.DUMP:
            raise UsageError(f"{os.path.relpath(path)} is {kind.value}, a whole host; it takes no other layer")
        return [RootFile(path) if is_root(survey, path) else File(path)]
    files, folders = survey.children(path)
    if path.endswith((".service.d", "/sysctl.d")):
        return []
    if naming.is_config_folder(path):
        return [Folder(path)]
    root, local, config_folder = (os.path.join(path, name) for name in (ROOT_NAME, LOCAL_NAME, "config.d"))
    if root in files:
        return [RootFile(root)]
    loose: list[Layer] = [
        File(file)
        for file in sorted(files, key=lambda file: file == local)
        if survey.content(file).kind in PIECE_KINDS or file in survey.refused
    ]
    if config_folder in folders:
        return [Folder(config_folder), *loose]
    plain = [folder for folder in folders if naming.is_plain(os.path.basename(folder))]
    if not loose and len(plain) == 1 and survey.tree.real(plain[0]) == plain[0]:
        return _layers(survey, plain[0])  # on the way down etc/condor
    return loose
