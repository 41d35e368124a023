"""Writes repositories of many hosts that share files and differ in about four lines each."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

SHARED = {
    "common/10-pool.conf": """\
CONDOR_HOST = cm.pool.example
UID_DOMAIN = pool.example
FILESYSTEM_DOMAIN = $(FULL_HOSTNAME)
UPDATE_INTERVAL = 300
TCP_KEEPALIVE_INTERVAL = 120
NEGOTIATOR_INTERVALL = 60
""",  # the last line is the mistake that all hosts share
    "common/20-security.conf": """\
SEC_DEFAULT_AUTHENTICATION = REQUIRED
SEC_DEFAULT_ENCRYPTION = REQUIRED
SEC_DEFAULT_INTEGRITY = REQUIRED
SEC_DEFAULT_AUTHENTICATION_METHODS = FS, IDTOKENS
ALLOW_READ = *@$(UID_DOMAIN)
ALLOW_WRITE = *@$(UID_DOMAIN)
ALLOW_DAEMON = condor@$(UID_DOMAIN)
ALLOW_ADMINISTRATOR = condor@$(UID_DOMAIN)
""",
    "central/30-role.conf": "use ROLE : CentralManager\nCLASSAD_LIFETIME = 900\n",
    "submit/30-role.conf": """\
use ROLE : Submit
SCHEDD_MAX_FILE_DESCRIPTORS = 32768
SYSTEM_PERIODIC_REMOVE = (JobStatus == 5) && (time() - EnteredCurrentStatus > 7 * 86400)
""",
    "execute/30-role.conf": """\
use ROLE : Execute
use FEATURE : PartitionableSlot
START = (TARGET.RequestMemory <= 64000) && (TARGET.Owner =!= "nobody")
STARTD_ATTRS = $(STARTD_ATTRS) RackPosition
CLAIM_WORKLIFE = 3600
MAXJOBRETIREMENTTIME = 48 * 3600
""",
}
SUBMIT_EVERY = 10


class Machine(NamedTuple):
    name: str
    role: str
    lines: str


def _machine(number: int) -> Machine:
    """The last line is one of a few lease settings; the others are this host's alone."""
    address = f"NETWORK_INTERFACE = 10.{number >> 16}.{number >> 8 & 255}.{number & 255}\n"
    if number == 0:
        return Machine("cm", "central", address)
    if number % SUBMIT_EVERY == 1:
        lease = (2400, 3600, 4800, 5400)[number // SUBMIT_EVERY % 4]
        own = f"SCHEDD_NAME = ap{number}\nMAX_JOBS_RUNNING = {2000 + number // SUBMIT_EVERY}\n"
        return Machine(f"ap{number:05}", "submit", f"{address}{own}JOB_DEFAULT_LEASE_DURATION = {lease}\n")
    own = f'RackPosition = "r{number // 40}u{number % 40}"\nRESERVED_MEMORY = {2000 + number}\n'
    return Machine(
        f"ep{number:05}", "execute", f"{address}{own}STARTER_UPDATE_INTERVAL = {(120, 240, 300)[number % 3]}\n"
    )


def _root_per_host(machine: Machine) -> dict[str, str]:
    return {f"{machine.name}.conf": f"LOCAL_CONFIG_DIR = common, {machine.role}\n{machine.lines}"}


def _folder_per_host(machine: Machine) -> dict[str, str]:
    folder = f"hosts/{machine.name}"
    return {
        f"{folder}/condor_config": f"LOCAL_CONFIG_DIR = ../../common, ../../{machine.role}, config.d\n",
        f"{folder}/config.d/50-host.conf": machine.lines,
    }


LAYOUTS: dict[str, Callable[[Machine], dict[str, str]]] = {
    "root-per-host": _root_per_host,
    "folder-per-host": _folder_per_host,
}


def write_fleet(folder: Path, layout: str, hosts: int) -> list[Path]:
    """Returns each host's root file."""
    each_host = [LAYOUTS[layout](_machine(number)) for number in range(hosts)]
    for files in (SHARED, *each_host):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
    return [folder / next(iter(files)) for files in each_host]
