"""What a line means, given the earlier lines of the same shadow, starter, slot or daemon."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from condor_lint.logs.scanning import Line
from condor_lint.logs.signatures import Confidence, Effect, Meaning
from condor_lint.logs.tally import Tally
from condor_lint.model.outage.reconnect import FIRST_DELAY

LOW, MEDIUM, HIGH = Confidence
_AT_ONCE = 2  # seconds
_SLOW_FETCH = 600
_RECONNECTING = 1800  # how long after its start a schedd is taken to have reconnects waiting
_REPEATED_MATCHES = 3
_LEASE_SKEW = 300  # the two ends may count from contacts one default STARTER_UPDATE_INTERVAL apart
RETRY_GAP = 120  # seconds between reconnects that a starter forces; it waits 5, and the upload fails at once
RETRIES = ("retry 1", "retry 2", "retry 3")  # reconnects that each came soon after the one before
_DISCONNECTS = ("shadow-disconnected", "shadow-watchdog", "event-disconnected", "starter-waiting")
_OUTLIVES_RECONNECT = {
    *(f"first {name}" for name in (*_DISCONNECTS, "reconnect", "upload")),
    *("starter-started-job", "event-executing", "starter-retries-upload"),
}
_EVENT_OUTCOMES = {"event-gave-up", "event-found-no-job", "event-evicted", "event-shadow-failed"}

Earlier = dict[str, Line]  # a subject's latest line of each signature


def _loss(mode: str) -> dict[Confidence, Meaning]:
    return {confidence: Meaning(mode, Effect.LOSS, confidence) for confidence in Confidence}


_UNDETECTED, _JOB_LEASE = _loss("undetected-disconnect"), _loss("job-lease-expired")
_CLAIM_LEASE, _SHADOW_LOST, _NO_LEASE = _loss("claim-lease-expired"), _loss("shadow-lost"), _loss("no-lease")
_DROPPED, _JOB_GONE = _loss("reconnect-dropped"), _loss("job-gone")
_SILENT_SCHEDD = Meaning("schedd-unresponsive", Effect.SYMPTOM, MEDIUM)
_LOOPBACK = Meaning("loopback-address", Effect.FAULT, MEDIUM)


@dataclass
class Step:
    """One line, and what is remembered as it is read."""

    line: Line
    earlier: Earlier
    whole_log: Callable[[Line], Earlier]  # the earlier lines of that line's log that have no subject
    tally: Tally
    muted: set[str]  # the signatures that need no more searching for

    def just_before(self, name: str, seconds: int) -> Line | None:
        """The latest such line anywhere in this log, if it is that recent."""
        found = self.whole_log(self.line).get(name)
        return found if found and self.line.within(seconds, found) else None


def close(earlier: Earlier, step_at: Callable[[Line, Earlier], Step], tally: Tally) -> None:
    """An excerpt may stop before the line that would have settled what a subject's lines began."""
    if "claim-expired" in earlier:
        tally.add(_CLAIM_LEASE[MEDIUM], earlier["claim-expired"], job=started(earlier))
    if "shadow-lease-spent" in earlier and "shadow-gave-up" not in earlier:
        _shadow_gave_up(step_at(earlier.pop("shadow-lease-spent"), earlier))


def job_of(line: Line) -> bytes | None:
    event = line.field("event")
    return b".".join(part.lstrip(b"0") or b"0" for part in event.split(b".")) if event else line.field("job")


def started(earlier: Earlier) -> bytes | None:
    start = earlier.get("starter-started-job") or earlier.get("slot-started-job")
    return start.match[1] if start else None


def _is_loopback(host: bytes) -> bool:
    return host.startswith(b"127.") or host == b"["


Reader = Callable[[Step], None]
READERS: dict[str, Reader] = {}


def reads(*names: str) -> Callable[[Reader], Reader]:
    def register(reader: Reader) -> Reader:
        READERS.update(dict.fromkeys(names, reader))
        return reader

    return register


@reads("banner")
def _banner(step: Step) -> None:
    if len(step.tally.versions) < 100:
        step.tally.versions.add(step.line.match[1].decode())
    step.earlier.clear()


@reads("shadow-started-job")
def _follows_jobs(step: Step) -> None:
    step.tally.follows_jobs = True
    step.muted.add(step.line.signature.name)


@reads("event-executing")
def _event_executing(step: Step) -> None:
    """A restarted schedd logs the disconnect, and leaves the outcome to a shadow. If none is logged, no shadow ran."""
    step.tally.follows_jobs = True
    lost = step.earlier.get("event-disconnected")
    if lost and b"schedd now" in lost.text and not step.earlier.keys() & _EVENT_OUTCOMES:
        step.tally.add(_DROPPED[MEDIUM], lost, step.line, job=job_of(step.line))
    step.earlier.clear()


@reads("starter-started-job", "slot-started-job")
def _job_started(step: Step) -> None:
    step.tally.follows_jobs = True
    step.earlier.clear()


@reads("shadow-reconnected", "event-reconnected", "starter-reconnected")
def _reconnected(step: Step) -> None:
    step.tally.follows_jobs = True
    step.tally.reconnects[step.line.signature.daemon] += 1
    line, earlier = step.line, step.earlier
    kept = {name: one for name, one in earlier.items() if name in _OUTLIVES_RECONNECT}
    previous = earlier.get(line.signature.name)
    if previous is None:
        kept.update((f"first {name}", earlier[name]) for name in _DISCONNECTS if name in earlier)
        kept["first reconnect"] = line
    elif line.within(RETRY_GAP, previous):
        retries = [earlier[name] for name in RETRIES if name in earlier]
        kept.update(zip(RETRIES, [*retries, line]))
    earlier.clear()
    earlier.update(kept)


@reads("shadow-disconnected", "shadow-watchdog")
def _shadow_disconnected(step: Step) -> None:
    step.earlier.pop("shadow-lease-left", None)


@reads("shadow-gave-up", "event-gave-up")
def _shadow_gave_up(step: Step) -> None:
    """remoteresource.cpp: reconnect logs the lease that is left before every attempt."""
    line, earlier = step.line, step.earlier
    noticed = earlier.get("shadow-disconnected") or earlier.get("shadow-watchdog") or earlier.get("event-disconnected")
    tried = earlier.get("shadow-lease-left")
    lease = int(line.match[1]) if line.match.lastindex else None
    if noticed and not tried and line.within(FIRST_DELAY - 1, noticed) and b"schedd now" not in noticed.text:
        meaning = _UNDETECTED[HIGH]
    elif not (noticed or tried) and "shadow-lease-spent" in earlier and step.just_before("banner", FIRST_DELAY):
        meaning = _DROPPED[MEDIUM]  # qmgmt.cpp: the schedd queues a reconnect only while there is lease left
    else:
        meaning = _JOB_LEASE[HIGH if noticed or tried else MEDIUM]
    step.tally.add(meaning, noticed, tried, earlier.get("shadow-lease-spent"), line, job=job_of(line), lease=lease)
    if refused := earlier.get("broker-has-no-such-id"):
        # A node that is still away draws the same answer. If the broker too was out of reach, the cut has healed.
        meaning = Meaning("ccb-registration-lost", Effect.LOSS, MEDIUM if "broker unreached" in earlier else LOW)
        step.tally.add(meaning, refused, line, job=job_of(line), lease=lease)


@reads("shadow-found-no-job", "event-found-no-job")
def _shadow_found_no_job(step: Step) -> None:
    """Near the end of the lease, the starter's may have ended first. Before that, something else ended the job."""
    line, tried = step.line, step.earlier.get("shadow-lease-left")
    waited = line.since(tried) if tried else None
    early = tried and waited is not None and int(tried.match[1]) - waited > _LEASE_SKEW
    noticed = step.earlier.get("shadow-disconnected") or step.earlier.get("event-disconnected")
    if noticed and not tried and b"schedd now" not in noticed.text:  # the lease is not given, but the wait is
        early = line.since(noticed) in range(_LEASE_SKEW + 1)
    step.tally.add(_JOB_GONE[MEDIUM] if early else _JOB_LEASE[LOW], noticed, tried, line, job=job_of(line))


@reads("starter-write-failed")
def _starter_write_failed(step: Step) -> None:
    step.earlier.setdefault("first-failed-write", step.line)


@reads("starter-gave-up")
def _starter_gave_up(step: Step) -> None:
    waiting = step.earlier.pop("starter-waiting", None)
    lease = _lease_of(waiting) if waiting else None
    # From 9.10 a job with no lease and one whose lease is spent both wait 0 seconds.
    meaning = _JOB_LEASE[MEDIUM if waiting and not lease else HIGH]
    step.tally.add(meaning, waiting, step.line, job=started(step.earlier), lease=lease)


def _lease_of(waiting: Line) -> int | None:
    spent, left = int(waiting.match[1] or 0), int(waiting.match[2])
    return spent + left if left else None


@reads("starter-soft-kill", "starter-hard-kill")
def _starter_killed_job(step: Step) -> None:
    """Only the first order to stop counts: after it, a shadow that leaves is no surprise."""
    line, earlier = step.line, step.earlier
    if earlier.keys() & {"starter-soft-kill", "starter-hard-kill", "starter-gave-up", "starter-gave-upload-up"}:
        return
    soft, job = line.signature.name == "starter-soft-kill", started(earlier)
    waiting, failed = earlier.get("starter-waiting"), earlier.get("first-failed-write")
    if "starter-has-no-lease" in earlier:
        step.tally.add(_NO_LEASE[HIGH], earlier["starter-has-no-lease"], line, job=job)
    elif waiting and (start := earlier.get("starter-started-job")) and b"PARALLEL" in start.text:
        # When its first node ends, a parallel job's other nodes are stopped, connected or not.
        step.tally.stopped_starter = True
    elif waiting:
        # A host that runs both ends stops them together.
        if line.since(waiting) is None or not line.within(_AT_ONCE, waiting):
            meaning = _SHADOW_LOST[MEDIUM] if soft else _CLAIM_LEASE[LOW]
            step.tally.add(meaning, waiting, line, job=job, lease=_lease_of(waiting))
    elif failed and not earlier["starter-write-failed"].within(60, failed):
        # Before 8.3.2 a starter only logs its failed updates. A soft kill shows that the submit host is in touch.
        meaning = _UNDETECTED[MEDIUM] if soft else _CLAIM_LEASE[LOW]
        step.tally.add(meaning, failed, earlier["starter-write-failed"], line, job=job)
    else:
        step.tally.stopped_starter = True


@reads("alive-not-connected")
def _alive_not_connected(step: Step) -> None:
    """A refused or unanswered connection means a schedd that is down or cut off, which is not a hang."""
    if not step.just_before("connect-failed", _AT_ONCE):
        step.tally.add(_SILENT_SCHEDD, step.line)


@reads("slot-preempting")
def _slot_preempting(step: Step) -> None:
    line, earlier = step.line, step.earlier
    activity, job = line.match[1], started(earlier)
    expired, forgotten = earlier.pop("claim-expired", None), earlier.pop("claim-forgotten", None)
    start = earlier.get("slot-started-job")
    if expired and start and expired.since(start) in range(_AT_ONCE + 1) and activity != b"Idle":
        step.tally.add(Meaning("zero-lease", Effect.LOSS, HIGH), start, expired, line, job=job)
    elif activity == b"Idle":
        # claim.cpp: starterExited ends the claim with the same words when the starter gave up on its shadow.
        if expired and (starter := step.just_before("starter-exited-alone", _AT_ONCE)):
            step.tally.add(_JOB_LEASE[MEDIUM], starter, expired, job=job)
    elif expired or forgotten:
        step.tally.add(_CLAIM_LEASE[HIGH if expired else MEDIUM], expired or forgotten, line, job=job)
    elif activity == b"Retiring" and (stop := step.just_before("startd-stopping-fast", _AT_ONCE)):
        step.tally.add(Meaning("retirement-cut-short", Effect.LOSS, MEDIUM), stop, line, job=job)


@reads("busy-slot-activated")
def _busy_slot_activated(step: Step) -> None:
    """The schedd thinks the claim is free. That is a harmless race if the last shadow has said goodbye."""
    if "slot-deactivated" not in step.earlier:
        step.tally.add(_SHADOW_LOST[MEDIUM], step.line, job=started(step.earlier))


@reads("shadow-died")
def _shadow_died(step: Step) -> None:
    """A schedd that is shutting down kills its shadows so that their jobs go on."""
    hung = step.earlier.pop("child-hung", None)
    meant = step.earlier.pop("shadow-signalled", None) or step.just_before("schedd-stopping", 3600)
    if hung or not meant:
        step.tally.add(_SHADOW_LOST[HIGH if hung else MEDIUM], hung, step.line)


@reads("schedd-vacated-job")
def _schedd_vacated_job(step: Step) -> None:
    """schedd.cpp: preempt vacates, in a graceful shutdown, only the jobs that could not reconnect."""
    stop = step.just_before("schedd-stopping", _AT_ONCE)
    if stop and b"graceful" in stop.text:
        step.tally.add(_NO_LEASE[MEDIUM], stop, step.line, job=step.line.match[1])


@reads("match-deleted")
def _match_deleted(step: Step) -> None:
    """A new match can vanish in the same words, but only a schedd that has just started has reconnects waiting."""
    line, start = step.line, step.earlier.get("banner")
    if start is None:
        step.tally.add(Meaning("reconnect-dropped", Effect.SYMPTOM, LOW), line, job=line.match[1])
    elif line.within(_RECONNECTING, start):
        step.tally.add(_DROPPED[MEDIUM], start, line, job=line.match[1])


@reads("waiting-match-deleted")
def _waiting_match_deleted(step: Step) -> None:
    """schedd.cpp: StartJobHandler passes silently over a reconnect whose lease has run out while it waited its turn.

    Only a claim from before the restart is described without a slot's name. One whose shadow has just ended is let go
    in the same words.
    """
    start = step.just_before("banner", _RECONNECTING)
    ended = any(step.just_before(name, _AT_ONCE) for name in ("shadow-exited", "shadow-died"))
    if start and not ended and not step.tally.requeued:
        step.tally.add(_DROPPED[MEDIUM], start, step.line)


@reads("job-requeued")
def _job_requeued(step: Step) -> None:
    step.tally.requeued = True
    step.muted.add(step.line.signature.name)


@reads("connect-failed")
def _connect_failed(step: Step) -> None:
    """A pool on one machine may use loopback throughout; a daemon that calls other hosts may not."""
    socket = step.earlier.get("loopback-socket")
    if socket and not _is_loopback(step.line.match[1]):
        step.tally.add(_LOOPBACK, socket, step.line)


@reads("claim-request-failed")
def _claim_request_failed(step: Step) -> None:
    line, earlier = step.line, step.earlier
    if _is_loopback(line.match[1]):
        if "loopback-socket" not in step.whole_log(line):
            step.tally.add(_LOOPBACK, line)
        return
    previous = earlier.get("claim-request-failed")
    if previous is None or not line.within(1800, previous):
        earlier.clear()
    elif not line.within(10, previous):  # one cycle's matches to one machine fail together
        earlier[f"failure {min(len(earlier), _REPEATED_MATCHES)}"] = previous
        if len(earlier) >= _REPEATED_MATCHES:
            step.tally.add(Meaning("stale-ads", Effect.FAULT, LOW), previous, line)


@reads("got-ads")
def _got_ads(step: Step) -> None:
    began = step.earlier.pop("fetching-ads", None)
    if began and not step.line.within(_SLOW_FETCH, began):
        step.tally.add(Meaning("negotiation-stalled", Effect.FAULT, MEDIUM), began, step.line)
