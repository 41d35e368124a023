"""What each outage does to a whole pool: one prediction for each class of submit and of execute hosts."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from itertools import product
from typing import Any

from condor_lint.model.bounds import Bounds, Scenario, or_never
from condor_lint.model.classes.grouping import grouped
from condor_lint.model.job.kinds import job_of
from condor_lint.model.job.lease import ORDINARY_JOB, WITHOUT_SHADOW, Job, Source
from condor_lint.model.outage.detection import keepalive
from condor_lint.model.outage.knobs import LEASE
from condor_lint.model.outage.prediction import predict
from condor_lint.model.outage.readings import Doubt, Side, Timers, read_execute, read_submit
from condor_lint.model.outage.timers import ExecuteTimers, SubmitTimers
from condor_lint.model.service import kernel_setting
from condor_lint.pool import Extent, Host, JobKind, Pool, Role, Setting, Unknown
from condor_lint.pool.readers import configurations
from condor_lint.progress import tracked

KERNEL_KEEPALIVE = "net.ipv4.tcp_keepalive_time"

SubmitClass = tuple[Side[SubmitTimers], ...]
ExecuteClass = tuple[Side[ExecuteTimers], ...]


class Status(str, Enum):
    KNOWN = "known"
    RANGE = "range"  # the lease depends on the job
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Limit:
    """A setting in the sum that gives the safe bound."""

    name: str
    role: Role
    setting: Setting[Any] | None = None  # None for a kernel setting that stands in no file
    of_job: bool = False  # the job's submit file decides it


@dataclass(frozen=True, eq=False)
class Outage:
    """One scenario, for the jobs that any of these submit hosts runs on any of these execute hosts."""

    scenario: Scenario
    submit: SubmitClass
    execute: ExecuteClass
    status: Status
    why: str = ""  # the reason that it is a range, or unknown
    bounds: Bounds | None = None  # None if unknown; of a range, the lowest safe and the highest lost figure
    limits: tuple[Limit, ...] = ()  # the chief one first
    kind: JobKind | None = None  # None for the ordinary job

    @property
    def safe(self) -> float:
        """The safe bound for comparing: NEVER with no limit, and below any figure if unknown."""
        return -1 if self.bounds is None else or_never(self.bounds.safe_seconds)

    @property
    def hosts(self) -> tuple[Host, ...]:
        return (*(side.host for side in self.submit), *(side.host for side in self.execute))

    def survives(self, seconds: int) -> bool:
        return self.safe >= seconds


def outages(pool: Pool, job: Job = ORDINARY_JOB) -> tuple[Outage, ...]:
    """Class by class within each group, and for each the scenarios in their order."""
    return tuple(
        _outage(scenario, submit, execute)
        for group in pool.groups()
        for submit, execute in product(
            _classes(_submit_side(host, job) for host in group.of(Role.SUBMIT)),
            _classes(_loading(read_execute(host)) for host in tracked(group.of(Role.EXECUTE), "Reading timers")),
        )
        for scenario in Scenario
    )


def outages_by_kind(pool: Pool) -> tuple[Outage, ...]:
    """The same for each of the pool's kinds of job."""
    return tuple(
        replace(_outage(scenario, submit, execute), kind=kind)
        for kind in pool.jobs
        for group in pool.groups()
        for submit, execute in product(
            _classes(_kind_side(host, kind) for host in group.of(Role.SUBMIT) if kind.queued_at in ("", host.name)),
            _classes(_loading(read_execute(host)) for host in group.of(Role.EXECUTE)),
        )
        for scenario in Scenario
    )


def _kind_side(host: Host, kind: JobKind) -> Side[SubmitTimers]:
    try:
        return _submit_side(host, job_of(kind, host))
    except Unknown as unknown:
        return _doubted(read_submit(host), unknown)


def weakest(table: Iterable[Outage], scenario: Scenario) -> Outage:
    """The class that fares worst, of those with a prediction if any has one."""
    candidates = [outage for outage in table if outage.scenario is scenario]
    return min(candidates, key=lambda outage: (outage.bounds is None, outage.safe))


def names(hosts: Iterable[Host]) -> tuple[str, ...]:
    """Without the stand-ins."""
    return tuple(dict.fromkeys(host.name for host in hosts if host.extent is not Extent.DEFAULTS))


def load_failure(host: Host) -> Unknown | None:
    problems = (problem for each in configurations(host) for problem in each.problems if problem.fatal)
    problem = next(problems, None)
    return Unknown("the configuration does not load", problem.message) if problem else None


def _submit_side(host: Host, job: Job) -> Side[SubmitTimers]:
    side = read_submit(host, job)
    if job.universe in WITHOUT_SHADOW:
        side = _doubted(side, Unknown(f"the {job.universe} universe", "its jobs have no shadow, and are not modelled"))
    return _loading(side)


def _loading(side: Side[Timers]) -> Side[Timers]:
    failure = load_failure(side.host)
    return _doubted(side, failure) if failure else side


def _doubted(side: Side[Timers], unknown: Unknown) -> Side[Timers]:
    return replace(side, doubts=(Doubt(unknown, frozenset(Scenario)), *side.doubts))


def model_inputs(side: Side[Any]) -> Hashable:
    """Equal for hosts that get the same predictions, from settings of the same names."""
    doubts = tuple((str(doubt.unknown), doubt.scenarios) for doubt in side.doubts)
    return side.timers, doubts, tuple(each.name for each in side.by_field.values()), side.lease and side.lease.lever


def _classes(sides: Iterable[Side[Timers]]) -> list[tuple[Side[Timers], ...]]:
    return [tuple(members) for members in grouped(sides, model_inputs)]


def _outage(scenario: Scenario, submit: SubmitClass, execute: ExecuteClass) -> Outage:
    near, far = submit[0], execute[0]
    doubt = near.doubt(scenario) or far.doubt(scenario)
    if doubt:
        return Outage(scenario, submit, execute, Status.UNKNOWN, str(doubt))
    predictions = [predict(scenario, timers, far.timers[0]) for timers in near.timers]
    index, worst = min(enumerate(predictions), key=lambda pair: or_never(pair[1].safe_seconds))
    lost = max((prediction.lost_seconds for prediction in predictions), key=or_never)
    limits = tuple(_limits(worst, near, index, far))
    named = {(limit.name, limit.role) for limit in limits}
    limits += tuple(each for each in _tuned(scenario, near, index, far) if (each.name, each.role) not in named)
    if len({(prediction.safe_seconds, prediction.lost_seconds) for prediction in predictions}) == 1:
        return Outage(scenario, submit, execute, Status.KNOWN, "", worst, limits)
    first, last = (
        "none" if timers.job_lease is None else f"{timers.job_lease} s" for timers in (near.timers[0], near.timers[-1])
    )
    why = f"the lease depends on the job, from {first} to {last}"
    return Outage(scenario, submit, execute, Status.RANGE, why, replace(worst, lost_seconds=lost), limits)


def _limits(bounds: Bounds, submit: Side[SubmitTimers], lease: int, execute: Side[ExecuteTimers]) -> Iterator[Limit]:
    """The formulas name a knob by its usual name; here it becomes the setting that decides on these hosts."""
    for name in bounds.limited_by:
        near, far = submit.settings.get(name), execute.settings.get(name)
        if name == LEASE.name and submit.lease:
            given = submit.lease.leases[lease]
            yield Limit(given.setting.name, Role.SUBMIT, given.setting, given.source is Source.SUBMIT_FILE)
        elif near:
            yield Limit(near.name, Role.SUBMIT, near)
        if far and (near is None or (far.from_site and far.value != near.value)):
            yield Limit(far.name, Role.EXECUTE, far)
    if bounds.mode == "undetected-disconnect" and kernel_times_keepalive(submit.timers[lease]):
        yield _kernel_limit(KERNEL_KEEPALIVE, Role.SUBMIT, submit)


def _tuned(scenario: Scenario, submit: Side[SubmitTimers], lease: int, execute: Side[ExecuteTimers]) -> Iterator[Limit]:
    """The lines of sysctl files without which the safe bound would be another."""
    ends: dict[Role, Any] = {Role.SUBMIT: submit.timers[lease], Role.EXECUTE: execute.timers[0]}
    for role, side in ((Role.SUBMIT, submit), (Role.EXECUTE, execute)):
        for name in dict.fromkeys(line.name for line in side.host.sysctl_lines):
            field = name.removeprefix("net.ipv4.")
            if hasattr(ends[role], field):
                usual = {**ends, role: replace(ends[role], **{field: getattr(type(ends[role]), field)})}
                if predict(scenario, *usual.values()).safe_seconds != predict(scenario, *ends.values()).safe_seconds:
                    yield _kernel_limit(name, role, side)


def _kernel_limit(name: str, role: Role, side: Side[Any]) -> Limit:
    stated = kernel_setting(side.host, name)
    return Limit(name, role, stated if stated and stated.from_site else None)


def kernel_times_keepalive(timers: SubmitTimers) -> bool:
    """Whether the kernel's setting, and no knob, says when the shadow first probes."""
    later = replace(timers, tcp_keepalive_time=timers.tcp_keepalive_time + 1)
    return keepalive(later).first_probe != keepalive(timers).first_probe
