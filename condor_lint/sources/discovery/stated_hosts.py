"""Turns the hosts that carriers state into recipes, and finds what they are given and never read."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace

from condor_lint.catalog import DEFAULT_VERSION
from condor_lint.language.configuration import load
from condor_lint.language.recipe import Environment, PackagedRoot, Recipe, RootFile, Step
from condor_lint.pool import Extent, Role
from condor_lint.pool.roles import running_roles
from condor_lint.sources.assumptions import PACKAGED_CE
from condor_lint.sources.extract.installing import (
    CE_HOME,
    HOME,
    InstalledFiles,
    destination_of,
    documents_in,
    installed,
    readable,
)
from condor_lint.sources.extract.results import Placed, StatedHost
from condor_lint.sources.settings.options import Stated
from condor_lint.sources.tree.disk import Tree, is_within

_ROOT_NAME = "condor_config"


@dataclass(frozen=True)
class Installation:
    """One HTCondor on a stated host. An HTCondor-CE beside it is another, since it reads other files."""

    host: StatedHost
    home: str
    files: dict[str, list[Placed]]
    recipe: Recipe

    @property
    def name(self) -> str:
        return self.host.name + (" (HTCondor-CE)" if self.home == CE_HOME else "")

    @property
    def extent(self) -> Extent:
        return Extent.WHOLE if isinstance(self.recipe.steps[0], RootFile) else Extent.SITE_FILES

    @property
    def roles(self) -> frozenset[Role]:
        hints = frozenset() if self.home == CE_HOME else self.host.hints
        return running_roles(load(self.recipe, "MASTER")) or hints

    @property
    def is_empty(self) -> bool:
        return not load(self.recipe, "MASTER").files

    def parts(self, *, read: bool) -> Iterator[tuple[str, Placed]]:
        """What the host reads, or does not, with its path there."""
        opened = load(self.recipe, "MASTER").opened
        return ((path, part) for path, parts in self.files.items() if (path in opened) == read for part in parts)

    def recipe_with(self, stated: Stated) -> Recipe:
        facts = replace(stated.facts, detected=self.host.detected + stated.facts.detected)
        version = stated.version or DEFAULT_VERSION
        same = (facts, version) == (self.recipe.facts, self.recipe.version)
        return self.recipe if same else replace(self.recipe, version=version, facts=facts)


def installations(host: StatedHost, tree: Tree, stated: Stated) -> Iterator[Installation]:
    has_root = any(_is_root(each.destination, host) and not each.appends for each in host.placed)
    files = installed((destination_of(each, has_root=has_root), each) for each in host.placed)
    of_ce = {path: parts for path, parts in files.items() if "/condor-ce/" in path}
    own = {path: parts for path, parts in files.items() if path not in of_ce}
    for home, chosen in ((HOME, own), (CE_HOME, of_ce)):
        environment = host.environment if home == (CE_HOME if of_ce and not own else HOME) else ()
        if not (chosen or environment):
            continue
        roots = (path for path, parts in chosen.items() if _is_root(path, host) and not parts[0].appends)
        root = min(roots, key=lambda path: (path != host.root, not is_within(path, home)), default=None)
        steps: tuple[Step, ...] = (RootFile(root) if root else PackagedRoot(home),)
        recipe = Recipe(
            steps + ((Environment(tuple(map(readable, environment))),) if environment else ()),
            stated.version or DEFAULT_VERSION,
            InstalledFiles(tree, chosen, os.path.dirname(root) if root else home),
            replace(stated.facts, detected=host.detected + stated.facts.detected),
            missing=host.missing + ((PACKAGED_CE,) if home == CE_HOME and not root else ()),
            documents=tuple((path, document) for path, parts in chosen.items() for document in documents_in(parts)),
        )
        yield Installation(host, home, chosen, recipe)


def _is_root(path: str, host: StatedHost) -> bool:
    folder, name = os.path.split(path)
    return bool(path) and (path == host.root or (name == _ROOT_NAME and not folder.endswith(".d")))
