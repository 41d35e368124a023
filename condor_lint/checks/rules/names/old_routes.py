"""Job router routes in the ClassAd syntax that JOB_ROUTER_ROUTE_<name> replaced (JobRouter.cpp: config)."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.catalog import Version
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import check_host
from condor_lint.findings import Severity
from condor_lint.model.job.transforms import OLD_ROUTES, ROUTER_ENTRIES_REMOVED
from condor_lint.pool import Host
from condor_lint.pool.readers import listed

_DEFAULTS = "JOB_ROUTER_DEFAULTS"
_SWITCH = "JOB_ROUTER_USE_DEPRECATED_ROUTER_ENTRIES"
_DEPRECATED = Version(23, 0, 0)
_OFF_BY_DEFAULT = Version(23, 5, 2)
_REMEDY = (
    "convert the routes with condor_transform_ads, to a JOB_ROUTER_ROUTE_<name> each, listed in JOB_ROUTER_ROUTE_NAMES"
)


@check_host("old-router-syntax")
def old_router_syntax(host: Host) -> Iterator[Problem]:
    router = host.daemon("JOB_ROUTER")
    values = (router.value(name) for name in (*OLD_ROUTES, _DEFAULTS))
    old = [value.assignment for value in values if value.assignment and value.sketch]
    if not old:
        return
    switch = router.value(_SWITCH).assignment
    places = [*map(at, old), *([at(switch)] if switch else [])]
    if host.version >= ROUTER_ENTRIES_REMOVED:
        why = f"the old route syntax was removed in {ROUTER_ENTRIES_REMOVED}"
    elif host.catalog.knob(_SWITCH) and not router.boolean(_SWITCH).value:
        why = f"{_SWITCH} is false" + ("" if switch else f", its default from {_OFF_BY_DEFAULT}")
    else:
        if host.version >= _DEPRECATED:
            ends = ROUTER_ENTRIES_REMOVED if switch else _OFF_BY_DEFAULT
            message = f"{old[0].spelling} is the old route syntax: it still works, but is ignored from {ends} on"
            yield Problem(message, *places, remedy=_REMEDY, severity=Severity.NOTE, by_version=True)
        return
    has_routes = old[0].name.rpartition(".")[2] in OLD_ROUTES
    names = listed(host, "JOB_ROUTER_ROUTE_NAMES")
    converted = bool(names) and all(router.value(f"JOB_ROUTER_ROUTE_{name}").sketch for name in names)
    lost = has_routes and not converted
    yield Problem(
        f"{f'no job takes the routes in {old[0].spelling}' if lost else f'{old[0].spelling} is ignored'}: {why}",
        *places,
        remedy=_REMEDY if has_routes else "move what it sets to a transform in JOB_ROUTER_PRE_ROUTE_TRANSFORM_NAMES",
        severity=Severity.WARNING if lost else Severity.NOTE,
        by_version=True,
    )
