"""The knobs that bear on eviction: who reads each, what it does, and when a change applies."""

from __future__ import annotations

from condor_lint.model.knobs import Applies, ModelledKnob
from condor_lint.pool import ROLE_OF_DAEMON


def _knob(name: str, reader: str, applies: Applies, effect: str) -> ModelledKnob:
    return ModelledKnob(name, ROLE_OF_DAEMON[reader], reader, "", applies, frozenset(), effect=effect)


_RECONFIG = Applies.RECONFIG

# The startd rebuilds its policy at a reconfig (ResMgr.cpp: init_config_classad), which reaches running jobs, but a
# job's vacate time is pledged as it starts (claim.cpp: beginActivation).
# fmt: off
EVICTION_KNOBS = (
    _knob("MAXJOBRETIREMENTTIME", "STARTD", _RECONFIG,
          "is how long from its start a job is spared by preemption and draining, vacate time included"),
    _knob("MACHINEMAXVACATETIME", "STARTD", Applies.NEW_STARTS,
          "is the time from the soft to the hard kill, and comes out of the retirement"),
    _knob("MAXVACATETIME", "STARTD", Applies.NEW_STARTS,
          "is the default of MachineMaxVacateTime"),
    _knob("WANT_VACATE", "STARTD", _RECONFIG,
          "decides whether a job that PREEMPT evicts gets its vacate time"),
    _knob("PREEMPT", "STARTD", _RECONFIG,
          "evicts a job, once its retirement allows"),
    _knob("WANT_SUSPEND", "STARTD", _RECONFIG,
          "makes the startd evaluate SUSPEND in place of PREEMPT for a running job"),
    _knob("SUSPEND", "STARTD", _RECONFIG,
          "suspends a job while WANT_SUSPEND is true"),
    _knob("KILL", "STARTD", _RECONFIG,
          "ends the vacate time early, and does nothing to a job that is not being evicted"),
    _knob("KILLING_TIMEOUT", "STARTD", _RECONFIG,
          "bounds the wait for a starter whose job has been hard-killed, and gives the job no time"),
    _knob("RANK", "STARTD", _RECONFIG,
          "lets a job that the machine prefers preempt a running one"),
    _knob("SHUTDOWN_GRACEFUL_TIMEOUT", "STARTD", _RECONFIG,
          "hard-kills every job this long after a graceful shutdown is requested"),
    _knob("CLAIM_WORKLIFE", "STARTD", _RECONFIG,
          "closes a claim between jobs, and never ends a running job"),
    _knob("REQUEST_CLAIM_TIMEOUT", "SCHEDD", _RECONFIG,
          "is how long the schedd waits for a slot that it was matched with, and ends no running job"),
    _knob("PREEMPTION_REQUIREMENTS", "NEGOTIATOR", _RECONFIG,
          "permits preemption by user priority, and has no say in preemption by RANK"),
    _knob("NEGOTIATOR_CONSIDER_PREEMPTION", "NEGOTIATOR", _RECONFIG,
          "permits preemption by rank and by priority, and has no say in PREEMPT"),
    _knob("NEGOTIATOR_CONSIDER_EARLY_PREEMPTION", "NEGOTIATOR", _RECONFIG,
          "lets the negotiator match a slot whose job still has retirement left"),
    _knob("ALLOW_PSLOT_PREEMPTION", "NEGOTIATOR", _RECONFIG,
          "lets one job preempt several dynamic slots, whose jobs are hard-killed"),
)
# fmt: on
