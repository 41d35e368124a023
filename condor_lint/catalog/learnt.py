"""Releases later than the catalog's own, whose defaults and templates were learnt from their programs.

What a release has built in is true of every pool, so it is kept for the whole process.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import _lru_cache_wrapper, cache
from typing import TypeVar

from condor_lint.catalog.store import Release

T = TypeVar("T")


@dataclass(frozen=True)
class Learnt:
    release: Release
    defaults: Mapping[str, str]
    """The whole table, by upper-case name. It may lack the defaults of single subsystems."""
    templates: Mapping[str, str] | None
    """Bodies by CATEGORY:Name; None if the source did not show them."""


LEARNT: dict[Release, Learnt] = {}
_CLEARERS: list[Callable[[], None]] = []


def cache_until_learning(function: Callable[..., T]) -> _lru_cache_wrapper[T]:
    """functools.cache, for a result that rests on the defaults or templates of a version."""
    cached = cache(function)
    _CLEARERS.append(cached.cache_clear)
    return cached


def remember(learnt: Learnt) -> None:
    if LEARNT.get(learnt.release) != learnt:
        LEARNT[learnt.release] = learnt
        _clear_caches()


def forget() -> None:
    if LEARNT:
        LEARNT.clear()
        _clear_caches()


def _clear_caches() -> None:
    for clear in _CLEARERS:
        clear()
