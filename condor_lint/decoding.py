"""Bytes as text, and text as TOML. A leaf module: everything may import it."""

from __future__ import annotations

import codecs
import sys
from collections.abc import Callable
from typing import Any

_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)


def encoding_of(data: bytes) -> str:
    """The codec that a byte-order mark names, else UTF-8. Each of them drops the mark."""
    return next((encoding for marks, encoding in _MARKS if data.startswith(marks)), "utf-8-sig")


def decode(data: bytes) -> str:
    """Bytes that are not UTF-8 are kept as surrogates, so that they can be written back as they were."""
    encoding = encoding_of(data)
    return data.decode(encoding, "surrogateescape" if encoding == "utf-8-sig" else "replace")


def parse_toml(text: str, parse_float: Callable[[str], Any] = float) -> dict[str, Any]:
    """Raises ValueError, which names the line. The parser is imported late, since a quiet run needs none."""
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    return tomllib.loads(text, parse_float=parse_float)
