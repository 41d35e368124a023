"""The smallest change that lets running jobs survive an outage: the fewest settings, then the least movement.

The search moves the model's timers, which is cheap. Each result is then written as lines, and the pool evaluated
again with them, so what is advised is what was verified.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from condor_lint.commands.advise.answer import Advice, Change, Verdict, applied
from condor_lint.commands.advise.levers import LEASE_LEVER, SWEEP_LEVER
from condor_lint.commands.advise.measures import Direction, outage_side_effects, unattended_shifts
from condor_lint.commands.advise.objections import Objections, spoken_finding
from condor_lint.commands.advise.search import Plan, Search
from condor_lint.commands.comparison import paired
from condor_lint.durations import rounded, spoken
from condor_lint.model.bounds import Scenario, or_never
from condor_lint.model.job.lease import ORDINARY_JOB, Job
from condor_lint.model.knobs import Applies
from condor_lint.model.outage.survival import Outage, Status, outages
from condor_lint.pool import Pool
from condor_lint.wording import listed

_MOST_TRIED = 3  # each costs a run of `check`
_MOST_REPAIRS = 6


def seek(pool: Pool, seconds: int, scenarios: Sequence[Scenario], job: Job = ORDINARY_JOB) -> Advice:
    before = outages(pool, job)
    asked = [outage for outage in before if outage.scenario in scenarios]
    goal = f"{spoken(seconds)} of {_kinds(scenarios)}"
    if doubts := [outage.why for outage in asked if outage.status is Status.UNKNOWN]:
        reason = f"Whether running jobs survive {goal} cannot be worked out: {'; '.join(dict.fromkeys(doubts))}."
        return Advice(Verdict.UNKNOWN, reason, before, before)
    missed = [outage for outage in asked if not outage.survives(seconds)]
    if not missed:
        reason = " ".join((f"Every running job already survives {goal}.", *_conditions(asked, seconds)))
        return Advice(Verdict.ALREADY_MET, reason, before, before, actions=_actions(asked, seconds))

    search = Search(asked, seconds)
    judge = _Judge(pool, job, before, scenarios, seconds, search, Objections(pool, before))
    for peers in search.plans():
        if tried := [each for plan in peers[:_MOST_TRIED] if (each := judge.tried(plan))]:
            break
    else:
        return _impossible(missed, seconds, before, job)
    sound = [each for each in tried if not each.drawbacks]
    best = sound[0] if sound else min(map(judge.mended, tried), key=_rank)
    weakest = min(missed, key=lambda outage: outage.safe)
    today = f"is safe for only {rounded(int(weakest.safe))}" if weakest.safe else "is not safe at any length"
    these = "this change" if len(best.plan) == 1 else "these changes"
    reached = [outage for outage in best.after if outage.scenario in scenarios]
    jobs, left_out = _who_gains(best.changes)
    promise = f"With {these} {jobs} survives {goal}. Today {weakest.scenario.value} {today}.{left_out}"
    alternatives = tuple(each.changes for each in sound[1:])
    promise += "".join(_narrower(alternatives, best.changes))
    if LEASE_LEVER in best.plan and any(lever.field == "alive_interval" and lever.raises for lever in best.plan):
        promise += " While any of those still runs, the schedd may hold ALIVE_INTERVAL below what the goal needs."
    prices = (
        *outage_side_effects(before, best.after),
        *(lever.price for lever in best.plan if lever.price),
        *(f"Also, {shift}." for shift in unattended_shifts(before, best.after) if shift.direction is Direction.WORSE),
    )
    return Advice(
        Verdict.TRADE_OFF if best.drawbacks else Verdict.HELPS,
        " ".join((promise, *_conditions(reached, seconds))),
        before,
        best.after,
        changes=best.changes,
        alternatives=alternatives,
        side_effects=(*best.drawbacks, *dict.fromkeys(prices)),
        actions=_actions(reached, seconds),
    )


def _who_gains(changes: Sequence[Change]) -> tuple[str, str]:
    """The jobs that have all of the changes, and a sentence about the rest."""
    moments = {Applies.NEW_STARTS if change.sysctl else change.applies for change in changes}
    if Applies.NEW_JOBS in moments:
        return "every job that is submitted afterwards", " Jobs that are already queued or running keep their lease."
    if Applies.NEW_CLAIMS in moments:
        return "every job that starts on a new claim", " Jobs that are already running may not."
    if Applies.NEW_STARTS in moments:
        return "every job that starts afterwards", " Jobs that are already running keep the old values."
    return "every running job", ""


def _narrower(alternatives: Sequence[Sequence[Change]], chosen: Sequence[Change]) -> Iterator[str]:
    """Another way to the goal must not borrow the promise that running jobs survive."""
    for changes in alternatives if not _who_gains(chosen)[1] else ():
        jobs, left_out = _who_gains(changes)
        if left_out:
            knobs = listed(dict.fromkeys(change.knob for change in changes))
            yield f" The other way, with {knobs}, helps {jobs}, but not all that run now."


def _actions(table: Sequence[Outage], seconds: int) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (outage.action_for(seconds) for outage in table))))


def _conditions(table: Sequence[Outage], seconds: int) -> Iterator[str]:
    """What the promise depends on, and what it leaves out."""
    for action in _actions(table, seconds):
        needy = sorted((each for each in table if each.action_for(seconds)), key=lambda outage: -outage.unattended)
        kinds = {outage.scenario.value: spoken(int(outage.unattended)) for outage in needy}
        when = listed((f"a {kind} of more than {limit}" for kind, limit in kinds.items()), "or")
        yield f"After {when}, jobs that transfer files deliver their results only if somebody acts: {action}."
    endings = (each for each in table if each.bounds and or_never(each.bounds.ending_safe_seconds) < seconds)
    if names := listed((outage.scenario.value for outage in endings), "or"):
        yield f"A job that ends during such a {names} may still lose its result."


@dataclass(frozen=True)
class _Tried:
    """A plan that meets the goal on the real pool."""

    plan: Plan
    changes: tuple[Change, ...]
    after: tuple[Outage, ...]
    drawbacks: tuple[str, ...]
    blamed: frozenset[str]  # the knobs that the drawbacks involve


def _rank(tried: _Tried) -> tuple[bool, int]:
    return bool(tried.drawbacks), len(tried.plan)


@dataclass(frozen=True)
class _Judge:
    pool: Pool
    job: Job
    before: tuple[Outage, ...]
    scenarios: Sequence[Scenario]
    seconds: int
    search: Search
    objections: Objections

    def tried(self, plan: Plan) -> _Tried | None:
        changes = self.search.changes(plan)
        after = outages(applied(self.pool, changes), self.job)
        if not all(outage.survives(self.seconds) for outage in after if outage.scenario in self.scenarios):
            return None
        findings = self.objections.to(changes)
        worse = [new for old, new in paired(self.before, after) if new.safe < old.safe]
        losses = dict.fromkeys(f"The safe {outage.scenario.value} time gets shorter." for outage in worse)
        blamed = {knob for finding in findings for knob in finding.knobs}
        blamed.update(limit.name for outage in worse for limit in outage.limits)
        return _Tried(plan, changes, after, (*map(spoken_finding, findings), *losses), frozenset(blamed))

    def mended(self, first: _Tried) -> _Tried:
        """The least value may be one that `check` warns of, and a first lease may uncover other faults.

        So the plan's settings go back to their defaults, then those that are blamed, then the broker is
        told to wait as long as the lease, and then the lease grows.
        """
        current = first
        for _ in range(_MOST_REPAIRS):
            plan = self.search.restored(current.plan, ())
            if plan == current.plan:
                plan = self.search.restored(plan, current.blamed)
            if plan == current.plan and LEASE_LEVER in plan and "CCB_SWEEP_INTERVAL" in current.blamed:
                plan = {**plan, SWEEP_LEVER: plan[LEASE_LEVER]}
            if plan == current.plan and LEASE_LEVER in plan:
                plan = {**plan, LEASE_LEVER: 2 * plan[LEASE_LEVER]}
            following = self.tried(plan) if plan != current.plan else None
            if following is None:
                break
            if not following.drawbacks:
                return following
            current = following
        return first


def _kinds(scenarios: Sequence[Scenario]) -> str:
    every = set(scenarios) == set(Scenario)
    return "any kind of outage" if every else listed(scenario.value for scenario in scenarios)


def _impossible(missed: Sequence[Outage], seconds: int, before: tuple[Outage, ...], job: Job) -> Advice:
    stuck = [outage for outage in missed if next(Search([outage], seconds).plans(), None) is None] or missed
    kinds = _kinds(list(dict.fromkeys(outage.scenario for outage in stuck)))
    reason = f"No sensible value of the lease or the timers lets every job survive {spoken(seconds)} of {kinds}."
    if job.universe == "parallel":
        reason += (
            " A parallel job ends when the connection to one of its nodes breaks, or its schedd is restarted, whatever "
            "its lease."
        )
    if any(limit.name == "CCB_ADDRESS" for outage in stuck for limit in outage.limits):
        reason += (
            " The submit host is behind CCB, so a job that transfers files can lose its result after any restart of "
            "the collector: let execute hosts connect to the submit host directly, and take CCB_ADDRESS off it."
        )
    if any(outage.submit[0].lease and not outage.submit[0].lease.lever for outage in stuck):
        reason += " This job's lease comes from its submit file: raise job_lease_duration there."
    return Advice(Verdict.IMPOSSIBLE, reason, before, before)
