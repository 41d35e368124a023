"""A task's module and arguments, in any of the forms that Ansible accepts."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple

from condor_lint.sources.extract.yaml_nodes import Mapping, Node, Scalar

FREE_FORM = "_raw_params"
_WORD = re.compile(r"""(?:(\w+)=)?((?:\{\{.*?\}\}|\{%.*?%\}|"(?:\\.|[^"\\])*"|'[^']*'|\S)+)""", re.S)
_COLLECTION = re.compile(r"(ansible\.(builtin|legacy)|community\.general)\.")
_MAX_LENGTH = 4000
_MODULES = frozenset(
    {"template", "copy", "lineinfile", "blockinfile", "file", "replace", "ini_file", "get_url", "assemble"}
    | {"include", "include_tasks", "import_tasks", "include_role", "import_role", "include_vars", "set_fact"}
    | {"import_playbook", "shell", "command", "raw", "group_by"}
)


class Call(NamedTuple):
    module: str
    arguments: dict[str, Node]

    def first(self, *names: str) -> Node | None:
        return next((self.arguments[name] for name in names if name in self.arguments), None)


def call_of(task: Node) -> Call | None:
    """None for a module that has no bearing on configuration."""
    for key, node in task.members().items():
        module, arguments = _COLLECTION.sub("", key), None
        if key == "action":
            module = _COLLECTION.sub("", (node.string("module") or node.string()).partition(" ")[0])
        if module not in _MODULES:
            continue
        if isinstance(node, Mapping):
            arguments = node.entries
        elif isinstance(node, Scalar):
            arguments = {FREE_FORM: node} if module in ("shell", "command", "raw") else key_values(node)
        return Call(module, {**task.members("args"), **(arguments or {})})
    return None


def key_values(scalar: Scalar) -> dict[str, Node]:
    """`src=a dest="b c"` as scalars of their own, which keep their places in the file."""
    found: dict[str, Node] = {}
    position = scalar.first
    for word in _WORD.finditer(scalar.text[:_MAX_LENGTH]):
        text, style = word[2], ""
        start = scalar.file.text.find(word[0], position, scalar.last)
        if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
            text, style = text[1:-1], text[0]
        text = text.replace("\\n", "\n").replace("\\t", "\t").replace('\\"', '"')
        part = replace(scalar, text=text, value=text)
        if start >= 0:
            position = start + len(word[0])
            line = scalar.line + scalar.file.text.count("\n", scalar.first, start)
            part = replace(part, first=position - len(word[2]), last=position, line=line, style=style)
        found.setdefault(word[1] or FREE_FORM, part)
    return found
