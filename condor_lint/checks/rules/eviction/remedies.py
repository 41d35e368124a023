"""The lines that give jobs more retirement, and take none from any job."""

from __future__ import annotations

from collections.abc import Sequence

from condor_lint.model.bounds import NEVER
from condor_lint.model.eviction import policy
from condor_lint.model.eviction.limits import Limit, limits, limits_in, within
from condor_lint.pool import Host, Setting

RETIREMENT = "MAXJOBRETIREMENTTIME"


def raise_retirement(execute: Host, seconds: float, text: str = "") -> str:
    """`text` is how to write the value, if not as the number. `seconds` is NEVER where the text has no bound."""
    found = limits(execute)
    stated, ordinary = (policy.policy_settings(host, RETIREMENT) for host in (execute, within(execute, found)))
    lines = [
        _line(setting, plain, found, text or f"{seconds:.0f}", seconds)
        for setting, plain in zip(stated, ordinary)
        if policy.seconds_of(plain).low < seconds
    ]
    return f"on execute, {' and '.join(lines)}" if lines else ""


def _line(setting: Setting[str], plain: Setting[str], found: Sequence[Limit], text: str, seconds: float) -> str:
    """`plain` is the setting as it applies to a job within the limits."""
    line, now = setting.source.assignment, policy.seconds_of(plain)
    name = line.name if line else setting.name
    constant = now.low == now.high and (now.high <= 0 or seconds < NEVER)
    value = text if constant else f"max({{$({name}), {text}}})"
    cutting = limits_in(setting.source, found)
    if cutting and line and line.origin.use_template:
        before = f"before `use {cutting[0].origin.use_template}`"
        return f"{name} = {value} (just {before}, so that jobs over the limit still get none)"
    if cutting or not constant:
        return f"{name} = max({{$({name}), {text}}}) (also for the jobs to which its expression now gives less)"
    if line and line.origin.use_template:
        return f"{name} = {value} (in place of what `use {line.origin.use_template}` sets)"
    return f"{name} = {value}"
