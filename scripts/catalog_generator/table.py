"""Parses param_info.in, HTCondor's table of defaults and templates, as param_table_generator.pl does."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache

from scripts.catalog_generator.overrides import LINUX_BUILD_MACROS
from scripts.catalog_generator.repository import Release, Repository

_TITLE = re.compile(r"\s*\[([$\w.]+)\]")
_PROPERTY = re.compile(r"\s*([\w-]+)\s*(?:= *(.*)|: *([@_A-Za-z]+))")


@dataclass(frozen=True)
class Entry:
    default: str
    type: str
    range: str
    has_value: bool
    """Whether the built table holds the type and range: only an entry with a default on some platform does."""


@dataclass(frozen=True)
class Table:
    entries: dict[str, Entry]
    """By upper-case name, which may have a subsystem prefix."""
    templates: dict[str, str]
    """Bodies by CATEGORY:Name."""


def read_table(repository: Repository, release: Release) -> Table:
    text = repository.read_path(release, "src/condor_utils/param_info.in")
    if not text:
        raise SystemExit(f"the clone lacks src/condor_utils/param_info.in at {repository.tags[release]}")
    return parse_table(text)


@cache
def parse_table(text: str) -> Table:
    table = Table({}, {})
    for title, properties in _sections(text).items():
        default = properties.get("default", "")
        if title.startswith("$"):
            category, name = title[1:].split(".")[:2]
            table.templates[f"{category.upper()}:{name}"] = without_comments(default)
        else:
            kind = properties.get("type", "string").strip().lower()
            table.entries[title.upper()] = Entry(
                LINUX_BUILD_MACROS.get(properties.get("macro", ""), default),
                kind,
                properties.get("range", "").strip(),
                has_value=bool(default) or "win32_default" in properties,
            )
    return table


def _sections(text: str) -> dict[str, dict[str, str]]:
    sections: dict[str, dict[str, str]] = {}
    properties: dict[str, str] = {}
    lines = iter(text.replace("\r\n", "\n").split("\n"))
    for line in lines:
        if title := _TITLE.match(line):
            properties = sections[title[1]] = {}
        elif match := _PROPERTY.match(line):
            key, value, terminator = match.groups()
            properties[key] = "\n".join(iter(lines.__next__, terminator)) if terminator else value
    return sections


def without_comments(body: str) -> str:
    """Drop the comment lines, except inside an @= value, where they are part of the value."""
    kept = []
    terminator = None
    for line in body.split("\n"):
        if terminator:
            kept.append(line)
            if line.strip().startswith(terminator):
                terminator = None
        elif line.strip() and not line.lstrip().startswith("#"):
            kept.append(line.lstrip())
            if opening := re.match(r"\s*[^\s=]+\s*@=(\w+)\s*$", line):
                terminator = f"@{opening[1]}"
    return "\n".join(kept)
