"""The decorators that tie a generator function to a rule file, one for each thing that a check can look at."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any, Optional, TypeVar, Union

from condor_lint.checks.context import Run
from condor_lint.checks.lines import Line
from condor_lint.checks.pairings import Pairing
from condor_lint.checks.problems import Problem
from condor_lint.language.parsing.syntax import ParsedFile
from condor_lint.model.bounds import Scenario
from condor_lint.pool import Host, Role, Unknown

# A check that cannot decide raises Unknown, or yields it and goes on with the rest.
Results = Iterator[Union[Problem, Unknown]]


class Scope(Enum):
    LINE = "line"
    FILE = "file"
    HOST = "host"
    ROLES = "roles"
    PAIRINGS = "pairings"
    POOL = "pool"


@dataclass(frozen=True)
class Check:
    rule_id: str
    scope: Scope
    run: Callable[..., Any]  # gives Results; a check of pairings gives one problem or None
    roles: tuple[Role, ...] = ()
    with_goals: bool = False
    scenario: Scenario | None = None


CHECKS: list[Check] = []

AnyCheck = TypeVar("AnyCheck", bound=Callable[..., Any])
LineCheck = Callable[[Line], Results]
FileCheck = Callable[[ParsedFile, Host], Results]
HostCheck = Callable[[Host], Results]
PairingCheck = Callable[[Pairing], Optional[Problem]]
PoolCheck = Callable[[Run], Results]


def _register(rule_id: str, scope: Scope, **options: Any) -> Callable[[AnyCheck], AnyCheck]:
    def decorate(function: AnyCheck) -> AnyCheck:
        CHECKS.append(Check(rule_id, scope, function, **options))
        return function

    return decorate


def check_line(rule_id: str) -> Callable[[LineCheck], LineCheck]:
    """Called with every assignment that a host or fragment reads."""
    return _register(rule_id, Scope.LINE)


def check_file(rule_id: str) -> Callable[[FileCheck], FileCheck]:
    """Called with every file that is read, all its branches and comments included, and a host that reads it."""
    return _register(rule_id, Scope.FILE)


def check_host(rule_id: str) -> Callable[[HostCheck], HostCheck]:
    """Called with every host and fragment that was read, whatever its role."""
    return _register(rule_id, Scope.HOST)


def check_roles(rule_id: str, *roles: Role, with_goals: bool = False) -> Callable[[AnyCheck], AnyCheck]:
    """Called with one host of each role given, for every combination in a group; `with_goals` adds the pool's Goals.

    A role that is absent is played by its stand-in. Fragments are left out.
    """
    return _register(rule_id, Scope.ROLES, roles=roles, with_goals=with_goals)


def check_pairings(rule_id: str, scenario: Scenario | None = None) -> Callable[[PairingCheck], PairingCheck]:
    """Called with the timers of a submit host and an execute host, once for all the pairs whose timers are equal.

    A pair is listed as not checked if a value that the scenario needs is unknown; with no scenario, if any is.
    """
    return _register(rule_id, Scope.PAIRINGS, scenario=scenario)


def check_whole_pool(rule_id: str) -> Callable[[PoolCheck], PoolCheck]:
    """Called once, with the run, which holds the whole pool. For what no fixed number of hosts can show."""
    return _register(rule_id, Scope.POOL)
