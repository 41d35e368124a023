"""Running the system's programs, with a time limit and a readable failure."""

from __future__ import annotations

import shlex
import subprocess
from collections.abc import Sequence

from lab import LabError


def output_of(command: Sequence[str], *, stdin: str = "", timeout: float = 120) -> str:
    """Run a command and return what it printed."""
    try:
        # Its own session keeps the terminal's Ctrl-C away, so that the lab can stop things in order.
        done = subprocess.run(
            command, input=stdin, capture_output=True, text=True, timeout=timeout, start_new_session=True
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise LabError(f"{shlex.join(command)}: {error}") from error
    if done.returncode:
        raise LabError(
            f"{shlex.join(command)} exited {done.returncode}: {(done.stderr or done.stdout)[-2000:].strip()}"
        )
    return done.stdout


class Holder:
    """A process that keeps namespaces in being for as long as its standard input is open.

    The namespaces have no name and no mount on the host, so they end with the lab even if it is killed outright.
    """

    def __init__(self, command: Sequence[str]) -> None:
        """Start `command`, a prefix that ends by executing its remaining arguments inside the new namespaces."""
        self._process = subprocess.Popen(
            [*command, "sh", "-c", "echo ready; cat; exit"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        assert self._process.stdout is not None
        answer = self._process.stdout.readline().strip()
        if answer != "ready":
            self.close()
            raise LabError(f"cannot create namespaces: {answer}")
        self.pid = self._process.pid

    def close(self) -> None:
        if self._process.returncode is None:
            self._process.communicate()
