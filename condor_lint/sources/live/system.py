"""What surrounds the daemons on this machine: their processes, their systemd unit and the kernel. Read only."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from glob import glob

from condor_lint.findings import HostPath
from condor_lint.language.records import Assignment
from condor_lint.pool import Host, Process
from condor_lint.sources.live.tool import regular_file
from condor_lint.sources.system.sysctl import MODELLED
from condor_lint.sources.system.units import parse_service

# systemd.unit(5), the weakest first. `systemctl set-property` writes to system.control.
_UNIT_FOLDERS = (
    "/lib/systemd/system",
    "/usr/lib/systemd/system",
    "/usr/local/lib/systemd/system",
    "/run/systemd/system",
    "/etc/systemd/system",
    "/run/systemd/system.control",
    "/etc/systemd/system.control",
)
_UNIT = "condor.service"
_PROGRAMS = {
    f"condor_{name}"[:15]: name.upper() for name in ("schedd", "collector", "negotiator", "startd", "shared_port")
}


@dataclass(frozen=True)
class System:
    root: str = ""  # put before every path of the system's

    def _text(self, path: str) -> str:
        return regular_file(self.root + path).decode(errors="replace")

    def sysctl(self) -> tuple[tuple[str, str], ...]:
        found = ((name, " ".join(self._text(f"/proc/sys/{name.replace('.', '/')}").split())) for name in MODELLED)
        return tuple((name, value) for name, value in found if value)

    def service(self) -> tuple[Assignment, ...]:
        folders = [self.root + folder for folder in _UNIT_FOLDERS]
        whole = [path for folder in folders if regular_file(path := f"{folder}/{_UNIT}")]
        drop_ins = [path for folder in folders for path in sorted(glob(f"{folder}/{_UNIT}.d/*.conf"))]
        return parse_service((HostPath(path), regular_file(path)) for path in whole + drop_ins)

    def is_under_unit(self, process: Process) -> bool:
        return re.search(rf"/{re.escape(_UNIT)}(/|$)", self._text(f"/proc/{process.pid}/cgroup"), re.M) is not None

    def processes(self, host: Host) -> tuple[Process, ...]:
        """The master of this configuration, then the daemons that it started; nothing if it is not running."""
        master = next(self._masters(host), None)
        if master is None:
            return ()
        found = {"MASTER": master}
        pids = sorted(int(os.path.basename(path)) for path in glob(f"{self.root}/proc/[0-9]*"))
        for pid in pids:
            name, parent = self._status(pid, "Name"), self._status(pid, "PPid")
            is_second = re.search("\0-local-name\0", self._text(f"/proc/{pid}/cmdline")) if name in _PROGRAMS else None
            if name in _PROGRAMS and parent == str(master) and not is_second:
                found.setdefault(_PROGRAMS[name], pid)
        return tuple(filter(None, (self._process(subsystem, pid) for subsystem, pid in found.items())))

    def _masters(self, host: Host) -> Iterator[int]:
        """A master holds a lock on a file that its configuration names (master.cpp: main_pre_command_sock_init).

        Any user can see who holds it, where a process's environment is hidden.
        """
        lock = host.master.value("MASTER_INSTANCE_LOCK").text or f"{host.master.value('LOCK').text}/InstanceLock"
        with suppress(OSError, ValueError):
            status = os.stat(lock)
            device = f"{os.major(status.st_dev):02x}:{os.minor(status.st_dev):02x}"
            holders = re.findall(
                rf"^\d+: \w+ +\w+ +WRITE +(\d+) (\S+):{status.st_ino} ", self._text("/proc/locks"), re.M
            )
            for pid, locked in holders:
                # overlayfs and btrfs, whose major number is 0, give stat another device than they give the lock.
                if (locked == device or device.startswith("00:")) and self._status(int(pid), "Name") == "condor_master":
                    yield int(pid)

    def _status(self, pid: int, key: str) -> str:
        found = re.search(rf"^{key}:\s*(\S+)", self._text(f"/proc/{pid}/status"), re.M)
        return found[1] if found else ""

    def _process(self, subsystem: str, pid: int) -> Process | None:
        limits = re.search(r"^Max open files +(\d+) +(\d+)", self._text(f"/proc/{pid}/limits"), re.M)
        if limits is None:  # it ended meanwhile
            return None
        return Process(subsystem, pid, int(limits[1]), int(limits[2]), self._status(pid, "Uid") == "0")
