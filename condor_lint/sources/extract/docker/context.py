"""The files that COPY and ADD can take from the repository."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from pathspec import GitIgnoreSpec

from condor_lint.language.records import UNKNOWN_PART
from condor_lint.sources.extract.scene import Scene
from condor_lint.sources.tree.disk import Entry, lineage


class Context:
    def __init__(self, scene: Scene, folder: str) -> None:
        self.scene, self.folder = scene, folder

    @classmethod
    def fitting(cls, scene: Scene, dockerfile: str, sources: Sequence[str]) -> Context:
        """Where nothing states the context, it is the nearest folder that holds the most of what is copied."""
        folders = [each for each in lineage(os.path.dirname(dockerfile)) if scene.tree.holds(each)]
        contexts = [cls(scene, each) for each in folders or [os.path.dirname(dockerfile)]]
        return max(contexts, key=lambda context: sum(bool(context.matches(each)) for each in sources))

    def matches(self, source: str) -> list[str]:
        if UNKNOWN_PART in source or "\0" in source:
            return []
        found = [self.folder]
        for part in os.path.normpath(f"/{source}").split("/"):
            if re.search(r"[*?\[]", part):
                inside = (each for folder in found if self.is_folder(folder) for each in self._children(folder))
                found = sorted(each for each in inside if fnmatchcase(os.path.basename(each), part))
            elif part:
                found = [os.path.join(folder, part) for folder in found]
        return [each for each in found if self.scene.tree.entry(each) in (Entry.FILE, Entry.FOLDER)]

    def is_folder(self, path: str) -> bool:
        return self.scene.tree.entry(path) is Entry.FOLDER

    def files(self, match: str) -> Iterator[tuple[str, str]]:
        """Each file, with its path below the destination. Of a folder Docker copies the content, not the folder."""
        folder = match if self.is_folder(match) else os.path.dirname(match)
        for path in self.scene.survey.walk(match) if folder == match else [match]:
            ignored = self._ignored and self._ignored.match_file(path[len(self.folder) :].lstrip("/"))
            if not (ignored or self.scene.survey.exclusions.cover(path)):
                yield path, path[len(folder) :].lstrip("/")

    def _children(self, folder: str) -> list[str]:
        files, folders = self.scene.survey.children(folder)
        return files + folders

    @cached_property
    def _ignored(self) -> GitIgnoreSpec | None:
        """The patterns of .dockerignore are those of git, but each starts at the top."""
        text = (self.scene.read(os.path.join(self.folder, ".dockerignore")) or b"").decode(errors="replace")
        patterns = re.findall(r"(?m)^[ \t]*(!?)(?:\.?/)?([^#\s].*?)\s*$", text)
        try:
            return GitIgnoreSpec.from_lines(f"{sign}/{pattern}" for sign, pattern in patterns) if patterns else None
        except (ValueError, re.error):
            return None
