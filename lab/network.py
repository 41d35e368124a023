"""Three network namespaces on one bridge, with no route to anything else."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from lab.commands import Holder, output_of

SUBMIT_ADDRESS = "10.77.0.1"
EXECUTE_ADDRESS = "10.77.0.2"
CENTRAL_ADDRESS = "10.77.0.3"

_DROP_PEER = """
table inet partition {
    chain input {
        type filter hook input priority 0;
        ip saddr PEER drop
    }
}
"""


@dataclass(frozen=True)
class Namespace:
    """The network stack of one host."""

    pid: int
    address: str

    def command(self, *arguments: str) -> list[str]:
        """The command line that runs one of this machine's programs in the namespace."""
        return ["nsenter", f"--net=/proc/{self.pid}/ns/net", "--", *arguments]

    def ip(self, *lines: str) -> None:
        output_of(self.command("ip", "-batch", "-"), stdin="".join(f"{line}\n" for line in lines))

    def sysctl(self, setting: str) -> None:
        if not setting.startswith("net."):
            raise ValueError(f"{setting} does not belong to a network namespace")
        output_of(self.command("sysctl", "--write", setting))

    def connections_to(self, address: str) -> dict[str, float]:
        """Seconds since each established connection to `address` last received data, by its two ends."""
        listing = output_of(self.command("ss", "-HOtni", "state", "established", "dst", address))
        ages = {}
        for line in listing.splitlines():
            milliseconds = re.search(r"lastrcv:(\d+)", line)
            ages[" ".join(line.split()[2:4])] = int(milliseconds[1]) / 1000 if milliseconds else 0.0
        return ages


@dataclass(frozen=True)
class Network:
    submit: Namespace
    central: Namespace
    execute: Namespace

    def cut(self) -> None:
        """Drop every packet between submit and execute."""
        # Dropping on arrival, not on departure, keeps the sender's kernel from learning of the loss.
        for here, peer in ((self.submit, self.execute), (self.execute, self.submit)):
            output_of(here.command("nft", "-f", "-"), stdin=_DROP_PEER.replace("PEER", peer.address))

    def heal(self) -> None:
        for here in (self.submit, self.execute):
            output_of(here.command("nft", "delete", "table", "inet", "partition"))


@contextmanager
def private_network(sysctl: Sequence[str] = ()) -> Iterator[Network]:
    with ExitStack() as stack:
        submit, central, execute = (
            Namespace(stack.enter_context(closing(Holder(["unshare", "--net"]))).pid, address)
            for address in (SUBMIT_ADDRESS, CENTRAL_ADDRESS, EXECUTE_ADDRESS)
        )
        central.ip("link add eth0 type bridge")
        for port, far in (("submit", submit), ("execute", execute)):
            central.ip(f"link add {port} type veth peer name eth0 netns {far.pid}", f"link set {port} master eth0 up")
        for namespace in (submit, central, execute):
            namespace.ip(f"address add {namespace.address}/24 dev eth0", "link set lo up", "link set eth0 up")
            for setting in sysctl:
                namespace.sysctl(setting)
        yield Network(submit, central, execute)
