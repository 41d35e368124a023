"""Names that HTCondor does not know: misspelt knobs and prefixes, and knobs that never existed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from condor_lint.catalog.closed_families import MAIN_DAEMONS
from condor_lint.checks.context import Run, once_per_run
from condor_lint.checks.edits import rename
from condor_lint.checks.lines import Line, parsed, unseen_on_any
from condor_lint.checks.problems import Problem, at, point_at
from condor_lint.checks.registry import Results, check_whole_pool
from condor_lint.checks.shared.later_releases import may_be_new
from condor_lint.checks.shared.places import some_names, some_places
from condor_lint.checks.shared.suggestions import Suggestion, is_unlisted_member, knob_speller, suggest
from condor_lint.checks.shared.unread import Unread, is_set, names_in_use, own_daemons, template_words, unread_lines
from condor_lint.findings import Severity
from condor_lint.language.loading.script import assignment_of
from condor_lint.language.parsing.statements import CONDITIONAL, Kind, Statement
from condor_lint.pool import Host, Unknown
from condor_lint.spelling import nearest, words_of

_PREFIXES = MAIN_DAEMONS | {"CREDD", "DAGMAN", "GANGLIAD", "SUBMIT", "TOOL"}
_LISTED_SINGLY = 3
_ONE_PREFIX_SINCE = (8, 6, 0)  # condor_config.cpp: 8.4 looks up SUBSYS.LOCALNAME.KNOB, and 8.6 only warns of it


@once_per_run
def _unknown_names(run: Run) -> tuple[tuple[Unread, Suggestion | None], ...]:
    """The unread lines whose name no release has had, each with what it may have meant."""
    found = []
    for unread in unread_lines(run):
        line, catalog = unread.line, unread.line.host.catalog
        if catalog.history(line.name) or line.name in template_words(catalog, upgrade=True) or line.name == "USE":
            continue
        if line.prefix and catalog.knob(joined := f"{line.prefix}_{line.name}"):
            meant: Suggestion | None = Suggestion((joined,), True)
        elif line.prefix and "." in line.name and catalog.knob(line.name.partition(".")[2]):
            if line.host.version < _ONE_PREFIX_SINCE:
                continue
            meant = Suggestion((line.name,), True)
        elif (meant := suggest(line.host, line.name, line.assignment.written)) and line.prefix:
            written = line.assignment.spelling.partition(".")[0]
            names = tuple(name if "." in name else f"{written}.{name}" for name in meant.names)
            meant = Suggestion(names, meant.sure)
        found.append((unread, meant))
    return tuple(found)


def _may_be_new(line: Line, hosts: Sequence[Host], meant: str | None = None) -> Unknown | None:
    later = next((host for host in hosts if not host.catalog.knows_names), None)
    return may_be_new(f"the name {line.assignment.spelling}", later.version, meant) if later else None


def _misspelt(line: Line, meant: Sequence[str], why: str, hosts: Sequence[Host]) -> Problem:
    host, assignment = line.host, line.assignment
    # Beside a line with the right name, renaming would only make one override the other.
    taken = host.master.configuration.assignments_to(meant[0]) if len(meant) == 1 else ()
    rival = next((each for each in reversed(taken) if not each.origin.use_template), None)
    clear = len(meant) == 1 and (rival is None or assignment.extends or f"$({meant[0]})" in assignment.written.upper())
    return Problem(
        f"{assignment.spelling} has no effect: {why}",
        point_at(at(assignment), assignment.spelling),
        *([at(rival, "the real knob is set here")] if rival else []),
        remedy=f"rename it to {' or '.join(meant)}, which makes the setting take effect",
        hosts=hosts,
        severity=Severity.NOTE if host.expanded else None,  # it may be a macro whose uses were expanded away
        fix=rename(host, assignment, meant[0], safe=False) if clear else None,
    )


@check_whole_pool("misspelt-knob")
def misspelt_knob(run: Run) -> Results:
    for unread, meant in _unknown_names(run):
        if meant and meant.sure and (doubt := _may_be_new(unread.line, unread.hosts, " or ".join(meant.names))):
            yield doubt
        elif meant and meant.sure:
            yield _misspelt(unread.line, meant.names, _likeness(meant), unread.hosts)


@check_whole_pool("misspelt-knob")
def misspelt_in_untaken_branch(run: Run) -> Results:
    read = {(each.origin.file, each.origin.line) for each in run.loaders}
    for path, hosts in run.file_readers.items():
        host = max(hosts, key=lambda each: each.version)
        file = parsed(host, path)
        if not file:
            continue
        for statement in _in_branches_for_any_version(file.statements):
            if statement.kind is not Kind.ASSIGNMENT or statement.flaw or not statement.name.isidentifier():
                continue
            if (path, (origin := file.origin(statement)).line) in read or statement.name.upper() in names_in_use(run):
                continue
            line = Line(host, assignment_of(statement, statement.name, origin))
            if line.knob or host.catalog.history(line.name) or is_unlisted_member(host, line.name):
                continue
            if (meant := suggest(host, line.name)) and meant.sure:
                doubt = _may_be_new(line, hosts, " or ".join(meant.names))
                yield doubt or _misspelt(line, meant.names, _likeness(meant), hosts)


def _in_branches_for_any_version(statements: Sequence[Statement]) -> Iterator[Statement]:
    """Under a test of the version, a line may name a knob that no catalog has yet, so it is left alone."""
    tests_version: list[bool] = []  # for each `if` that is open
    for statement in statements:
        if statement.kind is Kind.IF:
            tests_version.append(False)
        if not tests_version:
            continue
        if statement.kind is Kind.ENDIF:
            tests_version.pop()
        elif statement.kind in CONDITIONAL:
            tests_version[-1] |= "version" in statement.value.lower()
        elif not any(tests_version):
            yield statement


def _likeness(meant: Suggestion) -> str:
    return f"HTCondor has no such knob, and {' or '.join(meant.names)} is very like it"


@check_whole_pool("misspelt-knob")
def misspelt_prefix(run: Run) -> Results:
    for assignment, hosts in run.loaders.items():
        if "." not in assignment.name or assignment.origin.use_template:
            continue
        line = Line(hosts[0], assignment)
        prefix = line.prefix
        if not prefix or not line.knob or prefix in line.host.catalog.subsystems or prefix in names_in_use(run):
            continue
        if re.fullmatch(r"SLOT(_TYPE_)?[0-9]+", prefix):
            if line.host.catalog.knob(meant := f"{prefix}_{line.name}"):
                yield _misspelt(line, [meant], "a slot's own value is named with _, not with a dot", hosts)
        elif not is_set(line.host, prefix) and (subsystem := _subsystem_meant(prefix)):
            why = f"no daemon is called {prefix}, and {subsystem} is very like it"
            meant = f"{subsystem}.{assignment.spelling.partition('.')[2]}"
            yield _may_be_new(line, hosts, meant) or _misspelt(line, [meant], why, hosts)


def _subsystem_meant(prefix: str) -> str | None:
    """SCHEDD2 and SCHEDD_B are local names, which a command line that was not seen may give."""
    if prefix.removeprefix("CONDOR_") in _PREFIXES:
        return prefix.removeprefix("CONDOR_")
    subsystem = nearest(prefix, _PREFIXES)
    if subsystem is None or re.search("[0-9]", prefix):
        return None
    return None if prefix.startswith(subsystem) and prefix != subsystem + subsystem[-1] else subsystem


def _looks_like_a_knob(line: Line) -> bool:
    """Written as knobs are, from their words, and claimed by no daemon, cron job or the like of the site's."""
    host, words = line.host, words_of(line.name)
    if len(words) < 2 or not line.assignment.spelling.rpartition(".")[2].isupper():
        return False
    if line.prefix not in (None, *_PREFIXES) or line.name.startswith(tuple(f"{name}_" for name in own_daemons(host))):
        return False
    if is_unlisted_member(host, line.name):
        return False
    if any(member != line.name and is_set(host, member) for _, member in host.catalog.family_members(line.name)):
        return False
    vocabulary = knob_speller(host.catalog).vocabulary
    return words[0] in _PREFIXES or (words[0] not in ("SITE", "MY") and vocabulary.issuperset(words))


@check_whole_pool("unknown-knob")
def unknown_knob(run: Run) -> Results:
    by_file: dict[str | None, list[Unread]] = {}
    for unread, meant in _unknown_names(run):
        line = unread.line
        if (meant and meant.sure) or not _looks_like_a_knob(line):
            continue
        if doubt := _may_be_new(line, unread.hosts):
            yield doubt
            continue
        if line.host.expanded:
            yield Unknown("whether the names that HTCondor does not know are used", "the values came expanded")
            continue
        claim = "whether anything uses the names that HTCondor does not know"
        if meant:
            yield _unknown(unread, f"if {' or '.join(meant.names)} was meant, rename it; otherwise delete it")
        elif doubt := unseen_on_any(unread.hosts, claim):
            yield doubt
        else:
            by_file.setdefault(line.assignment.origin.file, []).append(unread)
    for group in by_file.values():
        if len(group) <= _LISTED_SINGLY:
            yield from (_unknown(unread, "delete it, unless another program reads it") for unread in group)
            continue
        assignments = [unread.line.assignment for unread in group]
        yield Problem(
            f"{len(group)} names in this file look like knobs, but HTCondor has none of them and nothing uses them",
            *some_places(assignments),
            detail=some_names(assignments),
            remedy="delete them, unless another program reads them",
            hosts=list(dict.fromkeys(host for unread in group for host in unread.hosts)),
        )


def _unknown(unread: Unread, remedy: str) -> Problem:
    assignment = unread.line.assignment
    return Problem(
        f"{assignment.spelling} looks like a knob, but HTCondor has none of that name and no line seen refers to it",
        point_at(at(assignment), assignment.spelling),
        remedy=remedy,
        severity=Severity.NOTE,
        hosts=unread.hosts,
    )
