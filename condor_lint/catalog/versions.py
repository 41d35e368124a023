"""HTCondor's version numbers, and which releases the catalog knows."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from condor_lint.catalog import store
from condor_lint.catalog.learnt import LEARNT


class Version(NamedTuple):
    major: int
    minor: int
    patch: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"


class VersionError(ValueError):
    """The text names no HTCondor version that can be checked."""


def _releases(table: str) -> tuple[Version, ...]:
    return tuple(Version(*store.parse_release(text)) for row in store.rows(table) for text in row)


TAGGED_RELEASES = _releases("tags")
"""Every release whose table of defaults was read."""

RELEASES = _releases("releases")
"""The releases whose code was scanned for types and readers."""

_NEWEST_PATCH = {release[:2]: release for release in TAGGED_RELEASES}
_LAST_BEFORE_RENUMBERING = 10
_FIRST_AFTER_RENUMBERING = 23

DEFAULT_VERSION = _NEWEST_PATCH[25, 0]


def is_known_series(version: Version) -> bool:
    """Whether the catalog has read any release of this X.Y."""
    return version[:2] in _NEWEST_PATCH


def is_later(version: Version) -> bool:
    """Whether it may have knobs, templates or functions that no release in the catalog has.

    That is a version beyond the last known patch of its series. Only the newest two major versions still get releases.
    """
    maintained = version.major >= TAGGED_RELEASES[-1].major - 1
    return maintained and version > _NEWEST_PATCH.get(version[:2], (0, 0, 0))


def parse_version(text: str) -> Version:
    """X.Y.Z, or X.Y for the newest known patch of that series."""
    match = re.fullmatch(r"([0-9]{1,4})\.([0-9]{1,4})(?:\.([0-9]{1,4}))?", text.strip())
    if match is None:
        raise VersionError(f"{text!r} is not an HTCondor version: write X.Y or X.Y.Z, such as 24.0 or 23.9.6")
    version = Version(int(match[1]), int(match[2]), int(match[3] or 0))
    oldest = TAGGED_RELEASES[0]
    if version < oldest:
        raise VersionError(f"HTCondor {match[0]} is too old: the oldest supported is {oldest.major}.{oldest.minor}")
    if _LAST_BEFORE_RENUMBERING < version.major < _FIRST_AFTER_RENUMBERING:
        raise VersionError(f"there is no HTCondor {match[0]}: version 10 was followed by version 23")
    if match[3]:
        return version
    learnt = (Version(*release) for release in LEARNT if release[:2] == version[:2])
    return max((_NEWEST_PATCH.get(version[:2], version), *learnt))


def nearest(version: Version, releases: Sequence[Version]) -> Version:
    """The newest release not above the version, else the oldest; one of the same series comes first."""
    candidates = [release for release in releases if release[:2] == version[:2]] or releases
    return max((release for release in candidates if release <= version), default=candidates[0])


def major_versions_apart(first: Version, second: Version) -> int:
    """Version 23 followed version 10, so those two are one apart."""
    skipped = _FIRST_AFTER_RENUMBERING - _LAST_BEFORE_RENUMBERING - 1
    one, other = (each.major - skipped * (each.major >= _FIRST_AFTER_RENUMBERING) for each in (first, second))
    return abs(one - other)
