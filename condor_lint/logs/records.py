"""Logs kept as records: XML and JSON job event logs, Docker's json-file, and journalctl's json, verbose and export."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterable, Iterator, Mapping

from condor_lint.logs.envelopes import COLOUR, Row

STARTS_RECORD = re.compile(
    rb"(?P<json>(?:\x1e|data: )?\{\s*(?:\"|$))|(?P<xml>\s*<c>)"
    rb"|(?P<journal>__CURSOR=|\w{2,3} (?P<time>\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\S* \S+ \[s=)"
)
_MOST_ROWS = 2000  # of one record
_ATTRIBUTE = re.compile(r'<a n="(\w+)">\s*<[sir]>([^<]*)<')
# condor_event.cpp: the first line of each event's formatBody, and the attribute that holds its second.
_EVENTS = {
    "1": ("Job executing on host:", "ExecuteHost"),
    "4": ("Job was evicted.", "Reason"),
    "5": ("Job terminated.", ""),
    "7": ("Shadow exception!", "Message"),
    "22": ("Job disconnected, attempting to reconnect", "DisconnectReason"),
    "23": ("Job reconnected to", "StartdName"),
    "24": ("Job reconnection failed", "Reason"),
}


class Records:
    """Turns each record into plain rows. Rows outside any record pass as they are."""

    def __init__(self) -> None:
        self._rows: list[Row] = []
        self._kind: str | None = None
        self.damaged: int | None = None  # the line of the first record that could not be read

    def read(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            if start := STARTS_RECORD.match(row.text):
                yield from self.finish()
                self._kind = start.lastgroup
                row = row._replace(time=start["time"] or b"")
            elif not self._kind:
                yield row
                continue
            self._rows.append(row)
            if self._ends(row.text.rstrip()) or len(self._rows) > _MOST_ROWS:
                yield from self.finish()

    def _ends(self, text: bytes) -> bool:
        if self._kind == "json":
            return text.startswith(b"}") or (len(self._rows) == 1 and text.endswith(b"}"))
        return self._kind == "xml" and text.endswith(b"</c>")

    def finish(self) -> Iterator[Row]:
        rows, kind, self._rows, self._kind = self._rows, self._kind, [], None
        if not rows:
            return
        try:
            fields = _fields(kind, b"\n".join(row.text for row in rows).decode(errors="replace"))
            yield from _plain(fields, rows[0])
        except (ValueError, TypeError, RecursionError):
            self.damaged = self.damaged or rows[0].number
            yield from rows


def _fields(kind: str | None, text: str) -> Mapping[str, object]:
    if kind == "json":
        return dict(json.loads(text[text.index("{") : text.rindex("}") + 1], strict=False))
    if kind == "xml":
        if "</c>" not in text:
            raise ValueError("the record is cut short")
        return {name: html.unescape(value) for name, value in _ATTRIBUTE.findall(text)}
    return dict(re.findall(r"^ *(\w+)=(.*)", text, re.MULTILINE))


def _plain(fields: Mapping[str, object], first: Row) -> Iterator[Row]:
    def text(name: str) -> bytes:
        value = fields.get(name)
        # journalctl gives a message with control codes as a list of bytes.
        return bytes(value) if isinstance(value, list) else str("" if value is None else value).encode(errors="replace")

    if "EventTypeNumber" in fields:
        kind = text("EventTypeNumber")
        words, detail = _EVENTS.get(kind.decode(), ("", ""))
        code = b" Code " + text("ReasonCode") if kind == b"4" and "ReasonCode" in fields else b""
        job = (int(kind), int(text("Cluster")), int(text("Proc") or 0))
        line = b"%03d (%03d.%03d.000) %b %b%b %b" % (*job, text("EventTime"), words.encode(), code, text(detail))
        yield Row(first.number, b" ".join(line.split()))
    elif "MESSAGE" in fields:
        source = b"%b/%b[%b]" % (text("_HOSTNAME"), text("SYSLOG_IDENTIFIER") or text("_COMM"), text("_PID"))
        stamp = text("__REALTIME_TIMESTAMP")[:10] or first.time
        for line in COLOUR.sub(b"", text("MESSAGE")).splitlines():
            yield Row(first.number, line, source, stamp)
    elif "log" in fields:
        log = COLOUR.sub(b"", text("log"))
        for line in log.splitlines(keepends=True):
            yield Row(first.number, line.rstrip(b"\r\n"), b"", text("time"), partial=not line.endswith(b"\n"))
