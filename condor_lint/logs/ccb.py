"""What the lines about CCB, the broker for hosts that take no connections, mean beside their neighbours."""

from __future__ import annotations

from condor_lint.logs.sequences import MEDIUM, Step, job_of, reads
from condor_lint.logs.signatures import Effect, Meaning

_SAME_ATTEMPT = 2  # seconds


@reads("ccb-registered")
def _registered(step: Step) -> None:
    """ccb_listener.cpp: a daemon asks for its old id, and is given a new one only if the broker does not know that."""
    line, name = step.line, f"registered with {step.line.match[1]!r}"
    before = step.earlier.get(name)
    if before and before.match[2] != line.match[2] and before.field("pid") == line.field("pid") and not job_of(line):
        step.tally.add(Meaning("ccb-registration-lost", Effect.SYMPTOM, MEDIUM), before, line)
    if before or len(step.earlier) < 100:
        step.earlier[name] = line


@reads("broker-has-no-such-id")
def _no_such_id(step: Step) -> None:
    lost, failed = step.earlier.get("shadow-disconnected"), step.whole_log(step.line).get("connect-failed")
    if lost and failed and failed.number > lost.number:
        step.earlier.setdefault("broker unreached", failed)


@reads("relay-failed")
def _relay_failed(step: Step) -> None:
    """A relay also fails while the execute host is away, but then the broker itself answers."""
    lost, failed = step.earlier.get("shadow-disconnected"), step.just_before("connect-failed", _SAME_ATTEMPT)
    if lost and failed:
        meaning = Meaning("ccb-relay-lost", Effect.SYMPTOM, MEDIUM)
        step.tally.add(meaning, lost, failed, step.line, job=job_of(step.line))
