"""The outages of two pools, side by side."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from condor_lint.commands.comparison import paired
from condor_lint.model.outage.survival import Outage
from condor_lint.report.outages.bars import NAME_WIDTH, figures, heading
from condor_lint.report.outages.selection import Pair, has_moved, worst_changes
from condor_lint.report.terminal import Terminal


class Row(NamedTuple):
    """One scenario's figures in two pools."""

    scenario: str
    before: str  # empty if there was no pool
    after: str


def row_of(pair: Pair) -> Row:
    """To the second where rounding would hide a change."""
    old, new = pair
    exact = figures(old) == figures(new) and has_moved(pair)
    return Row(new.scenario.value, figures(old, exact), figures(new, exact))


def sections(before: Sequence[Outage], after: Sequence[Outage], full: bool) -> tuple[dict[str, list[Pair]], str]:
    """By heading, for the hosts that both pools have; and a sentence for those that are left out."""
    found: dict[str, list[Pair]] = {}
    for pair in paired(before, after):
        found.setdefault(heading(min(pair, key=lambda outage: len(outage.hosts))), []).append(pair)
    return worst_changes(found, full)


def render(before: Sequence[Outage], after: Sequence[Outage], terminal: Terminal) -> Iterator[str]:
    shown, rest = sections(before, after, terminal.full)
    tables = {title: list(map(row_of, pairs)) for title, pairs in shown.items()}
    width = max((len(row.before) for rows in tables.values() for row in rows), default=0)
    for title, rows in tables.items():
        yield from terminal.wrap(title, "  ", "      ")
        yield from side_by_side(rows, width, terminal)
    yield from terminal.wrap(rest, "  ")


def side_by_side(rows: Iterable[Row], before_width: int, terminal: Terminal) -> Iterator[str]:
    for scenario, before, after in rows:
        then = "(unchanged)" if before == after else f"-> {after}"
        line = f"    {scenario:{NAME_WIDTH}}  {before.ljust(before_width)}  {then}"
        fits = len(line) <= terminal.width
        yield from [line] if fits else [f"    {scenario}", *terminal.wrap(f"{before} {then}".strip(), "      ")]
