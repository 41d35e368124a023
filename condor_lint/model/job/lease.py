"""The lease that a job gets from a submit host: from condor_submit, then the schedd's transforms, then any route."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from condor_lint.catalog import Version
from condor_lint.language import classad
from condor_lint.language.records import Assignment, State, Value
from condor_lint.model.job.expressions import JobExpression
from condor_lint.model.job.transforms import Step, Transform, Verb, router_transforms, routes, schedd_transforms
from condor_lint.pool import Daemon, Host, Setting, Unknown

ATTRIBUTE = "JobLeaseDuration"
DEFAULT_KNOB = "JOB_DEFAULT_LEASE_DURATION"
FLOOR = 20
LONGEST = 2**31 - 1  # remoteresource.h: lease_duration is an int; 23.9.6

LONGER_BUILT_IN_SINCE = Version(8, 3, 7)
_FALLBACK_ON_BOTH_LISTS_SINCE = Version(8, 4, 1)
FORCED_ATTRIBUTES_SINCE = Version(8, 5, 6)  # also when a plain SUBMIT_ATTRS stopped standing in for the command
DEFAULT_KNOB_SINCE = Version(8, 7, 6)
KEYWORD_TABLE_SINCE = Version(8, 9, 2)  # from here on, what is written is stored, 0 included

# condor_universe.h; docker and container jobs are vanilla ones.
UNIVERSES = {
    "vanilla": 5,
    "docker": 5,
    "container": 5,
    "scheduler": 7,
    "grid": 9,
    "java": 10,
    "parallel": 11,
    "local": 12,
    "vm": 13,
}
_RECONNECTING = frozenset({5, 10, 11, 13})  # condor_universe.cpp: universeCanReconnect
WITHOUT_SHADOW = frozenset({"local", "scheduler", "grid"})
_MOST_ALTERNATIVES = 64


@dataclass(frozen=True)
class Job:
    """A kind of job, by what its submit file says."""

    lease: str | None = None  # job_lease_duration
    universe: str = "vanilla"  # a key of UNIVERSES
    lease_attribute: str | None = None  # +JobLeaseDuration
    line: Assignment | None = None  # where the one of those two that counts was written
    queued: bool = False  # `lease_attribute` is what the job's ad holds, after every default and transform
    running: bool = (
        False  # a queued job that may have started, so that its starter may know another lease than the queue's
    )
    file_transfer: bool = True


ORDINARY_JOB = Job()


class Source(Enum):
    BUILT_IN = "built-in"  # written in the code, or no lease because of the universe
    DEFAULT_KNOB = "default-knob"
    SUBMIT_ATTRS = "submit-attrs"
    SUBMIT_FILE = "submit-file"
    TRANSFORM = "transform"
    ROUTE = "route"


@dataclass(frozen=True)
class Lease:
    """One lease that the job may end up with."""

    seconds: int | None  # None: no lease, so no reconnect. 0 is a lease, and one that has run out at the start
    setting: Setting[Any]  # what decides it
    source: Source
    raised_from: int | None = None  # what was written, where condor_submit raised it to the floor
    absent: bool = False  # the job's ad lacks the attribute, rather than holding a negative or undefined one


@dataclass(frozen=True)
class LeaseLever:
    """How to give jobs another lease."""

    knob: str  # the one that takes the number
    template: str = "{}"
    listing: tuple[str, str] | None = None  # a list knob, and the member that it must gain first

    def changes(self, seconds: int) -> tuple[tuple[str, str], ...]:
        """The assignments, as name and value, that do it when appended to the submit host's configuration."""
        change = (self.knob, self.template.format(seconds))
        if not self.listing:
            return (change,)
        names, member = self.listing
        return change, (names, f"$({names}) {member}")


@dataclass(frozen=True)
class JobLease:
    leases: tuple[Lease, ...]  # shortest first, and no lease before any
    lever: LeaseLever | None  # None where the job's own submit file decides, or its universe has no use for a lease
    is_range: bool = False  # values between those listed are possible too
    may_be_edited: bool = False  # the queue holds the longest, and a running job may have started with another

    @property
    def depends_on_job(self) -> bool:
        return len({lease.seconds for lease in self.leases}) > 1

    @property
    def shortest(self) -> Lease:
        return self.leases[0]


@dataclass(frozen=True)
class _Stored:
    """The attribute as it stands in the job's ad; `text` is None while it is absent."""

    text: str | None
    setting: Setting[Any]
    source: Source
    raised_from: int | None = None
    is_range: bool = False


def job_lease(host: Host, job: Job = ORDINARY_JOB) -> JobLease:
    """Raises Unknown where the lease cannot be bounded. Jobs already queued keep the lease that they were given."""
    universe = UNIVERSES[job.universe]
    submitted = _submitted(host.daemon("SUBMIT"), job)
    stored = [submitted]
    if not job.queued:
        stored = _through_schedd(host, stored, universe)
        stored += _routed(host, stored, universe)
    elif job.running:
        stored += _before_an_edit(host, job, submitted)
    values = [value for each in stored for value in _evaluated(each, universe)]
    leases = {(lease.seconds, lease.setting.name): lease for lease in map(_lease, values)}
    ordered = tuple(sorted(leases.values(), key=lambda lease: -1 if lease.seconds is None else lease.seconds))
    lever = _lever(host, ordered) if universe in _RECONNECTING else None
    return JobLease(ordered, lever, any(value.is_range for value in values), job.running and len(stored) > 1)


def _before_an_edit(host: Host, job: Job, queued: _Stored) -> list[_Stored]:
    """The host's own leases, where they are shorter than the one in the queue.

    condor_qedit changes the queue and leaves no trace, but a starter keeps the lease that its job started with, even
    after a schedd restart (jic_shadow.cpp: syscall_sock_disconnect; 25.13.2, and a trial).
    """
    universe, seconds = UNIVERSES[job.universe], _literal(queued.text) or 0
    given = _through_schedd(host, [_submitted(host.daemon("SUBMIT"), Job(universe=job.universe))], universe)
    values = (value for each in given for value in _evaluated(each, universe))
    return [value for value in values if (_literal(value.text) or 0) < seconds]


def macro_gives_lease(host: Host, name: str) -> bool:
    """Whether condor_submit takes an ordinary job's lease from the macro of that upper-case name."""
    submitted = _submitted(host.daemon("SUBMIT"), ORDINARY_JOB)
    return submitted.source is not Source.BUILT_IN and submitted.setting.name == name


def _submit_attributes(submit: Daemon) -> frozenset[str]:
    """The upper-case names that condor_submit copies from the configuration; a forced one starts with `+`."""
    lists = ("SUBMIT_ATTRS", "SUBMIT_EXPRS", "SYSTEM_SUBMIT_ATTRS")
    return frozenset(re.sub(r"^MY\.", "+", name.upper()) for knob in lists for name in submit.items(knob).value)


def _submitted(submit: Daemon, job: Job) -> _Stored:
    """submit_utils.cpp: init_base_ad, SetJobLease or SetAutoAttributes, SetForcedSubmitAttrs, SetForcedAttributes."""
    if job.lease_attribute is not None or job.queued:
        return _unconfigured(submit, job.lease_attribute, Source.SUBMIT_FILE, job.line)
    version, listed = submit.host.version, _submit_attributes(submit)
    if version >= FORCED_ATTRIBUTES_SINCE and (forced := _listed(submit, listed, "+")):
        return forced
    plain = _listed(submit, listed)
    if plain and not _parses(plain.text or "", version):
        plain = None
    own = None if job.lease is None else _unconfigured(submit, job.lease, Source.SUBMIT_FILE, job.line)
    if version >= KEYWORD_TABLE_SINCE:
        return _floored(own or plain or _default(submit, job), lowest=1)
    if version < FORCED_ATTRIBUTES_SINCE:  # submit.cpp: condor_param falls back on a listed macro of either name
        if version < _FALLBACK_ON_BOTH_LISTS_SINCE or version == Version(8, 5, 0):
            listed = frozenset(name.upper() for name in submit.items("SUBMIT_EXPRS").value)
        own = own or _listed(submit, listed, name="JOB_LEASE_DURATION") or _listed(submit, listed)
    command = own or _default(submit, job)
    if command.text is None or _literal(command.text) == 0:
        return plain or replace(command, text=None)
    return _floored(command, lowest=-math.inf)


def _listed(submit: Daemon, listed: frozenset[str], mark: str = "", name: str = ATTRIBUTE.upper()) -> _Stored | None:
    setting = submit.text(name) if mark + name in listed else None
    return _Stored(setting.value, setting, Source.SUBMIT_ATTRS) if setting and setting.value else None


def _default(submit: Daemon, job: Job) -> _Stored:
    version = submit.host.version
    if UNIVERSES[job.universe] not in _RECONNECTING:
        return _unconfigured(submit, None, Source.BUILT_IN)
    if version < DEFAULT_KNOB_SINCE:
        return _unconfigured(submit, "2400" if version >= LONGER_BUILT_IN_SINCE else "1200", Source.BUILT_IN)
    setting = submit.text(DEFAULT_KNOB)
    return _Stored(setting.value or None, setting, Source.DEFAULT_KNOB)


def _unconfigured(submit: Daemon, text: str | None, source: Source, line: Assignment | None = None) -> _Stored:
    """A lease that no knob decides is shown under the attribute's name."""
    state = State.UNDEFINED if not text else State.SET if line else State.DEFAULT
    value = Value(ATTRIBUTE.upper(), state, text, text, line, sketch=text or "")
    return _Stored(text, Setting(text or "", value, submit), source)


def _floored(stored: _Stored, lowest: float) -> _Stored:
    written = _literal(stored.text)
    if written is None or not lowest <= written < FLOOR:
        return stored
    return replace(stored, text=str(FLOOR), raised_from=written)


def _literal(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch(r"\s*[-+]?[0-9]{1,19}\s*", text) else None


def _parses(text: str, version: Version) -> bool:
    try:
        classad.parse(text, version)
    except classad.ParseError:
        return False
    except classad.Undecidable:
        pass  # too large to tell, which evaluating it will report
    return True


def _universe_number(written: str) -> int | None:
    return _literal(written) or UNIVERSES.get(written.strip().lower())


def _through_schedd(host: Host, stored: list[_Stored], universe: int) -> list[_Stored]:
    """The schedd never looks at a transform's UNIVERSE (job_transforms.cpp: transformJob)."""
    return _through(schedd_transforms(host), stored, universe, Source.TRANSFORM)


def _routed(host: Host, stored: list[_Stored], universe: int) -> list[_Stored]:
    """The leases of routed copies that run under a shadow. A route's copy is a grid job unless it says otherwise."""
    copies = []
    for route in routes(host):
        target = _universe_number(route.universe or "grid")
        chosen = [each for each in stored if _matches(route, each, universe) is not False]
        if target in _RECONNECTING and chosen:
            chain = (*router_transforms(host, "PRE"), replace(route, requirements=None))
            routed = _through((*chain, *router_transforms(host, "POST")), chosen, target, Source.ROUTE)
            copies += _through_schedd(host, routed, target)
    return copies


def _through(transforms: Iterable[Transform], stored: list[_Stored], universe: int, source: Source) -> list[_Stored]:
    for transform in transforms:
        steps = [step for step in transform.steps if _writes_lease(step)]
        if not steps:
            continue
        matches = [(each, _matches(transform, each, universe)) for each in stored]
        changed = [each for each, match in matches if match is not False]
        for step in steps:
            results = [new for old in changed for new in _after(step, old, transform, universe, source)]
            changed = _distinct([*changed, *results] if step.conditional else results)
        stored = _distinct([*(each for each, match in matches if match is not True), *changed])
    return stored


def _distinct(stored: list[_Stored]) -> list[_Stored]:
    distinct = list({(each.text, each.setting.name): each for each in stored}.values())
    if len(distinct) > _MOST_ALTERNATIVES:
        raise Unknown("the job lease", f"transforms give it more than {_MOST_ALTERNATIVES} possible values")
    return distinct


def _writes_lease(step: Step) -> bool:
    if step.verb in (Verb.COPY, Verb.RENAME) and step.argument.lower() == ATTRIBUTE.lower():
        return True
    return step.verb is not Verb.COPY and step.names(ATTRIBUTE)


def _known(stored: _Stored, universe: int) -> dict[str, str]:
    known = {"jobuniverse": str(universe)}
    if stored.text in (None, "undefined") or _literal(stored.text) is not None:
        known[ATTRIBUTE.lower()] = stored.text or "undefined"
    return known


def _matches(transform: Transform, stored: _Stored, universe: int) -> bool | None:
    if not transform.requirements:
        return True
    if "$" in transform.requirements:
        return None
    try:
        return JobExpression(
            transform.requirements, stored.setting.daemon.host.version, _known(stored, universe)
        ).holds()
    except classad.ParseError:
        return False  # HTCondor drops the whole transform


def _after(step: Step, old: _Stored, transform: Transform, universe: int, source: Source) -> list[_Stored]:
    """xform_utils.cpp: ParseRulesCallback. It skips a step whose expression does not parse."""
    new = _Stored(step.argument, transform.setting, source)
    if step.verb in (Verb.COPY, Verb.RENAME) and step.argument.lower() == ATTRIBUTE.lower():
        raise Unknown(transform.setting.name, f"it takes the job lease from {step.attribute}, which depends on the job")
    if step.verb in (Verb.DELETE, Verb.RENAME):
        return [replace(new, text=None)]
    if step.verb is Verb.DEFAULT and old.text is not None:
        return [old]
    if not _parses(step.argument, transform.setting.daemon.host.version):
        return [old]
    if step.verb is not Verb.EVALSET:
        return [new]
    return [value for before in _inputs(step, old, universe) for value in _evaluated(new, universe, before)]


def _inputs(step: Step, old: _Stored, universe: int) -> Iterable[_Stored]:
    """The values that an EVALSET may find in the attribute, if it looks and they can be listed."""
    values = list(_evaluated(old, universe)) if ATTRIBUTE.lower() in step.argument.lower() else [old]
    return [old] if any(value.is_range for value in values) and len(values) > 1 else values


def _evaluated(stored: _Stored, universe: int, before: _Stored | None = None) -> Iterator[_Stored]:
    """The same with each literal that its expression may give; a range by its two ends."""
    if stored.text is None or _literal(stored.text) is not None:
        yield stored
        return
    known = _known(before, universe) if before else {"jobuniverse": str(universe)}
    try:
        spans = JobExpression(stored.text, stored.setting.daemon.host.version, known).numbers()
    except classad.ParseError as error:
        raise Unknown(stored.setting.name, f"the job lease is not a valid expression: {error.message}") from None
    for span in spans:
        if span is None:
            yield replace(stored, text="undefined")
        elif math.isinf(span.low) or math.isinf(span.high):
            raise Unknown(stored.setting.name, "the job lease depends on the job, and no bounds can be told")
        else:
            is_range = stored.is_range or span.low != span.high
            yield from (replace(stored, text=str(int(end)), is_range=is_range) for end in span)


def _lease(stored: _Stored) -> Lease:
    """remoteresource.cpp: supportsReconnect refuses a lease that is negative or no number."""
    seconds = _literal(stored.text)
    if seconds is not None and abs(seconds) > LONGEST:
        raise Unknown(stored.setting.name, f"a job lease of {seconds} s does not fit the daemons' 32-bit integers")
    if seconds is not None and seconds < 0:
        seconds = None
    return Lease(seconds, stored.setting, stored.source, stored.raised_from, absent=stored.text is None)


def _lever(host: Host, leases: tuple[Lease, ...]) -> LeaseLever | None:
    if any(lease.source in (Source.TRANSFORM, Source.ROUTE) for lease in leases):  # only a later one overrides them
        names = host.daemon("SCHEDD").items("JOB_TRANSFORM_NAMES").value
        listing = None if names[-1:] == ("JobLease",) else ("JOB_TRANSFORM_NAMES", "JobLease")
        return LeaseLever("JOB_TRANSFORM_JobLease", f"SET {ATTRIBUTE} {{}}", listing)
    setting, source = leases[0].setting, leases[0].source
    if source is Source.SUBMIT_FILE:
        return None
    if source is Source.BUILT_IN:  # These versions have no knob for it, but can add the attribute to every job.
        mark = "+" if host.version >= FORCED_ATTRIBUTES_SINCE else ""
        return LeaseLever(ATTRIBUTE, listing=("SUBMIT_EXPRS", mark + ATTRIBUTE))
    name = setting.source.assignment.name if setting.source.assignment else setting.name  # with any prefix
    return LeaseLever(name.replace(ATTRIBUTE.upper(), ATTRIBUTE))
