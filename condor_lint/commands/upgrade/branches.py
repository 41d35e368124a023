"""Which conditional decides that a line is read by one version and not by the other."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.catalog import Version
from condor_lint.catalog.learnt import cache_until_learning
from condor_lint.checks.lines import parsed
from condor_lint.commands.upgrade.span import Step
from condor_lint.language import limits
from condor_lint.language.evaluation import conditions
from condor_lint.language.evaluation.expansion import Expander
from condor_lint.language.evaluation.functions import Undecided
from condor_lint.language.evaluation.table import Identity, Table
from condor_lint.language.parsing.statements import Kind, Statement
from condor_lint.language.parsing.syntax import ParsedFile
from condor_lint.language.recipe import Facts
from condor_lint.language.records import Origin
from condor_lint.pool import Host
from condor_lint.pool.readers import configurations

Place = tuple[str, int]


def lines_read(host: Host) -> set[Place]:
    """The lines that assign or use something."""
    origins = (
        origin
        for each in configurations(host)
        for origin in (*(line.origin for line in each.assignments), *(use.origin for use in each.uses))
    )
    return {(origin.file, origin.line) for origin in origins if origin.file and origin.line}


def flips(step: Step) -> dict[Origin, set[Place]]:
    """Each `if` or `elif` that is answered differently, with the lines that only one version reads because of it."""
    differing = lines_read(step.old) ^ lines_read(step.new)
    if not differing:
        return {}
    earlier, later = ({path for each in configurations(host) for path in each.files} for host in (step.old, step.new))
    included = {place for place in differing if place[0] in earlier ^ later}
    refused = {problem.origin for host in (step.old, step.new) for problem in host.master.configuration.problems}
    found: dict[Origin, set[Place]] = {}
    for path in sorted(earlier & later):
        file = parsed(step.new, path)
        for statement, guards in _guarded(file) if file else ():
            assert file
            turning = [guard for guard in guards if _turns(guard.value, step)]
            if (path, statement.line) in differing and file.origin(statement) not in refused:
                # With no plain cause, the nearest condition depends on a line that another has decided.
                found.setdefault(file.origin((turning or guards[-1:])[0]), set()).add((path, statement.line))
            elif statement.kind is Kind.INCLUDE and turning and included:
                found.setdefault(file.origin(turning[0]), set()).update(included)
    return found


def _guarded(file: ParsedFile) -> Iterator[tuple[Statement, list[Statement]]]:
    """Each statement in a branch, with the conditions on the way to it, the outermost first."""
    levels: list[list[Statement]] = []
    for statement in file.statements:
        if statement.kind is Kind.IF:
            levels.append([statement])
        elif statement.kind is Kind.ELIF and levels:
            levels[-1].append(statement)
        elif statement.kind is Kind.ENDIF and levels:
            levels.pop()
        elif levels and statement.kind in (Kind.ASSIGNMENT, Kind.USE, Kind.INCLUDE):
            yield statement, [guard for level in levels for guard in level]


def _turns(condition: str, step: Step) -> bool:
    return _answer(condition, step.old.version) != _answer(condition, step.new.version)


@cache_until_learning
def _answer(condition: str, version: Version) -> bool | None:
    """With nothing set."""
    try:
        return conditions.decide(condition, Expander(Table(version, Facts()), Identity("TOOL"), limits.Budget()))
    except (conditions.BadCondition, Undecided, limits.Failure):
        return None
