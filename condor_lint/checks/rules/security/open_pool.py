"""Rights that anyone who can reach the port has."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from condor_lint.checks.lines import by_site
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import check_host
from condor_lint.findings import Severity
from condor_lint.language.lists import list_items
from condor_lint.language.records import State
from condor_lint.model import security
from condor_lint.model.addresses import is_loopback_interface
from condor_lint.model.security import Feature, Level, Requirement
from condor_lint.pool import Daemon, Host, Setting
from condor_lint.pool.readers import subsystems_of
from condor_lint.wording import listed


class _Right(NamedTuple):
    level: Level
    subsystem: str
    deed: str
    needs_a_name: bool = False  # the daemon insists on an identity for it, which CLAIMTOBE lets the caller choose


_RIGHTS = (
    _Right(Level.ADMINISTRATOR, "MASTER", "shut the daemons down"),
    _Right(Level.CONFIG, "MASTER", "change the settable knobs"),
    _Right(Level.WRITE, "SCHEDD", "submit and remove jobs as any user", needs_a_name=True),
    _Right(Level.ADVERTISE_STARTD, "COLLECTOR", "join a machine to the pool and receive users' jobs"),
    _Right(Level.DAEMON, "STARTD", "send the startd a daemon's commands"),
    _Right(Level.WRITE, "MASTER", "send any command that needs only WRITE access"),
)
_ANYONE = re.compile(r"\*(@\*)?(/\*)?|(\*(@\*)?/)?(0\.0\.0\.0|::)/0")
_ANY_HOST = re.compile(r"[^/]*@[^/]*(/\*)?")

# The name of a caller who gave no identity (sock.cpp), or no SSL certificate (condor_auth_ssl.cpp).
_STRANGERS = re.compile(r"(?i)(unauthenticated@(unmapped|\*)|\*@unmapped)(/\*)?")
_SSL_WITHOUT_CERTIFICATE_SINCE = (8, 9, 2)

_UNLESS_PACKAGED = "If a packaged file that was not seen requires authentication, they get in only where SSL is set up."


class _Opening(NamedTuple):
    right: _Right
    allow: Setting[str]
    unproven: Setting[Any]  # the knob through which a caller need not prove who they are
    unless_packaged: bool = False  # a packaged file that was not seen may require authentication


@check_host("pool-open-to-anyone")
def pool_open_to_anyone(host: Host) -> Iterator[Problem]:
    if not any("ALLOW_" in name for name in host.master.configuration.names) and not host.expanded:
        return
    present = {"MASTER", *subsystems_of(host)}
    openings = [
        found
        for right in _RIGHTS
        if right.subsystem in present and (found := _opening(host.daemon(right.subsystem), right))
    ]
    if len(openings) > 1 and openings[-1].right is _RIGHTS[-1]:
        openings.pop()  # the others say more
    # The interface is read last: it differs from host to host, and hosts that are not open can share one result.
    if not openings or (interface := host.master.value("NETWORK_INTERFACE")).state is State.UNKNOWN:
        return
    loopback = is_loopback_interface(interface)
    if loopback and not host.master.boolean("BIND_ALL_INTERFACES", True).value:
        return
    caveat = _UNLESS_PACKAGED if all(each.unless_packaged for each in openings) else ""
    places = [at(each.allow, "admits any host") for each in openings]
    places += (at(each.unproven, "so a caller need not prove who they are") for each in openings)
    yield Problem(
        f"anyone who can reach this host's port can {listed(each.right.deed for each in openings)}",
        *{(place.file, place.line, place.knob): place for place in places}.values(),
        detail="The host advertises loopback, but listens on every interface." if loopback else caveat,
        remedy="BIND_ALL_INTERFACES = false"
        if loopback
        else "require authentication by IDTOKENS, SSL or Kerberos, and name the identities in the ALLOW_ lists",
        severity=Severity.NOTE if loopback else None,
    )


def _opening(daemon: Daemon, right: _Right) -> _Opening | None:
    lists = security.authorization(daemon, right.level)
    wide = [each for each in lists.allow if any(map(_is_for_any_host, list_items(each.value)))]
    if not wide or lists.denial_of_all:
        return None
    if right.level is Level.CONFIG and not any(
        daemon.boolean(f"ENABLE_{kind}_CONFIG", False).value for kind in ("RUNTIME", "PERSISTENT")
    ):
        return None
    asked, methods = security.stated(daemon, right.level, Feature.AUTHENTICATION), security.methods(daemon, right.level)
    words = {word.upper() for word in methods.value}
    if asked.value is not Requirement.NEVER and "CLAIMTOBE" in words:
        return _Opening(right, wide[0], methods)
    if not (right.needs_a_name or lists.deny) and (opening := _granted_to_strangers(daemon, right, wide)):
        return opening
    everyone = next((each for each in wide if any(map(_ANYONE.fullmatch, list_items(each.value)))), None)
    if everyone is None or right.needs_a_name or lists.deny:
        return None
    if asked.value is not Requirement.NEVER and "ANONYMOUS" in words and by_site(methods.source.assignment):
        return _Opening(right, everyone, methods)
    if _requires_authentication(daemon, right.level):
        return None
    if by_site(asked.source.assignment):
        return _Opening(right, everyone, asked)
    # Without negotiation there is no authentication (SecMan::ReconcileSecurityDependency).
    negotiation = security.stated(daemon, right.level, Feature.NEGOTIATION)
    if negotiation.value is Requirement.NEVER and by_site(negotiation.source.assignment):
        return _Opening(right, everyone, negotiation)
    return _Opening(right, everyone, asked) if _trusts_hosts_alone(daemon.host) else None


def _granted_to_strangers(daemon: Daemon, right: _Right, wide: list[Setting[str]]) -> _Opening | None:
    grant = next((each for each in wide if any(map(_STRANGERS.fullmatch, list_items(each.value)))), None)
    if grant is None:
        return None
    if not _requires_authentication(daemon, right.level):
        asked = security.stated(daemon, right.level, Feature.AUTHENTICATION)
        return _Opening(right, grant, asked, not asked.assignment and security.may_have_packaged_security(daemon.host))
    # SSL is among the default methods too, but works only on a host that was given a certificate.
    methods = security.methods(daemon, right.level)
    takes_ssl = by_site(methods.source.assignment) and "SSL" in map(str.upper, methods.value)
    if not takes_ssl or daemon.host.version < _SSL_WITHOUT_CERTIFICATE_SINCE:
        return None
    needs_certificate = daemon.boolean("AUTH_SSL_REQUIRE_CLIENT_CERTIFICATE", False).value
    return None if needs_certificate else _Opening(right, grant, methods)


def _requires_authentication(daemon: Daemon, level: Level) -> bool:
    """Required encryption or integrity brings authentication with it."""
    features = (Feature.AUTHENTICATION, Feature.ENCRYPTION, Feature.INTEGRITY)
    return any(security.stated(daemon, level, each).value is Requirement.REQUIRED for each in features)


def _trusts_hosts_alone(host: Host) -> bool:
    """`use SECURITY : host_based` leaves authentication optional, unless a packaged file requires it."""
    templates = (each.origin.use_template or "" for each in host.master.configuration.assignments_to("ALLOW_READ"))
    return any("HOST_BASED" in each.upper() for each in templates) and not security.may_have_packaged_security(host)


def _is_for_any_host(entry: str) -> bool:
    return bool(_ANYONE.fullmatch(entry) or _ANY_HOST.fullmatch(entry))
