"""`condor-lint init`."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from condor_lint.cli.options import Strings, reads_pool
from condor_lint.cli.output import print_lines
from condor_lint.findings import UsageError
from condor_lint.pool import Extent, Role
from condor_lint.report.terminal import printable
from condor_lint.sources.request import Request, read_site

if TYPE_CHECKING:
    from condor_lint.commands.init import Proposal


@reads_pool
def init(
    request: Request,
    paths: Annotated[Strings, typer.Argument(metavar="PATH", help="The same as --pool.")] = None,
    baseline: Annotated[
        bool, typer.Option("--baseline", help="Also accept today's findings, so that only new ones fail.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing condor-lint.toml or baseline.")] = False,
) -> None:
    """Write a condor-lint.toml from the layout that is found.

    It describes files, so it takes no --live, --collector or --set.
    """
    from condor_lint.commands.init import propose
    from condor_lint.writing import write_files

    proposal = propose(replace(request, paths=(*(paths or ()), *request.paths)), force=force, with_baseline=baseline)
    accepted = [_write_baseline(proposal, force)] if baseline else []
    write_files({proposal.path: proposal.text.encode()})
    print_lines(map(printable, [*_summary(proposal), *accepted, "", *_next_steps(proposal, baseline)]))


def _write_baseline(proposal: "Proposal", force: bool) -> str:
    from condor_lint.checks.engine.run import check_pool
    from condor_lint.cli.baselines import counted_entries
    from condor_lint.commands.check import baseline
    from condor_lint.commands.init import require_replaceable

    path = proposal.baseline
    require_replaceable(path)
    if os.path.exists(path) and not force:
        raise UsageError(f"{os.path.relpath(path)} already exists; --force replaces it")
    # Read as `check` will: saved output's own version outranks the file's, though not that of --condor-version.
    site = read_site(Request((os.path.dirname(proposal.path),), edited=((proposal.path, proposal.text.encode()),)))
    baseline.existing(path)  # refuses a file that is no baseline
    entries = baseline.write(path, check_pool(site.pool), site.root)
    return f"Accepted {counted_entries(entries)} in {os.path.relpath(path)}."


def _summary(proposal: "Proposal") -> Iterator[str]:
    hosts = [host for host in proposal.pool.seen if host.extent is not Extent.FRAGMENT]
    counts = {role.value: sum(role in host.roles for host in hosts) for role in Role}
    counts["no role"] = sum(not host.roles for host in hosts)
    roles = ", ".join(f"{name}: {count}" for name, count in counts.items() if count)
    found = f"{len(hosts)} host{'s' * (len(hosts) != 1)}" + (f" ({roles})" if roles else "")
    yield f"Wrote {os.path.relpath(proposal.path)} for {found}."
    if proposal.why_undeclared:
        yield f"Discovery stays on, because {proposal.why_undeclared}."
    else:
        yield "It lists the hosts. A file that none of them reads will be reported as not checked."
    if os.path.basename(proposal.path).startswith("."):
        yield "Its name begins with a dot, so that HTCondor passes over it in a config.d."


def _next_steps(proposal: "Proposal", has_baseline: bool) -> Iterator[str]:
    folder = os.path.relpath(os.path.dirname(proposal.path))
    yield "Next:" if folder == "." else f"Next, in {folder}:"
    if any(host.version_assumed for host in proposal.pool.seen):
        yield "  - Fill in `version`. Until then, it is assumed."
    if has_baseline:
        yield "  - See what was accepted:  condor-lint check --no-baseline"
    else:
        yield "  - See what is wrong:      condor-lint check"
        yield f"  - Accept the rest so far: condor-lint check --write-baseline {os.path.basename(proposal.baseline)}"
        yield "    and uncomment `baseline`, so that only new findings fail."
    yield "  - Run it on every change: docs/ci.md in condor-lint's source has a hook and CI jobs."
