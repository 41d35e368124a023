"""The connections between hosts without which no job runs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from condor_lint.checks.registry import Results, check_roles
from condor_lint.model.collectors import Bond, bond
from condor_lint.model.security import Level, use_match_session
from condor_lint.pool import ROLE_OF_DAEMON, Daemon, Extent, Host, Role


@dataclass(frozen=True)
class Route:
    caller: str
    server: str
    level: Level  # at which the server registers the command
    loss: str


ROUTES = (
    Route("STARTD", "COLLECTOR", Level.ADVERTISE_STARTD, "other hosts cannot join the pool"),
    Route("SCHEDD", "COLLECTOR", Level.ADVERTISE_SCHEDD, "other hosts cannot join the pool"),
    Route("NEGOTIATOR", "SCHEDD", Level.NEGOTIATOR, "the negotiator cannot match the schedd's jobs"),
    Route("SCHEDD", "STARTD", Level.DAEMON, "the schedd cannot claim slots"),
)


@dataclass(frozen=True)
class Call:
    route: Route
    caller: Daemon
    server: Daemon
    certain: bool  # both hosts name the same collector


CallCheck = Callable[[Call], Results]


def check_calls(rule_id: str) -> Callable[[CallCheck], CallCheck]:
    """Called for every route between two real hosts on which security is negotiated."""

    def register(check: CallCheck) -> CallCheck:
        for route in ROUTES:
            roles = ROLE_OF_DAEMON[route.caller], ROLE_OF_DAEMON[route.server]
            check_roles(rule_id, *roles)(partial(_on_route, check, route))
        return check

    return register


def _on_route(check: CallCheck, route: Route, calling: Host, serving: Host) -> Results:
    if Extent.DEFAULTS in (calling.extent, serving.extent) or not _on_two_hosts(calling, serving, route):
        return
    caller, server = calling.daemon(route.caller), serving.daemon(route.server)
    tie = bond(calling, serving)
    if tie is not Bond.APART and not use_match_session(caller, server):
        yield from check(Call(route, caller, server, tie is Bond.SAME_POOL))


def _on_two_hosts(calling: Host, serving: Host, route: Route) -> bool:
    """The daemons of one master trust each other through its family session."""
    if route.server == "COLLECTOR":
        return Role.CENTRAL not in calling.roles
    return calling.roles != serving.roles
