"""Whether an interface or a host name is the machine's own loopback."""

from __future__ import annotations

import re

from condor_lint.language.lists import list_items
from condor_lint.language.records import Value

_LOOPBACK_ADDRESS = r"127(?:\.[0-9]+){3}|::1"
_LOOPBACK_INTERFACE = re.compile(rf"(?i){_LOOPBACK_ADDRESS}|127\.[0-9.]*\*|lo")
_LOOPBACK_HOST = re.compile(rf"(?i)<?(?:{_LOOPBACK_ADDRESS}|\[::1\]|localhost(?:\.localdomain)?)(?:[:?>].*)?")


def is_loopback_interface(value: Value) -> bool:
    return _all_match(_LOOPBACK_INTERFACE, value)


def is_loopback_host(value: Value) -> bool:
    return _all_match(_LOOPBACK_HOST, value)


def _all_match(pattern: re.Pattern[str], value: Value) -> bool:
    items = list_items(value.sketch)
    return bool(items) and all(pattern.fullmatch(item) for item in items)
