"""The knobs that the capacity model uses: who reads each, and when a change applies."""

from __future__ import annotations

from condor_lint.catalog import Version
from condor_lint.model.knobs import Applies, ModelledKnob
from condor_lint.pool import Role


def _knob(name: str, role: Role, reader: str, applies: Applies, since: Version | None = None) -> ModelledKnob:
    specific = f"{reader}_{name}" if name == "MAX_FILE_DESCRIPTORS" else None
    return ModelledKnob(name, role, reader, "", applies, frozenset(), specific, since)


_SUBMIT, _CENTRAL, _EXECUTE = Role.SUBMIT, Role.CENTRAL, Role.EXECUTE

# Readers and the moment of reading: the param calls of 25.0.13. A shadow reads its knobs as it starts.
CAPACITY_KNOBS = (
    _knob("MAX_JOBS_RUNNING", _SUBMIT, "SCHEDD", Applies.RECONFIG),
    _knob("MAX_FILE_DESCRIPTORS", _SUBMIT, "SCHEDD", Applies.RESTART),
    _knob("MAX_FILE_DESCRIPTORS", _SUBMIT, "SHARED_PORT", Applies.RESTART),
    _knob("MAX_FILE_DESCRIPTORS", _CENTRAL, "COLLECTOR", Applies.RESTART),
    _knob("NETWORK_MAX_PENDING_CONNECTS", _SUBMIT, "SCHEDD", Applies.RECONFIG),
    _knob("NETWORK_MAX_PENDING_CONNECTS", _CENTRAL, "COLLECTOR", Applies.RECONFIG),
    _knob("UPDATE_COLLECTOR_WITH_TCP", _EXECUTE, "STARTD", Applies.RECONFIG),
    _knob("CCB_ADDRESS", _EXECUTE, "STARTD", Applies.RECONFIG),
    *(
        _knob(f"{prefix}{end}PORT", _SUBMIT, "SHADOW", Applies.NEW_STARTS)
        for prefix in ("", "IN_", "OUT_")
        for end in ("LOW", "HIGH")
    ),
    _knob("ALWAYS_REUSEADDR", _SUBMIT, "SHADOW", Applies.NEW_STARTS, Version(8, 6, 0)),
    _knob("USE_SHARED_PORT", _SUBMIT, "SHADOW", Applies.RESTART),
    _knob("ENABLE_KERNEL_TUNING", _SUBMIT, "MASTER", Applies.RESTART, Version(8, 3, 7)),
)
