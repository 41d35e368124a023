"""CPU time and peak memory of `check` on very large inputs: python benchmarks/large_inputs.py [SHAPE...]."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

_ROLES = "use ROLE : Submit\nuse ROLE : Execute\n"


def _each(pattern: str, count: int, between: str = "\n") -> str:
    """The names hold the count, so that no size profits from what another left in a cache."""
    return between.join(pattern.format(f"{count}{number}") for number in range(count)) + "\n"


def _host(text: str) -> dict[str, str]:
    return {"condor_config": _ROLES + text}


def _hundred_hosts(count: int) -> dict[str, str]:
    nodes = {f"nodes/wn{number:03}.conf": f"NUM_CPUS = {number + 1}\n" for number in range(100)}
    return {"common/10-site.conf": _ROLES + _each("RACK_{0} = 1", count), **nodes}


# The full size, and the files for a size.
SHAPES: dict[str, tuple[int, Callable[[int], dict[str, str]]]] = {
    "custom-knobs": (50_000, lambda n: _host(_each("RACK_{0} = 1", n))),
    "advertised-knobs": (
        5_000,
        lambda n: _host(f"{_each('RACK_{0} = 1', n)}STARTD_ATTRS = {_each('RACK_{0}', n, ' ')}"),
    ),
    "hundred-hosts": (5_000, _hundred_hosts),
    "long-expression": (100_000, lambda n: _host("START = " + "||".join(["A"] * n) + "\n")),
    "overridden-lines": (5_000, lambda n: _host(_each("ALIVE_INTERVAL = {0}", n))),
    "reused-macro": (2_500, lambda n: _host(_each("A = {0}\nRACK_{0} = $(A)", n))),
    "extended-list": (5_000, lambda n: _host(_each("ALLOW_WRITE = $(ALLOW_WRITE) h{0}", n))),
    "undefined-macros": (5_000, lambda n: _host("START = " + _each("$(RACK_{0})", n, " && "))),
    "long-line": (3_000_000, lambda n: _host("ALLOW_READ = " + "x" * n + "\n")),
    "dump": (10_000, lambda n: {"saved.txt": "# Configuration from machine: a\n" + _each("RACK_{0} = 1", n)}),
}


def main() -> None:
    for shape in sys.argv[1:] or SHAPES:
        size, files = SHAPES[shape]
        with tempfile.TemporaryDirectory() as folder:
            for name, text in files(size).items():
                Path(folder, name).parent.mkdir(exist_ok=True)
                Path(folder, name).write_text(text, encoding="utf-8")
            command = [sys.executable, "-m", "condor_lint", "check", folder]
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        cost = f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss // 1024} MB"
        print(f"{shape}, {size:,}: {cost}, exit status {os.waitstatus_to_exitcode(status)}", flush=True)


if __name__ == "__main__":
    main()
