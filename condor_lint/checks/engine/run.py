"""Runs the checks over a pool."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from importlib import import_module
from itertools import product
from pkgutil import walk_packages
from typing import Union

from condor_lint.checks import rules
from condor_lint.checks.engine.gathering import Tally
from condor_lint.checks.engine.lone_file import is_lone_piece, with_lone_file_placed
from condor_lint.checks.engine.placeholders import allowing_for_placeholders
from condor_lint.checks.engine.sharing import Kin, Sharing, kin_of
from condor_lint.checks.engine.silencing import RULE_IDS, silence
from condor_lint.checks.lines import Line, file_readers, loaders, parsed
from condor_lint.checks.problems import Problem
from condor_lint.checks.registry import CHECKS, Check, Scope
from condor_lint.checks.rule_book import RuleBook, rule_book
from condor_lint.findings import Outcome, Severity
from condor_lint.language.records import Assignment
from condor_lint.pool import Extent, Host, Pool, Unknown
from condor_lint.pool.readers import gaps_of
from condor_lint.progress import tracked

_Results = list[tuple[str, Union[Problem, Unknown]]]


@cache
def all_checks() -> tuple[Check, ...]:
    for module in walk_packages(rules.__path__, f"{rules.__name__}."):
        import_module(module.name)
    return tuple(CHECKS)


def check_pool(
    pool: Pool, wanted: Callable[[str], bool] = lambda rule_id: True, book: RuleBook | None = None
) -> Outcome:
    """Every finding of the rules that are wanted, the worst first, and what could not be checked."""
    book = book or rule_book(pool.policy)
    piece = is_lone_piece(pool)
    pool = with_lone_file_placed(pool)
    tally = Tally(book, gaps_of(pool))
    checks = [check for check in (*all_checks(), *book.site_checks) if wanted(check.rule_id)]
    for results, hosts in _runs(pool, checks):
        for rule_id, result in results:
            if piece and isinstance(result, Problem) and result.unproven:
                result.severity = Severity.NOTE
            for each in allowing_for_placeholders(rule_id, result, hosts):
                tally.add(rule_id, each, hosts)
    decided = {check.rule_id for check in checks} - tally.undecided_rules
    return silence(tally.outcome(), pool, book, decided, audit=list(filter(wanted, RULE_IDS)))


def _runs(pool: Pool, checks: Sequence[Check]) -> Iterator[tuple[_Results, Sequence[Host]]]:
    everyone = kin_of(pool.hosts)
    kin_by_host = {host: number for number, kin in enumerate(everyone) for host in kin.hosts}

    def for_readers(
        run: Callable[[Host], _Results], file: str | None, hosts: list[Host]
    ) -> Iterator[tuple[_Results, Sequence[Host]]]:
        readers: dict[int, list[Host]] = {}
        for host in hosts:
            readers.setdefault(kin_by_host[host], []).append(host)
        for number, members in readers.items():
            yield from _shared(run, Kin(members, everyone[number].varying), subject=file)

    line_checks = [check for check in checks if check.scope is Scope.LINE]
    for assignment, hosts in tracked(loaders(pool).items(), "Checking lines"):
        yield from for_readers(partial(_run_line, line_checks, assignment), assignment.origin.file, hosts)
    file_checks = [check for check in checks if check.scope is Scope.FILE]
    for path, hosts in tracked(file_readers(pool).items(), "Checking files"):
        yield from for_readers(partial(_run_file, file_checks, path), path, hosts)
    for check in tracked(checks, "Checking the pool"):
        if check.scope is Scope.POOL:
            yield _run(check, pool), pool.seen or pool.hosts
        goals = (pool.goals,) if check.with_goals else ()
        for sides in _sides(check, everyone):
            yield from _shared(partial(_run_hosts, check, goals), *sides)


def _sides(check: Check, everyone: list[Kin]) -> Iterator[tuple[Kin, ...]]:
    """The kin from which a check of hosts or of roles takes its arguments."""
    if check.scope is Scope.HOST:
        yield from ((kin,) for kin in everyone if not kin.hosts[0].is_stock)
    elif check.scope is Scope.ROLES:
        groups: dict[str, list[Kin]] = {}
        for kin in everyone:
            if kin.hosts[0].extent is not Extent.FRAGMENT:
                groups.setdefault(kin.hosts[0].group, []).append(kin)
        for group in groups.values():
            for sides in product(*([kin for kin in group if role in kin.hosts[0].roles] for role in check.roles)):
                if check.with_goals or not all(kin.hosts[0].is_stock for kin in sides):
                    yield sides


def _shared(
    run: Callable[..., _Results], *sides: Kin, subject: str | None = None
) -> Iterator[tuple[_Results, Sequence[Host]]]:
    return Sharing(run, _located, _moved, subject).results(*sides)


def _located(results: _Results) -> bool:
    return any(isinstance(each, Problem) for _, each in results)


def _moved(results: _Results, earlier: _Results) -> _Results:
    leads = {_lead(each) for _, each in earlier}
    return [(rule_id, each) for rule_id, each in results if _lead(each) not in leads]


def _lead(result: Problem | Unknown) -> tuple[str, int | None] | None:
    places = result.places if isinstance(result, Problem) else ()
    return next(((place.file, place.line) for place in places if place.file), None)


def _run_line(checks: Sequence[Check], assignment: Assignment, host: Host) -> _Results:
    line = Line(host, assignment)
    return [result for check in checks for result in _run(check, line)]


def _run_file(checks: Sequence[Check], path: str, host: Host) -> _Results:
    file = parsed(host, path)
    return [result for check in checks for result in _run(check, file, host)] if file else []


def _run_hosts(check: Check, extra: tuple[object, ...], *hosts: Host) -> _Results:
    return _run(check, *hosts, *extra)


def _run(check: Check, *arguments: object) -> _Results:
    results: _Results = []
    try:
        for result in check.run(*arguments):
            results.append((check.rule_id, result))
    except Unknown as unknown:
        results.append((check.rule_id, unknown))
    return results
