"""Saved `condor_config_val` output, through `check` and one of `outages` and `show`."""

from __future__ import annotations

from pathlib import Path
from random import Random

from fuzz.harness import Harness, run
from fuzz.statements import NUMBERS, VERSIONS, assignment, extreme, name, value


def exercise(data: bytes, folder: Path) -> None:
    path = folder / "saved.txt"
    path.write_bytes(data)
    run("check", path, "--format", "json" if len(data) % 3 else "text")
    run("outages" if len(data) % 2 else "show", "--pool", path)


def _line(random: Random) -> str:
    line = f"/etc/condor/condor_config, line {random.choice(NUMBERS)}"
    place = random.choice((line, f"{line}, use ROLE:Submit+1", "<Default>", "<Detected>", "<Environment>", ""))
    return random.choice(
        (
            assignment(random),
            extreme(random),
            f"{assignment(random)}\n # at: {place}\n # expanded: {value(random)}",
            f" # {random.choice(('raw', 'default', '  '))}: {value(random)}",
            f"{name(random)} @=end\n{value(random)}\n@end",
            f"# from {place}",
            f"CONDOR_VERSION = {random.choice(VERSIONS)}.{random.choice(NUMBERS)}",
            f"SUBSYSTEM = {random.choice(('SCHEDD', 'STARTD', value(random)))}",
        )
    )


HARNESS = Harness("dump", exercise, _line)
