"""Builds the fixes that problems carry. Each function gives None where the text to change cannot be told exactly.

A fix is `safe` only if it cannot change what a working pool does: it repairs what stops a daemon, or keeps every value.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate

from condor_lint.findings import Edit, Fix
from condor_lint.language.evaluation.macros import SPACE
from condor_lint.language.parsing.lines import as_meant
from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.language.records import Assignment, Origin
from condor_lint.pool import Host


def source_of(host: Host, origin: Origin) -> Edit | None:
    """The bytes of a statement, up to its last line feed, as an edit that changes nothing."""
    if not (origin.file and origin.line and host.recipe.files):
        return None
    try:
        lines, starts = _lines_and_starts(host.recipe.files.read(origin.file))
    except (Absent, OutOfReach):
        return None
    text = b"\n".join(lines[origin.line - 1 : origin.last_line or origin.line])
    if not text or b"\0" in text:
        return None
    return Edit(origin.file, starts[origin.line - 1], text, text)


@lru_cache(maxsize=8)
def _lines_and_starts(content: bytes) -> tuple[list[bytes], list[int]]:
    lines = content.split(b"\n")
    return lines, list(accumulate((len(line) + 1 for line in lines), initial=0))


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def rewrite(host: Host, origin: Origin, change: Callable[[str], str], *, safe: bool) -> Fix | None:
    """Passes a statement's text through a function. Bytes that are not UTF-8, and carriage returns, are in the text."""
    source = source_of(host, origin)
    if source is None:
        return None
    changed = _bytes(change(source.old.decode(errors="surrogateescape")))
    return Fix((Edit(source.file, source.start, source.old, changed),), safe) if changed != source.old else None


def replace_matches(host: Host, origin: Origin, pattern: str, new: str, *, safe: bool) -> Fix | None:
    """Replaces every match of a regular expression in a statement; `new` may refer to its groups."""
    return rewrite(host, origin, lambda text: re.sub(pattern, new, text), safe=safe)


def rename(host: Host, assignment: Assignment, name: str, *, safe: bool) -> Fix | None:
    """Gives an assignment another name, in its references to itself too."""
    if assignment.origin.use_template:
        return None
    old = re.escape(assignment.spelling)
    return replace_matches(host, assignment.origin, rf"(?i)(\A\s*|\$\(){old}(?![\w./])", rf"\g<1>{name}", safe=safe)


def rewrite_value(host: Host, assignment: Assignment, value: str, *, safe: bool) -> Fix | None:
    """Gives a one-line assignment another value. A trailing comment that the value loses moves to the line above."""
    source = source_of(host, assignment.origin)
    if source is None or assignment.origin.use_template or b"\n" in source.old:
        return None
    written, line = _bytes(assignment.written), source.old.rstrip()
    if not written or not line.endswith(written):
        return None
    changed = line[: -len(written)] + _bytes(value) + source.old[len(line) :]
    comment = re.search(rb"#.*", written) if "#" not in value else None
    if comment:
        changed = _above(host, source, comment[0], changed)
    return Fix((Edit(source.file, source.start, source.old, changed),), safe)


def move_comment(host: Host, assignment: Assignment, comment: str, *, safe: bool) -> Fix | None:
    """Moves the comment that ends an assignment to a line of its own above it."""
    source = source_of(host, assignment.origin)
    if source is None or assignment.origin.use_template:
        return None
    moved, text = _bytes(comment), source.old.rstrip()
    kept = text[: -len(moved)].rstrip()
    if not text.endswith(moved) or kept.endswith(b"\\"):
        return None
    changed = _above(host, source, moved, kept + (b"\r" if source.old.endswith(b"\r") else b""))
    return Fix((Edit(source.file, source.start, source.old, changed),), safe)


def _above(host: Host, source: Edit, comment: bytes, statement: bytes) -> bytes:
    # A last line that has no line end takes that of the line before it.
    before = host.recipe.files.read(source.file)[: source.start] if host.recipe.files else b""
    newline = b"\r\n" if source.old.endswith(b"\r") or before.endswith(b"\r\n") else b"\n"
    mark = codecs.BOM_UTF8 if statement.startswith(codecs.BOM_UTF8) else b""
    statement = statement[len(mark) :]
    return mark + statement[: len(statement) - len(statement.lstrip())] + comment + newline + statement


def plain_characters(text: str) -> str:
    """The text with an ordinary space for each typographic one, and without the characters that have no width."""
    return as_meant(f"<{text}>")[1:-1]


def repair_encoding(host: Host, origin: Origin) -> Fix | None:
    """Removes a UTF-8 byte-order mark, and the invisible characters for which HTCondor refuses a statement.

    A value and a comment keep theirs.
    """

    def repair(text: str) -> str:
        keyword = re.match(r"(?i)(?:if|elif|use)\s(?!\s*=)", as_meant(text))
        end = re.search(r"[(#]|\Z" if keyword else r"[=:#]|\Z", text)
        assert end
        indent = text[: len(text) - len(text.lstrip(SPACE))]
        head = plain_characters(text[len(indent) : end.start()]).lstrip(" ")
        return indent + head + text[end.start() :]

    return None if origin.use_template else rewrite(host, origin, repair, safe=True)
