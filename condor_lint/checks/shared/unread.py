"""The assignments that neither HTCondor nor the site's own files make any use of."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from condor_lint.catalog import Catalog
from condor_lint.checks.context import Run, once_per_run
from condor_lint.checks.lines import Line
from condor_lint.language.parsing.statements import Kind
from condor_lint.model.classes.sharing import answers_of
from condor_lint.pool import Host
from condor_lint.pool.readers import listed

SLOT_PREFIX = re.compile(r"SLOT(?:_TYPE_[0-9]+|[0-9]+(?:_[0-9]+)?)_(?=.)")

_WORD = re.compile(r"\w+")
_BUILT_START = re.compile(r"\$\((\w+)\$")
_BUILT_END = re.compile(r"\$\(\w*\$\w*\([^()]*\)(\w+)[:)]")


@dataclass(frozen=True)
class Uses:
    """The upper-case names that a pool's files refer to or list. A name's reference to itself is no use of it."""

    words: frozenset[str]
    starts: tuple[str, ...]  # of names that are built, as in $(SITE_$(KIND))
    ends: tuple[str, ...]
    entries: frozenset[tuple[str, str]]  # a list knob and a word on it, in any branch

    def __contains__(self, name: str) -> bool:
        return name in self.words or name.startswith(self.starts) or name.endswith(self.ends)


@dataclass(frozen=True)
class Unread:
    line: Line  # as the newest of its hosts reads it
    hosts: Sequence[Host]


@once_per_run
def names_in_use(run: Run) -> Uses:
    statements = {(assignment.name, assignment.written) for assignment in run.loaders}
    for statement in run.statements():
        if statement.kind is not Kind.COMMENT:
            statements.add((statement.name, statement.value))
    words: set[str] = set()
    starts: set[str] = set()
    ends: set[str] = set()
    entries: set[tuple[str, str]] = set()
    for name, value in statements:
        if name.upper().endswith("_NAMES"):
            entries.update((name.upper().rpartition(".")[2], word) for word in _WORD.findall(value.upper()))
        text = (f"{name} {value}" if "$" in name else value).upper()
        if "$" in text:
            text = text.replace(f"$({name.upper()})", "").replace(f"$({name.upper().rpartition('.')[2]})", "")
            starts.update(_BUILT_START.findall(text))
            ends.update(_BUILT_END.findall(text))
        words.update(_WORD.findall(text))
    return Uses(frozenset(words), tuple(starts), tuple(ends), frozenset(entries))


@cache
def template_words(catalog: Catalog, *, upgrade: bool) -> frozenset[str]:
    """The names in the templates. Those of UPGRADE list what old stock files held, for condor_config_val to drop."""
    groups = (group for category, group in catalog.templates.items() if (category == "UPGRADE") == upgrade)
    return frozenset(_WORD.findall("\n".join(each.body for group in groups for each in group.values()).upper()))


@once_per_run
def unread_lines(run: Run) -> tuple[Unread, ...]:
    """The site's lines whose name is a knob on none of their hosts, and is used by no file of the pool."""
    uses = names_in_use(run)
    knowledge: dict[Host, str] = {}
    found = []
    for assignment, hosts in run.loaders.items():
        if assignment.origin.use_template or assignment.name.rpartition(".")[2] in uses:
            continue
        if Line(hosts[0], assignment).knob:
            continue
        knowledge = knowledge or answers_of(run.host_classes, _knowledge)
        distinct = {knowledge[host]: host for host in reversed(hosts)}.values()
        if any(Line(host, assignment).knob for host in distinct if host is not hosts[0]):
            continue
        line = Line(max(distinct, key=lambda host: host.version), assignment)
        if line.name in template_words(line.host.catalog, upgrade=False):
            continue
        if not _own_value(line, uses) and not _listed_somewhere(line, uses):
            found.append(Unread(line, hosts))
    return tuple(found)


def _knowledge(host: Host) -> str:
    """Equal for hosts that know the same names, so that a pool of a thousand is asked only a few times."""
    lists = dict.fromkeys(name for family in host.catalog.families for name in family.listed_in)
    return repr((host.version, [listed(host, name) for name in lists]))


def _listed_somewhere(line: Line, uses: Uses) -> bool:
    """A family's member that only another branch, or another host's file, puts on its list."""
    fits = line.host.catalog.family_members(line.name)
    return any((names, member) in uses.entries for family, member in fits for names in family.listed_in)


def _own_value(line: Line, uses: Uses) -> bool:
    """A slot's or named daemon's own attribute, or list of them (condor_config.cpp: config_fill_ad; Resource.cpp)."""
    if slot := SLOT_PREFIX.match(line.name):
        return line.name[slot.end() :] in uses
    rests = (line.name[len(name) + 1 :] for name in own_daemons(line.host) if line.name.startswith(f"{name}_"))
    return any(rest in uses or rest.endswith(("_ATTRS", "_EXPRS")) for rest in rests)


@lru_cache(maxsize=64)
def own_daemons(host: Host) -> tuple[str, ...]:
    """The daemons that the site named itself."""
    return tuple(name for name in listed(host, "DAEMON_LIST") if name not in host.catalog.subsystems)


def is_set(host: Host, name: str) -> bool:
    """Whether one of the site's own lines assigns to the name."""
    return any(not each.origin.use_template for each in host.master.configuration.assignments_to(name))
