"""Things that work only if they are both listed and defined: cron jobs, transforms, routes, policies and daemons."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from condor_lint.checks.context import Run, once_per_run
from condor_lint.checks.lines import unseen, unseen_on_any
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import Results, check_host, check_whole_pool
from condor_lint.checks.shared.places import PLACES_SHOWN
from condor_lint.checks.shared.replacements import entries
from condor_lint.findings import Severity
from condor_lint.language.parsing.statements import Kind
from condor_lint.language.records import UNKNOWN_PART, Assignment, State
from condor_lint.model.job.transforms import OLD_ROUTES
from condor_lint.pool import Daemon, Extent, Host
from condor_lint.pool.readers import listed, subsystems_of
from condor_lint.spelling import nearest, nearest_outside_series


@dataclass(frozen=True)
class _Listing:
    """The family whose knob defines a member. The catalog knows which lists name its members."""

    pattern: str
    subsystem: str
    noun: str
    consequence: str

    def definition(self, member: str) -> str:
        return self.pattern.replace("<>", member)


_DAEMONS = _Listing("<>", "MASTER", "daemon", "stops the master from starting")
_LISTINGS = (
    _DAEMONS,
    _Listing("STARTD_CRON_<>_EXECUTABLE", "STARTD", "cron job", "never runs"),
    _Listing("SCHEDD_CRON_<>_EXECUTABLE", "SCHEDD", "cron job", "never runs"),
    _Listing("BENCHMARKS_<>_EXECUTABLE", "STARTD", "benchmark", "never runs"),
    _Listing("JOB_TRANSFORM_<>", "SCHEDD", "transform", "is never applied"),
    _Listing("SUBMIT_REQUIREMENT_<>", "SCHEDD", "submit requirement", "is never enforced"),
    *(
        _Listing(f"SYSTEM_PERIODIC_{action}_<>", "SCHEDD", f"{action.lower()} policy", "never fires")
        for action in ("HOLD", "RELEASE", "REMOVE", "VACATE")
    ),
    _Listing("JOB_ROUTER_ROUTE_<>", "JOB_ROUTER", "route", "takes no job"),
    _Listing("JOB_ROUTER_TRANSFORM_<>", "JOB_ROUTER", "router transform", "switches all routing off"),
)


def _lists(host: Host, listing: _Listing) -> list[str]:
    names = next((family.listed_in for family in host.catalog.families if family.pattern == listing.pattern), ())
    # DC_DAEMON_LIST only says how a daemon is started.
    return [name for name in names if name != "DC_DAEMON_LIST" and host.catalog.knob(name)]


def _applies(host: Host, listing: _Listing) -> bool:
    if listing.pattern == "JOB_ROUTER_ROUTE_<>" and any(
        host.daemon("JOB_ROUTER").value(name).raw for name in OLD_ROUTES
    ):
        return False
    return not host.roles_known or listing.subsystem in subsystems_of(host)


def _members(daemon: Daemon, list_name: str) -> Iterator[tuple[str, Assignment]]:
    """Each name that a line or a template puts on the list, with that line. Text that is no list gives none."""
    value = daemon.value(list_name)
    if value.assignment is None or "=" in value.sketch:
        return
    lines = [value.assignment, *reversed(value.overridden), *(ref.target for ref in value.references if ref.target)]
    for key, member in entries(value.sketch.partition("#")[0]).items():
        line = next((each for each in lines if key in entries(each.written)), value.assignment)
        if re.fullmatch(r"[\w.]+", key) and UNKNOWN_PART not in member and key != "NAMES":
            yield member, line


@check_host("listed-but-undefined")
def listed_but_undefined(host: Host) -> Results:
    for listing in _LISTINGS:
        daemon = host.daemon(listing.subsystem)
        for list_name in _lists(host, listing) if _applies(host, listing) else ():
            members = dict(_members(daemon, list_name))
            for member, line in members.items():
                value = daemon.value(listing.definition(member))
                # Emptying a definition is a way to switch the member off.
                if value.state is not State.UNDEFINED or (value.assignment and listing is not _DAEMONS):
                    continue
                if doubt := unseen(host, f"whether {value.name} is defined"):
                    yield doubt
                elif listing is _DAEMONS:
                    yield from _undefined_daemon(host, member, line)
                else:
                    yield _undefined_member(daemon, listing, member, members)


def _undefined_daemon(host: Host, member: str, line: Assignment) -> Iterator[Problem]:
    catalog, whole = host.catalog, host.extent is Extent.WHOLE
    known = member.upper() in catalog.subsystems
    if known and not whole:
        return  # the packaged root file may give its path
    meant = (
        None
        if known
        else nearest_outside_series(member.upper(), [name for name in catalog.subsystems if catalog.defaults.get(name)])
    )
    own = "|".join(sorted(catalog.subsystems))
    if not (known or meant) and (glued := re.fullmatch(rf"({own})\.?({own})", member.upper())) and glued[1] != glued[2]:
        meant = ", ".join(glued.groups())
    # The root file and a near miss are each one reason to believe that no unseen file defines it.
    severity = Severity.ERROR if whole and meant else Severity.WARNING if whole or meant else Severity.NOTE
    yield Problem(
        f"the daemon {member} {_DAEMONS.consequence}: it is listed, but no knob {member.upper()} gives its program",
        at(line),
        detail=_caveat(host),
        remedy=f"did you mean {meant}?" if meant else f"set {member.upper()} to its path, or take it off the list",
        severity=severity,
        by_version=known,
    )


def _undefined_member(daemon: Daemon, listing: _Listing, member: str, members: dict[str, Assignment]) -> Problem:
    host, line, wanted = daemon.host, members[member], listing.definition(member)
    history = daemon.configuration.history
    on_list = {entry for name in _lists(host, listing) for entry in listed(host, name)}
    unlisted = [other for name in history if (other := _defined_by(host, name, listing)) and other not in on_list]
    meant = nearest_outside_series(member.upper(), unlisted)
    stem = f"{listing.pattern.partition('<>')[0]}{member.upper()}_"
    settings = [name for name in history if name.startswith(stem)]
    twin = listing.definition(meant) if meant else nearest(wanted, settings)
    # A packaged file may define what a site lists, but hardly one member of a line whose others the site defines.
    own_siblings = listing.subsystem != "JOB_ROUTER" and any(
        where == line and daemon.value(listing.definition(other)).origin.file == line.origin.file
        for other, where in members.items()
    )
    certain = host.extent is Extent.WHOLE or twin or settings or own_siblings
    return Problem(
        f"the {listing.noun} {member} {listing.consequence}: it is listed, but {wanted} is not defined",
        at(line),
        *([at(history[twin][-1], "nearly that name")] if twin else []),
        detail="" if certain else _caveat(host),
        remedy="spell the two alike" if twin else f"define {wanted}, or take {member} off the list",
        severity=Severity.WARNING if certain else Severity.NOTE,
    )


def _caveat(host: Host) -> str:
    return "" if host.extent is Extent.WHOLE else "The packaged files were not seen, and one of them may define it."


def _defined_by(host: Host, name: str, listing: _Listing) -> str | None:
    """The member that a name defines. SUBMIT_REQUIREMENT_X_REASON defines none: a longer pattern fits it."""
    if not name.startswith(listing.pattern.partition("<>")[0]) or host.catalog.knob(name):
        return None
    fits = [(family, member) for family, member in host.catalog.family_members(name) if family.listed_in]
    family, member = min(fits, key=lambda fit: len(fit[1]), default=(None, None))
    return member if family and family.pattern == listing.pattern else None


@once_per_run
def _words_in_values(run: Run) -> dict[str, set[str]]:
    """By knob, the words that any line gives it, in branches that were not taken too."""
    words: dict[str, set[str]] = {}
    for each in run.statements():
        if each.kind is Kind.ASSIGNMENT:
            name = each.name.upper().rpartition(".")[2]
            words.setdefault(name, set()).update(re.findall(r"[\w.]+", each.value.upper()))
    return words


@check_whole_pool("defined-but-unlisted")
def defined_but_unlisted(run: Run) -> Results:
    series: dict[tuple[object, ...], list[Problem]] = {}
    for result in _unlisted_definitions(run):
        if isinstance(result, Problem):
            place = result.places[0]
            series.setdefault((place.file, re.sub(r"[0-9]+", "0", place.knob)), []).append(result)
        else:
            yield result
    for first, *others in series.values():
        if others:
            first.message += f", nor {len(others)} more of the same name with another number"
            first.places += tuple(each.places[0] for each in others[: PLACES_SHOWN - 1])
        yield first


def _unlisted_definitions(run: Run) -> Results:
    for assignment, hosts in run.loaders.items():
        if assignment.origin.use_template or not assignment.written:
            continue
        if _defines_daemon(hosts[0], assignment):
            yield from _unlisted(run, hosts, assignment, _DAEMONS, assignment.name)
        for listing in _LISTINGS[1:]:
            if member := _defined_by(hosts[0], assignment.name, listing):
                yield from _unlisted(run, hosts, assignment, listing, member)


def _defines_daemon(host: Host, assignment: Assignment) -> bool:
    """Any name could be a daemon's, so it takes a program and its arguments under a name that means nothing else."""
    name, catalog = assignment.name, host.catalog
    if not host.master.configuration.assignments_to(f"{name}_ARGS") or "." in name or catalog.knob(name):
        return False
    is_program = assignment.written.startswith(("/", "$("))
    return is_program and all(family.pattern == _DAEMONS.pattern for family, _ in catalog.family_members(name))


def _unlisted(run: Run, hosts: list[Host], assignment: Assignment, listing: _Listing, member: str) -> Results:
    lists = _lists(hosts[0], listing)
    if not lists or any(member in _words_in_values(run).get(name, ()) for name in lists):
        return  # some line lists it; if that line is lost, the loss is the finding
    for host in hosts:
        on_list = [entry for name in lists for entry in listed(host, name)]
        configuration = host.master.configuration
        if member in on_list or any(UNKNOWN_PART.upper() in entry for entry in on_list):
            return
        if assignment.name in configuration.mentioned or configuration.assignments_to(assignment.name)[-1:] != (
            assignment,
        ):
            return
    if not any(_applies(host, listing) for host in hosts):
        return
    if doubt := unseen_on_any(hosts, f"whether {lists[0]} names {member}"):
        yield doubt
        return
    start = assignment.name.index(member, len(listing.pattern.partition("<>")[0]))
    spelt = assignment.spelling[start : start + len(member)]
    yield Problem(
        f"the {listing.noun} {spelt} is never used: it is defined, but {lists[0]} does not name it",
        at(assignment),
        remedy=f"to use it, add {lists[0]} = $({lists[0]}) {spelt}",
        hosts=hosts,
    )
