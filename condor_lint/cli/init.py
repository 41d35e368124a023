"""`condor-lint init`."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from condor_lint.cli.options import Strings, reads_pool
from condor_lint.cli.output import print_lines
from condor_lint.pool import Extent, Role
from condor_lint.report.terminal import printable
from condor_lint.sources import naming
from condor_lint.sources.request import Request

if TYPE_CHECKING:
    from condor_lint.advice.first_settings import Proposal


@reads_pool
def init(
    request: Request,
    paths: Annotated[Strings, typer.Argument(metavar="[PATH]...", help="The same as --pool.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing condor-lint.toml.")] = False,
) -> None:
    """Write a condor-lint.toml from the layout that is found."""
    from condor_lint.advice.first_settings import propose
    from condor_lint.advice.fixes import write_files

    proposal = propose(replace(request, paths=(*(paths or ()), *request.paths)), force=force)
    write_files({proposal.path: proposal.text.encode()})
    print_lines(map(printable, [*_summary(proposal), "", *_next_steps(proposal)]))


def _summary(proposal: "Proposal") -> Iterator[str]:
    pool, folder = proposal.pool, os.path.dirname(proposal.path)
    hosts = [host for host in pool.seen if host.extent is not Extent.FRAGMENT]
    counts = {role.value: sum(role in host.roles for host in hosts) for role in Role}
    counts["no role"] = sum(not host.roles for host in hosts)
    roles = ", ".join(f"{name}: {count}" for name, count in counts.items() if count)
    found = f"{len(hosts)} host{'s' * (len(hosts) != 1)}" + (f" ({roles})" if roles else "")
    yield f"Wrote {os.path.relpath(proposal.path)} for {found}."
    if proposal.why_undeclared:
        yield f"Discovery stays on, because {proposal.why_undeclared}."
    else:
        yield "It lists the hosts. A file that none of them reads will be reported as not checked."
    files = {path for host in pool.seen for path in host.master.configuration.files}
    if any(os.path.dirname(path) == folder and naming.number_of(path) for path in files):
        yield "If this folder is deployed as a config.d, leave condor-lint's files out: HTCondor would refuse them."


def _next_steps(proposal: "Proposal") -> Iterator[str]:
    from condor_lint.sources.settings_text import BASELINE_NAME

    folder = os.path.relpath(os.path.dirname(proposal.path))
    yield "Next:" if folder == "." else f"Next, in {folder}:"
    if any(host.version_assumed for host in proposal.pool.seen):
        yield "  - Fill in `version`. Until then, it is assumed."
    yield "  - See what is wrong:      condor-lint check"
    yield f"  - Accept the rest so far: condor-lint check --write-baseline {BASELINE_NAME}"
    yield "    and uncomment `baseline`, so that only new findings fail."
    yield "  - Run it on every change: docs/ci.md in condor-lint's source has a hook and CI jobs."
