"""Which parts of the language a release has.

Each boundary is the first tag whose source (config.cpp, condor_config.cpp, stl_string_utils.cpp) holds the code for it.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from condor_lint.catalog import Version

CONDITIONALS = Version(8, 1, 5)
BLOCKS = Version(8, 5, 6)
APPEND = Version(25, 11, 0)

_FUNCTIONS = {
    Version(0, 0, 0): ("ENV", "RANDOM_CHOICE", "RANDOM_INTEGER"),
    Version(8, 3, 5): ("CHOICE", "SUBSTR", "INT", "REAL", "STRING", "BASENAME", "DIRNAME", "F"),
    Version(8, 5, 6): ("EVAL",),
}

# In these releases next_config_macro takes a parenthesis in a fallback for an illegal character.
_NO_PARENTHESES = (((8, 4, 7), (8, 5, 0)), ((8, 5, 5), (8, 8, 9)), ((8, 9, 0), (8, 9, 7)))


class Dialect(NamedTuple):
    functions: frozenset[str]
    comments_end_at_line_end: bool
    fallbacks: bool  # $(NAME:fallback)
    parentheses_in_fallbacks: bool
    conditionals: bool
    use_and_include: bool
    blocks: bool  # NAME @=tag
    include_ifexist: bool
    error_and_warning: bool
    blank_arguments: bool  # in `use X:Y( , b)` the space counts as the first argument
    empty_choices: bool  # $CHOICE(1,a,,b) counts the empty item
    auto_use: bool
    config_root: bool
    basename_suffix: bool
    append: bool  # NAME += value


@cache
def dialect_of(version: Version) -> Dialect:
    return Dialect(
        functions=frozenset(name for since, names in _FUNCTIONS.items() if version >= since for name in names),
        comments_end_at_line_end=version >= (8, 1, 3),
        fallbacks=version >= (8, 1, 3),
        parentheses_in_fallbacks=not any(since <= version < until for since, until in _NO_PARENTHESES),
        conditionals=version >= CONDITIONALS,
        use_and_include=version >= (8, 1, 6),
        blocks=version >= BLOCKS,
        include_ifexist=version >= (8, 5, 7),
        error_and_warning=version >= (8, 5, 7),
        blank_arguments=version < (23, 7, 0),
        empty_choices=version < (23, 9, 0),
        auto_use=version >= (8, 9, 4),
        config_root=version >= (10, 5, 0) or (10, 0, 4) <= version < (10, 1, 0),
        basename_suffix=version >= (24, 12, 0),
        append=version >= APPEND,
    )
