"""The items of a task's loop."""

from __future__ import annotations

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

from condor_lint.sources.extract.ansible.variables import Variables
from condor_lint.sources.extract.jinja.values import Unknown
from condor_lint.sources.extract.yaml_nodes import Node

_MAX_ITEMS = 1000


def loop_items(task: Node, variables: Variables, folders: Sequence[str]) -> list[Any] | Unknown | None:
    """None if the task has no loop. Files are looked for in the folders."""
    keyword = next((key for key in task.members() if key == "loop" or key.startswith("with_")), None)
    if keyword is None:
        return None
    value = variables.guess(task.get(keyword), "item")
    if isinstance(value, Unknown):
        return value
    items = _items(keyword, value, variables, folders)
    if items is None or len(items) > _MAX_ITEMS:
        return Unknown(f"its {keyword} is not evaluated")
    return items


def _items(keyword: str, value: Any, variables: Variables, folders: Sequence[str]) -> list[Any] | None:
    listed = value if isinstance(value, list) else [value]
    flat = [each for item in listed for each in (item if isinstance(item, list) else [item])]
    if keyword in ("loop", "with_list"):
        return value if isinstance(value, list) else None
    if keyword == "with_items":
        return flat
    if keyword == "with_dict" and all(isinstance(each, dict) for each in listed):
        return [{"key": key, "value": item} for each in listed for key, item in each.items()]
    if keyword == "with_fileglob" and all(isinstance(each, str) for each in flat):
        return [path for pattern in flat for path in _matching_files(pattern, variables, folders)]
    if keyword == "with_first_found" and all(isinstance(each, str) for each in flat):
        below = ("vars", "templates", "files", "tasks", "")
        found = variables.project.first(os.path.join(a, b, name) for name in flat for a in folders for b in below)
        return [found] if found else None
    return None


def _matching_files(pattern: str, variables: Variables, folders: Sequence[str]) -> list[str]:
    project = variables.project
    for place in (os.path.join(folder, below, pattern) for folder in folders for below in ("files", "")):
        folder, name = os.path.split(os.path.normpath(place))
        paths = (path for path in project.children(folder) if fnmatchcase(os.path.basename(path), name))
        if found := [path for path in paths if project.first([path])]:
            return found
    return []
