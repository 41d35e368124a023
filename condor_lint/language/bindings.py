"""The one way to import HTCondor's Python bindings into this process.

Importing them loads this machine's configuration, which can run commands, look up names in DNS and end the process.
Here they load none.
"""

from __future__ import annotations

import importlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import ModuleType

_ISOLATED = {
    "CONDOR_CONFIG": "ONLY_ENV",
    "_CONDOR_NETWORK_INTERFACE": "127.0.0.1",
    "_CONDOR_NO_DNS": "true",
    "_CONDOR_DEFAULT_DOMAIN_NAME": "invalid",
}


@cache
def classad2() -> ModuleType:
    with _isolated():
        return importlib.import_module("classad2")


@cache
def htcondor2() -> ModuleType:
    """Importing it also gives classad2 the functions that daemons add, such as stringListMember."""
    with _isolated():
        return importlib.import_module("htcondor2")


@contextmanager
def _isolated() -> Iterator[None]:
    """The environment is put back afterwards, for the child processes that read a live host."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if _is_read_by_htcondor(name)}
    os.environ.update(_ISOLATED)
    try:
        yield
    finally:
        for name in _ISOLATED:
            os.environ.pop(name, None)
        os.environ.update(hidden)


def _is_read_by_htcondor(name: str) -> bool:
    return name.upper().startswith(("_CONDOR_", "CONDOR_"))
