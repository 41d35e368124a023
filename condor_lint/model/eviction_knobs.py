"""The knobs that bear on eviction: who reads each, what it does, and when a change applies."""

from __future__ import annotations

from dataclasses import dataclass

from condor_lint.model.outage_knobs import Applies
from condor_lint.pool import ROLE_OF_DAEMON, Role


@dataclass(frozen=True)
class EvictionKnob:
    name: str
    reader: str  # the subsystem
    applies: Applies
    effect: str  # completes "NAME ..."

    @property
    def role(self) -> Role:
        return ROLE_OF_DAEMON[self.reader]


_RECONFIG = Applies.RECONFIG

# The startd rebuilds its policy at a reconfig (ResMgr.cpp: init_config_classad), which reaches running jobs, but a
# job's vacate time is pledged as it starts (claim.cpp: beginActivation).
# fmt: off
EVICTION_KNOBS = (
    EvictionKnob("MAXJOBRETIREMENTTIME", "STARTD", _RECONFIG,
                 "is how long from its start a job is spared by preemption and draining, vacate time included"),
    EvictionKnob("MACHINEMAXVACATETIME", "STARTD", Applies.NEW_STARTS,
                 "is the time from the soft to the hard kill, and comes out of the retirement"),
    EvictionKnob("MAXVACATETIME", "STARTD", Applies.NEW_STARTS,
                 "is the default of MachineMaxVacateTime"),
    EvictionKnob("WANT_VACATE", "STARTD", _RECONFIG,
                 "decides whether a job that PREEMPT evicts gets its vacate time"),
    EvictionKnob("PREEMPT", "STARTD", _RECONFIG,
                 "evicts a job, once its retirement allows"),
    EvictionKnob("WANT_SUSPEND", "STARTD", _RECONFIG,
                 "makes the startd evaluate SUSPEND in place of PREEMPT for a running job"),
    EvictionKnob("SUSPEND", "STARTD", _RECONFIG,
                 "suspends a job while WANT_SUSPEND is true"),
    EvictionKnob("KILL", "STARTD", _RECONFIG,
                 "ends the vacate time early, and does nothing to a job that is not being evicted"),
    EvictionKnob("KILLING_TIMEOUT", "STARTD", _RECONFIG,
                 "bounds the wait for a starter whose job has been hard-killed, and gives the job no time"),
    EvictionKnob("RANK", "STARTD", _RECONFIG,
                 "lets a job that the machine prefers preempt a running one"),
    EvictionKnob("SHUTDOWN_GRACEFUL_TIMEOUT", "STARTD", _RECONFIG,
                 "hard-kills every job this long after a graceful shutdown is requested"),
    EvictionKnob("CLAIM_WORKLIFE", "STARTD", _RECONFIG,
                 "closes a claim between jobs, and never ends a running job"),
    EvictionKnob("REQUEST_CLAIM_TIMEOUT", "SCHEDD", _RECONFIG,
                 "is how long the schedd waits for a slot that it was matched with, and ends no running job"),
    EvictionKnob("PREEMPTION_REQUIREMENTS", "NEGOTIATOR", _RECONFIG,
                 "permits preemption by user priority, and has no say in preemption by RANK"),
    EvictionKnob("NEGOTIATOR_CONSIDER_PREEMPTION", "NEGOTIATOR", _RECONFIG,
                 "permits preemption by rank and by priority, and has no say in PREEMPT"),
    EvictionKnob("NEGOTIATOR_CONSIDER_EARLY_PREEMPTION", "NEGOTIATOR", _RECONFIG,
                 "lets the negotiator match a slot whose job still has retirement left"),
    EvictionKnob("ALLOW_PSLOT_PREEMPTION", "NEGOTIATOR", _RECONFIG,
                 "lets one job preempt several dynamic slots, whose jobs are hard-killed"),
)
# fmt: on
