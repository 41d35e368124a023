"""One search for the anchors of all signatures.

`re` is some twenty times faster when a pattern starts with one literal character than with a choice of them. So the
text is translated first, with every character that starts an anchor folded into the same one.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from condor_lint.logs.signatures import Signature, signatures

_START = b"\0"  # a block has none of its own


@dataclass(frozen=True)
class Anchors:
    folding: bytes
    pattern: re.Pattern[bytes]  # to search folded text with
    signatures: dict[bytes, tuple[Signature, ...]]  # by what the pattern matched

    def found_in(self, text: bytes) -> list[Signature]:
        found = self.pattern.findall(text.translate(self.folding))
        return [signature for anchor in found for signature in self.signatures[anchor]]


@lru_cache(maxsize=32)
def anchors(muted: frozenset[str]) -> Anchors:
    wanted = [signature for signature in signatures() if signature.name not in muted]
    firsts = bytes({signature.anchor[0] for signature in wanted})
    folding = bytes.maketrans(firsts, _START * len(firsts))
    folded = [(signature.anchor.translate(folding), signature) for signature in wanted]
    # The longest anchor wins, and hides those within it.
    by_anchor = {anchor: tuple(signature for other, signature in folded if other in anchor) for anchor, _ in folded}
    return Anchors(folding, re.compile(_tree(sorted(by_anchor, reverse=True))), by_anchor)


def _tree(words: list[bytes]) -> bytes:
    """A pattern that shares the words' common starts, which `re` does not do by itself."""
    if len(words) == 1:
        return re.escape(words[0])
    groups = groupby(words, key=lambda word: word[:1])
    branches = [re.escape(first) + _tree([word[1:] for word in group]) for first, group in groups]
    return branches[0] if len(branches) == 1 else b"(?:" + b"|".join(branches) + b")"
