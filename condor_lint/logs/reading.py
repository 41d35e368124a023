"""Reading one log, whatever form it is kept in, as the lines that match a signature."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from operator import attrgetter

from condor_lint.logs.envelopes import COLOUR, Opener, Row, has_envelope
from condor_lint.logs.files import LogFile
from condor_lint.logs.records import STARTS_RECORD, Records
from condor_lint.logs.scanning import Line, Scanner

_FIRST_SAMPLE, _SAMPLE = 500, 4  # lines looked at in the first block, and in each later one
_HELD = 100  # rows; more than a scanner holds back


class LogReader:
    """A plain log goes straight to the scanner. Any other is first rewritten as a plain one, which is slower."""

    def __init__(self, log: LogFile, muted: set[str]) -> None:
        self.scanner = Scanner(log, muted)
        self.records = Records()
        self._opener = Opener()
        self._rewriting = False
        self._read = 0  # lines of the file
        self._rows: list[Row] = []  # the latest that the scanner was given
        self._before = 0  # how many lines it was given before those

    def feed(self, block: bytes) -> Iterator[Line]:
        if b"\x1b" in block or (b"#" in block and b"#033[" in block):
            block = COLOUR.sub(b"", block)
        sample = _SAMPLE if self._read else _FIRST_SAMPLE
        self._rewriting = self._rewriting or any(map(_is_wrapped, block.split(b"\n", sample)[:-1]))
        if not self._rewriting:
            self._before = self._read = self._read + block.count(b"\n")
            return self.scanner.feed(block)
        texts = block.split(b"\n")[:-1]
        rows = [Row(number, text.rstrip(b"\r")) for number, text in enumerate(texts, self._read + 1)]
        self._read += len(texts)
        return self._scan(self.records.read(rows))

    def finish(self) -> Iterator[Line]:
        yield from self._scan(self.records.finish())
        yield from map(self._placed, self.scanner.finish())

    def _scan(self, rows: Iterable[Row]) -> Iterator[Line]:
        """Each source's rows are put together, so that no other comes between a message and its second line."""
        plain = sorted(filter(None, map(self._opener.open, rows)), key=attrgetter("source"))
        if plain:
            self._before += max(len(self._rows) - _HELD, 0)
            self._rows = self._rows[-_HELD:] + plain
            yield from map(self._placed, self.scanner.feed(b"".join(row.text + b"\n" for row in plain)))

    def _placed(self, line: Line) -> Line:
        if line.number <= self._before:
            return line
        row = self._rows[line.number - self._before - 1]
        return line._replace(number=row.number, source=row.source)


def _is_wrapped(text: bytes) -> bool:
    return bool(STARTS_RECORD.match(text)) or has_envelope(text)
