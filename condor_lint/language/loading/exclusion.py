"""Matching LOCAL_CONFIG_DIR_EXCLUDE_REGEXP without backtracking, which a pattern can make endless.

Python parses the pattern; the tree is then run on sets of positions, under a limit on steps.
"""

from __future__ import annotations

import importlib
import re
import sys
import warnings
from functools import lru_cache
from typing import Any

from condor_lint.language import limits

_parser = importlib.import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")

# PCRE refuses these too. Any other complaint of Python's may be a difference between the two.
_CERTAIN_ERRORS = ("missing ), unterminated", "unbalanced parenthesis", "unterminated character", "nothing to repeat")
_POSIX_CLASSES = {
    "alpha": "a-zA-Z",
    "digit": "0-9",
    "alnum": "a-zA-Z0-9",
    "upper": "A-Z",
    "lower": "a-z",
    "space": r"\s",
}
_CATEGORIES = {"DIGIT": r"\d", "NOT_DIGIT": r"\D", "SPACE": r"\s", "NOT_SPACE": r"\S", "WORD": r"\w", "NOT_WORD": r"\W"}
_ANCHORS = {
    "BEGINNING": "^",
    "BEGINNING_STRING": r"\A",
    "END": "$",
    "END_STRING": "$",
    "BOUNDARY": r"\b",
    "NON_BOUNDARY": r"\B",
}


class InvalidPattern(Exception):
    """HTCondor refuses the pattern."""


class UnsupportedPattern(Exception):
    """condor-lint cannot tell what the pattern matches."""


@lru_cache(maxsize=64)
def _tree(pattern: str) -> Any:
    pattern = re.sub(r"\[:([a-z]+):\]", lambda found: _POSIX_CLASSES.get(found[1], found[0]), pattern)
    if re.search(r"\[:[a-z]+:\]|\(\*|\\Q", pattern):
        raise UnsupportedPattern("it uses syntax that only PCRE has")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _parser.parse(pattern)
    except re.error as error:
        raise (InvalidPattern if error.msg.startswith(_CERTAIN_ERRORS) else UnsupportedPattern)(error.msg) from None
    except (RecursionError, OverflowError, ValueError):
        raise UnsupportedPattern("it is too large") from None


@lru_cache(maxsize=65_536)
def excludes(pattern: str, name: str) -> bool:
    """Whether the pattern matches anywhere in a file's name."""
    tree = _tree(pattern)
    try:
        return bool(_Search(name).run(tree, set(range(len(name) + 1)), bool(tree.state.flags & re.IGNORECASE)))
    except RecursionError:
        raise UnsupportedPattern("it is too large") from None


class _Search:
    def __init__(self, name: str) -> None:
        self._name = name
        self._steps = 0

    def run(self, sequence: Any, positions: set[int], fold: bool) -> set[int]:
        """Where a match that starts at one of the positions can end."""
        self._count(1)
        for operation, argument in sequence:
            if not positions:
                break
            self._count(len(positions))
            positions = self._advance(operation.name, argument, positions, fold)
        return positions

    def _count(self, steps: int) -> None:
        self._steps += steps
        if self._steps > limits.PATTERN_STEPS:
            raise UnsupportedPattern("matching it takes more steps than condor-lint's limit")

    def _advance(self, operation: str, argument: Any, positions: set[int], fold: bool) -> set[int]:
        name = self._name
        if operation in ("LITERAL", "NOT_LITERAL", "ANY", "IN"):
            return {at + 1 for at in positions if at < len(name) and _accepts(operation, argument, name[at], fold)}
        if operation == "AT":
            anchor = re.compile(_ANCHORS[argument.name.removeprefix("AT_")], re.ASCII)
            return {at for at in positions if anchor.match(name, at)}
        if operation == "BRANCH":
            return {end for branch in argument[1] for end in self.run(branch, positions, fold)}
        if operation == "SUBPATTERN":
            _, added, removed, inner = argument
            return self.run(inner, positions, bool((fold or added & re.IGNORECASE) and not removed & re.IGNORECASE))
        if operation in ("MAX_REPEAT", "MIN_REPEAT"):
            return self._repeat(argument, positions, fold)
        if operation in ("ASSERT", "ASSERT_NOT"):
            return {at for at in positions if self._looks(argument, at, fold) == (operation == "ASSERT")}
        raise UnsupportedPattern("it uses a back-reference, or another construct that needs backtracking")

    def _repeat(self, argument: Any, positions: set[int], fold: bool) -> set[int]:
        least, most, inner = argument
        for _ in range(least):
            positions = self.run(inner, positions, fold)
        reached = set(positions)
        for _ in range(most - least):
            positions = self.run(inner, positions, fold) - reached
            if not positions:
                break
            reached |= positions
        return reached

    def _looks(self, argument: Any, at: int, fold: bool) -> bool:
        direction, inner = argument
        return bool(self.run(inner, {at}, fold)) if direction > 0 else at in self.run(inner, set(range(at + 1)), fold)


def _accepts(operation: str, argument: Any, character: str, fold: bool) -> bool:
    codes = {ord(character), ord(character.swapcase())} if fold and character.isascii() else {ord(character)}
    if operation == "IN":
        negated: bool = argument[0][0].name == "NEGATE"
        return any(_accepts(item.name, detail, character, fold) for item, detail in argument[negated:]) != negated
    if operation == "RANGE":
        return any(argument[0] <= code <= argument[1] for code in codes)
    if operation == "CATEGORY":
        return re.match(_CATEGORIES[argument.name.removeprefix("CATEGORY_")], character, re.ASCII) is not None
    if operation == "ANY":
        return character != "\n"
    return argument in codes if operation == "LITERAL" else argument not in codes
