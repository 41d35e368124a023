"""Restates hosts as the [hosts.NAME] tables of a condor-lint.toml: the inverse of declared.py."""

from __future__ import annotations

import glob
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from condor_lint.catalog import DEFAULT_VERSION
from condor_lint.findings import UsageError
from condor_lint.language.recipe import Facts, File, Folder, RootFile
from condor_lint.pool import Host, Role, Source
from condor_lint.pool.roles import running_roles
from condor_lint.sources.classify.survey import Survey
from condor_lint.sources.discovery.declared import lay_out
from condor_lint.sources.discovery.drafts import Layer, Reader
from condor_lint.sources.settings.reading import EACH, DeclaredHost
from condor_lint.sources.tree.disk import Tree, is_within
from condor_lint.sources.tree.globs import matching

_FEWEST_FOR_PATTERN = 4


@dataclass(frozen=True)
class HostTable:
    name: str
    paths: tuple[str, ...]  # relative to the settings file
    roles: frozenset[Role]  # empty where the configuration states them, so that they follow it when it changes
    group: str
    members: tuple[tuple[str, Host], ...]  # the name that the table gives each host that it stands for
    each: str = ""


def host_tables(
    survey: Survey, folder: str, hosts: Sequence[Host], listed: Mapping[str, tuple[str, ...]]
) -> list[HostTable]:
    """`listed` gives, by name, the paths of the hosts that the user laid out."""
    restater = _Restater(Reader(survey, DEFAULT_VERSION, Facts()), folder)
    tables = []
    for host in hosts:
        own = listed.get(host.name)
        follows = host.roles_assumed or (not own and host.roles == running_roles(host.master.configuration))
        roles = frozenset[Role]() if follows else host.roles
        tables.append(HostTable(host.name, own or restater.paths(host), roles, host.group, ((host.name, host),)))
    return _with_patterns(survey.tree, folder, tables)


class _Restater:
    def __init__(self, reader: Reader, folder: str) -> None:
        self._reader, self._folder = reader, folder
        self._layers: dict[str, tuple[Layer, ...]] = {}

    def paths(self, host: Host) -> tuple[str, ...]:
        """A folder stands for its files where it can, so that a file added to it is read too."""
        if host.source is Source.SAVED:
            return (host.name,)
        paths: list[str] = []
        layers = [step for step in host.recipe.steps if isinstance(step, (RootFile, File, Folder))]
        own = os.path.join(self._folder, host.name)
        for folder, grouped in groupby(layers, key=lambda layer: os.path.dirname(layer.path)):
            run = tuple(grouped)
            # A file that is a host by itself may be joined by a rival, which the folder would merge with it.
            loose = all(isinstance(layer, File) and layer.path != own for layer in run)
            paths += [folder] if loose and self._layers_of(folder) == run else [layer.path for layer in run]
        return tuple(os.path.relpath(path, self._folder) for path in paths)

    def _layers_of(self, folder: str) -> tuple[Layer, ...]:
        if folder not in self._layers:
            try:
                self._layers[folder] = lay_out(self._reader, DeclaredHost("", (folder,))).layers
            except UsageError:
                self._layers[folder] = ()
        return self._layers[folder]


@dataclass(frozen=True)
class _Likeness:
    """What hosts share when they differ only in the name of one file or folder."""

    parent: str
    paths: tuple[str, ...]  # with {each} for that file or folder
    roles: frozenset[Role]
    group: str


def _with_patterns(tree: Tree, folder: str, tables: Sequence[HostTable]) -> list[HostTable]:
    uses = Counter(path for table in tables for path in table.paths)
    alike: dict[_Likeness, dict[str, HostTable]] = {}
    for table in tables:
        for own in dict.fromkeys(above for path in table.paths if uses[path] == 1 for above in _ancestry(path)):
            paths = tuple(EACH + path[len(own) :] if is_within(path, own) else path for path in table.paths)
            alike.setdefault(_Likeness(os.path.dirname(own), paths, table.roles, table.group), {})[own] = table
    result = {table.name: table for table in tables}
    for likeness, members in sorted(alike.items(), key=lambda item: -len(item[1])):
        if len(members) < _FEWEST_FOR_PATTERN or any(result.get(each.name) is not each for each in members.values()):
            continue
        name = os.path.basename(likeness.parent) or "hosts"
        while name in result:
            name += "_"
        if merged := _merged(tree, folder, name, likeness, members):
            for each in members.values():
                del result[each.name]
            result[name] = merged
    return list(result.values())


def _ancestry(path: str) -> Iterator[str]:
    while path:
        yield path
        path = os.path.dirname(path)


def _merged(
    tree: Tree, folder: str, name: str, likeness: _Likeness, members: Mapping[str, HostTable]
) -> HostTable | None:
    """One table for them all, if a pattern matches them and nothing else."""
    varying = [path for path in likeness.paths if path.startswith(EACH)]
    tail = varying[0][len(EACH) :] if len(varying) == 1 else ""
    paths = tuple(EACH if path == EACH + tail else path for path in likeness.paths)
    if len(varying) == 1 and paths[-1] == EACH:
        paths = paths[:-1]
    wanted = {os.path.join(folder, own + tail) for own in members}
    for wildcard in _wildcards([os.path.basename(own) for own in members]):
        pattern = os.path.join(glob.escape(likeness.parent), wildcard) + glob.escape(tail)
        if set(matching(tree, folder, pattern)) == wanted:
            hosts = tuple((f"{name}:{own}{tail}", host) for own, table in members.items() for _, host in table.members)
            return HostTable(name, paths, likeness.roles, likeness.group, hosts, pattern)
    return None


def _wildcards(names: list[str]) -> list[str]:
    """The widest first, so that it takes in the hosts to come."""
    extensions = {os.path.splitext(name)[1] for name in names}
    end = "*" + glob.escape(extensions.pop() if len(extensions) == 1 else "")
    start = "".join(letters[0] for letters in takewhile(lambda letters: len(set(letters)) == 1, zip(*names)))
    return [end, glob.escape(start.rstrip("0123456789")) + end]
