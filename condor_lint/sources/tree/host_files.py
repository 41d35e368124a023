"""The tree as one host's configuration sees it: the paths of the host, mapped onto those of the repository."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.sources.tree.disk import Entry, Tree, is_within
from condor_lint.sources.tree.globs import Exclusions
from condor_lint.sources.tree.submodules import NOT_CHECKED_OUT, in_missing_submodule

_CONFIGURATION_HOME = re.compile(r"/etc/condor(?:-ce)?(?=/|$)")
_USUAL_NAME = re.compile(r"config(\.d)?|condor_config.*")


@dataclass(frozen=True)
class Placement:
    """Where a host's files lie in the tree."""

    home: str  # the root file's folder, which stands for /etc/condor
    config_folder: str | None = None  # what stands for /etc/condor/config.d on a host with no root file
    mappings: tuple[tuple[str, str], ...] = ()  # a path on the host, and its place in the tree
    match_tails: bool = True  # take $(LOCAL_DIR)/config.d and the like for the one beside the root file


class HostFiles:
    """Implements `recipe.Files`.

    A repository need not hold every file of a host, so a missing absolute path proves no error. It is Absent only
    while `probing`, or if it is listed in `optional`; otherwise it is OutOfReach.
    """

    def __init__(self, tree: Tree, placement: Placement, exclusions: Exclusions, templates: Iterable[str] = ()) -> None:
        self._templates = {os.path.splitext(path)[0]: path for path in templates}  # by the file that each becomes
        self._tree, self._placement, self._exclusions = tree, placement, exclusions
        self.probing = False
        self.optional: set[str] = set()
        self.visited: set[str] = set()  # the files that were asked for, and the contents of folders that were

    def locate(self, written: str) -> str:
        if "\\" in written:
            raise OutOfReach("it is a Windows path")
        if not os.path.isabs(written):
            return self._locate_relative(written)
        path = "/" + os.path.normpath(written).lstrip("/")
        stated = self._stated_place(path)
        for place in [stated] if stated else self._likely_places(path):
            if self._tree.holds(place) and self._tree.entry(place) is not Entry.MISSING:
                return self._admit(place)
            if place in self._templates:
                return self._admit(self._templates[place])
            self._require_checked_out(place)
        if not (stated or _CONFIGURATION_HOME.match(path) or self._tree.holds(path)):
            raise OutOfReach("it lies outside the tree")
        if self.probing:
            self.optional.add(written)
        if written in self.optional or (self._tree.holds(path) and not stated):
            raise Absent(written)
        raise OutOfReach("the tree does not hold it")

    def _locate_relative(self, written: str) -> str:
        for folder in filter(None, (self._placement.config_folder, self._placement.home)):
            place = os.path.normpath(os.path.join(folder, written))
            if self._tree.entry(place) is not Entry.MISSING:
                return self._admit(place)
            if place in self._templates:
                return self._admit(self._templates[place])
            self._require_checked_out(place)
        raise Absent(written)

    def _require_checked_out(self, place: str) -> None:
        if in_missing_submodule(self._tree, place):
            raise OutOfReach(NOT_CHECKED_OUT)

    def _admit(self, place: str) -> str:
        self.visited.add(place)
        self.visited.add(self._tree.real(place))
        return place

    def _stated_place(self, path: str) -> str | None:
        for on_host, in_tree in sorted(self._placement.mappings, key=lambda mapping: -len(mapping[0])):
            if is_within(path, on_host):
                return os.path.normpath(os.path.join(in_tree, os.path.relpath(path, on_host)))
        return None

    def _likely_places(self, path: str) -> Iterator[str]:
        placement = self._placement
        usual = _CONFIGURATION_HOME.match(path)
        image = re.fullmatch(r"(.*)/etc/condor(-ce)?", placement.home)
        if image:  # the tree copies the host's file system
            yield image[1] + path
        if usual and not (image and self._tree.holds(image[1] + path)):
            tail = path[usual.end() :]
            if placement.config_folder and is_within(tail, "/config.d"):
                yield placement.config_folder + tail[len("/config.d") :]
            yield placement.home + tail
        if not usual:
            yield path
            if placement.match_tails and not is_within(path, "/usr/share"):
                parts = path.split("/")[1:]
                for start in range(len(parts)):
                    if start < len(parts) - 1 or _USUAL_NAME.fullmatch(parts[start]):
                        yield os.path.join(placement.home, *parts[start:])

    def read(self, path: str) -> bytes:
        self.visited.add(path)
        return self._tree.read(path)

    def names(self, path: str) -> list[str]:
        if not self._tree.names(path):
            self._require_checked_out(path)
        names = []
        for name in self._tree.names(path):
            inside = os.path.join(path, name)
            if self._tree.entry(inside) is not Entry.FOLDER and not self._exclusions.cover(inside):
                names.append(name)
                self.visited.update((inside, os.path.join(self._tree.real(path), name)))
        return names
