"""What each outage does to a whole pool: one prediction for each class of submit and of execute hosts."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import product
from typing import Any

from condor_lint.model.bounds import Bounds, Scenario, or_never
from condor_lint.model.classes.grouping import grouped
from condor_lint.model.job.kinds import job_of
from condor_lint.model.job.lease import ORDINARY_JOB, WITHOUT_SHADOW, Job, Source
from condor_lint.model.outage.broker import execute_needs_broker
from condor_lint.model.outage.detection import keepalive
from condor_lint.model.outage.headcount import running_jobs
from condor_lint.model.outage.knobs import LEASE
from condor_lint.model.outage.matching import never_match, never_transfer
from condor_lint.model.outage.prediction import predict
from condor_lint.model.outage.readings import Doubt, Side, Timers, read_central, read_execute, read_submit
from condor_lint.model.outage.restart import START_UP
from condor_lint.model.outage.timers import FAST_SHADOWS_PER_SECOND, CentralTimers, ExecuteTimers, SubmitTimers
from condor_lint.model.service import kernel_setting
from condor_lint.pool import Extent, Host, JobKind, Pool, Role, Setting, Unknown
from condor_lint.pool.readers import configurations
from condor_lint.progress import tracked

KERNEL_KEEPALIVE = "net.ipv4.tcp_keepalive_time"

SubmitClass = tuple[Side[SubmitTimers], ...]
ExecuteClass = tuple[Side[ExecuteTimers], ...]
Brokers = tuple[Side[CentralTimers], ...]


class Status(str, Enum):
    KNOWN = "known"
    RANGE = "range"  # it depends on the job's lease, or on the speed of the submit host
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
    limits: tuple[Limit, ...] = ()  # of `safe`, the chief one first
    kind: JobKind | None = None  # None for the ordinary job
    central: Brokers = ()  # the most forgetful first; empty unless the shadow needs a broker
    unattended_limits: tuple[Limit, ...] = ()  # of `unattended`
    fast_host: Bounds | None = None  # where a submit host that starts shadows quickly does clearly better

    @property
    def safe(self) -> float:
        """The safe bound for comparing, attended if that helps: NEVER with no limit, and below any if unknown."""
        return -1 if self.bounds is None else or_never(self.bounds.best.safe_seconds)

    @property
    def unattended(self) -> float:
        """As `safe`, with nobody acting."""
        return -1 if self.bounds is None else or_never(self.bounds.safe_seconds)

    def action_for(self, seconds: float) -> str | None:
        """What somebody must do after an outage that long, if anything helps."""
        return (
            self.bounds.attended.action if self.bounds and self.bounds.attended and seconds > self.unattended else None
        )

    @property
    def hosts(self) -> tuple[Host, ...]:
        return (*(side.host for side in self.submit), *(side.host for side in self.execute))

    def sides(self, role: Role) -> tuple[Side[Any], ...]:
        return self.submit if role is Role.SUBMIT else self.execute if role is Role.EXECUTE else self.central

    def survives(self, seconds: int) -> bool:
        return self.safe >= seconds


def outages(pool: Pool, job: Job = ORDINARY_JOB, scenarios: Sequence[Scenario] = tuple(Scenario)) -> tuple[Outage, ...]:
    """Class by class within each group, and for each the scenarios in their order."""
    return tuple(
        outage_of(scenario, submit, execute, brokers)
        for group in pool.groups()
        for brokers in [_brokers(group)]
        for submit, execute in product(
            _classes(_submit_side(pool, host, job) for host in group.of(Role.SUBMIT)),
            _classes(_loading(read_execute(host)) for host in tracked(group.of(Role.EXECUTE), "Reading timers")),
        )
        for scenario in scenarios
    )


def outages_by_kind(pool: Pool, *, file_transfer: bool = True) -> tuple[Outage, ...]:
    """The same for each of the pool's kinds of job."""
    return tuple(
        replace(outage_of(scenario, submit, execute, brokers), kind=kind)
        for kind in pool.jobs
        for group in pool.groups()
        for brokers in [_brokers(group)]
        for submit, execute in product(
            _classes(
                _kind_side(pool, host, kind, file_transfer)
                for host in group.of(Role.SUBMIT)
                if kind.queued_at in ("", host.name)
            ),
            _classes(_loading(read_execute(host)) for host in group.of(Role.EXECUTE)),
        )
        for scenario in Scenario
    )


def _brokers(group: Pool) -> Brokers:
    return tuple(sorted(map(read_central, group.of(Role.CENTRAL)), key=lambda side: side.timers[0].ccb_sweep_interval))


def _kind_side(pool: Pool, host: Host, kind: JobKind, file_transfer: bool) -> Side[SubmitTimers]:
    try:
        job = job_of(kind, host)
        return _submit_side(
            pool, host, replace(job, running=job.queued, file_transfer=file_transfer and kind.file_transfer)
        )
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


def _submit_side(pool: Pool, host: Host, job: Job) -> Side[SubmitTimers]:
    side = read_submit(host, job, running_jobs(pool, host))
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


def outage_of(scenario: Scenario, submit: SubmitClass, execute: ExecuteClass, brokers: Brokers) -> Outage:
    near, far = submit[0], execute[0]
    brokers = brokers if execute_needs_broker(near.timers[0], far.timers[0]) else ()
    unknown = Outage(scenario, submit, execute, Status.UNKNOWN, central=brokers)
    sides: tuple[Side[Any], ...] = (near, far, *brokers[:1])
    if doubt := next(filter(None, (side.doubt(scenario) for side in sides)), None):
        return replace(unknown, why=str(doubt))
    central = brokers[0].timers[0] if brokers else None
    if apart := never_match(near.host.version, far.host.version) or never_transfer(
        near.timers[0], far.timers[0], central
    ):
        return replace(unknown, why=apart)
    predictions = [predict(scenario, timers, far.timers[0], central) for timers in near.timers]
    index, worst = min(enumerate(predictions), key=lambda pair: _safety(pair[1]))
    lost = max((prediction.lost_seconds for prediction in predictions), key=or_never)
    quick = replace(near.timers[index], shadows_per_second=FAST_SHADOWS_PER_SECOND)
    fast = predict(scenario, quick, far.timers[0], central)
    speed_matters = or_never(fast.safe_seconds) > or_never(worst.safe_seconds) + START_UP.seconds
    reasons = [_speed_range(near.timers[index], worst, fast)] if speed_matters else []
    if len({(_safety(prediction), prediction.lost_seconds) for prediction in predictions}) > 1:
        reasons.insert(0, _lease_range(near))

    def limits(of: Bounds) -> tuple[Limit, ...]:
        named = tuple(_limits(of, near, index, far, brokers))
        seen = {(limit.name, limit.role) for limit in named}
        return named + tuple(each for each in _tuned(scenario, near, index, far) if (each.name, each.role) not in seen)

    return replace(
        unknown,
        status=Status.RANGE if reasons else Status.KNOWN,
        why="; ".join(reasons),
        bounds=replace(worst, lost_seconds=lost),
        limits=limits(worst.best),
        unattended_limits=limits(worst),
        fast_host=fast if speed_matters else None,
    )


def _safety(bounds: Bounds) -> tuple[float, float]:
    return or_never(bounds.best.safe_seconds), or_never(bounds.safe_seconds)


def _lease_range(submit: Side[SubmitTimers]) -> str:
    leases = (submit.timers[0].job_lease, submit.timers[-1].job_lease)
    first, last = ("none" if seconds is None else f"{seconds} s" for seconds in leases)
    if submit.lease and submit.lease.may_be_edited:
        return (
            f"the queue shows a lease of {last}, but a running job keeps the one that it started with: if that was "
            f"raised with condor_qedit, it may be this host's {first}"
        )
    return f"the lease depends on the job, from {first} to {last}"


def _speed_range(submit: SubmitTimers, slow: Bounds, fast: Bounds) -> str:
    best = "any length" if fast.safe_seconds is None else f"{fast.safe_seconds} s"
    return (
        f"it depends on how fast the submit host starts {submit.running_jobs} shadows: safe for {slow.safe_seconds} s "
        f"at {submit.shadows_per_second} a second, and for {best} at {FAST_SHADOWS_PER_SECOND}"
    )


def _limits(
    bounds: Bounds, submit: Side[SubmitTimers], lease: int, execute: Side[ExecuteTimers], brokers: Brokers
) -> Iterator[Limit]:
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
        if near is None and far is None and brokers and (broker := brokers[0].settings.get(name)):
            yield Limit(broker.name, Role.CENTRAL, broker)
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
                if _safety(predict(scenario, *usual.values())) != _safety(predict(scenario, *ends.values())):
                    yield _kernel_limit(name, role, side)


def _kernel_limit(name: str, role: Role, side: Side[Any]) -> Limit:
    stated = kernel_setting(side.host, name)
    return Limit(name, role, stated if stated and stated.from_site else None)


def kernel_times_keepalive(timers: SubmitTimers) -> bool:
    """Whether the kernel's setting, and no knob, says when the shadow first probes."""
    later = replace(timers, tcp_keepalive_time=timers.tcp_keepalive_time + 1)
    return keepalive(later).first_probe != keepalive(timers).first_probe
