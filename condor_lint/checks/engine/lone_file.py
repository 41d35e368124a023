"""The roles of a file that is the whole pool and states none."""

from __future__ import annotations

import os
import re
from dataclasses import replace

from condor_lint.checks.lines import Line, assignments_of
from condor_lint.language.recipe import File
from condor_lint.pool import ROLE_OF_DAEMON, Extent, Host, Pool, Role

_NAME_OF_A_PIECE = re.compile(r"[0-9]{2}|condor_config\.(?!local$)|.*\.inc(lude)?$")


def _lone_file(pool: Pool) -> str | None:
    if len(pool.seen) != 1 or pool.seen[0].roles or pool.seen[0].extent is not Extent.SITE_FILES:
        return None
    steps = pool.seen[0].recipe.steps
    return steps[0].path if len(steps) == 1 and isinstance(steps[0], File) else None


def is_lone_piece(pool: Pool) -> bool:
    """Whether the file's name says that it is read among others, which may define its macros."""
    path = _lone_file(pool)
    return path is not None and _NAME_OF_A_PIECE.match(os.path.basename(path)) is not None


def with_lone_file_placed(pool: Pool) -> Pool:
    """The file takes each role for which it sets a knob, so that the rules about that role see it."""
    if _lone_file(pool) is None:
        return pool
    [lone] = pool.seen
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
