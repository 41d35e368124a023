"""Sorts hosts, or what was read from them, into classes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Item = TypeVar("Item")


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    """The items whose keys are equal. The classes, and the items in each, keep the order in which they came."""
    classes: dict[Hashable, list[Item]] = {}
    for item in items:
        classes.setdefault(key(item), []).append(item)
    return list(classes.values())
