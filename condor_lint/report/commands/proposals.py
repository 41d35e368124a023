"""The output of `init`."""

from __future__ import annotations

import os.path
from collections.abc import Iterator

from condor_lint.commands.init import Proposal
from condor_lint.pool import Extent, Role
from condor_lint.report.commands.checks import counted_entries
from condor_lint.report.terminal import counted


def render(proposal: Proposal) -> Iterator[str]:
    yield from _summary(proposal)
    if proposal.accepted is not None:
        yield f"Accepted {counted_entries(proposal.accepted)} in {os.path.relpath(proposal.baseline)}."
    yield ""
    yield from _next_steps(proposal)


def _summary(proposal: Proposal) -> Iterator[str]:
    hosts = [host for host in proposal.pool.seen if host.extent is not Extent.FRAGMENT]
    counts = {role.value: sum(role in host.roles for host in hosts) for role in Role}
    counts["no role"] = sum(not host.roles for host in hosts)
    roles = ", ".join(f"{name}: {count}" for name, count in counts.items() if count)
    found = counted(len(hosts), "host") + (f" ({roles})" if roles else "")
    yield f"Wrote {os.path.relpath(proposal.path)} for {found}."
    if proposal.why_undeclared:
        yield f"Discovery stays on, because {proposal.why_undeclared}."
    else:
        yield "It lists the hosts. A file that none of them reads will be reported as not checked."
    if os.path.basename(proposal.path).startswith("."):
        yield "Its name begins with a dot, so that HTCondor passes over it in a config.d."


def _next_steps(proposal: Proposal) -> Iterator[str]:
    folder = os.path.relpath(os.path.dirname(proposal.path))
    yield "Next:" if folder == "." else f"Next, in {folder}:"
    if any(host.version_assumed for host in proposal.pool.seen):
        yield "  - Fill in `version`. Until then, it is assumed."
    if proposal.accepted is not None:
        yield "  - See what was accepted:  condor-lint check --no-baseline"
    else:
        yield "  - See what is wrong:      condor-lint check"
        yield f"  - Accept the rest so far: condor-lint check --write-baseline {os.path.basename(proposal.baseline)}"
        yield "    and uncomment `baseline`, so that only new findings fail."
    yield "  - Run it on every change: docs/ci.md in condor-lint's source has a hook and CI jobs."
