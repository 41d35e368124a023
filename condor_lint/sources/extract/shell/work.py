"""A count of the work that following scripts costs. Unlike a clock, it gives the same result on every machine."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from condor_lint.language.document import Document


@dataclass
class Work:
    """One unit is about the cost of looking at one path or one variable."""

    done: int = 0

    def handle(self, documents: Iterable[Document], times: int = 1) -> None:
        """Counts text that is copied or searched."""
        for each in documents:
            self.done += times * (10 + 10 * len(each.slices) + each.text.count(b"\n") + len(each.text) // 20)
