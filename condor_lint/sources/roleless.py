"""Where configuration belongs that is all that was given, and states no role: every role is taken to read it.

Someone who asks about one such file or folder is asking about its lines, not about HTCondor's defaults.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from condor_lint.language.recipe import File
from condor_lint.pool import Extent, Host, Pool
from condor_lint.sources.assumptions import PACKAGED_CE, assumptions_about

_NAME_OF_A_PIECE = re.compile(r"[0-9]{2}|condor_config\.(?!local$)|.*\.inc(lude)?$")
_NO_HOST = "No file has a known host, so these figures are the defaults'; name the files with --submit or --execute."


def with_roleless_placed(pool: Pool) -> Pool:
    """A fragment is left as it is: the files beside it were not read, so a finding about its host could be false."""
    if len(pool.seen) != 1 or pool.seen[0].roles or pool.seen[0].extent is Extent.FRAGMENT:
        return pool
    is_compute_entrypoint = PACKAGED_CE in pool.seen[0].recipe.missing  # no startd or negotiator reads a CE's files
    return pool if is_compute_entrypoint else _everywhere(pool)


def for_figures(pool: Pool) -> Pool:
    """Figures cannot be given without a host, so for them a lone fragment is placed too.

    Of several files without a host, nothing tells which belong together. They stay out, and that is said.
    """
    if not pool.seen or any(host.roles and host.extent is not Extent.FRAGMENT for host in pool.seen):
        return pool
    return _everywhere(pool) if len(pool.seen) == 1 else replace(pool, assumptions=(*pool.assumptions, _NO_HOST))


def _everywhere(pool: Pool) -> Pool:
    [lone] = pool.seen
    unread = [host for host in pool.hosts if host.unread]
    if not (hosts := tuple(_in_place_of(lone, [host for host in pool.hosts if host not in (lone, *unread)]))):
        return pool
    outdated = assumptions_about([host for host in pool.hosts if not host.unread])
    kept = (text for text in pool.assumptions if text not in outdated)
    return replace(pool, hosts=(*hosts, *unread), assumptions=(*assumptions_about(hosts), *kept))


def _in_place_of(lone: Host, stand_ins: Sequence[Host]) -> Iterator[Host]:
    """One host for all the roles, unless a version, a fact or a what-if was given for some of them alone."""
    alike: dict[object, list[Host]] = {}
    for host in stand_ins:
        alike.setdefault((host.version, host.recipe.steps, host.recipe.facts, host.sysctl), []).append(host)
    for first, *others in alike.values():
        stated = first if lone.version_assumed or (len(alike) > 1 and not first.version_assumed) else lone
        steps = (*lone.recipe.steps, *(step for step in first.recipe.steps if step not in lone.recipe.steps))
        facts = (first if len(alike) > 1 else lone).recipe.facts
        yield replace(
            lone,
            roles=first.roles.union(*(host.roles for host in others)),
            recipe=replace(lone.recipe, steps=steps, version=stated.version, facts=facts),
            version_assumed=stated.version_assumed,
            extent=Extent.SITE_FILES if lone.extent is Extent.FRAGMENT else lone.extent,
            sysctl=tuple(dict(lone.sysctl + first.sysctl).items()),
            roles_assumed=True,
            partial=_is_named_as_a_piece(lone),
        )


def _is_named_as_a_piece(host: Host) -> bool:
    if host.extent is not Extent.SITE_FILES or len(host.recipe.steps) != 1:
        return False
    [step] = host.recipe.steps
    return isinstance(step, File) and _NAME_OF_A_PIECE.match(os.path.basename(step.path)) is not None
