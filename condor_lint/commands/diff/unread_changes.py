"""The files that a change touches, and that were read only in part or not at all."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.findings import Coverage, FileCoverage
from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.pool import Pool
from condor_lint.sources.tree.disk import Tree


def unread_changes(before: Pool, earlier: Tree, after: Pool, later: Tree) -> Iterator[FileCoverage]:
    """A file that is still there counts as it is read now."""
    for each in {each.file: each for pool in (before, after) for each in pool.layout.files}.values():
        if each.state is not Coverage.CHECKED and _content(earlier, each.file) != _content(later, each.file):
            yield each


def _content(tree: Tree, path: str) -> bytes | None:
    try:
        return tree.read(path)
    except (Absent, OutOfReach):
        return None
