"""Measures `condor-lint check` against HTCondor's own tools: python benchmarks/speed.py TOOLS [--pool FOLDER].

TOOLS holds condor_upgrade_check and condor_config_val. Use a Python in which pip has installed condor-lint. Everything
runs in an empty network namespace. Exits 1 if a target is missed, by the clock or in CPU time; 2 if it cannot run.
"""

from __future__ import annotations

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from fleets import LAYOUTS, write_fleet

MOST_START_UP_RATIO, LEAST_SPEED_UP, MOST_GROWTH, MOST_MEGABYTES = 1.75, 5, 12, 1000
SMALL_RUNS, FLEET_RUNS = 20, 5
FLEET, LARGE_FLEET = 1000, 10_000
CONDOR_LINT = Path(sys.executable).with_name("condor-lint")
# HTCondor's tools would otherwise look for an interface, and ask DNS for the pool's collector.
LOOPBACK = {"_CONDOR_NETWORK_INTERFACE": "127.0.0.1", "_CONDOR_COLLECTOR_HOST": "127.0.0.1"}


class Unfinished(Exception):
    """A command stopped early, so its time says nothing."""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.3f} s, {self.cpu:.3f} s of CPU, {self.megabytes:.0f} MB"


def measure(command: Sequence[object], folder: Path, expected: str, environment: dict[str, str] | None = None) -> Cost:
    """`expected` is text that the command prints only if it has done its work."""
    words = list(map(str, command))
    with tempfile.TemporaryFile() as output:
        began = time.perf_counter()
        with subprocess.Popen(words, cwd=folder, env=environment, stdout=output, stderr=output) as child:
            usage = os.wait4(child.pid, 0)[2]
        wall = time.perf_counter() - began
        output.seek(0)
        printed = output.read().decode(errors="replace")
    if expected not in printed:
        raise Unfinished(f"{' '.join(words)} did not print {expected!r}:\n{printed[-1000:]}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 10**6)


def once_for_each(roots: Iterable[Path], command: Sequence[object], expected: str) -> Cost:
    return total(
        measure(command, root.parent, expected, {**os.environ, **LOOPBACK, "CONDOR_CONFIG": str(root)})
        for root in roots
    )


def total(costs: Iterable[Cost]) -> Cost:
    wall, cpu, megabytes = zip(*costs)
    return Cost(sum(wall), sum(cpu), max(megabytes))


def typical(costs: Iterable[Cost]) -> Cost:
    wall, cpu, megabytes = zip(*costs)
    return Cost(median(wall), median(cpu), max(megabytes))


def check(folder: Path, hosts: int) -> Cost:
    return measure([CONDOR_LINT, "check"], folder, f"; {hosts} hosts checked")


def compare(what: str, cost: Cost, other: Cost, least: float = 0, most: float = float("inf")) -> bool:
    wall, cpu = cost.wall / other.wall, cost.cpu / other.cpu
    met = least <= min(wall, cpu) and max(wall, cpu) <= most
    target = f"at least {least}" if least else f"at most {most}"
    print(f"  {what}: {wall:.2f} by the clock, {cpu:.2f} in CPU time; target {target}: {'met' if met else 'MISSED'}")
    return met


def start_up(tools: Path, pool: Path) -> bool:
    roots = sorted(pool.glob("*.conf"))
    if not roots:
        raise Unfinished(f"{pool} holds no root files named *.conf")
    # The script's own first line may name a Python without the bindings.
    command = [sys.executable, tools / "condor_upgrade_check"]
    runs = [(check(pool, len(roots)), once_for_each(roots, command, "To ask any questions")) for _ in range(SMALL_RUNS)]
    ours, theirs = map(typical, zip(*runs))
    print(f"{pool.name}\n  check: {ours}\n  condor_upgrade_check, {len(roots)} times: {theirs}")
    return compare("check / condor_upgrade_check", ours, theirs, most=MOST_START_UP_RATIO)


def fleet(tools: Path, layout: str) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        roots = write_fleet(small, layout, FLEET)
        write_fleet(large, layout, LARGE_FLEET)
        checks, dumps, large_checks = [], [], []
        for turn in range(FLEET_RUNS):  # interleaved, so that a change in the machine's load reaches all three
            checks.append(check(small, FLEET))
            dumps.append(once_for_each(roots[turn::FLEET_RUNS], [tools / "condor_config_val", "-dump"], "pool.example"))
            if turn % 2 == 0:
                large_checks.append(check(large, LARGE_FLEET))
        outages = [measure([CONDOR_LINT, "outages"], folder, "network-partition") for folder in (small, large)]
    ours, theirs, ours_large = typical(checks), total(dumps), typical(large_checks)
    print(f"{layout}\n  check, {FLEET} hosts: {ours}\n  condor_config_val -dump, {FLEET} times: {theirs}")
    print(f"  check, {LARGE_FLEET} hosts: {ours_large}")
    print(f"  outages, {FLEET} hosts: {outages[0]}\n  outages, {LARGE_FLEET} hosts: {outages[1]}")
    fast = compare("condor_config_val / check", theirs, ours, least=LEAST_SPEED_UP)
    linear = compare(f"{LARGE_FLEET} / {FLEET} hosts", ours_large, ours, most=MOST_GROWTH)
    fits = ours_large.megabytes < MOST_MEGABYTES
    print(f"  memory: target under {MOST_MEGABYTES} MB: {'met' if fits else 'MISSED'}", flush=True)
    return fast and linear and fits


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", type=Path, metavar="TOOLS")
    parser.add_argument("--pool", type=Path, default=Path(__file__).parents[1] / "examples" / "three-roles")
    parser.add_argument("--only", action="append", choices=("start-up", *LAYOUTS))
    options = parser.parse_args()
    tools, pool = options.tools.resolve(), options.pool.resolve()
    try:
        if any(name != "lo" for _, name in socket.if_nameindex()):
            os.execvp("unshare", ["unshare", "-rn" if os.geteuid() else "-n", sys.executable, *sys.argv])
        parts = options.only or ("start-up", *LAYOUTS)
        results = [start_up(tools, pool) if part == "start-up" else fleet(tools, part) for part in parts]
    except (Unfinished, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
