"""What scanning cannot tell. Files are named as in HTCondor 25.0, or 8.8 for what is gone since."""

from __future__ import annotations

import re

from condor_lint.catalog.closed_families import JOB_POLICY_READERS

# Installers, test harnesses and checkers that name knobs without acting on them.
READS_NO_KNOBS = re.compile(
    r"param_info\.in$|CMakeLists\.txt$|\.(rst|md|html|test)$|/Condor\w+\.pm$|/run_test\.pl$|/gpt-data/"
    r"|/(condor_upgrade_check|condor_check_config|condor_configure|condor_gather_info|get_htcondor|personal\.py)$"
)

# The programs that a source path is linked into; the first match counts. Any other path is shared code.
SUBSYSTEMS_BY_PATH = (
    # SubmitHash also serves late materialization and DAGMan's direct submission.
    ("src/condor_utils/submit_utils.", "SUBMIT SCHEDD DAGMAN"),
    ("src/condor_utils/user_job_policy.", JOB_POLICY_READERS),
    ("src/condor_schedd.V6/qmgr_job_updater.", "SHADOW STARTER"),
    ("src/condor_schedd.V6/qmgr_", ""),
    ("src/condor_schedd.V6/qmgmt_common.", ""),
    ("src/condor_schedd.V6/qmgmt_send_stubs.", ""),
    ("src/condor_startd.V6/VolumeManager.", "STARTD STARTER"),
    ("src/condor_starter.V6.1/docker-api.", ""),
    ("src/condor_starter.V6.1/singularity.", "STARTER STARTD"),
    ("src/condor_schedd.V6/", "SCHEDD"),
    ("src/condor_shadow.", "SHADOW"),
    ("src/condor_startd.V6/", "STARTD"),
    ("src/condor_starter.", "STARTER"),
    ("src/condor_collector.V6/", "COLLECTOR"),
    ("src/condor_negotiator.V6/", "NEGOTIATOR"),
    ("src/condor_master.V6/", "MASTER"),
    ("src/condor_submit.V6/", "SUBMIT"),
    ("src/condor_dagman/condor_submit_dag.", "TOOL"),
    ("src/condor_dagman/", "DAGMAN"),
    ("src/condor_job_router/", "JOB_ROUTER"),
    ("src/condor_gridmanager/", "GRIDMANAGER"),
    ("src/condor_io/shared_port_server.", "SHARED_PORT"),
    ("src/condor_shared_port/", "SHARED_PORT"),
    ("src/condor_had/", "HAD REPLICATION TRANSFERER"),
    ("src/condor_kbdd/", "KBDD"),
    ("src/condor_power/", "ROOSTER"),
    ("src/defrag/", "DEFRAG"),
    ("src/gangliad/", "GANGLIAD"),
    ("src/classad_analysis/", "TOOL"),
    ("src/condor_tools/", "TOOL"),
    ("src/condor_q.V6/", "TOOL"),
    ("src/condor_status.V6/", "TOOL"),
    ("src/condor_rm.V6/", "TOOL"),
    ("src/condor_prio/", "TOOL"),
    ("src/condor_who/", "TOOL"),
    ("src/python-bindings/", "TOOL"),
    ("bindings/", "TOOL"),
)

# Knobs fetched as text and then parsed as a ClassAd expression, by the file that parses them.
EXPRESSIONS = {
    "collector.cpp, collector_engine.cpp, offline_plugin.cpp": (
        "COLLECTOR_REQUIREMENTS ABSENT_REQUIREMENTS COLLECTOR_FORWARD_PROJECTION"
    ),
    "matchmaker.cpp, GroupEntry.cpp": (
        "PREEMPTION_REQUIREMENTS PREEMPTION_RANK NEGOTIATOR_PRE_JOB_RANK NEGOTIATOR_POST_JOB_RANK GROUP_SORT_EXPR "
        "NEGOTIATOR_SLOT_CONSTRAINT NEGOTIATOR_SUBMITTER_CONSTRAINT NEGOTIATOR_JOB_CONSTRAINT "
        "NEGOTIATOR_SLOT_POOLSIZE_CONSTRAINT GROUP_DYNAMIC_MACH_CONSTRAINT"
    ),
    "schedd.cpp, dedicated_scheduler.cpp, transfer_queue.cpp, spooled_job_files.cpp": (
        "START_LOCAL_UNIVERSE START_SCHEDULER_UNIVERSE START_VANILLA_UNIVERSE CURB_MATCHMAKING SCHEDD_SLOT_WEIGHT "
        "SCHEDD_PREEMPTION_RANK SCHEDD_PREEMPTION_REQUIREMENTS SYSTEM_ON_VACATE_COOL_DOWN GRIDMANAGER_SELECTION_EXPR "
        "TRANSFER_QUEUE_USER_EXPR ALTERNATE_JOB_SPOOL"
    ),
    "user_job_policy.cpp": (
        "SYSTEM_PERIODIC_HOLD SYSTEM_PERIODIC_RELEASE SYSTEM_PERIODIC_REMOVE SYSTEM_PERIODIC_VACATE"
    ),
    # Not JOB_DEFAULT_REQUESTMEMORY or JOB_DEFAULT_REQUESTDISK, which also take a size such as 2GB.
    "submit_utils.cpp": (
        "JOB_DEFAULT_LEASE_DURATION JOB_DEFAULT_REQUESTCPUS JOB_DEFAULT_REQUESTGPUS APPEND_REQUIREMENTS "
        "APPEND_REQ_VANILLA APPEND_REQ_STANDARD APPEND_REQ_VM APPEND_RANK APPEND_RANK_VANILLA APPEND_RANK_STANDARD "
        "DEFAULT_RANK DEFAULT_RANK_VANILLA DEFAULT_RANK_STANDARD DEFAULT_IO_BUFFER_SIZE DEFAULT_IO_BUFFER_BLOCK_SIZE"
    ),
    "Resource.cpp, Reqexp.cpp, ResMgr.cpp, command.cpp": (
        "SLOT_WEIGHT WITHINRESOURCELIMITS IS_VALID_CHECKPOINT_PLATFORM DEFAULT_DRAINING_START_EXPR "
        "MODIFY_REQUEST_EXPR_REQUESTCPUS MODIFY_REQUEST_EXPR_REQUESTMEMORY MODIFY_REQUEST_EXPR_REQUESTDISK "
        "STARTD_AD_REEVAL_EXPR"
    ),
    "os_proc.cpp, jic_shadow.cpp": "JOB_RENICE_INCREMENT STARTER_RLIMIT_AS MEMORY_USAGE_METRIC MEMORY_USAGE_METRIC_VM",
    "defrag.cpp": (
        "DEFRAG_REQUIREMENTS DEFRAG_RANK DEFRAG_WHOLE_MACHINE_EXPR DEFRAG_CANCEL_REQUIREMENTS "
        "DEFRAG_DRAINING_START_EXPR"
    ),
    "rooster.cpp": "ROOSTER_UNHIBERNATE ROOSTER_UNHIBERNATE_RANK",
    "JobRouter.cpp": "JOB_ROUTER_SOURCE_JOB_CONSTRAINT",
    "statsd.cpp": "GANGLIAD_REQUIREMENTS MONITOR_COLLECTOR_CONSTRAINT",
    "condor_auth_passwd.cpp": "SEC_TOKEN_REVOCATION_EXPR SEC_TOKEN_BLACKLIST_EXPR",
}

# Read by a typed call, but only when the text is not of some other accepted form.
TAKES_WORDS = "ASSIGN_CPU_AFFINITY"

# In a manual, but in no release's code, which spells each of them differently (DEFRAG_DRAINING_SCHEDULE).
DOCUMENTED_ONLY = (
    "DEFRAG_SCHEDULE CCB_READ_BUFFER CCB_WRITE_BUFFER STARTD_ENFORCE_DISK_USAGE "
    "STARTD_RECOMPUTE_DISK STARTD_DIRECT_ATTACH_SCHEDD_SUBMITTER"
)

# Defaults that the build substitutes for the table's text (param_info.cpp), as in a Linux build with every library.
LINUX_BUILD_MACROS = {"SEC_STD_AUTH_METHOD_NAMES": "FS,IDTOKENS,KERBEROS,SCITOKENS,SSL", "HAVE_EXT_KRB5": "1"}
