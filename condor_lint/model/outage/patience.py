"""How long the submit daemons wait for word that does not come."""

from __future__ import annotations

SCHEDD_ALIVES_MISSED = 6
"""What the schedd assumes in place of MAX_CLAIM_ALIVES_MISSED (schedd.cpp: sendAlives; 8.0.4 to 25.0)."""

ALIVES_PER_LEASE = 3  # claim.cpp: startLeaseTimer; 23.9.6

MOST_ALIVE_INTERVALS = ALIVES_PER_LEASE * SCHEDD_ALIVES_MISSED
"""A claim lease longer than this many alive intervals spaces the startd's alives beyond the schedd's patience."""

CLEANUP_RETRIES, CLEANUP_DELAY = 5, 30  # baseshadow.cpp: config; 23.9.6


def cleanup_patience(retries: int = CLEANUP_RETRIES, delay: int = CLEANUP_DELAY) -> int:
    """How long a shadow tries to record a finished job (baseshadow.cpp: retryJobCleanup; 23.9.6)."""
    return max(0, retries) * delay
