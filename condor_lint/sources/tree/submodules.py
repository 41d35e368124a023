"""Submodules that are not checked out. Their folders look empty, which must not pass for holding nothing."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.sources.tree.disk import Entry, Tree, is_within, lineage

NOT_CHECKED_OUT = "it is a submodule that is not checked out; run `git submodule update --init`"
_PATH = re.compile(rb'^[ \t]*path[ \t]*=[ \t]*"?(.+?)"?[ \t\r]*$', re.M)


def missing_submodules(tree: Tree, path: str) -> Iterator[str]:
    """Those of the repositories that hold a path."""
    for top in filter(tree.holds, lineage(path)):
        with suppress(Absent, OutOfReach):
            for written in _PATH.findall(tree.read(os.path.join(top, ".gitmodules"))):
                folder = os.path.normpath(os.path.join(top, os.fsdecode(written)))
                entry = tree.entry(folder)
                if entry is Entry.MISSING or (entry is Entry.FOLDER and not tree.names(folder)):
                    yield folder


def in_missing_submodule(tree: Tree, path: str) -> bool:
    return any(is_within(path, folder) for folder in missing_submodules(tree, os.path.dirname(path)))
