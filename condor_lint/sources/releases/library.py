"""The child process that prints, as JSON, the defaults and templates built into the library of an `htcondor` wheel.

Its arguments are the folder into which the wheel was installed, and the prefixes that may have defaults of their own,
which the library cannot list. The bindings give only expanded values and no templates, so it calls the functions of
param_info.h itself. It reads no configuration, and imports nothing of condor-lint's.
"""

from __future__ import annotations

import ctypes
import json
import sys
from collections.abc import Iterator
from ctypes import POINTER, byref, c_char_p, c_int, c_void_p
from itertools import count
from pathlib import Path
from typing import Any


class _Pair(ctypes.Structure):
    """condor_params::key_value_pair. A value of any type begins with its text."""

    _fields_ = (("key", c_char_p), ("value", POINTER(c_char_p)))

    @property
    def text(self) -> str:
        return ((self.value[0] if self.value else None) or b"").decode("latin-1")


class _Table(ctypes.Structure):
    """The start of condor_params::key_table_pair."""

    _fields_ = (("key", c_char_p),)


def _function(library: ctypes.CDLL, symbol: str, result: Any) -> Any:
    function = getattr(library, symbol)
    function.restype = result
    return function


def _defaults(library: ctypes.CDLL) -> Iterator[tuple[str, str]]:
    name_of = _function(library, "_Z24param_default_name_by_idi", c_char_p)
    text_of = _function(library, "_Z26param_default_rawval_by_idi", c_char_p)
    for number in count():
        if not (name := name_of(number)):
            return
        yield name.decode().upper(), (text_of(number) or b"").decode("latin-1")


def _subsystem_defaults(library: ctypes.CDLL, subsystems: list[str]) -> Iterator[tuple[str, str]]:
    table_of = _function(library, "_Z22param_get_subsys_tablePKvPKcPPKN13condor_params14key_value_pairE", c_int)
    for subsystem in subsystems:
        pairs = POINTER(_Pair)()
        for number in range(table_of(c_void_p(), subsystem.encode(), byref(pairs))):
            yield f"{subsystem}.{pairs[number].key.decode().upper()}", pairs[number].text


def _templates(library: ctypes.CDLL) -> Iterator[tuple[str, str]]:
    template_of = _function(library, "_Z23param_meta_source_by_idiPPKN13condor_params14key_table_pairE", POINTER(_Pair))
    for number in count():
        category = POINTER(_Table)()
        if not (pair := template_of(number, byref(category))):
            return
        yield f"{category[0].key.decode().upper()}:{pair[0].key.decode()}", pair[0].text


def main(folder: str, prefixes: list[str]) -> None:
    paths = sorted(Path(folder).glob("htcondor.libs/libcondor_utils*.so"))
    if len(paths) != 1:
        raise SystemExit(f"{folder} does not hold the library of one htcondor wheel")
    library = ctypes.CDLL(str(paths[0].absolute()))
    defaults = dict((*_defaults(library), *_subsystem_defaults(library, prefixes)))
    version = _function(library, "CondorVersion", c_char_p)().decode()
    json.dump({"version": version, "defaults": defaults, "templates": dict(_templates(library))}, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
