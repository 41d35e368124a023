"""Where a report or a baseline may be written, so that nothing is lost and no daemon trips over it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress

from condor_lint.checks.lines import file_readers
from condor_lint.commands.check import baseline
from condor_lint.findings import UsageError
from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.pool import Pool
from condor_lint.sources.classify import naming
from condor_lint.sources.classify.content import Kind
from condor_lint.sources.classify.survey import Survey
from condor_lint.sources.jobs.submit_files import is_submit_file
from condor_lint.sources.tree.disk import DiskTree, boundary
from condor_lint.sources.tree.globs import Exclusions
from condor_lint.writing import write_files

_INPUTS = (Kind.CONFIGURATION, Kind.DUMP, Kind.SYSTEMD, Kind.SYSCTL, Kind.SUBMIT_FILE)


def save_report(path: str, report: str, pool: Pool | None) -> None:
    if not path:
        raise UsageError("--output needs the name of a file")
    require_no_escape(path)
    if what := _input_at(os.path.realpath(path), pool):
        raise UsageError(f"--output would replace {path}, which is {what}")
    if pool:
        require_passed_over(path, pool)
    write_files({path: report.encode(errors="backslashreplace")})


def require_not_read(path: str, inputs: Iterable[str]) -> None:
    """For logs and lists of jobs, which the pool knows nothing of."""
    if path != "-" and os.path.realpath(path) in map(os.path.realpath, inputs):
        raise UsageError(f"--output would replace {path}, which this run reads")


def require_no_escape(path: str) -> None:
    """A CI job names a file of the checkout, and a pull request can make that name a link."""
    top = boundary(os.getcwd())
    tree, spelt = DiskTree([top]), os.path.abspath(path)
    if os.path.lexists(os.path.join(top, ".git")) and tree.holds(spelt):
        try:
            tree.real(spelt)
        except OutOfReach as refusal:
            raise UsageError(f"{path} is not used, because {refusal}") from None


def require_passed_over(path: str, pool: Pool) -> None:
    """A file that is there already, and that no host read, is one that HTCondor passes over."""
    real = os.path.realpath(path)
    folder, name = os.path.split(real)
    if not naming.is_config_folder(folder) or naming.is_never_read(name) or os.path.exists(real):
        return
    if any(os.path.dirname(file) == folder for file in file_readers(pool)):
        raise UsageError(f"HTCondor would read {path} as configuration, and refuse it; begin its name with a dot")


def _input_at(real: str, pool: Pool | None) -> str:
    """What the file is, if it is of a kind that condor-lint reads, in this run or in another."""
    if real.endswith(".toml"):
        return "part of the configuration of condor-lint"
    if not os.path.isfile(real):
        return ""
    if pool and real in map(os.path.realpath, (*file_readers(pool), *dict(pool.side_files))):
        return "part of the configuration"
    with suppress(UsageError):
        baseline.read(real)
        return "a baseline"
    survey = Survey(DiskTree([real]), Exclusions())
    with suppress(Absent, OutOfReach):
        kind = Kind.SUBMIT_FILE if is_submit_file(survey, real) else survey.content(real).kind
        if kind in _INPUTS:
            return kind.value
    return ""
