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

from condor_lint.checks.context import Run, once_per_run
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
    tried: dict[tuple[str, tuple[int, ...]], str] = {}

    @cache
    def judged(hosts: tuple[Host, ...]) -> Sequence[Finding]:
        return judge(replace(run.pool, hosts=hosts))

    def completed(finding: Finding) -> Finding:
        lines = pasteable_lines(finding.remedy) if finding.rule in rules else ()
        if not lines:
            return finding
        sample = _sample(run, {role for role, _ in lines}, set(finding.hosts))
        trial = finding.remedy, tuple(sample)
        if trial not in tried:
            tried[trial] = _completed(finding.remedy, tuple(sample.values()), judged)
        return replace(finding, remedy=tried[trial])

    return [completed(finding) for finding in findings]


def _sample(run: Run, changed: set[Role], names: set[str]) -> dict[int, Host]:
    """One host of each class, by the class's number. Of a role that gets lines, only hosts that the finding names."""
    classes = _classes(run)
    own = [next((host for host in alike if host.name in names), None) for alike in classes]
    named = changed & {role for host in own if host for role in host.roles}
    chosen = (alike[0] if named.isdisjoint(alike[0].roles) else host for alike, host in zip(classes, own))
    return {number: host for number, host in enumerate(chosen) if host}


@once_per_run
def _classes(run: Run) -> list[list[Host]]:
    """Hosts to which the lease rules give the same answers."""
    return grouped(run.pool.hosts, answers_of(run.host_classes, _likeness).__getitem__)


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
