"""A quick pass over the code of every release, which dates each knob's arrival and removal."""

from __future__ import annotations

import re
from dataclasses import dataclass

from scripts.catalog_generator.cpp import without_comments
from scripts.catalog_generator.repository import Release, Repository

_QUOTED = re.compile(r'"([A-Za-z][A-Za-z0-9_]+)"')
_ASKED = re.compile(r'param(?<!\wparam)(?:_integer|_boolean\w*|_double|_longlong)?\s*\(\s*(?:\w+\s*,\s*)?"([A-Z]\w+)"')
_NOT_SHIPPED = re.compile(
    r"src/(condor_tests|condor_unit_tests|classad|vendor|safefile|blahp|condor_examples|condor_contrib)/"
)


@dataclass(frozen=True)
class Mentions:
    quoted: frozenset[str]
    """Every word that is a whole string literal, in upper case."""
    asked: frozenset[str]
    """Those handed straight to param() or its typed variants."""


def is_shipped(path: str) -> bool:
    return not _NOT_SHIPPED.match(path) and not re.search(r"/tests?/|/test_\w+\.\w+$|\.t\.cpp$", path)


def is_compiled(path: str) -> bool:
    return path.endswith((".cpp", ".c", ".h", ".hpp", ".cxx"))


def read_mentions(repository: Repository) -> dict[Release, Mentions]:
    by_blob: dict[str, Mentions] = {}
    by_release = {}
    for release in repository.releases:
        blobs = [
            blob for path, blob in repository.files(release, "src").items() if is_compiled(path) and is_shipped(path)
        ]
        for blob in blobs:
            if blob not in by_blob:
                text = without_comments(repository.read(blob))
                quoted, asked = (frozenset(map(str.upper, regex.findall(text))) for regex in (_QUOTED, _ASKED))
                by_blob[blob] = Mentions(quoted, asked)
        by_release[release] = Mentions(
            frozenset().union(*(by_blob[blob].quoted for blob in blobs)),
            frozenset().union(*(by_blob[blob].asked for blob in blobs)),
        )
    return by_release
