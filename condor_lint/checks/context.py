"""One run of the checks over one pool. What several checks need is worked out once, and is dropped with the run."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

from condor_lint.checks.lines import assignments_of, file_readers, parsed
from condor_lint.language.parsing.statements import Statement
from condor_lint.language.records import Assignment
from condor_lint.model.classes.sharing import HostClass, host_classes
from condor_lint.pool import Host, Pool

Function = TypeVar("Function", bound=Callable[..., Any])


class Run:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.answers: dict[tuple[object, ...], Any] = {}

    @cached_property
    def loaders(self) -> dict[Assignment, list[Host]]:
        """Every assignment in the pool, with the hosts that read it."""
        hosts: dict[Assignment, list[Host]] = {}
        for host in self.pool.hosts:  # a stand-in may have been given a what-if
            for assignment in assignments_of(host):
                hosts.setdefault(assignment, []).append(host)
        return hosts

    @cached_property
    def file_readers(self) -> dict[str, list[Host]]:
        return file_readers(self.pool)

    @cached_property
    def host_classes(self) -> list[HostClass]:
        return host_classes(self.pool.hosts)

    def statements(self) -> Iterator[Statement]:
        """Those of every file that is read in the pool, in branches that were not taken too."""
        for path, hosts in self.file_readers.items():
            if file := parsed(hosts[0], path):
                yield from file.statements


def once_per_run(function: Function) -> Function:
    """Keeps the results of a function in the Run that is its first argument."""

    @wraps(function)
    def remembered(run: Run, *arguments: object) -> Any:
        key = (function, *arguments)
        if key not in run.answers:
            run.answers[key] = function(run, *arguments)
        return run.answers[key]

    return cast(Function, remembered)
