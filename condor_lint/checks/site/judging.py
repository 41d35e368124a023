"""The check behind every site rule."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from condor_lint.checks.problems import Problem
from condor_lint.checks.registry import Check, Scope
from condor_lint.checks.rule_type import Rule
from condor_lint.checks.site.condition import Condition, Message
from condor_lint.checks.site.operands import Hosts, Operand, OperandValue
from condor_lint.model.outage.survival import load_failure
from condor_lint.pool import Extent, Goals, Host, Unknown


@dataclass(frozen=True)
class SiteRule:
    rule: Rule
    condition: Condition
    message: Message | None

    @property
    def check(self) -> Check:
        # The engine calls a check with goals even where every role is absent, which must be said and not passed.
        return Check(self.rule.id, Scope.ROLES, self._run, self.condition.roles, with_goals=True)

    def _run(self, *arguments: Host | Goals) -> Iterator[Problem]:
        # A host of several roles is read in each through that role's daemons.
        hosts = {
            role: replace(host, roles=frozenset({role}))
            for role, host in zip(self.condition.roles, arguments)
            if isinstance(host, Host)
        }
        self._require_readable(hosts)
        readings = [operand.read(hosts) for operand in self.condition.operands]
        if self.condition.holds(readings):
            versioned = any(operand.is_version for operand in self.condition.operands)
            yield Problem(
                self._message(hosts, readings),
                *(place for reading in readings for place in reading.places),
                remedy=self.rule.remedy,
                by_version=versioned or bool(self.rule.since or self.rule.until),
            )

    def _require_readable(self, hosts: Hosts) -> None:
        """A stand-in can play its part in the model, but its defaults say nothing of what the site has set."""
        absent = [role for role, host in hosts.items() if host.extent is Extent.DEFAULTS and host.is_stock]
        named = {role for operand in self.condition.operands if not operand.modelled for role in operand.roles}
        for role in absent:
            if role in named or len(absent) == len(hosts):
                raise Unknown(f"the {role.value} role", "no host of that role was read")
        for host in hosts.values():
            if failure := load_failure(host):
                raise failure

    def _message(self, hosts: Hosts, readings: list[OperandValue]) -> str:
        if self.message:
            return self.message.filled({operand.name: _shown(operand, hosts) for operand in self.message.operands})
        # A knob's value shows on its line; these figures stand nowhere else.
        figures = [
            f"{operand.name} is {reading.shown}"
            for operand, reading in zip(self.condition.operands, readings)
            if operand.roles and (operand.modelled or operand.is_version)
        ]
        return self.rule.summary + (f" ({', '.join(figures)})" if figures else "")


def _shown(operand: Operand, hosts: Hosts) -> str:
    """A value that only the message needs must not cost the finding."""
    try:
        return operand.read(hosts).shown
    except Unknown:
        return "unknown"
