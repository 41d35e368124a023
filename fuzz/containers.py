"""A script, Dockerfile, Compose file, manifest or cloud-init file, through `check`."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from random import Random

from fuzz.harness import HOME, Harness, run

_NAMES = ((b"FROM", "Dockerfile"), (b"services:", "compose.yaml"), (b"kind:", "pod.yaml"), (b"#cloud", "user-data"))


def exercise(data: bytes, folder: Path) -> None:
    name = next((name for mark, name in _NAMES if mark in data[:40]), "setup.sh")
    (folder / name).write_bytes(data)
    (folder / "kustomization.yaml").write_bytes(data.partition(b"#kustomization")[2])
    (folder / "10-role.conf").write_text("use ROLE : Execute\n", encoding="utf-8")
    run("check", folder, *(("--format", "json") if len(data) % 3 else ("--fix", "--unsafe-fixes")))


@cache
def _lines() -> list[str]:
    seeds = sorted((HOME / "seeds/containers").iterdir())
    return [line for path in seeds for line in path.read_text(encoding="utf-8").splitlines()]


def _line(random: Random) -> str:
    """The start of one line of the seeds and the end of another."""
    first, second = random.choices(_lines(), k=2)
    return first if random.random() < 0.5 else first[: random.randint(0, 60)] + second[random.randint(0, 30) :]


HARNESS = Harness("containers", exercise, _line)
