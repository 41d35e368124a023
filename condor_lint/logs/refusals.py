"""Which setting a refused command points to. That depends on the access level that the line names."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from condor_lint.logs.scanning import Line
from condor_lint.logs.signatures import Mode

_ROLES = {"Sched": "submit", "Shadow": "submit", "Collector": "central", "Negotiator": "central", "Start": "execute"}
_DENIED = re.compile(
    r"DENIED to ([\w@.+/-]{1,200})(?: user)? from host <?([\w.:-]{1,60}?)[ >].*?access level ([A-Z_]{4,20})"
)
_MOST_LEVELS = 3
_REMEDIES = {
    "TOKEN": "for IDTOKENS, the caller needs a token signed with a key of that daemon (see condor_token_list)",
    "FS": "FS works only between processes that share a host and its /tmp",
    "SSL": "for SSL, each end must trust the other's certificate (AUTH_SSL_CLIENT_CAFILE, AUTH_SSL_SERVER_CAFILE)",
    "PASSWORD": "for PASSWORD, both ends need the same SEC_PASSWORD_FILE",
}


def particular(mode: Mode, lines: Sequence[Line]) -> Mode:
    """The mode, with the settings and the next step that these lines call for."""
    if mode.name == "not-authorised":
        return _not_authorised(mode, lines)
    return _authentication_failed(mode, lines) if mode.name == "authentication-failed" else mode


def _roles(line: Line, level: str = "") -> list[str]:
    if level.startswith("ADVERTISE"):
        return ["central"]
    name = os.path.basename(line.path) + line.source.decode(errors="replace")
    named = {role for daemon, role in _ROLES.items() if daemon.lower() in name.lower()}
    return list(named) if len(named) == 1 else ["submit", "central", "execute"]


def _not_authorised(mode: Mode, lines: Sequence[Line]) -> Mode:
    knobs: list[tuple[str, str]] = []
    steps: dict[str, str] = {}
    for line in lines:
        text = line.text.decode(errors="replace")
        if (found := _DENIED.search(text)) and found[3] not in steps and len(steps) < _MOST_LEVELS:
            identity, host, level = found.groups()
            knob, steps[level] = _remedy(identity, host, level, denied="authorization policy denies" in text)
            knobs += [(role, knob) for role in _roles(line, level)]
    if not steps:
        return mode
    step = " ".join([*steps.values(), "Then run condor_reconfig on the host that refused."])
    return replace(mode, knobs=tuple(knobs), step=step, command=f"condor_config_val -verbose {knobs[0][1]}")


def _remedy(identity: str, host: str, level: str, denied: bool) -> tuple[str, str]:
    """condor_ipverify.cpp: Verify. condor_perms.cpp: an ADVERTISE list that is not set falls back to DAEMON's."""
    if denied:
        return f"DENY_{level}", f"If {identity} at {host} belongs in the pool, take it out of DENY_{level}."
    knob = f"ALLOW_{level}"
    if identity.startswith("unauthenticated"):
        return knob, f"{host} gave no identity. Give it a credential, such as a token, for an identity in {knob}."
    if identity.endswith(("@unmapped", "@unmappeduser")):
        return knob, f"{host} came as {identity}. Map its credential in CERTIFICATE_MAPFILE to an identity in {knob}."
    fallback = " (if that is not set, copy ALLOW_DAEMON into it first)" if level.startswith("ADVERTISE") else ""
    return knob, f"If it belongs in the pool, add {identity}/{host} to {knob}{fallback}."


def _authentication_failed(mode: Mode, lines: Sequence[Line]) -> Mode:
    tried = [name.decode() for line in lines for name in re.findall(rb"authenticate using ([A-Z_]{2,12})", line.text)]
    tried = list(dict.fromkeys(tried))
    hints = [hint for method, hint in _REMEDIES.items() if {method, f"ID{method}S"} & set(tried)]
    step = f"{mode.step} Tried and failed: {'; '.join([', '.join(tried), *hints])}." if tried else mode.step
    knobs = tuple((role, "SEC_DEFAULT_AUTHENTICATION_METHODS") for role in _roles(lines[0]))
    return replace(mode, knobs=knobs, step=step)
