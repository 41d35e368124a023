"""Statements that would stop the load and expressions that would not parse, in branches that no host takes."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from condor_lint.catalog import RELEASES, Version, catalog_for, is_known_series, is_later
from condor_lint.catalog.learnt import cache_until_learning
from condor_lint.checks.context import Run
from condor_lint.checks.lines import load_problems, parsed
from condor_lint.checks.problems import Problem, at_line
from condor_lint.checks.registry import check_whole_pool
from condor_lint.checks.shared.latent_expressions import latent_error
from condor_lint.checks.shared.macro_texts import macro_texts
from condor_lint.findings import Severity
from condor_lint.language import limits
from condor_lint.language.dialect import dialect_of
from condor_lint.language.evaluation import conditions
from condor_lint.language.evaluation.expansion import Expander
from condor_lint.language.evaluation.functions import Undecided
from condor_lint.language.evaluation.macros import mentions
from condor_lint.language.evaluation.table import Identity, Table
from condor_lint.language.lists import list_items
from condor_lint.language.loading.templates import requested
from condor_lint.language.parsing.syntax import Kind, ParsedFile, Statement, parse_document
from condor_lint.language.recipe import Facts
from condor_lint.language.records import Origin
from condor_lint.language.unexpanded import family_of
from condor_lint.pool import Host
from condor_lint.pool.readers import reader_of, split_prefix
from condor_lint.wording import quoted

_VERSION_TEST = re.compile(r"(?i)!?\s*(?:version\b|defined\s+use\b)[^$]*")
_MOST_GUARDS = 64
_MOST_RIVALS = 200  # assignments to one name in one file; each is compared with those after it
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


@cache_until_learning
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


def _is_known(version: Version) -> bool:
    return is_known_series(version) and not is_later(version)


def _refusal(statement: Statement, version: Version) -> str | None:
    """What the text shows beyond its syntax: a condition of no valid form, or a template that no release has."""
    if statement.kind in (Kind.IF, Kind.ELIF):
        # Whatever its macros hold, a condition can take no operator.
        text = re.sub(r"\$\w*\([^()$]*\)", "1", statement.value)
        if "$" not in statement.value or ("$" not in text and re.search(r"&&|\|\||^!?\s*\"?1\"?\s*[<>=!]", text)):
            why = _answer(text, version)
            return f"{quoted(statement.value)} is not a valid condition: {why}" if isinstance(why, str) else None
    elif statement.kind is Kind.USE and "$" not in statement.name and _is_known(version):
        for name, _ in requested(statement.value):
            if not catalog_for(version).template_history(statement.name, name):
                return f"no release of HTCondor has a template {quoted(f'{statement.name}:{name}')}"
    return None


def _latent(file: ParsedFile, host: Host) -> Iterator[tuple[Statement, str, Version, Severity]]:
    flaws: dict[Version, dict[int | None, str]] = {}
    for statement, guards in _guarded(file.statements):
        version = _taking_version(guards, host.version)
        if version is None:
            continue
        if version not in flaws:
            problems = parse_document(file.document, dialect_of(version)).problems()
            flaws[version] = {problem.origin.line: problem.message for problem in problems}
        if file.origin(statement).hole:
            continue
        if why := flaws[version].get(file.origin(statement).line) or _refusal(statement, version):
            yield statement, why, version, _severity(guards)


def _severity(guards: Sequence[_Guard]) -> Severity:
    switched_off = any(guard.holds and _NEVER.fullmatch(guard.condition) for guard in guards)
    return Severity.NOTE if switched_off else Severity.WARNING


@check_whole_pool("error-in-untaken-branch")
def error_in_untaken_branch(run: Run) -> Iterator[Problem]:
    for path, readers in run.file_readers.items():
        for host in {reader.version: reader for reader in readers}.values():
            file = parsed(host, path)
            latent = list(islice(_latent(file, host), limits.PROBLEMS_PER_FILE)) if file else []
            if not (file and latent):
                continue
            problems = {each for reader in readers for each in load_problems(reader)}
            reported = {problem.origin.line for problem in problems if problem.origin.file == path}
            for statement, why, version, severity in latent:
                if file.origin(statement).line not in reported:
                    who = "HTCondor" if version == host.version else f"HTCondor {version}"
                    yield Problem(
                        f"{who} will refuse to start on a host that takes this branch: {why}",
                        at_line(host, file.origin(statement)),
                        severity=severity,
                        hosts=[reader for reader in readers if reader.version == host.version],
                    )


def _extensions(file: ParsedFile, statement: Statement, guards: Sequence[_Guard], host: Host) -> list[str] | None:
    """The later values that may build on an assignment; None if its text may never be used as it stands."""
    name = statement.name.upper()
    later = [
        (other.value, other.operator, theirs == list(guards[: len(theirs)]))
        for other, theirs in _assignments(file)[name]
        if other.line > statement.line
    ]
    configuration = host.master.configuration
    following = (
        configuration.files[configuration.files.index(file.path) + 1 :] if file.path in configuration.files else ()
    )
    later += [
        (other.written, other.operator, not other.doubt)
        for other in configuration.assignments_to(name)
        if other.origin.file is None or (other.origin.file != file.path and other.origin.file in following)
    ]
    if any(operator.startswith("+") or (sure and name not in mentions(text)) for text, operator, sure in later):
        return None
    return [text for text, _, _ in later if name in mentions(text)]


@lru_cache(maxsize=1)
def _assignments(file: ParsedFile) -> dict[str, list[tuple[Statement, list[_Guard]]]]:
    """By name, with their guards."""
    guards = {statement.line: found for statement, found in _guarded(file.statements)}
    by_name: dict[str, list[tuple[Statement, list[_Guard]]]] = {}
    for statement in file.statements:
        if statement.kind is Kind.ASSIGNMENT:
            by_name.setdefault(statement.name.upper(), []).append((statement, guards.get(statement.line, [])))
    return by_name


def _latent_expressions(
    file: ParsedFile, host: Host, read: Container[Origin]
) -> Iterator[tuple[Statement, str, Version, Severity]]:
    for statement, guards in _guarded(file.statements):
        if statement.kind is not Kind.ASSIGNMENT or file.origin(statement) in read or "$" in statement.name:
            continue
        if statement.flaw or statement.doubt or statement.dropped or statement.operator.startswith("+"):
            continue
        version = _taking_version(guards, host.version)
        if version is None or not _is_known(version) or len(_assignments(file)[statement.name.upper()]) > _MOST_RIVALS:
            continue
        extensions = _extensions(file, statement, guards, host)
        if extensions is not None:
            daemon = reader_of(_at_version(host, version), statement.name)
            name = split_prefix(host, statement.name.upper())[1]
            why = latent_error(name, statement.value, extensions, daemon, macro_texts(host.master))
            if why and (host.catalog.knob(name) or not _only_rivals_use(file, name, guards)):
                yield statement, why, version, _severity(guards)


def _only_rivals_use(file: ParsedFile, name: str, guards: Sequence[_Guard]) -> bool:
    """Whether the file lists or refers to a name only in branches that exclude the one with these guards."""
    opposites = {guard._replace(holds=not guard.holds) for guard in guards}
    users = [
        theirs
        for other, assignments in _assignments(file).items()
        for statement, theirs in assignments
        if other != name and any(f"_{word}_" in f"_{name}_" for word in _named_in(other, statement.value))
    ]
    return bool(users) and not any(map(opposites.isdisjoint, users))


def _named_in(name: str, value: str) -> Iterable[str]:
    return list_items(value.upper()) if name.endswith(("_NAMES", "_ATTRS", "_EXPRS", "LIST")) else mentions(value)


@lru_cache(maxsize=8)
def _at_version(host: Host, version: Version) -> Host:
    return host if version == host.version else host.at_version(version)


@check_whole_pool("error-in-untaken-branch")
def expression_in_untaken_branch(run: Run) -> Iterator[Problem]:
    # In a branch that cannot be decided a value is unknown, but invalid-expression still sees a transform's steps.
    read = {each.origin for each in run.loaders if not each.doubt or family_of(each.name)}
    for path, readers in run.file_readers.items():
        for host in {reader.version: reader for reader in readers}.values():
            file = parsed(host, path)
            if file is None:
                continue
            for statement, why, version, severity in islice(
                _latent_expressions(file, host, read), limits.PROBLEMS_PER_FILE
            ):
                where = "on a host" if version == host.version else f"on a host with HTCondor {version}"
                yield Problem(
                    f"{where} that takes this branch, {why}",
                    at_line(host, file.origin(statement)),
                    severity=severity,
                    hosts=[reader for reader in readers if reader.version == host.version],
                )
