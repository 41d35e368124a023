"""The policy expressions that decide eviction, read as far as they can be without a job."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import Any

from condor_lint.language import classad
from condor_lint.language.records import State
from condor_lint.model.bounds import NEVER
from condor_lint.model.job_expressions import ANY_NUMBER, JobExpression, Span
from condor_lint.pool import Daemon, Host, Setting, Unknown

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
    def fixed(self) -> bool:
        return self.low == self.high


@dataclass(frozen=True)
class Condition:
    holds: bool | None  # None where it depends on the job or the machine
    settings: tuple[Setting[Any], ...]


def policy_settings(execute: Host, name: str) -> tuple[Setting[str], ...]:
    """What decides a startd policy for a vanilla job: the knob, then each slot type's own.

    Resource.cpp: eval_expr prefers NAME_VANILLA; publish_slot_config_overrides applies SLOT_TYPE_<n>_NAME.
    """
    startd = execute.daemon("STARTD")
    vanilla = f"{name}_VANILLA"
    names = [vanilla if name in _WITH_VANILLA_FORM and startd.text(vanilla).value else name]
    for assignment in startd.configuration.assignments:
        if "SLOT_TYPE_" in assignment.name:
            typed = _SLOT_TYPE.fullmatch(assignment.name.rpartition(".")[2])
            if typed and typed[1] in (name, vanilla) and startd.value(typed[0]).state is not State.UNDEFINED:
                names.append(typed[0])
    return tuple(startd.text(each) for each in dict.fromkeys(names))


def policy_seconds(execute: Host, name: str) -> Seconds:
    """As in the startd, a result that is no number counts as 0. Raises Unknown for a value that cannot be read."""
    settings = policy_settings(execute, name)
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


def never_looks_at_preempt(execute: Host) -> bool:
    """ResState.cpp: eval_policy. While WANT_SUSPEND is true, PREEMPT is evaluated only for a suspended job."""
    wanted = policy_condition(execute, "WANT_SUSPEND").holds
    return wanted is True and policy_condition(execute, "SUSPEND").holds is False


def ranks_jobs(execute: Host) -> Condition:
    """Whether the machine can prefer one job to another, which is all that preemption by rank needs."""
    settings = policy_settings(execute, "RANK")
    ranking = tuple(each for each in settings if not _constant(_expression(each, "0")))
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
    spans = [span or Span(0, 0) for span in expression.numbers()]
    # `numbers` drops fractions, which tell ranks apart, so an expression that names an attribute is not constant.
    named = any(classad.attributes(classad.parse(expression.text, expression.version)))
    return not named and len({end for span in spans for end in span}) == 1
