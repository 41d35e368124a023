"""The daemons that a collector knows, and which of them to ask."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from condor_lint.pool import Ad

MOST_STARTDS = 50

_IDENTITY = ["Name", "Machine", "MyAddress", "CondorVersion"]
_POLICY = ["Start", "Rank", "MaxJobRetirementTime", "MachineMaxVacateTime", "PartitionableSlot", "UidDomain"]
_HARDWARE = ["CondorPlatform", "OpSysAndVer", "Arch", "TotalCpus", "TotalGPUs", "TotalMemory"]
# In the order in which a machine's daemons are asked: the first stands for its shadows, starters and tools.
AD_TYPES = {
    "Schedd": ("true", _IDENTITY),
    "Startd": ("DynamicSlot =!= true && Offline =!= true", _IDENTITY + _POLICY + _HARDWARE),
    "Collector": ("true", _IDENTITY),
    "Negotiator": ("true", _IDENTITY),
    "Master": ("true", _IDENTITY),
}


def on_loopback(ad: Ad) -> bool:
    """Whether no other host can call it. Through CCB a daemon calls back, whatever its address."""
    primary, _, options = ad.address.strip("<>").partition("?")
    listed = re.search(r"(?:^|&)addrs=([^&]*)", options)
    others = [each.rpartition("-")[0].replace("-", ":") for each in listed[1].split("+")] if listed else []
    return "CCBID=" not in options and all(map(is_loopback, [primary.rpartition(":")[0], *others]))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower().partition(".")[0] == "localhost"


def daemons_in(answer: Mapping[str, Sequence[Mapping[str, str]]]) -> Iterator[Ad]:
    """A startd sends an ad for each slot."""
    for ad_type in AD_TYPES:
        slots: dict[tuple[str, str], list[Mapping[str, str]]] = {}
        for ad in answer.get(ad_type, ()):
            if machine := ad.get("Machine") or ad.get("Name"):
                slots.setdefault((machine, ad.get("MyAddress", "")), []).append(ad)
        for (machine, address), ads in sorted(slots.items()):
            name, version = ads[0].get("Name", machine), ads[0].get("CondorVersion", "")
            if ad_type == "Startd":
                likeness = (version, frozenset(map(_likeness, ads)))
                yield Ad("STARTD", re.sub(r"^\w+@", "", name), machine, address, version, likeness)
            else:
                yield Ad(ad_type.upper(), name, machine, address, version)


def _likeness(slot: Mapping[str, str]) -> Hashable:
    """Equal machines report memory that differs by a few MB."""
    memory = slot.get("TotalMemory", "")
    size = round(int(memory) / 1024) if memory.isdecimal() else memory
    return size, *(slot.get(name) for name in _POLICY + _HARDWARE if name != "TotalMemory")


def stranded(ads: Sequence[Ad], collector_host: str) -> list[Ad]:
    """The daemons that advertise loopback, unless the whole pool lives on one host's."""
    found = [ad for ad in ads if on_loopback(ad)]
    one_host = is_loopback(collector_host) or len({ad.machine for ad in ads}) == 1
    return [] if one_host and len(found) == len(ads) else found


def alike(startds: Iterable[Ad]) -> list[list[Ad]]:
    """The classes of startds that their ads do not tell apart, the largest first."""
    classes: dict[Hashable, list[Ad]] = {}
    for ad in startds:
        classes.setdefault(ad.likeness, []).append(ad)
    return sorted(classes.values(), key=len, reverse=True)


def by_host(ads: Sequence[Ad]) -> list[list[Ad]]:
    """A machine's daemons are one host, unless it runs two of a kind or two versions: those may read other files."""
    machines: dict[tuple[str, str], list[Ad]] = {}
    for ad in ads:
        machines.setdefault((ad.machine, ad.version), []).append(ad)
    hosts = []
    for daemons in machines.values():
        kinds: dict[str, list[Ad]] = {}
        for ad in sorted(daemons, key=lambda ad: ([*map(str.upper, AD_TYPES)].index(ad.subsystem), "@" in ad.name)):
            kinds.setdefault(ad.subsystem, []).append(ad)
        hosts.append([same[0] for same in kinds.values() if same[0].role or len(same) == 1])
        hosts += ([ad] for same in kinds.values() for ad in same[1:])
    return [host for host in hosts if any(ad.role for ad in host)]
