"""Knobs whose names the code builds from parts that HTCondor itself fixes, such as MAX_<SUBSYS>_LOG."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from condor_lint.catalog.facts import Kind, Knob
from condor_lint.catalog.store import Release

# subsystem_info.cpp, each program's set_mySubSystem call, and the daemons that the table gives a binary.
SUBSYSTEMS = frozenset(
    """
    ADSTASH AMAZON_GAHP ANNEX ANNEXD ARC_GAHP AZURE_GAHP C_GAHP C_GAHP_WORKER_THREAD CKPT_SERVER COLLECTOR CREDD
    CREDMON_KRB CREDMON_OAUTH DAGMAN DBMSD DEFRAG EC2_GAHP FT_GAHP GAHP GANGLIAD GCE_GAHP GRIDMANAGER HAD HDFS
    JOB_ROUTER KBDD LEASEMANAGER LIBRARIAN MASTER METRICD NEGOTIATOR PLACEMENTD PROCD QUILL REPLICATION ROOSTER SCHEDD
    SHADOW SHARED_PORT STARTD STARTER STORK SUBMIT TOOL TRANSFERD TRANSFERER VIEW_SERVER VM_GAHP
    """.split()  # noqa: SIM905
)

_PARTS = {
    "SUBSYS": f"(?P<subsystem>{'|'.join(sorted(SUBSYSTEMS))})",
    # condor_perms.cpp
    "LEVEL": "(?:READ|WRITE|NEGOTIATOR|ADMINISTRATOR|OWNER|CONFIG|DAEMON|SOAP|DEFAULT|CLIENT"
    "|ADVERTISE_STARTD|ADVERTISE_SCHEDD|ADVERTISE_MASTER)",
    # dprintf_common.cpp: _condor_DebugCategoryNames
    "CATEGORY": "(?:ALWAYS|ERROR|STATUS|GENERAL|JOB|MACHINE|CONFIG|PROTOCOL|PRIV|DAEMONCORE|FULLDEBUG|SECURITY|COMMAND"
    "|MATCH|NETWORK|KEYBOARD|PROCFAMILY|IDLE|THREADS|ACCOUNTANT|SYSCALLS|CKPT|CRON|HOSTNAME|PERF_TRACE|LOAD|PROC|NFS"
    "|AUDIT|TEST|STATS|MATERIALIZE|BUG|ZKM)",
    "CRON": "(?P<subsystem>STARTD|SCHEDD)_CRON",
    "GRID": "(?:ARC|AZURE|BATCH|BOINC|CONDOR|CREAM|EC2|GCE|GT2|GT5|NORDUGRID|UNICORE|PBS|LSF|SGE|SLURM|NQS|BLAH)",
    "N": "[0-9]+",
}

# The subsystems that pools commonly configure. Each has a source folder of its own, so what it reads is known.
MAIN_DAEMONS = frozenset(
    "COLLECTOR DEFRAG GRIDMANAGER JOB_ROUTER MASTER NEGOTIATOR SCHEDD SHADOW SHARED_PORT STARTD STARTER".split()  # noqa: SIM905
)
JOB_POLICY_READERS = "SCHEDD SHADOW STARTER GRIDMANAGER JOB_ROUTER TOOL"  # the programs that link user_job_policy.cpp
ANY_NUMBER = "#"

_NAMED = "the subsystem in the name"
_OWNER_LEVEL_END = (9, 9, 0)  # condor_perms.h: DCpermission


class _Group(NamedTuple):
    patterns: str
    kind: Kind = Kind.STRING
    readers: str = ""
    until: Release | None = None


_GROUPS = (
    # dprintf_config.cpp: dprintf_config
    _Group(
        "<SUBSYS>_DEBUG <SUBSYS>_LOG MAX_<SUBSYS>_LOG MAX_NUM_<SUBSYS>_LOG TRUNC_<SUBSYS>_LOG_ON_OPEN <SUBSYS>_LOCK "
        "<SUBSYS>_LOG_KEEP_OPEN <SUBSYS>_<CATEGORY>_LOG MAX_<SUBSYS>_<CATEGORY>_LOG MAX_NUM_<SUBSYS>_<CATEGORY>_LOG "
        "TRUNC_<SUBSYS>_<CATEGORY>_LOG_ON_OPEN <SUBSYS>_<CATEGORY>_LOG_KEEP_OPEN"
    ),
    # daemon_core_main.cpp, daemon_core.cpp, daemon.cpp, classad_usermap.cpp, email.cpp
    _Group(
        "<SUBSYS>_ADDRESS_FILE <SUBSYS>_SUPER_ADDRESS_FILE <SUBSYS>_DAEMON_AD_FILE <SUBSYS>_DAEMON_HISTORY "
        "MAX_<SUBSYS>_DAEMON_HISTORY_LOG <SUBSYS>_DEBUG_WAIT <SUBSYS>_WAIT_FOR_DEBUGGER <SUBSYS>_KILL_CHILDREN_ON_EXIT "
        "<SUBSYS>_HOST <SUBSYS>_IP_ADDR <SUBSYS>_NAME <SUBSYS>_USE_SHARED_PORT <SUBSYS>_ADMIN_EMAIL "
        "<SUBSYS>_CLASSAD_USER_MAP_NAMES <SUBSYS>_ENABLE_SOAP_SSL <SUBSYS>_SOAP_SSL_PORT"
    ),
    # daemon_core.cpp: DaemonCore's constructor; daemon_keep_alive.cpp: reconfig; daemon.cpp: common_init
    _Group("<SUBSYS>_MAX_FILE_DESCRIPTORS <SUBSYS>_NOT_RESPONDING_TIMEOUT", Kind.INTEGER, _NAMED),
    _Group("<SUBSYS>_TIMEOUT_MULTIPLIER", Kind.INTEGER),
    # condor_config.cpp: config_fill_ad
    _Group("<SUBSYS>_ATTRS <SUBSYS>_EXPRS SYSTEM_<SUBSYS>_ATTRS", readers=_NAMED),
    # masterDaemon.cpp; other daemons start programs by the same names.
    _Group("<SUBSYS> <SUBSYS>_ARGS <SUBSYS>_ENVIRONMENT <SUBSYS>_USERID <SUBSYS>_FLAG <SUBSYS>_WATCH_FILE"),
    _Group(
        "MASTER_<SUBSYS>_BACKOFF_CONSTANT MASTER_<SUBSYS>_BACKOFF_CEILING MASTER_<SUBSYS>_RECOVER_FACTOR",
        Kind.INTEGER,
        "MASTER",
    ),
    _Group("MASTER_<SUBSYS>_BACKOFF_FACTOR", Kind.DOUBLE, "MASTER"),
    _Group(
        "MASTER_<SUBSYS>_CONTROLLER HA_<SUBSYS>_LOCK_URL HA_<SUBSYS>_LOCK_HOLD_TIME HA_<SUBSYS>_POLL_PERIOD",
        readers="MASTER",
    ),
    # condor_ipverify.cpp: IpVerify::Init; condor_secman.cpp: getSecSetting; daemon_core.cpp: InitSettableAttrsList
    _Group(
        "ALLOW_<LEVEL> DENY_<LEVEL> ALLOW_<LEVEL>_<SUBSYS> DENY_<LEVEL>_<SUBSYS> "
        "SETTABLE_ATTRS_<LEVEL> <SUBSYS>_SETTABLE_ATTRS_<LEVEL>"
    ),
    _Group("HOSTALLOW_<LEVEL> HOSTDENY_<LEVEL> HOSTALLOW_<LEVEL>_<SUBSYS> HOSTDENY_<LEVEL>_<SUBSYS>", until=(8, 9, 1)),
    *(
        _Group(f"SEC_<LEVEL>_{feature} SEC_<LEVEL>_{feature}_<SUBSYS>")
        for feature in (
            "AUTHENTICATION",
            "AUTHENTICATION_METHODS",
            "AUTHENTICATION_TIMEOUT",
            "CRYPTO_METHODS",
            "ENCRYPTION",
            "INTEGRITY",
            "NEGOTIATION",
            "SESSION_DURATION",
            "SESSION_LEASE",
        )
    ),
    _Group("SEC_<SUBSYS>_<LEVEL>_SESSION_DURATION"),
    # slot_builder.cpp, Resource.cpp, ResAttributes.cpp
    _Group("NUM_SLOTS_TYPE_<N>", Kind.INTEGER, "STARTD"),
    _Group(
        "SLOT_TYPE_<N> SLOT_TYPE_<N>_PARTITIONABLE SLOT_TYPE_<N>_BACKFILL SLOT_TYPE_<N>_NAME_PREFIX "
        "SLOT_TYPE_<N>_PAIRED_WITH SLOT<N>_STARTD_ATTRS SLOT<N>_STARTD_EXPRS",
        readers="STARTD",
    ),
    _Group("SLOT<N>_USER SLOT<N>_<N>_USER SLOT<N>_CPU_AFFINITY SLOT<N>_EXECUTE SLOT<N>_JOB_HOOK_KEYWORD"),
    # cron_job_mgr.cpp: DoConfig
    _Group("<CRON>_JOBLIST <CRON>_CONFIG_VAL <CRON>_MAX_JOB_LOAD <CRON>_NAME <CRON>_LOG_NON_ZERO_EXIT", readers=_NAMED),
    _Group(
        "STARTD_CRON_AUTOPUBLISH BENCHMARKS_JOBLIST BENCHMARKS_CONFIG_VAL BENCHMARKS_MAX_JOB_LOAD", readers="STARTD"
    ),
    # baseresource.cpp: Reconfig
    _Group(
        "GRIDMANAGER_JOB_PROBE_INTERVAL_<GRID> GRIDMANAGER_JOB_PROBE_RATE_<GRID> "
        "GRIDMANAGER_MAX_SUBMITTED_JOBS_PER_RESOURCE_<GRID> <GRID>_GAHP"
    ),
    # amazonCommands.cpp, queue.cpp
    _Group("<SUBSYS>_RATE_LIMIT Q_DEFAULT_PRINT_FORMAT_FILE"),
    # user_job_policy.cpp: FiringReason; Resource.cpp: the consumption policy
    _Group(
        "SYSTEM_PERIODIC_HOLD_REASON SYSTEM_PERIODIC_HOLD_SUBCODE SYSTEM_PERIODIC_REMOVE_REASON",
        Kind.EXPRESSION,
        JOB_POLICY_READERS,
    ),
    _Group("CONSUMPTION_CPUS CONSUMPTION_MEMORY CONSUMPTION_DISK", Kind.EXPRESSION, "STARTD"),
    # condor_job_router/schedd_main.cpp
    _Group("JOB_ROUTER_SCHEDD<N>_SPOOL JOB_ROUTER_SCHEDD<N>_JOB_QUEUE_LOG JOB_ROUTER_SCHEDD<N>_ADDRESS_FILE"),
    # ad_transforms.cpp: config, as collector.cpp and ResMgr.cpp call it
    _Group("FORWARD_AD_TRANSFORM_NAMES", readers="COLLECTOR"),
    _Group("JOB_EXECUTION_TRANSFORM_NAMES", readers="STARTD"),
    # HookClientMgr.cpp: JobHookClientMgr::initialize
    _Group("<SUBSYS>_JOB_HOOK_KEYWORD <SUBSYS>_DEFAULT_JOB_HOOK_KEYWORD"),
    # generic_stats.cpp and its callers
    _Group("STATISTICS_WINDOW_SECONDS_<SUBSYS> STATISTICS_WINDOW_QUANTUM_<SUBSYS>"),
)


def closed_family_knob(name: str, version: Release) -> Knob | None:
    """The knob that an upper-case name is by rule in that version."""
    for pattern, group in _candidates(name):
        if (end := _end(pattern, group, name)) and version >= end:
            continue
        if match := _regex(pattern).fullmatch(name):
            readers = [match["subsystem"]] if group.readers == _NAMED else group.readers.split()
            return Knob(name, group.kind, readers=frozenset(readers))
    return None


def closed_family_end(name: str) -> Release | None:
    """The first release without the rule that makes this name, if it was ever withdrawn."""
    for pattern, group in _candidates(name):
        if (end := _end(pattern, group, name)) and _regex(pattern).fullmatch(name):
            return end
    return None


def _end(pattern: str, group: _Group, name: str) -> Release | None:
    return group.until or (_OWNER_LEVEL_END if "<LEVEL>" in pattern and "OWNER" in name.split("_") else None)


def common_closed_names(version: Release) -> Iterator[str]:
    """The members that sites commonly set, spelt out, with ANY_NUMBER for a number."""
    choices = {part: re.findall(r"[A-Z][A-Z0-9_]+", _PARTS[part]) for part in ("LEVEL", "GRID")}
    choices.update(SUBSYS=[*sorted(MAIN_DAEMONS), "SUBMIT", "TOOL"], CRON=["STARTD_CRON", "SCHEDD_CRON"])
    choices.update(N=[ANY_NUMBER], CATEGORY=["AUDIT", "MATCH", "STATS"])
    for pattern, literals, group in _patterns():
        parts = re.findall(r"<(\w+)>", pattern)
        if (group.until and version >= group.until) or (pattern.startswith("SEC_") and len(parts) > 1):
            continue
        for chosen in product(*(choices[part] for part in parts)):
            if "OWNER" not in chosen or version < _OWNER_LEVEL_END:
                yield "{}".join(literals).format(*chosen)


@cache
def _patterns() -> list[tuple[str, list[str], _Group]]:
    return [(pattern, re.split(r"<\w+>", pattern), group) for group in _GROUPS for pattern in group.patterns.split()]


def _candidates(name: str) -> list[tuple[str, _Group]]:
    """Compiling every pattern would take longer than loading the catalog."""
    return [(pattern, group) for literal, pattern, group in _by_longest_literal() if literal in name]


@cache
def _by_longest_literal() -> list[tuple[str, str, _Group]]:
    return [(max(literals, key=len), pattern, group) for pattern, literals, group in _patterns()]


@cache
def _regex(pattern: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"<(\w+)>", lambda part: _PARTS[part[1]], pattern))
