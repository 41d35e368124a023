"""Lists that are assigned afresh where they should have been extended."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from condor_lint import wording
from condor_lint.checks.context import Run
from condor_lint.checks.edits import replace_matches
from condor_lint.checks.problems import Problem, at
from condor_lint.checks.registry import check_whole_pool
from condor_lint.checks.shared.replacements import (
    Relation,
    entries,
    is_collecting_list,
    is_conditional,
    relation,
    replacers,
)
from condor_lint.findings import Severity
from condor_lint.language.records import UNKNOWN_PART, Assignment
from condor_lint.pool import Host
from condor_lint.pool.readers import listed

# master.cpp: init_daemon_list adds them by itself.
_IMPLIED_DAEMONS = frozenset({"MASTER", "SHARED_PORT"})
# A site picks these as a whole, so a second complete list is usually a second choice.
_CHOICES = ("DAEMON_LIST", "JOB_ROUTER_ROUTE_NAMES", "GROUP_NAMES")


@dataclass(frozen=True)
class _Loss:
    source: Assignment
    dropped: tuple[str, ...]
    mistake: bool


@check_whole_pool("list-reset")
def list_reset(run: Run) -> Iterator[Problem]:
    losses: dict[tuple[Assignment, Host], list[_Loss]] = {}
    for source, hosts in run.loaders.items():
        if not is_collecting_list(hosts[0], source.name):
            continue
        resets = {host: later[0] for host in hosts if (later := replacers(run, host, source))}
        for host, reset in resets.items():
            if loss := _loss(run, host, source, reset, everywhere=len(resets) == len(hosts)):
                losses.setdefault((reset, host), []).append(loss)
    for (reset, host), each in losses.items():
        yield _problem(host, reset, each)


def _own_entries(host: Host, assignment: Assignment) -> dict[str, str]:
    """What this line adds, up to any text that is no name."""
    text = re.sub(rf"(?i)\$\({re.escape(assignment.name)}(:[^)]*)?\)", " ", assignment.written)
    found = entries(host.master.configuration.expand(text).sketch.partition("#")[0])
    return {
        key: entry for key, entry in found.items() if re.fullmatch(r"[\w.+-]+", key) and key not in _IMPLIED_DAEMONS
    }


def _loss(run: Run, host: Host, source: Assignment, reset: Assignment, *, everywhere: bool) -> _Loss | None:
    added = _own_entries(host, source)
    kept = {*listed(host, source.name), *_own_entries(host, reset)}
    dropped = [key for key in added if key not in kept and UNKNOWN_PART.upper() not in key]
    if not dropped or any(UNKNOWN_PART.upper() in key for key in kept):
        return None
    if source.origin.use_template and reset.origin.use_template:
        return None
    layered = relation(run, host, source, reset) is Relation.LAYERED
    choice = source.name.endswith(_CHOICES)
    if layered and (not reset.written or (choice and not (source.extends and everywhere))):
        return None
    deliberate = (
        not reset.written
        or len(dropped) < len(added)  # whoever repeats part of a line has seen the rest
        or not everywhere
        or (layered and (choice or not source.extends))
        or (choice and not source.extends)
        or is_conditional(host, reset)
        or _still_advertised(host, source.name).issuperset(dropped)
    )
    return _Loss(source, tuple(added[key] for key in dropped), not deliberate)


def _still_advertised(host: Host, name: str) -> set[str]:
    """condor_config.cpp: config_fill_ad joins <SUBSYS>_ATTRS, <SUBSYS>_EXPRS and SYSTEM_<SUBSYS>_ATTRS."""
    stem, _, ending = name.rpartition("_")
    if ending not in ("ATTRS", "EXPRS"):
        return set()
    return {
        entry for other in (f"{stem}_ATTRS", f"{stem}_EXPRS", f"SYSTEM_{stem}_ATTRS") for entry in listed(host, other)
    }


def _problem(host: Host, reset: Assignment, losses: list[_Loss]) -> Problem:
    dropped = list(dict.fromkeys(entry for loss in losses for entry in loss.dropped))
    harmless = _still_advertised(host, reset.name).issuperset(entry.upper() for entry in dropped)
    mistake = any(loss.mistake for loss in losses)
    if reset.origin.use_template:
        remedy, fix = "move the `use` above the lines that add to the list", None
    else:
        remedy = f"to keep the earlier entries, begin the value with $({reset.spelling})"
        start = rf"\A(\s*{re.escape(reset.spelling)}\s*=[ \t]*)"
        fix = replace_matches(host, reset.origin, start, rf"\g<1>$({reset.spelling}) ", safe=False)
    return Problem(
        f"{reset.spelling} is reset, not extended, which drops {wording.listed(dropped, '', most=6)}",
        at(reset, "starts the list afresh"),
        *(at(loss.source, "lost") for loss in losses),
        detail="Nothing is missing from the ad, because another list of attributes names the same." if harmless else "",
        remedy=remedy,
        severity=Severity.WARNING if mistake else Severity.NOTE,
        hosts=(host,),
        fix=fix if mistake or harmless else None,
    )
