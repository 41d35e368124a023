"""A progress bar on standard error, for the person at a terminal only."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from condor_lint.progress import LISTENER

_CELLS = 20
_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_DRAWINGS = 0.1


def show_progress(done: int, total: int, activity: str = "Reading hosts") -> None:
    """The bar is erased when all is done."""
    stream = sys.stderr
    if stream is None or not stream.isatty() or os.environ.get("TERM") == "dumb":
        return
    bar = ("#" * (_CELLS * done // max(total, 1))).ljust(_CELLS, "-")
    line = f"{activity} [{bar}] {done}/{total}" if done < total else ""
    width = os.get_terminal_size(stream.fileno()).columns or 80
    stream.write(f"\r{line[: width - 1]}\x1b[K")
    stream.flush()


@contextmanager
def showing_progress() -> Iterator[None]:
    """Shows the tracked loops, once the run has lasted long enough for someone to wonder."""
    due, drawn = monotonic() + _QUIET_SECONDS, False

    def draw(done: int, total: int, activity: str) -> None:
        nonlocal due, drawn
        if drawn if done == total else monotonic() >= due:
            drawn = True  # first, so that an interrupt while it is drawn still erases it
            show_progress(done, total, activity)
            due, drawn = monotonic() + _SECONDS_BETWEEN_DRAWINGS, done < total

    token = LISTENER.set(draw)
    try:
        yield
    finally:
        LISTENER.reset(token)
        draw(0, 0, "")
