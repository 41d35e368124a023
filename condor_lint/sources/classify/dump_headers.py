"""Tells `condor_config_val` output from configuration files."""

from __future__ import annotations

import re

HEADER = re.compile(
    r"^# (?:Configuration from machine: ?(?P<machine>\S*)"
    r"|Configuration from (?P<daemon>\w+) on (?P<name>\S+) (?:<\S*>|\(null\))"
    r"|(?:condor_config_val |(?P<summarised>\w*) ?(?=.*\n#  at ))(?P<version>\$CondorVersion: .*\$))[ \t\r]*$",
    re.M,
)
_WITHOUT_HEADER = re.compile(r"^# Parameters with names that match |^[\w.]+ =.*\n # at: (<\w+>|.*, line \d)", re.M)
_DIRECTIVE = re.compile(r"^(use +\w+|@?include( +\w+)*) *:", re.M | re.I)
_LONGEST_BANNER = 16_000


def is_dump(text: str) -> bool:
    """A dump that was given `use` or `include` lines has become a configuration file."""
    start = text[:_LONGEST_BANNER]
    if not (HEADER.search(start) or _WITHOUT_HEADER.search(start)):
        return False
    return not _DIRECTIVE.search(text)
