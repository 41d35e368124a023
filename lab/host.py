"""One host of a lab pool: a condor_master in PID and mount namespaces of its own."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lab import LabError
from lab.commands import Holder, output_of
from lab.network import Namespace

# Nothing here touches a timer that an outage depends on.
_CONFIGURATION = """\
RELEASE_DIR = /usr
LIBEXEC = /usr/libexec/condor
LOCAL_DIR = /srv
LOCAL_CONFIG_FILE =
LOCAL_CONFIG_DIR =
DAEMON_LIST = MASTER {daemons}
CONDOR_HOST = {central}
NETWORK_INTERFACE = {address}
NO_DNS = true
DEFAULT_DOMAIN_NAME = lab.test
UID_DOMAIN = lab.test
ENABLE_IPV6 = false
{security}
# These four would reach beyond the namespaces, into the real machine.
ENABLE_KERNEL_TUNING = false
BASE_CGROUP =
MOUNT_UNDER_SCRATCH =
DISCARD_SESSION_KEYRING_ON_STARTUP = false
RUNBENCHMARKS = false
NEGOTIATOR_CYCLE_DELAY = 2
NUM_CPUS = 1
"""
_TRUST_THE_NETWORK = """\
SEC_DEFAULT_AUTHENTICATION_METHODS = CLAIMTOBE
ALLOW_READ = *
ALLOW_WRITE = */10.77.0.*
ALLOW_DAEMON = */10.77.0.*
ALLOW_NEGOTIATOR = */10.77.0.*
ALLOW_ADMINISTRATOR = */10.77.0.*
ALLOW_CONFIG = */10.77.0.*"""
_TOKENS = """\
use security : get_htcondor_idtokens
SEC_PASSWORD_DIRECTORY = /srv/keys
SEC_TOKEN_POOL_SIGNING_KEY_FILE = /srv/keys/POOL
SEC_TOKEN_SYSTEM_DIRECTORY = /srv/tokens
ALLOW_WRITE = */10.77.0.*"""

_MOUNTS = """
root=$1 state=$2
shift 2
mount --rbind /dev "$root/dev" && mount -t proc proc "$root/proc" && mount --bind "$state" "$root/srv" &&
mount -t tmpfs tmpfs "$root/tmp" && mount -t tmpfs tmpfs "$root/run" && exec chroot "$root" "$@"
"""

_ENVIRONMENT = ("env", "-i", "PATH=/usr/sbin:/usr/bin", "CONDOR_CONFIG=/srv/condor_config")
_NOBODY = "65534"


@dataclass(frozen=True)
class Membership:
    """What all hosts of a pool have in common."""

    collector: str
    signing_key: str | None = None
    """The key of a pool that uses tokens."""


class Host:
    """`folder` is the host's disk, which it sees as /srv and which outlives a crash."""

    def __init__(
        self, root: Path, folder: Path, namespace: Namespace, pool: Membership, daemons: str, settings: Sequence[str]
    ):
        self._pool = pool
        self.folder = folder
        self._root = root
        self._namespace = namespace
        self._holder: Holder | None = None
        self._init = 0
        for name in ("log", "spool", "execute", "job"):
            (folder / name).mkdir(parents=True)
        (folder / "job").chmod(0o777)
        base = _CONFIGURATION.format(
            daemons=daemons,
            central=pool.collector,
            address=namespace.address,
            security=_TOKENS if pool.signing_key else _TRUST_THE_NETWORK,
        )
        (folder / "condor_config").write_text(base + "".join(f"{line}\n" for line in settings))

    def boot(self) -> None:
        private = self._namespace.command("unshare", "--mount", "--pid", "--fork", "--kill-child")
        self._holder = Holder([*private, "sh", "-c", _MOUNTS, "sh", str(self._root), str(self.folder)])
        self._init = int(output_of(["pgrep", "--parent", str(self._holder.pid)]))
        self.run("chown", "condor:condor", "/srv/log", "/srv/spool", "/srv/execute")
        if self._pool.signing_key and not (self.folder / "keys").exists():
            token = f"condor_token_create -identity condor@{self._pool.collector} >/srv/tokens/condor"
            script = f"umask 077 && mkdir /srv/keys /srv/tokens && cat >/srv/keys/POOL && {token}"
            self.run("sh", "-c", script, stdin=self._pool.signing_key)
        self.start_master()

    def start_master(self) -> None:
        # The raised priority keeps the daemons' timers punctual on a busy machine.
        self.run("sh", "-c", "nice -n -10 condor_master -f </dev/null >>/srv/log/master.out 2>&1 &")

    def crash(self) -> None:
        """Kill every process of the host at once. The kernel closes their sockets."""
        if self._holder:
            self._holder.close()
            self._holder = None

    def run(self, *command: str, as_nobody: bool = False, stdin: str = "", timeout: float = 120) -> str:
        """Run one of the host's own programs, such as condor_q, and return what it printed."""
        if not self._holder:
            raise LabError(f"the {self.folder.name} host is down")
        user = ["--setuid", _NOBODY, "--setgid", _NOBODY] if as_nobody else []
        enter = ["nsenter", "--target", str(self._init), "--net", "--mount", "--pid", "--root", "--wd", *user]
        return output_of([*enter, "--", *_ENVIRONMENT, *command], stdin=stdin, timeout=timeout)

    def processes(self, name: str) -> list[int]:
        """The ids, as the host sees them, of its living processes of that name, oldest first."""
        found = []
        for entry in Path(f"/proc/{self._init}/root/proc").glob("[0-9]*"):
            with suppress(OSError):  # it ended meanwhile
                _, command, state = (entry / "stat").read_text().split()[:3]
                if command == f"({name[:15]})" and state != "Z":
                    found.append(int(entry.name))
        return sorted(found)

    def signal(self, pid: int, name: str) -> None:
        self.run("kill", "-s", name, str(pid))

    def copy_logs(self, destination: Path) -> None:
        destination.mkdir(parents=True, exist_ok=True)
        for source in (self.folder / "condor_config", *self.folder.glob("log/*Log*"), *self.folder.glob("job/*.log")):
            if not source.name.startswith("ProcLog"):
                shutil.copyfile(source, destination / source.name)
