"""Asking git for stored objects. Nothing here writes, fetches, or runs a program that the repository names."""

from __future__ import annotations

import os
import subprocess
from contextlib import suppress
from typing import NamedTuple

from condor_lint.findings import UsageError

_SECONDS = 120
_COMMAND = ("git", "--no-pager", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_SETTINGS = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # stops a lazy fetch in the versions that lack the variable above
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# A hook is started with these set for its own repository and folder.
_INHERITED = frozenset({"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX"})
_WHOLE_HISTORY = "`git fetch --unshallow`; in GitHub Actions give checkout `fetch-depth: 0`, in GitLab `GIT_DEPTH: 0`"


class Stored(NamedTuple):
    mode: int
    object_id: str


class Git:
    """One repository, reached from a folder in it."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._environment = {name: text for name, text in os.environ.items() if name not in _INHERITED} | _SETTINGS
        self._reader: subprocess.Popen[bytes] | None = None

    def work_tree(self) -> str:
        answer = self._run("rev-parse", "--show-toplevel")
        if answer.returncode == 0:
            return os.path.realpath(os.fsdecode(answer.stdout.removesuffix(b"\n")))
        where, said = os.path.relpath(self._folder), os.fsdecode(answer.stderr)
        if "safe.directory" in said:
            remedy = next(line.strip() for line in reversed(said.splitlines()) if "safe.directory" in line)
            raise UsageError(
                f"git refuses the repository at {where}, which another user owns (dubious ownership); "
                f"run as its owner or, if you trust it, run: {remedy}"
            )
        if "not a git repository" in said:
            raise UsageError(f"{where} is not in a git repository; run diff in a clone, or name one with --pool")
        raise UsageError(f"git finds no work tree at {where} ({_complaint(answer)}); run diff in a checked-out clone")

    def commit(self, revision: str) -> str:
        if not revision or revision.startswith("-") or "\0" in revision:
            raise UsageError(f"{revision!r} is not a revision; name a branch, a tag or a commit, such as origin/main")
        # In two steps, because a suffix would become part of a search such as `:/text`.
        named = self._verified(revision)
        found = self._verified(f"{named}^{{commit}}") if named and named.isalnum() else None
        if found:
            return found
        if ".." in revision:
            raise UsageError(f"{revision!r} is a range; name one revision, such as $(git merge-base origin/main HEAD)")
        if self._run("rev-parse", "--is-shallow-repository").stdout.strip() == b"true":
            raise UsageError(f"revision {revision!r} is not in this shallow clone; get the history: {_WHOLE_HISTORY}")
        raise UsageError(
            f"unknown revision {revision!r}; name a branch, a tag or a commit that this clone has, or `git fetch` it "
            "first (a remote's branch is written origin/NAME)"
        )

    def tracked(self) -> list[str]:
        """The files in the index, relative to the folder. The list is empty if git refuses the repository."""
        return os.fsdecode(self._run("ls-files", "-z").stdout).split("\0")[:-1]

    def has(self, commit: str) -> bool:
        return self._verified(f"{commit}^{{commit}}") is not None

    def _verified(self, revision: str) -> str | None:
        answer = self._run("rev-parse", "--verify", "--quiet", revision)
        return os.fsdecode(answer.stdout).strip() if answer.returncode == 0 else None

    def listing(self, commit: str) -> dict[str, Stored]:
        """Every file and folder of a commit by its relative path, a folder before what it holds."""
        answer = self._run("ls-tree", "-r", "-t", "-z", "--full-tree", commit)
        if answer.returncode:
            raise _incomplete(f"the folders of commit {commit[:12]}")
        entries = {}
        for record in answer.stdout.split(b"\0")[:-1]:
            facts, _, path = record.partition(b"\t")
            mode, _, object_id = facts.split()
            entries[os.fsdecode(path)] = Stored(int(mode, 8), object_id.decode())
        return entries

    def content(self, object_id: str, path: str, limit: int) -> bytes | None:
        """As it is stored, through no filter. None if it has more bytes than the limit."""
        if self._reader is None:
            self._reader = subprocess.Popen(
                [*_COMMAND, "cat-file", "--batch"],
                cwd=self._folder,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        questions, answers = self._reader.stdin, self._reader.stdout
        assert questions is not None
        assert answers is not None
        with suppress(BrokenPipeError):
            os.write(questions.fileno(), f"{object_id}\n".encode())
        header = answers.readline().split()
        if len(header) == 3:
            size = int(header[2])
            if size > limit:
                self.close()  # cheaper than reading past it
                return None
            content = answers.read(size + 1)
            if len(content) > size:
                return content[:size]
        raise _incomplete(f"the earlier content of {os.path.relpath(path)}")

    def close(self) -> None:
        if self._reader:
            with self._reader:
                self._reader.kill()
            self._reader = None

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                [*_COMMAND, *arguments],
                cwd=self._folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS,
                check=False,
            )
        except OSError as error:
            raise UsageError(f"git cannot be run ({error.strerror}); install git and put it on PATH") from None
        except subprocess.TimeoutExpired:
            raise UsageError(f"git {arguments[0]} gave no answer in {_SECONDS} s; try `git fsck`") from None


def _complaint(answer: subprocess.CompletedProcess[bytes]) -> str:
    return os.fsdecode(answer.stderr).strip().partition("\n")[0].removeprefix("fatal: ")


def _incomplete(what: str) -> UsageError:
    return UsageError(
        f"this clone lacks {what}, and diff fetches nothing; if it is a partial clone, clone without --filter, "
        "and otherwise run `git fsck`"
    )
