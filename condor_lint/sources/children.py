"""Runs HTCondor's own code in a child process, since it may exit, hang or run the commands of a configuration."""

from __future__ import annotations

import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

_MEMORY_BYTES = 2**31


@dataclass(frozen=True)
class Ended:
    status: int  # negative for a signal
    output: bytes
    errors: str


def run_child(
    command: Sequence[str],
    seconds: float,
    *,
    given: bytes = b"",
    environment: Mapping[str, str] | None = None,
    own_session: bool = False,
) -> Ended:
    """Raises TimeoutError when the time is up, and another OSError if the program cannot be started.

    With `own_session` the commands that the child started end with it, but Ctrl-C reaches it only from the main thread.
    """
    import subprocess

    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, **(environment or {})},
        start_new_session=own_session,
    ) as child:
        try:
            _limit_memory(child.pid)
            output, errors = child.communicate(given, timeout=seconds)
        except BaseException as error:
            with suppress(OSError):
                (os.killpg if own_session else os.kill)(child.pid, signal.SIGKILL)
            if isinstance(error, subprocess.TimeoutExpired):
                raise TimeoutError from None
            raise
    return Ended(child.returncode, output, errors.decode(errors="replace"))


def _limit_memory(pid: int) -> None:
    """A macro cycle that adds text at each turn would fill the memory of a host that is running jobs."""
    import resource

    with suppress(OSError, ValueError):
        resource.prlimit(pid, resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
