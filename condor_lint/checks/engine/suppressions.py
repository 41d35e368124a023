"""The comments that silence a rule: `# condor-lint: ignore[-file] RULE[, RULE] [until YYYY-MM-DD]: reason`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from condor_lint.decoding import decode
from condor_lint.language.parsing.syntax import Kind, ParsedFile
from condor_lint.language.records import Origin
from condor_lint.spelling import best_guess

MARK = b"condor-lint"
FORM = "# condor-lint: ignore RULE: the reason"

_START = re.compile(r"#+\s*condor-lint\s*:")
# A line that is a comment in YAML, a script, Jinja, ERB or a Go template.
_CARRIER_COMMENT = re.compile(
    r"\s*(?:#+|//|\{#-?|<%-?#|\{\{-?\s*/\*)\s*condor-lint\s*:(?P<text>.*?)(?:-?#\}|-?%>|\*/\s*-?\}\})?\s*"
)
_KNOB_AS_KEY = re.compile(r"\s*[A-Z][A-Z0-9_.]*:[ \t]+[^\s|>]")  # a whole setting in YAML, which a loop may print
_DIRECTIVE = re.compile(
    r"\s*(?P<verb>ignore(?:-file)?)\s+(?P<rules>[\w-]+(?:\s*,\s*[\w-]+)*)(?:\s+until\s+(?P<until>[^\s:]+))?"
    r"\s*(?:(?::|--\s)\s*(?P<reason>.*))?"
)


@dataclass(frozen=True)
class Suppression:
    """One rule of one comment."""

    rule_id: str
    origin: Origin
    lines: range | None  # of the statement below it; None for the whole file
    until: date | None  # the last day on which it holds


@dataclass(frozen=True)
class Malformed:
    """A comment addressed to condor-lint that silences nothing."""

    origin: Origin
    why: str


def read_suppressions(file: ParsedFile, known: tuple[str, ...]) -> Iterator[Suppression | Malformed]:
    below: Origin | None = None
    for statement in reversed(file.statements):
        origin = replace(file.origin(statement), excerpt=None, slices=())  # equal for every rendering of a template
        if statement.kind is not Kind.COMMENT:
            below = origin
            if any(_START.search(line) for line in file.physical(statement)):
                yield Malformed(origin, "it must stand on a line of its own, above the statement")
        elif start := _START.match(statement.value):
            yield from _directive(statement.value[start.end() :], origin, below, known)


def read_carrier_suppressions(
    path: str, data: bytes, statements: Sequence[Origin], known: tuple[str, ...]
) -> Iterator[Suppression | Malformed]:
    """A comment in the carrier's own language covers the lines down to the next statement of its paragraph."""
    lines = decode(data).split("\n")
    for number, line in enumerate(lines, 1):
        if "condor-lint" in line and (found := _CARRIER_COMMENT.fullmatch(line[:2000])):
            after = range(number + 1, len(lines) + 1)
            first = next((each for each in after if lines[each - 1].strip()[:1] not in ("", "#")), None)
            below = None
            if first:
                end = next((each for each in after if each > first and not lines[each - 1].strip()), len(lines) + 1)
                ends = (each.last_line or first for each in statements if first <= (each.line or 0) < end)
                below = Origin(path, first, first if _KNOB_AS_KEY.match(lines[first - 1]) else min(ends, default=first))
            yield from _directive(found["text"].rstrip(), Origin(path, number, number), below, known)


def _directive(
    text: str, origin: Origin, below: Origin | None, known: tuple[str, ...]
) -> Iterator[Suppression | Malformed]:
    found = _DIRECTIVE.fullmatch(text)
    if found is None:
        yield Malformed(origin, "it is not of the form `ignore RULE: reason` or `ignore-file RULE: reason`")
        return
    if not (found["reason"] or "").strip():
        yield Malformed(origin, "it gives no reason")
        return
    until = _day(found["until"]) if found["until"] else None
    if found["until"] and until is None:
        yield Malformed(origin, f"{found['until']} is not a date of the form YYYY-MM-DD")
        return
    if found["verb"] == "ignore" and below is None:
        yield Malformed(origin, "no statement follows it")
        return
    lines = range(below.line or 0, (below.last_line or 0) + 1) if below and found["verb"] == "ignore" else None
    for rule_id in re.split(r"\s*,\s*", found["rules"]):
        if rule_id in known:
            yield Suppression(rule_id, origin, lines, until)
        else:
            near = best_guess(rule_id, known)
            yield Malformed(origin, f"there is no rule {rule_id}" + (f" (did you mean {near}?)" if near else ""))


def _day(text: str) -> date | None:
    """Only the form that every Python reads alike."""
    try:
        return date.fromisoformat(text) if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else None
    except ValueError:
        return None
