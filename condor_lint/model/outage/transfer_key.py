"""A job that kept running can still lose its result, if the shadow that it started with had to reconnect.

On a disconnect the shadow throws away the key with which the starter would send the output, and never makes another
(remoteresource.cpp: disconnectClaimSock, abortFileTransfer, initFileTransfer; 25.13.2). A new shadow makes a new key.
"""

from __future__ import annotations

from condor_lint.catalog import Version
from condor_lint.model.outage.timers import SubmitTimers

NOT_DELIVERED = "result-not-delivered"

# The call is in 10.0.4 to 10.0.9, and from 10.5.0 on. It is not in 10.0.3, nor in 10.1.0 to 10.4.3.
_IN_STABLE_SERIES_SINCE = Version(10, 0, 4)
_EVERYWHERE_SINCE = Version(10, 5, 0)


def _discards_key(version: Version) -> bool:
    return version >= _EVERYWHERE_SINCE or (version[:2] == (10, 0) and version >= _IN_STABLE_SERIES_SINCE)


def reconnect_loses_result(submit: SubmitTimers) -> bool:
    return submit.file_transfer and _discards_key(submit.version)
