"""Writes examples/workload: the queue and the history of an invented pool. Every run gives the same files."""

from __future__ import annotations

import json
import math
import random
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent.parent / "examples" / "workload"
NOW = 1_798_761_600  # 2027-01-01 00:00 UTC
HOUR = 3600
HISTORY_SECONDS = 48 * HOUR
IDLE_JOBS = 40


class Kind(NamedTuple):
    per_hour: float
    median_seconds: int
    cores: int
    lease: int
    transfers: str


KINDS = (
    Kind(7, 240, 1, 2400, "YES"),
    Kind(4, 2 * HOUR, 1, 2400, "YES"),
    Kind(1.5, 5 * HOUR, 4, 1200, "IF_NEEDED"),
    Kind(1.5, 14 * HOUR, 8, 7200, "NO"),
)


def main() -> None:
    chance = random.Random(7)
    queue: list[dict[str, object]] = []
    history: list[dict[str, object]] = []

    def ad(kind: Kind, submitted: int) -> dict[str, object]:
        return {
            "GlobalJobId": f"submit.example.org#{len(queue) + len(history) + 1}.0#{submitted}",
            "JobUniverse": 5,
            "RequestCpus": kind.cores,
            "JobLeaseDuration": kind.lease,
            "ShouldTransferFiles": kind.transfers,
        }

    for kind in KINDS:
        start = NOW - 3 * HISTORY_SECONDS
        while (start := start + round(chance.expovariate(kind.per_hour / HOUR))) < NOW:
            seconds = round(kind.median_seconds * math.exp(chance.uniform(-0.9, 0.9)))
            repeated = chance.random() < 0.005 * seconds / HOUR
            lost = round(seconds * chance.random()) if repeated else 0
            job = {**ad(kind, start - lost - 60), "JobCurrentStartDate": start, "NumJobStarts": 1 + repeated}
            if start + seconds > NOW:
                queue.append({**job, "JobStatus": 2, "RemoteWallClockTime": lost, "ServerTime": NOW})
            elif start + seconds > NOW - HISTORY_SECONDS:
                ended = {"JobStatus": 4, "CompletionDate": start + seconds, "RemoteWallClockTime": seconds + lost}
                history.append({**job, **ended})
    for kind in chance.choices(KINDS, [kind.per_hour for kind in KINDS], k=IDLE_JOBS):
        queue.append({**ad(kind, NOW - chance.randrange(HOUR)), "JobStatus": 1, "NumJobStarts": 0, "ServerTime": NOW})
    FOLDER.mkdir(exist_ok=True)
    for name, ads in (("queue", queue), ("history", history)):
        (FOLDER / f"{name}.jsonl").write_text("".join(json.dumps(each, separators=(",", ":")) + "\n" for each in ads))


if __name__ == "__main__":
    main()
