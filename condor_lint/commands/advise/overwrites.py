"""What is lost when a line replaces a policy that tells jobs apart."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from condor_lint.commands.advise.knob_uses import from_what_if
from condor_lint.model.eviction import policy
from condor_lint.model.eviction.limits import limits, limits_in
from condor_lint.pool import Host, Pool, Role, Unknown

TIME_POLICIES = ("MAXJOBRETIREMENTTIME", "MACHINEMAXVACATETIME")


def overwritten(before: Pool, after: Pool) -> tuple[str, ...]:
    hosts = _changed(before, after)
    return tuple(dict.fromkeys(text for old, new in hosts for knob in TIME_POLICIES for text in _lost(old, new, knob)))


def lowers_retirement(before: Pool, after: Pool) -> bool:
    """Whether the most that some host offers falls."""
    for hosts in _changed(before, after):
        with suppress(Unknown):
            old, new = (policy.policy_seconds(host, TIME_POLICIES[0]) for host in hosts)
            if new.high < old.high:
                return True
    return False


def _changed(before: Pool, after: Pool) -> Iterator[tuple[Host, Host]]:
    return (pair for pair in zip(before.of(Role.EXECUTE), after.of(Role.EXECUTE)) if pair[0] is not pair[1])


def _lost(old: Host, new: Host, knob: str) -> Iterator[str]:
    with suppress(Unknown):
        later = {setting.name: setting for setting in policy.policy_settings(new, knob)}
        for was in policy.policy_settings(old, knob):
            now = later.get(was.name)
            if not policy.varies(was) or (now and (was.value in now.value or not from_what_if(now))):
                continue
            text = f"It replaces the expression in {was.name}, which does not give every job the same time."
            line = was.source.assignment
            if line and line.origin.use_template and (cutting := limits_in(was.source, limits(old))):
                use = f"`use {cutting[0].origin.use_template}`"
                text += f" Jobs that {use} evicts at once would get it too; to avoid that, put the line before it."
            yield text
