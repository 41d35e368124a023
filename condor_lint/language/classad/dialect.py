"""How the syntax differs between releases, read from classad/lexer.cpp and classad/source.cpp at every tag."""

from __future__ import annotations

from typing import NamedTuple

from condor_lint.catalog import Version

ELVIS_SINCE = Version(8, 5, 7)
SUFFIXES_UNTIL = Version(23, 9, 6)
TIGHT_ELVIS_SINCE = Version(23, 10, 1)
_TIGHT_SPACED_ELVIS_SINCE = Version(25, 13, 2)


class Dialect(NamedTuple):
    adjacent_strings: bool  # "a" "b" is "ab"
    leading_zeros: bool  # 0100 is accepted, as a decimal
    overflow_clamps: bool  # a literal beyond 64 bits is the nearest that fits; later it is 0
    size_suffixes: bool  # 20M is 20 * 1024 * 1024
    elvis: bool  # a ?: b exists
    tight_elvis: bool  # ?: binds more tightly than any operator; before, less tightly than any
    tight_spaced_elvis: bool  # and so does "? :"
    lenient_middle: bool  # `a ? b + : c` is accepted, as `a ?: c`
    consumes_missing_colon: bool  # where a broken conditional stops, which matters inside such a middle


def dialect_of(version: Version) -> Dialect:
    return Dialect(
        adjacent_strings=version < (8, 7, 0),
        leading_zeros=version < (8, 8, 5) or (8, 9, 0) <= version < (8, 9, 3),
        overflow_clamps=version < (23, 3, 0),
        size_suffixes=version < SUFFIXES_UNTIL,
        elvis=version >= ELVIS_SINCE,
        tight_elvis=version >= TIGHT_ELVIS_SINCE,
        tight_spaced_elvis=version >= _TIGHT_SPACED_ELVIS_SINCE,
        lenient_middle=ELVIS_SINCE <= version < _TIGHT_SPACED_ELVIS_SINCE,
        consumes_missing_colon=version < TIGHT_ELVIS_SINCE,
    )
