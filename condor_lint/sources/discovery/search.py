"""Finds the hosts among a set of files: root files first, then the folders that no root reads."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from condor_lint.language.recipe import File, Folder, RootFile
from condor_lint.pool import Role
from condor_lint.progress import tracked
from condor_lint.sources.classify import naming
from condor_lint.sources.classify.content import PIECE_KINDS, Kind
from condor_lint.sources.classify.survey import Survey
from condor_lint.sources.discovery.drafts import Draft, Layer, Reader
from condor_lint.sources.discovery.machines import machines_of
from condor_lint.sources.discovery.sharing import with_shared_layers
from condor_lint.sources.discovery.siblings import Sibling, are_alternatives, split
from condor_lint.sources.tree.disk import lineage

ROOT_NAME = "condor_config"
LOCAL_NAME = "condor_config.local"
_EARLIER_ROOT = re.compile(
    rf"{ROOT_NAME}[._-](original|backup|bkp|previous|(.*[._-])?20[0-9]{{2}}([0-9]{{4}}|[._-].*)?)"
)
_IS_ROOT = "it is named condor_config, or names the files to read after it"
_INSTALLED = re.compile(r"/etc/condor(-ce)?/config\.d$")


def discover(reader: Reader, files: Sequence[str], given: Collection[str]) -> list[Draft]:
    """The hosts and fragments, by path. `given` holds the files and folders that the user named."""
    drafts = _Discovery(reader, frozenset(given)).run(files)
    return sorted(drafts, key=lambda draft: draft.path.split("/"))


def is_root(survey: Survey, path: str) -> bool:
    """Whether a file could be a CONDOR_CONFIG. One in a config.d, or numbered for one, is read by another."""
    if os.path.basename(path) == ROOT_NAME and not naming.is_config_folder(os.path.dirname(path)):
        return True
    piece = naming.is_config_folder(os.path.dirname(path)) or naming.number_of(path)
    return bool(survey.content(path).local_sources) and not piece


@dataclass
class _Discovery:
    reader: Reader
    given: frozenset[str]
    read_by_another: set[str] = field(default_factory=set)
    included_roles: dict[str, frozenset[Role]] = field(default_factory=dict)

    @property
    def survey(self) -> Survey:
        return self.reader.survey

    def run(self, files: Sequence[str]) -> list[Draft]:
        candidates = [path for path in tracked(files, "Reading files") if self._is_candidate(path)]
        roots = self._roots(candidates)
        machines = self._machines(roots, candidates)
        self._follow_includes_and_links([path for path in candidates if path not in roots])
        loose: dict[str, list[str]] = {}
        for path in candidates:
            if path not in roots and path not in self.read_by_another:
                loose.setdefault(os.path.dirname(path), []).append(path)
        homes = {os.path.dirname(path) for path in roots}
        drafts = [draft for folder, paths in loose.items() for draft in self._folder(folder, paths, folder in homes)]
        drafts += [Draft(path, (RootFile(path),), self._hints(path), because=_IS_ROOT) for path in roots]
        drafts = with_shared_layers(self.reader, _with_local_files(drafts))
        drafts = self._with_machines(drafts, machines)
        if len(drafts) == 1 and drafts[0].fragment and self._stands_alone(drafts[0].path):
            return [replace(drafts[0], fragment=False, because="it is the only configuration that was found")]
        strays = {os.path.dirname(draft.path) for draft in drafts if draft.fragment}
        return [
            replace(draft, has_strays=True) if draft.root and os.path.dirname(draft.root) in strays else draft
            for draft in drafts
        ]

    def _stands_alone(self, path: str) -> bool:
        """With no other piece beside it, a file is all that the site wrote, as a bare config.d is."""
        others = (other for other in self.survey.children(os.path.dirname(path))[0] if other != path)
        return not any(self.survey.content(other).kind in PIECE_KINDS for other in others)

    def _is_candidate(self, path: str) -> bool:
        kind = self.survey.content(path).kind
        if path in self.given:
            return kind in (Kind.CONFIGURATION, Kind.MACROS, Kind.UNTOLD)
        return kind in (Kind.CONFIGURATION, Kind.MACROS) and not self._is_set_aside(path)

    def _is_set_aside(self, path: str) -> bool:
        """A backup counts where its folder is read whole: by its number, or by the folder's name."""
        folder, name = os.path.split(path)
        if _EARLIER_ROOT.fullmatch(name) and not naming.is_config_folder(folder):
            return os.path.join(folder, ROOT_NAME) in self.survey.children(folder)[0]
        if not naming.is_backup(name) or naming.number_of(path):
            return False
        if name.startswith(ROOT_NAME) or not self._folder_hints(folder, reach=0):
            return True
        files = self.survey.children(folder)[0]
        return naming.holds_machines(os.path.basename(folder)) or any(is_root(self.survey, each) for each in files)

    def _roots(self, candidates: Sequence[str]) -> dict[str, None]:
        possible = [
            path
            for path in candidates
            if is_root(self.survey, path) or (self.given == {path} and self.survey.content(path).local_sources)
        ]
        for path in tracked(sorted(possible, key=lambda path: os.path.basename(path) != ROOT_NAME), "Reading hosts"):
            if path not in self.read_by_another:
                self.read_by_another |= self.reader.read(Draft(path, (RootFile(path),))).visited - {path}
        return dict.fromkeys(path for path in possible if path not in self.read_by_another)

    def _machines(self, roots: Collection[str], candidates: Sequence[str]) -> list[Draft]:
        free = [path for path in candidates if path not in roots and path not in self.read_by_another]
        machines = [each for root in roots for each in machines_of(self.reader, Draft(root, (RootFile(root),)), free)]
        for machine in machines:
            self.read_by_another |= self.reader.read(machine).visited
        return machines

    def _with_machines(self, drafts: Sequence[Draft], machines: Sequence[Draft]) -> list[Draft]:
        """Their root file stays a host only if it has a role by itself, for the machines with no file of their own."""
        roots = {machine.root for machine in machines}
        layers = {draft.path: draft.layers for draft in drafts}
        return [draft for draft in drafts if draft.path not in roots or self.reader.roles(draft)] + [
            replace(each, layers=layers.get(each.root or "", each.layers), hints=self._hints(each.path))
            for each in machines
        ]

    def _follow_includes_and_links(self, paths: Sequence[str]) -> None:
        for path in paths:
            if path in self.read_by_another or path in self.survey.refused:
                continue
            if self.survey.content(path).includes:
                reading = self.reader.read(Draft(path, (File(path),)))
                self.read_by_another |= reading.visited - {path}
                self.included_roles[path] = reading.stated_roles
            folder = os.path.dirname(target := self.survey.tree.real(path))
            if folder != os.path.dirname(path) and naming.is_shared(os.path.basename(folder)):
                self.read_by_another.add(target)

    def _folder(self, folder: str, paths: list[str], beside_root: bool) -> Iterator[Draft]:
        if not self._is_condors(folder, paths):
            return
        if not naming.is_config_folder(folder):
            templates = (path for path in paths if path in self.survey.extracted and os.path.splitext(path)[1])
            twins = [path for path in templates if os.path.splitext(path)[0] in paths]
            yield from (self._fragment(self._sibling(path)) for path in twins)  # its output lies beside it
            paths = [path for path in paths if path not in twins]
        siblings = [self._sibling(path) for path in paths]
        name = os.path.basename(folder)
        listed = paths[0] not in self.given
        named_for_role = bool(self._folder_hints(folder, reach=0)) and not naming.holds_machines(name)
        folder_is_host = listed and (naming.is_config_folder(folder) or naming.is_shared(name) or named_for_role)
        if not folder_is_host and all(path in self.survey.extracted for path in paths):
            shared = any(not _is_main_file(each) for each in siblings)
            yield from (self._template(each, shared) for each in siblings)
            return
        samples = naming.holds_samples(name) and folder not in self.given
        rivals = not _INSTALLED.search(folder) and are_alternatives(siblings, folder_is_host)
        one_host = folder_is_host or any(each.stated for each in siblings) or (listed and _are_numbered(siblings))
        if one_host and not (rivals or samples or beside_root):
            yield self._whole_folder(folder, siblings, named_by_folder=folder_is_host or len(siblings) > 1)
            return
        if not rivals and not beside_root and not any(each.stated for each in siblings):
            yield from map(self._fragment, siblings)
            return
        # Numbered files that each set the daemons of a different host show that the other numbered ones are shared.
        numbered_hosts = sum(bool(each.number and each.stated and each.resets_daemons) for each in siblings) > 1
        pieces = [
            each for each in siblings if beside_root and not (_goes_with_root(each) or (numbered_hosts and each.number))
        ]
        kept = {each.path for each in siblings} - {each.path for each in pieces}
        alternatives, unplaced = split([each for each in siblings if each.path in kept], share=not samples)
        for each in alternatives:
            because = "it stands for a role, and no host would read it with its rivals in the folder"
            yield Draft(each.own.path, tuple(map(File, each.files)), each.own.roles, because=because)
        yield from map(self._fragment, pieces + unplaced)

    def _is_condors(self, folder: str, paths: Sequence[str]) -> bool:
        """Files that name no knob count only in the company of some that do, or where HTCondor's would lie."""
        if any(path in self.given or self.survey.content(path).kind is Kind.CONFIGURATION for path in paths):
            return True
        if any(self.included_roles.get(path) or os.path.basename(path).startswith(ROOT_NAME) for path in paths):
            return True
        given_config_folder = folder in self.given and os.path.basename(folder) == "config.d"
        return given_config_folder or bool(_INSTALLED.search(folder)) or self._is_shared_with_condor(folder)

    def _is_shared_with_condor(self, folder: str) -> bool:
        parent, name = os.path.split(folder)
        if not naming.is_shared(name) or not self._in_scope(parent):
            return False
        return any(naming.named_role(os.path.basename(other)) for other in self.survey.children(parent)[1])

    def _in_scope(self, folder: str) -> bool:
        return not self.given.isdisjoint(lineage(folder))

    def _sibling(self, path: str) -> Sibling:
        content = self.survey.content(path)
        return Sibling(path, self.included_roles.get(path) or content.roles, content.resets_daemons)

    def _whole_folder(self, folder: str, siblings: Sequence[Sibling], *, named_by_folder: bool) -> Draft:
        first = siblings[0].path
        whole = named_by_folder and first not in self.given
        paths = [each.path for each in siblings] + (self._unreadable_parts(folder) if whole else [])
        layers: tuple[Layer, ...] = tuple(map(File, sorted(paths, key=os.fsencode)))
        if naming.is_config_folder(folder) and first not in self.given:
            layers = (Folder(folder),)
        named = {each.named_as_host for each in siblings if each.named_as_host}
        hints = self._folder_hints(folder) or (named.pop() if len(named) == 1 else frozenset())
        if naming.is_config_folder(folder):
            because = "HTCondor reads such a folder whole"
        else:
            because = "the folder's name, or the numbers and roles of its files, fit a single host"
        return Draft(folder if named_by_folder else first, layers, hints, because=because)

    def _unreadable_parts(self, folder: str) -> list[str]:
        """A host must know of its files that cannot be read, or what they set would seem to be missing."""
        files = self.survey.children(folder)[0]
        return [
            path
            for path in files
            if (self.survey.content(path).language in ("Jinja", "ERB") and os.path.splitext(path)[0] not in files)
            or (path in self.survey.refused and naming.suggests_configuration(os.path.basename(path)))
        ]

    def _template(self, sibling: Sibling, has_company: bool) -> Draft:
        """Templates lie side by side whichever hosts they go to, so their folder says nothing."""
        if not _is_main_file(sibling):
            return self._fragment(sibling)
        because = "the template states a role, or is named as a host's main file is"
        return replace(self._fragment(sibling), fragment=False, unplaced_siblings=has_company, because=because)

    def _fragment(self, sibling: Sibling) -> Draft:
        because = "nothing says which host reads it"
        return Draft(sibling.path, (File(sibling.path),), self._hints(sibling.path), fragment=True, because=because)

    def _hints(self, path: str) -> frozenset[Role]:
        role = naming.named_role(os.path.basename(path))
        return frozenset({role}) if role else self._folder_hints(os.path.dirname(path))

    def _folder_hints(self, folder: str, reach: int = 2) -> frozenset[Role]:
        """The role in the nearest folder name that has one, at most `reach` telling names further up."""
        for above in lineage(folder):
            name = os.path.basename(above)
            role = naming.named_role(name)
            if role:
                return frozenset({role})
            if not naming.is_plain(name):
                reach -= 1
                if reach < 0 or naming.is_shared(name) or not self._in_scope(os.path.dirname(above)):
                    break
        return frozenset()


def _is_main_file(template: Sibling) -> bool:
    return bool(template.stated) or naming.rendered_name(template.name) in (ROOT_NAME, LOCAL_NAME)


def _are_numbered(siblings: Sequence[Sibling]) -> bool:
    return len(siblings) > 1 and 2 * sum(bool(each.number) for each in siblings) > len(siblings)


def _goes_with_root(sibling: Sibling) -> bool:
    """Beside a root file, only a host's own file and what is plainly shared are placed."""
    if sibling.stated:
        return sibling.resets_daemons or bool(sibling.named) or not sibling.number
    return bool(sibling.named_as_host) or naming.is_shared(sibling.name)


def _with_local_files(drafts: Sequence[Draft]) -> list[Draft]:
    """A config.d and the condor_config.local beside it are one host, whose root file is the packaged one.

    Where the folder holds a file for each role, a local file that states none goes with each of them.
    """
    local_files = {
        os.path.dirname(draft.layers[0].path): draft
        for draft in drafts
        if len(draft.layers) == 1
        and isinstance(draft.layers[0], File)
        and naming.rendered_name(draft.layers[0].path).endswith(LOCAL_NAME)
    }
    joined, used = [], set()
    for draft in drafts:
        local = local_files.get(os.path.dirname(draft.path)) if draft.path.endswith("/config.d") else None
        folder = os.path.dirname(draft.path)
        if naming.is_config_folder(folder) and not (draft.fragment or draft.root):  # one of several role files
            local = local_files.get(os.path.dirname(folder))
            local = local if local and local.fragment else None
        if local:
            used.add(local.path)
        joined.append(replace(draft, layers=draft.layers + local.layers) if local else draft)
    return [draft for draft in joined if draft.path not in used]
