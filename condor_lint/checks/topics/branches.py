"""Statements that would stop the load, in branches that no host of the pool takes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from condor_lint.catalog import RELEASES, Version, catalog_for, is_known_series
from condor_lint.checks.lines import file_readers, load_problems, parsed
from condor_lint.checks.problems import Problem, at_line
from condor_lint.checks.registry import check_whole_pool
from condor_lint.findings import Severity
from condor_lint.language import limits
from condor_lint.language.evaluation import conditions
from condor_lint.language.evaluation.expansion import Expander
from condor_lint.language.evaluation.functions import Undecided
from condor_lint.language.evaluation.table import Identity, Table
from condor_lint.language.loading.templates import requested
from condor_lint.language.parsing.statements import quoted
from condor_lint.language.parsing.syntax import Kind, ParsedFile, Statement, syntax_problems
from condor_lint.language.recipe import Facts
from condor_lint.pool import Host, Pool

_VERSION_TEST = re.compile(r"(?i)!?\s*(?:version\b|defined\s+use\b)[^$]*")
_MOST_GUARDS = 64
_NEVER = re.compile(r"(?i)false|no|0")


class _Guard(NamedTuple):
    condition: str
    holds: bool  # the answer with which the statement is reached


def _guarded(statements: Sequence[Statement]) -> Iterator[tuple[Statement, list[_Guard]]]:
    """Each statement that stands in a branch, with the conditions on the way to it."""
    levels: list[list[_Guard]] = []
    for statement in statements:
        if statement.kind in (Kind.ELIF, Kind.ELSE) and levels:
            levels[-1] = [guard._replace(holds=False) for guard in levels[-1]]
        if levels and statement.kind not in (Kind.COMMENT, Kind.ELSE, Kind.ENDIF):
            yield statement, list(islice(chain.from_iterable(levels), _MOST_GUARDS))
        if statement.kind is Kind.IF:
            levels.append([])
        if statement.kind in (Kind.IF, Kind.ELIF) and levels:
            levels[-1].append(_Guard(statement.value, True))
        elif statement.kind is Kind.ENDIF and levels:
            levels.pop()


@lru_cache(maxsize=4096)
def _answer(condition: str, version: Version) -> bool | str | None:
    """The answer with nothing set; a string says why the condition is refused."""
    try:
        return conditions.decide(condition, Expander(Table(version, Facts()), Identity("TOOL"), limits.Budget()))
    except conditions.BadCondition as refusal:
        return str(refusal)
    except (Undecided, limits.Failure):
        return None


def _taking_version(guards: Sequence[_Guard], own: Version) -> Version | None:
    """The host's version if the guards allow it, else the newest that they do."""
    tests = [guard for guard in guards if _VERSION_TEST.fullmatch(guard.condition)]
    named = [
        Version(int(major), int(minor) + step, int(patch or 0))
        for guard in tests
        for major, minor, patch in re.findall(r"([0-9]{1,4})\.([0-9]{1,4})(?:\.([0-9]{1,4}))?", guard.condition)
        for step in (0, 1)
    ]
    for version in (own, *reversed(RELEASES), *named):
        if all(_answer(guard.condition, version) is not (not guard.holds) for guard in tests):
            return version
    return None


def _refusal(statement: Statement, version: Version) -> str | None:
    """What the text shows beyond its syntax: a condition of no valid form, or a template that no release has."""
    if statement.kind in (Kind.IF, Kind.ELIF):
        # Whatever its macros hold, a condition can take no operator.
        text = re.sub(r"\$\w*\([^()$]*\)", "1", statement.value)
        if "$" not in statement.value or ("$" not in text and re.search(r"&&|\|\||^!?\s*\"?1\"?\s*[<>=!]", text)):
            why = _answer(text, version)
            return f"{quoted(statement.value)} is not a valid condition: {why}" if isinstance(why, str) else None
    elif statement.kind is Kind.USE and "$" not in statement.name and is_known_series(version):
        for name, _ in requested(statement.value):
            if not catalog_for(version).template_history(statement.name, name):
                return f"no release of HTCondor has a template {quoted(f'{statement.name}:{name}')}"
    return None


def _latent(file: ParsedFile, host: Host) -> Iterator[tuple[Statement, str, Version, Severity]]:
    assert host.recipe.files
    flaws: dict[Version, dict[int | None, str]] = {}
    for statement, guards in _guarded(file.statements):
        version = _taking_version(guards, host.version)
        if version is None:
            continue
        if version not in flaws:
            problems = syntax_problems(file.path, host.recipe.files.read(file.path), version)
            flaws[version] = {problem.origin.line: problem.message for problem in problems}
        if why := flaws[version].get(statement.line) or _refusal(statement, version):
            switched_off = any(guard.holds and _NEVER.fullmatch(guard.condition) for guard in guards)
            yield statement, why, version, Severity.NOTE if switched_off else Severity.WARNING


@check_whole_pool("error-in-untaken-branch")
def error_in_untaken_branch(pool: Pool) -> Iterator[Problem]:
    for path, readers in file_readers(pool).items():
        for host in {reader.version: reader for reader in readers}.values():
            file = parsed(host, path)
            latent = list(islice(_latent(file, host), limits.PROBLEMS_PER_FILE)) if file else []
            if not (file and latent):
                continue
            problems = {each for reader in readers for each in load_problems(reader)}
            reported = {problem.origin.line for problem in problems if problem.origin.file == path}
            for statement, why, version, severity in latent:
                if statement.line not in reported:
                    who = "HTCondor" if version == host.version else f"HTCondor {version}"
                    yield Problem(
                        f"{who} will refuse to start on a host that takes this branch: {why}",
                        at_line(host, file.origin(statement)),
                        severity=severity,
                        hosts=[reader for reader in readers if reader.version == host.version],
                    )
