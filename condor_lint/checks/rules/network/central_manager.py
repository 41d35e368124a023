"""Hosts of one pool that name different central managers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from condor_lint.checks.context import Run
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import check_whole_pool
from condor_lint.findings import Location, Severity
from condor_lint.model.collectors import Collector, collectors_of, parse_collectors, reporter
from condor_lint.pool import Extent, Host, Pool, Role
from condor_lint.spelling import edit_distance


@dataclass(frozen=True)
class _Camp:
    """The hosts that give the same list of collectors."""

    collectors: tuple[Collector, ...]
    hosts: tuple[Host, ...]

    @property
    def roles(self) -> frozenset[Role]:
        return frozenset().union(*(host.roles for host in self.hosts))

    @property
    def names(self) -> str:
        return ", ".join(dict.fromkeys(each.name or "" for each in self.collectors))

    def verdicts(self, collectors: tuple[Collector, ...]) -> set[bool | None]:
        return {ours.same_host(theirs) for ours in self.collectors for theirs in collectors}


@check_whole_pool("central-manager-mismatch")
def central_manager_mismatch(run: Run) -> Iterator[Problem]:
    for group in run.pool.groups():
        camps = _camps(group)
        allies = {
            camp: [host for other in camps if True in camp.verdicts(other.collectors) for host in other.hosts]
            for camp in camps
        }
        sides = {camp: _Camp(camp.collectors, tuple(hosts)) for camp, hosts in allies.items()}
        if len(camps) > 1:
            leader = max(sides.values(), key=_weight)
            for camp in camps:
                # Hosts that follow a central manager of their own are another pool.
                own_pool = Role.CENTRAL in sides[camp].roles and Role.CENTRAL in leader.roles
                if camp.verdicts(leader.collectors) == {False} and not own_pool:
                    yield from _odd_one_out(camp, leader)


def _weight(side: _Camp) -> tuple[int, bool, int]:
    return len({host.roles for host in side.hosts}), Role.CENTRAL in side.roles, len(side.hosts)


def _camps(group: Pool) -> list[_Camp]:
    hosts: dict[tuple[Collector, ...], list[Host]] = {}
    for host in group.seen:
        if host.roles and host.extent is not Extent.FRAGMENT:
            collectors = tuple(Collector(each.name) for each in collectors_of(host))
            if collectors and all(each.name and not each.is_loopback for each in collectors):
                hosts.setdefault(collectors, []).append(host)
    return [_Camp(collectors, tuple(members)) for collectors, members in hosts.items()]


def _odd_one_out(camp: _Camp, leader: _Camp) -> Iterator[Problem]:
    pairs = [(ours, theirs) for ours in camp.collectors for theirs in leader.collectors]
    slip = any(_is_slip(*pair) for pair in pairs)
    outvoted = Role.CENTRAL in leader.roles and _weight(leader)[0] > 1 and all(_are_neighbours(*pair) for pair in pairs)
    for host in camp.hosts:
        flocks_to = parse_collectors(host.daemon("SCHEDD").value("FLOCK_TO").sketch)
        if Role.SUBMIT in host.roles and True in leader.verdicts(flocks_to):
            continue
        yield Problem(
            f"the host looks for the central manager at {camp.names}, and the rest of the pool at {leader.names}",
            _naming_line(host, "the odd one out"),
            _naming_line(leader.hosts[0], "the rest of the pool"),
            detail="" if slip else "That is harmless if both lead to one machine, or if these are two pools.",
            remedy=f"name {leader.names}, or give the host a group of its own in condor-lint.toml",
            severity=None if slip or outvoted else Severity.NOTE,
            hosts=(host,),
        )


def _naming_line(host: Host, label: str) -> Location:
    daemon = host.daemon(reporter(host))
    value = daemon.value("COLLECTOR_HOST")
    through = next((each.target for each in value.references if each.name == "CONDOR_HOST" and each.target), None)
    return at(through or value.assignment or value.origin, label)


def _is_slip(ours: Collector, theirs: Collector) -> bool:
    """One word is misspelt. Numbers and short words, as in cm1 and cm2 or cm and ce, tell real hosts apart."""
    first, second = (re.findall(r"[a-z]+|[0-9]+", each.name or "") for each in (ours, theirs))
    if ours.is_address or len(first) != len(second):
        return False
    differing = [(one, other) for one, other in zip(first, second) if one != other]
    if len(differing) != 1 or not "".join(differing[0]).isalpha():
        return False
    one, other = differing[0]
    lettered = len(one) == len(other) and one[:-1] == other[:-1] and {one[-1], other[-1]} <= set("abcd")
    long_enough = max(len(one), len(other)) >= 4 or sorted(one) == sorted(other)
    return long_enough and not lettered and edit_distance(one, other, 1) == 1


def _are_neighbours(ours: Collector, theirs: Collector) -> bool:
    """Two names in one domain. Two domains or two addresses are often two interfaces of one machine."""
    domains = {(each.name or "").partition(".")[2] for each in (ours, theirs)}
    return not ours.is_address and len(domains) == 1
