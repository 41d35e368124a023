"""Policies that give a ruinous answer on ordinary ads."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from condor_lint.catalog import Version
from condor_lint.checks.lines import Line
from condor_lint.checks.problems import Problem
from condor_lint.checks.registry import check_line
from condor_lint.checks.shared.expression import Expression
from condor_lint.checks.shared.held_expressions import parsed_expressions_of
from condor_lint.checks.shared.policies import is_periodic_policy, policy_name, title
from condor_lint.findings import Severity
from condor_lint.language import classad
from condor_lint.language.classad import Attribute, Literal, Node
from condor_lint.language.classad.shapes import bare, is_literal, operands
from condor_lint.pool import Daemon
from condor_lint.pool.readers import subsystems_of
from condor_lint.wording import listed

_NOW, _DAY = 1_800_000_000, 86_400
_DATE = re.compile(r"\b1[4-9][0-9]{8}\b")  # in seconds since 1970; the answer then depends on today's date
_NAMES_THE_TIME = re.compile(r"(?i)\btime\s*\(|\bCurrentTime\b")
_PARTITIONABLE_BY_DEFAULT = Version(23, 0, 0)


def _ad(**values: object) -> dict[str, str]:
    return {name.lower(): str(value) for name, value in values.items()}


def _slot(state: str, activity: str, seconds: int, **more: object) -> dict[str, str]:
    """Of a host that was idle for a day before its jobs came."""
    entered = {"EnteredCurrentState": _NOW - seconds, "EnteredCurrentActivity": _NOW - seconds}
    return _ad(State=f'"{state}"', Activity=f'"{activity}"', TotalTimeUnclaimedIdle=_DAY, **entered, **more)


_BUSY_SLOTS = {
    "a slot that is running a job": _slot("Claimed", "Busy", 60),
    "a claimed slot between two jobs": _slot("Claimed", "Idle", 1),
}
_BUSY_PARTITIONABLE = _slot(
    "Unclaimed",
    "Idle",
    _DAY,
    PartitionableSlot="true",
    SlotType='"Partitionable"',
    NumDynamicSlots=4,
    Cpus=4,
    TotalCpus=8,
)
_IDLENESS = {"state", "activity", "totaltimeunclaimedidle"}
_DATES = {"jobstart", "enteredcurrentstate", "enteredcurrentactivity"}
_DATES_AND_SIZES = {*_DATES, "imagesize", "residentsetsize", "memoryusage", "diskusage"}
_DEEDS = {"HOLD": "holds", "REMOVE": "removes", "VACATE": "evicts", "PREEMPT": "preempts"}


def _jobs(status: int) -> list[dict[str, str]]:
    """A small and a large job that have just been submitted or started, and use less than they asked for."""
    ran = status == 2
    usage = _ad(JobCurrentStartDate=_NOW - 5, JobStartDate=_NOW - 5, JobRunCount=1, NumShadowStarts=1) if ran else {}
    return [
        _ad(JobStatus=status, QDate=_NOW - 10, EnteredCurrentStatus=_NOW - 5, JobUniverse=universe, **usage)
        | _ad(RequestCpus=size, RequestMemory=size * 128, RequestDisk=size * 10**5, NumJobStarts=int(ran))
        | _ad(RemoteWallClockTime=0, DiskUsage=size * 10**4, ImageSize=size * 10**4)
        | (_ad(MemoryUsage=size * 12, ResidentSetSize=size * 12 * 1024) if ran else {})
        for size, universe in ((1, 5), (512, 11))
    ]


def _just_claimed(job: Mapping[str, str]) -> dict[str, str]:
    size = _ad(Cpus=job["requestcpus"], Memory=job["requestmemory"], Disk=job["requestdisk"])
    return _slot("Claimed", "Busy", 0, JobStart=_NOW) | size


def _jobs_to_try(action: str, names: set[str]) -> dict[str, list[dict[str, str]]]:
    """By their state, for a clause that uses these attributes."""
    if action == "PREEMPT":
        # Without a date or a size, as in `PREEMPT = true`, every job is meant: retirement then limits its run time.
        return {"running": [ad | _just_claimed(ad) for ad in _jobs(2)]} if names & _DATES_AND_SIZES else {}
    if action == "VACATE":
        return {"running": _jobs(2)} if names else {}
    if names == {"jobuniverse"}:  # a schedd may well be kept for grid jobs alone, or for DAGs
        return {"idle": [_ad(JobUniverse=universe) for universe in (5, 7, 9, 10, 11, 12, 13)]}
    states = {"idle": _jobs(1), "running": _jobs(2)} if names else {}
    if action == "REMOVE" and "enteredcurrentstatus" in names:  # without a delay, every held job is meant
        states["held"] = [ad | _ad(EnteredCurrentStatus=_NOW) for ad in _jobs(5)]
    return states


def _names(node: Node) -> set[str]:
    return {each.name.lower() for each in classad.attributes(node)} - {"currenttime"}


def _is_true(expression: Expression, node: Node, ad: Mapping[str, str]) -> bool:
    """False too if it needs an attribute that the ad lacks, of which a real ad might hold anything."""
    text = expression.text[node.start : node.end]
    if not _names(node) <= ad.keys() or not expression.author(node.start) or _DATE.search(text):
        return False
    if expression.name == "PREEMPT":  # the slot and the job are tried as one ad
        text = re.sub(r"(?i)\b(MY|TARGET)\.", "", text)
    if isinstance(node, Attribute):  # a count by itself is true unless it is 0
        text += " != 0"
    try:
        return classad.evaluate(text, expression.version, ad, now=_NOW) is True
    except (classad.ParseError, classad.Undecidable):
        return False


@check_line("shutdown-while-busy")
def shutdown_while_busy(line: Line) -> Iterator[Problem]:
    if not line.name.startswith("DAEMON_SHUTDOWN") or line.prefix not in (None, "STARTD"):
        return
    if not line.prefix and "STARTD" not in subsystems_of(line.host):
        return
    for expression in parsed_expressions_of(line):
        slots = dict(_BUSY_SLOTS)
        if _has_partitionable_slot(line.host.daemon("STARTD")):
            slots["a partitionable slot whose dynamic slots are running jobs"] = _BUSY_PARTITIONABLE
        # A clause that only limits the daemon's age is meant to end jobs.
        clauses = (
            [each for each in operands(expression.tree, "||") if _names(each) & _IDLENESS] if expression.tree else []
        )
        for clause, slot in ((clause, slot) for clause in clauses for slot in slots):
            if _is_true(expression, clause, slots[slot]):
                partitionable = slots[slot] is _BUSY_PARTITIONABLE
                yield Problem(
                    f"the startd shuts down while it is in use: {expression.quote(clause)} is true for {slot}",
                    *expression.places(clause.start),
                    detail="It is tried on each slot's ad, and one slot is enough to stop the whole startd.",
                    remedy="add && NumDynamicSlots =?= 0, or use STARTD_NOCLAIM_SHUTDOWN"
                    if partitionable
                    else "use STARTD_NOCLAIM_SHUTDOWN, which waits until no slot is claimed",
                    by_version=partitionable,
                )
                return


def _has_partitionable_slot(startd: Daemon) -> bool:
    types = [number for number in range(1, 11) if (startd.value(f"NUM_SLOTS_TYPE_{number}").text or "0") != "0"]
    if types:
        return any(startd.boolean(f"SLOT_TYPE_{number}_PARTITIONABLE", False).value for number in types)
    return startd.host.version >= _PARTITIONABLE_BY_DEFAULT and not startd.value("NUM_SLOTS").assignment


@check_line("policy-hits-every-job")
def policy_hits_every_job(line: Line) -> Iterator[Problem]:
    for expression in parsed_expressions_of(line):
        action = policy_name(expression).removeprefix("SYSTEM_PERIODIC_").partition("_")[0]
        if not (
            expression.tree and action in _DEEDS and (is_periodic_policy(expression) or expression.name == "PREEMPT")
        ):
            continue
        for clause in dict.fromkeys((*operands(expression.tree, "||"), expression.tree)):
            if action != "PREEMPT" and _is_plain_true(expression, clause):
                yield _hits_all(expression, clause, action)
                break
            if action == "PREEMPT" and _NAMES_THE_TIME.search(expression.source(clause)):
                continue  # a limit on age may be 0 on purpose, where retirement follows
            states = _jobs_to_try(action, _names(clause))
            if hit := [state for state, ads in states.items() if all(_is_true(expression, clause, ad) for ad in ads)]:
                yield Problem(
                    f"{title(expression)} {_DEEDS[action]} ordinary jobs at once: "
                    f"{expression.quote(clause)} is true of a new {listed(hit, 'or')} job, small or large",
                    *expression.places(clause.start),
                    detail="Dates are seconds since 1970. ResidentSetSize, ImageSize and disk are in KiB, "
                    "and RequestMemory and MemoryUsage in MiB.",
                )
                break


def _is_plain_true(expression: Expression, clause: Node) -> bool:
    """`true` or 1 in the policy's own line. One that comes from a macro is a switch, and is on by someone's choice."""
    author, clause = expression.author(clause.start), bare(clause)
    is_true = isinstance(clause, Literal) and is_literal(clause, bool, int) and clause.value == 1
    return is_true and author is not None and author.name.rpartition(".")[2] == expression.name


def _hits_all(expression: Expression, clause: Node, action: str) -> Problem:
    # Holding the whole queue, with a reason that says why, is a way to stop work for maintenance.
    explained = action == "HOLD" and re.search(
        r"(?i)maint|downtime|outage|shut ?down|drain|decommission|retired|closed|upgrad",
        expression.name + expression.daemon.value(f"{expression.name}_REASON").sketch,
    )
    return Problem(
        f"{title(expression)} {_DEEDS[action]} every job: it is a condition on each job, not a switch, "
        f"and {expression.quote(clause)} holds for all of them",
        *expression.places(clause.start),
        remedy="write the condition that picks the jobs, such as NumJobStarts > 10",
        severity=Severity.NOTE if explained else None,
    )
