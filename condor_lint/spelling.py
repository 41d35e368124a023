"""Which known name was meant? A leaf module: everything may import it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache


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


def best_guess(written: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    """The best guess for a "did you mean" in an error. A finding needs more certainty, and asks a `Speller`."""
    from difflib import get_close_matches

    return next(iter(get_close_matches(written, list(known), 1, likeness)), None)


def words_of(name: str) -> list[str]:
    return [word for word in name.split("_") if word]


def _squeezed(name: str) -> str:
    return name.upper().replace("_", "")


def _each_left_out(words: list[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    for index, word in enumerate(words):
        yield word, (*words[:index], *words[index + 1 :])


class Speller:
    """Known names, indexed so that a look-up touches few of them. Words are compared in the case given."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = sorted(set(names))

    def slips(self, written: str) -> list[tuple[int, str]]:
        """The names within a slip of the hand, nearest first. The shorter the name, the less is forgiven."""
        limit = 0 if len(written) < 5 else 1 if len(written) < 12 else 2
        squeezed = _squeezed(written)
        letters = set(squeezed)
        found = []
        for other in self._sharing_a_piece(squeezed, limit):
            if len(letters.symmetric_difference(other)) <= 2 * limit:
                distance = edit_distance(squeezed, other, limit)
                found += [(distance, name) for name in self._by_letters[other] if distance <= limit]
        return sorted(found)

    def reordered(self, written: str) -> list[str]:
        """The names made of the same words."""
        return self._by_words.get(tuple(sorted(words_of(written))), [])

    def with_a_word_more(self, written: str) -> list[str]:
        return [name for _, name in self._by_fewer_words.get(tuple(words_of(written)), [])]

    def with_a_word_less(self, written: str) -> list[tuple[str, str]]:
        """Each word that is one too many, with the name that is left without it."""
        rests = _each_left_out(words_of(written))
        return [(word, "_".join(rest)) for word, rest in rests if "_".join(rest) in self.reordered("_".join(rest))]

    def with_a_word_respelt(self, written: str) -> list[str]:
        """The names in which one word is a longer or shorter form of the one written, as ADMINISTRATOR is of ADMIN."""
        return [
            name
            for word, rest in _each_left_out(words_of(written))
            for other, name in self._by_fewer_words.get(rest, [])
            if rest and min(len(word), len(other)) >= 3 and (word.startswith(other) or other.startswith(word))
        ]

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(word for name in self._names for word in words_of(name))

    def _sharing_a_piece(self, squeezed: str, limit: int) -> set[str]:
        """Of `limit + 1` pieces with a letter between them, `limit` slips leave one whole, and near its place."""
        step = (len(squeezed) + 1) // (limit + 1)
        found: set[str] = set()
        for length in range(len(squeezed) - limit, len(squeezed) + limit + 1):
            text = self._by_length.get(length, "")
            for start in range(0, step * (limit + 1), step or 1):
                piece = squeezed[start : start + step - 1]
                position = text.find(piece) if piece else -1
                while position >= 0:
                    column = position % (length + 1)
                    if abs(column - start) <= limit:
                        found.add(text[position - column : position - column + length])
                    position = text.find(piece, position + 1)
        return found

    @cached_property
    def _by_letters(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for name in self._names:
            index.setdefault(_squeezed(name), []).append(name)
        return index

    @cached_property
    def _by_length(self) -> dict[int, str]:
        """The names of each length as the lines of one text, which str.find searches faster than any loop."""
        index: dict[int, list[str]] = {}
        for squeezed in self._by_letters:
            index.setdefault(len(squeezed), []).append(squeezed)
        return {length: "\n".join(lines) for length, lines in index.items()}

    @cached_property
    def _by_words(self) -> dict[tuple[str, ...], list[str]]:
        index: dict[tuple[str, ...], list[str]] = {}
        for name in self._names:
            index.setdefault(tuple(sorted(words_of(name))), []).append(name)
        return index

    @cached_property
    def _by_fewer_words(self) -> dict[tuple[str, ...], list[tuple[str, str]]]:
        index: dict[tuple[str, ...], list[tuple[str, str]]] = {}
        for name in self._names:
            for word, rest in _each_left_out(words_of(name)):
                index.setdefault(rest, []).append((word, name))
        return index


@lru_cache(maxsize=32)
def speller_of(names: frozenset[str]) -> Speller:
    return Speller(names)


def nearest(written: str, names: Iterable[str]) -> str | None:
    """The nearest name within a slip of the hand."""
    return next((name for _, name in speller_of(frozenset(names)).slips(written)), None)


def nearest_outside_series(written: str, names: Iterable[str]) -> str | None:
    """Names that differ in their digits alone are a series, not a slip."""
    letters = re.sub(r"[0-9]", "", written)
    return nearest(written, (name for name in names if re.sub(r"[0-9]", "", name) != letters))
