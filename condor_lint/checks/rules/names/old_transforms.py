"""Job transforms in the ClassAd syntax, which the schedd has stopped reading (job_transforms.cpp: initAndReconfig)."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.checks.lines import Line
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import check_line
from condor_lint.language.unexpanded import BRACKET_TRANSFORMS_REMOVED
from condor_lint.model.job.transforms import is_ignored_transform
from condor_lint.pool.readers import listed

_PREFIX = "JOB_TRANSFORM_"


@check_line("old-transform-syntax")
def old_transform_syntax(line: Line) -> Iterator[Problem]:
    if not (line.name.startswith(_PREFIX) and line.wins and is_ignored_transform(line.daemon, line.name)):
        return
    if line.name.removeprefix(_PREFIX) in listed(line.host, "JOB_TRANSFORM_NAMES"):
        yield Problem(
            f"no job gets what {line.assignment.spelling} sets: "
            f"the schedd ignores a transform in brackets from {BRACKET_TRANSFORMS_REMOVED} on",
            at(line.assignment),
            remedy="rewrite it with SET, DEFAULT and REQUIREMENTS statements",
            by_version=True,
        )
