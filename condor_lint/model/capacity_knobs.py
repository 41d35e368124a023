"""The knobs that the capacity model uses: who reads each, and when a change applies."""

from __future__ import annotations

from condor_lint.catalog import Version
from condor_lint.model.capacity import Resource
from condor_lint.model.outage_knobs import Applies, OutageKnob
from condor_lint.pool import Role


def _knob(
    name: str, role: Role, reader: str, resource: Resource, applies: Applies, since: Version | None = None
) -> OutageKnob:
    """`field` holds the Resource's value, and no outage scenario depends on the knob."""
    specific = f"{reader}_{name}" if name == "MAX_FILE_DESCRIPTORS" else None
    return OutageKnob(name, role, reader, resource.value, applies, frozenset(), specific, since)


_SUBMIT, _CENTRAL, _EXECUTE = Role.SUBMIT, Role.CENTRAL, Role.EXECUTE
_DESCRIPTORS, _PORTS = Resource.DESCRIPTORS, Resource.PORTS

# Readers and the moment of reading: the param calls of 25.0.13. A shadow reads its knobs as it starts.
CAPACITY_KNOBS = (
    _knob("MAX_JOBS_RUNNING", _SUBMIT, "SCHEDD", Resource.JOB_LIMIT, Applies.RECONFIG),
    _knob("MAX_FILE_DESCRIPTORS", _SUBMIT, "SCHEDD", _DESCRIPTORS, Applies.RESTART),
    _knob("MAX_FILE_DESCRIPTORS", _SUBMIT, "SHARED_PORT", _DESCRIPTORS, Applies.RESTART),
    _knob("MAX_FILE_DESCRIPTORS", _CENTRAL, "COLLECTOR", _DESCRIPTORS, Applies.RESTART),
    _knob("NETWORK_MAX_PENDING_CONNECTS", _SUBMIT, "SCHEDD", _DESCRIPTORS, Applies.RECONFIG),
    _knob("NETWORK_MAX_PENDING_CONNECTS", _CENTRAL, "COLLECTOR", _DESCRIPTORS, Applies.RECONFIG),
    _knob("UPDATE_COLLECTOR_WITH_TCP", _EXECUTE, "STARTD", _DESCRIPTORS, Applies.RECONFIG),
    _knob("CCB_ADDRESS", _EXECUTE, "STARTD", _DESCRIPTORS, Applies.RECONFIG),
    *(
        _knob(f"{prefix}{end}PORT", _SUBMIT, "SHADOW", _PORTS, Applies.NEW_STARTS)
        for prefix in ("", "IN_", "OUT_")
        for end in ("LOW", "HIGH")
    ),
    _knob("ALWAYS_REUSEADDR", _SUBMIT, "SHADOW", _PORTS, Applies.NEW_STARTS, Version(8, 6, 0)),
    _knob("USE_SHARED_PORT", _SUBMIT, "SHADOW", _PORTS, Applies.RESTART),
    _knob("ENABLE_KERNEL_TUNING", _SUBMIT, "MASTER", _PORTS, Applies.RESTART, Version(8, 3, 7)),
)
