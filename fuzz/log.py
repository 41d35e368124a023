"""A daemon's log, through `diagnose`."""

from __future__ import annotations

import gzip
import re
from functools import cache
from pathlib import Path
from random import Random

from condor_lint.logs.files import BLOCK
from fuzz.harness import HOME, Harness, run
from fuzz.statements import NUMBERS

# Only what follows the first block is read by the search for anchors.
_FIRST_BLOCK = (b"x" * 4095 + b"\n") * (BLOCK // 4096)
_STAMPS = (
    *("05/06/24 10:10:00", "12/31/24 23:59:59", "1/1 00:00:00", "99/99/99 99:99:99", "00/00 00:00:00", "10:10:00 PM"),
    *("2024-05-06T10:10:00.5+02:00", "20240506 10:10:00", "31.12.24 10:10:00", "Mon May  6 10:10:00 2024"),
    *("6/May/2024:10:10:00", "1714990200", "(2999999999)", "> 05/06 11:10:00", "ShadowLog:12:05/06 10:10:00", ""),
)


def exercise(data: bytes, folder: Path) -> None:
    path = folder / "ShadowLog"
    path.write_bytes(data if len(data) % 4 else _FIRST_BLOCK + data)
    run("diagnose", path, "--format", "json" if len(data) % 3 else "text")


@cache
def _messages() -> list[str]:
    return [line[18:] for line in (HOME / "seeds/log/every-signature.log").read_text(encoding="utf-8").splitlines()]


def _line(random: Random) -> str:
    event = random.choice(("", "", "", "024 (007.000.000) "))
    line = f"{event}{random.choice(_STAMPS)} {random.choice(_messages())}"
    return re.sub(r"\d+", lambda number: random.choice(NUMBERS) if random.random() < 0.05 else number[0], line)


def _encoded() -> list[bytes]:
    text = "".join(f"05/06/24 10:10:00 {message}\n" for message in _messages()[:12])
    return [gzip.compress(text.encode(), mtime=0), text.encode("utf-16"), text.replace("\n", "\r\n").encode()]


HARNESS = Harness("log", exercise, _line, _encoded)
