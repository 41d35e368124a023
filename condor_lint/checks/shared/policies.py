"""What HTCondor wants of each expression, and what it does with one that it cannot parse."""

from __future__ import annotations

import re

from condor_lint.checks.shared.expression import Expression, Holder

# ResMgr::init_config_classad puts these in every slot's ad through configInsert, which aborts on a syntax error.
_STARTD_YES_OR_NO = """START SUSPEND CONTINUE PREEMPT KILL WANT_SUSPEND WANT_VACATE WANT_HOLD PERIODIC_CHECKPOINT
    RUNBENCHMARKS SUSPEND_VANILLA CONTINUE_VANILLA PREEMPT_VANILLA KILL_VANILLA WANT_SUSPEND_VANILLA WANT_VACATE_VANILLA
    START_BACKFILL EVICT_BACKFILL UNHIBERNATE ISOWNER IS_OWNER"""
_STARTD_NUMBERS = "CLAIM_WORKLIFE MAXJOBRETIREMENTTIME MACHINEMAXVACATETIME RANK FETCHWORKDELAY SLOTWEIGHT"
IN_SLOT_AD = frozenset(f"{_STARTD_YES_OR_NO} {_STARTD_NUMBERS} WANT_HOLD_REASON WANT_HOLD_SUBCODE HIBERNATE".split())

# Matchmaker::reinitialize aborts on a syntax error in these.
_NEGOTIATOR_YES_OR_NO = "PREEMPTION_REQUIREMENTS NEGOTIATOR_SLOT_CONSTRAINT NEGOTIATOR_SUBMITTER_CONSTRAINT"
_NEGOTIATOR_NUMBERS = "PREEMPTION_RANK NEGOTIATOR_PRE_JOB_RANK NEGOTIATOR_POST_JOB_RANK"
_FATAL_TO_NEGOTIATOR = frozenset(f"{_NEGOTIATOR_YES_OR_NO} {_NEGOTIATOR_NUMBERS}".split())

_YES_OR_NO = frozenset(
    f"""{_STARTD_YES_OR_NO} {_NEGOTIATOR_YES_OR_NO} ABSENT_REQUIREMENTS APPEND_REQUIREMENTS APPEND_REQ_VANILLA
    COLLECTOR_REQUIREMENTS CURB_MATCHMAKING DAEMON_SHUTDOWN DAEMON_SHUTDOWN_FAST DEFRAG_CANCEL_REQUIREMENTS
    DEFRAG_REQUIREMENTS DEFRAG_WHOLE_MACHINE_EXPR JOB_ROUTER_SOURCE_JOB_CONSTRAINT NEGOTIATOR_JOB_CONSTRAINT
    NEGOTIATOR_SLOT_POOLSIZE_CONSTRAINT ROOSTER_UNHIBERNATE SINGULARITY_JOB START_LOCAL_UNIVERSE
    START_SCHEDULER_UNIVERSE START_VANILLA_UNIVERSE""".split()
)
_OTHER_NUMBERS = """SLOT_WEIGHT DEFRAG_RANK JOB_DEFAULT_REQUESTCPUS JOB_DEFAULT_REQUESTGPUS JOB_RENICE_INCREMENT
    MAX_TRANSFER_INPUT_MB MAX_TRANSFER_OUTPUT_MB STARTER_RLIMIT_AS"""
_NUMBERS = frozenset(f"{_STARTD_NUMBERS} {_NEGOTIATOR_NUMBERS} {_OTHER_NUMBERS}".split())


def policy_name(expression: Expression) -> str:
    """The knob, without the slot that it is for; empty for an attribute, a transform or a route."""
    return re.sub(r"^SLOT(_TYPE)?[0-9_]*[0-9]_", "", expression.name) if expression.holder is Holder.KNOB else ""


def is_periodic_policy(expression: Expression) -> bool:
    name = policy_name(expression)
    return name.startswith("SYSTEM_PERIODIC_") and not name.endswith(("_REASON", "_SUBCODE"))


def is_submit_requirement(expression: Expression) -> bool:
    name = policy_name(expression)
    return name.startswith("SUBMIT_REQUIREMENT_") and not name.endswith("_REASON")


def wants_yes_or_no(expression: Expression) -> bool:
    return (
        policy_name(expression) in _YES_OR_NO
        or expression.step == "REQUIREMENTS"
        or is_periodic_policy(expression)
        or is_submit_requirement(expression)
    )


def wants_number(expression: Expression) -> bool:
    return policy_name(expression) in _NUMBERS


def title(expression: Expression) -> str:
    """How a message names the expression."""
    assignment = expression.value.assignment
    if expression.holder is Holder.ATTRIBUTE and assignment:
        return assignment.spelling
    return f"`{expression.step}` in {expression.name}" if expression.step else expression.name


def refusal(expression: Expression) -> str:
    """What follows from a syntax error, as a clause."""
    name, named = expression.name, title(expression)
    if expression.holder is Holder.ATTRIBUTE:
        owner = expression.daemon.subsystem.lower()
        return f"{named} is left out of " + ("the job's ad" if owner == "submit" else f"the {owner}'s ad")
    if expression.holder is Holder.AD or expression.step == "REQUIREMENTS":
        return f"the {'transform' if 'TRANSFORM_' in name else 'route'} in {name} is ignored"
    if expression.holder is Holder.STEP:
        return f"{named} " + ("is skipped or cut short" if expression.new_syntax else "is skipped")
    if name in IN_SLOT_AD:
        return f"the startd exits when it reads {name}"
    if name in _FATAL_TO_NEGOTIATOR:
        return f"the negotiator exits when it reads {name}"
    if is_periodic_policy(expression):
        return f"{name} is ignored and never fires"
    if name.startswith("SUBMIT_REQUIREMENT_"):
        return f"the schedd ignores {name}, or all of it from the mistake on"
    return f"HTCondor cannot apply {name}"
