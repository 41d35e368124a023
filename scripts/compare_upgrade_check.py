"""Runs condor_upgrade_check and `upgrade` on the same inputs, and prints the table in docs/upgrade.md.

    python -m scripts.compare_upgrade_check TOOLS

TOOLS holds the installations 10.1.0, 23.0.3 (with its Python and bindings) and 25.7.2. They run without a network.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

_SECONDS = 60
_ROUTER = "DAEMON_LIST = $(DAEMON_LIST) JOB_ROUTER\n"
_PASSWORD = "SEC_DEFAULT_AUTHENTICATION_METHODS = FS, PASSWORD\n"


class Check(NamedTuple):
    """One of condor_upgrade_check's, with the upgrade that it guards."""

    tag: str
    start: str
    target: str
    alarm: str  # what it prints when it finds something
    role: str = "Execute"
    in_23: bool = False  # the script of 25.7.2 no longer has it


class Case(NamedTuple):
    check: Check
    title: str
    text: str
    breaks: bool


DESKTOP = Check("DESKTOP", "10.1.0", "23.0", "Error checking for desktop", in_23=True)
P_SLOT = Check("P-SLOT", "10.1.0", "23.0", "Issue found")
UNITS = Check("AD-UNITS", "23.0", "24.0", "Found potential")
PASSWORD = Check("PASSWORD", "23.0", "24.0", "condor@password")
ROUTES = Check("OLD-JRC", "23.0", "25.0", "no longer supported", "Submit")
TRANSFORMS = Check("JOB-XFORM", "25.0", "25.13", "obsolete syntax", "Submit")

CASES = (
    Case(DESKTOP, "`START = $(CpuIdle)`", "START = $(CpuIdle)", True),
    Case(DESKTOP, "`SUSPEND = CpuBusyTime > 120`", "SUSPEND = CpuBusyTime > 120", True),
    Case(DESKTOP, "An attribute named `MyCpuIdle`", "START = MyCpuIdle =!= false", False),
    Case(P_SLOT, "`RANK`, no slot layout", 'RANK = Owner == "alice"', True),
    Case(P_SLOT, "`RANK`, a slot type with no slots", 'RANK = Owner == "alice"\nSLOT_TYPE_1 = cpus=1', True),
    Case(P_SLOT, "`RANK`, static slots", 'RANK = Owner == "alice"\nSLOT_TYPE_1 = cpus=1\nNUM_SLOTS_TYPE_1 = 1', False),
    Case(UNITS, "`START = Disk > 20M`", "START = Disk > 20M", True),
    Case(UNITS, "`MAX_STARTD_LOG = 100Mb`", "MAX_STARTD_LOG = 100Mb", False),
    Case(UNITS, "`JAVA_EXTRA_ARGUMENTS = -Xmx1024m`", "JAVA_EXTRA_ARGUMENTS = -Xmx1024m", False),
    Case(
        PASSWORD, "`ALLOW_DAEMON = condor_pool@example.org`", _PASSWORD + "ALLOW_DAEMON = condor_pool@example.org", True
    ),
    Case(PASSWORD, "`ALLOW_DAEMON = condor_pool@*`", _PASSWORD + "ALLOW_DAEMON = condor_pool@*", False),
    Case(ROUTES, "`JOB_ROUTER_ENTRIES`", _ROUTER + 'JOB_ROUTER_ENTRIES = [ name = "a"; TargetUniverse = 5; ]', True),
    Case(
        ROUTES, "`JOB_ROUTER_ROUTE_A`", _ROUTER + "JOB_ROUTER_ROUTE_NAMES = A\nJOB_ROUTER_ROUTE_A = UNIVERSE 5", False
    ),
    Case(
        TRANSFORMS, "A listed transform in brackets", "JOB_TRANSFORM_NAMES = A\nJOB_TRANSFORM_A = [ set_A = 1; ]", True
    ),
    Case(TRANSFORMS, "The same, not listed", "JOB_TRANSFORM_A = [ set_A = 1; ]", False),
)


def theirs(tools: Path, check: Check, root: Path) -> bool:
    environment = {
        "CONDOR_CONFIG": str(root),
        "_CONDOR_NETWORK_INTERFACE": "127.0.0.1",
        "PATH": os.pathsep.join((str(tools / "10.1.0" / "bin"), "/usr/bin", "/bin")),
    }
    if check.in_23:
        # The desktop check runs only below 10.4.0, and no bindings of that age are at hand.
        environment["_CONDOR_CONDOR_VERSION"] = "10.1.0"
        command = [str(tools / "23.0.3" / "bin" / name) for name in ("python3", "condor_upgrade_check")]
    else:
        command = [sys.executable, str(tools / "25.7.2" / "bin" / "condor_upgrade_check"), "--all", "--only", check.tag]
    result = subprocess.run(
        ["unshare", "-n", *command], env=environment, capture_output=True, text=True, timeout=_SECONDS
    )
    if "htcondor-users" not in result.stdout:
        raise SystemExit(f"condor_upgrade_check did not finish {check.tag}: {result.stderr}")
    return check.alarm in result.stdout


def ours(check: Check, root: Path) -> list[str]:
    options = ["--condor-version", check.start, "--to", check.target, "--format", "json"]
    command = [sys.executable, "-m", "condor_lint", "upgrade", str(root.parent), *options]
    findings = json.loads(subprocess.run(command, capture_output=True, text=True).stdout)["findings"]
    return sorted({finding["rule"] for finding in findings if finding["severity"] != "note"})


def verdict(alarm: str, breaks: bool) -> str:
    if alarm:
        return alarm if breaks else "**false alarm**"
    return "**missed**" if breaks else "quiet"


def main(tools: Path) -> None:
    print("| Check | Upgrade | Input | Breaks | `condor_upgrade_check` | `upgrade` |\n|---|---|---|---|---|---|")
    for check, title, text, breaks in CASES:
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder, "condor_config")
            root.write_text(f"use ROLE : {check.role}\nCONDOR_HOST = localhost\n{text}\n")
            alarms = ("reports" if theirs(tools, check, root) else "", ", ".join(ours(check, root)))
        cells = (check.tag, f"{check.start} to {check.target}", title, "yes" if breaks else "no")
        print(f"| {' | '.join((*cells, *(verdict(alarm, breaks) for alarm in alarms)))} |")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).absolute())
