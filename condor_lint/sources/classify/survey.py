"""A walk over the given paths that says what each file is."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from condor_lint.language.document import Document
from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.sources.classify import naming
from condor_lint.sources.classify.content import Content, Kind, inspect, inspect_extracted, is_other_by_name
from condor_lint.sources.classify.mentions import may_hold_settings
from condor_lint.sources.tree.disk import Entry, Tree
from condor_lint.sources.tree.globs import Exclusions

_SKIPPED_FOLDERS = frozenset({"node_modules", "__pycache__", "site-packages", "CVS", "passwords.d", "tokens.d"})
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
_MAY_BE_SAVED_OUTPUT = re.compile(r"\.(out|log|ini)$|(?<!\.tar)\.(gz|xz|bz2)$")
_STATEMENT = re.compile(rb"^[ \t]*[^#\s]", re.M)


class Survey:
    """Each file is looked at once."""

    def __init__(self, tree: Tree, exclusions: Exclusions) -> None:
        self.tree, self.exclusions = tree, exclusions
        self.refused: dict[str, str] = {}  # what may be configuration and could not be read, and why
        self.extracted: dict[str, Document] = {}  # the templates that are read as the text which they render
        self._contents: dict[str, Content] = {}
        self._speaks: dict[str, bool] = {}

    def stand_in(self, document: Document) -> None:
        """From now on the file is judged, and read, as this text. The first rendering of a file holds."""
        if self.extracted.setdefault(document.file, document) is document:
            self._contents[document.file] = replace(inspect_extracted(document.text), kind=Kind.CONFIGURATION)

    def speaking_of_condor(self, paths: Sequence[str]) -> list[str]:
        """The files that name HTCondor, in their text or in their path below what all share, or hold its knobs."""
        shared = len(os.path.commonpath([os.path.dirname(path) for path in (*paths[:1], *paths[-1:])] or ["/"]))
        for path in paths:
            if path not in self._speaks:
                self._speaks[path] = may_hold_settings(path) and self._speaks_of_condor(path, path[shared:])
        return [path for path in paths if self._speaks[path]]

    def _speaks_of_condor(self, path: str, own_part: str) -> bool:
        if "condor" in own_part.lower() or self.content(path).kind in (Kind.TEMPLATE, Kind.CONFIGURATION):
            return True
        return b"condor" in self.read(path).lower()

    def content(self, path: str) -> Content:
        if path not in self._contents:
            self._contents[path] = self._inspect(path)
        return self._contents[path]

    def _inspect(self, path: str) -> Content:
        name = os.path.basename(path)
        if is_other_by_name(name) and not _MAY_BE_SAVED_OUTPUT.search(naming.original_name(name)):
            return Content(Kind.OTHER)
        likely = naming.suggests_configuration(name)
        try:
            return inspect(path, self.tree.read(path, keep=likely))
        except (Absent, OutOfReach) as refusal:
            if likely or self.tree.entry(path) is Entry.REFUSED:
                self.refused[path] = str(refusal)
            return Content(Kind.UNTOLD)

    def reconsider(self, paths: Sequence[str]) -> None:
        """Looks again, slowly, for files whose only knobs are misspelt."""
        for path in paths:
            if self.content(path).kind is Kind.MACROS:
                self._contents[path] = inspect(path, self.tree.read(path), allow_misspelling=True)

    def has_statements(self, path: str) -> bool:
        return _STATEMENT.search(self.read(path)) is not None

    def has_misspelt_knobs(self, path: str) -> bool:
        """Slow: each name is compared with the whole catalog."""
        return inspect(path, self.read(path), allow_misspelling=True).kind is Kind.CONFIGURATION

    def read(self, path: str) -> bytes:
        """Empty if it cannot be read."""
        try:
            return self.tree.read(path, keep=False)
        except (Absent, OutOfReach):
            return b""

    def children(self, folder: str) -> tuple[list[str], list[str]]:
        """The files and the folders in a folder, less what is excluded or hidden."""
        try:
            names = self.tree.names(folder)
        except Absent:
            return [], []
        except OutOfReach as refusal:
            self.refused[folder] = str(refusal)
            return [], []
        files: list[str] = []
        folders: list[str] = []
        for name in names:
            path = os.path.join(folder, name)
            if not naming.is_never_read(name) and not self.exclusions.cover(path):
                (folders if self.tree.entry(path) is Entry.FOLDER else files).append(path)
        return files, folders

    def walk(self, top: str) -> Iterator[str]:
        """Every file below a folder, in a stable order. A linked folder is met under its own name."""
        pending = [top]
        while pending:
            folder = pending.pop()
            files, folders = self.children(folder)
            if folder == top or _ENVIRONMENT_MARKS.isdisjoint(map(os.path.basename, files + folders)):
                yield from files
                pending.extend(below for below in reversed(folders) if self._worth_entering(below))

    def _worth_entering(self, folder: str) -> bool:
        return os.path.basename(folder) not in _SKIPPED_FOLDERS and self.tree.real(folder) == folder
