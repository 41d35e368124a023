"""What is still known of a file after `sed` or a patch has changed it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from condor_lint.language.document import Document, Slice
from condor_lint.sources.extract.shell.text import UNKNOWN, Text

_PATTERN = re.compile(rb"(?:^|[;\n])\s*(?:/([^/\n]+)/|[\d,$]*s([^\w\s\\])((?:\\.|(?!\2)[^\\\n])+)\2)")
_NOT_LITERAL = re.compile(rb"\[[^\]]*\]+|\\[\w(){}+?|<>]|[.*^$+?()|]|" + UNKNOWN)
_MOST_PATTERNS = 50

IN_PLACE = re.compile(r"-[Ernpsuz]*i|--in-place")


def sought_by_sed(scripts: Sequence[bytes]) -> list[bytes]:
    """For each pattern of the scripts, the longest text that a line must hold to match it."""
    patterns = [found[1] or found[3] for script in scripts for found in _PATTERN.finditer(script)][:_MOST_PATTERNS]
    marks = [max(_NOT_LITERAL.split(each), key=len).replace(b"\\", b"").strip(b" \t=#") for each in patterns]
    return [mark for mark in marks if mark]


def after_sed(document: Document, scripts: Sequence[bytes], why: str) -> Document:
    """The value on each line that sed may change becomes a hole, so that no placeholder is taken for a mistake."""
    marks = sought_by_sed(scripts)
    return with_unknown_values(document, lambda line: any(mark in line for mark in marks), why)


def with_unknown_values(document: Document, may_change: Callable[[bytes], bool], why: str) -> Document:
    text, result, position = Text(document), list[Slice](), 0
    for line in re.finditer(rb"(?m)^[ \t]*(?!#)([\w.]+[ \t]*=[ \t]*|(?=\S))([^\r\n]*?)(?:[ \t]*\\)?\r?$", text.data):
        if may_change(line[0]):
            result += [*text.cut(position, line.start(2)), text.hole(*line.span(2), why)]
            position = line.end(2)
    return text.of(result + text.cut(position)) if result else document
