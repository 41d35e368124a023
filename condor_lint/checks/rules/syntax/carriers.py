"""Mistakes in the script, image or playbook around the configuration. The extractors find them while they read."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.checks.context import Run
from condor_lint.checks.problems import Problem
from condor_lint.checks.registry import check_whole_pool
from condor_lint.findings import CarrierFault


def _faults(run: Run, rule_id: str) -> Iterator[tuple[CarrierFault, dict[str, str]]]:
    return ((fault, dict(fault.details)) for fault in run.pool.layout.faults if fault.rule == rule_id)


@check_whole_pool("macro-run-by-shell")
def macro_run_by_shell(run: Run) -> Iterator[Problem]:
    for fault, details in _faults(run, "macro-run-by-shell"):
        macro = details["macro"]
        yield Problem(
            f"HTCondor never sees {macro}: the shell runs it as a command, and writes that command's output instead",
            fault.location,
            remedy=f"write \\{macro}, or quote the text so that the shell leaves it alone (<<'EOF' for a heredoc)",
            fix=fault.fix,
        )


@check_whole_pool("unread-file")
def placed_where_nothing_reads(run: Run) -> Iterator[Problem]:
    for fault, details in _faults(run, "unread-file"):
        folder, usual = details["folder"], f"{details['home']}/config.d"
        what = f"`{folder}/{details['name']}`" if folder in (usual, details["home"]) else f"what is put in `{folder}`"
        yield Problem(
            f"HTCondor never reads {what}, so those settings have no effect",
            fault.location,
            remedy=f"put it in {usual}, under a name that LOCAL_CONFIG_DIR_EXCLUDE_REGEXP does not match",
        )
