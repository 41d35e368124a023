"""The hosts in a saved output, or in one that is piped in."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import IO, Any

from condor_lint.compression import CompressionError, decompressed
from condor_lint.decoding import decode
from condor_lint.findings import HostPath, UsageError
from condor_lint.pool import Host, Role
from condor_lint.sources.classify.dump_headers import is_dump
from condor_lint.sources.dumps.listing import Listing
from condor_lint.sources.dumps.parsing import parse_dumps

STANDARD_INPUT = "<stdin>"
_LARGEST_BYTES = 128 * 2**20  # piped or unpacked: the output of many hosts
_EXAMPLE = "as in `ssh HOST condor_config_val -dump -verbose | condor-lint check -`"


def is_piped(path: str) -> bool:
    """Standard input, or what a shell passes for `<(COMMAND)`."""
    return re.fullmatch(r"-|/dev/stdin|/(dev|proc/self)/fd/[0-9]+", path) is not None


def saved_listings(path: str, data: bytes, name: str) -> Iterator[tuple[str, Listing]]:
    """Each listing, with a name for its host."""
    listings = parse_dumps(path, _unpacked(data, name))
    if not listings:
        raise UsageError(f"{name}: no host in it printed a whole header of condor_config_val's output")
    for number, listing in enumerate(listings, 1):
        if not listing.items and listing.has_defaults and not listing.excerpt:
            raise UsageError(f"{name}: the condor_config_val output ends before its first value")
        if len(listings) == 1:
            yield (listing.machine if isinstance(path, HostPath) and listing.machine else name), listing
        else:
            unique = listing.machine and sum(other.machine == listing.machine for other in listings) == 1
            yield f"{name}:{listing.machine if unique else number}", listing


def _unpacked(data: bytes, name: str) -> str:
    try:
        return decode(decompressed(data, _LARGEST_BYTES))
    except CompressionError as error:
        raise UsageError(f"{name} cannot be read: {error}") from None


def piped_listings(path: str) -> Iterator[tuple[str, Listing]]:
    name = "standard input" if path in ("-", "/dev/stdin") else path
    try:
        data = _drained(sys.stdin) if name != path else _drained_pipe(path, os.stat(path).st_ino)
    except OSError as error:
        raise UsageError(f"{name} cannot be read: {error.strerror}") from None
    if not data.strip():
        raise UsageError(f"{name} is empty; give it condor_config_val's output, {_EXAMPLE}")
    if len(data) > _LARGEST_BYTES:
        raise UsageError(f"{name} is larger than the limit of {_LARGEST_BYTES // 2**20} MiB")
    if not is_dump(text := _unpacked(data, name)):
        start = text.strip().partition("\n")[0][:100]
        raise UsageError(f"{name} is not the output of condor_config_val -dump or -summary; it starts with {start!r}")
    return saved_listings(HostPath(STANDARD_INPUT if name != path else path), data, name)


# A pipe can be read once, and a command may read its pool several times.
@lru_cache(maxsize=1)
def _drained(stream: IO[Any] | None) -> bytes:
    if stream is None or stream.isatty():
        raise UsageError(f"standard input is {'a terminal' if stream else 'closed'}; pipe the output in, {_EXAMPLE}")
    data = getattr(stream, "buffer", stream).read(_LARGEST_BYTES + 1)
    return data if isinstance(data, bytes) else str(data).encode(errors="surrogateescape")


@lru_cache(maxsize=256)
def _drained_pipe(path: str, inode: int) -> bytes:
    """The inode keeps apart, in the cache, two pipes that have the same descriptor in turn."""
    with open(path, "rb") as stream:
        return _drained.__wrapped__(stream)


def in_pools(hosts: Sequence[Host], group: str) -> list[Host]:
    """Central managers that name different collectors set pools apart. Each other host joins the one that it names."""
    named = {host: host.master.value("COLLECTOR_HOST").sketch.lower().removesuffix(":9618") for host in hosts}
    pools = {named[host] for host in hosts if Role.CENTRAL in host.roles}
    return [replace(host, group=named[host] if len(pools) > 1 else group) for host in hosts]
