"""Real knobs in a place where nothing reads them: on the wrong role, or under the wrong daemon's prefix."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from condor_lint.catalog.closed_families import MAIN_DAEMONS
from condor_lint.checks.context import Run
from condor_lint.checks.edits import rename
from condor_lint.checks.lines import Line, unseen_on_any
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import Results, check_whole_pool
from condor_lint.checks.shared.damage import parts
from condor_lint.checks.shared.places import some_names, some_places
from condor_lint.checks.shared.unread import is_set, names_in_use, own_daemons
from condor_lint.findings import Severity
from condor_lint.language.recipe import Given
from condor_lint.language.records import Assignment, State
from condor_lint.pool import ROLE_OF_DAEMON, Extent, Host, Pool, Role
from condor_lint.pool.readers import configurations, effective, reader_of, subsystems_of

# More lines than this for one role are no slip of a single line: they are judged, and reported, together.
_STRAY_LINES = 3
# Sites write these beside UID_DOMAIN on every host. Where no starter runs they do no harm.
_SET_WITH_UID_DOMAIN = ("SOFT_UID_DOMAIN", "TRUST_UID_DOMAIN")


@dataclass(frozen=True)
class _Stray:
    line: Line
    hosts: list[Host]
    readers: list[Host]

    @property
    def wanted(self) -> str:
        return " or ".join(sorted(role.value for role in _reading_roles(self.line)))

    @property
    def reader_was_seen(self) -> bool:
        return any(host.extent is not Extent.DEFAULTS for host in self.readers)


def _reading_roles(line: Line) -> set[Role]:
    """The roles that read a line's knob; empty when any host may."""
    readers = line.knob.readers if line.knob else frozenset()
    if line.prefix and line.prefix not in readers:
        return set()
    readers = frozenset({line.prefix}) if line.prefix else readers
    return {ROLE_OF_DAEMON[reader] for reader in readers} if readers <= ROLE_OF_DAEMON.keys() else set()


def _subsystems(host: Host) -> set[str]:
    """Those that run, among them the programs behind the site's own daemon names (SCHEDD_B = $(SCHEDD))."""
    programs = (host.master.value(name).sketch.upper().rpartition("CONDOR_")[2] for name in own_daemons(host))
    return {*subsystems_of(host), *programs}


def _may_read(host: Host, assignment: Assignment) -> bool:
    line = Line(host, assignment)
    if line.name in _SET_WITH_UID_DOMAIN:
        return True
    if assignment.origin.excerpt and assignment.origin.excerpt.doubt:
        return True  # the branch may be for the hosts of that role
    if host.extent is Extent.FRAGMENT or not host.roles_known or not line.knob or not _reading_roles(line):
        return True
    if any(
        each.origin.hole or (each.doubt and each.origin.excerpt) for each in parts(host.master.value("DAEMON_LIST"))
    ):
        return True
    return not line.knob.readers.isdisjoint(_subsystems(host)) or (
        not assignment.extends and any(line.name in reading.mentioned for reading in configurations(host))
    )


def _may_load_unseen(reader: Host, line: Line) -> bool:
    """A host that reports only its values does not show a shared line that it overrides, or expands otherwise."""
    if reader.unread:
        return True
    value = reader_of(reader, line.assignment.name).value(line.name)
    return _is_reported(reader) and (value.assignment is not None or value.state is State.UNKNOWN)


def _is_reported(host: Host) -> bool:
    return any(isinstance(step, Given) for step in host.recipe.steps[:1])


def _daemons_are_known(host: Host) -> bool:
    """A site's files that only add to DAEMON_LIST leave the rest of it to a file that was not seen."""
    lines = host.master.configuration.assignments_to("DAEMON_LIST")
    return host.extent is Extent.WHOLE or any(each.origin.use_template or not each.extends for each in lines)


def _is_mistaken(stray: _Stray) -> bool:
    """Whether the author must have expected an effect."""
    line = stray.line
    if not all(map(_daemons_are_known, stray.hosts)):
        return False
    if line.name == "START" and line.value.sketch.lower() == "false":
        return False  # it asks for no jobs here, and gets none
    if stray.reader_was_seen:
        return True
    if _is_reported(line.host):
        return False  # saved output need not tell a file of the whole pool from the host's own
    if line.host.master.value("RELEASE_DIR").origin.file == line.assignment.origin.file:
        return False  # the packaged root file, which every role gets, with the site's lines added
    # Without the reader's files this may be one copy of a file that every host gets, unless it also sets the role.
    # Even then, whoever names the absent daemon, or switches off something of it, knows who reads the line.
    role_lines = parts(line.host.master.value("DAEMON_LIST"))
    own_file = any(each.origin.file == line.assignment.origin.file for each in role_lines)
    names_reader = line.prefix or line.name.partition("_")[0] in ROLE_OF_DAEMON
    return own_file and not names_reader and line.value.sketch.lower() != "false"


class _Readers(NamedTuple):
    """The hosts that would read a line's knob, and the values that they have for it."""

    hosts: list[Host]
    raws: set[str | None]
    sketches: set[str]
    may_load_unseen: bool


def _readers_of(pool: Pool, line: Line) -> _Readers:
    roles = sorted(_reading_roles(line), key=lambda role: role.value)
    hosts = [host for role in roles for host in pool.of(role) if host.group == line.host.group]
    values = [effective(reader_of(host, line.assignment.name), line.name) for host in hosts]
    raws, sketches = {value.raw for value in values}, {(value.text or value.sketch).lower() for value in values}
    return _Readers(hosts, raws, sketches, any(_may_load_unseen(host, line) for host in hosts))


@check_whole_pool("knob-on-wrong-role")
def knob_on_wrong_role(run: Run) -> Results:
    by_file: dict[str | None, list[_Stray]] = {}
    known: dict[tuple[object, ...], _Readers] = {}  # many hosts may each have the line in a file of their own
    for assignment, hosts in run.loaders.items():
        if assignment.origin.use_template or any(_may_read(host, assignment) for host in hosts):
            continue
        line = Line(hosts[0], assignment)
        key = (assignment.name, line.name, line.host.group, frozenset(_reading_roles(line)))
        readers = known[key] = known.get(key) or _readers_of(run.pool, line)
        if not line.wins or line.value.raw in readers.raws or line.value.sketch.lower() in readers.sketches:
            continue  # a harmless copy of what the reader has anyway
        if readers.may_load_unseen:
            continue
        if doubt := unseen_on_any(hosts, "whether the knobs of other roles are read"):
            yield doubt
        else:
            by_file.setdefault(assignment.origin.file, []).append(_Stray(line, hosts, readers.hosts))
    for strays in by_file.values():
        deliberate = _serves_every_role(strays[0])
        if len(strays) > _STRAY_LINES:
            one_role = len({stray.wanted for stray in strays}) == 1
            yield _many_strays(strays, one_role and not deliberate and all(map(_is_mistaken, strays)))
        else:
            yield from (_one_stray(stray, not deliberate and _is_mistaken(stray)) for stray in strays)


def _serves_every_role(stray: _Stray) -> bool:
    """Whether the file has several lines for each of the three roles, as a copy of the old stock file has."""
    file, host = stray.line.assignment.origin.file, stray.line.host
    lines: Counter[Role] = Counter()
    for each in host.master.configuration.assignments:
        if each.origin.file == file and not each.origin.use_template:
            named = {ROLE_OF_DAEMON[word] for word in each.name.split("_") if word in ROLE_OF_DAEMON}
            lines.update(_reading_roles(Line(host, each)) or named)
    return all(lines[role] > _STRAY_LINES for role in Role)


def _one_stray(stray: _Stray, mistaken: bool) -> Problem:
    line, wanted = stray.line, stray.wanted
    values = [reader_of(host, line.assignment.name).value(line.name) for host in stray.readers[:1]]
    others = "none of them loads this line" if stray.reader_was_seen else "none of them was checked"
    return Problem(
        f"{line.assignment.name} has no effect here: only {wanted} hosts read it, and {others}",
        at(line.assignment),
        *(at(value.assignment, f"what {wanted} uses") for value in values if value.assignment),
        remedy=f"move the line to {wanted}, or delete it"
        if stray.reader_was_seen
        else f"see that {wanted} hosts load it, or delete it",
        severity=Severity.WARNING if mistaken else Severity.NOTE,
        hosts=stray.hosts,
    )


def _many_strays(strays: list[_Stray], mistaken: bool) -> Problem:
    assignments = [stray.line.assignment for stray in strays]
    wanted = " or ".join(sorted({role.value for stray in strays for role in _reading_roles(stray.line)}))
    seen = any(stray.reader_was_seen for stray in strays)
    others = "none of those loads this file" if seen else "none of those was checked"
    return Problem(
        f"{len(strays)} lines have no effect here: only {wanted} hosts read them, and {others}",
        *some_places(assignments),
        detail=some_names(assignments),
        remedy=f"move the lines to {wanted}, or delete them"
        if seen
        else f"see that {wanted} hosts load them, or delete them",
        severity=Severity.WARNING if mistaken else Severity.NOTE,
        hosts=list(dict.fromkeys(host for stray in strays for host in stray.hosts)),
    )


@check_whole_pool("wrong-daemon-prefix")
def wrong_daemon_prefix(run: Run) -> Iterator[Problem]:
    for assignment, hosts in run.loaders.items():
        prefix = assignment.name.partition(".")[0]
        if prefix not in MAIN_DAEMONS or prefix == assignment.name or assignment.origin.use_template:
            continue
        line = Line(hosts[0], assignment)
        knobs = (Line(host, assignment).knob for host in hosts)
        if not line.knob or any(not knob or not knob.readers or prefix in knob.readers for knob in knobs):
            continue
        if line.name in names_in_use(run):
            continue  # through a reference, the prefixed value may reach a knob that this daemon does read
        readers = sorted(line.knob.readers)
        meant = f"{readers[0]}.{line.name}"
        clear = len(readers) == 1 and readers[0] in subsystems_of(line.host) and not is_set(line.host, meant)
        yield Problem(
            f"{assignment.spelling} has no effect: the prefix gives the value to {prefix} alone, which never reads it",
            at(assignment, f"read by {', '.join(readers)}"),
            remedy=f"set {' or '.join(f'{reader}.{line.name}' for reader in readers[:3])}, or drop the prefix",
            hosts=hosts,
            fix=rename(line.host, assignment, meant, safe=False) if clear else None,
        )
