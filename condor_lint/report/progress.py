"""A progress bar on standard error, for the person at a terminal only."""

from __future__ import annotations

import os
import sys

_CELLS = 20


def show_progress(done: int, total: int) -> None:
    """The bar is erased when all is done."""
    stream = sys.stderr
    if stream is None or not stream.isatty() or os.environ.get("TERM") == "dumb":
        return
    bar = ("#" * (_CELLS * done // max(total, 1))).ljust(_CELLS, "-")
    line = f"Reading hosts [{bar}] {done}/{total}" if done < total else ""
    width = os.get_terminal_size(stream.fileno()).columns or 80
    stream.write(f"\r{line[: width - 1]}\x1b[K")
    stream.flush()
