"""Builds the fixes that problems carry. Each function gives None where the text to change cannot be told exactly.

A fix is `safe` only if it cannot change what a working pool does: it repairs what stops a daemon, or keeps every value.
"""

from __future__ import annotations

import re

from condor_lint.findings import Edit, Fix
from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.language.records import Assignment, Origin
from condor_lint.pool import Host


def source_of(host: Host, origin: Origin) -> Edit | None:
    """The bytes of a statement, up to its last line feed, as an edit that changes nothing."""
    if not (origin.file and origin.line and host.recipe.files):
        return None
    try:
        lines = host.recipe.files.read(origin.file).split(b"\n")
    except (Absent, OutOfReach):
        return None
    text = b"\n".join(lines[origin.line - 1 : origin.last_line or origin.line])
    if not text or b"\0" in text:
        return None
    return Edit(origin.file, sum(len(line) + 1 for line in lines[: origin.line - 1]), text, text)


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def replace_matches(host: Host, origin: Origin, pattern: str, new: str, *, safe: bool) -> Fix | None:
    """Replaces every match of a regular expression in a statement; `new` may refer to its groups."""
    source = source_of(host, origin)
    if source is None:
        return None
    changed = _bytes(re.sub(pattern, new, source.old.decode(errors="surrogateescape")))
    return Fix((Edit(source.file, source.start, source.old, changed),), safe) if changed != source.old else None


def rename(host: Host, assignment: Assignment, name: str, *, safe: bool) -> Fix | None:
    """Gives an assignment another name, in its references to itself too."""
    if assignment.origin.template:
        return None
    old = re.escape(assignment.spelling)
    return replace_matches(host, assignment.origin, rf"(?i)(\A\s*|\$\(){old}(?![\w./])", rf"\g<1>{name}", safe=safe)


def rewrite_value(host: Host, assignment: Assignment, value: str, *, safe: bool) -> Fix | None:
    """Gives a one-line assignment another value. A trailing comment that the value loses moves to the line above."""
    source = source_of(host, assignment.origin)
    if source is None or assignment.origin.template or b"\n" in source.old:
        return None
    written, line = _bytes(assignment.written), source.old.rstrip()
    if not written or not line.endswith(written):
        return None
    changed = line[: -len(written)] + _bytes(value) + source.old[len(line) :]
    comment = re.search(rb"#.*", written) if "#" not in value else None
    if comment:
        indent = line[: len(line) - len(line.lstrip())]
        changed = indent + comment[0] + (b"\r\n" if source.old.endswith(b"\r") else b"\n") + changed
    return Fix((Edit(source.file, source.start, source.old, changed),), safe)
