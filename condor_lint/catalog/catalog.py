"""The facts of one HTCondor version."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cache, cached_property

from condor_lint.catalog import store
from condor_lint.catalog.closed_families import SUBSYSTEMS, closed_family_end, closed_family_knob
from condor_lint.catalog.facts import FROM_THE_BUILD, Family, Kind, Knob, KnobHistory, Template
from condor_lint.catalog.learnt import LEARNT, cache_until_learning
from condor_lint.catalog.open_families import open_families
from condor_lint.catalog.versions import RELEASES, TAGGED_RELEASES, Version, is_later, nearest

# The series whose defaults and templates were compared with a released build (docs/catalog.md).
_COMPARED_SERIES = frozenset({(10, 0), (10, 1), (23, 0), (23, 9), (24, 0), (25, 0), (25, 7), (25, 13), (25, 14)})


class Catalog:
    """Names, defaults and templates are those of the exact version; types and readers are those of `release`.

    For a version that `is_later` than the catalog, they are those of `newest_read`, and may be incomplete.
    """

    def __init__(self, version: Version) -> None:
        self.version = version
        self.release = nearest(version, RELEASES)
        self.from_source_only = version[:2] not in _COMPARED_SERIES
        self.subsystems = SUBSYSTEMS
        self._tag = nearest(version, TAGGED_RELEASES)
        self.is_later = is_later(version)
        learnt = (Version(*each) for each in LEARNT if self._tag < each <= version and is_later(Version(*each)))
        self.newest_read = max(learnt, default=self._tag) if self.is_later else self._tag
        self._learnt = LEARNT[self.newest_read] if self.newest_read != self._tag else None
        self.knows_names = not self.is_later or self.newest_read == version
        """Whether a name that the catalog lacks can be said to be no knob."""
        self.knows_templates = not self.is_later or bool(self.knows_names and self._learnt and self._learnt.templates)
        self._knobs: dict[str, Knob | None] = {}
        self._members: dict[str, list[tuple[Family, str]]] = {}

    @cached_property
    def defaults(self) -> Mapping[str, str]:
        """The table's raw text by upper-case name, SUBSYS.NAME included."""
        defaults = {name: store.unescape(text) for name, _, text in store.rows_at("defaults", self._tag)}
        if self._learnt:
            kept = {name: text for name, text in defaults.items() if "." in name or FROM_THE_BUILD.fullmatch(name)}
            shown = {name: text for name, text in self._learnt.defaults.items() if not FROM_THE_BUILD.fullmatch(name)}
            defaults = {**kept, **shown}
        if "CONDOR_VERSION" in defaults:
            # The build puts its version in place of the table's text.
            defaults["CONDOR_VERSION"] = str(self.version)
        return defaults

    @cached_property
    def templates(self) -> Mapping[str, Mapping[str, Template]]:
        """By upper-case category, then upper-case name."""
        templates: dict[str, dict[str, Template]] = {}
        bodies = self._learnt and self._learnt.templates
        bodies = bodies or {key: store.unescape(body) for key, _, body in store.rows_at("templates", self._tag)}
        for key, body in bodies.items():
            category, name = key.split(":")
            templates.setdefault(category, {})[name.upper()] = Template(category, name, body)
        return templates

    @cached_property
    def names(self) -> frozenset[str]:
        """Every name that the table or the code spells out."""
        return frozenset(self._knob_rows)

    @cached_property
    def names_of_other_releases(self) -> frozenset[str]:
        return frozenset(_spans_by_key("knobs")) - self.names

    @cached_property
    def families(self) -> tuple[Family, ...]:
        """The open families; one whose list knob this version lacks is left out."""
        return tuple(
            family for family in open_families() if not family.listed_in or any(map(self.knob, family.listed_in))
        )

    def knob(self, name: str) -> Knob | None:
        """The knob with this unprefixed name, in any case."""
        name = name.upper()
        if name not in self._knobs:
            self._knobs[name] = self._literal(name) or closed_family_knob(name, self.version) or self._per_slot(name)
        return self._knobs[name]

    def family_members(self, name: str) -> list[tuple[Family, str]]:
        """Each open family that the name fits, with the member's name in upper case."""
        name = name.upper()
        if name not in self._members:
            self._members[name] = [
                (family, member)
                for start, end, family in self._family_affixes
                if name.endswith(end) and name.startswith(start) and (member := family.member(name))
            ]
        return self._members[name]

    def history(self, name: str) -> KnobHistory | None:
        """When the knob came and went, even if this version lacks it; None for a name that no release has."""
        name = name.upper()
        if [name] in store.rows("documented_only"):
            return KnobHistory(documented_only=True)
        if until := closed_family_end(name):
            return KnobHistory(until=Version(*until))
        if closed_family_knob(name, self.version):
            return KnobHistory()
        return self._history(_spans_by_key("knobs").get(name, ()))

    def template_history(self, category: str, name: str) -> KnobHistory | None:
        return self._history(_spans_by_key("templates").get(f"{category}:{name}".upper(), ()))

    def may_have_template(self, category: str, name: str) -> bool:
        """Whether a template that the catalog lacks may have come since. One that was removed is taken to stay so."""
        history = self.template_history(category, name)
        removed = history and history.until and history.until <= self._tag
        new_category = self.is_later and category.upper() not in self.templates
        return (new_category or not self.knows_templates) and not removed

    @cached_property
    def _family_affixes(self) -> list[tuple[str, str, Family]]:
        """Split once: every site macro is tried against every family."""
        parts = (family.pattern.split("<>") for family in self.families)
        return [(start, end, family) for (start, end), family in zip(parts, self.families)]

    @cached_property
    def _knob_rows(self) -> dict[str, list[str]]:
        rows = {row[0]: row for row in store.rows_at("knobs", self._tag)}
        # A table does not show how the code reads a knob, so a learnt one may hold any text.
        learnt = (name.rpartition(".")[2] for name in self._learnt.defaults) if self._learnt else ()
        return {**{name: [name, "", Kind.STRING.value] for name in learnt}, **rows}

    def _literal(self, name: str) -> Knob | None:
        if name not in self._knob_rows:
            return None
        row = self._knob_rows[name]
        kind, minimum, maximum, readers, fallback = [*row[2:], "", "", "", ""][:5]
        return Knob(
            name,
            Kind(kind),
            _number(minimum),
            _number(maximum),
            default=self.defaults.get(name) or store.unescape(fallback) or None,
            in_table=name in self.defaults,
            readers=frozenset(readers.split()),
        )

    def _per_slot(self, name: str) -> Knob | None:
        """A slot or slot type's own value of a startd knob (Resource.cpp: SlotType::type_param, Resource::param)."""
        match = re.fullmatch(r"SLOT(?:_TYPE_[0-9]+|[0-9]+(?:_[0-9]+)?)_(.+)", name)
        general = self._literal(match[1]) if match else None
        if general is None and re.fullmatch(r"SLOT_TYPE_[0-9]+_CONSUMPTION_.+", name):  # of any machine resource
            return Knob(name, readers=frozenset({"STARTD"}))
        if general is None or (general.readers and "STARTD" not in general.readers):
            return None
        kind = Kind.EXPRESSION if general.kind is Kind.EXPRESSION else Kind.STRING
        return Knob(name, kind, readers=general.readers)

    def _history(self, span_texts: Iterable[str]) -> KnobHistory | None:
        spans = sorted((span for text in span_texts for span in store.spans(text)), key=lambda span: span[0])
        if not spans:
            return None
        since, until = spans[0][0], spans[-1][1]
        # A backport leaves a gap: 9.0.17 may have what 9.1.0 lacks. Seen from the gap, it is still to come.
        if not any(start <= self._tag and (end is None or self._tag < end) for start, end in spans):
            since = next((start for start, _ in spans if start > self._tag), since)
        return KnobHistory(
            since=None if since == TAGGED_RELEASES[0] else Version(*since),
            until=None if until is None else Version(*until),
        )


@cache_until_learning
def catalog_for(version: Version) -> Catalog:
    return Catalog(Version(*version))


@cache
def _spans_by_key(table: str) -> dict[str, list[str]]:
    spans: dict[str, list[str]] = {}
    for row in store.rows(table):
        spans.setdefault(row[0].upper(), []).append(row[1])
    return spans


def _number(text: str) -> float | None:
    if not text:
        return None
    return int(text) if text.lstrip("-").isdigit() else float(text)
