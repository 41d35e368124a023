"""Results as Markdown tables."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from condor_lint.model.bounds import Bounds
from lab.replay import Replay, replay
from lab.trial import EVICTIONS, OUTAGES, Trial


def markdown(trials: Sequence[Trial], *, summary: bool = False) -> str:
    """A table of the outages beside the model's bounds (or their counts), and one of the evictions."""
    order = OUTAGES + EVICTIONS
    ordered = sorted(trials, key=lambda trial: (order.index(trial.scenario), _settings(trial), trial.seconds, trial.id))
    outages = [replay(trial) for trial in ordered if trial.scenario in OUTAGES]
    evictions = [trial for trial in ordered if trial.scenario in EVICTIONS]
    tables = [(_summary if summary else _outages)(outages)] if outages else []
    return "\n".join(tables + ([_evictions(evictions)] if evictions else []))


def _outages(replays: Sequence[Replay]) -> str:
    heading = ("Scenario", "Settings", "Job age", "Outage", "Safe to", "Lost from", "Model", "Job")
    rows = [
        (
            each.trial.scenario
            + (f" ({each.trial.how})" if each.trial.how else "")
            + (f", {each.trial.jobs} jobs" if each.trial.jobs else ""),
            _settings(each.trial) or "stock",
            each.trial.job_age,
            each.trial.seconds,
            *_figures(each.bounds),
            each.predicted,
            "survived" if each.trial.survived else "lost",
        )
        for each in replays
    ]
    return _table(heading, rows)


def _figures(bounds: Bounds | None) -> tuple[object, object]:
    if bounds is None:
        return "-", "-"
    return "any" if bounds.safe_seconds is None else bounds.safe_seconds, bounds.lost_seconds or "never"


def _summary(replays: Sequence[Replay]) -> str:
    def survivors(scenario: str, predicted: str) -> str:
        fates = [
            bool(each.trial.survived)
            for each in replays
            if (each.trial.scenario, each.predicted) == (scenario, predicted)
        ]
        return f"{sum(fates)} of {len(fates)}" if fates else "-"

    heading = ("Scenario", "Survived, where safe", "Survived, where luck", "Survived, where lost")
    return _table(heading, [(name, *(survivors(name, zone) for zone in ("safe", "luck", "lost"))) for name in OUTAGES])


def _evictions(trials: Sequence[Trial]) -> str:
    heading = ("Trigger", "Settings", "Job age at trigger", "At first signal", "At its end")
    rows = []
    for trial in trials:
        ages = (trial.undisturbed_seconds, trial.killed_seconds)
        watched = f"over {trial.job_age + trial.seconds}"
        rows.append(
            (trial.scenario, _settings(trial), trial.job_age, *(watched if age is None else age for age in ages))
        )
    return _table(heading, rows)


def _settings(trial: Trial) -> str:
    places = (("submit", trial.submit), ("execute", trial.execute), ("job", trial.job), ("sysctl", trial.sysctl))
    return "; ".join(
        f"{place}: " + ", ".join(f"`{line}`".replace("|", "\\|") for line in lines) for place, lines in places if lines
    )


def _table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (heading, ["---"] * len(heading), *rows))
