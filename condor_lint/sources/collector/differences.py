"""Where a running host's values differ from those of the files that should describe it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from condor_lint.catalog import Kind, Version
from condor_lint.language import host_facts, typed
from condor_lint.language.lists import list_items
from condor_lint.language.records import Assignment, Origin, State, Value
from condor_lint.pool import ROLE_OF_DAEMON, Daemon, Difference, Extent, Host, Source
from condor_lint.pool.readers import configurations, split_prefix
from condor_lint.pool.roles import ROLE_DAEMONS
from condor_lint.sources.collector.packaged import is_packaged, security_values
from condor_lint.sources.dumps.defaults import literal

_NEVER_COMPARED = host_facts.REINSERTED | {"CONFIG_ROOT"}
_READERS: dict[Kind, Callable[[str, Version], object]] = {
    Kind.INTEGER: typed.read_integer,
    Kind.LONG: typed.read_long,
    Kind.DOUBLE: typed.read_double,
    Kind.BOOLEAN: typed.read_boolean,
}


@dataclass(frozen=True)
class Comparison:
    files: Host  # with the running host's version and facts
    differences: tuple[Difference, ...]
    unknown: tuple[tuple[str, str], ...]  # names that could not be compared, and why

    @property
    def drifted(self) -> frozenset[str]:
        return frozenset(each.name for each in self.differences if not each.expected)


def compare(files: Host, running: Host) -> Comparison:
    files = _in_place_of(files, running)
    names = {name for host in (files, running) for each in configurations(host) for name in each.history}
    differences: list[Difference] = []
    unknown: dict[str, str] = {}
    for name in sorted(names - _NEVER_COMPARED):
        if running.source is Source.SAVED and _is_conditional(name, files):
            unknown[name] = "the files set it for some programs only, and the output is one program's"
            continue
        views = list(_views(name, files, running))
        found = []
        for asked, ours, theirs in views:
            filed, actual = ours.value(asked), theirs.value(asked)
            same = _same(filed, actual, theirs)
            if same is None:
                unknown[name] = filed.why or actual.why
            elif not same and filed.assignment is None and running.expanded and not running.catalog.knows_names:
                unknown[name] = f"it may be a default of HTCondor {running.version}, which condor-lint does not know"
            elif not same:
                found.append(_difference(name, filed, actual, theirs, files))
        if len(found) == len(views) and len({each.running.text for each in found}) == 1:
            differences.append(replace(found[0], subsystem=""))
        else:
            differences += (replace(each, line=_for_daemon(each)) for each in found)
    return Comparison(files, tuple(differences), tuple(unknown.items()))


def _in_place_of(files: Host, running: Host) -> Host:
    """CONFIG_ROOT stays the repository's own, so that the files still find each other."""
    facts = files.recipe.facts
    detected = {**dict(facts.detected), **dict(running.recipe.facts.detected)}
    detected.pop("CONFIG_ROOT", None)
    if not running.version_assumed:
        files = files.at_version(running.version)
    return replace(files, recipe=replace(files.recipe, facts=replace(facts, detected=tuple(detected.items()))))


def _is_conditional(name: str, files: Host) -> bool:
    readings = (*configurations(files), files.daemon("TOOL").configuration)
    return len({reading.assignments_to(name) for reading in readings}) > 1


def _views(name: str, files: Host, running: Host) -> Iterator[tuple[str, Daemon, Daemon]]:
    """The name to look up, for each running daemon that reads it and has no other line that comes first."""
    daemons = [subsystem for subsystem in ROLE_DAEMONS if ROLE_OF_DAEMON[subsystem] in running.roles] or ["MASTER"]
    prefix, bare = split_prefix(running, name)
    if prefix:
        subsystem, asked = (prefix, bare) if prefix in (*daemons, "MASTER") else (daemons[0], name)
        yield asked, files.daemon(subsystem), running.daemon(subsystem)
        return
    knob = running.catalog.knob(name)
    readers = [each for each in (*daemons, "MASTER") if knob and each in knob.readers] or daemons
    for subsystems in (readers, ["MASTER"]):
        pairs = [(files.daemon(each), running.daemon(each)) for each in subsystems]
        if plain := [pair for pair in pairs if all(_decides(name, daemon) for daemon in pair)]:
            yield from ((name, *pair) for pair in plain)
            return


def _decides(name: str, daemon: Daemon) -> bool:
    winner = daemon.value(name).assignment
    return winner is None or winner.name == name


def _same(filed: Value, actual: Value, running: Daemon) -> bool | None:
    """A value that differs only through a macro is not itself a difference: the macro is."""
    if (filed.assignment is None and actual.assignment is None and filed.raw == actual.raw) or (
        filed.assignment and actual.assignment and filed.raw == actual.raw and not filed.assignment.doubt
    ):
        return True
    if actual.state is State.UNKNOWN:
        return None
    if filed.state is not State.UNKNOWN and _equal(filed.text, actual.text, running.host, filed.name):
        return True
    if filed.state is State.UNKNOWN and not filed.assignment and actual.assignment and not running.host.expanded:
        return False  # a line that no file has, though a summary lacks the facts to work out the default
    if filed.state is State.UNKNOWN and (filed.assignment is None or filed.assignment.doubt):
        return None
    there = running.configuration.expand(filed.raw or "")
    if there.state is not State.UNKNOWN and _equal(there.text, actual.text, running.host, filed.name):
        return True
    if filed.state is State.UNKNOWN:
        return None
    return _extends_packaged(filed, actual, running)


def _extends_packaged(filed: Value, actual: Value, running: Daemon) -> bool:
    """`X = $(X) more` adds to what a packaged file gave, which the repository lacks."""
    lines = (*filed.overridden, filed.assignment)
    if not all(line and line.extends for line in lines):
        return False
    given = security_values(running.host.version)
    expand = running.configuration.expand
    bases = (expand(raw).sketch for name, raw in given if name == filed.name)
    return any(_members(base) | _members(filed.text) == _members(actual.text) for base in bases)


def _members(text: str | None) -> set[str]:
    return set(list_items(text or ""))


def _equal(ours: str | None, theirs: str | None, host: Host, name: str) -> bool:
    """Apart from white space, and from how a number or a truth value is spelt."""
    if (ours or "").split() == (theirs or "").split():
        return True
    if name == "DAEMON_LIST":
        return _members((ours or "").upper()) == _members((theirs or "").upper())
    knob = host.catalog.knob(name.rpartition(".")[2])
    if knob is None:
        return False
    read = _READERS.get(knob.kind)
    if read:  # param_integer and its kin take an empty value for the default
        ours, theirs = ours or knob.default, theirs or knob.default
    if not (ours and theirs):
        return False
    if ours.lower() == theirs.lower() and ours.lower() in ("true", "false"):
        return True
    read = read or typed.read_double
    try:
        return read(ours, host.version) == read(theirs, host.version)
    except (typed.Invalid, typed.Undecidable):
        return False


def _difference(name: str, filed: Value, actual: Value, running: Daemon, files: Host) -> Difference:
    host = running.host
    prefix, bare = split_prefix(host, name)
    # Without its prefixed line, a shadow or starter falls back on the plain one.
    effective = host.daemon(prefix).value(bare) if prefix and actual.assignment is None else actual
    given = effective.assignment
    if given:
        line = replace(given, name=name, spelling=given.spelling if given.name == name else name, extends=False)
    else:
        text = effective.text or ""
        line = Assignment(name, name, text, literal(text), Origin(label="running value"))
    # With no line on either side, the build has another default.
    expected = filed.assignment is None and (
        actual.assignment is None or files.extent is Extent.FRAGMENT or is_packaged(host, actual.assignment)
    )
    return Difference(name, running.subsystem, filed, actual, line, expected)


def _for_daemon(difference: Difference) -> Assignment:
    name = f"{difference.subsystem}.{difference.name}"
    return replace(difference.line, name=name, spelling=name)
