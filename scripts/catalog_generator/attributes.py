"""The names of HTCondor's own ClassAd attributes."""

from __future__ import annotations

import re

from scripts.catalog_generator.repository import Release, Repository

_DEFINITION = re.compile(r'(?:define\s+ATTR_\w+\s+"|:classad-attribute(?:-def)?:`)([A-Za-z]\w*)["`]')


def attribute_names(repository: Repository, release: Release) -> set[str]:
    """In lower case, those that the header defines or the manual lists."""
    files = repository.files(release, "src/condor_includes/condor_attributes.h", "docs/classad-attributes")
    return {name.lower() for blob in files.values() for name in _DEFINITION.findall(repository.read(blob))}
