"""What a change does to outage tolerance, in sentences and as rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from condor_lint.commands.diff.changes import OutageChanges
from condor_lint.durations import spoken
from condor_lint.model.bounds import NEVER, Scenario
from condor_lint.model.outage.survival import Outage, names
from condor_lint.report.outages.bars import figures
from condor_lint.report.outages.comparison import Row, row_of
from condor_lint.report.outages.selection import Pair, rest_of_classes, worst_changes, worst_classes
from condor_lint.report.text import some
from condor_lint.wording import listed


def sentences(changes: OutageChanges) -> Iterator[str]:
    """For each scenario whose safe bound moves, the hosts that end up worst; a loss is never hidden behind a gain."""
    for scenario in Scenario:
        pairs = [(old, new) for old, new in changes.pairs if new.scenario is scenario and old.bounds and new.bounds]
        moved = [(old, new) for old, new in pairs if old.safe != new.safe]
        if moved:
            old, new = min(moved, key=lambda pair: (pair[1].safe > pair[0].safe, pair[1].safe, -pair[0].safe))
            everywhere = all((first.safe, second.safe) == (old.safe, new.safe) for first, second in pairs)
            verb, whose = "cuts" if new.safe < old.safe else "raises", "" if everywhere else f" for {_jobs(old, new)}"
            yield f"This change {verb} the survivable {_in_words(scenario)} from {_safe(old)} to {_safe(new)}{whose}."
        elif alone := [(old, new) for old, new in pairs if old.unattended != new.unattended]:
            old, new = min(alone, key=lambda pair: (pair[1].unattended > pair[0].unattended, pair[1].unattended))
            verb = "cuts" if new.unattended < old.unattended else "raises"
            span = f"from {_length(old.unattended)} to {_length(new.unattended)}"
            yield f"This change {verb} the {_in_words(scenario)} that is survivable with nobody acting {span}."
    lost = [new for old, new in changes.pairs if old.bounds and not new.bounds]
    if lost:
        yield f"This change makes the survivable {_scenarios(lost)} unknown: {lost[0].why.rstrip('.')}."
    found = [new for old, new in changes.pairs if new.bounds and not old.bounds]
    if found:
        yield f"The survivable {_scenarios(found)} can now be worked out."


def _in_words(scenario: Scenario) -> str:
    return scenario.value.replace("-", " ")


def _scenarios(outages: Sequence[Outage]) -> str:
    return listed(_in_words(outage.scenario) for outage in outages)


def _safe(outage: Outage) -> str:
    return _length(outage.safe)


def _length(seconds: float) -> str:
    return "any length" if seconds == NEVER else spoken(int(seconds)) if seconds else "0"


def _jobs(old: Outage, new: Outage) -> str:
    """The hosts that the two have in common, or else the later ones."""
    ends = []
    for role, earlier, later in (("submit", old.submit, new.submit), ("execute", old.execute, new.execute)):
        before, after = set(names(side.host for side in earlier)), names(side.host for side in later)
        ends.append(some([name for name in after if name in before] or after) or f"a default {role} host")
    return f"jobs{f' ({new.kind.name})' if new.kind else ''} from {ends[0]}, running on {ends[1]}"


def tables(changes: OutageChanges, full: bool) -> tuple[list[tuple[str, list[Row]]], str]:
    """A caption and rows for each class of hosts, those with a change first; and a sentence for those left out."""
    pairs: dict[str, list[Pair]] = {}
    for old, new in changes.pairs:
        pairs.setdefault(_jobs(old, new), []).append((old, new))
    shown, rest = worst_changes(pairs, full)
    rows = {jobs: list(map(row_of, each)) for jobs, each in shown.items()}
    paired = {new for _, new in changes.pairs}
    added, unshown = worst_classes([new for new in changes.after if new not in paired], full)
    for new in (outage for each in added for outage in each):
        rows.setdefault(_jobs(new, new), []).append(Row(new.scenario.value, "", figures(new)))
    rest = f"{rest} {rest_of_classes(unshown)}".strip() if unshown else rest
    captioned = ((f"For {jobs}", list(dict.fromkeys(table))) for jobs, table in rows.items())
    return sorted(captioned, key=lambda table: all(row.before == row.after for row in table[1])), rest
