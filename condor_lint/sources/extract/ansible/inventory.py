"""Static inventories in INI and YAML: their groups, their hosts, and which of them a play's pattern selects."""

from __future__ import annotations

import ast
import os
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import islice, product

import regex

from condor_lint.decoding import decode
from condor_lint.sources.extract.ansible.arguments import FREE_FORM, key_values
from condor_lint.sources.extract.ansible.project import Project
from condor_lint.sources.extract.ansible.variables import Known, Layer, Variable, definition_at, layer_of
from condor_lint.sources.extract.jinja.filters import search
from condor_lint.sources.extract.jinja.values import traced
from condor_lint.sources.extract.yaml_nodes import Mapping, Node, Scalar, YamlFile

MAX_HOSTS = 20_000
_SECTION = re.compile(r"\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$")
_RANGE = re.compile(r"\[(\d{1,9}|[a-zA-Z]):(\d{1,9}|[a-zA-Z])(?::([1-9]\d{0,8}))?\]")
_TERM = re.compile(r"(?:[^\s:,\[]|\[[^\]]*\])+")
_SUBSCRIPT = re.compile(r"(.+)\[(-?\d{1,9})(?:([:-])(\d{0,9}))?\]")
_IGNORED = (".md", ".txt", ".rst", ".cfg", ".retry", ".orig", ".bak", ".pyc", ".j2")


class Inventory:
    def __init__(self, project: Project, sources: Sequence[str] = ()) -> None:
        self.project, self.sources = project, tuple(sources)
        self.folders = [each if project.is_folder(each) else os.path.dirname(each) for each in sources]
        self.hosts: dict[str, dict[str, Variable]] = {}
        self.files: dict[str, str] = {}  # where each host is first listed
        self.has_stand_ins = False  # hosts were made up for one playbook, so no other may use it
        self.dynamic: list[str] = []  # the scripts and plugin settings among the sources
        self.group_variables: dict[str, dict[str, Variable]] = defaultdict(dict, all={}, ungrouped={})
        self._parents: dict[str, set[str]] = defaultdict(set)
        self._own_groups: dict[str, set[str]] = defaultdict(set)
        self._listed: dict[str, dict[str, None]] = defaultdict(dict)
        self._ordered: dict[frozenset[str], tuple[str, ...]] = {}
        self._members: dict[str, list[str]] = {}
        for source in sources:
            for path in project.children(source) if project.is_folder(source) else [source]:
                if not project.is_folder(path) and (path == source or not path.endswith(_IGNORED)):
                    self._read(path)

    def _read(self, path: str) -> None:
        data = self.project.scene.read(path) or b""
        if data.startswith((b"#!", b"$ANSIBLE_VAULT")) or re.search(rb"^plugin:", data, re.M):
            self.dynamic.append(path)
        elif path.endswith((".yml", ".yaml", ".json")) or re.search(rb"^(---|[\w-]+:)\s*$", data, re.M):
            node = self.project.yaml(path)
            for group, entry in node.members().items() if node else ():
                self._read_yaml_group(group, entry)
        elif b"\0" not in data:
            self._read_ini(YamlFile(path, data, data.decode("utf-8-sig", "replace")), decode(data))

    def _read_yaml_group(self, group: str, node: Node) -> None:
        if not isinstance(node, Mapping):
            return
        self.group_variables[group].update(node.members("vars"))
        for pattern, entry in node.members("hosts").items():
            self.add(pattern, group, entry.members(), node.file.name)
        for child, entry in node.members("children").items():
            self._add_child(group, child)
            self._read_yaml_group(child, entry)

    def _read_ini(self, file: YamlFile, text: str) -> None:
        if text != file.text:
            file = YamlFile(file.name, file.text.encode(), file.text)
        group, kind, end = "ungrouped", "hosts", 0
        for number, raw in enumerate(file.text.split("\n"), 1):
            line, start, end = raw.strip(), end + len(raw) - len(raw.lstrip()), end + len(raw) + 1
            if not line or line[0] in "#;":
                continue
            if section := _SECTION.match(line):
                group, kind = section[1], section[2] or "hosts"
                self.group_variables.setdefault(group, {})
            elif kind == "children":
                self._add_child(group, line.split()[0])
            elif kind == "vars":
                name, _, value = (part.strip() for part in line.partition("="))
                last = start + len(line)
                scalar = Scalar(file, last - len(value), last, number, value, value, "")
                self.group_variables[group][name] = _typed(name, scalar)
            else:
                line = line.partition(" #")[0]
                words = key_values(Scalar(file, start, start + len(line), number, line, line, ""))
                variables = {name: _typed(name, each) for name, each in words.items() if name != FREE_FORM}
                self.add(re.sub(r"^([^:]*|.*\][^:]*):\d+$", r"\1", line.split()[0]), group, variables, file.name)

    def _add_child(self, group: str, child: str) -> None:
        self._parents[child].add(group)
        self.group_variables.setdefault(child, {})

    def add(self, pattern: str, group: str, variables: Layer, file: str) -> None:
        self._members.clear()
        self.group_variables.setdefault(group, {})
        for host in islice(_expanded(pattern), max(0, MAX_HOSTS - len(self.hosts))):
            self.hosts.setdefault(host, {}).update(variables)
            self.files.setdefault(host, file)
            self._listed[group][host] = None
            self._own_groups[host].add(group)

    def groups_of(self, host: str) -> tuple[str, ...]:
        """Without `all`, and with the group whose variables win last: by depth, then priority, then name."""
        own = frozenset(self._own_groups[host] - {"all", "ungrouped"}) or frozenset({"ungrouped"})
        if own not in self._ordered:
            groups = {each for group in own for level in self._levels(group) for each in level} - {"all"}
            order = sorted(groups, key=lambda each: (len(self._levels(each)), self._priority(each), each))
            self._ordered[own] = tuple(order)
        return self._ordered[own]

    def _levels(self, group: str) -> list[set[str]]:
        """The group, its parents, their parents and so on. A cycle is cut short."""
        levels = [{group}]
        while len(levels) < 30 and (above := {each for one in levels[-1] for each in self._parents[one]} - {"all"}):
            levels.append(above)
        return levels

    def _priority(self, group: str) -> int:
        value = getattr(self.group_variables[group].get("ansible_group_priority"), "value", 1)
        return value if isinstance(value, int) else 1

    def is_parent(self, group: str, other: str) -> bool:
        return any(group in level for level in self._levels(other)[1:])

    def members(self, group: str) -> list[str]:
        """As Ansible lists them: the group's own hosts, then those of its children, level by level."""
        if group not in self._members:
            groups = [group]
            for parent in groups:
                children = (each for each in self.group_variables if parent in (self._parents[each] or {"all"}))
                groups += [each for each in children if each not in groups]
            hosts = dict.fromkeys(host for each in groups for host in self._listed[each])
            self._members[group] = [host for host in hosts if group == "all" or group in self.groups_of(host)]
        return self._members[group]

    def select(self, pattern: str) -> set[str]:
        terms = terms_of(pattern)
        plain = [term for term in terms if term[0] not in "&!"] or ["all"]
        hosts = {host for term in plain for host in self._matching(term)}
        for term in terms:
            if term[0] == "&":
                hosts.intersection_update(self._matching(term[1:]))
            elif term[0] == "!":
                hosts.difference_update(self._matching(term[1:]))
        return hosts

    def _matching(self, term: str) -> list[str]:
        if part := _SUBSCRIPT.fullmatch(term):
            hosts, first = self._matching(part[1]), int(part[2])
            return hosts[first : int(part[4]) + 1 if part[4] else None] if part[3] else hosts[first:][:1]
        groups = [group for group in list(self.group_variables) if _matches(term, group)]
        if groups and not re.search("[~*?.]", term):
            return self.members(groups[0])
        named = [host for host in self.hosts if _matches(term, host)]
        return [*(host for group in groups for host in self.members(group)), *named]

    def group_layers(self, groups: Sequence[str], playbook_folder: str) -> list[Layer]:
        folders = [f"{each}/group_vars" for each in dict.fromkeys((*self.folders, playbook_folder))]
        files = [self.project.variable_files(folder, "all") for folder in folders]
        files += [self.project.variable_files(folder, group) for folder in folders for group in groups]
        inline = [self.group_variables[group] for group in ("all", *groups)]
        return [*inline, *(layer_of(self.project, each) for each in files)]

    def host_layer(self, host: str, playbook_folder: str) -> dict[str, Variable]:
        folders = [f"{each}/host_vars" for each in dict.fromkeys((*self.folders, playbook_folder))]
        files = [
            path for each in folders if self.project.is_folder(each) for path in self.project.variable_files(each, host)
        ]
        return {**self.hosts[host], **layer_of(self.project, files)}


def terms_of(pattern: str) -> list[str]:
    return _TERM.findall(pattern[:1000])


def _matches(term: str, name: str) -> bool:
    try:
        return search(term[1:], name, "match") is not None if term.startswith("~") else fnmatchcase(name, term)
    except (regex.error, TimeoutError, ValueError):
        return False


def _expanded(pattern: str) -> Iterable[str]:
    """`wn[01:03]` is wn01, wn02 and wn03."""
    parts = _RANGE.split(pattern[:300])
    choices: list[list[str]] = [[parts[0]]]
    for first, last, step, after in zip(*(parts[index::4] for index in (1, 2, 3, 4))):
        if first.isdigit() and last.isdigit():
            numbers = range(int(first), int(last) + 1, int(step or 1))[:MAX_HOSTS]
            choices.append([str(number).zfill(len(first)) if first[0] == "0" else str(number) for number in numbers])
        else:
            choices.append([chr(code) for code in range(ord(first[0]), ord(last[0]) + 1, int(step or 1))])
        choices.append([after])
    return map("".join, product(*choices))


def _typed(name: str, node: Node) -> Variable:
    """Ansible reads an INI value as a Python literal if it is one, so `True` is a truth value and `true` is text."""
    text = node.string()
    if not isinstance(node, Scalar) or len(text) > 1000:
        return node
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return node
    if isinstance(value, str):
        return Scalar(node.file, node.first, node.last, node.line, value, value, "")
    definitions = (definition_at(node, name),)
    return Known(traced(value, definitions), definitions)
