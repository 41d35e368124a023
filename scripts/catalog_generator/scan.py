"""Finds where and how one release's code reads each knob."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from condor_lint.catalog import Kind
from scripts.catalog_generator import cpp
from scripts.catalog_generator.mentions import is_compiled, is_shipped
from scripts.catalog_generator.overrides import READS_NO_KNOBS
from scripts.catalog_generator.repository import Release, Repository

_READERS = re.compile(
    r"\b(param(?:_integer|_integer_c|_longlong|_double|_boolean|_boolean_int|_boolean_crufty|_true|_false|_defined\w*|_or_except"
    r"|_with_full_path|_without_default|_eval_string|_and_insert_\w+|_unexpanded|_boinc)?"
    r"|type_param\w*|vmgahp_param|condor_param\w*|configInsert|evalExpr|insert_macro)\s*\("
)
_NAME = re.compile(r"[A-Za-z]\w*")
_QUOTED = re.compile(r"""["']([A-Z][A-Z0-9]*_[A-Z0-9_]+)["']""")
_ASKED_BY_SCRIPT = re.compile(
    r"""param(?:\[|\.get\(|\.__getitem__\()\s*["']([A-Z]\w+)["']"""
    r"""|["']([A-Z]\w+)["']\s+(?:not\s+)?in\s+htcondor2?\.param"""
    r"""|(?i:config_val)\}?"?\s+(?:-\w+\s+)*"?([A-Z][A-Z0-9]*_[A-Z0-9_]+)\b"""
)
# The manual also marks the keywords of a value (DIR, OWNER) and placeholders as definitions.
_DOCUMENTED = re.compile(
    r"(?::macro-def:`|^``(?=\w+`` :index:))(?!_|\w*XXX)(\w+_\w+|\w{9,})[`\[]", re.IGNORECASE | re.MULTILINE
)
_NULL = ("NULL", "nullptr", "0")


@dataclass(frozen=True)
class Read:
    path: str
    function: str
    kind: Kind = Kind.STRING
    fallback: str | None = None
    minimum: float | None = None
    maximum: float | None = None
    uses_table: bool = True


@dataclass
class Scan:
    reads: dict[str, list[Read]] = field(default_factory=dict)
    quoted_in: dict[str, set[str]] = field(default_factory=dict)
    """The files that spell out a name, and so may pass it to param() through a variable."""
    documented: set[str] = field(default_factory=set)
    doubles_use_table_range: bool = False


def scan_release(repository: Repository, release: Release) -> Scan:
    scan = Scan()
    code = {}
    for path, blob in repository.files(release, "src", "bindings", "docs").items():
        if path.startswith("docs/"):
            if path.endswith(".rst"):
                scan.documented.update(map(str.upper, _DOCUMENTED.findall(repository.read(blob))))
        elif is_shipped(path) and not READS_NO_KNOBS.search(path):
            if is_compiled(path):
                code[path] = cpp.without_comments(repository.read(blob))
            else:
                scan_script(scan, path, repository.read(blob))
    shared_constants = cpp.constants("\n".join(text for path, text in code.items() if path.endswith(".h")))
    scan.doubles_use_table_range = "param_range_double(" in code["src/condor_utils/condor_config.cpp"]
    for path, text in code.items():
        scan_code(scan, path, text, shared_constants)
    return scan


def scan_script(scan: Scan, path: str, text: str) -> None:
    if "config_val" not in text.lower() and not re.search(r"htcondor2?\.param", text):
        return
    for groups in _ASKED_BY_SCRIPT.findall(text):
        scan.reads.setdefault("".join(groups).upper(), []).append(Read(path, "script"))
    for name in _QUOTED.findall(text):
        scan.quoted_in.setdefault(name, set()).add(path)


def scan_code(scan: Scan, path: str, code: str, shared_constants: dict[str, str]) -> None:
    for name in _QUOTED.findall(code):
        scan.quoted_in.setdefault(name, set()).add(path)
    if not _READERS.search(code):
        return
    known = ChainMap(cpp.constants(code), shared_constants)
    for function, arguments in cpp.calls(code, _READERS):
        # condor_config.cpp inserts the detected macros; elsewhere the call fills a submit file's own table.
        if function == "insert_macro" and not path.endswith("/condor_config.cpp"):
            continue
        function = function.removesuffix("_c")
        # The name comes first, or second after a buffer, a ClassAd or a slot.
        for position, argument in enumerate(arguments[:2]):
            name = cpp.string_value(argument, known)
            if name and _NAME.fullmatch(name):
                read = _read(path, function, arguments[position + 1 :], known)
                if read.kind is Kind.DOUBLE and not scan.doubles_use_table_range:
                    read = replace(read, uses_table=False)
                scan.reads.setdefault(name.upper(), []).append(read)
                break
            if function in ("param_integer", "param_longlong", "param_double", "param_boolean", "insert_macro"):
                break


def _read(path: str, function: str, rest: list[str], known: Mapping[str, str]) -> Read:
    """Interpret the arguments after the name, by the signatures in condor_config.h."""
    if function in ("configInsert", "evalExpr"):
        return Read(path, function, Kind.EXPRESSION)
    if function in ("param_integer", "param_longlong", "param_double"):
        return _numeric_read(path, function, rest, known)
    if function.startswith("param_boolean") and rest:
        fallback = rest[0].lower() if rest[0].lower() in ("true", "false") else None
        if function != "param_boolean":
            return Read(path, function, Kind.STRING, fallback)
        return Read(path, function, Kind.EXPRESSION if _has_ad(rest[2:4]) else Kind.BOOLEAN, fallback)
    if function == "param" and rest:
        return Read(path, function, fallback=cpp.string_value(rest[0], known))
    return Read(path, function)


def _numeric_read(path: str, function: str, rest: list[str], known: Mapping[str, str]) -> Read:
    kind = {"param_integer": Kind.INTEGER, "param_longlong": Kind.LONG, "param_double": Kind.DOUBLE}[function]
    if kind is Kind.DOUBLE:
        default, limits, ads, table_flag = rest[:1], rest[1:3], rest[3:5], rest[5:]
    elif rest[1:2] in (["true"], ["false"]):
        # (name, value, use_default, default, check_ranges, min, max, me, target, use_param_table)
        default = rest[2:3] if rest[1] == "true" else []
        limits, ads, table_flag = rest[4:6] if rest[3:4] == ["true"] else [], rest[6:8], rest[8:]
    else:
        default, limits, ads, table_flag = rest[:1], rest[1:3], [], rest[3:]
    fallback = cpp.number_value(default[0], known) if default else None
    minimum, maximum = [*(cpp.number_value(limit, known) for limit in limits), None, None][:2]
    text = None if fallback is None else str(fallback)
    if _has_ad(ads):
        return Read(path, function, Kind.EXPRESSION, text)
    return Read(path, function, kind, text, minimum, maximum, uses_table=table_flag != ["false"])


def _has_ad(arguments: list[str]) -> bool:
    return any(argument not in _NULL for argument in arguments)
