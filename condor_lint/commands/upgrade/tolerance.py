"""Outages that running jobs survive now, and will not."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from condor_lint.catalog import Version
from condor_lint.checks.problems import Problem, at
from condor_lint.commands.diff.changes import OutageChanges, outage_changes
from condor_lint.commands.upgrade.dated import DatedProblem
from condor_lint.commands.upgrade.span import Span, first_release
from condor_lint.durations import spoken
from condor_lint.findings import Severity
from condor_lint.model.bounds import NEVER, Scenario
from condor_lint.model.outage.broker import RELAY_LOST, RELAY_SINCE
from condor_lint.model.outage.headcount import is_assumed
from condor_lint.model.outage.restart import schedd_restart_safe
from condor_lint.model.outage.survival import Outage
from condor_lint.model.outage.throttle import DROP_SINCE, DROPPED
from condor_lint.model.outage.transfer_key import NOT_DELIVERED
from condor_lint.pool import Role
from condor_lint.sources.roleless import for_figures

_NOTABLE_FALL = 0.8

_SOONER = "noticed-sooner"
_CAUSES = {
    NOT_DELIVERED: "A job that transfers files loses its result once its shadow has had to reconnect.",
    _SOONER: "A silent connection is given up sooner, and a job that transfers files then loses its result.",
    DROPPED: "A new schedd drops a job that has no shadow after 10 s, if its lease was last stamped more than "
    "6 x ALIVE_INTERVAL ago.",
    RELAY_LOST: "Both ends are behind CCB, so the collector now relays each job's connection.",
}


def shortened_outages(span: Span, changes: OutageChanges) -> Iterator[DatedProblem]:
    """For each scenario, the hosts that end up worst."""
    yield from _drop_with_many_jobs(span, changes)
    yield from _new_relay(changes)
    for scenario in Scenario:
        yield from _needs_action(span, changes, scenario)
        if not (losses := _losses(changes, scenario)):
            yield from _less_luck(span, changes, scenario)
            continue
        old, new = min(losses, key=lambda pair: pair[1].safe)
        was = spoken(int(old.safe)) if old.safe != NEVER else "any length"
        acting = ", if somebody restarts the schedd afterwards," if new.safe > new.unattended else ""
        yield DatedProblem(
            "shorter-outage-tolerance",
            _since(span, new, partial(_has_fallen, new)),
            Problem(
                f"the {scenario.value} that every running job survives{acting} falls from {was} to "
                f"{spoken(int(new.safe))}",
                *(at(limit.setting) for limit in new.limits[:3] if limit.setting),
                detail=_CAUSES.get(new.bounds.best.mode or "", "") if new.bounds else "",
                remedy=_remedy(span, scenario),
                hosts=new.hosts,
            ),
        )


def _needs_action(span: Span, changes: OutageChanges, scenario: Scenario) -> Iterator[DatedProblem]:
    """The figure with nobody acting, where it is not the one that is reported anyway."""

    def falls(changes: OutageChanges) -> list[tuple[Outage, Outage]]:
        pairs = ((old, new) for old, new in changes.pairs if new.scenario is scenario)
        return [(old, new) for old, new in pairs if new.unattended < min(old.unattended, new.safe)]

    for old, new in sorted(falls(changes), key=lambda pair: pair[1].unattended)[:1]:
        was = "any length" if old.unattended == NEVER else spoken(int(old.unattended))
        cause = _CAUSES[_SOONER if old.unattended < old.safe else (new.bounds and new.bounds.mode) or NOT_DELIVERED]
        yield DatedProblem(
            "shorter-outage-tolerance",
            _since(span, new, falls),
            Problem(
                f"the {scenario.value} after which every job delivers its result, with nobody acting, falls from "
                f"{was} to {spoken(int(new.unattended))}",
                *(at(limit.setting) for limit in new.unattended_limits[:3] if limit.setting),
                detail=cause,
                remedy=f"add to your procedure for a longer outage: {new.action_for(NEVER)}",
                hosts=new.hosts,
            ),
        )


def _drop_with_many_jobs(span: Span, changes: OutageChanges) -> Iterator[DatedProblem]:
    """Where the number of jobs is only assumed, the figures may not show what a busier host is in for."""
    restarts = ((old, new) for old, new in changes.pairs if new.scenario is Scenario.SUBMIT_RESTART and new.bounds)
    for old, new in restarts if is_assumed(span.before) else ():
        if old.submit[0].host.version < DROP_SINCE <= new.submit[0].host.version and new.safe >= old.safe:
            submit, execute = new.submit[0].timers[0], new.execute[0].timers[0]
            busier = schedd_restart_safe(replace(submit, running_jobs=submit.running_jobs + 1), execute)
            if busier.mode == DROPPED:
                message = (
                    f"with more than {submit.running_jobs} running jobs, the submit-restart that every job survives "
                    f"can fall from {spoken(int(old.safe))} to {spoken(int(busier.seconds))} or less"
                )
                alive = at(new.submit[0].settings["ALIVE_INTERVAL"])
                remedy = f"state the goal running_jobs; then {_remedy(span, Scenario.SUBMIT_RESTART)}"
                problem = Problem(message, alive, detail=_CAUSES[DROPPED], remedy=remedy, hosts=new.hosts)
                yield DatedProblem("shorter-outage-tolerance", DROP_SINCE, problem)
                return


def _new_relay(changes: OutageChanges) -> Iterator[DatedProblem]:
    """The figures are for jobs that transfer files, which were no safer before."""
    for old, new in changes.pairs:
        if new.safe == old.safe and new.bounds and old.bounds and old.bounds.mode != new.bounds.mode == RELAY_LOST:
            problem = Problem(
                "a central-outage of any length now disconnects every running job",
                *(at(limit.setting) for limit in new.limits[:3] if limit.setting),
                detail=_CAUSES[RELAY_LOST],
                remedy="if execute hosts can connect to the submit host, take CCB_ADDRESS off it",
                hosts=new.hosts,
            )
            yield DatedProblem("shorter-outage-tolerance", RELAY_SINCE, problem)
            return


def _less_luck(span: Span, changes: OutageChanges, scenario: Scenario) -> Iterator[DatedProblem]:
    """A short lease may have no safe time to lose, and yet have been getting by: 9.10.0 ends that."""

    def falls(changes: OutageChanges) -> list[tuple[int, int, Outage]]:
        return [
            (old.bounds.lost_seconds, new.bounds.lost_seconds, new)
            for old, new in changes.pairs
            if new.scenario is scenario and old.bounds and new.bounds
            if old.bounds.lost_seconds and new.bounds.lost_seconds
            if new.bounds.lost_seconds < old.bounds.lost_seconds * _NOTABLE_FALL
            if any(limit.setting and limit.setting.from_site for limit in new.limits)
        ]

    for was, now, outage in sorted(falls(changes), key=lambda fall: fall[1])[:1]:
        yield DatedProblem(
            "shorter-outage-tolerance",
            _since(span, outage, falls),
            Problem(
                f"no job survives a {scenario.value} of {spoken(now)}, where a lucky one lasted up to {spoken(was)}",
                *(at(limit.setting) for limit in outage.limits[:3] if limit.setting),
                remedy=_remedy(span, scenario),
                severity=Severity.NOTE,
                hosts=outage.hosts,
            ),
        )


def _since(span: Span, outage: Outage, shows: Callable[[OutageChanges], object]) -> Version:
    """The first release that shows a change, for the hosts of that outage. One pair of them stands for all."""
    pair = {outage.submit[0].host.name, outage.execute[0].host.name}
    hosts = tuple(host for host in for_figures(span.before).hosts if host.name in pair or Role.CENTRAL in host.roles)
    few = replace(span, before=replace(span.before, hosts=hosts))
    return first_release(span.start, span.target, lambda then: bool(shows(outage_changes(few.before, few.at(then)))))


def _has_fallen(to: Outage, changes: OutageChanges) -> bool:
    return any(new.safe <= to.safe for _, new in _losses(changes, to.scenario))


def _remedy(span: Span, scenario: Scenario) -> str:
    options = f"--scenario {scenario.value} --condor-version {span.target}"
    return f"`condor-lint advise --survive DURATION {options}` finds the smallest change"


def _losses(changes: OutageChanges, scenario: Scenario) -> list[tuple[Outage, Outage]]:
    return [(old, new) for old, new in changes.pairs if new.scenario is scenario and new.bounds and new.safe < old.safe]
