"""Policies that give a ruinous answer on ordinary ads, and clauses that no ad can make true."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from condor_lint.catalog import Version
from condor_lint.checks.lines import Line
from condor_lint.checks.problems import Problem
from condor_lint.checks.registry import check_line
from condor_lint.checks.shared.evaluating_ads import Ad, evaluating_ads
from condor_lint.checks.shared.expression import Expression
from condor_lint.checks.shared.held_expressions import parsed_expressions_of
from condor_lint.checks.shared.policies import is_periodic_policy, policy_name, title
from condor_lint.language import classad
from condor_lint.language.classad import Attribute, Binary, Literal, Node
from condor_lint.language.classad.shapes import bare
from condor_lint.pool import Daemon
from condor_lint.pool.readers import subsystems_of
from condor_lint.wording import listed

_NOW, _DAY = 1_800_000_000, 86_400
_DATE = re.compile(r"\b1[4-9][0-9]{8}\b")  # in seconds since 1970; the answer then depends on today's date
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


def _jobs(status: int) -> list[dict[str, str]]:
    """A small and a large job that have just been submitted or started, and use less than they asked for."""
    ran = status == 2
    usage = {"JobCurrentStartDate": _NOW - 5, "JobStartDate": _NOW - 5} if ran else {}
    return [
        _ad(JobStatus=status, QDate=_NOW - 10, EnteredCurrentStatus=_NOW - 5, JobUniverse=universe, **usage)
        | _ad(RequestCpus=size, RequestMemory=size * 128, RequestDisk=size * 10**5, NumJobStarts=int(ran))
        | _ad(RemoteWallClockTime=0, DiskUsage=size * 10**4, ImageSize=size * 10**4)
        | (_ad(MemoryUsage=size * 12, ResidentSetSize=size * 12 * 1024) if ran else {})
        for size, universe in ((1, 5), (512, 11))
    ]


def _jobs_to_try(action: str, names: set[str]) -> dict[str, list[dict[str, str]]]:
    """By their state, for a clause that uses these attributes."""
    if names == {"jobuniverse"}:  # a schedd may well be kept for grid jobs alone, or for DAGs
        return {"idle": [_ad(JobUniverse=universe) for universe in (5, 7, 9, 10, 11, 12, 13)]}
    states = {"idle": _jobs(1), "running": _jobs(2)} if names else {}
    if action == "REMOVE" and "enteredcurrentstatus" in names:  # without a delay, every held job is meant
        states["held"] = [ad | _ad(EnteredCurrentStatus=_NOW) for ad in _jobs(5)]
    return states


def _operands(node: Node, operator: str) -> Iterator[Node]:
    pending = [node]
    while pending:
        node = bare(pending.pop())
        if isinstance(node, Binary) and node.operator == operator:
            pending += (node.right, node.left)
        else:
            yield node


def _names(node: Node) -> set[str]:
    return {each.name.lower() for each in classad.attributes(node)} - {"currenttime"}


def _is_true(expression: Expression, node: Node, ad: Mapping[str, str]) -> bool:
    """False too if it needs an attribute that the ad lacks, of which a real ad might hold anything."""
    text = expression.text[node.start : node.end]
    if not _names(node) <= ad.keys() or not expression.author(node.start) or _DATE.search(text):
        return False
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
            [each for each in _operands(expression.tree, "||") if _names(each) & _IDLENESS] if expression.tree else []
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
        if not (expression.tree and is_periodic_policy(expression) and action in ("HOLD", "REMOVE")):
            continue
        for clause in dict.fromkeys((*_operands(expression.tree, "||"), expression.tree)):
            states = _jobs_to_try(action, _names(clause))
            if hit := [state for state, ads in states.items() if all(_is_true(expression, clause, ad) for ad in ads)]:
                yield Problem(
                    f"{title(expression)} {'holds' if action == 'HOLD' else 'removes'} ordinary jobs at once: "
                    f"{expression.quote(clause)} is true of a new {listed(hit, 'or')} job, small or large",
                    *expression.places(clause.start),
                    detail="Dates are seconds since 1970. ResidentSetSize, ImageSize and disk are in KiB, "
                    "and RequestMemory and MemoryUsage in MiB.",
                )
                break


class _Test(NamedTuple):
    """`attribute operator value`"""

    node: Binary
    attribute: Attribute
    operator: str
    value: str | float


_MIRRORED = {"==": "==", "=?=": "=?=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_LAST_JOB_STATUS = 10  # proc.h: JOB_STATUS_MAX
# condor_state.cpp
_VALUES = {
    "state": ("Owner", "Unclaimed", "Matched", "Claimed", "Preempting", "Backfill", "Drained", "Shutdown", "Delete"),
    "activity": ("Idle", "Busy", "Retiring", "Vacating", "Suspended", "Benchmarking", "Killing", "Cleaning", "None"),
}


def _test(expression: Expression, node: Node) -> _Test | None:
    """A value that comes from a macro may switch the clause off on purpose."""
    if not (isinstance(node, Binary) and node.operator in _MIRRORED and expression.author(node.start)):
        return None
    for subject, other, operator in (
        (node.left, node.right, node.operator),
        (node.right, node.left, _MIRRORED[node.operator]),
    ):
        subject, other = bare(subject), bare(other)
        is_test = isinstance(subject, Attribute) and expression.part_at(subject.start) == expression.part_at(
            other.start
        )
        if (
            is_test
            and isinstance(subject, Attribute)
            and isinstance(other, Literal)
            and type(other.value) in (str, int, float)
        ):
            return _Test(node, subject, operator, other.value)  # type: ignore[arg-type]
    return None


@check_line("never-true-clause")
def never_true_clause(line: Line) -> Iterator[Problem]:
    for expression in parsed_expressions_of(line):
        inside: set[Node] = set()
        for node in expression.nodes:
            if (test := _test(expression, node)) and (why := _impossible_value(expression, test)):
                yield Problem(f"{expression.quote(node)} is never true: {why}", *expression.places(node.start))
            if isinstance(node, Binary) and node.operator == "&&" and node not in inside:
                inside.update(
                    each for each in classad.walk(node) if isinstance(each, Binary) and each.start == node.start
                )
                yield from _contradictions(expression, node)


def _impossible_value(expression: Expression, test: _Test) -> str:
    name, value = test.attribute.name.lower(), test.value
    if test.operator not in ("==", "=?="):
        return ""
    if not isinstance(value, str):
        beyond = name == "jobstatus" and value > _LAST_JOB_STATUS and not expression.daemon.host.catalog.is_later
        return f"no {test.attribute.name} is above {_LAST_JOB_STATUS}; a held job has 5" if beyond else ""
    if name in ("jobstatus", "jobuniverse"):
        return f"{test.attribute.name} is a number"
    ads = evaluating_ads(expression)
    if (
        ads
        and (ads.target if test.attribute.scope == "TARGET" else ads.my) is Ad.JOB
        and (test.attribute.scope or not ads.target)
    ):
        return ""  # a job's State or Activity is the site's own, and may be anything
    values = _VALUES.get(name, ())
    usual = next((each for each in values if each.lower() == value.lower()), None)
    if values and usual is None:
        return f"{test.attribute.name} is one of {listed(values[:7], 'or')}"
    return (
        f'`=?=` minds the case, and the value is "{usual}"'
        if usual and usual != value and test.operator == "=?="
        else ""
    )


def _contradictions(expression: Expression, conjunction: Node) -> Iterator[Problem]:
    tests = [test for node in _operands(conjunction, "&&") if (test := _test(expression, node))][:100]
    for one, other in combinations(tests, 2):
        same = (one.attribute.scope, one.attribute.name.lower()) == (
            other.attribute.scope,
            other.attribute.name.lower(),
        )
        # Two macros may each be right, and exclude each other only here.
        if same and expression.part_at(one.node.start) == expression.part_at(other.node.start) and _exclude(one, other):
            yield Problem(
                f"{expression.quote(one.node)} and {expression.quote(other.node)} are never both true",
                *expression.places(other.node.start),
                remedy="if either will do, join them with ||",
            )
            return


def _exclude(one: _Test, other: _Test) -> bool:
    if "!=" in (operators := {one.operator, other.operator}):
        return bool(operators & {"==", "=?="}) and one.value == other.value
    if isinstance(one.value, str) or isinstance(other.value, str):
        equalities = {one.operator, other.operator} <= {"==", "=?="}
        return equalities and str(one.value).lower() != str(other.value).lower()
    low, high = sorted((one, other), key=lambda test: test.value)
    if low.value == high.value:
        return any(
            (a.operator == "<" and b.operator[0] != "<") or (a.operator == ">" and b.operator[0] != ">")
            for a, b in ((low, high), (high, low))
        )
    return low.operator[0] != ">" and high.operator[0] != "<"
