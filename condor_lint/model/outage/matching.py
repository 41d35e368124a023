"""Versions so far apart that no job starts, and so none runs through an outage."""

from __future__ import annotations

from condor_lint.catalog import Version

# From 25.12.2 a slot's WithinResourceLimits holds CATALOG_SPACE (ResAttributes.cpp: withinLimitsExpression), which
# needs the precedence that `?:` has had since 23.10.1. In 8 trials of 25.14.1 under 23.9.6 no job ever matched.
_CATALOG_SPACE_SINCE = Version(25, 12, 0)
_ELVIS_BINDS_TIGHTLY_SINCE = Version(23, 10, 1)


def never_match(submit: Version, execute: Version) -> str | None:
    """Why no job from such a submit host can be expected to start on such an execute host, if that is so."""
    if submit < _ELVIS_BINDS_TIGHTLY_SINCE and execute >= _CATALOG_SPACE_SINCE:
        return (
            f"jobs may never start: HTCondor {submit} misreads the requirements of a {execute} slot, so upgrade the "
            "submit and central hosts first"
        )
    return None
