"""Network namespaces on one bridge, with no route to anything else."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from lab.commands import Holder, output_of

SUBMIT_ADDRESS = "10.77.0.1"
EXECUTE_ADDRESS = "10.77.0.2"
CENTRAL_ADDRESS = "10.77.0.3"
SPARE_ADDRESS = "10.77.0.4"

_DROP_PEER = """
table inet partition {
    chain input {
        type filter hook input priority 0;
        ip saddr { PEERS } drop
    }
}
"""
_REFUSE_CONNECTIONS = """
table inet firewall {
    chain input {
        type filter hook input priority 0;
        iifname eth0 tcp flags & (syn | ack) == syn drop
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

    def refuse_connections(self) -> None:
        """Let this host connect to others, and none to it, as behind NAT."""
        output_of(self.command("nft", "-f", "-"), stdin=_REFUSE_CONNECTIONS)


@dataclass(frozen=True)
class Network:
    submit: Namespace
    central: Namespace
    execute: Namespace
    spare: Namespace

    @property
    def all(self) -> tuple[Namespace, ...]:
        return self.submit, self.central, self.execute, self.spare

    def cut(self, isolated: Namespace | None = None) -> None:
        """Drop every packet between one host, by default execute, and the others."""
        isolated = isolated or self.execute
        others = [each for each in self.all if each != isolated]
        # Dropping on arrival, not on departure, keeps the sender's kernel from learning of the loss.
        for here in self.all:
            peers = ", ".join(peer.address for peer in (others if here == isolated else [isolated]))
            output_of(here.command("nft", "-f", "-"), stdin=_DROP_PEER.replace("PEERS", peers))

    def heal(self) -> None:
        for here in self.all:
            output_of(here.command("nft", "delete", "table", "inet", "partition"))


@contextmanager
def private_network(sysctl: Sequence[str] = ()) -> Iterator[Network]:
    with ExitStack() as stack:
        network = Network(
            *(
                Namespace(stack.enter_context(closing(Holder(["unshare", "--net"]))).pid, address)
                for address in (SUBMIT_ADDRESS, CENTRAL_ADDRESS, EXECUTE_ADDRESS, SPARE_ADDRESS)
            )
        )
        network.central.ip("link add eth0 type bridge")
        for port, far in (("submit", network.submit), ("execute", network.execute), ("spare", network.spare)):
            network.central.ip(
                f"link add {port} type veth peer name eth0 netns {far.pid}", f"link set {port} master eth0 up"
            )
        for namespace in network.all:
            namespace.ip(f"address add {namespace.address}/24 dev eth0", "link set lo up", "link set eth0 up")
            for setting in sysctl:
                namespace.sysctl(setting)
        yield network
