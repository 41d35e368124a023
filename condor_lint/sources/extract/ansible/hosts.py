"""Runs a playbook for the hosts of an inventory. Hosts that would get the same files are worked out once."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from condor_lint.language.records import UNKNOWN_PART, Gap
from condor_lint.sources.extract.ansible.file_tasks import known_text
from condor_lint.sources.extract.ansible.inventory import Inventory, terms_of
from condor_lint.sources.extract.ansible.plays import HostRun, Play
from condor_lint.sources.extract.ansible.project import Project
from condor_lint.sources.extract.ansible.variables import UNSEEN, Known, Layer, Unseen, Variable, Variables
from condor_lint.sources.extract.jinja.extractor import MANAGED
from condor_lint.sources.extract.jinja.values import Budget, Table, Unknown
from condor_lint.sources.extract.results import Placed

_RUN_SCALE = 10  # how many templates' worth of work one host may cost
_PLAYBOOK_SCALE = 150  # and all of its hosts together
_HOSTVARS_SCALE = 30  # and of that, the variables through which hosts refer to each other
_NOT_LISTED = "no inventory lists the hosts"


class Result(NamedTuple):
    run: HostRun
    placed: tuple[Placed, ...]


class Host(NamedTuple):
    name: str
    file: str
    groups: tuple[str, ...]
    result: Result
    gaps: tuple[Gap, ...] = ()


def _common_layer(project: Project, folder: str, managed: str = "Ansible managed") -> dict[str, Variable]:
    return {"ansible_managed": Known(project.setting(folder, "ansible_managed") or managed)}


def role_at_defaults(project: Project, folder: str, overrides: Layer) -> Host:
    """Raises NotRendered."""
    unknown = dict.fromkeys(("groups", "group_names", "hostvars"), Known(Unknown(_NOT_LISTED, defined=True)))
    run = HostRun(project, overrides, Budget(_RUN_SCALE), False)
    run.role_alone(folder, [_common_layer(project, folder, MANAGED), unknown])
    file = project.variable_files(f"{folder}/tasks", "main")[0]
    return Host(os.path.basename(folder), file, (), Result(run, tuple(run.outcome.files.placed())))


class Playbook:
    def __init__(self, path: str, plays: Sequence[Play], inventory: Inventory, overrides: Layer) -> None:
        self.path, self.plays, self.inventory, self.overrides = path, plays, inventory, overrides
        self.project = inventory.project
        self._patterns = [self._pattern(play) for play in plays]
        self._stand_ins = self._add_stand_ins()
        self._results: dict[object, list[tuple[Layer, Result]]] = {}
        self._layers: dict[object, list[Layer]] = {}
        self._placed: dict[tuple[Placed, ...], tuple[Placed, ...]] = {}  # so that equal files are held once
        self._shared_budget = Budget(_PLAYBOOK_SCALE)
        self._hostvars_budget = Budget(_HOSTVARS_SCALE, self._shared_budget)

    def _pattern(self, play: Play) -> str:
        value = Variables(self.project, [play.node.members("vars"), self.overrides], set()).guess(
            play.node.get("hosts")
        )
        text = ",".join(map(known_text, value if isinstance(value, list) else [value]))
        return "all" if UNKNOWN_PART in text else text

    def _add_stand_ins(self) -> set[str]:
        """One host for each group that the plays name and that has no host, since the real inventory is elsewhere."""
        inventory = self.inventory
        terms = dict.fromkeys(term for each in self._patterns for term in terms_of(each))
        names = [term for term in terms if re.fullmatch(r"\w[\w.-]*", term) and not inventory.select(term)]
        if inventory.hosts and not inventory.dynamic and any(map(inventory.select, self._patterns)):
            return set()
        if "all" in names:
            paths = self.project.children(f"{os.path.dirname(self.path)}/group_vars")
            names += [re.sub(r"\.(ya?ml|json)$", "", os.path.basename(path)) for path in paths]
        leaves = [
            name for name in names if name != "all" and not any(inventory.is_parent(name, each) for each in names)
        ]
        names = list(dict.fromkeys(leaves)) or [name for name in names if name == "all"][:1]
        for name in names:
            inventory.add(name, name, {}, self.path)
        inventory.has_stand_ins = bool(names)
        return set(names)

    def hosts(self) -> Iterator[Host]:
        """Raises NotRendered."""
        selected = [self.inventory.select(pattern) for pattern in self._patterns]
        for name in self.inventory.hosts:
            if plays := tuple(index for index, hosts in enumerate(selected) if name in hosts):
                gap = Gap(f"the other groups and the variables of {name}", _NOT_LISTED)
                gaps = (gap,) if name in self._stand_ins and name != "localhost" else ()
                groups = self.inventory.groups_of(name)
                yield Host(name, self.inventory.files[name], groups, self._result(name, groups, plays), gaps)

    def _result(self, name: str, groups: tuple[str, ...], plays: tuple[int, ...]) -> Result:
        folders = dict.fromkeys(self.plays[index].folder for index in plays)
        own = {folder: self._own_layer(name, folder) for folder in folders}
        flat = {key: each for layer in own.values() for key, each in layer.items()}
        earlier = self._results.setdefault((groups, plays), [])
        for other, result in earlier[:20]:
            if all(flat.get(key) is other.get(key) for key in result.run.read | {UNSEEN}):
                return result
        self._shared_budget.spend()
        run = HostRun(
            self.project, self.overrides, Budget(_RUN_SCALE, self._shared_budget), name not in self._stand_ins
        )
        layers = {folder: [*self._group_layers(name, folder), own[folder]] for folder in folders}
        for index in plays:
            run.play(self.plays[index], layers[self.plays[index].folder])
        placed = tuple(run.outcome.files.placed())
        earlier.append((flat, Result(run, self._placed.setdefault(placed, placed))))
        return earlier[-1][1]

    def _own_layer(self, name: str, folder: str) -> dict[str, Variable]:
        layer = self.inventory.host_layer(name, folder)
        if name in self._stand_ins:
            return {UNSEEN: Unseen(_NOT_LISTED), **layer}
        return {**layer, "inventory_hostname": Known(name), "inventory_hostname_short": Known(name.partition(".")[0])}

    def _group_layers(self, name: str, folder: str) -> list[Layer]:
        key = (self.inventory.groups_of(name), name in self._stand_ins, folder)
        if key not in self._layers:
            self._layers[key] = self._new_group_layers(name, folder)
        return self._layers[key]

    def _new_group_layers(self, name: str, folder: str) -> list[Layer]:
        groups, unknown = self.inventory.groups_of(name), Unknown(_NOT_LISTED, defined=True)
        is_whole = not self._stand_ins and not self.inventory.dynamic
        magic = {
            "group_names": Known(unknown if name in self._stand_ins else sorted(groups)),
            "groups": Known(self._groups if is_whole else unknown),
            "hostvars": Known(Table(lambda other: self._variables_of(other, folder))),
        }
        return [_common_layer(self.project, folder), *self.inventory.group_layers(groups, folder), magic]

    @cached_property
    def _groups(self) -> dict[str, list[str]]:
        return {group: self.inventory.members(group) for group in list(self.inventory.group_variables)}

    def _variables_of(self, name: str, folder: str) -> Any:
        if name not in self.inventory.hosts or name in self._stand_ins:
            return Unknown(f"the inventory does not list {name}")
        facts = {UNSEEN: Unseen(f"it may be a fact of {name}")}
        layers = [*self._group_layers(name, folder), self._own_layer(name, folder), facts, self.overrides]
        variables = Variables(self.project, layers, set())
        variables.budget = self._hostvars_budget
        return Table(lambda key: variables.lookup(key)[0])
