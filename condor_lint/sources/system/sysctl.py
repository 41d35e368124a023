"""Kernel settings from sysctl.conf and sysctl.d (sysctl.d(5)), in the order that systemd applies them at boot."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase

from condor_lint.language.records import Assignment, Origin
from condor_lint.pool import Host

MODELLED = (
    "net.ipv4.tcp_keepalive_time",
    "net.ipv4.tcp_keepalive_intvl",
    "net.ipv4.tcp_keepalive_probes",
    "net.ipv4.tcp_retries2",
    "net.ipv4.ip_local_port_range",
    "net.core.somaxconn",
    "kernel.pid_max",
)

_MAIN_FILE = "sysctl.conf"


def parse_sysctl_files(files: Iterable[tuple[str, bytes]]) -> tuple[Assignment, ...]:
    """The lines of files given as (path, content), the weakest place first, in the order that they are applied.

    That is by file name. systemd reads sysctl.conf through the link sysctl.d/99-sysctl.conf, so under that name.
    A file hides an earlier one of the same name.
    """
    by_name = {os.path.basename(path): (path, data) for path, data in files}
    names = sorted(by_name, key=lambda name: (os.fsencode(f"99-{name}" if name == _MAIN_FILE else name), name))
    return tuple(line for name in names for line in parse_sysctl(*by_name[name]))


def parse_sysctl(path: str, data: bytes) -> tuple[Assignment, ...]:
    """The lines of one file that set something in MODELLED, each under its dotted name."""
    lines = []
    for number, line in enumerate(data.decode("utf-8", "replace").split("\n"), 1):
        spelling, equals, written = (part.strip() for part in line.partition("="))
        if not equals or spelling.startswith(("#", ";")):
            continue
        # A leading "-" only silences a failure. The kernel reads its numbers and leaves a comment after them unread.
        key = spelling.removeprefix("-").strip().lstrip("/").replace("/", ".")
        value = " ".join(re.split(r"\s[#;]", written)[0].split())
        origin = Origin(path, number, number)
        lines += [Assignment(name, spelling, written, value, origin) for name in MODELLED if fnmatchcase(name, key)]
    return tuple(lines)


def with_sysctl(host: Host, lines: Iterable[Assignment]) -> Host:
    """The host with these lines in force. What it already holds was stated as a fact, and outranks them."""
    stated = dict(host.sysctl)
    kept = [line for line in lines if line.name not in stated]
    outright = {line.name for line in kept if not _is_pattern(line)}
    kept = [line for line in kept if not (_is_pattern(line) and line.name in outright)]
    values = {line.name: line.raw for line in kept}
    return replace(host, sysctl=tuple({**values, **stated}.items()), sysctl_lines=tuple(kept))


def _is_pattern(line: Assignment) -> bool:
    return any(mark in line.spelling for mark in "*?[")
