import os.path

import pytest
from support import pool_of

from condor_lint.checks.engine.run import check_pool

RULES = {
    *("overridden-value", "masked-by-default", "list-reset", "stray-copy", "file-read-twice", "unread-file"),
    *("missing-config-folder", "listed-but-undefined", "defined-but-unlisted"),
}
FOLDER = "LOCAL_CONFIG_DIR = config.d"


@pytest.fixture
def findings(tmp_path):
    return lambda files=None, **roles: check_pool(pool_of(tmp_path, files, **roles), RULES.__contains__).findings


@pytest.fixture
def said(findings):
    return lambda files=None, **roles: [f"{each.severity.value} {each.rule}" for each in findings(files, **roles)]


def in_folder(files):
    return {f"execute/config.d/{name}": text for name, text in files.items()}


def places(finding):
    return [(os.path.basename(place.file), place.line) for place in finding.locations]


def test_value_lost_to_a_like_file_is_a_note_with_the_lost_line_first(findings):
    files = in_folder({"10-claims": "CLAIM_WORKLIFE = 600", "20-jobs": "\nCLAIM_WORKLIFE = 900"})
    (finding,) = findings(files, execute=FOLDER)
    assert (finding.severity.value, places(finding)) == ("note", [("10-claims", 1), ("20-jobs", 2)])


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        ("START = Cpus > 1\nSTART =", "note"),
        ("START = Cpus > 1\nuse POLICY : Always_Run_Jobs", "warning"),
        ("START = $(START) && Cpus > 1\nSTART = Memory > 1", "warning"),
        ("START = $(START) && Cpus > 1\nSTART = false", "note"),
        ("N = 1\nA = $(N)\nN = 2\nB = $(N)", "warning"),
    ],
)
def test_severity_of_a_value_lost_in_one_file(said, text, severity):
    assert said(execute=text) == [f"{severity} overridden-value"]


@pytest.mark.parametrize(
    "text",
    [
        "START = True\nSTART = TRUE",
        "START = Cpus > 1\nSTART = (Cpus > 1) && Memory > 1",
        "START = Cpus > 1\nSTART = $(START) && Memory > 1",
        "START = Cpus > 1\nif version >= 9.0\nSTART = false\nendif",
        "ALLOW_READ = a\nALLOW_READ = b, a",
        "ON = true\nif $(ON)\nA = 1\nendif\nON = false",
        "X = 1\nSTARTD.X = $(X) 2\nX = 3",
    ],
)
def test_value_that_is_kept_or_has_done_its_work_is_not_lost(said, text):
    assert said(execute=text) == []


def test_local_file_may_override_the_root_and_the_folder(said):
    files = in_folder({"10-claims": "CLAIM_WORKLIFE = 600", "99-local.conf": "CLAIM_WORKLIFE = 900"})
    assert said(files, execute=f"{FOLDER}\nCLAIM_WORKLIFE = 300") == []


@pytest.mark.parametrize(("order", "expected"), [("../pool, own", []), ("own, ../pool", ["warning overridden-value"])])
def test_shared_file_should_be_read_before_a_roles_own(said, order, expected):
    files = {"pool/10-pool.conf": "UPDATE_INTERVAL = 300", "execute/own/10-ads.conf": "UPDATE_INTERVAL = 60"}
    assert said(files, execute=f"LOCAL_CONFIG_DIR = {order}", submit="LOCAL_CONFIG_DIR = ../pool") == expected


def test_reset_names_only_what_it_drops_and_its_fix_extends_the_list(findings):
    (finding,) = findings(execute="STARTD_ATTRS = Rack\nSTARTD_ATTRS = $(STARTD_ATTRS) Room\nSTARTD_ATTRS = rack, Row")
    assert finding.message.endswith("drops Room") and finding.severity.value == "warning"
    assert places(finding) == [("condor_config", 4), ("condor_config", 3)]
    assert [edit.new for edit in finding.fix.edits] == [b"STARTD_ATTRS = $(STARTD_ATTRS) rack, Row"]
    assert not finding.fix.safe


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("DAEMON_LIST = MASTER, STARTD, SCHEDD", []),
        ("DAEMON_LIST = MASTER, SCHEDD", ["warning list-reset"]),
        ("use ROLE : CentralManager\nDAEMON_LIST = STARTD, COLLECTOR", ["note list-reset"]),
        ("STARTD_ATTRS = Rack\nSTARTD_ATTRS =", ["note list-reset"]),
        ("STARTD_ATTRS = DedicatedScheduler\nSTARTD_ATTRS = Rack", ["note list-reset"]),
        ("STARTD_ATTRS = Rack\nSTARTD_ATTRS = $ENV(ATTRS)", []),
    ],
)
def test_reset_is_a_warning_only_where_it_cannot_be_meant(said, text, expected):
    assert said(execute=text) == expected


@pytest.mark.parametrize(
    "name",
    [
        *(f"50-x.conf{ending}" for ending in (".bak", ".old", ".dpkg-new", ".rpmorig", ".disabled", ".20240131")),
        *("50-x.conf 2", "50-x.conf copy", "50-x.conf (1)", "50-x.conf-2024-01-31", "50-x_old.conf", "50-x.conf.1"),
    ],
)
def test_copy_that_wins_is_one_warning(findings, name):
    files = {"50-x.conf": "CLAIM_WORKLIFE = 600\nSTARTD_ATTRS = A", name: "CLAIM_WORKLIFE = 60\nSTARTD_ATTRS = B"}
    (finding,) = findings(in_folder(files), execute=FOLDER)
    assert (finding.rule, finding.severity.value) == ("stray-copy", "warning")
    assert places(finding)[:2] == [(name, 1), ("50-x.conf", 1)]


def test_copy_of_a_role_file_is_compared_with_its_original(findings):
    (finding,) = findings(
        {
            "config.d/50-submit.conf": "use ROLE : Submit\nMAX_JOBS_RUNNING = 600",
            "config.d/50-submit.conf.bak": "use ROLE : Submit\nMAX_JOBS_RUNNING = 60",
            "config.d/50-worker.conf": "use ROLE : Execute",
        }
    )
    assert places(finding) == [("50-submit.conf.bak", 2), ("50-submit.conf", 2)]


def test_identical_copy_is_a_note(said):
    text = "START = $(START) && Cpus > 1\nCLAIM_WORKLIFE = 600"
    assert said(in_folder({"50-x.conf": text, "50-x.conf.bak": text}), execute=FOLDER) == ["note stray-copy"]


def test_disabled_file_needs_no_original(said):
    assert said(in_folder({"50-x.conf.disabled": "START = false"}), execute=FOLDER) == ["warning stray-copy"]


def test_file_that_is_included_by_name_or_shares_nothing_is_no_copy(said):
    files = in_folder({"50-x.conf": "START = true", "50-x-new.conf": "RANK = 1"}) | {"execute/p.old": "KILL = false"}
    assert said(files, execute=f"{FOLDER}\ninclude : p.old") == []


def test_second_reading_that_undoes_nothing_is_a_note(said):
    root = f"{FOLDER}\ninclude : config.d/50-x.conf"
    assert said(in_folder({"50-x.conf": "START = true"}), execute=root) == ["note file-read-twice"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("gpu/50-x.conf", "CLAIM_WORKLIFE = 60", ["warning unread-file"]),
        ("disabled/50-x.conf", "CLAIM_WORKLIFE = 60", []),
        ("50-x.conf.sh", "CLAIM_WORKLIFE = 60", ["warning unread-file"]),
        ("50-x.conf.sh", "#!/bin/sh\nCLAIM_WORKLIFE=60", []),
        ("50-x.conf~", "CLAIM_WORKLIFE = 60", []),
        (".50-x.conf", "CLAIM_WORKLIFE = 60", []),
    ],
)
def test_file_in_the_folder_that_is_not_read(said, name, text, expected):
    assert said(in_folder({name: text}), execute=FOLDER) == expected


@pytest.mark.parametrize(("pattern", "severity"), [("old", "warning"), ("hold", "note")])
def test_sites_pattern_is_a_slip_when_it_matches_inside_a_word(said, pattern, severity):
    root = f"{FOLDER}\nLOCAL_CONFIG_DIR_EXCLUDE_REGEXP = {pattern}"
    assert said(in_folder({"50-hold.conf": "WANT_HOLD = false"}), execute=root) == [f"{severity} unread-file"]


def test_root_that_names_the_wrong_folder_is_one_finding(said):
    files = in_folder({"50-x.conf": "CLAIM_WORKLIFE = 60"})
    assert said(files, execute="LOCAL_CONFIG_DIR = confg.d") == ["warning unread-file"]


def test_packaged_folder_may_be_missing(said):
    assert said(execute="LOCAL_CONFIG_DIR = /etc/condor/config.d") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("JOB_TRANSFORM_NAMES = Tag", ["warning listed-but-undefined"]),
        ("JOB_TRANSFORM_NAMES = Tag\nJOB_TRANSFORM_Tag =", []),
        ("JOB_TRANSFORM_NAMES = Tag\nJOB_TRANSFORM_Tag = $(MY.Later)", []),
        ("JOB_TRANSFORM_NAMES = TagJobs\nJOB_TRANSFORM_TagJob = SET A 1", ["warning listed-but-undefined"]),
        ("JOB_TRANSFORM_NAMES = Tag\ninclude command : /bin/transforms", []),
        ("JOB_TRANSFORM_Tag = SET A 1", ["note defined-but-unlisted"]),
        ("JOB_TRANSFORM_Tag = SET A 1\nif false\nJOB_TRANSFORM_NAMES = Tag\nendif", []),
        ("SUBMIT_REQUIREMENT_NAMES = A\nSUBMIT_REQUIREMENT_A = true\nSUBMIT_REQUIREMENT_A_REASON = 1", []),
        ("SYSTEM_PERIODIC_HOLD_NAMES = Memory", ["warning listed-but-undefined"]),
        ("DAEMON_LIST = $(DAEMON_LIST) JOB_ROUTER\nJOB_ROUTER_ROUTE_NAMES = Slurm", ["warning listed-but-undefined"]),
        ("DAEMON_LIST = $(DAEMON_LIST) STARTDD", ["error listed-but-undefined"]),
        ("DAEMON_LIST = $(DAEMON_LIST) WATCHER\nWATCHER = /bin/watcher", []),
        ("use FEATURE : ADSTASH", ["warning listed-but-undefined"]),
        ("use FEATURE : ADSTASH\nADSTASH = /opt/adstash/bin/condor_adstash", []),
        ("WATCHER = /bin/watcher\nWATCHER_ARGS = -f", ["note defined-but-unlisted"]),
        ("STARTD_CRON_JOBLIST = health", []),
    ],
)
def test_members_are_both_listed_and_defined(said, text, expected):
    assert said(submit=text) == expected


def test_packaged_files_may_define_what_a_bare_folder_lists(said):
    assert said({"config.d/50-x.conf": "use ROLE : Submit\nJOB_TRANSFORM_NAMES = Tag"}) == ["note listed-but-undefined"]
