"""Knobs that hold a list."""

from __future__ import annotations

import re

_ITEM = re.compile(r"[^,\s]+")


def list_items(text: str) -> list[str]:
    """The items between commas and white space. A no-break space parts them too, as its author meant it to."""
    return _ITEM.findall(text)
