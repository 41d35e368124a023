"""The knobs that HTCondor detects on the host (fill_attributes and reinsert_specials in condor_config.cpp)."""

from __future__ import annotations

from condor_lint.language.recipe import Facts

# Detected again after the files are read, so an assignment to one has no lasting effect.
REINSERTED = frozenset(
    """TILDE HOSTNAME FULL_HOSTNAME SUBSYSTEM LOCALNAME USERNAME REAL_UID REAL_GID PID PPID IP_ADDRESS
    IP_ADDRESS_IS_IPV6 IPV4_ADDRESS IPV6_ADDRESS DETECTED_CPUS""".split()  # noqa: SIM905
)

DETECTED = REINSERTED | frozenset(
    """ARCH UNAME_ARCH OPSYS OPSYSVER OPSYSANDVER UNAME_OPSYS OPSYSMAJORVER OPSYSNAME OPSYSLONGNAME OPSYSSHORTNAME
    OPSYSLEGACY UTSNAME_SYSNAME UTSNAME_NODENAME UTSNAME_RELEASE UTSNAME_VERSION UTSNAME_MACHINE PYTHON3 CONDORISADMIN
    DETECTED_MEMORY DETECTED_PHYSICAL_CPUS DETECTED_CORES""".split()  # noqa: SIM905
)

ALWAYS_DEFINED = DETECTED - {"TILDE", "IPV4_ADDRESS", "IPV6_ADDRESS", "PYTHON3", "OPSYSVER", "OPSYSMAJORVER"}


def stated(facts: Facts) -> dict[str, str]:
    """The facts that were stated, and those that follow from them."""
    known = dict(facts.detected)
    if "FULL_HOSTNAME" in known:
        known.setdefault("HOSTNAME", known["FULL_HOSTNAME"].partition(".")[0])
    return known
