"""Finding the lines that match a signature.

One search for all the anchors passes over each block, and only the lines that it finds are looked at. The first block
is read line by line instead, because in a paste a line break may fall inside an anchor.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from condor_lint.logs.anchors import anchors
from condor_lint.logs.files import LONGEST_LINE, LogFile
from condor_lint.logs.headers import DAY, HEADER, USUAL_HEADER, seconds_of
from condor_lint.logs.signatures import Signature, signatures

_LONGEST_RECORD = 8  # lines
_MANY_IN_A_BLOCK = 100
_QUOTING = re.compile(rb"(?:[ \t]*[>|](?=[ >|]|$))*\s*")


class Line(NamedTuple):
    """A log message that matched a signature. What is costly to work out is left until it is asked for."""

    signature: Signature
    path: str
    number: int
    series: str
    text: bytes
    header: re.Match[bytes] | None
    match: re.Match[bytes]
    source: bytes = b""  # the host, container or process that the line's prefix named

    def field(self, name: str) -> bytes | None:
        return self.header[name] if self.header else None

    @property
    def seconds(self) -> int | None:
        return seconds_of(self.header["stamp"]) if self.header else None

    def within(self, seconds: int, of: Line) -> bool:
        """Lines with no time count as close."""
        gap = self.since(of)
        return gap is None or gap <= seconds

    def since(self, earlier: Line) -> int | None:
        if self.header is None or earlier.header is None:
            return None
        stamp, before = self.header["stamp"], earlier.header["stamp"]
        gap = 0 if stamp == before else seconds_of(stamp) - seconds_of(before)
        return gap if gap >= 0 else gap % DAY  # over midnight or the new year


class Scanner:
    """Reads one file's blocks in order."""

    def __init__(self, log: LogFile, muted: set[str]) -> None:
        self._muted = muted  # the signatures that need no more searching for, which the caller adds to
        self._path, self._series = log.path, log.series
        self._number = 1
        self._held = b""
        self.recognised = False

    def feed(self, block: bytes) -> Iterator[Line]:
        """Holds the last message back, since the next block may continue it."""
        block = self._held + block
        end = _record_start(block, block.rfind(b"\n", 0, -1) + 1)
        if len(block) - end > _LONGEST_RECORD * LONGEST_LINE:
            end = len(block)
        self._held = block[end:]
        return self._scan(block[:end])

    def finish(self) -> Iterator[Line]:
        return self._every_record(self._held)

    def _scan(self, block: bytes) -> Iterator[Line]:
        if not self.recognised:
            self.recognised = any(map(HEADER.match, block.split(b"\n", 200)[:200]))
        if self._number == 1:
            yield from self._every_record(block)
            return
        if idle := _idle_floods(block):  # their last lines are still read, for what the next block may hold
            tail = _record_start(block, block.rfind(b"\n", 0, -LONGEST_LINE) + 1)
            yield from self._anchored(block[:tail], idle)
            block = block[tail:]
        yield from self._anchored(block, frozenset())

    def _every_record(self, block: bytes) -> Iterator[Line]:
        start = 0
        block = block.replace(b"\xc2\xa0", b" ")  # mail turns spaces into no-break spaces
        while start < len(block):
            end = _record_end(block, start)
            self.recognised = self.recognised or bool(HEADER.match(block, start))
            if line := self._joined(block[start:end], self._number):
                yield line
            self._number += block.count(b"\n", start, end)
            start = end

    def _anchored(self, block: bytes, idle: frozenset[str]) -> Iterator[Line]:
        wanted = anchors(idle.union(self._muted))
        search, by_anchor, folded = wanted.pattern.search, wanted.signatures, block.translate(wanted.folding)
        usual_header, read_header = USUAL_HEADER.match, HEADER.match
        number, counted, end = self._number, 0, 0
        while hit := search(folded, end):
            done, at = end, hit.start()
            start, end = block.rfind(b"\n", 0, at) + 1, block.find(b"\n", at) + 1
            text = block[start : min(end, start + LONGEST_LINE)]
            header = usual_header(text) or read_header(text)
            if header:
                message = text[header.end() :]
                for signature in by_anchor[hit[0]]:
                    if match := signature.pattern.search(message):
                        break
                if match and (match.lastindex or not signature.pattern.groups):  # or its figure is on the next line
                    number += block.count(b"\n", counted, start)
                    counted = start
                    yield Line(signature, self._path, number, self._series, text, header, match)
                    continue
                whole = usual_header(block, end) or read_header(block, end)
                if whole and not match and not search(folded, hit.end(), end):
                    continue
            start = max(_record_start(block, start), done)
            end = max(_record_end(block, start), end)
            number += block.count(b"\n", counted, start)
            counted = start
            if line := self._joined(block[start:end], number):
                yield line
        self._number = number + block.count(b"\n", counted)

    def _joined(self, record: bytes, number: int) -> Line | None:
        """A message with its continuation lines. A break may have replaced a space or split a word."""
        first, *rest = (line[:LONGEST_LINE].rstrip() for line in record.split(b"\n")[:-1])
        header = HEADER.match(first)
        parts = [_unquoted(line, header["file"] if header else None) for line in rest]
        message = b"".join([first[header.end() if header else 0 :], *parts])
        is_event = bool(header and header["event"])
        for signature in _of_events(is_event) if rest or is_event else anchors(frozenset()).found_in(message):
            if signature.name not in self._muted and (match := signature.pattern.search(message)):
                self.recognised = True
                return Line(signature, self._path, number, self._series, b" ".join([first, *parts]), header, match)
        return None


def _idle_floods(block: bytes) -> frozenset[str]:
    return frozenset(
        signature.name
        for signature in signatures()
        if signature.beside
        and block.count(signature.anchor) > _MANY_IN_A_BLOCK
        and not any(other.anchor in block for other in signatures() if other.name in signature.beside)
    )


@cache
def _of_events(is_event: bool) -> tuple[Signature, ...]:
    """An event quotes the shadow's words."""
    return tuple(signature for signature in signatures() if (signature.daemon == "event") == is_event)


def _unquoted(line: bytes, file: bytes | None) -> bytes:
    line = _QUOTING.sub(b"", line, count=1)
    if file and line.startswith(file):
        line = line[len(file) :]
        return re.sub(rb"^[:-](?:\d+[:-])?\s*", b"", line)
    return re.sub(rb"^\d+[:-]\s+", b"", line)


def _record_start(block: bytes, line_start: int) -> int:
    start = line_start
    for _ in range(_LONGEST_RECORD):
        if HEADER.match(block, start):
            return start
        if start == 0:
            break
        start = block.rfind(b"\n", 0, start - 1) + 1
    return line_start


def _record_end(block: bytes, start: int) -> int:
    """A line with no time of its own continues the one before, if that has one."""
    end = block.find(b"\n", start) + 1
    for _ in range(_LONGEST_RECORD - 1 if HEADER.match(block, start) else 0):
        if end == len(block) or HEADER.match(block, end):
            break
        end = block.find(b"\n", end) + 1
    return end
