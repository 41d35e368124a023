"""The two ways in which an expression yields no answer."""

from __future__ import annotations


class ParseError(Exception):
    """HTCondor refuses the expression. `offset` is where in the text the cause lies."""

    def __init__(self, message: str, offset: int, by_version: bool = False) -> None:
        super().__init__(message, offset)
        self.message, self.offset = message, offset
        self.by_version = by_version  # an earlier release accepts what stands there

    def __str__(self) -> str:
        return self.message


class Undecidable(Exception):
    """The answer depends on the host, the clock or chance, or lies beyond a limit. str() says which."""
