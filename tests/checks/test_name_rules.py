import random

import pytest
from support import pool_of

from condor_lint.catalog import DEFAULT_VERSION, RELEASES, catalog_for
from condor_lint.catalog.closed_families import ANY_NUMBER, common_closed_names
from condor_lint.catalog.successors import successor_rows
from condor_lint.checks.engine.run import check_pool
from condor_lint.spelling import Speller, edit_distance

RULES = {
    "built-in-redefined",
    "deprecated-knob",
    "detected-macro-assigned",
    "knob-never-read",
    "knob-on-wrong-role",
    "knob-too-new",
    "misspelt-knob",
    "old-router-syntax",
    "removed-knob",
    "unknown-knob",
    "use-as-assignment",
    "wrong-daemon-prefix",
}
CRON = "STARTD_CRON_JOBLIST = GPU\nSTARTD_CRON_GPU_EXECUTABLE = /bin/gpu\n"
ROUTES = 'JOB_ROUTER_ENTRIES = [ name = "A"; ]\n'
SWITCH = "JOB_ROUTER_USE_DEPRECATED_ROUTER_ENTRIES"


@pytest.fixture
def findings(tmp_path):
    return lambda **settings: check_pool(pool_of(tmp_path, **settings), RULES.__contains__).findings


def verdicts(found):
    return [f"{each.severity.value} {each.rule}" for each in found]


def fixed(finding):
    (edit,) = finding.fix.edits
    assert not finding.fix.safe
    return edit.new.decode()


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("CLAIM_WORKLIVE", "CLAIM_WORKLIFE"),
        ("CLAIM_WORK_LIFE", "CLAIM_WORKLIFE"),
        ("STRAT", "START"),
        ("INTERVAL_ALIVE", "ALIVE_INTERVAL"),
        ("MAX_ALIVES_MISSED", "MAX_CLAIM_ALIVES_MISSED"),
        ("MAX_NUM_JOBS_RUNNING", "MAX_JOBS_RUNNING"),
        ("ALLOW_ADMIN", "ALLOW_ADMINISTRATOR"),
        ("SEC_DAEMON_AUTHENTICATION_METHOD", "SEC_DAEMON_AUTHENTICATION_METHODS"),
        ("SHEDD_DEBUG", "SCHEDD_DEBUG"),
        ("SLOT_TYPE_12_PARTITIONALBE", "SLOT_TYPE_12_PARTITIONABLE"),
        ("NUM_SLOT_TYPE_2", "NUM_SLOTS_TYPE_2"),
        ("SLOT2_STRAT", "SLOT2_START"),
        ("SLOT2.START", "SLOT2_START"),
        ("SHEDD.MAX_JOBS_RUNNING", "SCHEDD.MAX_JOBS_RUNNING"),
        ("STARTD.CLAIM_WORKLIVE", "STARTD.CLAIM_WORKLIFE"),
        ("STARTD_CLAIM_WORKLIFE", "STARTD.CLAIM_WORKLIFE"),
        ("STARTD.DEBUG", "STARTD_DEBUG"),
        ("STARTD_CRON_GPU_PEROID", "STARTD_CRON_GPU_PERIOD"),
    ],
)
def test_a_misspelt_name_is_renamed_by_an_unsafe_fix(findings, written, meant):
    (finding,) = findings(execute=f"{CRON}{written} = 1")
    assert verdicts([finding]) == ["warning misspelt-knob"]
    assert fixed(finding) == f"{meant} = 1"


def test_a_reference_to_itself_does_not_hide_a_misspelling(findings):
    (finding,) = findings(execute="STARTD_ATTR = $(STARTD_ATTR) Rack")
    assert fixed(finding) == "STARTD_ATTRS = $(STARTD_ATTRS) Rack"


def test_no_rename_beside_the_real_knob(findings):
    (finding,) = findings(execute="CLAIM_WORKLIFE = 60\nCLAIM_WORKLIVE = 90")
    assert finding.fix is None
    assert [place.line for place in finding.locations] == [3, 2]


@pytest.mark.parametrize(
    "text",
    [
        "ClassAdLifetime = 900\nSTARTD_ATTRS = $(STARTD_ATTRS) ClassAdLifetime",
        "SLOT1_Starts = 1\nSTARTD_ATTRS = Starts",
        "CLAIM_WORKLIVE = 1\nif false\nA = $(CLAIM_WORKLIVE)\nendif",
        "KIND = WORKLIVE\nCLAIM_WORKLIVE = 1\nCLAIM_WORKLIFE = $(CLAIM_$(KIND))",
        "SITE_CLAIM_WORKLIFE = 60",
        "DAEMON_LIST = $(DAEMON_LIST) SHEDD\nSHEDD = /bin/x\nSHEDD_ARGS = -v\nSHEDD_POLL_INTERVAL = 5\nSHEDD.LOG = /x",
        "SCHEDD2.SPOOL = /b\nSCHEDD_B.SPOOL = /c",
        "SCHEDDB = $(SCHEDD)\nSCHEDDB_ARGS = -f",
        f"{CRON}STARTD_CRON_GPUS_PERIOD = 60",
        "LeaseManager.PRUNE_INTERVAL = 60",
        "KeyboardBusy = KeyboardIdle < 60\nCpuIdle = true\nSUSPEND = $(KeyboardBusy)",
        "USE_AFS = true\nSTART = $(USE_AFS)",
        "HOST = a.example.org\nROLE = Execute",
        "LOCAL_CREDMON_ISSUER = https://a.example.org",
        "MINUTE = 60\nHOUR = (60 * $(MINUTE))",
        "STARTD = $(SBIN)/my_startd\nLOG = log",
        "DETECTED_MEMORY = 4096",
        "HOSTNAME = a\ninclude ifexist : $(HOSTNAME).conf",
        "STARTER.CLAIM_WORKLIFE = 60\nKILLING_TIMEOUT = $(CLAIM_WORKLIFE)",
        "DAEMON_LIST = $(DAEMON_LIST) NEG_B\nNEG_B = $(NEGOTIATOR)\nNEGOTIATOR_CYCLE_DELAY = 5",
    ],
)
def test_what_a_site_may_mean_is_quiet(findings, text):
    assert findings(execute=text) == ()


def test_a_name_between_several_knobs_is_a_note_that_lists_them(findings):
    (finding,) = findings(central="COLLECTOR_INTERVAL = 100")
    assert verdicts([finding]) == ["note unknown-knob"]
    assert "COLLECTOR_UPDATE_INTERVAL" in finding.remedy


@pytest.mark.parametrize(
    ("version", "text", "expected"),
    [
        (None, "HOSTDENY_WRITE = a, b\nDENY_WRITE = a", ["warning removed-knob"]),
        (None, "HOSTDENY_WRITE = a, b\nDENY_WRITE = b a", ["note removed-knob"]),
        (None, "HOSTDENY_WRITE =", ["note removed-knob"]),
        ("8.8", "HOSTDENY_WRITE = a", ["note deprecated-knob"]),
        (None, "THINPOOL_BACKING_FILE = /x", ["note removed-knob"]),
        ("24.0", "THINPOOL_BACKING_FILE = /x", ["warning removed-knob"]),
        ("24.0", "THINPOOL_BACKING_FILE = /x\nLVM_BACKING_FILE = /x", ["note removed-knob"]),
        ("23.0", "THINPOOL_BACKING_FILE = /x", []),
        ("24.0", "USE_AFS = true\nGLEXEC_RETRIES = 1\nVMWARE_PERL = perl\nCKPT_PROBE = x", ["note removed-knob"]),
        ("23.0", "LVM_HIDE_MOUNT = true", ["warning knob-too-new"]),
        (None, "STARTD_HEALTH_EXPRS = A", ["note knob-too-new"]),
        (None, "STARTD_ENFORCE_DISK_USAGE = true", ["warning knob-never-read"]),
        (None, "STARTD_EXPRS = Rack", ["note deprecated-knob"]),
        (None, "STARTD_LATCH_EXPRS = Rack", []),
    ],
)
def test_a_knob_of_another_version_is_a_warning_only_where_a_choice_is_lost(findings, version, text, expected):
    assert verdicts(findings(execute=text, version=version)) == expected


def test_a_removed_knob_names_the_release_and_its_successor(findings):
    (finding,) = findings(central="HOSTDENY_READ = a")
    assert "8.9.1 (assuming HTCondor 25.0)" in finding.message
    assert fixed(finding) == "DENY_READ = a"


@pytest.mark.parametrize(
    ("version", "text", "severity"),
    [
        ("10.0", ROUTES, None),
        ("10.0", f"{ROUTES}{SWITCH} = false", "warning"),
        ("23.4.0", ROUTES, "note"),
        ("23.5.2", ROUTES, "warning"),
        ("24.9.2", f"{ROUTES}{SWITCH} = true", "note"),
        ("24.10.2", f"{ROUTES}{SWITCH} = true\nJOB_ROUTER_DEFAULTS = [ a = 1; ]", "warning"),
        ("25.0", f"{ROUTES}JOB_ROUTER_ROUTE_NAMES = A\nJOB_ROUTER_ROUTE_A = UNIVERSE vanilla", "note"),
    ],
)
def test_old_routes_are_judged_by_the_exact_version(findings, version, text, severity):
    assert verdicts(findings(submit=text, version=version)) == ([f"{severity} old-router-syntax"] if severity else [])


@pytest.mark.parametrize("text", ["use feature = GPUs", "use = FEATURE:GPUs", "USE_FEATURE = GPUs", "FEATURE : GPUs"])
def test_a_use_line_written_as_an_assignment_gets_its_colon(findings, text):
    (finding,) = findings(execute=text)
    assert fixed(finding) == "use FEATURE : GPUs"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Minute = 1\nHOUR = 60 * $(Minute)", "warning built-in-redefined"),
        ("Hour = 60", "note built-in-redefined"),
        ("MASTER = cm.example.org\nCONDOR_HOST = $(MASTER)", "warning built-in-redefined"),
        ("COLLECTOR = cm.example.org", "note built-in-redefined"),
        ("EXECUTE = True", "warning built-in-redefined"),
        ("USERNAME = alice", "warning detected-macro-assigned"),
        ("TILDE = /home/condor", "note detected-macro-assigned"),
    ],
)
def test_a_name_that_htcondor_keeps_for_itself(findings, text, expected):
    assert verdicts(findings(execute=text)) == [expected]


def test_a_redefined_constant_names_the_knob_that_it_changes(findings):
    (finding,) = findings(execute="Minute = 1")
    assert "MACHINEMAXVACATETIME" in finding.message


@pytest.mark.parametrize("minute", ["1", "soon"])
def test_the_usual_hour_is_not_judged_by_the_sites_minute(findings, minute):
    (finding,) = findings(execute=f"MINUTE = {minute}\nHOUR = 3600", version="8.4")
    assert finding.knobs == ("MINUTE",)


def test_a_wrong_prefix_becomes_that_of_the_reader(findings):
    (finding,) = findings(execute="STARTER.CLAIM_WORKLIFE = 60")
    assert fixed(finding) == "STARTD.CLAIM_WORKLIFE = 60"


@pytest.mark.parametrize(
    ("settings", "severity"),
    [
        ({"submit": "CLAIM_WORKLIFE = 60"}, "warning"),
        ({"submit": "STARTD.CLAIM_WORKLIFE = 60", "execute": ""}, "warning"),
        ({"submit": "RUNBENCHMARKS = false"}, "note"),
        ({"submit": "NEGOTIATOR_CYCLE_DELAY = 5"}, "note"),
        ({"submit": "NEGOTIATOR_CYCLE_DELAY = 5", "central": ""}, "warning"),
        ({"submit": "START = 0\nRANK = 1\nSUSPEND = 0\nCLAIM_WORKLIFE = 60", "execute": ""}, "warning"),
        ({"files": {"config.d/1.conf": "DAEMON_LIST = $(DAEMON_LIST) NEGOTIATOR\nCLAIM_WORKLIFE = 60\n"}}, "note"),
    ],
)
def test_the_wrong_role_is_a_warning_only_where_an_effect_was_expected(findings, settings, severity):
    assert verdicts(findings(**settings)) == [f"{severity} knob-on-wrong-role"]


def test_the_index_finds_what_comparing_every_name_finds():
    names = sorted(name for name in catalog_for(DEFAULT_VERSION).names if name.startswith("S"))
    speller, chance = Speller(names), random.Random(1)
    for name in chance.sample(names, 60):
        letters = list(name)
        for _ in range(2):
            at = chance.randrange(len(letters) - 1)
            letters[at : at + 2] = chance.choice((letters[at : at + 2][::-1], [letters[at]], [letters[at], "Q"]))
        written = "".join(letters)
        limit = 0 if len(written) < 5 else 1 if len(written) < 12 else 2
        distances = ((edit_distance(written.replace("_", ""), each.replace("_", ""), limit), each) for each in names)
        assert speller.slips(written) == sorted(each for each in distances if each[0] <= limit)


def test_every_spelt_out_family_member_is_a_knob():
    catalog = catalog_for(DEFAULT_VERSION)
    assert [
        name for name in common_closed_names(DEFAULT_VERSION) if not catalog.knob(name.replace(ANY_NUMBER, "1"))
    ] == []


def test_every_successor_and_what_it_replaced_is_in_the_catalog():
    catalog = catalog_for(RELEASES[-1])
    pairs = [(old, new.name) for old, new in successor_rows() if "*" not in old]
    assert [old for old, new in pairs if not catalog.history(old) or (new and not catalog.knob(new))] == []


def test_an_absurdly_long_name_is_passed_over(findings):
    assert findings(execute="SLOT1_" * 1500 + "X = 1") == ()
