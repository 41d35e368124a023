"""Which known name was meant?"""

from __future__ import annotations

from collections.abc import Iterable


def edit_distance(written: str, known: str, limit: int) -> int:
    """Insertions, deletions, substitutions and swaps of neighbours; any result above `limit` is `limit + 1`."""
    if abs(len(written) - len(known)) > limit:
        return limit + 1
    common = 0
    while common < min(len(written), len(known)) and written[common] == known[common]:
        common += 1
    written, known = written[common:], known[common:]
    if not written or not known:
        return len(written) + len(known)
    if limit == 0:
        return 1
    rests = [(written[1:], known[1:]), (written[1:], known), (written, known[1:])]
    if written[:2] == known[1::-1]:
        rests.append((written[2:], known[2:]))
    return 1 + min(edit_distance(first, second, limit - 1) for first, second in rests)


def nearest(written: str, names: Iterable[str]) -> str | None:
    """The one name within a slip of the hand. The shorter the name, the less is forgiven."""
    limit = 0 if len(written) < 5 else 1 if len(written) < 12 else 2
    squeezed = written.upper().replace("_", "")
    letters = set(squeezed)
    best: tuple[int, str] | None = None
    for name in names:
        if abs(len(name) - len(written)) > 4:
            continue
        other = name.upper().replace("_", "")
        if len(letters.symmetric_difference(other)) <= 2 * limit:
            distance = edit_distance(squeezed, other, limit)
            if distance <= limit and (best is None or (distance, name) < best):
                best = distance, name
    return best[1] if best else None
