"""What took the place of a knob that was renamed, withdrawn or documented under a wrong name."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cache, lru_cache

from condor_lint.catalog.catalog import Catalog


@dataclass(frozen=True)
class Successor:
    name: str = ""  # the knob that takes the same value
    advice: str = ""  # what to do where there is none


@cache
def successor_rows() -> tuple[tuple[str, Successor], ...]:
    with open(os.path.join(os.path.dirname(__file__), "successors.tsv"), encoding="utf-8") as file:
        rows = [line.rstrip("\n").split("\t") for line in file if not line.startswith("#")]
    return tuple((pattern, Successor(*rest)) for pattern, *rest in rows)


@lru_cache(maxsize=4096)
def successor_of(catalog: Catalog, name: str) -> Successor:
    """For an upper-case name. It never names a knob that the catalog's version lacks."""
    for pattern, successor in successor_rows():
        start, star, end = pattern.partition("*")
        if name == pattern or (star and name.startswith(start) and name.endswith(end)):
            new = successor.name.replace("*", name[len(start) : len(name) - len(end)])
            return Successor(new if new and catalog.knob(new) else "", successor.advice)
    return Successor()
