"""Taking off what journald, syslog, Kubernetes, Docker and Compose put before each line.

    May 06 10:10:00 node7 condor_master[812]: 05/06/24 10:10:00 slot1: State change: claim lease expired

is the daemon's own line, from the source `node7/condor_master[812]`.
"""

from __future__ import annotations

import re
import time
from typing import NamedTuple

from condor_lint.logs.headers import OWN_STAMP

COLOUR = re.compile(rb"(?:\x1b|#033)\[[\d;]*[mK]")  # rsyslog writes the escape in octal
_MOST_LAYERS = 4
_MOST_SOURCES = 50_000
_ISO = rb"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
_JOURNAL_TIME = (
    rb"(?P<time>[^\s\d]{3,9} +\d\d? \d\d:\d\d:\d\d(?:\.\d+)?|%b|\d{10}\.\d+)"
    rb"|\w{2,3} (?P<full>%b) [A-Z+\d-]{1,6}|\[ *(?P<uptime>\d{1,10})\.\d+[ <>*.\d]*\]" % (_ISO, _ISO)
)
_SYSLOG = re.compile(
    rb"(?:<\d+>)?(?:%b) (?:(?P<host>[\w.-]+) )?(?P<name>[^\s:\[\]]+)(?P<pid>\[\d+\])?:(?: |$)" % _JOURNAL_TIME
)
_RFC_5424 = re.compile(
    rb"(?:<\d+>)?1 (?P<time>%b) (?P<host>\S+) (?P<name>\S+) (?P<pid>\S+) \S+ (?:-|(?:\[[^\]]*\])+) ?(?:\xef\xbb\xbf)?"
    % _ISO
)
_CRI = re.compile(rb"(?P<time>%b) std(?:out|err) (?:F|(?P<partial>P))(?: |$)" % _ISO)
_KUBECTL = re.compile(rb"\[(?P<name>pod/[^\s\]]+)\](?: |$)")
_COMPOSE = re.compile(rb"(?P<name>[A-Za-z][\w.@-]*) +\|(?: |$)")
_TIMESTAMP = re.compile(rb"(?P<time>\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d))(?: |$)")
_LAYERS = (_KUBECTL, _COMPOSE, _CRI, _RFC_5424, _SYSLOG, _TIMESTAMP)


class Row(NamedTuple):
    """One line of a file, or one message of a structured one."""

    number: int
    text: bytes
    source: bytes = b""  # the host, container or process that wrote it
    time: bytes = b""  # the envelope's
    partial: bool = False  # the source's next row continues it


def has_envelope(text: bytes) -> bool:
    """A time alone may be the daemon's own, so it counts only before another."""
    row = _opened(Row(0, text), set())
    return bool(row.source or _CRI.match(text) or (row.time and OWN_STAMP.match(row.text)))


class Opener:
    """Gives each row the text that the daemon would have written to a file."""

    def __init__(self) -> None:
        self._stamping: set[bytes] = set()  # sources that write times of their own
        self._partial: dict[bytes, Row] = {}

    def open(self, row: Row) -> Row | None:
        """None until the last part of a split line has come."""
        row = _opened(row, self._stamping)
        if begun := self._partial.pop(row.source, None):
            row = begun._replace(text=begun.text + row.text, partial=row.partial)
        if row.partial and len(row.text) < 1 << 16:
            self._partial[row.source] = row
            return None
        if OWN_STAMP.match(row.text):
            if len(self._stamping) >= _MOST_SOURCES:
                self._stamping.clear()
            self._stamping.add(row.source)
        elif row.time and row.source not in self._stamping:  # with LOG_TO_SYSLOG a daemon writes no time
            return row._replace(text=row.time + b" " + row.text)
        return row


def _opened(row: Row, known: set[bytes]) -> Row:
    """Envelopes nest: Compose's prefix may stand before Docker's time, and journald's before both."""
    number, text, source, stamp, partial = row
    for _ in range(_MOST_LAYERS):
        for layer in _LAYERS:
            if not (found := layer.match(text)):
                continue
            fields, rest = found.groupdict(b""), text[found.end() :]
            names = (source, fields.get("host"), fields.get("name", b"") + fields.get("pid", b""))
            writer = b"/".join(filter(None, names))
            if layer is _SYSLOG and not (
                fields["pid"] or fields["name"].startswith(b"condor") or writer in known or OWN_STAMP.match(rest)
            ):
                continue  # "May 6 10:10:00 State change: ..." is a daemon's own line
            if uptime := fields.get("uptime"):
                stamp = time.strftime("%H:%M:%S", time.gmtime(int(uptime))).encode()
            stamp = fields.get("time") or fields.get("full") or stamp
            text, source, partial = rest.replace(b"#011", b"\t"), writer, partial or bool(fields.get("partial"))
            break
        else:
            break
        if text[2:3] == b"/":  # the usual time, so the last layer is off
            break
    return Row(number, text, source, stamp, partial)
