"""The kinds of fact that a catalog holds."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum

from condor_lint.catalog.versions import Version

FROM_THE_BUILD = re.compile(
    r"HAVE_EXT_\w+|CONDOR_(VERSION|BUILD_PLATFORM)|PYTHON[0-9]?_(MODULE_SUFFIX|VERSION_M(AJ|IN)OR)"
)
"""The defaults that param_info.in leaves to the build, and that differ between two builds of one release."""


class Kind(Enum):
    """How HTCondor's code reads a knob. For the first four, a value of another type stops the reader."""

    INTEGER = "integer"
    LONG = "long"
    DOUBLE = "double"
    BOOLEAN = "boolean"
    EXPRESSION = "expression"
    STRING = "string"


@dataclass(frozen=True)
class Knob:
    name: str
    kind: Kind = Kind.STRING
    minimum: float | None = None
    maximum: float | None = None
    default: str | None = None
    """The text in the table of defaults, else the fallback written in the code."""
    in_table: bool = False
    readers: frozenset[str] = frozenset()
    """The subsystems that read it; empty when any may, or when that is unknown."""


@dataclass(frozen=True)
class Template:
    """What `use CATEGORY : NAME` inserts."""

    category: str
    name: str
    body: str


@dataclass(frozen=True)
class Family:
    """Knobs whose names hold a name chosen by the site, which stands at `<>` in the pattern."""

    pattern: str
    listed_in: tuple[str, ...] = ()
    """The knobs that list the members; empty when any name is a member."""
    kind: Kind = Kind.STRING
    readers: frozenset[str] = frozenset()

    def member(self, name: str) -> str | None:
        """The site's part of an upper-case knob name, if the name fits the pattern."""
        prefix, suffix = self.pattern.split("<>")
        if len(name) > len(prefix) + len(suffix) and name.startswith(prefix) and name.endswith(suffix):
            return name[len(prefix) : len(name) - len(suffix)]
        return None


@dataclass(frozen=True)
class KnobHistory:
    since: Version | None = None
    """The first release with it; None if the oldest release read has it, or none does."""
    until: Version | None = None
    """The first release without it; None if the newest has it, or none does."""
    documented_only: bool = False
    """The manual describes it, and no release reads it."""
