"""Assignments that nothing reads: misspelt knobs, and knobs on the wrong role."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from condor_lint.checks.lines import Line, loaders, unseen
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import Results, check_pool
from condor_lint.checks.spelling import nearest
from condor_lint.findings import Severity
from condor_lint.language.records import Assignment
from condor_lint.pool import ROLE_OF_DAEMON, Extent, Host, Pool, Role
from condor_lint.readers import configurations, reader_of, running


@lru_cache(maxsize=1)
def names_in_use(pool: Pool) -> frozenset[str]:
    """Every name that the pool's files refer to, or list as an attribute or a member of something."""
    names = {name for host in pool.seen for reading in configurations(host) for name in reading.mentioned}
    for text in {assignment.written for assignment in loaders(pool)}:
        names.update(re.findall(r"\w+", text.upper()))
    return frozenset(names)


@check_pool("misspelt-knob")
def misspelt_knob(pool: Pool) -> Iterator[Problem]:
    for assignment, hosts in loaders(pool).items():
        lines = (Line(host, assignment) for host in hosts)
        if assignment.origin.template or any(line.knob for line in lines):
            continue
        name, catalog = Line(hosts[0], assignment).name, hosts[0].catalog
        if name in names_in_use(pool) or catalog.history(name):
            continue
        meant = nearest(name, catalog.names)
        if meant:
            yield Problem(
                f"{assignment.spelling} has no effect: HTCondor has no such knob, and {meant} is very like it",
                at(assignment),
                remedy=f"rename it to {meant}, which makes the setting take effect",
                hosts=hosts,
            )


def _reading_roles(line: Line) -> set[Role]:
    """The roles that read a line's knob; empty when any host may."""
    readers = line.knob.readers if line.knob else frozenset()
    if line.prefix or not readers <= ROLE_OF_DAEMON.keys():
        return set()
    return {ROLE_OF_DAEMON[reader] for reader in readers}


def _may_read(host: Host, assignment: Assignment) -> bool:
    line = Line(host, assignment)
    if host.extent is Extent.FRAGMENT or not host.roles or not line.knob or not _reading_roles(line):
        return True
    return not line.knob.readers.isdisjoint(running(host)) or any(
        line.name in reading.mentioned for reading in configurations(host)
    )


@check_pool("knob-on-wrong-role")
def knob_on_wrong_role(pool: Pool) -> Results:
    for assignment, hosts in loaders(pool).items():
        if assignment.origin.template or any(_may_read(host, assignment) for host in hosts):
            continue
        line = Line(hosts[0], assignment)
        roles = sorted(_reading_roles(line), key=lambda role: role.value)
        readers = [host for role in roles for host in pool.of(role) if host.group == line.host.group]
        values = [reader_of(host, line.name).value(line.name) for host in readers]
        if not line.wins or any(value.raw == line.value.raw for value in values):
            continue  # a harmless copy of what the reader has anyway
        doubt = next(filter(None, (unseen(host, f"whether anything reads {line.name}") for host in hosts)), None)
        if doubt:
            yield doubt
            continue
        # Without the reader's files, this may be one copy of a file that every host gets.
        shown = any(host.extent is not Extent.DEFAULTS for host in readers)
        role_lines = line.host.master.configuration.assignments_to("DAEMON_LIST")
        own_file = any(each.origin.file == assignment.origin.file for each in role_lines)
        wanted = " or ".join(role.value for role in roles)
        yield Problem(
            f"{line.name} has no effect here: only {wanted} hosts read it, and none of them loads this line",
            at(assignment),
            *(at(value.assignment, f"what {wanted} uses") for value in values[:1] if value.assignment),
            remedy=f"move the line to {wanted}, or delete it",
            severity=Severity.WARNING if shown or own_file else Severity.NOTE,
            hosts=hosts,
        )
