"""Releases that have no tag: their defaults and templates come from their `htcondor` wheel."""

from __future__ import annotations

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from condor_lint.catalog.closed_families import SUBSYSTEMS
from condor_lint.catalog.facts import FROM_THE_BUILD
from condor_lint.sources.releases import library
from scripts.catalog_generator.mentions import Mentions
from scripts.catalog_generator.repository import Release
from scripts.catalog_generator.table import Entry, Table, without_comments

# A commit of its branch from shortly before each release. Its code gives the types and readers, which no binary shows.
UNTAGGED = {
    (25, 0, 14): "04d44f264973b11b8fed4b057ec695f009079be7",
    (25, 14, 1): "7491a145f64a1c2393ed0933375874344fa44f9f",
}

# Knobs without a default that came after that commit: strings of Debian's binaries that the commit's source lacks.
_ONLY_IN_BINARIES = {
    (25, 14, 1): "GANGLIA_DEFAULT_CLUSTER GANGLIA_DEFAULT_IP GANGLIA_DEFAULT_MACHINE GANGLIA_MIN_METRIC_LIFETIME",
}


def built_mentions(release: Release, source: Mentions) -> Mentions:
    names = _ONLY_IN_BINARIES.get(release, "").split()
    return Mentions(source.quoted.union(names), source.asked.union(names))


def built_table(wheels: Path, release: Release, source: Table) -> Table:
    """The table in the wheel that is installed in wheels/X.Y.Z. `source` is that of the release's commit."""
    dotted = ".".join(map(str, release))
    prefixes = SUBSYSTEMS.union(name.partition(".")[0] for name in source.entries if "." in name)
    command = [sys.executable, library.__file__, str(wheels / dotted), *sorted(prefixes)]
    result = subprocess.run(command, capture_output=True, text=True)
    built = None if result.returncode else json.loads(result.stdout)
    if built is None or f": {dotted} " not in built["version"]:
        raise SystemExit(
            f"HTCondor {dotted} has no tag, so it is read from its wheel: "
            f"pip install --target {wheels / dotted} htcondor=={dotted}\n{result.stderr}".rstrip()
        )
    # The library cannot be asked for every prefix: its search misses some of the annex's regions.
    regions = tuple(f"{prefix}." for prefix in prefixes - SUBSYSTEMS)
    entries = {name: entry for name, entry in source.entries.items() if name.startswith(regions)}
    for name, text in built["defaults"].items():
        entry = source.entries.get(name, Entry(text, "string", "", has_value=bool(text)))
        entries[name] = entry if FROM_THE_BUILD.fullmatch(name) else replace(entry, default=text)
    return Table(entries, {title: without_comments(body) for title, body in built["templates"].items()})
