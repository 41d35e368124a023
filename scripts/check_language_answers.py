"""Compares the evaluator with recorded answers of condor_config_val.

    python -m scripts.check_language_answers CASES ANSWERS

Each line of ANSWERS is a JSON object: `file` (in the folder CASES), `version`, `args`, `knob`, `result` (value,
undefined, load-fails, aborts or hangs), and where they apply `value` and `env`. In a value, a byte that is
not UTF-8 stands as a backslash escape. Rows that the evaluator calls unknown are listed apart;
any disagreement gives exit status 1.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from condor_lint.catalog import parse_version
from condor_lint.language.configuration import load
from condor_lint.language.recipe import Absent, Facts, Recipe, RootFile
from condor_lint.language.records import Fault, State


@dataclass(frozen=True)
class Cases:
    """The disk, as seen from the folder in which the real tool ran."""

    folder: Path

    def locate(self, written: str) -> str:
        if not (self.folder / written).exists():
            raise Absent(written)
        return str(self.folder / written)

    def read(self, path: str) -> bytes:
        return Path(path).read_bytes()

    def names(self, path: str) -> list[str]:
        return [entry.name for entry in Path(path).iterdir() if not entry.is_dir()]


def answer(folder: Path, row: dict[str, Any]) -> tuple[str, str | None]:
    """The evaluator's result and value."""
    arguments = row["args"]
    options = dict(zip(arguments, arguments[1:]))
    facts = Facts(environment=tuple(row.get("env", {}).items()), whole_environment=True)
    root = RootFile(str(folder / row["file"]))
    recipe = Recipe((root,), parse_version(row["version"]), Cases(folder), facts, rendered=True)
    configuration = load(recipe, options.get("-subsystem", "TOOL"), options.get("-local-name"))
    if any(problem.fatal for problem in configuration.problems):
        return "load-fails", None
    value = configuration.lookup(row["knob"])
    if "-raw" in arguments:
        return ("value", value.raw) if value.raw else ("undefined", None)
    if value.fault in (Fault.CYCLE, Fault.FUNCTION):
        return "fault", None
    if value.state is State.UNKNOWN or (value.text is None and configuration.gaps):
        return "unknown", None
    if value.text is None:
        return "undefined", None
    return "value", value.text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def recorded(row: dict[str, Any]) -> tuple[str, str | None]:
    return "fault" if row["result"] in ("aborts", "hangs") else row["result"], row.get("value")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("answers", type=Path)
    arguments = parser.parse_args()
    counts = Counter({"agree": 0, "unknown": 0, "disagree": 0})
    unknown = set()
    for line in arguments.answers.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        ours = answer(arguments.cases.resolve(), row)
        if ours == recorded(row):
            counts["agree"] += 1
        elif ours[0] == "unknown" and row["result"] == "value":
            counts["unknown"] += 1
            unknown.add(row["file"])
        else:
            counts["disagree"] += 1
            print(f"{row['file']} {row['version']} {row['args']} {row['knob']}: {ours!a}, not {recorded(row)!a}")
    print("unknown:", ", ".join(sorted(unknown)) or "none")
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    return 1 if counts["disagree"] else 0


if __name__ == "__main__":
    sys.exit(main())
