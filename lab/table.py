"""Results as Markdown tables."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from condor_lint.model.outage.rerun import rerun_wait_seconds
from lab.replay import Replay, replay, timers
from lab.trial import DEAD_EXECUTE, EVICTIONS, KEPT_RUNNING, OUTAGES, Trial


def markdown(trials: Sequence[Trial], *, summary: bool = False) -> str:
    """A table of the outages beside the model's bounds (or their counts), and others of evictions and dead hosts."""
    order = (*OUTAGES, *EVICTIONS, DEAD_EXECUTE)
    ordered = sorted(trials, key=lambda trial: (order.index(trial.scenario), _settings(trial), trial.seconds, trial.id))
    outages = [replay(trial) for trial in ordered if trial.scenario in OUTAGES]
    evictions = [trial for trial in ordered if trial.scenario in EVICTIONS]
    deaths = [trial for trial in ordered if trial.scenario == DEAD_EXECUTE]
    tables = [(_summary if summary else _outages)(outages)] if outages else []
    tables += [_evictions(evictions)] if evictions else []
    return "\n".join(tables + ([_reruns(deaths)] if deaths else []))


def _outages(replays: Sequence[Replay]) -> str:
    heading = ("Scenario", "Version", "Settings", "Job age", "Outage", "Safe to", "Lost from", "Model", "Job")
    rows = [
        (
            each.trial.scenario
            + (f" ({each.trial.how})" if each.trial.how else "")
            + "".join(f", {condition}" for condition in _conditions(each.trial)),
            each.trial.versions if each.trial.version != each.trial.execute_version else each.trial.version,
            _settings(each.trial) or "stock",
            each.trial.job_age,
            each.trial.seconds,
            *_figures(each),
            each.predicted,
            _fate(each.trial),
        )
        for each in replays
    ]
    return _table(heading, rows)


def _conditions(trial: Trial) -> list[str]:
    conditions = {
        f"{trial.jobs} jobs": trial.jobs,
        "parallel": trial.universe,
        "head node": trial.head_node,
        "tokens": trial.tokens,
        f"ends at {trial.job_ends}": trial.job_ends is not None,
        "schedd restarted": trial.action,
    }
    return [name for name, holds in conditions.items() if holds]


def _fate(trial: Trial) -> str:
    if not trial.survived:
        return "lost"
    return "kept running" if trial.survival == KEPT_RUNNING else "delivered"


def _figures(outcome: Replay) -> tuple[object, object]:
    if outcome.bounds is None:
        return "-", "-"
    return "any" if outcome.safe_seconds is None else outcome.safe_seconds, outcome.bounds.lost_seconds or "never"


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


def _reruns(trials: Sequence[Trial]) -> str:
    rows = [
        (trial.version, _settings(trial), rerun_wait_seconds(*timers(trial)[:2]), trial.rerun_seconds)
        for trial in trials
    ]
    return _table(("Version", "Settings", "Model's wait", "Ran again after"), rows)


def _settings(trial: Trial) -> str:
    places = (
        ("submit", trial.submit),
        ("central", trial.central),
        ("execute", trial.execute),
        ("job", trial.job),
        ("sysctl", trial.sysctl),
    )
    return "; ".join(
        f"{place}: " + ", ".join(f"`{line}`".replace("|", "\\|") for line in lines) for place, lines in places if lines
    )


def _table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (heading, ["---"] * len(heading), *rows))
