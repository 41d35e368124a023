"""The one place where sources touch the disk. A tree shows what lies inside its roots and nothing else."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from typing import Protocol

from condor_lint.findings import UsageError
from condor_lint.language.limits import FILE_BYTES
from condor_lint.language.recipe import Absent, OutOfReach


class Entry(Enum):
    FILE = "file"
    FOLDER = "folder"
    MISSING = "missing"
    REFUSED = "refused"  # a link out of the tree, a FIFO, a device: reading it says why


class Tree(Protocol):
    """Paths are absolute and normalised."""

    def holds(self, path: str) -> bool:
        """Whether the path, as it is spelt, lies inside the tree."""

    def entry(self, path: str) -> Entry:
        """What the path is, after links that stay inside the tree."""

    def real(self, path: str) -> str:
        """The path with its links resolved. Raises OutOfReach."""

    def names(self, folder: str) -> list[str]:
        """Everything in a folder, in byte order. Raises Absent or OutOfReach."""

    def read(self, path: str, *, keep: bool = True) -> bytes:
        """A file's content, remembered if `keep`. Raises Absent or OutOfReach."""


def lineage(path: str) -> Iterator[str]:
    """The path, then each folder above it."""
    while True:
        yield path
        parent = os.path.dirname(path)
        if parent == path:
            return
        path = parent


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def absolute(given: str) -> str:
    """A path from the command line, with every link resolved but a file's own, whose name may tell its role."""
    if os.path.isdir(given):
        return os.path.realpath(given)
    folder, name = os.path.split(given)
    return os.path.join(os.path.realpath(folder), name)


def given_path(given: str) -> str:
    """As `absolute`, for text that may be no path at all. Raises UsageError."""
    if not given or "\0" in given:
        raise UsageError(f"{given!r} is not a path")
    return absolute(given)


def boundary(path: str) -> str:
    """The top of the git work tree that holds a path, or else its folder."""
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    return next((above for above in lineage(folder) if os.path.lexists(os.path.join(above, ".git"))), folder)


def confined(path: str, holds: Callable[[str], bool], resolve: Callable[[str], str]) -> str:
    """The path with its links resolved, if a tree holds it both as it is spelt and as it resolves."""
    if "\0" in path:
        raise OutOfReach("its name holds a NUL character")
    if not holds(path):
        raise OutOfReach("it lies outside the tree")
    real = resolve(path)
    if not holds(real):
        raise OutOfReach("a symbolic link leads out of the tree")
    return real


class DiskTree:
    """The git work tree of each given path, or else its folder."""

    def __init__(self, given: Iterable[str], edited: Iterable[tuple[str, bytes]] = ()) -> None:
        self._edited = dict(edited)  # by real path: files that stand in for what the disk has, or lacks
        self._edited_names: dict[str, set[str]] = {}
        for folder, name in map(os.path.split, self._edited):
            self._edited_names.setdefault(folder, set()).add(name)
        paths = tuple(given)
        self._roots = {boundary(path) for path in paths} | {os.path.realpath(path) for path in paths}
        self._real: dict[str, str] = {}
        self._entries: dict[str, Entry] = {}
        self._names: dict[str, list[str]] = {}
        self._contents: dict[str, bytes] = {}

    def holds(self, path: str) -> bool:
        for above in lineage(path):
            if above in self._roots:
                return True
            if above.endswith("/.git"):  # it holds credentials, which a message could quote
                return False
        return False

    def real(self, path: str) -> str:
        if path not in self._real:
            self._real[path] = confined(path, self.holds, self._resolve)
        return self._real[path]

    def _resolve(self, path: str) -> str:
        folder = os.path.dirname(path)
        if self._real.get(folder) == folder and not os.path.islink(path):
            return path
        try:
            return os.path.realpath(path)
        except (RecursionError, ValueError):
            raise OutOfReach("its name cannot be resolved") from None

    def entry(self, path: str) -> Entry:
        if path not in self._entries:
            try:
                mode = stat.S_IFREG if self.real(path) in self._edited else self._status(path).st_mode
            except Absent:
                found = Entry.MISSING
            except OutOfReach:
                found = Entry.REFUSED
            else:
                found = Entry.FILE if stat.S_ISREG(mode) else Entry.FOLDER if stat.S_ISDIR(mode) else Entry.REFUSED
            self._entries[path] = found
        return self._entries[path]

    def _status(self, path: str) -> os.stat_result:
        real = self.real(path)
        try:
            return os.stat(real)
        except (FileNotFoundError, NotADirectoryError):
            if os.path.islink(path):
                raise OutOfReach("it is a symbolic link to something that the tree does not hold") from None
            raise Absent(path) from None
        except OSError as error:
            raise _unreadable(error) from None

    def names(self, folder: str) -> list[str]:
        if folder not in self._names:
            try:
                real = self.real(folder)
                self._names[folder] = sorted({*self._scan(real), *self._edited_names.get(real, ())}, key=os.fsencode)
            except (FileNotFoundError, NotADirectoryError):
                raise Absent(folder) from None
            except OSError as error:
                raise _unreadable(error) from None
        return self._names[folder]

    def _scan(self, folder: str) -> Iterator[str]:
        """The listing of a real folder also tells its plain files and folders, which saves asking about each."""
        with os.scandir(folder) as listing:
            for each in listing:
                yield each.name
                is_file = each.is_file(follow_symlinks=False)
                if each.name != ".git" and (is_file or each.is_dir(follow_symlinks=False)):
                    self._real[each.path] = each.path
                    self._entries[each.path] = Entry.FILE if is_file else Entry.FOLDER

    def read(self, path: str, *, keep: bool = True) -> bytes:
        if path in self._contents:
            return self._contents[path]
        if self.real(path) in self._edited:
            return self._edited[self.real(path)]
        status = self._status(path)
        if not stat.S_ISREG(status.st_mode):
            raise OutOfReach("it is not a regular file")
        if status.st_size > FILE_BYTES:
            raise OutOfReach(f"it is larger than the limit of {FILE_BYTES // 2**20} MiB")
        try:
            with open(self.real(path), "rb") as stream:
                content = stream.read(status.st_size + 1)
        except OSError as error:
            raise _unreadable(error) from None
        if keep:
            self._contents[path] = content
        return content


def _unreadable(error: OSError) -> OutOfReach:
    return OutOfReach(f"it cannot be read ({(error.strerror or 'unknown error').lower()})")
