"""Decides which knobs each tagged release has, from its own table and literals and the scans on either side."""

from __future__ import annotations

import re
from collections.abc import Mapping

from condor_lint.catalog.closed_families import closed_family_knob
from scripts.catalog_generator.knobs import knob_rows
from scripts.catalog_generator.mentions import Mentions
from scripts.catalog_generator.output import Row
from scripts.catalog_generator.overrides import DOCUMENTED_ONLY
from scripts.catalog_generator.repository import OLDEST, Release
from scripts.catalog_generator.scan import Scan
from scripts.catalog_generator.table import Table

_MACRO = re.compile(r"\$\(([A-Za-z]\w+)[):]")


def knob_history(
    tables: Mapping[Release, Table], mentions: Mapping[Release, Mentions], scans: Mapping[Release, Scan]
) -> dict[Release, list[Row]]:
    ever_asked = frozenset[str]().union(*(found.asked for found in mentions.values()))
    ever_named = ever_asked.union(
        *(table.entries for table in tables.values()), *({*scan.reads, *scan.documented} for scan in scans.values())
    )
    scanned_names = {
        release: _names(scan, _documented(release, scans), ever_asked, ever_named) for release, scan in scans.items()
    }
    # Early tables listed words such as HOST that had no default and no reader. Dropping them removed no knob.
    entries = {(name, bool(entry.default)) for table in tables.values() for name, entry in table.entries.items()}
    leftovers = {name for name, _ in entries if (name, True) not in entries} - tables[max(tables)].entries.keys()
    leftovers -= ever_asked.union(*scanned_names.values())
    rows = {}
    for release, table in tables.items():
        neighbours = _neighbours(release, sorted(scans))
        names = {name.split(".")[-1] for name in table.entries} - leftovers | mentions[release].asked
        names |= {name.upper() for entry in table.entries.values() for name in _MACRO.findall(entry.default)}
        for neighbour in neighbours:
            spelt_out = scanned_names[neighbour] & mentions[neighbour].quoted
            names |= spelt_out & mentions[release].quoted
            # Names from scripts and the manual can be dated no closer than a scan, so either side vouches for them.
            names |= scanned_names[neighbour] - spelt_out
        rows[release] = list(knob_rows(names, table, [scans[neighbour] for neighbour in neighbours]))
    return rows


def _documented(release: Release, scans: Mapping[Release, Scan]) -> set[str]:
    """One edition's markup may hide a knob that an earlier and a later one both define."""
    earlier = {name for other, scan in scans.items() if other <= release for name in scan.documented}
    return {name for other, scan in scans.items() if other >= release for name in scan.documented & earlier}


def _names(scan: Scan, documented: set[str], ever_asked: frozenset[str], ever_named: frozenset[str]) -> set[str]:
    through_variable = scan.quoted_in.keys() & ever_named
    # The manual lags behind removals, so it vouches only for names that the code never passed straight to param().
    built_by_code = {name for name in documented - ever_asked if not closed_family_knob(name, OLDEST)}
    return {*scan.reads, *through_variable, *built_by_code} - set(DOCUMENTED_ONLY.split())


def _neighbours(release: Release, scanned: list[Release]) -> list[Release]:
    """The scan of the same series if there is one, else those before and after."""
    same_series = [other for other in scanned if other[:2] == release[:2]]
    before, after = [other for other in scanned if other < release], [other for other in scanned if other > release]
    return same_series[-1:] or [*before[-1:], *after[:1]]
