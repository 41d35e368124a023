"""Which classes of hosts a report shows when there are many, and what it says of the rest."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from condor_lint.durations import rounded
from condor_lint.model.bounds import NEVER, Scenario
from condor_lint.model.outage.survival import Outage
from condor_lint.wording import listed

T = TypeVar("T")
Pair = tuple[Outage, Outage]  # before and after

FEW = 4  # so many classes are shown whole, in their own order
HINT = "--full shows them all."


def by_class(table: Iterable[Outage]) -> list[list[Outage]]:
    """The scenarios of each class of submit and of execute hosts."""
    classes: list[list[Outage]] = []
    for outage in table:
        if not classes or outage.scenario is classes[0][0].scenario:
            classes.append([])
        classes[-1].append(outage)
    return classes


def worst_classes(table: Iterable[Outage], full: bool) -> tuple[list[list[Outage]], list[list[Outage]]]:
    """The classes to show, and the rest. Each scenario's shortest safe time is shown, attended or not."""
    classes = by_class(table)
    if full or len(classes) <= FEW:
        return classes, []
    ranked = sorted(classes, key=lambda rows: sorted(each.safe if each.bounds else NEVER for each in rows))
    worst: set[Outage] = set()
    for rows in zip(*ranked):
        known = [each for each in rows if each.bounds]
        for measure in (lambda each: each.safe, lambda each: each.unattended):
            worst.update(sorted(known, key=measure)[:1])
        worst.update([each for each in rows if not each.bounds][:1])
    return _split(ranked, lambda rows: not worst.isdisjoint(rows))


def _split(items: Sequence[T], wanted: Callable[[T], bool]) -> tuple[list[T], list[T]]:
    return [each for each in items if wanted(each)], [each for each in items if not wanted(each)]


def rest_of_classes(rest: Sequence[Sequence[Outage]]) -> str:
    rows = [outage for each in rest for outage in each]
    return f"Not shown: {_more(len(rest))}, none worse than those above. {_ranges(rows)} {HINT}"


def has_moved(pair: Pair) -> bool:
    old, new = (_exact(outage) for outage in pair)
    return old != new


def _exact(outage: Outage) -> Hashable:
    return outage.bounds and (outage.safe, outage.unattended, outage.bounds.lost_seconds, outage.status)


def worst_changes(sections: dict[str, list[Pair]], full: bool) -> tuple[dict[str, list[Pair]], str]:
    """The sections to show, and a sentence for the rest. Losses come first, and those that end lowest before others."""
    if full or len(sections) <= FEW:
        return sections, ""
    ranked = sorted(sections, key=lambda heading: sorted(map(_gravity, sections[heading])))
    moved = [(heading, pair) for heading in ranked for pair in sections[heading] if has_moved(pair)]
    worst = {
        min(found, key=lambda each: _gravity(each[1]))[0]
        for scenario in Scenario
        if (found := [each for each in moved if each[1][1].scenario is scenario])
    }
    shown, rest = _split(ranked, (worst or {ranked[0]}).__contains__)
    changed = [heading for heading in rest if any(map(has_moved, sections[heading]))]
    rows = [new for heading in changed for _, new in sections[heading]]
    what = f"with a change in {len(changed)}. {_ranges(rows)}" if changed else "with no change."
    sentence = f"Not shown: {_more(len(rest))}, {what} {HINT}" if rest else ""
    return {heading: sections[heading] for heading in shown}, sentence


def _gravity(pair: Pair) -> tuple[bool, bool, float, float]:
    old, new = pair
    return (new.safe >= old.safe and new.unattended >= old.unattended, not has_moved(pair), new.safe, old.safe)


def _more(count: int) -> str:
    return f"{count} more {'combination' if count == 1 else 'combinations'} of hosts"


def _ranges(rows: Sequence[Outage]) -> str:
    parts = []
    for scenario in Scenario:
        if times := [each.safe for each in rows if each.scenario is scenario and each.bounds]:
            ends = ("any length" if each == NEVER else rounded(int(each)) for each in (min(times), max(times)))
            parts.append(f"{listed(ends, 'to')} of {scenario.value}")
    helped = ", if somebody acts where that helps" if any(each.safe > each.unattended for each in rows) else ""
    unknown = " Some figures are unknown." if any(each.bounds is None for each in rows) else ""
    return (f"Jobs there are safe for {listed(parts)}{helped}.{unknown}" if parts else unknown).strip()
