"""What the harnesses share: their form, and running a command in this process."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import typer

from condor_lint.cli.app import application
from condor_lint.findings import UsageError

HOME = Path(__file__).parent


@dataclass(frozen=True)
class Harness:
    name: str
    exercise: Callable[[bytes, Path], None]  # writes the input into an empty folder and runs commands on it
    line: Callable[[Random], str]  # a line that is likely to get past the parser
    more_seeds: Callable[[], Iterable[bytes]] = tuple

    def seeds(self) -> list[bytes]:
        return [*(path.read_bytes() for path in sorted((HOME / "seeds" / self.name).iterdir())), *self.more_seeds()]

    def with_new_lines(self, data: bytes, random: Random) -> bytes:
        lines = data.split(b"\n")
        for _ in range(random.choice((1, 1, 2, 4, 8))):
            at = random.randint(1, len(lines))
            lines[at : at + (random.random() < 0.2)] = [self.line(random).encode()]
        return b"\n".join(lines)


@cache
def _command() -> Any:
    return typer.main.get_command(application())


def run(*arguments: object) -> None:
    """Lets every exception through but a refusal of the input."""
    output = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", errors="backslashreplace")
    with redirect_stdout(output), redirect_stderr(output), suppress(UsageError):
        _command().main([str(each) for each in arguments], "condor-lint", standalone_mode=False)
