"""`learn`: writes down what a release later than the catalog has built in."""

from __future__ import annotations

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from condor_lint.catalog import Version, is_later
from condor_lint.catalog.learnt import Learnt
from condor_lint.catalog.learnt_files import to_bytes
from condor_lint.decoding import decode
from condor_lint.findings import UsageError
from condor_lint.sources.releases.learning import from_bindings, from_dump, from_tool
from condor_lint.writing import write_files


@dataclass(frozen=True)
class Lesson:
    learnt: Learnt
    path: str | None  # None if the catalog has the release, so that nothing was written


def learn(saved: str | None, tool: str | None, *, bindings: bool, output: str | None) -> Lesson:
    """With no source named, it asks the condor_config_val on PATH. Raises UsageError."""
    if sum((saved is not None, tool is not None, bindings)) > 1:
        raise UsageError("give only one of FILE, --tool and --bindings")
    if saved is not None:
        learnt = from_dump(saved, _text(saved))
    elif bindings:
        learnt = from_bindings()
    elif program := tool or shutil.which("condor_config_val"):
        learnt = from_tool(program)
    else:
        raise UsageError("condor_config_val is not on PATH; name it with --tool, or give saved output, or --bindings")
    version = Version(*learnt.release)
    if not is_later(version):
        return Lesson(learnt, None)
    path = output or f"htcondor-{version}.json"
    if saved is not None and os.path.realpath(path) == os.path.realpath(saved):
        raise UsageError(f"--output {path} would replace the file that was read")
    write_files({path: to_bytes(learnt)})
    return Lesson(learnt, path)


def _text(path: str) -> str:
    try:
        return decode(Path(path).read_bytes())
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
