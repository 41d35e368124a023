"""Reading input that may be compressed, told by its first bytes and not by its name. A leaf module."""

from __future__ import annotations

import io
import zlib
from collections.abc import Iterator

MOST_BYTES = 1 << 30  # of decompressed data that is held in memory at once
_PART = 1 << 18
_MAGIC = {
    "gzip": (b"\x1f\x8b",),
    "xz": (b"\xfd7zXZ\0",),
    "bzip2": tuple(b"BZh%d%b" % (level, start) for level in range(1, 10) for start in (b"1AY&SY", b"\x17rE8P\x90")),
    "zstd": (b"\x28\xb5\x2f\xfd",),
}


class CompressionError(ValueError):
    """The message names the cause, and reads well after a file's name."""


class DamagedError(CompressionError):
    """What was yielded before this was raised is sound."""


def compression_of(start: bytes) -> str | None:
    """The format's name, from the first 10 bytes or more."""
    return next((name for name, magic in _MAGIC.items() if start.startswith(magic)), None)


def decompressed(data: bytes, limit: int = MOST_BYTES) -> bytes:
    """Data that is not compressed comes back as it is. Raises CompressionError, also beyond `limit` bytes."""
    name = compression_of(data)
    if name is None:
        return data
    whole = io.BytesIO()
    for part in parts(io.BufferedReader(io.BytesIO(data))):
        if whole.tell() + len(part) > limit:
            raise CompressionError(f"the {name} data unpacks to more than {limit:,} bytes; unpack it first")
        whole.write(part)
    return whole.getvalue()


def parts(stream: io.BufferedReader, size: int = _PART) -> Iterator[bytes]:
    """The stream's content, at most `size` bytes at a time, so that memory is bounded however far it unpacks."""
    name = compression_of(stream.peek(10))
    if name is None:
        yield from iter(lambda: stream.read1(size), b"")
        return
    if name == "zstd":
        raise CompressionError("it is compressed with zstd, which is not read; unpack it with zstdcat")
    import bz2
    import gzip
    import lzma

    unpacked = gzip.open(stream) if name == "gzip" else lzma.open(stream) if name == "xz" else bz2.open(stream)  # noqa: SIM115
    try:
        with unpacked:
            # read() would discard what it had decompressed when it met the damage.
            yield from iter(lambda: unpacked.read1(size), b"")
    except (EOFError, OSError, zlib.error, lzma.LZMAError):
        raise DamagedError(f"the {name} data is truncated or damaged") from None
