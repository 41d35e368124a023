"""Booting a three-host pool with given settings, and taking it down again."""

from __future__ import annotations

import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from lab import LabError
from lab.host import Host
from lab.installation import Installation
from lab.network import CENTRAL_ADDRESS, Network, private_network

BOOT_SECONDS = 240


class Interrupted(LabError):
    """The run was told to stop."""


@dataclass(frozen=True)
class LabPool:
    submit: Host
    central: Host
    execute: Host
    network: Network
    stop: threading.Event

    @property
    def collector(self) -> str:
        """The collector's address, which is reachable from `command` only."""
        return CENTRAL_ADDRESS

    def command(self, *arguments: str) -> list[str]:
        """The command line that runs one of this machine's programs inside the pool's network."""
        return self.network.submit.command(*arguments)

    def sleep_until(self, moment: float) -> None:
        """Wait for a reading of `time.monotonic`."""
        if self.stop.wait(max(0.0, moment - time.monotonic())):
            raise Interrupted("interrupted")

    def wait_for(self, what: str, condition: Callable[[], object], seconds: float, every: float = 1) -> None:
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline:
                raise LabError(f"waited {seconds:.0f} s in vain for {what}")
            self.sleep_until(time.monotonic() + every)

    def advertises(self, daemon: str) -> bool:
        with suppress(LabError):  # the collector is not listening yet
            return bool(self.central.run("condor_status", f"-{daemon}", "-af", "Name").strip())
        return False


@contextmanager
def running_pool(
    installation: Installation,
    *,
    submit: Sequence[str] = (),
    central: Sequence[str] = (),
    execute: Sequence[str] = (),
    sysctl: Sequence[str] = (),
    keep_logs: Path | None = None,
    stop: threading.Event | None = None,
) -> Iterator[LabPool]:
    """Yield a pool whose collector knows its schedd and startd. Each role gets its extra configuration lines."""
    installation.scratch.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=installation.scratch)))
        network = stack.enter_context(private_network(sysctl))
        root = installation.root
        pool = LabPool(
            Host(root, folder / "submit", network.submit, "SCHEDD", submit),
            Host(root, folder / "central", network.central, "COLLECTOR NEGOTIATOR", central),
            Host(root, folder / "execute", network.execute, "STARTD", execute),
            network,
            stop or threading.Event(),
        )
        hosts = (pool.central, pool.execute, pool.submit)
        for host in hosts:
            stack.callback(host.crash)
        for host in hosts if keep_logs else ():
            # Copied before the crash, which would otherwise show in the logs as one more outage.
            stack.callback(host.copy_logs, Path(keep_logs or "", host.folder.name))
        pool.central.boot()
        # A daemon whose first update is lost sends the next one minutes later.
        pool.wait_for("the collector", lambda: pool.advertises("collector"), BOOT_SECONDS, every=2)
        pool.execute.boot()
        pool.submit.boot()
        pool.wait_for("the startd", lambda: pool.advertises("startd"), BOOT_SECONDS, every=2)
        pool.wait_for("the schedd", lambda: pool.advertises("schedd"), BOOT_SECONDS, every=2)
        yield pool
