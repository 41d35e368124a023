"""Lists in a sentence. A leaf module: everything may import it."""

from __future__ import annotations

from collections.abc import Iterable


def listed(items: Iterable[str], conjunction: str = "and", most: int | None = None) -> str:
    """`a, b and c`; with `most=2`, `a, b and 1 more`. An empty conjunction gives `a, b, c`. Repeats are dropped."""
    words = list(dict.fromkeys(items))
    if most is not None and len(words) > most:
        return f"{', '.join(words[:most])} and {len(words) - most} more"
    if conjunction and len(words) > 1:
        return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"
    return ", ".join(words)


def first_few(items: Iterable[str]) -> str:
    """Up to four items in full; of more, `a, b, c and 2 more`."""
    words = list(dict.fromkeys(items))
    return listed(words, most=3 if len(words) > 4 else None)


def quoted(text: str) -> str:
    """Text from a file, short and printable enough for a message."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1].replace("udc", "x") for c in text[:60])
    return f"`{shown}{'...' if len(text) > 60 else ''}`"
