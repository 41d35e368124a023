"""Reads tagged releases out of a clone, which may be bare."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

Release = tuple[int, int, int]

OLDEST = (7, 6, 0)


class Repository:
    def __init__(self, path: Path, untagged: Mapping[Release, str]) -> None:
        """`untagged` gives a commit to stand for each release that has no tag. One that the clone lacks is left out."""
        self._git = ["git", "-C", str(path)]
        self.tags: dict[Release, str] = {}
        for tag in self._run("tag").split():
            match = re.fullmatch(r"[Vv](\d+)[._](\d+)[._](\d+)", tag)
            if match and (release := (int(match[1]), int(match[2]), int(match[3]))) >= OLDEST:
                self.tags[release] = tag
        self._reader = subprocess.Popen(
            [*self._git, "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.untagged = [each for each, commit in untagged.items() if each not in self.tags and self.read(commit)]
        self.tags.update((release, untagged[release]) for release in self.untagged)
        self.releases = sorted(self.tags)

    def close(self) -> None:
        self._reader.communicate()

    def files(self, release: Release, *folders: str) -> dict[str, str]:
        """Each path below the folders, with the id of its content."""
        lines = self._run("ls-tree", "-r", self.tags[release], "--", *folders).splitlines()
        entries = (line.split(None, 3) for line in lines)
        return {path: blob for _, kind, blob, path in entries if kind == "blob"}

    def read(self, blob: str) -> str:
        """The content of a blob; empty if the clone lacks it."""
        request, answer = self._reader.stdin, self._reader.stdout
        assert request is not None and answer is not None
        request.write(f"{blob}\n".encode())
        request.flush()
        header = answer.readline().split()
        if header[-1] == b"missing":
            return ""
        return answer.read(int(header[2]) + 1)[:-1].decode("latin-1")

    def read_path(self, release: Release, path: str) -> str:
        return self.read(f"{self.tags[release]}:{path}")

    def _run(self, *arguments: str) -> str:
        return subprocess.run([*self._git, *arguments], check=True, capture_output=True, text=True).stdout
