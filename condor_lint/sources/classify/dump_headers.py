"""Tells `condor_config_val` output from configuration files."""

from __future__ import annotations

import io
import re
from contextlib import suppress

from condor_lint.compression import CompressionError, parts
from condor_lint.decoding import decode

HEADER = re.compile(
    r"^# (?:Configuration from machine: ?(?P<machine>\S*)"
    r"|Configuration from (?P<daemon>\w+) on (?P<name>\S+) (?:<\S*>|\(null\))"
    r"|(?:condor_config_val |(?P<summarised>\w*) ?(?=.*\n#  at ))(?P<version>\$CondorVersion: .*\$))[ \t\r]*$",
    re.M,
)
HOST_PREFIX = r"(?P<host>\w[\w.@-]*):"  # as pdsh and clush write it
WRAPPED_HEADER = re.compile(
    rf"^(?P<margin>[ \t>]*)(?:{HOST_PREFIX} )?"
    r"# (?:Configuration from (?:machine:|\w+ on \S+ [<(])|[\w ]*\$CondorVersion: )",
    re.M,
)
_FAILURE = re.compile(
    r"(?:\S+: )?(?:ssh(?:_exchange_identification)?: |kex_exchange_identification: |sudo: |Host key verification failed"
    r"|Permission denied|Connection (?:closed|reset|timed out)|(?:\S+: |line \d+: )*condor_config_val: )"
)
_WITHOUT_HEADER = re.compile(r"^# Parameters with names that match |^[\w.]+ =.*\n # at: (<\w+>|.*, line \d)", re.M)
_DIRECTIVE = re.compile(r"^(use +\w+|@?include( +\w+)*) *:", re.M | re.I)
_LONGEST_BANNER = 16_000


def is_dump(text: str) -> bool:
    """A dump that was given `use` or `include` lines has become a configuration file."""
    start = text[:_LONGEST_BANNER]
    wrapped = "# " in start and (found := WRAPPED_HEADER.search(start)) and (found["margin"] or found["host"])
    if not (wrapped or HEADER.search(start) or _WITHOUT_HEADER.search(start)):
        return False
    return not _DIRECTIVE.search(text)


def failure_in(text: str) -> str:
    """The complaint of ssh or of the remote shell, in a short file that holds it in place of the output."""
    lines = text.splitlines() if len(text) < _LONGEST_BANNER and " = " not in text else ()
    return next((line.strip() for line in lines if _FAILURE.match(line)), "")


def is_packed_dump(data: bytes) -> bool:
    """Only its beginning is unpacked."""
    with suppress(CompressionError):
        return is_dump(decode(next(parts(io.BufferedReader(io.BytesIO(data)), _LONGEST_BANNER), b"")))
    return False
