"""Builds the fixes that problems carry. Each function gives None where the text to change cannot be told exactly.

A fix is `safe` only if it cannot change what a working pool does: it repairs what stops a daemon, or keeps every value.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable

from condor_lint.findings import Fix
from condor_lint.language.document import Excerpt
from condor_lint.language.evaluation.macros import SPACE
from condor_lint.language.parsing.lines import as_meant
from condor_lint.language.records import Assignment, Origin
from condor_lint.pool import Host


def source_of(host: Host, origin: Origin) -> Excerpt | None:
    """The lines of a statement, unless they are in an encoding that cannot be edited byte by byte."""
    source = host.recipe.excerpt(origin)
    return source if source and source.data and b"\0" not in source.data else None


def _fix(source: Excerpt, changed: bytes, safe: bool) -> Fix | None:
    edit = source.edit(changed)
    return Fix((edit,), safe) if edit else None


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def rewrite(host: Host, origin: Origin, change: Callable[[str], str], *, safe: bool) -> Fix | None:
    """Passes a statement's text through a function. Bytes that are not UTF-8, and carriage returns, are in the text."""
    source = source_of(host, origin)
    if source is None:
        return None
    changed = _bytes(change(source.text))
    return _fix(source, changed, safe) if changed != source.data else None


def replace_matches(host: Host, origin: Origin, pattern: str, new: str, *, safe: bool) -> Fix | None:
    """Replaces every match of a regular expression in a statement; `new` may refer to its groups."""
    return rewrite(host, origin, lambda text: re.sub(pattern, new, text), safe=safe)


def rename(host: Host, assignment: Assignment, name: str, *, safe: bool) -> Fix | None:
    """Gives an assignment another name, in its references to itself too.

    A release that is later than the catalog may have a knob of the name as it is written, so none is renamed there.
    """
    if assignment.origin.use_template or host.catalog.is_later:
        return None
    old = re.escape(assignment.spelling)
    return replace_matches(host, assignment.origin, rf"(?i)(\A\s*|\$\(){old}(?![\w./])", rf"\g<1>{name}", safe=safe)


def rewrite_value(host: Host, assignment: Assignment, value: str, *, safe: bool) -> Fix | None:
    """Gives a one-line assignment another value. A trailing comment that the value loses moves to the line above."""
    source = source_of(host, assignment.origin)
    if source is None or assignment.origin.use_template or b"\n" in source.data:
        return None
    written, line = _bytes(assignment.written), source.data.rstrip()
    if not written or not line.endswith(written):
        return None
    changed = line[: -len(written)] + _bytes(value) + source.data[len(line) :]
    comment = re.search(rb"#.*", written) if "#" not in value else None
    if comment:
        changed = _above(source, comment[0], changed)
    return _fix(source, changed, safe)


def move_comment(host: Host, assignment: Assignment, comment: str, *, safe: bool) -> Fix | None:
    """Moves the comment that ends an assignment to a line of its own above it."""
    source = source_of(host, assignment.origin)
    if source is None or assignment.origin.use_template:
        return None
    moved, text = _bytes(comment), source.data.rstrip()
    kept = text[: -len(moved)].rstrip()
    if not text.endswith(moved) or kept.endswith(b"\\"):
        return None
    changed = _above(source, moved, kept + (b"\r" if source.data.endswith(b"\r") else b""))
    return _fix(source, changed, safe)


def _above(source: Excerpt, comment: bytes, statement: bytes) -> bytes:
    # A last line that has no line end takes that of the line before it.
    before = source.document.text[: source.start]
    newline = b"\r\n" if source.data.endswith(b"\r") or before.endswith(b"\r\n") else b"\n"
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
