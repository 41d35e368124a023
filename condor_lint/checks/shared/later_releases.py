"""What a rule says in place of "HTCondor has no such thing", about a release that is later than the catalog."""

from __future__ import annotations

from condor_lint.catalog import Version, catalog_for
from condor_lint.pool import Unknown


def may_be_new(what: str, version: Version, meant: str | None = None) -> Unknown:
    """`what` is a phrase such as "the function sqrt"; `meant` is a known name that is very like it."""
    why = f"{catalog_for(version).newest_read} lacks it, and HTCondor {version} is later than condor-lint knows"
    return Unknown(what, why + (f"; if it is not new, {meant} may be meant" if meant else ""))
