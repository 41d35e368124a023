"""condor-lint.toml: where it is found and what it states."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from condor_lint import decoding
from condor_lint.catalog import VersionError, parse_version
from condor_lint.catalog.learnt import remember
from condor_lint.catalog.learnt_files import from_bytes
from condor_lint.durations import DurationError, parse_duration
from condor_lint.findings import Severity, UsageError
from condor_lint.language.parsing.lines import look_alike
from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.pool import Goals, IgnoredPaths, Role, RuleFiles, RulePolicy
from condor_lint.sources.settings import schema as settings_schema
from condor_lint.sources.settings.options import Pairs, Stated, TemplateInputs
from condor_lint.sources.settings.schema import FILE_NAME, BadSetting
from condor_lint.sources.tree.disk import DiskTree, Entry, Tree, absolute, lineage
from condor_lint.sources.tree.globs import Exclusions, matching

FILE_NAMES = (FILE_NAME, f".{FILE_NAME}")  # in a config.d, HTCondor reads the first and passes over the second
EACH = "{each}"

_Key = tuple[str, ...]
_Table = Mapping[str, Any]


@dataclass(frozen=True)
class DeclaredHost:
    name: str
    paths: tuple[str, ...]  # absolute
    roles: frozenset[Role] | None = None  # None leaves them to the configuration
    group: str = ""
    stated: Stated = field(default_factory=Stated)
    mappings: Pairs = ()


@dataclass(frozen=True)
class Settings:
    path: str | None = None
    stated: Stated = field(default_factory=Stated)
    by_role: Mapping[Role, Stated] = field(default_factory=dict)
    hosts: tuple[DeclaredHost, ...] = ()
    mappings: Pairs = ()
    exclusions: Exclusions = field(default_factory=Exclusions)
    goals: Goals = field(default_factory=Goals)
    policy: RulePolicy = field(default_factory=RulePolicy)
    baseline: str | None = None  # absolute
    templates: TemplateInputs = field(default_factory=TemplateInputs)


def find_settings(tree: Tree, given: Iterable[str]) -> Settings:
    """The nearest condor-lint.toml at or above the given paths, inside the tree."""
    found = list(dict.fromkeys(filter(None, (_nearest(tree, path) for path in given))))
    if len(found) > 1:
        first, second = map(os.path.relpath, found[:2])
        raise UsageError(f"the paths form one pool, but both {first} and {second} describe it; check them one by one")
    if not found:
        return Settings()
    try:
        document = parse_toml(tree.read(found[0]))
        settings_schema.validate(document)
        return _Reader(tree, found[0], document).settings()
    except (BadSetting, Absent, OutOfReach, ValueError) as error:
        raise UsageError(f"{os.path.relpath(found[0])}: {error}") from None
    except RecursionError:
        raise UsageError(f"{os.path.relpath(found[0])}: it is nested too deeply") from None


def settings_at(given: str) -> Settings:
    """For a command that reads no pool."""
    if not os.path.exists(given):
        raise UsageError(f"{given}: no such file or folder")
    path = absolute(given)
    return find_settings(DiskTree([path]), [path])


def _nearest(tree: Tree, path: str) -> str | None:
    for folder in (folder for folder in lineage(path) if tree.entry(folder) is Entry.FOLDER):
        places = (os.path.join(folder, name) for name in FILE_NAMES)
        found = [place for place in places if tree.entry(place) is not Entry.MISSING]
        if len(found) > 1:
            raise UsageError(f"both {' and '.join(map(os.path.relpath, found))} exist; keep one")
        if found:
            return found[0]
    return None


def parse_toml(content: bytes) -> _Table:
    """Raises ValueError."""
    try:
        # A float keeps its spelling, or version 25.10 would become 25.1.
        return decoding.parse_toml(content.decode("utf-8-sig"), parse_float=str)
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8") from None
    except ValueError as error:
        raise ValueError(f"it is not valid TOML: {error}{_unseen_cause(str(error), content)}") from None


def _unseen_cause(message: str, content: bytes) -> str:
    """The parser gives only a place, at which an editor may show nothing wrong."""
    lines = content.decode("utf-8-sig").split("\n")
    place = re.search(r"\(at line (\d+), column \d+\)$", message)
    line = lines[int(place[1]) - 1].removesuffix("\r") if place else ""
    if "\r" in line:
        return "; lines end in a carriage return (CR) alone, and TOML needs LF or CRLF"
    if character := look_alike(line):
        return f"; the line holds {character}"
    return f"; the line is {line[:100]!r}" if line else ""


@dataclass(frozen=True)
class _Reader:
    tree: Tree
    path: str
    document: _Table

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)

    @property
    def exclusions(self) -> Exclusions:
        # A learnt release names every knob, and is no configuration.
        learnt = (f"/{os.path.normpath(path)}" for path in self.document.get("releases", ()))
        return Exclusions(self.folder, (*self.document.get("exclude", ()), *learnt))

    def settings(self) -> Settings:
        document = self.document
        for path in document.get("releases", ()):  # first, as `version = "X.Y"` may mean one of them
            self._learn(path)
        return Settings(
            self.path,
            self._stated(document, ()),
            {Role(name): self._stated(table, ("roles", name)) for name, table in document.get("roles", {}).items()},
            tuple(host for name, table in document.get("hosts", {}).items() for host in self._hosts(name, table)),
            self._mappings(document, ()),
            self.exclusions,
            _goals(document.get("goals", {})),
            policy=self._policy(),
            baseline=self._inside(document["baseline"], ("baseline",)) if "baseline" in document else None,
            templates=self._templates(document.get("templates", {})),
        )

    def _templates(self, table: _Table) -> TemplateInputs:
        inventories, values_files = (
            tuple(self._place(path, ("templates", key)) for path in table.get(key, ()))
            for key in ("inventories", "values_files")
        )
        return TemplateInputs(table.get("variables", {}), inventories, values_files)

    def _learn(self, written: str) -> None:
        try:
            remember(from_bytes(self.tree.read(self._place(written, ("releases",)))))
        except (ValueError, Absent, OutOfReach) as error:
            raise BadSetting(("releases",), f"{written}: {error}") from None

    def _policy(self) -> RulePolicy:
        severities, ignores = (self.document.get(key, {}).items() for key in ("severity", "ignore"))
        return RulePolicy(
            tuple((rule_id, None if level == "off" else Severity(level)) for rule_id, level in severities),
            tuple(IgnoredPaths(Exclusions(self.folder, (pattern,)).cover, frozenset(ids)) for pattern, ids in ignores),
            tuple(file for pattern in self.document.get("rules", ()) for file in self._rule_files(pattern)),
        )

    def _rule_files(self, pattern: str) -> RuleFiles:
        from condor_lint.sources.settings.rule_files import matching_rule_files

        self._inside(pattern, ("rules",))
        try:
            return matching_rule_files(self.tree, self.folder, pattern)
        except ValueError as error:
            raise BadSetting(("rules",), str(error)) from None

    def _stated(self, table: _Table, key: _Key) -> Stated:
        files = (self._place(path, (*key, name)) for name in ("service", "sysctl") for path in table.get(name, ()))
        return replace(_stated(table, key), system_files=tuple(files))

    def _hosts(self, name: str, table: _Table) -> Iterator[DeclaredHost]:
        key = ("hosts", name)
        roles = frozenset(map(Role, table["roles"])) if "roles" in table else None
        stated, mappings = self._stated(table, key), self._mappings(table, key)
        for host_name, written in self._members(name, table):
            paths = tuple(self._place(path, (*key, "paths")) for path in written)
            yield DeclaredHost(host_name, paths, roles, table.get("group", ""), stated, mappings)

    def _members(self, name: str, table: _Table) -> Iterator[tuple[str, list[str]]]:
        paths = table.get("paths", [])
        if "each" not in table:
            if not paths:
                raise BadSetting(("hosts", name), "it needs `paths` or `each`")
            yield name, paths
            return
        key = ("hosts", name, "each")
        self._inside(table["each"], key)
        matches = [path for path in matching(self.tree, self.folder, table["each"]) if not self.exclusions.cover(path)]
        if not matches:
            raise BadSetting(key, f"nothing matches {table['each']}")
        layers = paths if any(EACH in path for path in paths) else [*paths, EACH]
        for match in matches:
            relative = os.path.relpath(match, self.folder)
            yield f"{name}:{relative}", [path.replace(EACH, relative) for path in layers]

    def _mappings(self, table: _Table, key: _Key) -> Pairs:
        mappings = []
        for on_host, in_tree in table.get("mappings", {}).items():
            where = (*key, "mappings", on_host)
            if not os.path.isabs(on_host):
                raise BadSetting(where, "the key must be an absolute path on the host")
            mappings.append((os.path.normpath(on_host), self._place(in_tree, where)))
        return tuple(mappings)

    def _inside(self, written: str, key: _Key) -> str:
        if os.path.isabs(written):
            raise BadSetting(key, f"{written} must be relative to the folder of {FILE_NAME}")
        path = os.path.normpath(os.path.join(self.folder, written))
        try:
            self.tree.real(path)
        except OutOfReach as refusal:
            raise BadSetting(key, f"{written} is not read, because {refusal}") from None
        return path

    def _place(self, written: str, key: _Key) -> str:
        path = self._inside(written, key)
        if self.tree.entry(path) is Entry.MISSING:
            raise BadSetting(key, f"{written} does not exist")
        return path


def _stated(table: _Table, key: _Key) -> Stated:
    try:
        version = parse_version(table["version"]) if "version" in table else None
    except VersionError as error:
        raise BadSetting((*key, "version"), str(error)) from None
    facts = table.get("facts", {})
    detected, environment, commands, sysctl = (
        tuple(_flattened(facts.get(name, {}))) for name in ("detected", "environment", "commands", "sysctl")
    )
    return Stated(version, tuple((name.upper(), value) for name, value in detected), environment, commands, sysctl)


def _flattened(table: _Table, prefix: str = "") -> Iterator[tuple[str, str]]:
    """TOML reads an unquoted net.ipv4.tcp_retries2 as nested tables."""
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, str(value).lower() if isinstance(value, bool) else str(value)


def _goals(table: _Table) -> Goals:
    survive = table.get("survive", {})
    if isinstance(survive, dict):
        outages = tuple((name, _seconds(value, ("goals", "survive", name))) for name, value in survive.items())
    else:
        scenarios = settings_schema.schema()["properties"]["goals"]["properties"]["survive"]["properties"]
        outages = tuple((name, _seconds(survive, ("goals", "survive"))) for name in scenarios)
    run_time = _seconds(table["job_run_time"], ("goals", "job_run_time")) if "job_run_time" in table else None
    return Goals(outages, table.get("running_jobs"), table.get("execute_hosts"), run_time)


def _seconds(value: str | int, key: _Key) -> int:
    try:
        return parse_duration(str(value))
    except DurationError as error:
        raise BadSetting(key, str(error)) from None
