"""A pool as it was at a git revision, read from git's objects under the paths of the work tree."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from condor_lint.findings import UsageError
from condor_lint.language.limits import FILE_BYTES
from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.pool import Pool
from condor_lint.sources.dumps.saved import is_piped
from condor_lint.sources.request import NoConfiguration, Request, read_pool
from condor_lint.sources.tree.disk import DiskTree, Entry, absolute, confined, is_within
from condor_lint.sources.tree.git import Git

_SUBMODULE = 0o160000
_MOST_LINKS = 40  # as in Linux


class _Node(NamedTuple):
    mode: int
    object_id: str
    git: Git


class RevisionTree:
    """A Tree that answers as a DiskTree would if the commit were checked out at `top`."""

    def __init__(self, git: Git, top: str, commit: str) -> None:
        self.holds = DiskTree([top]).holds
        self._nodes = {top: _Node(stat.S_IFDIR, commit, git)}
        self._names: dict[str, list[str]] = {}
        self._contents: dict[str, bytes] = {}
        self._real: dict[str, str] = {}
        self._repositories: list[Git] = []
        self._mount(git, top, commit)

    def close(self) -> None:
        for git in self._repositories:
            git.close()

    def _mount(self, git: Git, folder: str, commit: str) -> None:
        self._repositories.append(git)
        self._names[folder] = []
        for relative, (mode, object_id) in git.listing(commit).items():
            path = os.path.join(folder, relative)
            parent, name = os.path.split(path)
            if parent in self._names and name not in ("", ".", "..", ".git"):  # git would check out none of these
                self._nodes[path] = _Node(mode, object_id, git)
                self._names[parent].append(name)
                if stat.S_ISDIR(mode):
                    self._names[path] = []

    def _enter(self, folder: str) -> None:
        """A submodule is listed when it is first needed. One that was never initialised is empty, as on disk."""
        node = self._nodes.get(folder)
        if node is None or node.mode != _SUBMODULE or folder in self._names:
            return
        on_disk = DiskTree([folder])
        if os.path.realpath(folder) == folder and os.path.lexists(os.path.join(folder, ".git")):
            git = Git(folder)
            git.work_tree()
            if not git.has(node.object_id):
                where = os.path.relpath(folder)
                raise UsageError(
                    f"the submodule {where} lacks commit {node.object_id[:12]}; run `git -C {where} fetch`, with "
                    "--unshallow if it is shallow (fetch-depth: 0, GIT_SUBMODULE_DEPTH: 0)"
                )
            self._mount(git, folder, node.object_id)
        elif on_disk.entry(folder) is Entry.FOLDER and not on_disk.names(folder):
            self._names[folder] = []
        else:
            raise OutOfReach("it belongs to a submodule that the work tree no longer has")

    def real(self, path: str) -> str:
        if path not in self._real:
            self._real[path] = confined(path, self.holds, self._resolve)
        return self._real[path]

    def _resolve(self, path: str) -> str:
        reached, links = "/", 0
        ahead = path.split("/")[::-1]
        while ahead:
            self._enter(reached)
            step = os.path.normpath(os.path.join(reached, ahead.pop()))
            node = self._nodes.get(step)
            if node is None or not stat.S_ISLNK(node.mode):
                reached = step
                continue
            links += 1
            if links > _MOST_LINKS:
                raise OutOfReach("it cannot be read (too many levels of symbolic links)")
            target = os.fsdecode(self._content(step, keep=True))
            reached = "/" if target.startswith("/") else reached
            ahead += reversed(target.split("/"))
        return reached

    def _node(self, path: str) -> _Node:
        node = self._nodes.get(self.real(path))
        if node:
            return node
        folder, name = os.path.split(path)
        if os.path.join(self._resolve(folder), name) in self._nodes:
            raise OutOfReach("it is a symbolic link to something that the tree does not hold")
        raise Absent(path)

    def entry(self, path: str) -> Entry:
        try:
            return Entry.FILE if stat.S_ISREG(self._node(path).mode) else Entry.FOLDER
        except Absent:
            return Entry.MISSING
        except OutOfReach:
            return Entry.REFUSED

    def names(self, folder: str) -> list[str]:
        real = self.real(folder)
        self._enter(real)
        if real not in self._names:
            raise Absent(folder)
        return sorted(self._names[real], key=os.fsencode)

    def read(self, path: str, *, keep: bool = True) -> bytes:
        if not stat.S_ISREG(self._node(path).mode):
            raise OutOfReach("it is not a regular file")
        return self._content(self.real(path), keep)

    def _content(self, path: str, keep: bool) -> bytes:
        node = self._nodes[path]
        content = self._contents.get(node.object_id)
        if content is None:
            content = node.git.content(node.object_id, path, FILE_BYTES)
        if content is None:
            raise OutOfReach(f"it is larger than the limit of {FILE_BYTES // 2**20} MiB")
        if keep:
            self._contents[node.object_id] = content
        return content


@dataclass(frozen=True)
class Revision:
    name: str  # as it was given
    commit: str
    pool: Pool | None  # None if there was none yet
    tree: RevisionTree


@contextmanager
def open_revision(request: Request, name: str) -> Iterator[Revision]:
    """The pool goes on reading files while it is checked, so it serves only inside the `with`."""
    paths = _named_paths(request)
    git = Git(os.path.commonpath([path if os.path.isdir(path) else os.path.dirname(path) for path in paths]))
    top = git.work_tree()
    for path in paths:
        if not is_within(path, top):
            raise UsageError(f"{os.path.relpath(path)} lies outside the work tree {top}; name paths inside it")
    commit = git.commit(name)
    with closing(RevisionTree(git, top, commit)) as tree:
        try:
            pool = _pool_in(tree, request)
        except NoConfiguration:
            pool = None
        except UsageError as error:
            raise UsageError(f"at {name}: {error}") from None
        yield Revision(name, commit, pool, tree)


def require_files(request: Request) -> None:
    """Before anything is read: no daemon is asked, and no pipe drained, for a run that cannot go on."""
    if request.live or request.collector:
        raise UsageError("diff compares files with their history, so it takes neither --live nor --collector")
    if any(map(is_piped, (*request.paths, *request.submit, *request.central, *request.execute))):
        raise UsageError("piped output has no history; save it in the repository, and name the file")


def _named_paths(request: Request) -> list[str]:
    layers = [path for host in (*request.submit, *request.central, *request.execute) for path in host.split(",")]
    return [absolute(path) for path in (*request.paths, *layers) or (".",)]


def _pool_in(tree: RevisionTree, request: Request) -> Pool | None:
    """Without the paths that did not exist yet. A host that lacked a layer keeps its name."""

    def existed(path: str) -> bool:
        return tree.entry(absolute(path)) is not Entry.MISSING

    if not any(map(existed, _named_paths(request))):
        return None
    roles = (request.submit, request.central, request.execute)
    layers = {host: ",".join(filter(existed, host.split(","))) for hosts in roles for host in hosts}
    submit, central, execute = (tuple(layers[host] for host in hosts if layers[host]) for hosts in roles)
    paths = tuple(filter(existed, request.paths))
    pool = read_pool(replace(request, paths=paths, submit=submit, central=central, execute=execute, tree=tree))
    names = {_host_name(then): _host_name(now) for now, then in layers.items() if then and then not in layers}
    return replace(pool, hosts=tuple(replace(host, name=names.get(host.name, host.name)) for host in pool.hosts))


def _host_name(layers: str) -> str:
    return ",".join(os.path.relpath(absolute(path)) for path in layers.split(","))
