"""Finding log files, and reading each as blocks of whole lines, whatever its compression and encoding."""

from __future__ import annotations

import codecs
import io
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from typing import cast

from condor_lint.compression import CompressionError, DamagedError, parts
from condor_lint.decoding import encoding_of
from condor_lint.findings import NotChecked, UsageError

BLOCK = 1 << 18
LONGEST_LINE = 4096  # no signature lies further into a line
_PACKED = re.compile(r"\.(?:gz|xz|bz2)$")
_ROTATION = re.compile(r"(?:\.old|[.-]\d{8}(?:T\d{6})?)$")


@dataclass(frozen=True)
class LogFile:
    path: str
    named: bool = True  # on the command line, and not merely found in a folder

    @property
    def series(self) -> str:
        """The name that a log shares with its rotated copies."""
        return _ROTATION.sub("", _PACKED.sub("", self.path))


def find_logs(paths: Sequence[str], gaps: list[NotChecked]) -> list[LogFile]:
    """Each file once, with a log's rotated copies before it."""
    found: dict[str, LogFile] = {}
    for path in paths:
        if path != "-" and not os.path.exists(path):
            raise UsageError(f"{path}: no such file or folder")
        for log in _walk(path, gaps) if path != "-" and os.path.isdir(path) else [LogFile(path)]:
            found.setdefault(os.path.realpath(log.path), log)
    return sorted(found.values(), key=lambda log: (log.series, _PACKED.sub("", log.path) == log.series, log.path))


def _walk(top: str, gaps: list[NotChecked]) -> Iterator[LogFile]:
    def refused(error: OSError) -> None:
        gaps.append(NotChecked(error.filename, f"cannot be read: {error.strerror}"))

    for folder, _, names in os.walk(top, onerror=refused):
        # A log folder also holds sockets and named pipes, on which a read would wait for ever.
        paths = (os.path.join(folder, name) for name in sorted(names))
        yield from (LogFile(path, named=False) for path in paths if os.path.isfile(path) and os.path.getsize(path))


def read_blocks(log: LogFile, gaps: list[NotChecked]) -> Iterator[bytes]:
    """Every block ends in a newline. NULs, and the far end of a giant line, are dropped."""
    pending = b""
    for chunk in _with_line_feeds(_as_utf8(_chunks(log, gaps))):
        block = pending + (chunk.replace(b"\0", b"") if b"\0" in chunk else chunk)
        end = block.rfind(b"\n") + 1
        pending = block[end : end + LONGEST_LINE]
        if end:
            yield block[:end]
    if pending:
        yield pending + b"\n"


def _with_line_feeds(chunks: Iterator[bytes]) -> Iterator[bytes]:
    first = next(chunks, b"")
    old_mac = b"\n" not in first.rstrip() and b"\r" in first.rstrip()
    for chunk in chain([first], chunks):
        yield chunk.replace(b"\r", b"\n") if old_mac else chunk


def _as_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """UTF-16 with no byte order mark needs nothing: without its NULs it is Latin-1."""
    first = next(chunks, b"")
    if (encoding := encoding_of(first)) != "utf-8-sig":
        decoder = codecs.getincrementaldecoder(encoding)("replace")
        yield decoder.decode(first).encode()
        yield from (decoder.decode(chunk).encode() for chunk in chunks)
    else:
        yield first.removeprefix(codecs.BOM_UTF8)
        yield from chunks


def _chunks(log: LogFile, gaps: list[NotChecked]) -> Iterator[bytes]:
    chunk = bytearray()
    try:
        with ExitStack() as stack:
            for part in parts(_opened(log.path, stack), BLOCK):
                chunk += part
                if len(chunk) >= BLOCK:
                    yield bytes(chunk[:BLOCK])
                    del chunk[:BLOCK]
    except DamagedError as error:
        gaps.append(NotChecked(log.path, f"{error}; what came before that was read"))
    except CompressionError as error:
        gaps.append(NotChecked(log.path, str(error)))
    except OSError as error:
        if log.named:
            raise UsageError(f"{log.path}: cannot be read: {error.strerror}") from None
        gaps.append(NotChecked(log.path, f"cannot be read: {error.strerror}"))
    yield bytes(chunk)


def _opened(path: str, stack: ExitStack) -> io.BufferedReader:
    if path == "-" and sys.stdin is None:
        raise UsageError("-: standard input is closed")
    return cast("io.BufferedReader", sys.stdin.buffer) if path == "-" else stack.enter_context(open(path, "rb"))
