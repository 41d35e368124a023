"""Measures `check` in a large repository against the first release: python benchmarks/unrelated_files.py EARLIER.

EARLIER is the condor-lint program of that release, which opened no program, manifest or script. The repository holds
a small pool among 50,000 files that have nothing to do with HTCondor. Exits 1 if the target is missed.
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from speed import CONDOR_LINT, compare, measure, typical

FILES, PER_FOLDER, RUNS, MOST_RATIO = 50_000, 25, 5, 1.5
POOL = Path(__file__).parents[1] / "examples" / "three-roles"
# The ending of a file's name, and the text that it repeats for about 2 kB.
KINDS = (
    (".py", "def total(items):\n    LIMIT = 10\n    return sum(items[:LIMIT])\n\n"),
    (".py", "import os\nHOME = os.environ.get('HOME')\n"),
    (".js", "export const double = (value) => value * 2;\n"),
    (".go", "func double(value int) int {\n\treturn value * 2\n}\n"),
    (".yaml", "- name: Install a web server\n  package:\n    name: nginx\n"),
    (".json", '{"name": "widget", "size": 3}\n'),
    (".sh", "#!/bin/sh\necho 'listen 80;' >> /etc/nginx/nginx.conf\n"),
    (".md", "A paragraph about the web shop.\n\n"),
    (".png", "\0\1\2\3"),
    (".html", "<p>A paragraph about the web shop.</p>\n"),
)


def write_repository(top: Path) -> None:
    shutil.copytree(POOL, top / "pool")
    for number in range(FILES):
        ending, text = KINDS[number % len(KINDS)]
        folder = top / f"part{number // 1000}" / f"module{number // PER_FOLDER}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"file{number}{ending}").write_text(text * (2000 // len(text)), encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", type=Path, metavar="EARLIER")
    programs = (CONDOR_LINT, parser.parse_args().earlier.absolute())
    with tempfile.TemporaryDirectory() as scratch:
        write_repository(Path(scratch))
        runs = [
            [measure([each, "check"], Path(scratch), "; 3 hosts checked") for each in programs] for _ in range(RUNS)
        ]
    ours, theirs = map(typical, zip(*runs))
    print(f"{FILES} unrelated files\n  check: {ours}\n  the first release: {theirs}")
    return 0 if compare("check / the first release", ours, theirs, most=MOST_RATIO) else 1


if __name__ == "__main__":
    sys.exit(main())
