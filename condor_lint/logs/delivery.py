"""A job that ran to its end, and whose output never arrived.

jic_shadow.cpp: after a failed upload, transferOutput cuts the connection to force a reconnect, and tries again. It does
so four times, and then reports the job's end without its output. So the lost result hides behind successful reconnects.
"""

from __future__ import annotations

from condor_lint.logs.sequences import HIGH, LOW, MEDIUM, RETRIES, RETRY_GAP, Earlier, Step, job_of, reads, started
from condor_lint.logs.signatures import Confidence, Effect, Meaning
from condor_lint.logs.tally import Tally

_LOST = {confidence: Meaning("result-not-delivered", Effect.LOSS, confidence) for confidence in Confidence}


def close(earlier: Earlier, tally: Tally) -> None:
    """A log may end while the starter is still trying. Once two uploads have failed, the others do too."""
    first, last = earlier.get("first upload"), earlier.get("starter-retries-upload")
    if first and last is not first and not earlier.keys() & {"starter-exiting", "starter-gave-upload-up"}:
        tally.add(_LOST[LOW], first, last, job=started(earlier))


def _was_retrying(step: Step, reconnected: str) -> bool:
    last = step.earlier.get(reconnected)
    return last is not None and RETRIES[-1] in step.earlier and step.line.within(RETRY_GAP, last)


@reads("starter-retries-upload")
def _starter_retries_upload(step: Step) -> None:
    step.earlier.setdefault("first upload", step.line)


@reads("starter-gave-upload-up")
def _starter_gave_upload_up(step: Step) -> None:
    """Any other failure is the job's own, such as a missing output file, and the job is held."""
    earlier = step.earlier
    if first := earlier.get("first upload"):
        reconnect = earlier.get("first reconnect")
        if reconnect and reconnect.path == first.path and reconnect.number > first.number:
            reconnect = None  # forced by the starter, so no outage came before
        lines = (reconnect, first, step.just_before("upload-refused", RETRY_GAP), step.line)
        step.tally.add(_LOST[HIGH if reconnect else MEDIUM], *lines, job=started(earlier))
    elif unconnected := earlier.get("starter-upload-unconnected"):
        step.tally.add(_LOST[MEDIUM], earlier.get("starter-reconnected"), unconnected, step.line, job=started(earlier))


@reads("shadow-got-no-output")
def _shadow_got_no_output(step: Step) -> None:
    if _was_retrying(step, "shadow-reconnected"):
        lines = (step.earlier["first reconnect"], step.earlier["shadow-reconnected"], step.line)
        step.tally.add(_LOST[HIGH], *lines, job=job_of(step.line))


@reads("shadow-evicted")
def _shadow_evicted(step: Step) -> None:
    ended, reconnect = step.earlier.get("shadow-got-no-output"), step.earlier.get("shadow-reconnected")
    if ended and reconnect:
        step.tally.add(_LOST[MEDIUM], reconnect, ended, step.line, job=job_of(step.line))


@reads("event-evicted", "event-shadow-failed")
def _event_requeued(step: Step) -> None:
    """Code 1007 is any error of the starter's."""
    line, earlier = step.line, step.earlier
    if _was_retrying(step, "event-reconnected"):
        step.tally.add(_LOST[HIGH], earlier["first reconnect"], earlier["event-reconnected"], line, job=job_of(line))
    elif "event-reconnected" in earlier and b"Code 1007" in line.text:
        step.tally.add(_LOST[LOW], earlier["event-reconnected"], line, job=job_of(line))
    elif line.signature.name == "event-shadow-failed":
        step.tally.add_fatal(line)
