"""The path patterns of condor-lint.toml."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.sources.tree.disk import Entry, Tree, is_within


@dataclass(frozen=True)
class Exclusions:
    """As in .gitignore, a pattern with no slash but a final one matches at any depth."""

    folder: str = "/"
    patterns: tuple[str, ...] = ()

    def cover(self, path: str) -> bool:
        if not self.patterns or not is_within(path, self.folder):
            return False
        parts = path[len(self.folder) :].strip("/").split("/")
        return any(_matches_start(_parts(pattern), parts) for pattern in self.patterns)


def _parts(pattern: str) -> list[str]:
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    return parts if "/" in pattern.rstrip("/") else ["**", *parts]


def _matches_start(pattern: Sequence[str], parts: Sequence[str]) -> bool:
    reached = {0}
    for piece in pattern:
        if piece == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], piece)}
        if not reached:
            return False
    return True


def matching(tree: Tree, folder: str, pattern: str) -> list[str]:
    """The files and folders that a pattern names, in byte order. `*` matches no leading dot and no slash."""
    found = [folder]
    for piece in pattern.strip("/").split("/"):
        if set(piece) & set("*?["):
            found = [
                os.path.join(above, name)
                for above in found
                for name in _names(tree, above)
                if fnmatchcase(name, piece) and not name.startswith(".")
            ]
        else:
            found = [os.path.normpath(os.path.join(above, piece)) for above in found]
    return [path for path in found if tree.entry(path) is not Entry.MISSING]


def _names(tree: Tree, folder: str) -> list[str]:
    try:
        return tree.names(folder)
    except (Absent, OutOfReach):
        return []
