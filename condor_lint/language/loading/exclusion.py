"""Matching a site's own LOCAL_CONFIG_DIR_EXCLUDE_REGEXP, under limits, since a pattern can backtrack without end."""

from __future__ import annotations

import math
import re
import time
from functools import lru_cache

from condor_lint.language import limits

# PCRE refuses these too. Any other complaint of the library's may be a difference between the two.
_CERTAIN_ERRORS = ("missing )", "unbalanced parenthesis", "unterminated character", "nothing to repeat")
# Verbs and quoting that only PCRE has, and braces that only the library takes for fuzzy matching.
_READ_DIFFERENTLY = re.compile(r"\(\*|\\Q|\{[0-9<=+,]{0,20}[deis]")


class InvalidPattern(Exception):
    """HTCondor refuses the pattern."""


class UnsupportedPattern(Exception):
    """condor-lint cannot tell what the pattern matches."""


def excluded(pattern: str, names: tuple[str, ...]) -> frozenset[str]:
    """The file names in which the pattern matches anywhere."""
    found = _matching(pattern, names) if names else frozenset()
    if found is None:
        raise UnsupportedPattern("matching it takes longer than condor-lint's limit")
    return found


@lru_cache(maxsize=1024)
def _matching(pattern: str, names: tuple[str, ...]) -> frozenset[str] | None:
    """None if time ran out. That is cached too, so that hosts which share a folder do not each wait."""
    import regex

    if _READ_DIFFERENTLY.search(pattern):
        raise UnsupportedPattern("it uses syntax that condor-lint does not read as PCRE does")
    # Compiling has no timeout, and writes `x{1000}` out a thousand times. Verbose mode could hide such a count.
    repeats = (max(int(count), 1) for count in re.findall(r"\{0*([0-9]{1,9})", pattern[: limits.PATTERN_SIZE]))
    if len(pattern) * math.prod(repeats) > limits.PATTERN_SIZE or re.search(r"(?s)\(\?[\w-]{0,20}x.*\{", pattern):
        raise UnsupportedPattern("it is too large")
    try:
        search = regex.compile(pattern, regex.ASCII).search
        deadline = time.process_time() + limits.PATTERN_SECONDS
        return frozenset(name for name in names if search(name, timeout=max(deadline - time.process_time(), 1e-6)))
    except regex.error as error:
        why = str(error).partition(" at position")[0]
        raise (InvalidPattern if why.startswith(_CERTAIN_ERRORS) else UnsupportedPattern)(why) from None
    except (RecursionError, OverflowError, ValueError, KeyError):
        raise UnsupportedPattern("it is too large, or has flags that condor-lint cannot apply") from None
    except (TimeoutError, MemoryError):
        return None
