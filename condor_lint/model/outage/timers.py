"""The numbers that decide whether a running job outlives an outage, one set for each role.

Durations are seconds. The defaults are those of HTCondor since 8.3.7 on a stock Linux kernel.
"""

from __future__ import annotations

from dataclasses import dataclass

from condor_lint.catalog import Version

SLOW_SHADOWS_PER_SECOND, FAST_SHADOWS_PER_SECOND = 10, 60
"""In their first 10 s, two loaded hosts started 68 and 122 shadows. A quiet one started 300 in 5 s (25.14.1)."""

ASSUMED_RUNNING_JOBS = 50
"""For a submit host of which nothing is known: as many as a slow one reconnects in its first 10 s."""


@dataclass(frozen=True)
class SubmitTimers:
    """The submit host, and the job it runs."""

    version: Version

    job_lease: int | None = 2400
    """The job's JobLeaseDuration, from whichever source wins (JOB_DEFAULT_LEASE_DURATION, read by condor_submit,
    is the weakest). None if the job has no such attribute; 0 and negative values as they stand in the job."""
    parallel: bool = False
    """A parallel-universe job on several nodes, with the default shutdown policy."""
    file_transfer: bool = True
    """Whether the job's output comes back by HTCondor's file transfer, rather than through a shared file system."""

    running_jobs: int = ASSUMED_RUNNING_JOBS
    """How many jobs the schedd has to reconnect."""
    shadows_per_second: int = SLOW_SHADOWS_PER_SECOND
    """How fast the host can start shadows."""
    job_start_delay: int = 0
    """JOB_START_DELAY, schedd."""
    job_start_count: int = 1
    """JOB_START_COUNT, schedd."""

    head_node: bool = False
    """Whether the collector runs on this host too, and so shares its outages."""
    behind_ccb: bool = False
    """Whether CCB_ADDRESS is set."""
    network_name: str | None = None
    """PRIVATE_NETWORK_NAME. None where it is the host's own name, which no other host shares."""
    ccb_client_streaming: bool = True
    """CCB_CLIENT_STREAMING, shadow."""

    alive_interval: int = 300
    """ALIVE_INTERVAL, schedd. As configured: `claim.effective_alive_interval` applies the lease's cap."""
    startd_sends_alives: bool = True
    """STARTD_SENDS_ALIVES, schedd. False only for the value `false`; `peer` is true."""
    starter_handles_alives: bool = True
    """STARTER_HANDLES_ALIVES, schedd."""

    keepalive_interval: int = 360
    """TCP_KEEPALIVE_INTERVAL, shadow. 0 leaves the timing to the kernel; negative turns keepalive off."""
    reconnect_backoff_ceiling: int = 300
    """RECONNECT_BACKOFF_CEILING, shadow."""
    reconnect_backoff_factor: float = 2.0
    """RECONNECT_BACKOFF_FACTOR, shadow. Every value but 0 acts as 2."""
    shadow_queue_update_interval: int = 900
    """SHADOW_QUEUE_UPDATE_INTERVAL, shadow."""
    timeout_multiplier: int = 0
    """SHADOW_TIMEOUT_MULTIPLIER, else TIMEOUT_MULTIPLIER, shadow. 0 means none."""

    schedd_not_responding_timeout: int = 3600
    """SCHEDD_NOT_RESPONDING_TIMEOUT, else NOT_RESPONDING_TIMEOUT, schedd."""
    shadow_not_responding_timeout: int = 3600
    """SHADOW_NOT_RESPONDING_TIMEOUT, else NOT_RESPONDING_TIMEOUT, shadow."""
    not_responding_want_core: bool = False
    """NOT_RESPONDING_WANT_CORE, master."""
    master_backoff_constant: int = 9
    """MASTER_SCHEDD_BACKOFF_CONSTANT, else MASTER_BACKOFF_CONSTANT, master."""
    master_backoff_ceiling: int = 3600
    """MASTER_SCHEDD_BACKOFF_CEILING, else MASTER_BACKOFF_CEILING, master."""

    tcp_keepalive_time: int = 7200
    """The sysctl net.ipv4.tcp_keepalive_time."""
    tcp_keepalive_intvl: int = 75
    """The sysctl net.ipv4.tcp_keepalive_intvl."""
    tcp_keepalive_probes: int = 9
    """The sysctl net.ipv4.tcp_keepalive_probes."""


@dataclass(frozen=True)
class ExecuteTimers:
    """The execute host."""

    version: Version

    starter_update_interval: int = 300
    """STARTER_UPDATE_INTERVAL, starter."""
    starter_update_interval_max: int | None = None
    """STARTER_UPDATE_INTERVAL_MAX, starter. None if unset: the starter then derives it from the timeslice."""
    starter_update_timeslice: float = 0.1
    """STARTER_UPDATE_INTERVAL_TIMESLICE, starter."""
    starter_upload_timeout: int = 300
    """STARTER_UPLOAD_TIMEOUT, starter. It bounds the wait for any answer from the shadow; 0 means no bound."""
    timeout_multiplier: int = 0
    """STARTER_TIMEOUT_MULTIPLIER, else TIMEOUT_MULTIPLIER, starter. 0 means none."""

    max_claim_alives_missed: int = 6
    """MAX_CLAIM_ALIVES_MISSED, startd."""
    keepalive_interval: int = 360
    """TCP_KEEPALIVE_INTERVAL of the daemon that accepts the shadow's connection: shared_port, else the startd."""

    behind_ccb: bool = False
    """Whether CCB_ADDRESS is set."""
    network_name: str | None = None
    """As on the submit host."""
    ccb_reconnect_time: int = 60
    """CCB_RECONNECT_TIME of the daemon that registers with the broker: shared_port, else the startd."""
    ccb_heartbeat_interval: int = 300
    """CCB_HEARTBEAT_INTERVAL of the same. 0 is off."""

    tcp_keepalive_time: int = 7200
    """The sysctl net.ipv4.tcp_keepalive_time."""
    tcp_keepalive_intvl: int = 75
    """The sysctl net.ipv4.tcp_keepalive_intvl."""
    tcp_keepalive_probes: int = 9
    """The sysctl net.ipv4.tcp_keepalive_probes."""
    tcp_retries2: int = 15
    """The sysctl net.ipv4.tcp_retries2. Only this end's counts, as only the starter sends unasked."""


@dataclass(frozen=True)
class CentralTimers:
    """The central host, which matters only as the connection broker (CCB) of the other two."""

    version: Version

    ccb_sweep_interval: int = 1200
    """CCB_SWEEP_INTERVAL, collector."""
    ccb_polling_interval: int = 20
    """CCB_POLLING_INTERVAL, collector."""
    ccb_server_streaming: bool = True
    """CCB_SERVER_STREAMING, collector."""
    keepalive_interval: int = 360
    """TCP_KEEPALIVE_INTERVAL of the daemon that accepts a registration: shared_port, else the collector."""

    # The sysctls of these names under net.ipv4.
    tcp_keepalive_time: int = 7200
    tcp_keepalive_intvl: int = 75
    tcp_keepalive_probes: int = 9
    tcp_retries2: int = 15
