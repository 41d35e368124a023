"""`check --fix` and `check --diff`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from condor_lint.cli.output import print_bytes, print_message
from condor_lint.commands.check import fixes
from condor_lint.findings import Outcome
from condor_lint.report.commands.patches import patch
from condor_lint.report.terminal import counted
from condor_lint.sources.request import Request


def repair(request: Request, examine: Callable[[Request], Outcome], *, write: bool, unsafe: bool) -> None:
    planned = fixes.plan(lambda edited: examine(replace(request, edited=tuple(edited.items()))), unsafe=unsafe)
    if write:
        fixes.write(planned)
    else:
        print_bytes(patch(planned))
    verb = "repaired" if write else "would repair"
    print_message(f"{verb} {counted(planned.fixed, 'finding')} in {counted(len(planned.after), 'file')}")
