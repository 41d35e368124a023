"""Combines a release's table with the scans nearest to it into one row of facts per knob."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

from condor_lint.catalog import Kind
from condor_lint.catalog.closed_families import closed_family_knob
from scripts.catalog_generator.output import Row
from scripts.catalog_generator.overrides import EXPRESSIONS, SUBSYSTEMS_BY_PATH, TAKES_WORDS
from scripts.catalog_generator.repository import OLDEST
from scripts.catalog_generator.scan import Read, Scan
from scripts.catalog_generator.table import Entry, Table

_ANY = "*"
_EXPRESSIONS = frozenset(" ".join(EXPRESSIONS.values()).split())
_NUMBERS = (Kind.INTEGER, Kind.LONG, Kind.DOUBLE)
_LENIENT = ("param_boolean_crufty", "param_true", "param_false")
_REFERENCE = re.compile(r"\$[A-Za-z_]*\((\w+)|\bdefined\s+(\w+)")

_by_rule = cache(lambda name: closed_family_knob(name, OLDEST))


def knob_rows(names: Iterable[str], table: Table, scans: Sequence[Scan]) -> Iterator[Row]:
    """Scans come nearest first. Where two disagree, the fact that rejects fewer configurations wins."""
    readers = _inherit({name: _own_readers(name, scans) for name in names}, table)
    for name, subsystems in readers.items():
        reads = [read for scan in scans for read in scan.reads.get(name, ())]
        entry = table.entries.get(name)
        kind = _kind(name, [scan.reads[name] for scan in scans if name in scan.reads])
        minimum, maximum = _range([read for read in reads if read.kind in _NUMBERS], entry, kind)
        cells = [
            name,
            kind.value,
            minimum,
            maximum,
            "" if _ANY in subsystems else " ".join(sorted(subsystems)),
            "" if entry and entry.default else _fallback(name, scans),
        ]
        while not cells[-1]:
            cells.pop()
        yield tuple(cells)


def _kind(name: str, reads_by_scan: Sequence[Sequence[Read]]) -> Kind:
    if not reads_by_scan:
        by_rule = _by_rule(name)
        return Kind.EXPRESSION if name in _EXPRESSIONS else by_rule.kind if by_rule else Kind.STRING
    return _loosest({kind_in_release(name, reads) for reads in reads_by_scan})


def kind_in_release(name: str, reads: Sequence[Read]) -> Kind:
    kinds = {read.kind for read in reads}
    if name in TAKES_WORDS.split() or any(read.function in _LENIENT for read in reads):
        return Kind.STRING
    if Kind.EXPRESSION in kinds or name in _EXPRESSIONS:
        return Kind.EXPRESSION
    if kinds == {Kind.STRING} and (by_rule := _by_rule(name)):
        return by_rule.kind
    return _loosest(kinds - {Kind.STRING})


def _loosest(kinds: set[Kind]) -> Kind:
    if len(kinds) == 1:
        return next(iter(kinds))
    if kinds and kinds <= set(_NUMBERS):
        return max(kinds, key=_NUMBERS.index)
    return Kind.STRING


def _range(reads: Sequence[Read], entry: Entry | None, kind: Kind) -> tuple[str, str]:
    """The range outside which every reader stops."""
    if kind not in _NUMBERS:
        return "", ""
    # With no read of its own, it is a family's member, read under a computed name by a call that states no range.
    limits = [_limits(read, entry) for read in reads] or [_table_limits(kind, entry) or (None, None)]
    minima, maxima = zip(*limits)
    return ("" if None in minima else str(min(minima))), ("" if None in maxima else str(max(maxima)))


def _limits(read: Read, entry: Entry | None) -> tuple[float | None, float | None]:
    return (_table_limits(read.kind, entry) if read.uses_table else None) or (read.minimum, read.maximum)


def _table_limits(kind: Kind, entry: Entry | None) -> tuple[float | None, float | None] | None:
    # param_range_integer: an entry of the call's type with a default replaces the call's range, even if it states none.
    types, number = (("double",), float) if kind is Kind.DOUBLE else (("int", "long"), int)
    if not (entry and entry.has_value and entry.type in types):
        return None
    match = re.fullmatch(r"([-+.\deE]+)\s*,\s*([-+.\deE]+)?", entry.range)
    return (number(match[1]), number(match[2]) if match[2] else None) if match else (None, None)


def _fallback(name: str, scans: Sequence[Scan]) -> str:
    reads = next((scan.reads[name] for scan in scans if name in scan.reads), [])
    fallbacks = {read.fallback for read in reads if read.fallback or read.kind is not Kind.STRING}
    return (fallbacks.pop() or "") if len(fallbacks) == 1 else ""


def _own_readers(name: str, scans: Sequence[Scan]) -> set[str]:
    readers: set[str] = set()
    for scan in scans:
        for path in (*(read.path for read in scan.reads.get(name, ())), *scan.quoted_in.get(name, ())):
            readers |= _subsystems(path)
    if by_rule := _by_rule(name):
        readers |= by_rule.readers or {_ANY}
    return readers


@cache
def _subsystems(path: str) -> frozenset[str]:
    subsystems = next((subsystems for prefix, subsystems in SUBSYSTEMS_BY_PATH if path.startswith(prefix)), "")
    return frozenset(subsystems.split() or [_ANY])


def _inherit(readers: dict[str, set[str]], table: Table) -> Mapping[str, set[str]]:
    """Whoever reads a knob also reads the macros in its default, or in a template's value for it."""
    references = list(_references(table))
    referenced = {name for _, name in references}
    known = dict(readers)
    for user, _ in references:
        # Nothing visible reads this one, so code that builds its name may, in any daemon.
        if not known.setdefault(user, set()) and user not in referenced:
            known[user] = {_ANY}
    changed = True
    while changed:
        changed = False
        for user, name in references:
            if not known[user] <= known.setdefault(name, set()):
                known[name] = known[name] | known[user]
                changed = True
    return {name: known[name] for name in readers}


def _references(table: Table) -> Iterator[tuple[str, str]]:
    values = [(name.split(".")[-1], entry.default) for name, entry in table.entries.items()]
    for body in table.templates.values():
        lines = {line: re.match(r"(?:\w+\.)?(\w+)\s*@?=", line) for line in body.split("\n")}
        assigned = [match[1].upper() for match in lines.values() if match]
        for line, match in lines.items():
            # A condition or an argument of `use` bears on everything that the template sets.
            values += [(user, line) for user in ([match[1].upper()] if match else assigned or [""])]
    for user, text in values:
        for groups in _REFERENCE.findall(text):
            if (name := "".join(groups).upper()) != user:
                yield user, name
