"""The path patterns of condor-lint.toml."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.sources.tree.disk import Entry, Tree, is_within

if TYPE_CHECKING:
    from pathspec import PathSpec

_CARET_FIRST = re.compile(r"\[\^([^\]]*)\]")
_LITERAL = re.compile(r"(\[!?\]?[^\]]*\])|([\[\\]| $)")


@dataclass(frozen=True)
class Exclusions:
    """As in .gitignore: a pattern with no slash but a final one matches at any depth, and `!` brings a match back."""

    folder: str = "/"
    patterns: tuple[str, ...] = ()

    def cover(self, path: str) -> bool:
        if not self.patterns or not is_within(path, self.folder):
            return False
        parts = path[len(self.folder) :].strip("/").split("/")
        return any(map(self._spec.match_file, accumulate(parts, os.path.join)))  # a folder covers what is in it

    @cached_property
    def _spec(self) -> PathSpec[Any]:
        from pathspec import PathSpec

        negates = any(pattern.startswith("!") for pattern in self.patterns)
        spec: PathSpec[Any] = PathSpec([])
        for pattern in self.patterns:
            with suppress(re.error):  # a range such as [z-a] matches nothing
                spec += PathSpec.from_lines("gitignore", [_as_gitignore(pattern, negates)])
        return spec


def _as_gitignore(pattern: str, negates: bool) -> str:
    """Unlike git's, these patterns may hold `./`, match a file despite a final slash, and have no escapes or comments.

    `old/**` covers the folder `old` too, unless a `!` pattern may need something in it.
    """
    sign, pattern = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    parts = [part for part in pattern.split("/") if part not in ("", ".")]
    while parts[-1:] == ["**"] and not negates:
        parts.pop()
    plain = (
        _LITERAL.sub(lambda found: found[1] or f"\\{found[2]}", _CARET_FIRST.sub(r"[\1^]", part)) for part in parts
    )
    return sign + ("/" if "/" in pattern.rstrip("/") else "**/") + ("/".join(plain) or "*")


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
