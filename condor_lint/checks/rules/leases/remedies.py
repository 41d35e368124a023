"""The lines that put a lease rule's finding right, checked against the outage model before they are offered."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from condor_lint.checks.pairings import Ends, Pairing
from condor_lint.model.job.lease import ATTRIBUTE, JobLease, Lease, Source
from condor_lint.model.knobs import ModelledKnob
from condor_lint.model.outage.knobs import LEASE
from condor_lint.pool import Role, Setting

_ROUND = 300
_LONGEST_LEASE = 7 * 86400


def assign(role: Role, setting: Setting[Any], value: object) -> str:
    """It repeats the name on the site's line, prefix and all, so that it wins wherever that line does."""
    name = setting.source.assignment.name if setting.source.assignment else setting.name
    return f"on {role.value}, {name} = {str(value).lower()}"


def give_lease(job_lease: JobLease, lease: Lease, seconds: int) -> str:
    if lease.source is Source.SUBMIT_FILE:
        line = lease.setting.source.assignment
        if line and line.origin.file:
            return f"in the submit file, {line.spelling} = {seconds}"
        return f"for these jobs, condor_qedit {ATTRIBUTE} {seconds}; it counts from their next start"
    if lease.source in (Source.TRANSFORM, Source.ROUTE) or not job_lease.lever:
        change = f"make {lease.setting.name} leave {ATTRIBUTE} at {seconds} or more"
    else:
        change = " and ".join(f"{name} = {value}" for name, value in job_lease.lever.changes(seconds))
    return f"on submit, {change} (jobs already queued keep their lease)"


def restore(pairing: Pairing, knobs: Iterable[ModelledKnob]) -> str:
    """Puts knobs back to their defaults."""
    knobs = list(knobs)
    return changes_to(pairing, pairing.now.taking(pairing.stock, knobs), knobs)


def cure(pairing: Pairing, culprits: Iterable[ModelledKnob], cured: Callable[[Ends], bool]) -> str:
    """Puts the culprits back to their defaults, one by one, and then lengthens the lease, until `cured` holds."""
    ends, used = pairing.now, []
    for knob in culprits:
        if not cured(ends):
            ends = ends.taking(pairing.stock, [knob])
            used.append(knob)
    if not cured(ends):
        seconds = _shortest_lease(ends, cured)
        if seconds is None:
            return ""
        ends = ends.with_value(LEASE, seconds)
        used.append(LEASE)
    return changes_to(pairing, ends, used)


def changes_to(pairing: Pairing, ends: Ends, knobs: Iterable[ModelledKnob]) -> str:
    changes = []
    for knob in sorted(dict.fromkeys(knobs), key=lambda knob: knob is LEASE):
        setting, value = pairing.setting(knob), ends.value(knob)
        if knob is LEASE and pairing.submit.lease and pairing.lease:
            changes.append(give_lease(pairing.submit.lease, pairing.lease, value))
        elif setting and knob.specific and setting.name != knob.specific:  # other daemons keep the site's value
            changes.append(f"on {knob.role.value}, {knob.specific} = {value}")
        elif setting:
            changes.append(assign(knob.role, setting, "" if value is None else value))
    return "; ".join(changes)


def _shortest_lease(ends: Ends, cured: Callable[[Ends], bool]) -> int | None:
    """In round figures, by bisection: a longer lease is never less safe."""
    low, high = (ends.submit.job_lease or 0) // _ROUND, _LONGEST_LEASE // _ROUND
    if low >= high or not cured(ends.with_value(LEASE, high * _ROUND)):
        return None
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if cured(ends.with_value(LEASE, middle * _ROUND)) else (middle, high)
    return high * _ROUND
