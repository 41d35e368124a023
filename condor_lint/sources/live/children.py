"""Runs HTCondor's own reader in a child process, which may exit, hang or run commands."""

from __future__ import annotations

import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress

from condor_lint.findings import HostPath, UsageError
from condor_lint.language.records import LoadFailure, LoadProblem, Origin

TIMEOUT_VARIABLE = "CONDOR_LINT_LIVE_TIMEOUT"
_DEFAULT_SECONDS = 30.0
_MEMORY_BYTES = 2**31

_INNER_PLACE = re.compile(r'^Config source Error "(.+?)", Line ([1-9][0-9]*)(?:, Include Depth [0-9]+)?: ?', re.M)
_OUTER_PLACE = re.compile(r"^Configuration Error Line ([1-9][0-9]*) while reading [\w ]*?source (.+)$", re.M)
_ANY_PLACE = re.compile(r'^Config source Error ".+?", Line [0-9]+(?:, Include Depth [0-9]+)?: ?', re.M)
_FAILURES = (
    (re.compile(r"can't open file|nested too deep"), LoadFailure.INCLUDE),
    (re.compile(r"if condition|endif|\belif\b|\belse\b"), LoadFailure.CONDITION),
)


class Hang(UsageError):
    """The reader did not finish."""


class Refusal(Exception):
    """HTCondor does not load the configuration, and names the line."""

    def __init__(self, problem: LoadProblem) -> None:
        super().__init__(problem.message)
        self.problem = problem


def output_of(reader: str, command: Sequence[str], environment: Mapping[str, str] | None = None) -> bytes:
    """Raises Refusal, Hang or UsageError."""
    seconds = _time_limit()
    try:
        child = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, **(environment or {})},
            start_new_session=True,
        )
    except OSError as error:
        raise UsageError(f"--live: {reader} cannot be started: {error.strerror}") from None
    with child:
        try:
            _limit_memory(child.pid)
            output, errors = child.communicate(timeout=seconds)
        except BaseException as error:
            with suppress(OSError):
                os.killpg(child.pid, signal.SIGKILL)  # with the commands that the configuration started
            if not isinstance(error, subprocess.TimeoutExpired):
                raise
            raise Hang(
                f"--live: {reader} did not finish in {seconds:g} s. Macros that refer to each other in a circle do "
                f"that, as does an included command or a DNS look-up that hangs. Check the files by their path, "
                f"or raise {TIMEOUT_VARIABLE}"
            ) from None
    if child.returncode:
        raise _failure(reader, child.returncode, errors.decode(errors="replace"))
    return output


def _time_limit() -> float:
    text = os.environ.get(TIMEOUT_VARIABLE) or str(_DEFAULT_SECONDS)
    if not re.fullmatch(r"[0-9]{1,5}(\.[0-9]+)?", text) or not float(text):
        raise UsageError(f"{TIMEOUT_VARIABLE}={text!r} is not a number of seconds")
    return float(text)


def _limit_memory(pid: int) -> None:
    """A macro cycle that adds text at each turn would fill the memory of a host that is running jobs."""
    import resource

    with suppress(OSError, ValueError):
        resource.prlimit(pid, resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))


def _failure(reader: str, status: int, errors: str) -> Exception:
    """The innermost line that HTCondor names is the one at fault (config.cpp: Parse_macros)."""
    said = " ".join(_ANY_PLACE.sub("", _OUTER_PLACE.sub("", errors)).split())[:500]
    if inner := _INNER_PLACE.search(errors):
        file, line = inner[1], inner[2]
    elif outer := _OUTER_PLACE.search(errors):
        file, line = outer[2], outer[1]
    elif status < 0:
        ending = f"{reader} ended on signal {-status}, as it does on some macros that refer to themselves"
        return UsageError(f"--live: {ending}{': ' if said else ''}{said}; check the files by their path")
    else:
        return UsageError(f"--live: {reader} cannot read this host's configuration: {said or f'exit status {status}'}")
    origin = Origin(HostPath(file), int(line), int(line))
    if template := re.search(r"use (\w+): does not recognise (\S+)", said):
        subject = f"{template[1]}:{template[2]}"
        return Refusal(LoadProblem(LoadFailure.TEMPLATE, f"it has no template {subject}", origin, subject))
    kind = next((kind for pattern, kind in _FAILURES if pattern.search(said)), LoadFailure.SYNTAX)
    return Refusal(LoadProblem(kind, said or "it cannot parse this line", origin))
