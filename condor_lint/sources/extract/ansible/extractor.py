"""The hosts that a repository's playbooks and roles configure, and the configuration that none of them gets."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from condor_lint.findings import CarrierFault, Coverage, Reason
from condor_lint.language.document import Document
from condor_lint.language.records import Gap
from condor_lint.sources.classify import naming
from condor_lint.sources.classify.content import Kind
from condor_lint.sources.extract.ansible import search
from condor_lint.sources.extract.ansible.hosts import Host, Playbook, role_at_defaults
from condor_lint.sources.extract.ansible.inventory import Inventory
from condor_lint.sources.extract.ansible.plays import plays_of
from condor_lint.sources.extract.ansible.project import Project
from condor_lint.sources.extract.ansible.unrendered import Remainder, task_texts, variable_texts
from condor_lint.sources.extract.ansible.variables import Known
from condor_lint.sources.extract.jinja.extractor import SUFFIX, nothing_known
from condor_lint.sources.extract.jinja.parsing import Options
from condor_lint.sources.extract.jinja.pieces import Piece
from condor_lint.sources.extract.jinja.rendering import render
from condor_lint.sources.extract.jinja.values import Budget, NotRendered
from condor_lint.sources.extract.results import Extraction, FileState, StatedHost
from condor_lint.sources.extract.scene import Scene

_MAX_PLAYS = 1000
_HOLDS_VARIABLES = re.compile(r"/(group_vars|host_vars|defaults|vars)/")
_KNOB_TABLE = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?\w{0,50}condor\w{0,50}:[ \r]*\n +[A-Z]+_[A-Z0-9_]+:")
_MANIFEST = re.compile(rb"(?m)^(apiVersion:|services:|#cloud-config)")
_OF_ANOTHER_CARRIER = re.compile(r"(values|compose)[^/]*$")
_HOLDS_STATEMENT = re.compile(rb"[A-Z]_[A-Z0-9_]+\s*[=:]|(?i:use\s+(role|feature|policy|security)\s*:)")


def extract(scene: Scene) -> Extraction:
    return _Extractor(scene).extraction()


class _Extractor:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.project = scene, Project(scene)
        self.overrides = {name: Known(value) for name, value in scene.inputs.variables.items()}
        self.hosts: dict[tuple[str, str], StatedHost] = {}  # by pool and name
        self.states: dict[FileState, None] = {}
        self.faults: dict[CarrierFault, None] = {}
        self.gaps: dict[Gap, None] = {}
        self.reasons: dict[Reason, None] = {}
        self.templates: dict[str, Options] = {}
        self.edited_out: set[Piece] = set()
        self.roles_run: set[str] = set()
        self._inventories: dict[tuple[str, ...], Inventory] = {}

    def extraction(self) -> Extraction:
        found = search.find(self.project)
        plays = {path: list(islice(plays_of(self.project, path), _MAX_PLAYS)) for path in found.playbooks}
        imported = {play.node.file.name for path in plays for play in plays[path] if play.node.file.name != path}
        for path in (path for path in plays if path not in imported and plays[path] and not _tests_a_role(path)):
            inventories, because = search.inventories_for(self.project, path)
            for sources in inventories or [()]:
                playbook = Playbook(path, plays[path], self._inventory(sources), self.overrides)
                if self._add_all(path, playbook.hosts(), _pool_name(playbook.inventory, path)):
                    self.reasons.update({Reason(each, "is an Ansible inventory", because): None for each in sources})
        for role in found.roles:
            if role not in self.roles_run and self._add_all(f"{role}/tasks/main.yml", self._alone(role), role):
                self.reasons[Reason(role, "is checked at its defaults", "no play gives it to a known host")] = None
        hosts = _with_plain_pool_names(list(self.hosts.values()))
        documents = {id(each.document): each.document for host in hosts for each in host.placed}.values()
        spare = self._spare(documents)
        self._note_files(documents)
        self._note_gaps_without_host(hosts)
        return Extraction(hosts, (), tuple(self.states), tuple(self.faults), tuple(self.reasons), spare)

    def _inventory(self, sources: tuple[str, ...]) -> Inventory:
        if sources not in self._inventories or self._inventories[sources].has_stand_ins:
            self._inventories[sources] = Inventory(self.project, sources)
        return self._inventories[sources]

    def _alone(self, role: str) -> Iterator[Host]:
        yield role_at_defaults(self.project, role, self.overrides)

    def _add_all(self, file: str, hosts: Iterable[Host], pool: str) -> bool:
        """Whether any of the hosts gets HTCondor configuration."""
        configures = False
        try:
            for host in hosts:
                run = host.result.run
                self.edited_out.update(run.outcome.files.edited_out)
                self.roles_run |= run.roles
                self.templates.update(run.outcome.templates)
                self.states.update(dict.fromkeys(run.outcome.states))
                self.faults.update(dict.fromkeys(run.outcome.faults))
                self.gaps.update(dict.fromkeys(run.outcome.gaps))
                if host.result.placed:
                    self._add(host, pool, file)
                    configures = True
        except (NotRendered, RecursionError) as error:
            why = str(error) if isinstance(error, NotRendered) else "it is nested too deeply"
            self.states[FileState(file, Coverage.NOT_CHECKED, why)] = None
        return configures

    def _add(self, host: Host, pool: str, playbook: str) -> None:
        """Playbooks add up on a host. If two write one file, their order is not known, so each gets its own host."""
        placed, gaps = host.result.placed, tuple(dict.fromkeys((*host.gaps, *host.result.run.outcome.gaps)))
        hints = frozenset(filter(None, map(naming.named_role, host.groups)))
        new = StatedHost(host.name, host.file, placed, hints=hints, group=pool, missing=gaps)
        if old := self.hosts.get((pool, host.name)):
            added = tuple(each for each in placed if each not in old.placed)
            if {each.destination for each in old.placed}.isdisjoint(each.destination for each in added):
                new = replace(old, placed=old.placed + added, missing=tuple(dict.fromkeys(old.missing + gaps)))
            else:
                new = replace(new, name=f"{host.name} ({os.path.basename(playbook)})", group=playbook)
        self.hosts[new.group, new.name] = new

    def _spare(self, documents: Iterable[Document]) -> tuple[Document, ...]:
        remainder, project = Remainder(documents), self.project
        remainder.leave_out(self.edited_out)
        for path in self.scene.candidates if self.hosts else ():
            if "/templates/" in path and SUFFIX.search(path) and self.scene.survey.content(path).kind is Kind.TEMPLATE:
                self.templates.setdefault(path, ())
        for path, options in self.templates.items():
            try:
                remainder.add(render(project.file_template(path, options), nothing_known, Budget()))
            except NotRendered as error:
                self.states[FileState(path, Coverage.NOT_CHECKED, str(error))] = None
        for path in self.scene.candidates:
            holds_tasks = search.holds_tasks(project, path)
            holds_variables = _HOLDS_VARIABLES.search(path) or self._is_knob_table(path)
            if (holds_tasks or holds_variables) and _HOLDS_STATEMENT.search(self.scene.read(path) or b""):
                with suppress(NotRendered):
                    self._add_spare_yaml(path, remainder, holds_tasks=holds_tasks)
        return tuple(remainder.documents)

    def _is_knob_table(self, path: str) -> bool:
        """Variables kept anywhere else, with knobs right under a key like `htcondor_worker`, and no other carrier's."""
        if not path.endswith((".yml", ".yaml")) or _OF_ANOTHER_CARRIER.search(path):
            return False
        data, chart = self.scene.read(path) or b"", os.path.join(os.path.dirname(path), "Chart.yaml")
        return bool(_KNOB_TABLE.search(data)) and not _MANIFEST.search(data) and not self.project.first([chart])

    def _add_spare_yaml(self, path: str, remainder: Remainder, *, holds_tasks: bool) -> None:
        node = None if SUFFIX.search(path) else self.project.yaml(path)
        if node is None:
            return
        for pieces in task_texts(self.project, node) if holds_tasks else ():
            remainder.add(pieces)
        holders = [each.get("vars") for each in node.elements()] if holds_tasks else [node]
        for holder in filter(None, holders):
            texts = list(variable_texts(self.project, holder, remainder.values_used))
            for pieces in texts:
                remainder.add(pieces)

    def _note_files(self, documents: Iterable[Document]) -> None:
        for path in {each.file for document in documents for piece in document.slices for each in piece.definitions}:
            self.states[FileState(path)] = None
        for path, why in self.project.unreadable.items():
            if path in self.scene.candidates and why != "it is encrypted":
                self.states[FileState(path, Coverage.NOT_CHECKED, why)] = None

    def _note_gaps_without_host(self, hosts: Sequence[StatedHost]) -> None:
        """A machine that a missing role alone configures gets no file, and so is no host that could name the role."""
        named = {gap.what for host in hosts for gap in host.missing}
        read = {each.document.file for host in hosts for each in host.placed} | {each.file for each in self.states}
        for gap in self.gaps:
            if gap.what not in named and gap.origin and (file := gap.origin.file):
                state = Coverage.PARTLY if file in read else Coverage.NOT_CHECKED
                self.states[FileState(file, state, f"line {gap.origin.line} needs {gap.what}, but {gap.why}")] = None


def _tests_a_role(playbook: str) -> bool:
    """Such a playbook configures a test machine, which says less about the role than its defaults do."""
    return "/molecule/" in playbook or playbook.endswith("/tests/test.yml")


def _pool_name(inventory: Inventory, playbook: str) -> str:
    return inventory.sources[0] if inventory.sources else os.path.dirname(playbook)


def _with_plain_pool_names(hosts: Sequence[StatedHost]) -> tuple[StatedHost, ...]:
    """Until now a pool is named by a path. One pool needs no name, and several are named by what tells them apart."""
    pools = {host.group for host in hosts}
    top = os.path.commonpath([os.path.dirname(each) for each in pools]) if pools else ""
    return tuple(replace(host, group=os.path.relpath(host.group, top) if len(pools) > 1 else "") for host in hosts)
