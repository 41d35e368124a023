"""From `[ROLE:]KNOB[=VALUE]` to the lines that would be tried."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from condor_lint.catalog import Kind, Knob
from condor_lint.commands.advise.answer import Change
from condor_lint.commands.advise.knob_uses import Topic, Use, uses_of
from condor_lint.commands.advise.overwrites import TIME_POLICIES
from condor_lint.durations import DurationError, parse_duration
from condor_lint.findings import UsageError
from condor_lint.model.capacity.arithmetic import DEFAULT_JOB_LIMIT_CAP
from condor_lint.model.eviction.policy import varies
from condor_lint.model.job.lease import Job
from condor_lint.model.outage.knobs import LEASE
from condor_lint.model.outage.readings import Side, read_central, read_execute, read_submit
from condor_lint.pool import ROLE_OF_DAEMON, Host, Pool, Role, Unknown
from condor_lint.pool.readers import configurations, knob_of, reader_of, split_prefix

_QUESTION = re.compile(r"(?:(submit|central|execute):)?\s*([A-Za-z_][\w.]*)\s*(?:=(.*))?", re.ASCII | re.IGNORECASE)
_SYSCTL = re.compile(r"(net|kernel|fs|vm)\.", re.IGNORECASE)
_IN_SECONDS = re.compile(
    r"(INTERVAL|INTERVAL_MAX|TIMEOUT|DURATION|TIME|WORKLIFE|BACKOFF_CEILING|BACKOFF_CONSTANT|START_DELAY)$"
)
_RAISED_BY = (2, 10)  # the second, for a knob that does nothing until it passes another
_FROM_NOTHING = {"MAX_JOBS_RUNNING": DEFAULT_JOB_LIMIT_CAP, "MAX_FILE_DESCRIPTORS": 32768}
_HALF_AN_HOUR = 1800
_READERS: dict[Role, Callable[[Host], Side[Any]]] = {Role.EXECUTE: read_execute, Role.CENTRAL: read_central}


@dataclass(frozen=True)
class Question:
    spelling: str
    name: str  # upper case, without its prefix
    value: str | None  # None: should it be raised?
    roles: tuple[Role, ...]
    uses: tuple[Use, ...]  # empty for a knob that the model does not use
    knob: Knob | None  # None if no host's version has it
    sysctl: bool = False  # a kernel setting, whose name is in lower case

    def changes(self, value: str) -> tuple[Change, ...]:
        applies = {use.role: use.applies for use in self.uses}
        return tuple(Change(role, self.spelling, value, applies.get(role), sysctl=self.sysctl) for role in self.roles)


def parse_question(text: str, pool: Pool) -> Question:
    match = _QUESTION.fullmatch(text.strip())
    if match is None or text.rstrip().endswith("\\"):
        raise UsageError(f"{text!r}: write KNOB or KNOB=VALUE on one line, such as JOB_DEFAULT_LEASE_DURATION=7200")
    written = match[2]
    if _SYSCTL.match(written):
        roles = [Role(match[1].lower())] if match[1] else [Role.SUBMIT, Role.EXECUTE]
        name = written.lower()
        return Question(name, name, (match[3] or "").strip() or None, tuple(roles), (), None, sysctl=True)
    prefix, name = split_prefix(pool.hosts[0], written.upper())
    uses = uses_of(name)
    knob = next((found for host in pool.hosts if (found := knob_of(host, name))), None)
    if match[1]:
        roles = [Role(match[1].lower())]
    elif prefix in ROLE_OF_DAEMON:
        roles = [ROLE_OF_DAEMON[prefix]]
    else:
        roles = [use.role for use in uses] or _roles(pool, name, knob)
    value = None if match[3] is None else _in_seconds(name, match[3].strip())
    spelling = written.upper() if written.islower() else written
    return Question(spelling, name, value, tuple(role for role in Role if role in roles), uses, knob)


def _roles(pool: Pool, name: str, knob: Knob | None) -> list[Role]:
    if knob is None:
        return [role for host in pool.seen if is_site_macro(host, name) for role in host.roles] or list(Role)
    if knob.readers and knob.readers <= ROLE_OF_DAEMON.keys():
        return [ROLE_OF_DAEMON[reader] for reader in knob.readers]
    return list(Role)


def is_site_macro(host: Host, name: str) -> bool:
    return any(name in configuration.mentioned for configuration in configurations(host))


def _in_seconds(name: str, value: str) -> str:
    """HTCondor takes no unit, so `2h` becomes the number to paste."""
    if _IN_SECONDS.search(name):
        with suppress(DurationError):
            return str(parse_duration(value))
    return value


def values_to_try(question: Question, pool: Pool, job: Job) -> tuple[str, ...]:
    """The value that was given; else raised ones, or for a switch its other position. Empty if there is none."""
    if question.value is not None:
        return (question.value,)
    if question.sysctl:
        return ()
    hosts = [host for role in question.roles for host in pool.of(role)]
    if any(_is_no_number(question, host) for host in hosts):
        return ()
    found = [value for host in hosts if (value := _current(question, host, job)) is not None]
    if found and isinstance(found[0], bool):
        return (str(not all(found)).lower(),)
    now = max(found, default=0)
    if now <= 0:
        known = (figure for name, figure in _FROM_NOTHING.items() if question.name.endswith(name))
        now = next(known, _HALF_AN_HOUR if _IN_SECONDS.search(question.name) else 0)
    most = question.knob.maximum if question.knob and question.knob.maximum is not None else 2**31 - 1
    return tuple(dict.fromkeys(f"{min(now * factor, most):.10g}" for factor in _RAISED_BY if now))


def _is_no_number(question: Question, host: Host) -> bool:
    """Whether a time policy is an expression, or unknown: a number in its place could be less for some jobs."""
    if not question.name.endswith((*TIME_POLICIES, "MAXVACATETIME")):
        return False
    try:
        return varies(host.daemon("STARTD").text(question.name))
    except Unknown:
        return True


def _current(question: Question, host: Host, job: Job) -> float | None:
    for use in question.uses:
        if use.topic is Topic.OUTAGE and use.knob and use.role in host.roles:
            side = read_submit(host, job) if use.role is Role.SUBMIT else _READERS[use.role](host)
            value: float | None = getattr(side.timers[-1], use.knob.field)
            return value if value is not None or use.knob is not LEASE else 0
    daemon = reader_of(host, question.spelling)
    with suppress(Unknown):
        text = daemon.text(question.name).value.lower()
        if text in ("true", "false") or (question.knob and question.knob.kind is Kind.BOOLEAN):
            return daemon.boolean(question.name).value
        return daemon.number(question.name).value
    return None
