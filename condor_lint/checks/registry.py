"""The decorators that tie a generator function to a rule file, one for each thing that a check can look at."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any, TypeVar, Union

from condor_lint.checks.lines import Line
from condor_lint.checks.problems import Problem
from condor_lint.language.parsing.syntax import ParsedFile
from condor_lint.pool import Host, Pool, Role, Unknown

# A check that cannot decide raises Unknown, or yields it and goes on with the rest.
Results = Iterator[Union[Problem, Unknown]]


class Scope(Enum):
    LINE = "line"
    FILE = "file"
    HOST = "host"
    ROLES = "roles"
    POOL = "pool"


@dataclass(frozen=True)
class Check:
    rule_id: str
    scope: Scope
    run: Callable[..., Results]
    roles: tuple[Role, ...] = ()
    with_goals: bool = False


CHECKS: list[Check] = []

AnyCheck = TypeVar("AnyCheck", bound=Callable[..., Results])
LineCheck = Callable[[Line], Results]
FileCheck = Callable[[ParsedFile, Host], Results]
HostCheck = Callable[[Host], Results]
PoolCheck = Callable[[Pool], Results]


def _register(rule_id: str, scope: Scope, roles: tuple[Role, ...] = (), with_goals: bool = False) -> Any:
    def decorate(function: AnyCheck) -> AnyCheck:
        CHECKS.append(Check(rule_id, scope, function, roles, with_goals))
        return function

    return decorate


def check_line(rule_id: str) -> Callable[[LineCheck], LineCheck]:
    """Called with every assignment that a host or fragment reads."""
    return _register(rule_id, Scope.LINE)  # type: ignore[no-any-return]


def check_file(rule_id: str) -> Callable[[FileCheck], FileCheck]:
    """Called with every file that is read, all its branches and comments included, and a host that reads it."""
    return _register(rule_id, Scope.FILE)  # type: ignore[no-any-return]


def check_host(rule_id: str) -> Callable[[HostCheck], HostCheck]:
    """Called with every host and fragment that was read, whatever its role."""
    return _register(rule_id, Scope.HOST)  # type: ignore[no-any-return]


def check_roles(rule_id: str, *roles: Role, with_goals: bool = False) -> Callable[[AnyCheck], AnyCheck]:
    """Called with one host of each role given, for every combination in a group; `with_goals` adds the pool's Goals.

    A role that is absent is played by its stand-in. Fragments are left out.
    """
    return _register(rule_id, Scope.ROLES, roles, with_goals)  # type: ignore[no-any-return]


def check_whole_pool(rule_id: str) -> Callable[[PoolCheck], PoolCheck]:
    """Called once, with the pool and all its groups. For what no fixed number of hosts can show."""
    return _register(rule_id, Scope.POOL)  # type: ignore[no-any-return]
