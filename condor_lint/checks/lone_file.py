"""The roles of a file that is the whole pool and states none."""

from __future__ import annotations

from dataclasses import replace

from condor_lint.checks.lines import Line, assignments_of
from condor_lint.language.recipe import File
from condor_lint.pool import ROLE_OF_DAEMON, Extent, Host, Pool, Role


def with_lone_file_placed(pool: Pool) -> Pool:
    """The file takes each role for which it sets a knob, so that the rules about that role see it."""
    if len(pool.seen) != 1:
        return pool
    [lone] = pool.seen
    if lone.roles or lone.extent is not Extent.SITE_FILES or [type(step) for step in lone.recipe.steps] != [File]:
        return pool
    stand_ins = [host for host in pool.hosts if host is not lone]
    free = {role for host in stand_ins if host.is_stock and host.version == lone.version for role in host.roles}
    roles = frozenset(free & _roles_addressed(lone))
    return replace(pool, hosts=(replace(lone, roles=roles), *(host for host in stand_ins if not host.roles & roles)))


def _roles_addressed(host: Host) -> set[Role]:
    roles = set()
    for assignment in assignments_of(host):
        line = Line(host, assignment)
        if line.knob:
            named = line.prefix or line.name.partition("_")[0]
            readers = {ROLE_OF_DAEMON.get(reader) for reader in line.knob.readers or {named}}
            roles |= readers if len(readers) == 1 else {ROLE_OF_DAEMON.get(named)}
    return {role for role in roles if role}
