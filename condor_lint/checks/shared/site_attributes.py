"""The attributes that the pool's own configuration may put in an ad, on any host."""

from __future__ import annotations

import re

from condor_lint.checks.context import Run, once_per_run
from condor_lint.language.lists import list_items
from condor_lint.language.parsing.statements import Kind

_LISTS = re.compile(r"_(ATTRS|EXPRS|ATTRIBUTES)(_\w+)?$|^MACHINE_RESOURCE_NAMES$")
_SET_IN_TRANSFORM = re.compile(
    r"(?im)^\s*(?:(?:SET|EVALSET|DEFAULT)\s+|(?:COPY|RENAME)\s+\S+\s+)(\w+)|\b(?:eval_)?set_(\w+)|\bcopy_\w+\s*=\s*\"(\w+)"
)
_NEEDED_BY_TRANSFORM = re.compile(r"(?im)^[ \t]*REQUIREMENTS[ \t]+(?:MY\.)?(\w+)(?: *=\??= *true)?[ \t]*$")
_RESOURCE = re.compile(r"MACHINE_RESOURCE_(?:INVENTORY_)?(\w+)")
_RESOURCE_PREFIXES = ("", "Request", "Total", "TotalSlot", "Detected", "Assigned", "Offline", "Child")


@once_per_run
def site_attributes(run: Run) -> dict[str, str]:
    """Their spellings by their lower-case names, from every branch. What a cron job prints cannot be seen."""
    lines = [(each.spelling, each.written) for each in run.loaders]
    lines += ((each.name, each.value) for each in run.statements() if each.kind is Kind.ASSIGNMENT)
    values: dict[str, set[str]] = {}
    for spelling, value in lines:
        values.setdefault(spelling.upper().rpartition(".")[2], set()).add(value)
    names: list[str] = []
    for knob, texts in values.items():
        if _LISTS.search(knob):
            nested = (
                each
                for text in texts
                for macro in re.findall(r"\$\((\w+)", text)
                for each in values.get(macro.upper(), ())
            )
            names += (re.sub(r"(?i)^(\+|MY\.)", "", item) for text in (*texts, *nested) for item in list_items(text))
        elif resource := _RESOURCE.fullmatch(knob):
            names += (prefix + resource[1] for prefix in _RESOURCE_PREFIXES)
        elif "TRANSFORM" in knob or "ROUTE" in knob:
            names += (name for text in texts for name in _added_by(text))
    return {name.lower(): name for name in names if name.isidentifier()}


def _added_by(transform: str) -> list[str]:
    """A transform with `REQUIREMENTS X` or `REQUIREMENTS X == true` can change X, but gives it to no job."""
    needed = {name.lower() for name in _NEEDED_BY_TRANSFORM.findall(transform)}
    return [name for name in map("".join, _SET_IN_TRANSFORM.findall(transform)) if name.lower() not in needed]


@once_per_run
def cron_prefixes(run: Run) -> tuple[str, ...]:
    """In lower case. A cron job's attributes begin with its prefix, and may be anything after it."""
    prefixes = (each.written for each in run.loaders if re.fullmatch(r"\w+_CRON_\w+_PREFIX", each.name))
    return tuple({prefix.strip('"').lower() for prefix in prefixes} - {""})
