"""Booting a pool with given settings, and taking it down again."""

from __future__ import annotations

import secrets
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from lab import LabError
from lab.host import Host, Membership
from lab.installation import STABLE, Installation
from lab.network import Network, private_network
from lab.trial import setting

BOOT_SECONDS = 240
UPDATE_SECONDS = 300


class Interrupted(LabError):
    """The run was told to stop."""


@dataclass(frozen=True)
class LabPool:
    submit: Host
    central: Host
    """On a head node, the same host as `submit`."""
    execute: Host
    spare: Host
    """A second execute host, which is down until it is booted."""
    network: Network
    stop: threading.Event

    @property
    def collector(self) -> str:
        """The collector's address, which is reachable from `command` only."""
        return (self.network.submit if self.central is self.submit else self.network.central).address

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
    version: str = STABLE.version,
    execute_version: str | None = None,
    head_node: bool = False,
    tokens: bool = False,
    keep_logs: Path | None = None,
    stop: threading.Event | None = None,
) -> Iterator[LabPool]:
    """Yield a pool whose collector knows its schedd and startd. Each role gets its extra configuration lines.

    `version` is one of `lab.installation.VERSIONS`, for every host unless `execute_version` names another.
    A `head_node` is both submit and central, and gets the lines of both.
    With `tokens`, daemons authenticate by IDTOKENS.
    """
    installation.scratch.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=installation.scratch)))
        network = stack.enter_context(private_network(sysctl))
        root, execute_root = installation.root_of(version), installation.root_of(execute_version or version)
        collector = network.submit if head_node else network.central
        shared = Membership(collector.address, secrets.token_hex(32) if tokens else None)
        if head_node:
            daemons = "COLLECTOR NEGOTIATOR SCHEDD"
            submit_host = central_host = Host(root, folder / "submit", collector, shared, daemons, [*central, *submit])
        else:
            submit_host = Host(root, folder / "submit", network.submit, shared, "SCHEDD", submit)
            central_host = Host(root, folder / "central", collector, shared, "COLLECTOR NEGOTIATOR", central)
        pool = LabPool(
            submit_host,
            central_host,
            Host(execute_root, folder / "execute", network.execute, shared, "STARTD", execute),
            Host(execute_root, folder / "spare", network.spare, shared, "STARTD", execute),
            network,
            stop or threading.Event(),
        )
        if _needs_broker(submit, execute):
            network.execute.refuse_connections()
        hosts = (pool.central, pool.execute, pool.submit)
        stack.callback(pool.spare.crash)
        for host in hosts:
            stack.callback(host.crash)
        for host in hosts if keep_logs else ():
            # Copied before the crash, which would otherwise show in the logs as one more outage.
            stack.callback(host.copy_logs, Path(keep_logs or "", host.folder.name))
        pool.central.boot()
        # A daemon whose first update is lost sends the next one minutes later.
        pool.wait_for("the collector", lambda: pool.advertises("collector"), BOOT_SECONDS, every=2)
        pool.execute.boot()
        if not head_node:
            pool.submit.boot()
        # Now and then the first update of 23.9.6 lacks the startd's own ad, which then comes with the next.
        pool.wait_for("the startd", lambda: pool.advertises("startd"), BOOT_SECONDS + UPDATE_SECONDS, every=2)
        pool.wait_for("the schedd", lambda: pool.advertises("schedd"), BOOT_SECONDS, every=2)
        yield pool


def _needs_broker(submit: Sequence[str], execute: Sequence[str]) -> bool:
    """Whether the execute host is set up as behind a firewall: it alone uses CCB, on a network of its own.

    Where both ends use CCB, versions without a relay connect directly, so no job would start through a firewall.
    """
    network = setting(execute, "PRIVATE_NETWORK_NAME")
    same_network = network is not None and network == setting(submit, "PRIVATE_NETWORK_NAME")
    return bool(setting(execute, "CCB_ADDRESS")) and not setting(submit, "CCB_ADDRESS") and not same_network
