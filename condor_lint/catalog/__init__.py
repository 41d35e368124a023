"""Facts per HTCondor release: knobs, types, ranges, defaults, readers and templates."""

from condor_lint.catalog.catalog import Catalog, catalog_for
from condor_lint.catalog.facts import Family, Kind, Knob, KnobHistory, Template
from condor_lint.catalog.versions import (
    DEFAULT_VERSION,
    RELEASES,
    Version,
    VersionError,
    is_known_series,
    is_later,
    parse_version,
)

__all__ = [
    "DEFAULT_VERSION",
    "RELEASES",
    "Catalog",
    "Family",
    "Kind",
    "Knob",
    "KnobHistory",
    "Template",
    "Version",
    "VersionError",
    "catalog_for",
    "is_known_series",
    "is_later",
    "parse_version",
]
