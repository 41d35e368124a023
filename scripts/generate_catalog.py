"""Regenerates condor_lint/catalog/data from a clone of HTCondor's repository. It builds nothing.

A release that has no tag also needs its wheel: see --wheels.
"""

from __future__ import annotations

import argparse
import subprocess
from collections.abc import Mapping
from pathlib import Path

from scripts.catalog_generator.attributes import attribute_names
from scripts.catalog_generator.history import knob_history
from scripts.catalog_generator.mentions import Mentions, read_mentions
from scripts.catalog_generator.output import write_history, write_releases, write_rows
from scripts.catalog_generator.overrides import DOCUMENTED_ONLY
from scripts.catalog_generator.repository import Release, Repository
from scripts.catalog_generator.scan import Scan, scan_release
from scripts.catalog_generator.table import Table, read_table
from scripts.catalog_generator.untagged import UNTAGGED, built_mentions, built_table

# The newest release of each of these is scanned, and so is the newest of all.
SCANNED = ((8, 8), (9, 0), (10, 0), (10, 1, 0), (23, 0), (23, 9), (24, 0), (25, 0), (25, 7), (25, 13))


def scanned_releases(releases: list[Release]) -> list[Release]:
    newest = {releases[-1]} if releases else set()
    for prefix in SCANNED:
        matching = [release for release in releases if release[: len(prefix)] == prefix]
        if not matching:
            raise SystemExit(f"the clone has no tag of HTCondor {'.'.join(map(str, prefix))}: run git fetch --tags")
        newest.add(matching[-1])
    return sorted(newest)


def write_catalog(
    folder: Path, tables: Mapping[Release, Table], mentions: Mapping[Release, Mentions], scans: Mapping[Release, Scan]
) -> None:
    knobs = knob_history(tables, mentions, scans)
    defaults = {
        release: [(name, entry.default) for name, entry in table.entries.items()] for release, table in tables.items()
    }
    templates = {release: table.templates.items() for release, table in tables.items()}
    write_history(folder / "knobs.tsv", "name, releases, kind, minimum, maximum, readers, fallback", knobs)
    write_history(folder / "defaults.tsv", "name, releases, default", defaults)
    write_history(folder / "templates.tsv", "template, releases, body", templates)
    write_rows(folder / "documented_only.tsv", "name", [(name,) for name in sorted(DOCUMENTED_ONLY.split())])
    write_releases(folder / "tags.tsv", sorted(tables))
    write_releases(folder / "releases.tsv", sorted(scans))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="a clone of HTCondor's repository, with its tags; it may be bare")
    parser.add_argument("--output", type=Path, default=Path(__file__).parent.parent / "condor_lint/catalog/data")
    parser.add_argument("--wheels", type=Path, default=Path("wheels"), help="holds each such wheel, installed in X.Y.Z")
    arguments = parser.parse_args()
    try:
        repository = Repository(arguments.clone, UNTAGGED)
    except subprocess.CalledProcessError as error:
        raise SystemExit(f"cannot list the tags of {arguments.clone}: {error.stderr.strip()}") from None
    try:
        tables = {release: read_table(repository, release) for release in repository.releases}
        for release in repository.untagged:
            tables[release] = built_table(arguments.wheels, release, tables[release])
        scans = {release: scan_release(repository, release) for release in scanned_releases(repository.releases)}
        mentions = read_mentions(repository)
        mentions.update((release, built_mentions(release, mentions[release])) for release in repository.untagged)
        attributes = {name for release in scans for name in attribute_names(repository, release)}
        arguments.output.mkdir(parents=True, exist_ok=True)
        write_catalog(arguments.output, tables, mentions, scans)
        write_rows(arguments.output / "attributes.tsv", "name", [(name,) for name in sorted(attributes)])
    finally:
        repository.close()


if __name__ == "__main__":
    main()
