"""The steps around an outage that running jobs are meant to live through."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from condor_lint.catalog import Version
from condor_lint.commands import shell
from condor_lint.commands.advise.answer import Change
from condor_lint.commands.plan.fates import Fate
from condor_lint.commands.plan.jobs import Jobs
from condor_lint.commands.plan.preparation import Preparation
from condor_lint.commands.plan.schedule import Schedule
from condor_lint.commands.steps import Line, Phase, Step
from condor_lint.durations import spoken
from condor_lint.model.bounds import NEVER, Scenario
from condor_lint.model.classes.grouping import grouped
from condor_lint.model.outage.reconnect import longest_pause, unanswered_attempt
from condor_lint.model.outage.restart import START_UP
from condor_lint.model.outage.throttle import wait_for_shadow
from condor_lint.pool import Role
from condor_lint.pool.workload import Job
from condor_lint.wording import listed

_RECONNECTING = "member(JobUniverse, {5, 10, 11, 13})"
_BEFORE_REVERTING = 60


@dataclass(frozen=True)
class OutageSteps:
    scenario: Scenario
    preparation: Preparation
    jobs: Jobs
    schedule: Schedule
    version: Version  # of the oldest submit host

    def steps(self) -> Iterator[Step]:
        groups = list(grouped(self.preparation.changes, lambda change: (change.role, change.hosts, change.sysctl)))
        yield from map(self._change, groups)
        yield from self._idle_jobs()
        yield from self._last_check()
        yield self._stop()
        yield self._start()
        settled = self.schedule.end + self._reconnect_seconds()
        yield self._verify(settled)
        yield from (self._revert(changes, settled + _BEFORE_REVERTING) for changes in groups)

    def _change(self, changes: Sequence[Change]) -> Step:
        first, at = changes[0], self.schedule.moment(self.schedule.prepare)
        where = f"On {listed(first.hosts)}" if first.hosts else f"On every {first.role.value} host"
        if first.sysctl:
            commands = tuple(f"sysctl -w {each.knob}={each.value}" for each in changes)
            what = f"{where}, change the kernel's setting. It applies to jobs that start from then on."
            return Step(Phase.BEFORE, first.role, "Change the kernel's keepalive", what, commands, at=at)
        lines = tuple(Line(each.role, each.knob, each.value) for each in changes)
        what = (
            f"{where}, add these lines at the end of the configuration. If a tool manages those files, add them there "
            f"instead. {self.schedule.reason}"
        )
        if any("EVALSET" in line.value for line in lines):
            what += " The transform is for the jobs whose submit files ask for a short lease of their own."
        leases = self.preparation.lease and first.role is Role.SUBMIT
        title = "Raise the lease of new jobs" if leases else "Change the timers"
        return Step(Phase.BEFORE, first.role, title, what, shell.add_lines(lines), lines, at)

    def _idle_jobs(self) -> Iterator[Step]:
        if lease := self.preparation.lease:
            which = f"(JobStatus == 1 || JobStatus == 5) && {_short_of(lease)}"
            what = (
                f"Give idle and held jobs a lease of {spoken(lease)}. The command says so if no job needs it. Do not "
                "edit running jobs: the queue would show the new lease, but the execute host keeps the old one."
            )
            command = f"condor_qedit -constraint '{which}' JobLeaseDuration {lease}"
            at = self.schedule.moment(self.schedule.prepare)
            yield Step(Phase.BEFORE, Role.SUBMIT, "Raise the lease of waiting jobs", what, (command,), at=at)

    def _last_check(self) -> Iterator[Step]:
        preparation = self.preparation
        old, new = (judge.least_lease(preparation.seconds) for judge in (preparation.for_old, preparation.for_new))
        if not new:
            return
        doubts = [f"({_short_of(new)})"]
        if old is None or old > new:
            doubts.append(f"(JobCurrentStartDate < {self.schedule.prepare}{f' && {_short_of(old)}' if old else ''})")
        which = f"JobStatus == 2 && ({' || '.join((*doubts, 'JobUniverse == 11'))})"
        what = (
            "This lists the running jobs that may not survive. Nothing can lengthen their lease: wait for them to "
            "end, or accept that they may start again from the beginning."
        )
        command = shell.condor_q(self.version, f"-constraint '{which}' -af ClusterId ProcId JobLeaseDuration")
        at = self.schedule.moment(self.schedule.last_check)
        yield Step(Phase.BEFORE, Role.SUBMIT, "Check the running jobs", what, (command,), at=at)

    def _stop(self) -> Step:
        at = self.schedule.moment(self.schedule.start)
        if self.scenario is Scenario.CENTRAL_OUTAGE:
            what = "Stop the negotiator and the collector. No new job is matched until they are back."
            commands = ("condor_off -daemon negotiator", "condor_off -daemon collector")
            return Step(Phase.DURING, Role.CENTRAL, "Stop the central manager", what, commands, at=at)
        if not self.preparation.stops_schedd:
            what = "Leave every daemon running, and begin the work on the network."
            return Step(Phase.DURING, None, "Begin the network work", what, at=at)
        what = "Stop the schedd. Its jobs go on running, and the outage counts from now. "
        if self.scenario is Scenario.NETWORK_PARTITION:
            what += (
                "Only then take the network down. If the schedd stayed up, a job that transfers files would reconnect "
                "and run to its end, and then its result would be thrown away."
            )
        else:
            what += "Then do the work: you may stop the service or reboot. Keep the SPOOL directory as it is."
        return Step(Phase.DURING, Role.SUBMIT, "Stop the schedd", what, (shell.STOP_SCHEDD,), at=at)

    def _start(self) -> Step:
        at, deadline = self.schedule.moment(self.schedule.end), self._deadline()
        rebooted = "After a reboot, starting the condor service does the same."
        if self.scenario is Scenario.CENTRAL_OUTAGE:
            what = f"Start the collector and the negotiator. {rebooted}{deadline}"
            commands = ("condor_on -daemon collector", "condor_on -daemon negotiator")
            return Step(Phase.DURING, Role.CENTRAL, "Start the central manager", what, commands, at=at)
        if not self.preparation.stops_schedd:
            return Step(Phase.DURING, None, "End the network work", f"Bring the network back.{deadline}", at=at)
        what = f"Start the schedd. {rebooted}"
        if self.scenario is Scenario.NETWORK_PARTITION:
            what = (
                "Bring the network back, and then start the schedd. If it was left running after all, run "
                "`condor_restart -daemon schedd` at once instead."
            )
        return Step(Phase.DURING, Role.SUBMIT, "Start the schedd", what + deadline, (shell.START_SCHEDD,), at=at)

    def _deadline(self) -> str:
        """How far the work may overrun before a job that was called safe is in danger."""
        preparation, lease = self.preparation, self.preparation.lease
        kept = [job for job in self.jobs.running if preparation.old_fate(job) is Fate.SAFE]
        limits = [preparation.for_old.safe_seconds(job) for job in kept]
        limits += [preparation.for_new.safe_seconds(Job(lease=lease))] if lease else []
        limit = min((each for each in limits if each), default=NEVER)
        if limit == NEVER:
            return ""
        return f" If the work overruns, safe jobs stay safe until {self.schedule.spoken(self.schedule.start + limit)}."

    def _reconnect_seconds(self) -> int:
        """Until the last job has a shadow again, and that shadow has made its next attempt."""
        waits = [START_UP.seconds]
        for outage in self.preparation.for_new.table:
            submit = outage.submit[0].timers[0]
            wait = START_UP.seconds + (wait_for_shadow(submit).seconds if self.preparation.stops_schedd else 0)
            if outage.central or not self.preparation.stops_schedd:
                wait += longest_pause(submit, self.preparation.seconds).seconds + unanswered_attempt(submit).seconds
            waits.append(wait + (outage.execute[0].timers[0].ccb_reconnect_time if outage.central else 0))
        return math.ceil(max(waits))

    def _verify(self, at: int) -> Step:
        took = f"Reconnecting takes up to about {spoken(at - self.schedule.end)}."
        if self.preparation.stops_schedd:
            commands = shell.count_reconnects(self.version)
            what = (
                f"{took} The collector's counts lag behind, so repeat this until Attempting is 0. Failed and "
                "LeaseExpired count the jobs that were lost."
            )
        else:
            commands = (shell.condor_q(self.version, "-totals"), "condor_status -total")
            what = "As many jobs should be running as before. Hosts reappear in condor_status with their next update."
            what = what if self.scenario is Scenario.CENTRAL_OUTAGE else f"{took} {what}"
        what += " If jobs were lost, `condor-lint diagnose` finds the cause in the logs."
        return Step(Phase.AFTER, Role.SUBMIT, "Verify", what, commands, at=self.schedule.moment(at))

    def _revert(self, changes: Sequence[Change], at: int) -> Step:
        first = changes[0]
        what = f"Once the jobs are back, undo the change to {listed(each.knob for each in changes)}."
        if self.preparation.lease and first.role is Role.SUBMIT and not first.sysctl:
            what += " A long lease makes a job wait longer when its execute host dies. Queued jobs keep theirs."
        commands = shell.remove_lines()
        if first.sysctl:
            hosts = self.preparation.advice.before[0].submit
            commands = (f"sysctl -w {first.knob}={hosts[0].timers[0].tcp_keepalive_time}",)
        return Step(Phase.BACK, first.role, "Revert", what, commands, at=self.schedule.moment(at))


def _short_of(lease: int) -> str:
    return f"{_RECONNECTING} && (JobLeaseDuration >= {lease}) =!= true"
