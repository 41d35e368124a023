"""Takes saved output out of what it arrived in: pdsh's or clush's host prefixes, an e-mail's quoting, indentation."""

from __future__ import annotations

import re
from typing import NamedTuple

from condor_lint.sources.classify.dump_headers import HOST_PREFIX, WRAPPED_HEADER

_PREFIXED = re.compile(rf"{HOST_PREFIX}(?: |$)")
_THE_TOOL_ITSELF = re.compile(r"clush|pdsh@.*|ssh|Warning")


class Stream(NamedTuple):
    """What one host printed."""

    host: str  # empty if no prefix names it
    text: str
    numbers: list[int] | range  # of its lines, in the file


def streams(text: str) -> list[Stream]:
    """Hosts that run side by side have their lines mixed, so each prefix is gathered from the whole text."""
    lines = text.split("\n")
    found = WRAPPED_HEADER.search(text)
    if margin := found["margin"] if found else "":
        lines = [
            line[len(margin) :] if line.startswith(margin) else line.removeprefix(margin.rstrip()) for line in lines
        ]
    if not (found and found["host"]):
        return [Stream("", "\n".join(lines), range(1, len(lines) + 1))]
    hosts: dict[str, tuple[list[str], list[int]]] = {}
    for number, line in enumerate(lines, 1):
        if (prefix := _PREFIXED.match(line.rstrip("\r"))) and not _THE_TOOL_ITSELF.fullmatch(prefix["host"]):
            own, numbers = hosts.setdefault(prefix["host"], ([], []))
            own.append(line[prefix.end() :] + ("\n" if number < len(lines) else ""))
            numbers.append(number)
    return [Stream(host, "".join(own), [*numbers, numbers[-1] + 1]) for host, (own, numbers) in hosts.items()]
