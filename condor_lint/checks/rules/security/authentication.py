"""Two ends of a connection that cannot agree on its security, and one end that cannot agree with itself."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.checks.lines import require_everything_seen
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import check_host
from condor_lint.checks.rules.security.connections import Call, check_calls
from condor_lint.findings import Location, Severity
from condor_lint.model import security
from condor_lint.model.security import Feature, Level, Policy, Requirement
from condor_lint.pool import Extent, Host, Setting
from condor_lint.pool.readers import subsystems_of

_EVERY_DAEMON = (Level.CLIENT, Level.READ, Level.WRITE, Level.DAEMON, Level.ADMINISTRATOR)
_LEVELS_SERVED = {
    "MASTER": (Level.CLIENT, Level.DAEMON, Level.ADMINISTRATOR),
    "STARTD": _EVERY_DAEMON,
    "NEGOTIATOR": _EVERY_DAEMON,
    "SCHEDD": (*_EVERY_DAEMON, Level.NEGOTIATOR),
    "COLLECTOR": (*_EVERY_DAEMON, Level.NEGOTIATOR, *security.ADVERTISING),
}


@check_host("contradictory-security")
def contradictory_security(host: Host) -> Iterator[Problem]:
    for subsystem in subsystems_of(host):
        for level in _LEVELS_SERVED.get(subsystem, ()):
            contradiction = security.policy(host.daemon(subsystem), level).contradiction
            if contradiction:
                never, required = contradiction
                yield Problem(
                    f"every connection under {never.name} fails: it forbids what a REQUIRED feature depends on",
                    at(never, "forbids it"),
                    at(required, "depends on it"),
                    remedy=f"{never.name} = OPTIONAL",
                    severity=Severity.WARNING if host.extent is Extent.FRAGMENT else None,
                )


def _policies(call: Call) -> tuple[Policy, Policy] | None:
    """None if an end contradicts itself, which is a finding of its own."""
    ends = security.policy(call.caller, Level.CLIENT), security.policy(call.server, call.route.level)
    return None if any(end.contradiction for end in ends) else ends


def _clash(caller: Policy, server: Policy) -> tuple[Feature, Setting[Requirement], Setting[Requirement]] | None:
    """A server that never negotiates still answers a caller that does; the reverse fails."""
    for feature in Feature:
        if feature is Feature.NEGOTIATION and caller.of(feature).value is not Requirement.NEVER:
            continue
        never, required = sorted((caller.of(feature), server.of(feature)), key=lambda setting: setting.value)
        if never.value is Requirement.NEVER and required.value is Requirement.REQUIRED:
            return feature, never, required
    return None


@check_calls("required-against-never")
def required_against_never(call: Call) -> Iterator[Problem]:
    ends = _policies(call)
    clash = _clash(*ends) if ends else None
    if clash:
        feature, never, required = clash
        yield Problem(
            f"{call.route.loss}: one end requires {feature.value.lower()}, and the other forbids it",
            at(never, "forbids it"),
            at(required, "requires it"),
            remedy=f"{never.name} = OPTIONAL",
            severity=None if call.certain else Severity.WARNING,
        )


@check_calls("no-common-authentication")
def no_common_authentication(call: Call) -> Iterator[Problem]:
    offered, accepted = security.methods(call.caller, Level.CLIENT), security.methods(call.server, call.route.level)
    ours, theirs = _usable(offered), _usable(accepted)
    if ours is None or theirs is None:
        return
    common = ours & theirs
    if common - {"FS"}:
        return
    if common and any(end.value("FS_LOCAL_DIR").assignment for end in (call.caller, call.server)):
        return
    ends = _policies(call)
    if ends is None or _clash(*ends):
        return
    demand = _demand_for_authentication(call, ends)
    wish = None if common else _wish_for_authentication(ends)
    reason = demand or wish
    if reason is None:
        return
    for each in (offered, accepted):
        if not each.from_site:
            require_everything_seen(each.daemon.host, f"whether {each.name} is set")
    lists = sorted(((offered, "offers"), (accepted, "accepts")), key=lambda pair: len(pair[0].value))
    yield Problem(
        f"{call.route.loss if demand else 'authentication between hosts always fails'}: "
        + (
            "the only authentication method in common is FS, which works within one host"
            if common
            else "the two ends have no authentication method in common"
        ),
        *(at(each, f"{verb} {_described(each)}") for each, verb in lists),
        reason,
        remedy="list one method on both hosts that works over the network, such as IDTOKENS",
        severity=None if call.certain and demand and not common else Severity.WARNING,
    )


def _ignored(methods: Setting[tuple[str, ...]]) -> list[str]:
    return [word for word in methods.value if not security.method_of(word, methods.daemon.host.version)]


def _usable(methods: Setting[tuple[str, ...]]) -> set[str] | None:
    """None where unknown-authentication-method says it all: no method is left, or mending a word may mend this.

    A method that this version lacks cannot be mended, unless the version is only assumed.
    """
    host, ignored = methods.daemon.host, _ignored(methods)
    usable = {method for word in methods.value if (method := security.method_of(word, host.version))}
    mendable = host.version_assumed or any(word.upper() not in security.METHODS_SINCE for word in ignored)
    return None if ignored and (mendable or not usable) else usable


def _described(methods: Setting[tuple[str, ...]]) -> str:
    ignored = _ignored(methods)
    usable = ", ".join(word for word in methods.value if word not in ignored)
    return usable + (f"; {methods.daemon.host.version} has no {' or '.join(ignored)}" if ignored else "")


def _wish_for_authentication(ends: tuple[Policy, Policy]) -> Location | None:
    weaker, stronger = sorted((end.of(Feature.AUTHENTICATION) for end in ends), key=lambda setting: setting.value)
    tried = stronger.value is Requirement.PREFERRED and weaker.value is not Requirement.NEVER
    return at(stronger, "asks for authentication") if tried else None


def _demand_for_authentication(call: Call, ends: tuple[Policy, Policy]) -> Location | None:
    for end in reversed(ends):
        if end.of(Feature.AUTHENTICATION).value is Requirement.REQUIRED:
            return at(end.of(Feature.AUTHENTICATION), "demands authentication")
    lists = security.authorization(call.server, call.route.level)
    return at(lists.allow[0], "admits authenticated users only") if lists.needs_identity else None
