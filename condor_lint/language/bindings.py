"""The one way to import HTCondor's Python bindings into this process.

Importing them loads this machine's configuration, which can run commands, look up names in DNS and end the process.
Here they load bindings.conf alone. What remains is local: they list the interfaces and read /etc/passwd.
"""

from __future__ import annotations

import importlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import ModuleType

# It takes a file: even with CONDOR_CONFIG=ONLY_ENV, real_config looks up the host's name and reads
# ~/.condor/user_config before it applies any _CONDOR_ variable.
CONFIGURATION = os.path.join(os.path.dirname(__file__), "bindings.conf")


@cache
def classad2() -> ModuleType:
    with _isolated():
        return importlib.import_module("classad2")


@cache
def htcondor2() -> ModuleType:
    """Importing it also gives classad2 the functions that daemons add, such as stringListMember."""
    _look_up_users_in_files_only()
    with _isolated():
        return importlib.import_module("htcondor2")


def _look_up_users_in_files_only() -> None:
    """init_tilde calls getpwnam whatever is configured, and glibc would pass that to nscd, sssd or an LDAP server."""
    import ctypes

    configure = getattr(ctypes.CDLL(None), "__nss_configure_lookup", None)
    if configure:
        configure(b"passwd", b"files")


@contextmanager
def _isolated() -> Iterator[None]:
    """The environment is put back afterwards, for the child processes that read a live host."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if _is_read_by_htcondor(name)}
    os.environ["CONDOR_CONFIG"] = CONFIGURATION
    try:
        yield
    finally:
        del os.environ["CONDOR_CONFIG"]
        os.environ.update(hidden)


def _is_read_by_htcondor(name: str) -> bool:
    return name.upper().startswith(("_CONDOR_", "CONDOR_"))
