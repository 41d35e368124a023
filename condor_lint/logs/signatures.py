"""The signatures and failure modes, loaded from the two data files beside this one."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum, IntEnum
from functools import cache
from pathlib import Path
from typing import Any

from condor_lint.decoding import parse_toml


class Confidence(IntEnum):
    LOW = 1
    MEDIUM = 2
    HIGH = 3


class Effect(Enum):
    LOSS = "loss"  # a running job was lost
    FAULT = "fault"  # wrong, whatever became of running jobs
    SYMPTOM = "symptom"  # trouble that running jobs may have outlived
    ROUTINE = "routine"  # what a healthy pool logs too


@dataclass(frozen=True)
class Meaning:
    mode: str
    effect: Effect
    confidence: Confidence


@dataclass(frozen=True)
class Signature:
    name: str
    daemon: str
    anchor: bytes
    pattern: re.Pattern[bytes]
    source: str
    versions: str
    meaning: Meaning | None
    beside: tuple[str, ...]
    says: str


@dataclass(frozen=True)
class Mode:
    name: str
    summary: str
    detail: str
    knobs: tuple[tuple[str, str], ...]  # role and name
    undecided: tuple[str, ...]
    command: str
    supersedes: tuple[str, ...]
    explains: tuple[str, ...]
    step: str
    ranks_last: bool


def _tables(name: str) -> dict[str, Any]:
    return parse_toml(Path(__file__).with_name(name).read_text(encoding="utf-8"))


@cache
def signatures() -> tuple[Signature, ...]:
    return tuple(
        Signature(
            name,
            table["daemon"],
            table["anchor"].encode(),
            re.compile(table["pattern"].replace(" ", r"\s*").encode()),
            table["source"],
            table["versions"],
            Meaning(table["mode"], Effect(table["effect"]), Confidence[table["confidence"].upper()])
            if "mode" in table
            else None,
            tuple(table.get("beside", ())),
            table.get("says", ""),
        )
        for name, table in _tables("signatures.toml").items()
    )


@cache
def modes() -> dict[str, Mode]:
    return {
        name: Mode(
            name,
            table["summary"],
            table["detail"],
            tuple(tuple(knob.split(":")) for knob in table["knobs"]),
            tuple(table["undecided"]),
            table["command"],
            tuple(table.get("supersedes", ())),
            tuple(table.get("explains", ())),
            table["step"],
            table.get("ranks_last", False),
        )
        for name, table in _tables("modes.toml").items()
    }
