"""How a finding shows a long list or a long text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from condor_lint.checks.problems import at
from condor_lint.findings import Location
from condor_lint.language.records import Assignment

PLACES_SHOWN = 8


def abridged(text: str) -> str:
    """A value or an expression in backticks, on one line and with both its ends."""
    text = " ".join(text.split())
    return f"`{text}`" if len(text) <= 70 else f"`{text[:33]}...{text[-33:]}`"


def some_places(assignments: Sequence[Assignment]) -> Iterator[Location]:
    """Enough lines of a group to find it by."""
    return map(at, assignments[:PLACES_SHOWN])


def some_names(assignments: Sequence[Assignment]) -> str:
    """As a finding's detail: the names that `some_places` leaves out."""
    rest = dict.fromkeys(each.spelling for each in assignments[PLACES_SHOWN:])
    return f"The others: {', '.join(rest)}." if rest else ""
