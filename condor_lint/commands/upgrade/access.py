"""Which changes can break authentication or authorisation. None of those is a mere note."""

from __future__ import annotations

import re
from collections.abc import Iterable

_KNOB = re.compile(
    r"SEC_(?!CREDENTIAL_(SWEEP|REFRESH)|\w*SESSION_)\w+|AUTH_SSL_\w+|KERBEROS_\w+|GSI_\w+|TRUST_DOMAIN\w*"
    r"|(HOST)?(ALLOW|DENY)_(READ|WRITE|DAEMON|ADMINISTRATOR|CONFIG|NEGOTIATOR|OWNER|CLIENT|ADVERTISE)\w*"
    r"|CERTIFICATE_MAPFILE\w*|QUEUE_SUPER_USER\w+|UID_DOMAIN"
)


def decide_access(knobs: Iterable[str]) -> bool:
    """Whether any of them, with or without a prefix, decides who a peer is or what it may do."""
    return any(_KNOB.fullmatch(knob.upper().rpartition(".")[2]) for knob in knobs)
