"""Daemons that no ALLOW_ list lets advertise, negotiate or claim."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.checks.lines import by_site, require_everything_seen
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import check_roles
from condor_lint.checks.rules.security.connections import ROUTES, Call, Route, check_calls
from condor_lint.findings import Location, Severity
from condor_lint.model import security
from condor_lint.model.security import Level
from condor_lint.pool import Daemon, Extent, Host, Role, Setting, Unknown

_OF_DAEMONS = (*security.ADVERTISING, Level.DAEMON, Level.NEGOTIATOR)


@check_calls("daemon-not-authorised")
def daemon_not_authorised(call: Call) -> Iterator[Problem]:
    yield from _refusal(call.server, call.route, call.certain)


@check_roles("daemon-not-authorised", Role.CENTRAL)
def collector_admits_nobody(central: Host) -> Iterator[Problem]:
    """A host that is only a central manager exists for others, whether or not they were seen."""
    collector = central.daemon("COLLECTOR")
    if central.roles == {Role.CENTRAL} and all(
        security.authorization(collector, level).admits_no_other_host for level in security.ADVERTISING
    ):
        yield from _refusal(collector, ROUTES[0], certain=False)


def _refusal(server: Daemon, route: Route, certain: bool) -> Iterator[Problem]:
    lists = security.authorization(server, route.level)
    if not lists.admits_no_other_host:
        return
    if lists.denial_of_all:
        yield Problem(
            f"{route.loss}: {lists.denial_of_all.name} refuses everyone",
            at(lists.denial_of_all),
            remedy="delete the line: a denial outranks every ALLOW_ list",
            severity=None if certain else Severity.WARNING,
        )
        return
    knob = "ALLOW_NEGOTIATOR" if route.level is Level.NEGOTIATOR else "ALLOW_DAEMON"
    emptied = _emptied(server, route.level)
    places = [*emptied, *(at(each, "admits this host only") for each in lists.allow if _written_by_site(each))]
    meant_for_others = _opened_to_others(server)
    relied_on_write = knob == "ALLOW_DAEMON" and meant_for_others and meant_for_others.name.startswith("ALLOW_WRITE")
    if meant_for_others:
        places.append(at(meant_for_others, "does not cover this"))
    if not places:
        return
    claim = f"whether {knob} admits other hosts"
    require_everything_seen(server.host, claim)
    replaces_packaged = server.host.extent is Extent.SITE_FILES and (emptied or any(map(_replaces, lists.allow)))
    if not replaces_packaged and security.may_have_packaged_security(server.host):
        raise Unknown(claim, "the packages' security drop-in sets it, and was not seen")
    state = f"{lists.allow[0].name} names no other host" if lists.allow else f"{knob} is not set"
    yield Problem(
        f"{route.loss}: {state}" + (", and from 8.9.0 ALLOW_WRITE does not stand in for it" if relied_on_write else ""),
        *places,
        *(at(each, "admits this host only") for each in lists.allow),
        remedy=f"{lists.allow[0].name if lists.allow else knob} = condor@$(TRUST_DOMAIN), or whatever identities or "
        "hosts the daemons have",
        severity=None if certain and not server.host.version_assumed else Severity.WARNING,
        by_version=not any(map(_written_by_site, lists.allow)),
    )


def _written_by_site(setting: Setting[str]) -> bool:
    return by_site(setting.source.assignment)


def _replaces(allow: Setting[str]) -> bool:
    line = allow.source.assignment
    return line is not None and not line.extends and not line.origin.use_template


def _emptied(server: Daemon, level: Level) -> list[Location]:
    """A line that clears the list, and so also whatever the packages put in it."""
    own = Level.DAEMON if level in security.ADVERTISING else level
    line = server.value(f"ALLOW_{own.value}").assignment
    return [at(line, "is empty")] if line and not line.written.strip() else []


def _opened_to_others(server: Daemon) -> Setting[str] | None:
    """The site's line that shows that other hosts are expected. Without one the host is as it was installed."""
    for name in (f"ALLOW_WRITE_{server.subsystem}", "ALLOW_WRITE", *(f"ALLOW_{level.value}" for level in _OF_DAEMONS)):
        value = server.value(name)
        allow = Setting(value.sketch, value, server)
        if allow.value and _written_by_site(allow) and not security.names_own_host(allow):
            return allow
    return None
