"""ALLOW_ lists that go wrong because a daemon uses only the first one that has a value (SecMan::getSecSetting)."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from condor_lint.checks.lines import Line, by_site, unseen
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import check_line
from condor_lint.language.lists import list_items
from condor_lint.language.records import UNKNOWN_PART
from condor_lint.model import security
from condor_lint.model.security import Level
from condor_lint.pool.readers import subsystems_of

_LEVELS = "|".join(level.value for level in Level)
_OF_ONE_DAEMON = re.compile(rf"ALLOW_(?P<level>{_LEVELS})_(?P<daemon>MASTER|COLLECTOR|NEGOTIATOR|SCHEDD|STARTD)")
# `use SECURITY : HOST_BASED` sets these, and a packaged file may hold that line.
_OF_HOST_BASED = re.compile(r"ALLOW_(READ|WRITE)_(COLLECTOR|STARTD)|ALLOW_NEGOTIATOR_SCHEDD")
_CENTRAL_MANAGER = re.compile(r"(?i)\$\((CONDOR_HOST|(FULL_)?HOSTNAME|IP(V[46])?_ADDRESS)\)|127\.0\.0\.1|::1|localhost")
_EVERYONE = frozenset({"*", "*/*"})


def _own_list(line: Line) -> re.Match[str] | None:
    """The level and daemon, if this is the first line to set the list of one daemon that the host runs."""
    found = _OF_ONE_DAEMON.fullmatch(line.assignment.name)
    if not found or not by_site(line.assignment) or line.assignment.doubt or unseen(line.host, ""):
        return None
    if found["daemon"] not in subsystems_of(line.host) or line.host.catalog.defaults.get(line.name):
        return None
    if _OF_HOST_BASED.fullmatch(line.name) and security.may_have_packaged_security(line.host):
        return None
    return found if line.host.master.configuration.assignments_to(line.name)[0] == line.assignment else None


@check_line("allow-list-hides-general")
def allow_list_hides_general(line: Line) -> Iterator[Problem]:
    if not (line.assignment.extends and (found := _own_list(line))):
        return
    daemon = line.host.daemon(found["daemon"])
    own, general = daemon.value(line.name), daemon.value(f"ALLOW_{found['level']}")
    if not (general.assignment and own.assignment and own.assignment.extends) or UNKNOWN_PART in own.sketch:
        return
    kept = set(list_items(own.sketch))
    if kept and not kept & _EVERYONE and set(list_items(general.sketch)) - kept:
        yield Problem(
            f"the {found['daemon'].lower()} no longer reads {general.name}: "
            f"{line.assignment.spelling} had no value to add to, and now takes its place",
            at(line.assignment),
            at(general.assignment, "not read by that daemon"),
            remedy=f"begin the value with $({general.name})",
        )


@check_line("allow-list-hides-general")
def advertise_list_hides_daemon_list(line: Line) -> Iterator[Problem]:
    """ALLOW_ADVERTISE_ lists fall back to ALLOW_DAEMON, which does not imply them (condor_perms.cpp)."""
    assignment, host = line.assignment, line.host
    if not (line.name.startswith("ALLOW_ADVERTISE_") and assignment.extends and by_site(assignment) and line.knob):
        return
    if assignment.doubt or unseen(host, "") or "COLLECTOR" not in subsystems_of(host):
        return
    collector = host.daemon("COLLECTOR")
    names = (line.name, f"COLLECTOR.{line.name}")
    lines = [each for name in names for each in collector.configuration.assignments_to(name)]
    if lines[:1] != [assignment] or not all(each.extends for each in lines):
        return
    own, general = collector.value(line.name), security.resolve(collector, "ALLOW_{}", Level.DAEMON)
    if not (general and general.assignment) or UNKNOWN_PART in own.sketch + general.value:
        return
    kept, earlier = list_items(own.sketch), list_items(general.value)
    # A central manager that trusts only itself as a daemon lists the other hosts here on purpose.
    if _names_central_manager_alone(general.assignment.raw):
        return
    if kept and not any(_covers(entry, each) for entry in kept for each in earlier):
        yield Problem(
            f"the collector no longer takes these ads from those in {general.name}: "
            f"{assignment.spelling} had no value to add to, and now takes its place",
            at(assignment),
            at(general, "not read for these ads"),
            remedy=f"begin the value with $({general.name})",
        )


def _names_central_manager_alone(raw: str) -> bool:
    return all(_CENTRAL_MANAGER.fullmatch(_halves(entry)[1]) for entry in list_items(raw))


def _covers(entry: str, other: str) -> bool:
    return all(map(fnmatchcase, _halves(other.lower()), _halves(entry.lower())))


def _halves(entry: str) -> tuple[str, str]:
    """The user and the host (condor_ipverify.cpp: split_entry)."""
    user, _, host = entry.partition("/")
    return (user, host or "*") if "@" in user or user == "*" else ("*", entry)


@check_line("empty-allow-list")
def empty_allow_list(line: Line) -> Iterator[Problem]:
    if line.assignment.written.strip() or not (found := _own_list(line)) or not line.wins:
        return
    used = security.resolve(line.host.daemon(found["daemon"]), "ALLOW_{}", Level(found["level"]))
    if used and used.assignment and _EVERYONE & set(list_items(used.value)):
        yield Problem(
            f"{line.assignment.spelling} shuts no one out: an empty list counts as not set, "
            f"so the {found['daemon'].lower()} uses {used.name}, which has a * for everyone",
            at(line.assignment),
            at(used, "used instead"),
            remedy="to admit no one, name a user that does not exist, such as nobody@invalid; or else delete the line",
        )
