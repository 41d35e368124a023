"""Which of two pools' outages belong together."""

from __future__ import annotations

from collections.abc import Sequence

from condor_lint.model.outage.survival import Outage


def paired(before: Sequence[Outage], after: Sequence[Outage]) -> list[tuple[Outage, Outage]]:
    """Those of one scenario that share a submit and an execute host. A change may split or join classes."""
    earlier = [(outage, *_members(outage)) for outage in before]
    return [
        (old, new)
        for new in after
        for submit, execute in [_members(new)]
        for old, old_submit, old_execute in earlier
        if old.scenario is new.scenario and submit & old_submit and execute & old_execute
    ]


def _members(outage: Outage) -> tuple[set[tuple[str, str]], set[tuple[str, str]]]:
    return (
        {(side.host.group, side.host.name) for side in outage.submit},
        {(side.host.group, side.host.name) for side in outage.execute},
    )
