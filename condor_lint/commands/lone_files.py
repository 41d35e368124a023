"""A question about one file or folder that states no role is a question about its lines, not about the defaults."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from condor_lint.pool import Extent, Host, Pool
from condor_lint.sources.assumptions import assumptions_about


def with_lone_file_everywhere(pool: Pool) -> Pool:
    """Of several such files, nothing tells which share a host, so they stay out of the figures and that is said."""
    if not pool.seen or any(host.roles and host.extent is not Extent.FRAGMENT for host in pool.seen):
        return pool
    if len(pool.seen) > 1:
        note = (
            "No file has a known host, so these figures are the defaults'; name the files with --submit or --execute."
        )
        return replace(pool, assumptions=(*pool.assumptions, note))
    [lone] = pool.seen
    hosts = tuple(_in_place_of(lone, [host for host in pool.hosts if host is not lone]))
    outdated = set(assumptions_about(pool.hosts))
    note = f"No role is stated for {lone.name}, so every role is taken to read it."
    kept = (text for text in pool.assumptions if text not in outdated)
    return replace(pool, hosts=hosts, assumptions=(*assumptions_about(hosts), note, *kept))


def _in_place_of(lone: Host, stand_ins: Sequence[Host]) -> Iterator[Host]:
    """One host for all the roles, unless a version or a what-if line was given for some of them alone."""
    alike: dict[object, list[Host]] = {}
    for host in stand_ins:
        alike.setdefault((host.version, host.recipe.steps), []).append(host)
    for first, *others in alike.values():
        stated = first if lone.version_assumed else lone
        steps = (*lone.recipe.steps, *(step for step in first.recipe.steps if step not in lone.recipe.steps))
        yield replace(
            lone,
            roles=first.roles.union(*(host.roles for host in others)),
            recipe=replace(lone.recipe, steps=steps, version=stated.version),
            version_assumed=stated.version_assumed,
            extent=Extent.SITE_FILES if lone.extent is Extent.FRAGMENT else lone.extent,
        )
