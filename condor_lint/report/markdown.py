"""Markdown for a pull request. A document is a list of blocks, and text from a configuration stays text in it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from condor_lint.findings import Finding, NotChecked
from condor_lint.report.terminal import counted, inert, printable, shorten, shown_place
from condor_lint.report.text import some

COMMENT_BYTES = 60_000  # GitHub refuses a comment of more than 65,536 characters; the rest is for whoever posts it
_LONGEST = 600
_PLACES = 8
_PLAIN = re.compile(r"(?!.*(?:www\.|GH-))[(\"']*[A-Z0-9]+(?:[_'/.,=-][A-Z0-9]+)*%?[)\"'.,;:?]*|[=+/-]", re.I | re.A)


def code(text: str, longest: int = _LONGEST) -> str:
    text = shorten(printable(text).strip(), longest)
    fence = _fence(text, 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}" if text else ""


def prose(text: str) -> str:
    """For use outside tables. Every word that could act goes into a code span.

    Backslashes would not do: mentions, references to issues and emoji are found after the Markdown has been read.
    """
    runs = groupby(shorten(printable(text), _LONGEST).split(), key=lambda word: bool(_PLAIN.fullmatch(word)))
    line = " ".join(" ".join(words) if plain else code(" ".join(words)) for plain, words in runs)
    return re.sub(r"^([0-9]*)([=+/.)-])(?= |$)", r"\1\\\2", line)  # or it would begin a list


def fenced(lines: Iterable[str], language: str = "text") -> str:
    body = "\n".join(shorten(printable(line), _LONGEST) for line in lines)
    fence = _fence(body, 3)
    return f"{fence}{language}\n{body}\n{fence}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def findings(listed: Iterable[Finding], name_hosts: bool = True) -> list[str]:
    """A block for each."""
    return ["\n\n".join(_finding(finding, name_hosts)) for finding in listed]


def _finding(finding: Finding, name_hosts: bool) -> Iterator[str]:
    yield f"**{finding.severity.value}** {code(finding.rule)}: {prose(finding.message)}"
    points = [
        f"{code(shown_place(place.file, place.line, place.source))} {code(place.statement)} {prose(place.label)}"
        for place in finding.locations[:_PLACES]
    ]
    if len(finding.locations) > _PLACES:
        points.append(f"and {counted(len(finding.locations) - _PLACES, 'more line')}")
    points.append(prose(finding.detail))
    if name_hosts and finding.hosts:
        points.append(f"Hosts: {code(some(finding.hosts))}")
    if finding.remedy:
        points.append(f"Fix: {_remedy(finding.remedy)}")
    if items := [f"- {point.strip()}" for point in points if point.strip()]:
        yield "\n".join(items)


def _remedy(text: str) -> str:
    """In one piece, so that what is to be pasted is not cut into code and prose."""
    return (
        prose(text) if all(map(_PLAIN.fullmatch, text.split())) and len(text) < _LONGEST else code(text, 8 * _LONGEST)
    )


def caveats(not_checked: Iterable[NotChecked], assumptions: Iterable[str]) -> list[str]:
    gaps = (f"Not checked: {prose(f'{gap.what}: {gap.why}')}" for gap in not_checked)
    return [*gaps, *(f"Assumed: {prose(assumption)}" for assumption in assumptions)]


def document(opening: str, sections: Sequence[tuple[str, Sequence[str]]], closing: str) -> list[str]:
    """Lines that fit in a comment. Each section, a title and its blocks, gets a fair share of the room."""
    present = [(title, blocks) for title, blocks in sections if blocks]
    room = COMMENT_BYTES - _size([opening, closing])
    shown: dict[str, list[str]] = {}
    for title, blocks in sorted(present, key=lambda section: _size(section[1])):
        shown[title] = _fitted(title, blocks, room // (len(present) - len(shown)))
        room -= _size(shown[title])
    body = (block for title, _ in present for block in shown[title])
    return inert("\n\n".join([opening, *body, closing])).split("\n")


def _fitted(title: str, blocks: Sequence[str], room: int) -> list[str]:
    kept = [f"### {title}"]
    left_out = "*{} more left out for length; `--format json` has everything.*"
    room -= _size([*kept, left_out.format(len(blocks))])
    for index, block in enumerate(blocks):
        room -= _size([block])
        if room < 0:
            return [*kept, left_out.format(len(blocks) - index)]
        kept.append(block)
    return kept


def _size(blocks: Iterable[str]) -> int:
    return sum(len(inert(block).encode()) + 2 for block in blocks)
