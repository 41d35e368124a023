"""Rewrites the parts of the docs that are generated. A test fails when one is out of date.

- docs/rules.md, from the rule files.
- In a `console` block, the output below a `$ condor-lint` line, where the block shows any.
- What stands between `<!-- output of: COMMAND -->` and `<!-- end -->`.

A command runs in the folder of an example's README, or of the example that its page is named after, and otherwise at
the top of the checkout.
"""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from scripts import rule_reference

ROOT = Path(__file__).resolve().parent.parent
_CONSOLE = re.compile(r"(?ms)^(```console\n\$ (condor-lint [^\n]*)\n)(?!```|\$ ).*?^(```)$")
_SECTION = re.compile(r"(?ms)^(<!-- output of: ([^\n]*) -->\n).*?^(<!-- end -->)$")


def pages() -> list[Path]:
    return [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/README.md"))]


def refreshed(page: Path) -> str:
    if page == ROOT / "docs" / "rules.md":
        return rule_reference.page()
    example = ROOT / "examples" / page.stem
    folder = page.parent if page.name == "README.md" else example if example.is_dir() else ROOT

    def with_output(found: re.Match[str]) -> str:
        return found[1] + _output(found[2], folder) + found[3]

    return _SECTION.sub(with_output, _CONSOLE.sub(with_output, page.read_text(encoding="utf-8")))


def _output(command: str, folder: Path) -> str:
    program, *arguments = shlex.split(command)
    start = {"condor-lint": [sys.executable, "-m", "condor_lint"], "python": [sys.executable]}[program]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    result = subprocess.run([*start, *arguments], cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    if result.returncode not in (0, 1):
        raise SystemExit(f"{command} failed: {result.stderr}")
    return result.stdout


if __name__ == "__main__":
    for each in pages():
        each.write_text(refreshed(each), encoding="utf-8")
