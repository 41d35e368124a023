"""Finds the playbooks and roles that have to do with HTCondor, and the inventories that go with a playbook."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from condor_lint.sources.classify import naming
from condor_lint.sources.extract.ansible.project import Project

_PLAY = re.compile(rb"^[ \t]{0,4}(?:- +)?(?:hosts|(?:ansible\.builtin\.)?import_playbook):", re.M)
_LIST = re.compile(rb"(?:\xef\xbb\xbf)?(?:[ \t]*(?:#[^\n]*|---[^\n]*)?\r?\n)*[ \t]*-\s")
_WRITES = re.compile(rb"\b(template|copy|lineinfile|blockinfile|shell)\b")
_ROLE_FILE = re.compile(r"(.*)/(?:tasks|meta)/.*\.ya?ml")
_ROLE_PART = re.compile(r"/(?:tasks|templates|files|defaults|vars)(?=/)")
_INVENTORY = re.compile(r"(.*[._-])?(hosts|inventory|inventories)([._-].*)?|production|staging|environments", re.I)


class Found(NamedTuple):
    playbooks: list[str]
    roles: list[str]  # those that speak of HTCondor themselves


def find(project: Project) -> Found:
    """By their text alone, so that only the files that matter are parsed."""
    scene = project.scene
    folders = {path[: part.start()] for path in scene.candidates for part in _ROLE_PART.finditer(path)}
    roles = sorted(each for each in folders if project.variable_files(f"{each}/tasks", "main"))
    lists = [path for path in scene.candidates if holds_tasks(project, path)]
    plays = (path for path in scene.candidates if _is_list(project, path) and _PLAY.search(scene.read(path) or b""))
    if not (roles or lists or any(map(_is_template, scene.candidates)) or any(plays)):
        return Found([], [])
    texts = {path: scene.read(path) or b"" for path in scene.files if _is_list(project, path) or "/meta/main." in path}
    wanted = {*lists, *(path for path, text in texts.items() if b"condor" in text.lower())}
    names: set[str] = set()
    new = {os.path.basename(each) for each in (*roles, *lists)}
    while new := new - names - {"main.yml", "main.yaml"}:
        names |= new
        naming_one = {path for path, text in texts.items() if any(os.fsencode(name) in text for name in new)}
        wanted |= naming_one
        new = {os.path.basename(role[1] if (role := _ROLE_FILE.fullmatch(path)) else path) for path in naming_one}
    return Found(sorted(path for path in wanted if _PLAY.search(scene.read(path) or b"")), roles)


def holds_tasks(project: Project, path: str) -> bool:
    """Whether it seems to have a task that writes a file."""
    return _is_list(project, path) and _WRITES.search(project.scene.read(path) or b"") is not None


def _is_template(path: str) -> bool:
    return path.endswith((".j2", ".jinja", ".jinja2"))


def _is_list(project: Project, path: str) -> bool:
    return path.endswith((".yml", ".yaml")) and _LIST.match(project.scene.read(path) or b"") is not None


def inventories_for(project: Project, playbook: str) -> tuple[list[tuple[str, ...]], str]:
    """The sources of each inventory that the playbook may be run with, and the reason for the choice."""
    folder = os.path.dirname(playbook)
    if stated := project.scene.inputs.inventories:
        return [(each,) for each in stated], "condor-lint.toml names it"
    named = project.path_setting(folder, "inventory")
    if sources := tuple(each for each in named if project.is_folder(each) or project.first([each])):
        return [sources], "ansible.cfg names it"
    for above in project.above(folder):
        paths = [path for path in project.children(above) if _INVENTORY.fullmatch(os.path.basename(path))]
        paths = [path for path in paths if not _is_template(path) and not _is_list(project, path)]
        if paths:
            return [(each,) for path in paths for each in _inventories_at(project, path)], "it is named like one"
    return [], ""


def _inventories_at(project: Project, path: str) -> list[str]:
    """A folder is one inventory, unless it holds a folder or a file for each environment."""
    inside = [each for each in project.children(path) if not each.endswith(("/group_vars", "/host_vars"))]
    folders = [each for each in inside if project.is_folder(each)]
    files = [each for each in inside if each not in folders]
    if any(naming.is_environment(re.sub(r"\.\w+$|hosts|inventory", "", os.path.basename(each))) for each in files):
        return [*folders, *files]
    return [*folders, path] if files or not folders else folders
