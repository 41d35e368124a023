"""The hosts of a root file that picks each one's own file or folder by $(HOSTNAME) or $(FULL_HOSTNAME)."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from condor_lint.language.records import UNKNOWN_PART
from condor_lint.sources.discovery.drafts import Draft, Reader

_NAMES = {"HOSTNAME": r"[A-Za-z0-9][A-Za-z0-9-]*", "FULL_HOSTNAME": r"[A-Za-z0-9][A-Za-z0-9.-]*"}


def machines_of(reader: Reader, root: Draft, files: Sequence[str]) -> list[Draft]:
    """A name is taken from a file's path only if the root, read under that name, does come to the file."""
    found: dict[tuple[tuple[str, str], ...], Draft] = {}
    for fact, pattern in _patterns(reader, root):
        for path in files:
            if (match := pattern.match(path)) and (detected := ((fact, match[1]),)) not in found:
                draft = replace(
                    root, path=path[: match.end()], detected=detected, because=f"the root file picks it by $({fact})"
                )
                if path in reader.read(draft).visited:
                    found[detected] = draft
    included = {
        path for draft in found.values() for path in reader.read(draft).configuration.files if path != draft.path
    }
    return [draft for draft in found.values() if draft.path not in included]


def _patterns(reader: Reader, root: Draft) -> Iterator[tuple[str, re.Pattern[str]]]:
    for gap in reader.read(root).configuration.gaps:
        fact = gap.why.partition(" ")[0]
        if fact in _NAMES and gap.what.count(UNKNOWN_PART) == 1:
            before, _, after = gap.what.partition(UNKNOWN_PART)
            folder, start = os.path.split(before)
            # The host's folder lies in the tree under its own name, or is the one that holds the root file.
            places = f"(?:/{re.escape(os.path.basename(folder))}|^{re.escape(os.path.dirname(root.path))})"
            own = f"/{re.escape(start)}({_NAMES[fact]}){re.escape(after)}(?=/|$)"
            yield fact, re.compile(f"(?:.*{places}){own}")
