"""Long loops say how far they are. Whether anyone is shown that is for the caller to decide."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

# Called with the steps done, the steps in all, and the activity.
LISTENER: ContextVar[Callable[[int, int, str], None]] = ContextVar("listener", default=lambda *_: None)


def tracked(steps: Collection[T], activity: str) -> Iterator[T]:
    tell = LISTENER.get()
    for done, step in enumerate(steps):
        tell(done, len(steps), activity)
        yield step
    tell(len(steps), len(steps), activity)
