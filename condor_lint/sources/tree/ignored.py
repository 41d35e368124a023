"""Which files of a work tree git ignores. Such a file is often where a site keeps what must not be published."""

from __future__ import annotations

import fnmatch
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from condor_lint.decoding import decode
from condor_lint.findings import UsageError
from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.sources.tree.disk import DiskTree, is_within

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def ignored_by_git(files: Iterable[str], top: str) -> set[str]:
    """The patterns are read here, since git refuses a checkout that another user owns, as is usual in CI."""
    if not os.path.lexists(os.path.join(top, ".git")):
        return set()
    tree = DiskTree([top])
    files = [file for file in files if file != top and is_within(file, top)]
    names = {name for file in files for name in file[len(top) :].split("/")}

    @cache
    def patterns(folder: str) -> GitIgnoreSpec | None:
        lines: list[str] = []
        exclude = os.path.join(top, ".git", "info", "exclude")
        if folder == top and os.path.isfile(exclude):
            with suppress(OSError), open(exclude, "rb") as stream:
                lines += decode(stream.read()).splitlines()
        with suppress(Absent, OutOfReach):
            lines += decode(tree.read(os.path.join(folder, ".gitignore"))).splitlines()
        return _compiled([line for line in lines if _may_match(line, names)])

    @cache
    def is_ignored(path: str, slash: str) -> bool:
        """What is in an ignored folder is ignored. Otherwise the nearest .gitignore that mentions the path decides."""
        folder = os.path.dirname(path)
        if folder != top and is_ignored(folder, "/"):
            return True
        while True:
            spec = patterns(folder)
            verdict = spec.check_file(os.path.relpath(path, folder) + slash).include if spec else None
            if verdict is not None or folder == top:
                return bool(verdict)
            folder = os.path.dirname(folder)

    matching = {file for file in files if is_ignored(file, "")}
    return matching - _tracked(top) if matching else matching


def _may_match(pattern: str, names: set[str]) -> bool:
    """Most patterns are about other files, and with none left there is no need to load pathspec."""
    last = pattern.strip().removeprefix("!").rstrip("/").rpartition("/")[2]
    if not last or pattern.startswith("#"):
        return False
    return "\\" in last or "[^" in last or "[:" in last or bool(fnmatch.filter(names, last))


def _compiled(lines: list[str]) -> GitIgnoreSpec | None:
    if not lines:
        return None
    import re

    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec([])
    for line in lines:
        with suppress(ValueError, re.error):  # git, too, passes over a pattern that it cannot use
            spec += GitIgnoreSpec.from_lines([line])
    return spec


def _tracked(top: str) -> set[str]:
    """A file that was committed is not ignored, whatever the patterns say. Without git's word, none is taken to be."""
    from condor_lint.sources.tree.git import Git

    try:
        return {os.path.join(top, name) for name in Git(top).tracked()}
    except UsageError:
        return set()
