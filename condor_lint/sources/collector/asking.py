"""Puts one question to the child program."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

from condor_lint.sources.children import run_child

_PROGRAM = Path(__file__).with_name("child.py")
# The bindings drop the cause of a failure, and say only which step failed.
_REASONS = (
    ("Failed to connect", "it cannot be reached"),
    ("Failed to start command", "it refused the request or dropped the connection; READ access is needed"),
    ("Failed to receive reply", "it refused the request or dropped the connection; READ access is needed"),
    ("Not authorized", "it refused the request; READ access is needed"),
    ("Failed communication with collector", "it cannot be reached, or it refused the request"),
)


class NoAnswer(Exception):
    """The message says why."""


def ask(question: dict[str, Any], seconds: float) -> dict[str, Any]:
    """The program is run as a script, so that no module is taken from the working directory."""
    try:
        ended = run_child([sys.executable, str(_PROGRAM)], seconds, given=json.dumps(question).encode())
    except TimeoutError:
        raise NoAnswer(f"it did not answer within {seconds:.0f} s") from None
    except OSError as error:
        raise NoAnswer(f"Python cannot be started to ask it: {error.strerror}") from None
    try:
        answer: dict[str, Any] = json.loads(ended.output.splitlines()[-1] if ended.status == 0 else "")
    except (IndexError, ValueError):
        said = " ".join(ended.errors.split())[-300:] or f"exit status {ended.status}"
        raise NoAnswer(f"the bindings ended before they had an answer: {said}") from None
    if failure := answer.get("error"):
        raise NoAnswer(next((reason for start, reason in _REASONS if failure.startswith(start)), failure))
    return answer
