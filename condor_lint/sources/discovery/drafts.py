"""A host that is laid out but has no version and roles yet, and its first reading."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field, replace
from typing import Union

from condor_lint.catalog import Version
from condor_lint.language.configuration import Configuration, load
from condor_lint.language.recipe import Facts, File, Folder, Recipe, RootFile
from condor_lint.language.records import Gap, LoadFailure, State
from condor_lint.pool import Extent, Role
from condor_lint.pool.roles import running_roles
from condor_lint.sources.assumptions import PACKAGED_CE
from condor_lint.sources.classify import naming
from condor_lint.sources.classify.survey import Survey
from condor_lint.sources.tree.host_files import HostFiles, Placement

Layer = Union[RootFile, File, Folder]

_CE_FOLDER = re.compile(r"condor[-_]?ce/config(\.d)?(/|$)")


@dataclass(frozen=True)
class Draft:
    path: str  # the root file, or else the file or folder that sets this host apart
    layers: tuple[Layer, ...]
    hints: frozenset[Role] = frozenset()  # what names say; used only where the configuration is silent
    fragment: bool = False
    has_strays: bool = False  # files lie beside its root that may belong in a folder which the tree lacks
    mappings: tuple[tuple[str, str], ...] = ()
    detected: tuple[tuple[str, str], ...] = ()  # the host's name, where the name of its own file gives it
    unplaced_siblings: bool = False  # templates lie beside it, of which its host may get some
    because: str = ""  # why these files are taken for one host, or for a fragment

    @property
    def root(self) -> str | None:
        return next((layer.path for layer in self.layers if isinstance(layer, RootFile)), None)

    @property
    def missing(self) -> tuple[Gap, ...]:
        is_bare_ce = not self.root and any(_CE_FOLDER.search(layer.path) for layer in self.layers)
        siblings = Gap(
            f"the rest of the host that gets {os.path.basename(self.path)}", "nothing says what else it gets"
        )
        return ((PACKAGED_CE,) if is_bare_ce else ()) + ((siblings,) if self.unplaced_siblings else ())

    @property
    def extent(self) -> Extent:
        return Extent.FRAGMENT if self.fragment else Extent.WHOLE if self.root else Extent.SITE_FILES


@dataclass(frozen=True)
class LoadedDraft:
    recipe: Recipe
    configuration: Configuration  # as the master sees it
    visited: frozenset[str]
    stated_roles: frozenset[Role]


@dataclass(frozen=True)
class Reader:
    """Reads drafts at one version and with one set of facts."""

    survey: Survey
    version: Version
    facts: Facts
    mappings: tuple[tuple[str, str], ...] = ()
    _readings: dict[tuple[object, ...], LoadedDraft] = field(default_factory=dict, init=False)

    def read(self, draft: Draft) -> LoadedDraft:
        key = (draft.path, draft.layers, draft.has_strays, draft.mappings, draft.detected)
        if key not in self._readings:
            self._readings[key] = self._read(draft)
        return self._readings[key]

    def roles(self, draft: Draft) -> frozenset[Role]:
        return self.read(draft).stated_roles or draft.hints

    def _read(self, draft: Draft) -> LoadedDraft:
        files = self._files(draft)
        facts = replace(self.facts, detected=self.facts.detected + draft.detected) if draft.detected else self.facts
        documents = tuple(self.survey.extracted.items())
        files.probing = not draft.has_strays
        recipe = Recipe(draft.layers, self.version, files, facts, missing=draft.missing, documents=documents)
        configuration = load(recipe, "MASTER", None)
        files.probing = False
        # Only the evaluator knows which missing files are required. Those become unknown on a second reading.
        missed = [problem for problem in configuration.problems if problem.kind is LoadFailure.INCLUDE]
        required = {path for path in files.optional for problem in missed if path in problem.subject + problem.message}
        if required:
            optional = files.optional - required
            files = self._files(draft)
            files.optional = optional
            recipe = Recipe(draft.layers, self.version, files, facts, missing=draft.missing, documents=documents)
            configuration = load(recipe, "MASTER", None)
        visited = frozenset(files.visited).union(layer.path for layer in draft.layers)
        return LoadedDraft(recipe, configuration, visited, self._stated_roles(configuration))

    def _stated_roles(self, configuration: Configuration) -> frozenset[Role]:
        roles = running_roles(configuration)
        undecided = configuration.lookup("DAEMON_LIST").state is State.UNKNOWN
        if undecided or (configuration.problems and not roles):
            return roles.union(*(self.survey.content(path).roles for path in configuration.files))
        return roles

    def _files(self, draft: Draft) -> HostFiles:
        return HostFiles(self.survey.tree, self._placement(draft), self.survey.exclusions, self.survey.extracted)

    def _placement(self, draft: Draft) -> Placement:
        mappings = draft.mappings + self.mappings
        if draft.root:
            match_tails = "/etc/condor" not in self.survey.content(draft.root).local_sources
            return Placement(os.path.dirname(draft.root), None, mappings, match_tails)
        if not draft.layers:
            return Placement(os.path.dirname(draft.path), None, mappings, match_tails=False)
        last = next((layer for layer in draft.layers if layer.path == draft.path), draft.layers[-1])
        folder = last.path if isinstance(last, Folder) else os.path.dirname(last.path)
        parent = os.path.dirname(folder)
        in_config_folder = naming.is_config_folder(folder) and self.survey.tree.holds(parent)
        return Placement(parent if in_config_folder else folder, folder, mappings, match_tails=False)
