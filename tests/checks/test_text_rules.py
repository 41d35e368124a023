import pytest
from support import check, found, pool_of

from condor_lint.checks.engine.run import check_pool


def verdicts(tmp_path, text, version=None):
    return [
        (each["rule"], each["severity"], each["line"]) for each in found(check(tmp_path, None, version, execute=text))
    ]


@pytest.mark.parametrize(
    ("text", "rule", "severity", "line"),
    [
        ("UPDATE_INTERVAL = 300 # five minutes", "trailing-comment", "error", 2),
        ("UPDATE_INTERVAL = 300#five", "trailing-comment", "error", 2),
        ("P = 5 # five\nUPDATE_INTERVAL = $(P)\nPOLLING_INTERVAL = $(P)", "trailing-comment", "error", 2),
        ("MEMORY = $(DETECTED_MEMORY) - 1024 # reserve", "trailing-comment", "error", 2),
        ("START = true # all", "trailing-comment", "error", 2),
        ("DENY_READ = a.org # old\nDENY_READ = $(DENY_READ) b.org", "trailing-comment", "warning", 2),
        ("Rack = 4 # top\nSTARTD_ATTRS = $(STARTD_ATTRS) Rack", "trailing-comment", "error", 2),
        ("START = Owner == “alice”", "look-alike-character", "error", 2),
        ("UPDATE_INTERVAL =\u00a0300", "look-alike-character", "error", 2),
        ('EXECUTE = "/scratch"', "stray-punctuation", "warning", 2),
        ("UPDATE_INTERVAL == 300", "doubled-operator", "error", 2),
        ("DAEMON_LIST += SHARED_PORT", "append-operator", "warning", 2),
        ("export UPDATE_INTERVAL = 300", "dropped-text", "warning", 2),
        ("UPDATE INTERVAL = 300", "dropped-text", "warning", 2),
        ("START = (TARGET.RequestCpus > 1) &&\n  Memory == 5", "missing-backslash", "error", 2),
        ("START = true &&\n  Memory >= 5 &&\n  Cpus =!= 2", "missing-backslash", "error", 2),
        ("DENY_READ = a.org, \\\nUPDATE_INTERVAL = 60", "swallowed-line", "warning", 2),
        ("START = true \\\nuse FEATURE : GPUs", "swallowed-line", "error", 2),
        ("UPDATE_INTERVAL = 30\\\n# was 600", "comment-in-continuation", "warning", 3),
        ("START = true && \\\n# why\n  (Cpus > 1)", "comment-in-continuation", "error", 3),
        ("#opt:oldcomment\nDENY_READ = a, \\\n# b, \\\n c", "comment-in-continuation", "warning", 4),
        ("NUM_CPUS = $(CORES : 1)", "literal-macro", "error", 2),
        ("NUM_CPUS = $(CORES:-1)", "literal-macro", "error", 2),
        ("N = 2\nNUM_CPUS = $int(N)", "literal-macro", "error", 3),
        ("EXECUTE = $(LOCAL_DIR/execute", "literal-macro", "warning", 2),
        ("EXECUTE = $LOCAL_DIR/execute", "literal-macro", "warning", 2),
        ("NUM_CPUS = ${DETECTED_CORES}", "literal-macro", "error", 2),
        ("SITE_MAX_MEMORY = 1\nSTART = Memory <= $(SITE_MAX_MEM)", "undefined-macro", "error", 3),
        ("TOOOLD = MonitorSelfAge > 9\nSTARTD.DAEMON_SHUTDOWN = $(TOO_OLD) || false", "undefined-macro", "error", 3),
        ("UPDATE_INTERVAL = $(FROM_LAUNCHER) * 60", "undefined-macro", "warning", 2),
        ("DENY_READ = $(FULL_HOST_NAME)", "undefined-macro", "warning", 2),
        ("CLAIM_WORKLIFE = 20m", "knob-takes-no-unit", "error", 2),
        ("UPDATE_INTERVAL = 2m", "invalid-value", "error", 2),
        ("PREFER_IPV4 = yes", "invalid-value", "error", 2),
        ("START = yes", "boolean-word", "warning", 2),
        ("if false\nA = 1\nelse if false\nA = 2\nendif", "text-after-else", "warning", 4),
        ("if false\nelse if false\nelse if true\nelse\nendif", "text-after-else", "error", 3),
        ("if false\nelse NUM_CPUS = 2\nendif", "text-after-else", "warning", 3),
        ("if false\nelse if true\nendif\nendif", "text-after-else", "error", 3),
        ("S = a b\nif defined $(S)\nendif", "bad-conditional", "error", 3),
        ("S = north\nif defined $(S)\nendif", "defined-of-value", "warning", 3),
        ("use FEATURE : GPUs(-extra), PartitionableSlot", "bad-template-list", "error", 2),
        ("use FEATURE : PartitionableSlot(1), GPUs", "bad-template-list", "warning", 2),
        ('START = Owner == "$( ADMIN )"', "literal-macro", "warning", 2),
        ('START = regexp("a$(b|c)", Owner) &&', "invalid-expression", "error", 2),
        ("DAEMON_LIST = MASTER STARTD # no schedd", "trailing-comment", "warning", 2),
        ("if defined GPU\nno statement\nendif", "error-in-untaken-branch", "warning", 3),
        ("if defined GPU\nuse FEATURE : GPUss\nendif", "error-in-untaken-branch", "warning", 3),
        ("if defined GPU\nif $(N) > 1\nendif\nendif", "error-in-untaken-branch", "warning", 3),
        ("if version < 9.0\nno statement\nendif", "error-in-untaken-branch", "warning", 3),
        ("if true\nno statement\nendif", "syntax-error", "error", 3),
    ],
)
def test_one_slip_gives_one_finding(tmp_path, text, rule, severity, line):
    assert verdicts(tmp_path, text) == [(rule, severity, line)]


@pytest.mark.parametrize(
    "text",
    [
        'START = Owner != "user #1 “x”"',
        "LOCAL_CONFIG_DIR_EXCLUDE_REGEXP = ^((\\..*)|(#.*))$",
        "STARTD_ARGS = -n #1 ${HOME} $(date +%s) $HOSTNAME",
        "include : $ENV(MORE)\nMEMORY = $(MEMORY) * 2",
        "UPDATE_INTERVAL = 300 // see # 4",
        "SLOT_TYPE_1 = cpus = 1, \\\nmemory = 1024\nNUM_SLOTS_TYPE_1 = 1",
        'STARTER_JOB_ENVIRONMENT = "A=1 \\\nLOG=2"',
        "START = true && \\\nMemory =!= 5",
        "DENY_READ = a.org, \\\n# b.org, \\\n  c.org",
        "# a comment \\\nUPDATE_INTERVAL = 300",
        "DENY_READ = $(DENY_READ) $(FLOCK_FROM) $(FROM_A_PACKAGE)",
        "EMPTY =\nEXECUTE = /x$(EMPTY)",
        "# SUFFIX = -test\nEXECUTE = /x$(SUFFIX)",
        "NEGOTIATOR_INTERVAL = $(SET_ON_CENTRAL) * 2\nX = $(NEGOTIATOR_INTERVAL)",
        "WHICH = NUM_CPUS\nif defined $(WHICH)\nendif # done",
        "if defined use FEATURE:Future\nuse FEATURE : Future\nendif",
        "if version >= 99.0\nuse FEATURE : Future\nendif",
        "if false\nnotes to self\nendif",
    ],
)
def test_what_is_meant_is_left_alone(tmp_path, text):
    assert verdicts(tmp_path, text) == []


def test_suffix_that_an_old_version_accepts_is_spelt_out(tmp_path):
    (finding,) = found(check(tmp_path, None, "23.0", central="NEGOTIATOR_INTERVAL = 20m"), "knob-takes-no-unit")
    assert "20971520 seconds" in finding["message"]


def test_branch_is_judged_by_a_version_that_takes_it(tmp_path):
    assert verdicts(tmp_path, "if version >= 8.6\nA @=end\nx\n@end\nuse FEATURE : StaticSlots\nendif", "8.4") == []


def test_former_built_in_says_when_it_went(tmp_path):
    (finding,) = found(check(tmp_path, execute="PREEMPT = $(LastCkpt) > 3600"), "undefined-macro")
    assert "no longer built in from 10.4.0 (assuming HTCondor 25.0)" in finding["message"]


def test_macro_that_an_unread_file_may_define_is_not_checked(tmp_path):
    document = check(tmp_path, execute="include : $ENV(MORE)\nUPDATE_INTERVAL = $(MINUTES) * 60")
    assert found(document) == []
    assert any("whether MINUTES is defined" in each["what"] for each in document["not_checked"])


def test_transform_expands_its_own_macros(tmp_path):
    text = 'JOB_TRANSFORM_NAMES = A\nJOB_TRANSFORM_A @=end\nwho = $(MY.Owner)\nSET Who "$(who)"\n@end'
    document = check(tmp_path, submit=text)
    assert found(document, "undefined-macro") + found(document, "literal-macro") == []


@pytest.mark.parametrize(
    ("text", "unchecked"),
    [("NUM_CPUS = $(DETECTED_CPUS)", False), ("MEMORY = $(DETECTED_MEMORY) / 2", False), ("MEMORY = $ENV(M)", True)],
)
def test_detected_numbers_leave_the_type_known(tmp_path, text, unchecked):
    outcome = check_pool(pool_of(tmp_path, execute=text), lambda rule: rule in ("invalid-value", "out-of-range"))
    assert bool(outcome.not_checked) == unchecked
