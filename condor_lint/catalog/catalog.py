"""The facts of one HTCondor version."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, cached_property

from condor_lint.catalog import store
from condor_lint.catalog.facts import Family, Kind, Knob, KnobHistory, Template
from condor_lint.catalog.versions import RELEASES, TAGGED_RELEASES, Version, nearest


class Catalog:
    def __init__(self, version: Version) -> None:
        self.version = version
        self.release = nearest(version, RELEASES)
        self._tag = nearest(version, TAGGED_RELEASES)
        self.from_source_only = True
        self.families: tuple[Family, ...] = ()
        self.subsystems = frozenset(
            "MASTER COLLECTOR NEGOTIATOR SCHEDD SHADOW STARTD STARTER SUBMIT TOOL DAGMAN DEFRAG JOB_ROUTER "
            "SHARED_PORT GRIDMANAGER".split()
        )

    @cached_property
    def defaults(self) -> Mapping[str, str]:
        return {name: store.unescape(text) for name, _, text in store.rows_at("defaults", self._tag)}

    @cached_property
    def templates(self) -> Mapping[str, Mapping[str, Template]]:
        templates: dict[str, dict[str, Template]] = {}
        for key, _, body in store.rows_at("templates", self._tag):
            category, name = key.split(":")
            templates.setdefault(category.upper(), {})[name.upper()] = Template(category, name, store.unescape(body))
        return templates

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(name for name in self.defaults if "." not in name)

    def knob(self, name: str) -> Knob | None:
        name = name.upper()
        if name not in self.names:
            return None
        return Knob(name, Kind.STRING, default=self.defaults[name], in_table=True)

    def family_members(self, name: str) -> list[tuple[Family, str]]:
        return []

    def history(self, name: str) -> KnobHistory | None:
        return None

    def template_history(self, category: str, name: str) -> KnobHistory | None:
        return None


@cache
def catalog_for(version: Version) -> Catalog:
    return Catalog(Version(*version))
