"""What one source adds to a pool. A new source returns one, and `request.py` hands it to `assemble`."""

from __future__ import annotations

from dataclasses import dataclass, field, fields

from condor_lint.findings import Layout, NotChecked
from condor_lint.pool import Ad, Drift, Host, JobKind, Role, Workload


@dataclass(frozen=True)
class Contribution:
    """The fields mean what they do in `Pool`, but `hosts` holds no stand-ins. Contributions add up with `+`."""

    hosts: tuple[Host, ...] = ()
    jobs: tuple[JobKind, ...] = ()
    assumptions: tuple[str, ...] = ()
    not_checked: tuple[NotChecked, ...] = ()
    side_files: tuple[tuple[str, bytes], ...] = ()
    drift: tuple[Drift, ...] = ()
    stranded: tuple[Ad, ...] = ()
    unread: tuple[Role, ...] = ()  # the roles that a running pool has, and of which no daemon answered
    layout: Layout = field(default_factory=Layout)
    workloads: tuple[Workload, ...] = ()  # the first one counts

    def __add__(self, other: Contribution) -> Contribution:
        return Contribution(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))
