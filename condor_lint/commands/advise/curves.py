"""Answers from the curves: the tuning sheet, and questions about a knob that has one."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from condor_lint.commands.advise.answer import Advice, Change, Verdict, applied
from condor_lint.commands.advise.knob_uses import uses_of
from condor_lint.commands.advise.questions import Question, parse_question
from condor_lint.commands.advise.what_if import joined, what_if
from condor_lint.commands.arguments import seconds_of
from condor_lint.findings import UsageError
from condor_lint.model.job.lease import Job
from condor_lint.model.knobs import Applies
from condor_lint.model.outage.survival import outages
from condor_lint.model.tuning import retirement, worklife
from condor_lint.model.tuning.curve import Curve, Point
from condor_lint.model.tuning.job_mix import JobMix, job_mix
from condor_lint.model.tuning.sheet import CURVE_KNOBS, RUN_TIME_KNOBS, curves
from condor_lint.model.tuning.values import about, percent
from condor_lint.pool import Pool
from condor_lint.wording import listed

_NODE_LOSS = re.compile(r"([0-9]{1,6}(?:\.[0-9]{1,9})?)\s*%\s*(?:/\s*(h|hour|d|day))?", re.IGNORECASE)
_NO_CHANGE = 0.005  # in the share of jobs killed


class Tuning:
    """The pool with its jobs, which are boiled down only if a curve is wanted."""

    def __init__(self, pool: Pool, job: Job, job_run_time: str | int | None, node_loss: str | None) -> None:
        self.pool, self._job = pool, job
        self._run_time = None if job_run_time is None else seconds_of("--job-run-time", job_run_time)
        if self._run_time == 0:
            raise UsageError("--job-run-time: give a run time of at least a second, such as 4h")
        self._node_loss = None if node_loss is None else _per_hour(node_loss)

    def sheet(self) -> tuple[Advice, tuple[Curve, ...]]:
        found = curves(self.pool, self._mix(), job=self._job)
        changes = _changes(found)
        open_knobs = listed(curve.knob for curve in found if curve.recommended is None)
        if changes:
            verdict, reason = Verdict.HELPS, f"Change {listed(curve.knob for curve in found if curve.lines)}."
        elif open_knobs:
            verdict, reason = Verdict.UNKNOWN, "Nothing that could be worked out needs a change."
        else:
            verdict, reason = Verdict.ALREADY_MET, "Every setting suits these jobs."
        reason += f" There is no recommendation for {open_knobs}." if open_knobs else ""
        before, after = outages(self.pool, self._job), outages(applied(self.pool, changes), self._job)
        return Advice(verdict, reason, before, after, changes=changes), found

    def answer(self, texts: Sequence[str]) -> tuple[Advice, tuple[Curve, ...]]:
        """Each text is `[ROLE:]KNOB[=VALUE]`."""
        questions = [parse_question(text, self.pool) for text in texts]
        asked = {each.name: _number(each.value) for each in questions if each.name in CURVE_KNOBS}
        found = curves(self.pool, self._mix(), asked, self._job) if asked else ()
        question, curve = questions[0], found[0] if found else None
        if len(questions) > 1 or not curve or curve.knob not in RUN_TIME_KNOBS or curve.role not in question.roles:
            return what_if(self.pool, texts, self._job), found
        if question.value is None and curve.recommended is not None:
            return self._recommendation(found), found
        advice = what_if(self.pool, texts, self._job)
        return (advice if _overrules(advice, question) else _judged(advice, found)), found

    def _mix(self) -> JobMix:
        mix = job_mix(self.pool, self._run_time, self._node_loss)
        if mix.bins:
            self.pool = replace(self.pool, assumptions=(*self.pool.assumptions, mix.source))
        return mix

    def _recommendation(self, found: Sequence[Curve]) -> Advice:
        curve, changes, table = found[0], _changes(found), outages(self.pool, self._job)
        if not changes:
            return Advice(Verdict.ALREADY_MET, f"Keep {curve.knob} at {curve.current}. {curve.why}", table, table)
        reason = f"Change {curve.knob}. {_shift(curve, curve.recommended)}"
        return Advice(Verdict.TRADE_OFF, reason.strip(), table, table, asked=changes, changes=changes)


def _per_hour(text: str) -> float:
    match = _NODE_LOSS.fullmatch(text.strip())
    if not match:
        raise UsageError(f"--node-loss: {text!r} is no rate; write the share of nodes lost, as 2%/h or 10%/d")
    return float(match[1]) / 100 / (24 if (match[2] or "h").lower().startswith("d") else 1)


def _number(value: str | None) -> int | None:
    return int(value) if value and re.fullmatch(r"-?[0-9]{1,10}", value) else None


def _changes(found: Iterable[Curve]) -> tuple[Change, ...]:
    """Where two curves set one knob on the same hosts, the first wins."""
    changes: dict[object, Change] = {}
    for curve in found:
        for knob, value in curve.lines:
            uses = uses_of(knob.rpartition(".")[2].upper())
            applies = uses[0].applies if uses else Applies.NEW_JOBS  # the lines of a lease's transform
            changes.setdefault((curve.role, knob, curve.hosts), Change(curve.role, knob, value, applies, curve.hosts))
    return tuple(joined(changes.values()))


def _overrules(advice: Advice, question: Question) -> bool:
    """Whether the line is masked, or does something that no curve shows."""
    unread = "." in question.spelling and not question.spelling.upper().startswith("STARTD.")
    return unread or bool(advice.settings) or advice.verdict is Verdict.UNKNOWN


def _judged(advice: Advice, found: Sequence[Curve]) -> Advice:
    curve = found[0]
    now, then = curve.at(curve.current), curve.at(curve.asked)
    if now and now is then and now.measures and len(found) == 1:
        return replace(advice, reason=f"{curve.knob} already has that value.{_better(curve)}")
    if not (now and then and now.measures):
        return replace(advice, reason=f"{advice.reason} {curve.why}")
    shift = _shift(curve, curve.asked)
    verdict: Verdict
    if advice.verdict is Verdict.HARMS:
        verdict, reason = advice.verdict, f"{advice.reason} {shift}"
    elif curve.knob == worklife.KNOB:
        verdict, reason = _worklife_verdict(now, then), f"{shift} It ends no running job."
    elif curve.knob != retirement.VACATE and len(found) == 1 and abs(_rise(now, then, "killed_share")) < _NO_CHANGE:
        verdict, reason = Verdict.NO_EFFECT, f"It spares no more of these jobs. {shift}"
    else:
        verdict, reason = advice.verdict, f"{shift} {advice.reason}"
    advice = replace(advice, verdict=verdict, reason=reason)
    if verdict in (Verdict.HELPS, Verdict.TRADE_OFF):
        return replace(advice, changes=advice.asked, reason=f"{reason}{_better(curve)}")
    if (changes := _changes(found)) and curve.recommended != curve.asked:
        return replace(advice, changes=changes, gain=_shift(curve, curve.recommended))
    return replace(advice, reason=f"{reason}{_better(curve)}")


def _better(curve: Curve) -> str:
    if curve.recommended is None:
        return ""
    if curve.recommended == curve.asked:
        return " That is the recommended value."
    present = "the present " if curve.recommended == curve.current else ""
    return f" The recommended value is {present}{curve.recommended}."


def _rise(now: Point, then: Point, name: str) -> float:
    return then.measures[name] - now.measures[name]


def _worklife_verdict(now: Point, then: Point) -> Verdict:
    idler = _rise(now, then, worklife.IDLE.name)
    before, after = (each.measures.get(worklife.HANDOVER.name, float("inf")) for each in (now, then))
    if abs(idler) > worklife.TOLERATED_IDLE:
        slower = worklife.clearly_longer(after, before)
        return Verdict.HARMS if idler > 0 else Verdict.TRADE_OFF if slower else Verdict.HELPS
    if worklife.clearly_longer(after, before):
        return Verdict.TRADE_OFF if idler < -_NO_CHANGE else Verdict.HARMS
    if worklife.clearly_longer(before, after):
        return Verdict.TRADE_OFF if idler > _NO_CHANGE else Verdict.HELPS
    return Verdict.NO_EFFECT


def _shift(curve: Curve, value: int | None) -> str:
    """What the value does to the two sides of the trade-off."""
    now, then = curve.at(curve.current), curve.at(value)
    if not (now and then):
        return ""
    share, wait = (each.name for each in curve.measures[:2])
    shares = _against(*(percent(each.measures[share]) for each in (then, now)))
    waits = _against(*(about(each.measures[wait]) if wait in each.measures else "for ever" for each in (then, now)))
    if curve.knob == worklife.KNOB:
        return f"At {value}, the share of idle cores is {shares}, and another user waits for a slot {waits}."
    event = "condor_off" if curve.knob == retirement.TIMEOUT else "a drain"
    return f"At {value}, the share of running jobs that {event} kills is {shares}, and it takes up to {waits}."


def _against(then: str, now: str) -> str:
    return f"{then} (as now)" if then == now else f"{then} (now {now})"
