"""Follows the plays of a playbook for one host: their roles, blocks, includes, conditions and loops."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from condor_lint.language.document import Arm
from condor_lint.language.records import UNKNOWN_PART, Gap, Origin
from condor_lint.sources.extract.ansible.arguments import FREE_FORM, Call, call_of
from condor_lint.sources.extract.ansible.file_tasks import FileTask, Outcome, known_text
from condor_lint.sources.extract.ansible.host_files import Doubt
from condor_lint.sources.extract.ansible.loops import loop_items
from condor_lint.sources.extract.ansible.project import Project
from condor_lint.sources.extract.ansible.variables import (
    UNSEEN,
    Known,
    Layer,
    Unseen,
    Variable,
    Variables,
    definition_at,
    layer_of,
)
from condor_lint.sources.extract.jinja.values import Budget, Unknown, truth
from condor_lint.sources.extract.yaml_nodes import Mapping, Node, Scalar

_ROLE_KEYWORDS = re.compile(r"role|name|when|tags|vars|become\w*|delegate_\w+|environment|ignore_\w+|run_once|no_log")
_TASK_COST = 20


@dataclass(frozen=True)
class Play:
    node: Node
    conditions: tuple[Node, ...] = ()  # of the import_playbook entries that lead to it
    variables: tuple[Layer, ...] = ()  # likewise

    @property
    def folder(self) -> str:
        return os.path.dirname(self.node.file.name)


@dataclass(frozen=True)
class _Context:
    """What a task inherits from the roles, blocks and includes around it."""

    roles: tuple[str, ...] = ()  # folders, outermost first
    defaults: tuple[Layer, ...] = ()
    variables: tuple[Layer, ...] = ()  # of roles, blocks and tasks
    parameters: tuple[Layer, ...] = ()  # of roles and includes, and loop items; they outrank facts
    conditions: tuple[Node, ...] = ()  # to be tested anew for each task
    doubt: Doubt = Doubt()  # noqa: RUF009


def _listed(node: Node | None) -> tuple[Node, ...]:
    return () if node is None else tuple(node.items) if hasattr(node, "items") else (node,)


class HostRun:
    """Its methods raise NotRendered when the run as a whole is past its limits."""

    def __init__(self, project: Project, overrides: Layer, budget: Budget, is_listed: bool) -> None:
        self._is_listed = is_listed  # whether an inventory lists the host
        self.project, self.outcome = project, Outcome()
        self.read: set[str] = set()  # the variables that the outcome depends on
        self.roles: set[str] = set()
        self._overrides, self._budget = overrides, budget
        self._facts: dict[str, Variable] = {}
        self._included: dict[str, Variable] = {}  # by include_vars
        self._begin("", ())

    def _begin(self, folder: str, inventory: Sequence[Layer]) -> None:
        self._folder, self._inventory = folder, inventory
        self._merges = bool(folder) and self.project.setting(folder, "hash_behaviour") == "merge"
        self._defaults: dict[str, Variable] = {}  # of all the roles of the play
        self._role_variables: dict[str, Variable] = {}
        self._play_variables: dict[str, Variable] = {"playbook_dir": Known(folder)}
        self._done: set[str] = set()

    def role_alone(self, folder: str, inventory: Sequence[Layer]) -> None:
        self._begin(os.path.dirname(folder), inventory)
        self._role(folder, _Context())

    def play(self, play: Play, inventory: Sequence[Layer]) -> None:
        self._begin(play.folder, inventory)
        node, context = play.node, _Context(conditions=play.conditions)
        for layer in (node.members("vars"), *(each.members() for each in node.elements("vars")), *play.variables):
            self._play_variables.update(layer)
        for prompt in node.elements("vars_prompt"):
            self._play_variables[prompt.string("name")] = Known(Unknown("it is typed in when the play runs", True))
        for entry in _listed(node.get("vars_files")):
            names = [known_text(self._variables(context).guess(each)) for each in _listed(entry)]
            self._play_variables.update(self._variable_file(names, [play.folder]))
        for entry in node.elements("roles"):
            self._expose(self._role_folder(entry, context))
        self._tasks(node.elements("pre_tasks"), context)
        for entry in node.elements("roles"):
            self._listed_role(entry, context)
        self._tasks([*node.elements("tasks"), *node.elements("post_tasks")], context)

    def _variables(self, context: _Context) -> Variables:
        low = (self._defaults, *context.defaults, *self._inventory, self._play_variables, self._role_variables)
        high = (*context.variables, self._included, self._facts, *context.parameters, self._overrides)
        return Variables(self.project, (*low, *high), self.read, merges=self._merges, outer=self._budget)

    def _folders(self, task: Node, context: _Context) -> tuple[str, ...]:
        return (*reversed(context.roles), os.path.dirname(task.file.name), self._folder)

    def _variable_file(self, names: Sequence[str], folders: Sequence[str]) -> Layer:
        paths = (os.path.join(each, below, name) for name in names for each in folders for below in ("vars", ""))
        if not any(UNKNOWN_PART in name for name in names) and (path := self.project.first(paths)):
            return layer_of(self.project, [path])
        why = "it may be set in a file of variables that is only chosen when the play runs"
        layer: dict[str, Variable] = {UNSEEN: Unseen(why)}
        for name in (name for name in names if UNKNOWN_PART in name):
            for folder in (os.path.join(each, below) for each in folders for below in ("vars", "")):
                layer.update(dict.fromkeys(self._possible_variables(folder, name), Known(Unknown(why))))
        return layer

    def _possible_variables(self, folder: str, name: str) -> Iterator[str]:
        """The variables of every file that a name with unknown parts could stand for."""
        folder, pattern = os.path.split(os.path.normpath(os.path.join(folder, name)))
        head, tail = pattern.partition(UNKNOWN_PART)[0], pattern.rpartition(UNKNOWN_PART)[2]
        for path in self.project.children(folder):
            base = os.path.basename(path)
            if base.startswith(head) and base.endswith(tail) and re.fullmatch(r"(?!main\.).*\.ya?ml", base):
                yield from layer_of(self.project, [path]).keys() - {UNSEEN}

    def _role_folder(self, entry: Node, context: _Context) -> str | None:
        name = known_text(self._variables(context).guess(entry.get("role") or entry.get("name") or entry))
        return self._named_role(name, entry, context)

    def _named_role(self, name: str, entry: Node, context: _Context) -> str | None:
        folder = self.project.role(name, self._folder, context.roles[-1] if context.roles else None)
        if folder is None and "condor" in name.lower():
            self._gap(f"the role {name}", "it is not in the repository", entry)
            self._defaults[UNSEEN] = Unseen(f"it may be a default of the role {name}, which is not in the repository")
        return folder

    def _gap(self, what: str, why: str, node: Node) -> None:
        self.outcome.gaps.append(Gap(what, why, Origin(node.file.name, node.line)))

    def _role_layer(self, folder: str, part: str, name: str = "") -> Layer:
        stem = re.sub(r"\.(ya?ml|json)$", "", name) or "main"
        layer = layer_of(self.project, self.project.variable_files(f"{folder}/{part}", stem))
        if part == "defaults" and not self._is_listed:
            for each in [key for key, node in layer.items() if isinstance(node, Scalar) and not node.string()]:
                layer[each] = Known(Unknown(f"the role leaves {each} for its user to set", defined=True, truth=False))
        return layer

    def _dependencies(self, folder: str) -> list[Node]:
        nodes = map(self.project.yaml, self.project.variable_files(f"{folder}/meta", "main"))
        return [entry for node in nodes if node for entry in node.elements("dependencies")]

    def _expose(self, folder: str | None, above: tuple[str, ...] = ()) -> None:
        """The defaults and variables of a play's roles are seen by all of its tasks."""
        if folder and folder not in above:
            with self._budget:
                self._budget.spend(_TASK_COST)
                for entry in self._dependencies(folder):
                    self._expose(self._role_folder(entry, _Context(roles=(folder,))), (*above, folder))
            self._defaults.update(self._role_layer(folder, "defaults"))
            self._role_variables.update(self._role_layer(folder, "vars"))

    def _listed_role(self, entry: Node, context: _Context) -> None:
        """An entry of `roles` or `dependencies`. Ansible runs it once in a play, unless its parameters differ."""
        folder = self._role_folder(entry, context)
        key = f"{folder} {entry.file.text[entry.first : entry.last].strip() if len(entry.members()) > 1 else ''}"
        if folder is None or key in self._done:
            return
        if not context.conditions and not context.doubt.why:
            self._done.add(key)
        parameters = {name: node for name, node in entry.members().items() if not _ROLE_KEYWORDS.fullmatch(name)}
        conditions = context.conditions + _listed(entry.get("when"))
        inner = replace(context, parameters=(*context.parameters, parameters), conditions=conditions)
        self._role(folder, inner, entry.members("vars"))

    def _role(self, folder: str, context: _Context, given: Layer | None = None, call: Call | None = None) -> None:
        def chosen(part: str) -> str:
            return known_text(self._variables(context).guess(call and call.first(f"{part}_from")))

        self.roles.add(folder)
        self._budget.spend(_TASK_COST)
        own = {"role_path": Known(folder), "role_name": Known(os.path.basename(folder))}
        inner = replace(
            context,
            roles=(*context.roles, folder),
            defaults=(*context.defaults, self._role_layer(folder, "defaults", chosen("defaults"))),
            variables=(*context.variables, self._role_layer(folder, "vars", chosen("vars")), given or {}, own),
        )
        with self._budget:
            for entry in self._dependencies(folder) if folder not in context.roles else ():
                self._expose(self._role_folder(entry, inner))
                self._listed_role(entry, inner)
            stem = re.sub(r"\.ya?ml$", "", chosen("tasks")) or "main"
            for path in self.project.variable_files(f"{folder}/tasks", stem):
                self._task_file(path, inner)

    def _task_file(self, path: str, context: _Context) -> None:
        node = self.project.yaml(path)
        if path in self.project.unreadable:
            self.outcome.gaps.append(Gap(f"the tasks of {os.path.basename(path)}", self.project.unreadable[path]))
        self._tasks(node.elements() if node else [], context)

    def _tasks(self, tasks: Sequence[Node], context: _Context) -> None:
        for task in tasks:
            self._budget.spend()
            call = call_of(task)
            if call or task.get("block"):
                self._budget.spend(_TASK_COST)
                variables = (*context.variables, task.members("vars"))
                inner = replace(context, variables=variables, conditions=context.conditions + _listed(task.get("when")))
                self._task(task, call, inner)
            if name := task.string("register"):
                self._facts[name] = Known(Unknown(f"{name} is the result of a task", defined=True))

    def _task(self, task: Node, call: Call | None, context: _Context) -> None:
        if task.string("tags") == "never" or "never" in [each.string() for each in task.elements("tags")]:
            return
        if call is None:
            with self._budget:
                self._tasks([*task.elements("block"), *task.elements("always")], context)
        elif call.module.startswith("import_"):
            self._include(task, call, context)
        else:
            for each in self._rounds(task, context):
                if decided := self._decided(each):
                    self._act(task, call, decided)

    def _rounds(self, task: Node, context: _Context) -> Iterator[_Context]:
        items = loop_items(task, self._variables(context), self._folders(task, context))
        if items is None:
            yield context
            return
        if isinstance(items, Unknown):
            why = f"the items of the loop at line {task.line} are not known, because {items.why}"
            context, items = replace(context, doubt=context.doubt._replace(why=why)), [Unknown(items.why)]
        name, counter = task.string("loop_control", "loop_var") or "item", task.string("loop_control", "index_var")
        for index, item in enumerate(items):
            self._budget.spend(_TASK_COST)
            layer = {name: Known(item), **({counter: Known(index)} if counter else {})}
            yield replace(context, parameters=(*context.parameters, layer))

    def _decided(self, context: _Context) -> _Context | None:
        """None if a condition is false. One that cannot be decided becomes a doubt."""
        doubt, variables = context.doubt, self._variables(context)
        for node in context.conditions:
            value = variables.condition(node)
            if truth(value) is False:
                return None
            if truth(value) is None:
                text = " ".join(node.string().split())
                arm = Arm(text.removeprefix("not "), int(bool(re.fullmatch(r"not [\w.]+", text))), 2)
                arm = arm if arm.number else arm._replace(choice=text)
                doubt = Doubt(f"`when: {text[:80]}` cannot be decided, because {value.why}", (*doubt.arms, arm))
        return replace(context, conditions=(), doubt=doubt)

    def _act(self, task: Node, call: Call, context: _Context) -> None:
        variables = self._variables(context)
        if call.module == "set_fact":
            given = {name: node for name, node in call.arguments.items() if name != "cacheable"}
            facts = {
                name: Known(variables.guess(node, name), (definition_at(node, name),)) for name, node in given.items()
            }
            self._facts.update(_weakened(facts, context.doubt))
        elif call.module == "include_vars":
            self._included.update(_weakened(self._include_vars(task, call, context), context.doubt))
        elif call.module.startswith("include"):
            self._include(task, call, replace(context, parameters=(*context.parameters, task.members("vars"))))
        elif call.module == "group_by":
            self._facts["group_names"] = Known(Unknown("group_by adds groups when the play runs", defined=True))
            self._facts[UNSEEN] = Unseen("it may be set for a group that group_by makes")
        elif not task.get("delegate_to"):
            origin = Origin(task.file.name, task.line)
            FileTask(call, variables, self._folders(task, context), origin, context.doubt, self.outcome).run()

    def _include_vars(self, task: Node, call: Call, context: _Context) -> Layer:
        variables, folders = self._variables(context), self._folders(task, context)
        if name := known_text(variables.guess(call.first("dir"))):
            places = (os.path.normpath(os.path.join(each, below, name)) for each in folders for below in ("vars", ""))
            folder = next(filter(self.project.is_folder, places), None)
            layer = layer_of(self.project, self.project.files_below(folder)) if folder else self._variable_file([], [])
        else:
            layer = self._variable_file([known_text(variables.guess(call.first("file", FREE_FORM)))], folders)
        if holder := known_text(variables.guess(call.first("name"))):
            nodes: dict[str, Any] = {key: each for key, each in layer.items() if not isinstance(each, (Known, Unseen))}
            values = {key: variables.guess(node, key) for key, node in nodes.items()}
            return {holder: Known(values if len(nodes) == len(layer) else Unknown(f"{holder} was not read", True))}
        return layer

    def _include(self, task: Node, call: Call, context: _Context) -> None:
        variables = self._variables(context)
        if call.module.endswith("_role"):
            folder = self._named_role(known_text(variables.guess(call.first("name"))), task, context)
            if call.module == "import_role" or variables.guess(call.first("public")) is True:
                self._expose(folder)
            if folder:
                self._role(folder, context, task.members("vars"), call)
            return
        name = known_text(variables.guess(call.first("file", FREE_FORM)))
        if call.module == "include":
            context = replace(context, parameters=(*context.parameters, call.arguments))
        folders = (os.path.dirname(task.file.name), *(f"{each}/tasks" for each in context.roles[::-1]), self._folder)
        with self._budget:
            if path := self.project.first(os.path.join(folder, name) for folder in folders):
                self._task_file(path, context)
            else:
                self._possible_tasks(os.path.normpath(os.path.join(folders[0], name)), task, context)

    def _possible_tasks(self, pattern: str, task: Node, context: _Context) -> None:
        """`{{ ansible_os_family }}.yml` may be any file beside it that no other task names."""
        head, tail = pattern.partition(UNKNOWN_PART)[0], pattern.rpartition(UNKNOWN_PART)[2]
        paths = [
            path
            for path in self.project.children(os.path.dirname(pattern))
            if path.startswith(head) and path.endswith(tail) and re.search(r"/(?!main\.)[^/]*\.ya?ml$", path)
            if path != task.file.name and os.path.basename(path) not in task.file.text
        ]
        if not paths and "condor" in os.path.relpath(pattern, self._folder).lower():
            self._gap("the tasks that are included", "their file was not found", task)
        why = f"the file that line {task.line} of {os.path.basename(task.file.name)} includes is chosen when it runs"
        for number, path in enumerate(paths):
            arms = (*context.doubt.arms, Arm(f"{task.file.name}:{task.line}", number, max(2, len(paths))))
            self._task_file(path, replace(context, doubt=Doubt(why, arms)))


def _weakened(layer: Layer, doubt: Doubt) -> Layer:
    """What a task sets is unknown if the task may not run."""
    if not doubt.why:
        return layer
    unknown = {name: Known(Unknown(f"the task that sets {name} may not run")) for name in layer if name != UNSEEN}
    return {**layer, **unknown}


def plays_of(project: Project, path: str, outer: Play | None = None, above: tuple[str, ...] = ()) -> Iterator[Play]:
    """With those of the playbooks that it imports."""
    node = project.yaml(path)
    conditions, variables = (outer.conditions, outer.variables) if outer else ((), ())
    for entry in node.elements() if node and path not in above and len(above) < 8 else ():
        call = call_of(entry)
        if isinstance(entry, Mapping) and "hosts" in entry.entries:
            yield Play(entry, conditions, variables)
        elif call and (name := call.first(FREE_FORM)):
            inner = Play(entry, conditions + _listed(entry.get("when")), (*variables, entry.members("vars")))
            if found := project.first([os.path.join(os.path.dirname(path), name.string())]):
                yield from plays_of(project, found, inner, (*above, path))
