"""The shell commands of a runbook. Each stands alone, so it can be pasted into a fresh root shell."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from condor_lint.catalog import Version
from condor_lint.commands.steps import Line

STOP_SCHEDD = "condor_off -fast -daemon schedd"
START_SCHEDD = "condor_on -daemon schedd"
RETIRE_STARTD = "condor_off -peaceful -daemon startd"
START_STARTD = "condor_on -daemon startd"

_ALL_USERS_SINCE = Version(8, 5, 2)
_RECONNECT_COUNTS_SINCE = Version(8, 4, 0)
# A drop-in would lose to LOCAL_CONFIG_FILE, and a host need not have a LOCAL_CONFIG_DIR.
_LAST_FILE = "\"$(condor_config_val -config | grep -v '|' | tail -n 1 | xargs)\""


def add_lines(lines: Sequence[Line], purpose: str = "maintenance") -> tuple[str, ...]:
    """Appends them, between two marks, to the last file that the host reads."""
    words = shlex.join(("", f"# begin {purpose} plan", *map(str, lines), f"# end {purpose} plan"))
    return f"printf '%s\\n' {words} >> {_LAST_FILE}", "condor_reconfig"


def remove_lines() -> tuple[str, ...]:
    marked = "/^# begin maintenance plan$/,/^# end maintenance plan$/"
    return f"sed -i --follow-symlinks '{marked}d' {_LAST_FILE}", "condor_reconfig"


def condor_q(version: Version, arguments: str) -> str:
    return f"condor_q {'-allusers ' if version >= _ALL_USERS_SINCE else ''}{arguments}"


def count_reconnects(version: Version) -> tuple[str, ...]:
    """How the jobs that a new schedd found have fared."""
    counts = " ".join(f"JobsRestartReconnects{each}" for each in ("Succeeded", "Attempting", "Failed", "LeaseExpired"))
    by_schedd = (f"condor_status -schedd -af:h Name {counts}",) if version >= _RECONNECT_COUNTS_SINCE else ()
    return *by_schedd, condor_q(version, "-totals")
