"""Which branch of the open conditionals is being read. Mirrors ConfigIfStack, with a third answer: unknown."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Union

from condor_lint.language.parsing.statements import Kind

Answer = Union[bool, str]  # a string says why the condition cannot be decided


@dataclass
class _Level:
    outer_active: bool
    outer_doubt: str
    settled: bool = False  # this branch or an earlier one is taken for certain
    doubt: str = ""  # why this branch or an earlier one may have been taken


class Branches:
    def __init__(self, doubt: str) -> None:
        self.active = True
        self.doubt = doubt
        self._levels: list[_Level] = []

    @property
    def outer_active(self) -> bool:
        return self._levels[-1].outer_active if self._levels else True

    def follow(self, kind: Kind, answer: Callable[[], Answer]) -> None:
        """`answer` is called only for a condition that HTCondor would evaluate."""
        if kind is Kind.ENDIF:
            if self._levels:
                closed = self._levels.pop()
                self.active, self.doubt = closed.outer_active, closed.outer_doubt
            return
        if kind is Kind.IF:
            self._levels.append(_Level(self.active, self.doubt))
        elif not self._levels:
            self._levels.append(_Level(self.active, self.doubt, doubt=f"it follows an `{kind.value}` that has no `if`"))
        level = self._levels[-1]
        if not level.outer_active or level.settled:
            self.active = False
            return
        self.doubt = level.outer_doubt or level.doubt
        result = True if kind is Kind.ELSE else answer()
        if isinstance(result, str):
            level.doubt = level.doubt or result
        self.active, level.settled = result is not False, result is True
        self.doubt = level.outer_doubt or level.doubt
