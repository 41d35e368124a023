"""Makes the remedy of a lease rule cure whatever its own change would uncover.

A short lease hides a slow reconnect, and a longer one can outlast the broker's memory. So each remedy is pasted into a
sample of the pool, the lease rules run again, and the remedies of any new warnings are added to it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from condor_lint.checks.context import Run
from condor_lint.findings import Finding, Severity
from condor_lint.model.classes.grouping import grouped
from condor_lint.model.classes.sharing import answers_of
from condor_lint.model.outage.readings import Side, read_central, read_execute, read_submit
from condor_lint.model.outage.survival import model_inputs
from condor_lint.pool import Host, Pool, Role

_MOST_ROUNDS = 5
_STEP = re.compile(r"on (submit|execute|central), ((?!net\.)[\w.]+ = .*?)(?: \(jobs already [^()]*\))?", re.DOTALL)
_NEXT_LINE = re.compile(r" and (?=[\w.]+ = )")
_NEXT_STEP = re.compile(r"; (?=on (?:submit|execute|central), )")

_READERS: dict[Role, Callable[[Host], Side[Any]]] = {
    Role.SUBMIT: read_submit,
    Role.EXECUTE: read_execute,
    Role.CENTRAL: read_central,
}

Judge = Callable[[Pool], Sequence[Finding]]


def pasteable_lines(remedy: str) -> list[tuple[Role, str]]:
    """The lines of a remedy such as "on submit, A = 1 and B = 2; on central, C = 3", less any that need a person."""
    steps = filter(None, map(_STEP.fullmatch, _NEXT_STEP.split(remedy)))
    return [(Role(step[1]), line) for step in steps for line in _NEXT_LINE.split(step[2])]


def with_follow_ups(findings: Iterable[Finding], run: Run, rules: Collection[str], judge: Judge) -> list[Finding]:
    """`judge` gives the findings of those `rules`."""
    pool = run.pool
    roles_of = {host.name: host.roles for host in pool.hosts}

    @cache
    def sample(changed: frozenset[Role], names: frozenset[str]) -> tuple[Host, ...]:
        """Of a role that gets lines, only the hosts that the finding names."""
        named = changed & {role for name in names for role in roles_of.get(name, ())}
        hosts = (host for host in pool.hosts if host.name in names or named.isdisjoint(host.roles))
        return tuple(alike[0] for alike in grouped(hosts, likeness().__getitem__))

    @cache
    def judged(hosts: tuple[Host, ...]) -> Sequence[Finding]:
        return judge(replace(pool, hosts=hosts))

    def completed(finding: Finding) -> Finding:
        lines = pasteable_lines(finding.remedy) if finding.rule in rules else ()
        if not lines:
            return finding
        hosts = sample(frozenset(role for role, _ in lines), frozenset(finding.hosts))
        trial = finding.remedy, tuple(likeness()[host] for host in hosts)
        if trial not in tried:
            tried[trial] = _completed(finding.remedy, hosts, judged)
        return replace(finding, remedy=tried[trial])

    @cache
    def likeness() -> dict[Host, int]:
        """The same number for hosts to which the lease rules give the same answers."""
        numbers: dict[object, int] = {}
        answers = answers_of(run.host_classes, _likeness)
        return {host: numbers.setdefault(answer, len(numbers)) for host, answer in answers.items()}

    tried: dict[tuple[str, tuple[int, ...]], str] = {}
    return [completed(finding) for finding in findings]


def _likeness(host: Host) -> tuple[object, ...]:
    return host.group, host.roles, *(model_inputs(read(host)) for role, read in _READERS.items() if role in host.roles)


def _completed(remedy: str, hosts: tuple[Host, ...], judged: Callable[[tuple[Host, ...]], Sequence[Finding]]) -> str:
    for _ in range(_MOST_ROUNDS):
        lines = pasteable_lines(remedy)
        after = judged(tuple(_pasted(host, lines) for host in hosts))
        serious = (each for each in after if each.severity is not Severity.NOTE and each.remedy)
        uncovered = next((new for new in serious if not any(_is_known(new, old) for old in judged(hosts))), None)
        longer = _joined(remedy, uncovered.remedy) if uncovered else remedy
        if longer == remedy:
            break
        remedy = longer
    return remedy


def _pasted(host: Host, lines: Sequence[tuple[Role, str]]) -> Host:
    own = [line for role, line in lines if role in host.roles]
    return host.with_lines("\n".join(own), "remedy") if own else host


def _is_known(new: Finding, old: Finding) -> bool:
    return old.rule == new.rule and old.severity.rank >= new.severity.rank and old.knobs[:1] == new.knobs[:1]


def _joined(*remedies: str) -> str:
    """A later value for a setting takes the place of an earlier one."""
    steps = (step for remedy in remedies for step in _NEXT_STEP.split(remedy))
    return "; ".join({step.partition(" = ")[0]: step for step in steps}.values())
