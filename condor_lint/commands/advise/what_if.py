"""Should this knob be changed? Evaluates the pool with and without the change, and compares."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from condor_lint.commands.advise import explanations, measures
from condor_lint.commands.advise.answer import Advice, Change, Verdict, applied
from condor_lint.commands.advise.explanations import Explanation
from condor_lint.commands.advise.knob_uses import LEASE_LISTS, Topic
from condor_lint.commands.advise.levers import LEASE_LEVER, LEVERS
from condor_lint.commands.advise.measures import Direction, Shift
from condor_lint.commands.advise.objections import Objections, spoken_finding
from condor_lint.commands.advise.overwrites import TIME_POLICIES, lowers_retirement, overwritten
from condor_lint.commands.advise.questions import Question, parse_question, values_to_try
from condor_lint.commands.comparison import paired
from condor_lint.findings import Severity
from condor_lint.model.job.lease import ORDINARY_JOB, Job
from condor_lint.model.outage.survival import Outage, load_failure, outages
from condor_lint.pool import Extent, Pool

_KEEP_RETIREMENT = "Some jobs would lose retirement; with max({$(MAXJOBRETIREMENTTIME), VALUE}) none would."
_MOST_SPOKEN = 3
_LONGEST_SUGGESTED_LEASE = 86400


@dataclass(frozen=True)
class _Trial:
    changes: tuple[Change, ...]
    pool: Pool
    table: tuple[Outage, ...]
    shifts: tuple[Shift, ...]
    overwritten: tuple[str, ...]  # a sentence for each policy that is lost

    def going(self, direction: Direction) -> list[Shift]:
        return [shift for shift in self.shifts if shift.direction is direction]

    @property
    def helps(self) -> bool:
        return bool(self.shifts) and not self.overwritten and len(self.going(Direction.BETTER)) == len(self.shifts)


@dataclass(frozen=True)
class _Baseline:
    pool: Pool
    job: Job
    table: tuple[Outage, ...]
    _tried: dict[tuple[Change, ...], _Trial] = field(default_factory=dict)

    def trial(self, changes: Iterable[Change]) -> _Trial:
        distinct = tuple(dict.fromkeys(changes))
        if distinct not in self._tried:
            self._tried[distinct] = self._evaluate(distinct)
        return self._tried[distinct]

    def _evaluate(self, changes: tuple[Change, ...]) -> _Trial:
        pool = applied(self.pool, changes)
        table = outages(pool, self.job)
        shifts = (
            *measures.outage_shifts(self.table, table),
            *measures.eviction_shifts(self.pool, pool),
            *measures.capacity_shifts(self.pool, pool),
        )
        return _Trial(changes, pool, table, tuple(dict.fromkeys(shifts)), overwritten(self.pool, pool))


def what_if(pool: Pool, texts: Sequence[str], job: Job = ORDINARY_JOB) -> Advice:
    """Each text is `[ROLE:]KNOB[=VALUE]`. Several are tried together."""
    questions = [parse_question(text, pool) for text in texts]
    baseline = _Baseline(pool, job, outages(pool, job))
    hosts = (host for host in pool.hosts if host.roles and host.extent is not Extent.FRAGMENT)
    if failure := next(filter(None, map(load_failure, hosts)), None):
        return Advice(Verdict.UNKNOWN, f"{_capital(str(failure))}. Run `check` first.", baseline.table, baseline.table)
    asked = [(question, value) for question in questions if (value := _value(question, baseline)) is not None]
    trial = baseline.trial(change for question, value in asked for change in question.changes(value))
    return _judged(baseline, trial, questions, asked)


def _value(question: Question, baseline: _Baseline) -> str | None:
    values = values_to_try(question, baseline.pool, baseline.job)
    if len(values) > 1 and question.uses:
        return next((value for value in values if baseline.trial(question.changes(value)).shifts), values[0])
    return values[0] if values else None


def _judged(
    baseline: _Baseline, trial: _Trial, questions: Sequence[Question], asked: Sequence[tuple[Question, str]]
) -> Advice:
    findings = Objections(baseline.pool, baseline.table).to(trial.changes) if trial.changes else ()
    advice = Advice(Verdict.UNKNOWN, "", baseline.table, trial.table, trial.changes)
    # A name that is no knob is better explained by its near name than by what `check` makes of it.
    if not any(question.knob or question.uses for question in questions) and not trial.shifts:
        findings = ()
    if error := next((finding for finding in findings if finding.severity is Severity.ERROR), None):
        reason = f"That is an error ({error.rule}): {error.message}."
        return replace(advice, verdict=Verdict.HARMS, reason=reason)

    obstacles = {
        question: list(explanations.obstacles(question, value, trial.pool, baseline.job)) for question, value in asked
    }
    reasons = [each for question in questions for each in _reasons(question, obstacles.get(question), baseline, trial)]
    verdict = _verdict(trial, reasons, objected=bool(findings or trial.overwritten))
    summaries = [_summary(trial.going(direction)) for direction in (Direction.BETTER, Direction.WORSE)]
    timers = any(use.topic is Topic.OUTAGE and not use.is_lease for question in questions for use in question.uses)
    if verdict is Verdict.NO_EFFECT and timers and (risks := [finding for finding in findings if finding.mode]):
        # No bound moves, but jobs can be lost in a way that is none of the five outages.
        verdict, summaries = Verdict.HARMS, [f"{_capital(finding.message)}." for finding in risks]
    if verdict is Verdict.TRADE_OFF and lowers_retirement(baseline.pool, trial.pool):
        verdict, summaries = Verdict.HARMS, [_summary(trial.going(Direction.WORSE)), _KEEP_RETIREMENT]
    if unsure := trial.going(Direction.UNKNOWN):
        doubts = [f"The cause is {outage.why}." for outage in (*baseline.table, *trial.table) if not outage.bounds]
        summaries += [_summary(unsure[:1] if doubts else unsure), *doubts]
    summaries += trial.overwritten
    side_effects = (
        *measures.outage_side_effects(baseline.table, trial.table),
        *measures.ad_side_effects(baseline.pool, trial.pool),
        *measures.collector_side_effects(baseline.pool, trial.pool),
        *(_prices(baseline.table, trial.table) if trial.going(Direction.BETTER) else ()),
        *(shift.price for shift in trial.going(Direction.BETTER) if shift.price),
        *(text for question, value in asked for text in explanations.hazards(question, value)),
        *map(spoken_finding, findings),
    )
    advice = replace(
        advice,
        verdict=verdict,
        reason=" ".join(dict.fromkeys(text for text in (*summaries, *(each.text for each in reasons)) if text)),
        changes=trial.changes if verdict in (Verdict.HELPS, Verdict.TRADE_OFF) else (),
        side_effects=tuple(dict.fromkeys(side_effects)),
        settings=tuple(setting for each in reasons for setting in each.settings),
    )
    unmasked = [change for each in reasons for change in each.instead]
    if unmasked and verdict is Verdict.NO_EFFECT and (other := baseline.trial(joined(unmasked))).helps:
        return replace(advice, changes=other.changes, gain=_summary(other.shifts))
    return _with_longer_lease(advice, baseline, asked) if verdict in (Verdict.NO_EFFECT, Verdict.HARMS) else advice


def _reasons(
    question: Question, obstacles: list[Explanation] | None, baseline: _Baseline, trial: _Trial
) -> list[Explanation]:
    """`obstacles` is None for a knob with no value to try."""
    if obstacles is None and (question.uses or question.sysctl or question.name.endswith(TIME_POLICIES)):
        text = f"{question.name} has no number here to raise: ask with {question.name}=VALUE."
        return [Explanation(text, certain=False)]
    if obstacles:
        return obstacles
    if trial.shifts:
        return [explanations.unmodelled(question, baseline.pool)] if _passenger(question, trial) else []
    return [explanations.inert(question, baseline.pool, trial.pool, trial.table)]


def _passenger(question: Question, trial: _Trial) -> bool:
    """A knob outside the model that was asked about with others, which may be what moved the figures."""
    gives_lease = question.name.startswith(("JOB_TRANSFORM_", *LEASE_LISTS))
    with_others = any(change.knob != question.spelling for change in trial.changes)
    return not question.uses and not gives_lease and not question.sysctl and with_others


def _verdict(trial: _Trial, reasons: Sequence[Explanation], objected: bool) -> Verdict:
    better, worse = trial.going(Direction.BETTER), trial.going(Direction.WORSE)
    if worse:
        return Verdict.TRADE_OFF if better else Verdict.HARMS
    if trial.going(Direction.UNKNOWN):
        return Verdict.UNKNOWN
    if better:
        return Verdict.TRADE_OFF if objected else Verdict.HELPS
    return Verdict.NO_EFFECT if all(reason.certain for reason in reasons) else Verdict.UNKNOWN


def _summary(shifts: Sequence[Shift]) -> str:
    if not shifts:
        return ""
    more = len(shifts) - _MOST_SPOKEN
    rest = f"; and so on for {more} more" if more > 0 else ""
    return f"{_capital('; '.join(map(str, shifts[:_MOST_SPOKEN])))}{rest}."


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _prices(before: Sequence[Outage], after: Sequence[Outage]) -> Iterator[str]:
    """Those of the levers that the change moves in their helpful direction."""
    for old, new in paired(before, after):
        for lever in LEVERS:
            for first, second in zip(old.sides(lever.role)[:1], new.sides(lever.role)):
                value = lever.current(second)
                if lever.price and value is not None and not second.doubts and lever.moves(first, value):
                    yield lever.price


def joined(changes: Iterable[Change]) -> list[Change]:
    """One change for each line, with all the hosts that need it."""
    hosts: dict[Change, list[str]] = {}
    for change in changes:
        hosts.setdefault(replace(change, hosts=()), []).extend(change.hosts)
    return [replace(change, hosts=tuple(dict.fromkeys(names))) for change, names in hosts.items()]


def _with_longer_lease(advice: Advice, baseline: _Baseline, asked: Sequence[tuple[Question, str]]) -> Advice:
    """Whoever turns an outage knob in vain wants jobs to survive for longer, and the lease is what does that."""
    uses = [use for question, _ in asked for use in question.uses if use.topic is Topic.OUTAGE]
    if not uses or any(use.is_lease for use in uses):
        return advice
    sides = list(dict.fromkeys(side for outage in baseline.table for side in outage.submit))
    shortest = min(LEASE_LEVER.current(side) or 0 for side in sides)
    if shortest >= _LONGEST_SUGGESTED_LEASE:
        return advice
    other = baseline.trial(LEASE_LEVER.changes(sides, LEASE_LEVER.at_least_default(2 * shortest)))
    scenarios = {scenario for use in uses if use.knob for scenario in use.knob.scenarios}
    gained = {new.scenario for old, new in paired(baseline.table, other.table) if new.safe > old.safe}
    if not other.helps or scenarios.isdisjoint(gained):
        return advice
    prices = measures.outage_side_effects(baseline.table, other.table)
    gain = " ".join(
        ("The job lease is what decides how long an outage a job survives.", _summary(other.shifts), *prices)
    )
    return replace(advice, changes=other.changes, gain=gain)
