"""The output of `check --diff`: a unified diff, byte for byte, that `patch -p1` and `git apply` accept."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from difflib import diff_bytes, unified_diff

from condor_lint.commands.check.fixes import Repair
from condor_lint.report.terminal import counted, shown_path


def patch(repair: Repair) -> Iterator[bytes]:
    for path in sorted(repair.after):
        # A tab ends a name that holds spaces.
        name = os.fsencode(shown_path(path)) + (b"\t" if " " in path else b"")
        before, after = _lines(repair.before[path]), _lines(repair.after[path])
        for line in diff_bytes(unified_diff, before, after, b"a/" + name, b"b/" + name):
            yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def summary(repair: Repair, *, written: bool) -> str:
    verb = "repaired" if written else "would repair"
    lines = [
        f"left {os.path.relpath(path)} as it was: {why}. --diff prints its repairs" for path, why in repair.left.items()
    ]
    files = counted(len(repair.after) - len(repair.left), "file")
    return "\n".join([*lines, f"{verb} {counted(repair.fixed, 'finding')} in {files}"])


def _lines(content: bytes) -> list[bytes]:
    """Only a line feed ends a line, as in HTCondor."""
    return re.findall(rb"[^\n]*\n|[^\n]+", content)
