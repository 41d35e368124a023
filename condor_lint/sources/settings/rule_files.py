"""Finds and reads the files of a site's own rules, through a tree."""

from __future__ import annotations

import os
from collections.abc import Iterator

from condor_lint.findings import UsageError
from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.pool import RuleFiles
from condor_lint.sources.settings.schema import FILE_NAME
from condor_lint.sources.tree.disk import DiskTree, Entry, Tree, given_path
from condor_lint.sources.tree.globs import matching


def matching_rule_files(tree: Tree, folder: str, pattern: str) -> RuleFiles:
    """For a file, folder or glob of condor-lint.toml. Raises ValueError."""
    if "**" in pattern:
        raise ValueError(f"{pattern}: `**` is not supported here; a folder is read with its subfolders")
    return _read(tree, matching(tree, folder, pattern), pattern)


def named_rule_files(given: str) -> RuleFiles:
    """For a file or folder on the command line. Raises UsageError."""
    path = given_path(given)
    tree = DiskTree([path])
    try:
        return _read(tree, [] if tree.entry(path) is Entry.MISSING else [path], given)
    except ValueError as error:
        raise UsageError(f"--rules: {error}") from None


def _read(tree: Tree, paths: list[str], written: str) -> RuleFiles:
    """Finding nothing is an error, or a mistyped path would switch rules off unseen."""
    if not paths:
        raise ValueError(f"{written} does not exist")
    visited: set[str] = set()
    files = tuple(file for path in paths for file in _under(tree, path, visited))
    if not files:
        raise ValueError(f"{written} gives no rule: a rule is a file named ID.toml")
    return files


def _under(tree: Tree, path: str, visited: set[str]) -> Iterator[tuple[str, bytes]]:
    try:
        real = tree.real(path)  # a link out of the tree could be a folder of rules, whatever its name
        if tree.entry(path) is Entry.FOLDER:
            if real not in visited:
                visited.add(real)
                for name in tree.names(path):
                    if not name.startswith("."):
                        yield from _under(tree, os.path.join(path, name), visited)
        elif path.endswith(".toml") and os.path.basename(path) != FILE_NAME:
            yield path, tree.read(path)
    except Absent:
        raise ValueError(f"{os.path.relpath(path)} does not exist") from None
    except OutOfReach as refusal:
        raise ValueError(f"{os.path.relpath(path)} is not read, because {refusal}") from None
