"""The policy expressions that decide eviction, read as far as they can be without a job."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import Any

from condor_lint.durations import spoken
from condor_lint.language import classad
from condor_lint.language.records import State
from condor_lint.model.bounds import NEVER
from condor_lint.model.eviction.age import earliest_age
from condor_lint.model.job.expressions import ANY_NUMBER, JobExpression, Span
from condor_lint.pool import Daemon, Host, Setting, Unknown
from condor_lint.pool.readers import subsystems_of

_INT_MAX = 2**31 - 1  # HTCondor's own way to write "no limit"
_SLOT_TYPE = re.compile(r"SLOT_TYPE_[0-9]+_(\w+)")
_WITH_VANILLA_FORM = ("PREEMPT", "SUSPEND", "KILL", "WANT_SUSPEND", "WANT_VACATE")


@dataclass(frozen=True)
class Seconds:
    """The least and the most that a policy gives. With a `doubt` they are merely the ends of what is possible."""

    low: float
    high: float
    settings: tuple[Setting[Any], ...]
    doubt: str = ""

    @property
    def spoken(self) -> str:
        most = "unlimited" if self.high == NEVER else spoken(max(0, int(self.high)))
        return most if self.low == self.high else f"up to {most}"


@dataclass(frozen=True)
class Condition:
    holds: bool | None  # None where it depends on the job or the machine
    settings: tuple[Setting[Any], ...]


def written_by_site(setting: Setting[Any]) -> bool:
    """Whether a line of the site's own decides it, as against a default or one of HTCondor's templates."""
    source = setting.source
    lines = (source.assignment,) if source.assignment else (reference.target for reference in source.references)
    return any(line and not line.origin.use_template for line in lines)


def policy_settings(execute: Host, name: str) -> tuple[Setting[str], ...]:
    """What decides a startd policy for a vanilla job: the knob, then each slot type's own.

    Resource.cpp: eval_expr prefers NAME_VANILLA; publish_slot_config_overrides applies SLOT_TYPE_<n>_NAME.
    """
    startd = execute.daemon("STARTD")
    vanilla = f"{name}_VANILLA"
    names = [vanilla if name in _WITH_VANILLA_FORM and startd.text(vanilla).value else name]
    for assigned in startd.configuration.names:
        if "SLOT_TYPE_" in assigned:
            typed = _SLOT_TYPE.fullmatch(assigned.rpartition(".")[2])
            if typed and typed[1] in (name, vanilla) and startd.value(typed[0]).state is not State.UNDEFINED:
                names.append(typed[0])
    return tuple(startd.text(each) for each in dict.fromkeys(names))


def policy_seconds(execute: Host, name: str) -> Seconds:
    """As in the startd, a result that is no number counts as 0. Raises Unknown for a value that cannot be read."""
    return _seconds(name, policy_settings(execute, name))


def seconds_of(setting: Setting[str]) -> Seconds:
    """The same for one of `policy_settings`."""
    return _seconds(setting.name, (setting,))


def varies(setting: Setting[str]) -> bool:
    """Whether it depends on the job or the machine. Raises Unknown for a value that cannot be read."""
    return not _constant(_expression(setting, "0"))


def _seconds(name: str, settings: tuple[Setting[str], ...]) -> Seconds:
    spans = [span or Span(0, 0) for each in settings for span in _expression(each, "0").numbers()]
    low, high = min(span.low for span in spans), max(span.high for span in spans)
    doubt = f"{name} depends on the job or the machine" if ANY_NUMBER in spans else ""
    low = -1 if low == -math.inf else low
    return Seconds(NEVER if low >= _INT_MAX else low, NEVER if high >= _INT_MAX else high, settings, doubt)


def policy_condition(execute: Host, name: str) -> Condition:
    """Raises Unknown for a value that cannot be read."""
    settings = policy_settings(execute, name)
    answers = {_expression(each, "true" if name == "WANT_VACATE" else "false").holds() for each in settings}
    return Condition(answers.pop() if len(answers) == 1 else None, settings)


def preempt(execute: Host) -> Condition:
    """Whether PREEMPT evicts a running job."""
    condition = policy_condition(execute, "PREEMPT")
    if condition.holds is not False and never_looks_at_preempt(execute):
        return Condition(False, (*policy_settings(execute, "WANT_SUSPEND"), *condition.settings))
    return condition


def preempt_after(execute: Host) -> Seconds:
    """The age below which PREEMPT evicts no job. It is 0 where PREEMPT evicts none at all, or cannot be read."""
    try:
        settings = policy_settings(execute, "PREEMPT")
        age = min(earliest_age(_expression(each, "false")) for each in settings)
    except Unknown:
        return Seconds(0, 0, ())
    return Seconds(0, 0, ()) if age == NEVER else Seconds(age, age, settings)


def never_looks_at_preempt(execute: Host) -> bool:
    """ResState.cpp: eval_policy. While WANT_SUSPEND is true, PREEMPT is evaluated only for a suspended job."""
    wanted = policy_condition(execute, "WANT_SUSPEND").holds
    return wanted is True and policy_condition(execute, "SUSPEND").holds is False


def ranks_jobs(execute: Host) -> Condition:
    """Whether the machine can prefer one job to another, which is all that preemption by rank needs."""
    settings = policy_settings(execute, "RANK")
    ranking = tuple(each for each in settings if varies(each))
    return Condition(None, ranking) if ranking else Condition(False, settings)


def considers_preemption(central: Host) -> Setting[bool]:
    return _negotiator(central).boolean("NEGOTIATOR_CONSIDER_PREEMPTION", True)


def priority_preemption(central: Host) -> Condition:
    """matchmaker.cpp: matchmakingAlgorithm skips the test where PREEMPTION_REQUIREMENTS is empty."""
    requirements = _negotiator(central).text("PREEMPTION_REQUIREMENTS")
    return Condition(_expression(requirements, "true").holds(), (requirements,))


def negotiator_preemption(central: Host, execute: Host) -> Condition:
    """Whether the negotiator gives away a busy slot. Unless it never does, the settings are those that let it."""
    considered = considers_preemption(central)
    if not considered.value:
        return Condition(False, (considered,))
    ways = (priority_preemption(central), ranks_jobs(execute))
    open_ways = [way for way in ways if way.holds is not False]
    return Condition(None if open_ways else False, tuple(each for way in open_ways or ways for each in way.settings))


def pslot_preemption(central: Host, execute: Host) -> Condition:
    """matchmaker.cpp: pslotMultiMatch. Unlike the ordinary kind, it takes empty PREEMPTION_REQUIREMENTS as false."""
    allowed = _negotiator(central).boolean("ALLOW_PSLOT_PREEMPTION", False)
    if not allowed.value or not central.catalog.knob(allowed.name):
        return Condition(False, (allowed,))
    ordinary = negotiator_preemption(central, execute)
    if ordinary.holds is False or not any(each.value for each in ordinary.settings):
        return Condition(False, ordinary.settings)
    return Condition(None, (allowed, *ordinary.settings))


def defrag_schedule(host: Host) -> Setting[str] | None:
    """How a defrag daemon on this host drains machines; None if it drains none (defrag.cpp: config)."""
    defrag = host.daemon("DEFRAG")
    if "DEFRAG" not in subsystems_of(host) or defrag.number("DEFRAG_DRAINING_MACHINES_PER_HOUR", 0).value <= 0:
        return None
    return (
        defrag.text("DEFRAG_DRAINING_SCHEDULE") if defrag.integer("DEFRAG_MAX_CONCURRENT_DRAINING", -1).value else None
    )


def _negotiator(central: Host) -> Daemon:
    return central.daemon("NEGOTIATOR")


def _expression(setting: Setting[str], if_empty: str) -> JobExpression:
    version = setting.daemon.host.version
    try:
        classad.parse(setting.value or if_empty, version)
    except (classad.ParseError, classad.Undecidable) as error:
        raise Unknown(setting.name, f"it is no valid expression: {error}") from None
    return JobExpression(setting.value or if_empty, version, {})


def _constant(expression: JobExpression) -> bool:
    named = any(classad.attributes(classad.parse(expression.text, expression.version)))
    return not named and ANY_NUMBER not in expression.numbers()
