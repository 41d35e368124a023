"""Which ads an expression is evaluated with, and attributes that only one kind of ad has."""

from __future__ import annotations

import re
from enum import Enum
from typing import NamedTuple

from condor_lint.checks.shared.expression import TRANSFORM_PREFIXES, Expression
from condor_lint.checks.shared.policies import policy_name


class Ad(Enum):
    JOB = "a job"
    SLOT = "a slot"
    SUBMITTER = "a submitter"
    SCHEDD = "the schedd"
    MASTER = "the master"
    DAEMON = "a daemon"


class Ads(NamedTuple):
    my: Ad
    target: Ad | None = None  # None if there is no TARGET


_SLOT_AND_JOB = """START RANK SUSPEND CONTINUE PREEMPT KILL WANT_SUSPEND WANT_VACATE WANT_HOLD MAXJOBRETIREMENTTIME
    MACHINEMAXVACATETIME PREEMPTION_REQUIREMENTS PREEMPTION_RANK NEGOTIATOR_PRE_JOB_RANK NEGOTIATOR_POST_JOB_RANK"""
_BY_KNOB = {
    **dict.fromkeys(_SLOT_AND_JOB.split(), Ads(Ad.SLOT, Ad.JOB)),  # Resource.cpp: eval_expr; matchmaker.cpp
    # matchmaker.cpp: EvalExprBool; the collector applies a query's constraint to each ad alone.
    **dict.fromkeys(("NEGOTIATOR_SLOT_CONSTRAINT", "NEGOTIATOR_SLOT_POOLSIZE_CONSTRAINT"), Ads(Ad.SLOT)),
    **dict.fromkeys(("DEFRAG_REQUIREMENTS", "DEFRAG_WHOLE_MACHINE_EXPR"), Ads(Ad.SLOT)),
    "CLAIM_WORKLIFE": Ads(Ad.SLOT),  # Resource.cpp: claimWorklifeExpired
    "NEGOTIATOR_JOB_CONSTRAINT": Ads(Ad.JOB),  # Scheduler::negotiate
    "NEGOTIATOR_SUBMITTER_CONSTRAINT": Ads(Ad.SUBMITTER),
    **dict.fromkeys(("DAEMON_SHUTDOWN", "DAEMON_SHUTDOWN_FAST"), Ads(Ad.DAEMON)),  # DaemonCore::evalExpr
    **dict.fromkeys(("APPEND_REQUIREMENTS", "APPEND_REQ_VANILLA"), Ads(Ad.JOB, Ad.SLOT)),  # a part of Requirements
}
_OF_JOBS = """acctgroup acctgroupuser clusterid cmd holdreasoncode iwd jobcurrentstartdate jobprio jobstatus
    numjobstarts numshadowstarts owner procid qdate remotewallclocktime requestcpus requestdisk requestgpus
    requestmemory user completiondate dagmanjobid enteredcurrentstatus holdreason holdreasonsubcode jobbatchname
    jobleaseduration jobruncount jobstartdate numholds"""
_OF_SLOTS = """activity cpus disk dynamicslot enteredcurrentactivity enteredcurrentstate jobstart keyboardidle loadavg
    memory partitionableslot remoteowner remoteuser slottype state totalcpus totaljobruntime totalmemory
    clockday clockmin condorloadavg consoleidle kflops mips numdynamicslots slotid totaldisk totalgpus totalloadavg
    totalslotcpus totalslotdisk totalslotmemory totalslots opsysandver opsysmajorver remoteuserprio"""
ONLY_IN = {**dict.fromkeys(_OF_JOBS.split(), Ad.JOB), **dict.fromkeys(_OF_SLOTS.split(), Ad.SLOT)}
"""Common attributes, in lower case, that HTCondor puts in no other kind of ad unless a list asks it to."""


def evaluating_ads(expression: Expression) -> Ads | None:
    """None where it is not known, or depends on the caller."""
    name = policy_name(expression)
    if _is_evaluated_by_transform(expression) or name.startswith("SYSTEM_PERIODIC_"):  # user_job_policy.cpp
        return Ads(Ad.JOB)
    if name.startswith("SUBMIT_REQUIREMENT_"):  # Scheduler::checkSubmitRequirements
        return Ads(Ad.SCHEDD, Ad.JOB)
    assignment = expression.value.assignment
    if assignment and assignment.name.startswith("MASTER.DAEMON_SHUTDOWN"):  # masterDaemon.cpp: UpdateCollector
        return Ads(Ad.MASTER)
    return _BY_KNOB.get(name)


def _is_evaluated_by_transform(expression: Expression) -> bool:
    """SET and DEFAULT only store an expression, and so does EVALSET with a list or an ad (xform_utils.cpp)."""
    evaluates = expression.step.startswith(("REQUIREMENTS", "EVALSET", "EVALMACRO"))
    stores = expression.step != "REQUIREMENTS" and re.search(r"(?i)[{\[]|\bunparse\b", expression.text)
    return evaluates and not stores and expression.name.startswith(TRANSFORM_PREFIXES)


def inspects_submissions(expression: Expression) -> bool:
    """Whether it sees jobs as users wrote them, and so may look for their mistakes, such as `+Memory = "2GB"`."""
    return expression.name.startswith(("SUBMIT_REQUIREMENT_", *TRANSFORM_PREFIXES))
