"""Runs the checks over a pool."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from itertools import product
from pkgutil import walk_packages
from typing import Union

from condor_lint.checks import rules
from condor_lint.checks.context import Run
from condor_lint.checks.engine import sides as branch_sides
from condor_lint.checks.engine.follow_ups import with_follow_ups
from condor_lint.checks.engine.gathering import Tally
from condor_lint.checks.engine.pairing import judge_pairings
from condor_lint.checks.engine.placeholders import allowing_for_placeholders
from condor_lint.checks.engine.silencing import RULE_IDS, silence
from condor_lint.checks.lines import Line, assignments_of, parsed
from condor_lint.checks.problems import Problem
from condor_lint.checks.registry import CHECKS, Check, Scope
from condor_lint.checks.rule_book import RuleBook, rule_book
from condor_lint.findings import Finding, Outcome, Severity
from condor_lint.language.records import Assignment
from condor_lint.model.classes.grouping import grouped
from condor_lint.model.classes.sharing import HostClass, Sharing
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
    pool: Pool,
    wanted: Callable[[str], bool] = lambda rule_id: True,
    book: RuleBook | None = None,
    *,
    follow_ups: bool = True,
) -> Outcome:
    """Every finding of the rules that are wanted, the worst first, and what could not be checked.

    A caller that shows no remedies can save the time of trying them out, with `follow_ups=False`.
    """
    book = book or rule_book(pool.policy)
    piece = any(host.partial for host in pool.seen)
    tally = Tally(book, gaps_of(pool))
    run = Run(pool)
    checks = [check for check in (*all_checks(), *book.site_checks) if wanted(check.rule_id)]
    for results, hosts in _runs(run, checks):
        for rule_id, result in results:
            if piece and isinstance(result, Problem) and result.unproven:
                result.severity = Severity.NOTE
            for each in allowing_for_placeholders(rule_id, result, hosts):
                tally.add(rule_id, each, hosts)
    decided = {check.rule_id for check in checks} - tally.undecided_rules
    outcome = silence(tally.outcome(), run, book, decided, audit=list(filter(wanted, RULE_IDS)))
    if not follow_ups:
        return outcome
    findings = with_follow_ups(outcome.findings, run, _lease_rules(), partial(_lease_findings, book))
    return replace(outcome, findings=tuple(findings))


@cache
def _lease_rules() -> frozenset[str]:
    """Less those of goals, whose remedy is a command."""
    package = f"{rules.__name__}.leases."
    ids = (check.rule_id for check in all_checks() if getattr(check.run, "__module__", "").startswith(package))
    return frozenset(rule_id for rule_id in ids if not rule_id.startswith("outage-goal-"))


def _lease_findings(book: RuleBook, pool: Pool) -> Sequence[Finding]:
    return check_pool(pool, _lease_rules().__contains__, book, follow_ups=False).findings


def _runs(run: Run, checks: Sequence[Check]) -> Iterator[tuple[_Results, Sequence[Host]]]:
    pool, everyone = run.pool, run.host_classes
    class_numbers = {host: number for number, each in enumerate(everyone) for host in each.hosts}

    def for_readers(
        ask: Callable[[Host], _Results], file: str | None, hosts: list[Host]
    ) -> Iterator[tuple[_Results, Sequence[Host]]]:
        for members in grouped(hosts, class_numbers.get):
            yield from _shared(ask, HostClass(members, everyone[class_numbers[members[0]]].varying), subject=file)

    line_checks = [check for check in checks if check.scope is Scope.LINE]
    for assignment, hosts in tracked(run.loaders.items(), "Checking lines"):
        yield from for_readers(partial(_run_line, line_checks, assignment), assignment.origin.file, hosts)
    yield from _undecided_branches(run, [check for check in checks if check.rule_id in branch_sides.RULE_IDS])
    file_checks = [check for check in checks if check.scope is Scope.FILE]
    for path, hosts in tracked(run.file_readers.items(), "Checking files"):
        yield from for_readers(partial(_run_file, file_checks, path), path, hosts)
    for check in tracked(checks, "Checking the pool"):
        if check.scope is Scope.POOL:
            yield _run(check, run), pool.seen or pool.hosts
        elif check.scope is Scope.PAIRINGS:
            judge = partial(judge_pairings, scenario=check.scenario, judge=check.run)
            yield _run(replace(check, run=judge), run), pool.seen or pool.hosts
        goals = (pool.goals,) if check.with_goals else ()
        for sides in _sides(check, everyone):
            yield from _shared(partial(_run_hosts, check, goals), *sides)


def _undecided_branches(run: Run, checks: Sequence[Check]) -> Iterator[tuple[_Results, Sequence[Host]]]:
    of_lines, of_hosts = ([each for each in checks if each.scope is scope] for scope in (Scope.LINE, Scope.HOST))
    for host, hosts in branch_sides.sides_of(run):
        results = [result for check in of_hosts for result in _run(check, host)]
        for line in assignments_of(host):
            if branch_sides.stands_in_side(line.origin, host):
                results += _run_line(of_lines, line, host)
        yield [(rule_id, each) for rule_id, each in results if branch_sides.is_about_side(each, host)], hosts


def _sides(check: Check, everyone: list[HostClass]) -> Iterator[tuple[HostClass, ...]]:
    """The classes from which a check of hosts or of roles takes its arguments."""
    if check.scope is Scope.HOST:
        yield from ((each,) for each in everyone if not each.hosts[0].is_stock)
    elif check.scope is Scope.ROLES:
        whole = (each for each in everyone if each.hosts[0].extent is not Extent.FRAGMENT)
        for group in grouped(whole, lambda each: each.hosts[0].group):
            for sides in product(*([each for each in group if role in each.hosts[0].roles] for role in check.roles)):
                if check.with_goals or not all(each.hosts[0].is_stock for each in sides):
                    yield sides


def _shared(
    run: Callable[..., _Results], *sides: HostClass, subject: str | None = None
) -> Iterator[tuple[_Results, Sequence[Host]]]:
    return Sharing(run, _located, _moved, subject).results(*sides)


def _located(results: _Results) -> bool:
    return any(isinstance(each, Problem) for _, each in results)


def _moved(results: _Results, earlier: _Results) -> _Results:
    known = {_first_line(each) for _, each in earlier}
    return [(rule_id, each) for rule_id, each in results if _first_line(each) not in known]


def _first_line(result: Problem | Unknown) -> tuple[str, int | None] | None:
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
