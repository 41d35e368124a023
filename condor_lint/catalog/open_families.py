"""Knobs whose names hold a name that the site chooses, such as STARTD_CRON_<>_EXECUTABLE."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from condor_lint.catalog.closed_families import JOB_POLICY_READERS
from condor_lint.catalog.facts import Family, Kind

_CRON_SETTINGS = "EXECUTABLE ARGS CWD ENV JOB_LOAD KILL MODE PERIOD PREFIX RECONFIG RECONFIG_RERUN CONFIG_VAL"
_HOOKS = (
    "FETCH_WORK REPLY_FETCH REPLY_CLAIM EVICT_CLAIM PREPARE_JOB PREPARE_JOB_BEFORE_TRANSFER UPDATE_JOB_INFO JOB_EXIT "
    "TRANSLATE_JOB JOB_FINALIZE JOB_CLEANUP SHADOW_PREPARE_JOB"
)


@cache
def open_families() -> tuple[Family, ...]:
    return (*_master(), *_startd(), *_cron(), *_schedd(), *_negotiator(), *_job_router(), *_shared())


def _each(patterns: str, listed_in: str = "", readers: str = "", kind: Kind = Kind.STRING) -> Iterator[Family]:
    for pattern in patterns.split():
        yield Family(pattern, tuple(listed_in.split()), kind, frozenset(readers.split()))


def _master() -> Iterator[Family]:
    # masterDaemon.cpp; a custom daemon may read the rest under its own name.
    daemons = "DAEMON_LIST DC_DAEMON_LIST MASTER_HA_LIST"
    yield from _each(
        "<> <>_ARGS <>_ENVIRONMENT <>_USERID <>_FLAG <>_WATCH_FILE <>_NAME <>_LOG <>_DEBUG <>_LOCK MAX_<>_LOG "
        "MAX_NUM_<>_LOG TRUNC_<>_LOG_ON_OPEN <>_ADDRESS_FILE <>_DAEMON_AD_FILE <>_ATTRS <>_EXPRS <>_USE_SHARED_PORT",
        daemons,
    )
    yield from _each(
        "MASTER_<>_BACKOFF_CONSTANT MASTER_<>_BACKOFF_CEILING MASTER_<>_RECOVER_FACTOR", daemons, "MASTER", Kind.INTEGER
    )
    yield from _each("MASTER_<>_BACKOFF_FACTOR", daemons, "MASTER", Kind.DOUBLE)
    yield from _each("MASTER_<>_CONTROLLER HA_<>_LOCK_URL HA_<>_LOCK_HOLD_TIME HA_<>_POLL_PERIOD", daemons, "MASTER")
    yield from _each("MASTER_SHUTDOWN_<>", readers="MASTER")


def _startd() -> Iterator[Family]:
    # ResAttributes.cpp finds resources by pattern, so MACHINE_RESOURCE_NAMES is optional.
    yield from _each("MACHINE_RESOURCE_INVENTORY_<> MACHINE_RESOURCE_<> OFFLINE_MACHINE_RESOURCE_<>", readers="STARTD")
    yield from _each("CONSUMPTION_<> MODIFY_REQUEST_EXPR_REQUEST<>", readers="STARTD")
    yield from _each("ENVIRONMENT_FOR_ASSIGNED<> ENVIRONMENT_VALUE_FOR_UNASSIGNED<>", readers="STARTD STARTER")
    # boinc_mgr.cpp: param_boinc
    yield from _each("BOINC_<>")
    # docker_proc.cpp, docker-api.cpp
    yield from _each("DOCKER_VOLUME_DIR_<> DOCKER_VOLUME_DIR_<>_MOUNT_IF", "DOCKER_VOLUMES DOCKER_MOUNT_VOLUMES")


def _cron() -> Iterator[Family]:
    # cron_job_params.cpp: Initialize; startd_cron_job_params.cpp
    for manager, reader in (("STARTD_CRON", "STARTD"), ("BENCHMARKS", "STARTD"), ("SCHEDD_CRON", "SCHEDD")):
        settings = _CRON_SETTINGS + (" SLOTS METRICS" if reader == "STARTD" else "")
        for setting in settings.split():
            yield from _each(f"{manager}_<>_{setting}", f"{manager}_JOBLIST", reader)
        yield from _each(f"{manager}_<>_CONDITION", f"{manager}_JOBLIST", reader, Kind.EXPRESSION)


def _schedd() -> Iterator[Family]:
    # job_transforms.cpp, schedd.cpp: Init
    yield from _each("JOB_TRANSFORM_<>", "JOB_TRANSFORM_NAMES", "SCHEDD")
    yield from _each("SUBMIT_REQUIREMENT_<>_IS_WARNING", "SUBMIT_REQUIREMENT_NAMES", "SCHEDD", Kind.BOOLEAN)
    yield from _each(
        "SUBMIT_REQUIREMENT_<>_REASON SUBMIT_REQUIREMENT_<>", "SUBMIT_REQUIREMENT_NAMES", "SCHEDD", Kind.EXPRESSION
    )
    yield from _each("SCHEDD_COLLECT_STATS_FOR_<> SCHEDD_COLLECT_STATS_BY_<>", "", "SCHEDD", Kind.EXPRESSION)
    yield from _each("SCHEDD_EXPIRE_STATS_BY_<> SCHEDD_ROUND_ATTR_<>", readers="SCHEDD")
    # user_job_policy.cpp
    for action in ("HOLD", "RELEASE", "REMOVE", "VACATE"):
        policy = f"SYSTEM_PERIODIC_{action}"
        patterns = f"{policy}_<>_REASON {policy}_<>_SUBCODE {policy}_<>"
        yield from _each(patterns, f"{policy}_NAMES", JOB_POLICY_READERS, Kind.EXPRESSION)
    # submit_utils.cpp
    yield from _each("SUBMIT_TEMPLATE_<>", "SUBMIT_TEMPLATE_NAMES")


def _negotiator() -> Iterator[Family]:
    # GroupEntry.cpp, Accountant.cpp
    yield from _each(
        "GROUP_QUOTA_DYNAMIC_<> GROUP_QUOTA_<> GROUP_PRIO_FACTOR_<>", "GROUP_NAMES", "NEGOTIATOR", Kind.DOUBLE
    )
    yield from _each("GROUP_ACCEPT_SURPLUS_<> GROUP_AUTOREGROUP_<>", "GROUP_NAMES", "NEGOTIATOR", Kind.BOOLEAN)
    # Only a job that names the limit makes the negotiator read it, so nothing can be said of its type or role.
    yield from _each("<>_LIMIT CONCURRENCY_LIMIT_DEFAULT_<>")


def _job_router() -> Iterator[Family]:
    # JobRouter.cpp: config
    yield from _each("JOB_ROUTER_ROUTE_<>", "JOB_ROUTER_ROUTE_NAMES", "JOB_ROUTER TOOL")
    yield from _each(
        "JOB_ROUTER_TRANSFORM_<>",
        "JOB_ROUTER_PRE_ROUTE_TRANSFORM_NAMES JOB_ROUTER_POST_ROUTE_TRANSFORM_NAMES",
        "JOB_ROUTER TOOL",
    )
    yield from _each("JOB_ROUTER_CREATE_IDTOKEN_<>", "JOB_ROUTER_CREATE_IDTOKEN_NAMES", "JOB_ROUTER")


def _shared() -> Iterator[Family]:
    # hook_utils.cpp; a job may name its own keyword.
    for hook in _HOOKS.split():
        yield from _each(f"<>_HOOK_{hook} <>_HOOK_{hook}_ARGS <>_HOOK_{hook}_TIMEOUT")
    # ad_transforms.cpp: config
    yield from _each("FORWARD_AD_TRANSFORM_<>", "FORWARD_AD_TRANSFORM_NAMES", "COLLECTOR")
    yield from _each("JOB_EXECUTION_TRANSFORM_<>", "JOB_EXECUTION_TRANSFORM_NAMES", "STARTD")
    # classad_usermap.cpp
    map_lists = " ".join(
        f"{subsystem}_CLASSAD_USER_MAP_NAMES"
        for subsystem in ("SCHEDD", "COLLECTOR", "NEGOTIATOR", "STARTD", "STARTER", "SHADOW", "JOB_ROUTER", "TOOL")
    )
    yield from _each(
        "CLASSAD_USER_MAPFILE_<> CLASSAD_USER_MAPDATA_<> CLASSAD_USER_MAP_PREFIX_<>",
        f"CLASSAD_USER_MAP_NAMES {map_lists}",
    )
    # condor_auth_ssl.cpp
    yield from _each("SEC_SCITOKENS_PLUGIN_<>_COMMAND SEC_SCITOKENS_PLUGIN_<>_MAPPING", "SEC_SCITOKENS_PLUGIN_NAMES")
    # credd.cpp, submit_utils.cpp and the OAuth credential monitor
    yield from _each(
        "<>_CLIENT_ID <>_CLIENT_SECRET_FILE <>_RETURN_URL_SUFFIX <>_AUTHORIZATION_URL <>_TOKEN_URL <>_USER_URL "
        "<>_DEFAULT_AUDIENCE <>_DEFAULT_SCOPES <>_DEFAULT_OPTIONS "
        "<>_USER_DEFINE_AUDIENCE <>_USER_DEFINE_SCOPES <>_USER_DEFINE_OPTIONS"
    )
    # LocalCredmon.py: get_credmon_config builds these from the kind of monitor, a provider and a setting.
    yield from _each("LOCAL_CREDMON_<> CLIENT_CREDMON_<> PELICAN_CREDMON_<>")
    # file_transfer.cpp, ssh_to_job.cpp, executable_scripts.WINDOWS.cpp, condor_config.cpp: do_smart_auto_use
    yield from _each("<>_TEST_URL SSH_TO_JOB_<>_CMD OPEN_VERB_FOR_<>_FILES AUTO_USE_<>")
    # queue.cpp, setflags.cpp
    yield from _each("Q_DEFAULT_<>_PRINT_FORMAT_FILE STATUS_DEFAULT_<>_PRINT_FORMAT_FILE", readers="TOOL")
    # generic_stats.cpp and its callers
    yield from _each("STATISTICS_WINDOW_SECONDS_<> STATISTICS_WINDOW_QUANTUM_<>")
