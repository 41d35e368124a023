"""Scores `diagnose` on the kept logs of lab trials: python -m scripts.score_diagnoses FOLDER.

FOLDER holds a folder for each trial, with its logs and its result.json. What is expected comes from the result alone:
what was done to the pool, the settings, and whether the job survived. Exits 1 if a trial is misread.
"""

from __future__ import annotations

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from condor_lint.logs.diagnosis import diagnose

NOTHING = "no diagnosis"
OUTAGES = ("submit-restart", "submit-power-loss", "network-partition", "schedd-hang", "central-outage")


def acceptable(result: dict[str, Any]) -> set[str]:
    """The first diagnoses that the trial's settings and scenario make possible."""
    lines = (line.partition("=") for line in (*result["submit"], *result["execute"], *result["job"]))
    settings = {name.strip().upper(): value.strip().lower() for name, _, value in lines}
    lease = settings.get("JOB_LEASE_DURATION", settings.get("JOB_DEFAULT_LEASE_DURATION"))
    scenario = result["scenario"]
    if result["survived"]:
        return {NOTHING}
    if scenario not in OUTAGES:
        retirement = int(settings.get("MAXJOBRETIREMENTTIME", 0)) - int(settings.get("MACHINEMAXVACATETIME", 600))
        stopped_at = result["job_age"] + int(settings.get("SHUTDOWN_GRACEFUL_TIMEOUT", 1800))
        return {"retirement-cut-short" if scenario == "graceful-off" and stopped_at < retirement else NOTHING}
    if lease == "0":
        return {"zero-lease"}
    modes = {"job-lease-expired"}
    if lease == "":
        modes.add("no-lease")
    if "false" in (settings.get("STARTER_HANDLES_ALIVES"), settings.get("STARTD_SENDS_ALIVES")):
        modes.add("claim-lease-expired")
    if scenario == "network-partition":
        modes.add("undetected-disconnect")
    if scenario == "schedd-hang":
        modes |= {"schedd-unresponsive", "shadow-lost"}
    return modes


def first_diagnosis(trial: Path) -> str:
    diagnoses = diagnose([str(trial)]).diagnoses
    return diagnoses[0].mode.name if diagnoses else NOTHING


def main(folder: Path) -> int:
    counts: Counter[tuple[str, str, str]] = Counter()
    wrong = 0
    for path in sorted(folder.glob("*/result.json")):
        result = json.loads(path.read_text())
        first = first_diagnosis(path.parent)
        counts[result["scenario"], "survived" if result["survived"] else "lost", first] += 1
        if first not in acceptable(result):
            wrong += 1
            print(f"wrong: {path.parent.name}: {first}, not {' or '.join(sorted(acceptable(result)))}")
    for (scenario, outcome, first), count in sorted(counts.items()):
        print(f"{scenario:18} {outcome:9} {first:22} {count:4}")
    total = sum(counts.values())
    print(f"{total - wrong} of {total} trials right")
    return 1 if wrong or not total else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
