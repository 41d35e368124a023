"""Hosts behind the connection broker (CCB), which runs in the collector.

Nobody can connect to such a host unless it is registered with the broker, under the number in the address on record.
"""

from __future__ import annotations

from condor_lint.catalog import Version
from condor_lint.model.bounds import NEVER, SLACK_TERM, Term, remainder, setting, shortest, total
from condor_lint.model.outage.claim import LONGEST_CONNECT_GAP, claim_safe, startd_sends_alives
from condor_lint.model.outage.detection import (
    KERNEL_LATENESS,
    LONGEST_RETRANSMISSION_GAP,
    keepalive,
    retransmission_limit,
)
from condor_lint.model.outage.timers import CentralTimers, ExecuteTimers, SubmitTimers
from condor_lint.model.outage.transfer_key import NOT_DELIVERED, reconnect_loses_result

RELAY_SINCE = Version(25, 13, 2)
"""ccb_client.cpp: streamingReturnAddr is in 25.13.2, and not in 25.12.2."""

REGISTRATION_LOST = "ccb-registration-lost"
RELAY_LOST = "ccb-relay-lost"

UPLOAD_REFUSED = Term(
    "safe: none, as the new collector refuses the starter's request to reach its shadow",
    0,
    knobs=("CCB_ADDRESS",),
    mode=NOT_DELIVERED,
)

_SHORTEST_HEARTBEAT = 30  # ccb_listener.cpp: InitAndReconfig; 25.13.2
_HEARTBEATS_UNTIL_DEAD = 4  # ccb_listener.cpp: HeartbeatTime gives up at the first beat after three silent intervals


def _same_network(submit: SubmitTimers, execute: ExecuteTimers) -> bool:
    """Hosts that share a private network name connect directly (daemon.cpp: Set_addr; 25.13.2)."""
    return submit.network_name is not None and submit.network_name == execute.network_name


def execute_needs_broker(submit: SubmitTimers, execute: ExecuteTimers) -> bool:
    """Whether a shadow needs the broker to reconnect."""
    return execute.behind_ccb and not _same_network(submit, execute)


def submit_needs_broker(submit: SubmitTimers, execute: ExecuteTimers) -> bool:
    """Whether a starter needs the broker to send its job's output.

    A head node does not register with its own collector (ccb_listener.cpp: Configure; trials on two releases).
    """
    return submit.behind_ccb and not submit.head_node and not _same_network(submit, execute)


def broker_restart_loses_result(submit: SubmitTimers, execute: ExecuteTimers) -> bool:
    """Whether a job that ends even long after a restart of the collector loses its result.

    The starter asks the new collector for the shadow with its session from the old one, and is refused. It disconnects
    to try again, and so the shadow discards the transfer key (jic_shadow.cpp: transferOutput; trials on two releases).
    """
    return submit_needs_broker(submit, execute) and reconnect_loses_result(submit)


def is_relayed(submit: SubmitTimers, execute: ExecuteTimers, central: CentralTimers) -> bool:
    """Whether a running job's own connection passes through the collector (ccb_client.cpp: try_next_ccb; 25.13.2)."""
    both = submit_needs_broker(submit, execute) and execute_needs_broker(submit, execute)
    willing = submit.ccb_client_streaming and central.ccb_server_streaming
    return both and willing and min(submit.version, central.version) >= RELAY_SINCE


def _heartbeat(execute: ExecuteTimers) -> float:
    interval = execute.ccb_heartbeat_interval
    return max(_SHORTEST_HEARTBEAT, interval) if interval > 0 else NEVER


def registration_pause(execute: ExecuteTimers) -> Term:
    """ccb_listener.cpp: Disconnected; 7.6.6 to 25.13.2."""
    return setting("pause before the execute host registers again", "CCB_RECONNECT_TIME", execute.ccb_reconnect_time)


def registration_after_silence(execute: ExecuteTimers, deadline: float) -> Term:
    """How long before `deadline` a silence must end for the host to be registered again by then.

    It learns that its old connection is dead from a heartbeat or a keepalive probe, and then pauses.
    """
    label, pause, heartbeat = "execute host registers again", registration_pause(execute), _heartbeat(execute)
    first_sign = min(heartbeat, keepalive(execute).first_probe * KERNEL_LATENESS)
    if first_sign + pause.seconds > deadline:
        knobs = ("CCB_HEARTBEAT_INTERVAL", *pause.knobs)
        return Term("execute host may not have registered again", max(deadline, pause.seconds), knobs=knobs)
    if _HEARTBEATS_UNTIL_DEAD * heartbeat + pause.seconds <= deadline:
        return total(label, Term("wait for its next try to reach the broker", LONGEST_CONNECT_GAP), pause)
    return total(label, Term("wait until it finds its registration dead", LONGEST_RETRANSMISSION_GAP), pause)


def alives_need_broker(submit: SubmitTimers, execute: ExecuteTimers) -> bool:
    """Whether the end that sends the alives can reach the other only through the broker."""
    return (submit_needs_broker if startd_sends_alives(submit) else execute_needs_broker)(submit, execute)


def claim_outlasts(submit: SubmitTimers, execute: ExecuteTimers) -> Term:
    """The longest silence that every claim outlasts, when the broker is out of reach meanwhile."""
    claim = claim_safe(submit, execute, packets_lost=True)
    if claim.seconds == NEVER or not alives_need_broker(submit, execute):
        return claim
    label = "safe: an alive gets through the broker in time"
    return remainder(label, claim, registration_after_silence(execute, claim.seconds), mode=claim.mode)


def _remembered_for(central: CentralTimers) -> Term:
    """How long the broker is sure to keep the number of a host that it has lost.

    A record goes at the second sweep after the last one that found the host connected, and that may have been a whole
    interval earlier. Sweeps happen only when the broker polls (ccb_server.cpp: SweepReconnectInfo; 7.6.6 to 25.13.2).
    """
    interval = central.ccb_sweep_interval
    seconds = interval if interval >= central.ccb_polling_interval else 0
    return setting("broker remembers a lost host", "CCB_SWEEP_INTERVAL", seconds)


def outlasts_sweep(execute: ExecuteTimers, central: CentralTimers) -> Term:
    """The longest partition after which the host is sure to get its old number back."""
    probes = keepalive(central)
    idle = min(_heartbeat(execute), min(probes.first_probe, keepalive(execute).first_probe) * KERNEL_LATENESS)
    by_keepalive = remainder("", probes.gives_up, Term("", idle))
    dropped = Term("broker gives up the connection", shortest(by_keepalive, retransmission_limit(central)).seconds)
    forgotten = total("broker forgets the execute host", _remembered_for(central), dropped)
    label = "safe: the broker still knows the execute host"
    registered = registration_after_silence(execute, forgotten.seconds)
    return remainder(label, forgotten, registered, SLACK_TERM, mode=REGISTRATION_LOST)


def forgotten_by_new_broker(central: CentralTimers, registered: Term) -> Term | None:
    """A broker that restarts counts from its start (ccb_server.cpp: LoadReconnectInfo). None if the host is in time."""
    if registered.seconds < 2 * central.ccb_sweep_interval:
        return None
    label = "safe: none, as the new broker may forget the execute host before it registers"
    return Term(label, 0, knobs=("CCB_SWEEP_INTERVAL", "CCB_RECONNECT_TIME"), mode=REGISTRATION_LOST)
