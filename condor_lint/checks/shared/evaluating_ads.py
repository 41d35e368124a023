"""Which ads an expression is evaluated with, and attributes that only one kind of ad has."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from condor_lint.checks.shared.expression import Expression
from condor_lint.checks.shared.policies import policy_name


class Ad(Enum):
    JOB = "a job"
    SLOT = "a slot"
    SUBMITTER = "a submitter"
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
    "NEGOTIATOR_SUBMITTER_CONSTRAINT": Ads(Ad.SUBMITTER),
    **dict.fromkeys(("DAEMON_SHUTDOWN", "DAEMON_SHUTDOWN_FAST"), Ads(Ad.DAEMON)),  # DaemonCore::evalExpr
    **dict.fromkeys(("APPEND_REQUIREMENTS", "APPEND_REQ_VANILLA"), Ads(Ad.JOB, Ad.SLOT)),  # a part of Requirements
}
_OF_JOBS = """acctgroup acctgroupuser clusterid cmd holdreasoncode iwd jobcurrentstartdate jobprio jobstatus
    numjobstarts numshadowstarts owner procid qdate remotewallclocktime requestcpus requestdisk requestgpus
    requestmemory user"""
_OF_SLOTS = """activity cpus disk dynamicslot enteredcurrentactivity enteredcurrentstate jobstart keyboardidle loadavg
    memory partitionableslot remoteowner remoteuser slottype state totalcpus totaljobruntime totalmemory"""
ONLY_IN = {**dict.fromkeys(_OF_JOBS.split(), Ad.JOB), **dict.fromkeys(_OF_SLOTS.split(), Ad.SLOT)}
"""Common attributes, in lower case, that HTCondor puts in no other kind of ad unless a list asks it to."""


def evaluating_ads(expression: Expression) -> Ads | None:
    """None where it is not known, or depends on the caller."""
    name = policy_name(expression)
    is_filter = expression.step == "REQUIREMENTS" and expression.name.startswith("JOB_TRANSFORM_")
    if is_filter or name.startswith("SYSTEM_PERIODIC_"):  # xform_utils.cpp: matches; user_job_policy.cpp
        return Ads(Ad.JOB)
    return _BY_KNOB.get(name)
