"""The conditions under which a policy template such as HOLD_IF_MEMORY_EXCEEDED evicts a job, retirement or not."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from condor_lint.language import classad
from condor_lint.language.records import UNKNOWN_PART, Origin, Value
from condor_lint.model.eviction.age import earliest_age
from condor_lint.model.job.expressions import JobExpression
from condor_lint.pool import Host

# Before 8.5.8 these do not go through PREEMPT_IF, whose argument names the condition (param_info.in).
_OWN_CONDITION = {"PREEMPT_IF_MEMORY_EXCEEDED": "MEMORY_EXCEEDED", "PREEMPT_IF_CPUS_EXCEEDED": "CPU_EXCEEDED"}
_USAGE = re.compile(r"\w+usage|(?:residentset|proportionalset|image)size(?:kb|_raw)?", re.IGNORECASE)


@dataclass(frozen=True)
class Limit:
    macro: str  # holds the condition
    origin: Origin  # the `use` line
    on_usage: bool  # it is about a job's use of memory, disk or another resource
    age: float  # it cannot be true of a younger job


def limits(execute: Host) -> tuple[Limit, ...]:
    """In the order of their lines."""
    return tuple({limit.macro: limit for limit in _limits(execute)}.values())


def _limits(execute: Host) -> Iterator[Limit]:
    startd = execute.daemon("STARTD")
    for use in startd.configuration.uses:
        name = use.name.upper()
        macro = use.arguments.strip().upper() if name == "PREEMPT_IF" else _OWN_CONDITION.get(name, "")
        if use.category.upper() != "POLICY" or not re.fullmatch(r"\w+", macro):
            continue
        text = startd.value(macro).sketch
        try:
            on_usage = _on_usage(classad.parse(text, execute.version))
        except (classad.ParseError, classad.Undecidable, RecursionError):
            continue
        if on_usage or UNKNOWN_PART not in text:
            yield Limit(macro, use.origin, on_usage, earliest_age(JobExpression(text, execute.version, {})))


def _on_usage(node: classad.Node) -> bool:
    if isinstance(node, classad.Parenthesised):
        return _on_usage(node.inner)
    if isinstance(node, classad.Binary) and node.operator in ("&&", "||"):
        return (any if node.operator == "&&" else all)(map(_on_usage, (node.left, node.right)))
    return any(_USAGE.fullmatch(each.name) for each in classad.attributes(node))


def limits_in(value: Value, found: Iterable[Limit]) -> list[Limit]:
    """Those on which the value depends."""
    named = {reference.name for reference in value.references}
    return [limit for limit in found if limit.macro in named]


def within(execute: Host, kept: Iterable[Limit]) -> Host:
    """The host as it treats a job that keeps to these limits."""
    lines = "\n".join(f"STARTD.{limit.macro} = false" for limit in kept)
    return execute.with_lines(lines, "a job within its limits") if lines else execute
