"""What HTCondor's own reader printed, or why it failed."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence

from condor_lint.findings import HostPath, UsageError
from condor_lint.language.records import LoadFailure, LoadProblem, Origin
from condor_lint.sources.children import run_child

TIMEOUT_VARIABLE = "CONDOR_LINT_LIVE_TIMEOUT"
_DEFAULT_SECONDS = 30.0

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
        ended = run_child(command, seconds, environment=environment, own_session=True)
    except TimeoutError:
        raise Hang(
            f"--live: {reader} did not finish in {seconds:g} s. Macros that refer to each other in a circle do "
            f"that, as does an included command or a DNS look-up that hangs. Check the files by their path, "
            f"or raise {TIMEOUT_VARIABLE}"
        ) from None
    except OSError as error:
        raise UsageError(f"--live: {reader} cannot be started: {error.strerror}") from None
    if ended.status:
        raise _failure(reader, ended.status, ended.errors)
    return ended.output


def _time_limit() -> float:
    text = os.environ.get(TIMEOUT_VARIABLE) or str(_DEFAULT_SECONDS)
    if not re.fullmatch(r"[0-9]{1,5}(\.[0-9]+)?", text) or not float(text):
        raise UsageError(f"{TIMEOUT_VARIABLE}={text!r} is not a number of seconds")
    return float(text)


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
