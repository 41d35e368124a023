import pytest
from support import check, found


def verdicts(tmp_path, branch, after="", condition="version >= 25.0", files=None):
    """The branch starts on line 4."""
    document = check(tmp_path, files, "24.0", execute=f"use ROLE : Submit\nif {condition}\n{branch}\nendif\n{after}")
    return [(each["rule"], each["line"]) for each in found(document)]


@pytest.mark.parametrize("condition", ["version >= 25.0", "defined HAS_GPUS", "$ENV(HAS_GPUS)"])
@pytest.mark.parametrize(
    ("branch", "after"),
    [
        ("START = (Cpus > 1", ""),
        ("STARTD.START = Cpus => $(N)", ""),
        ("START = $(START) && Cpus > 1 &&", ""),
        ("START = ($(A) && $(B) && $(C) && $(D)", ""),
        ('START = Name == "$(A)" Cpus', ""),
        ("START = (Cpus > 1", "START = $(START) && Memory > 1"),
        ("Rack = row 2\nSTARTD_ATTRS = $(STARTD_ATTRS) Rack", ""),
        ("BIG = (Cpus > 1", "START = $(BIG:true) && Memory > 1"),
    ],
)
def test_a_syntax_error_that_no_macro_can_mend_is_found(tmp_path, condition, branch, after):
    assert verdicts(tmp_path, branch, after, condition) == [("error-in-untaken-branch", 4)]


@pytest.mark.parametrize(
    ("branch", "after"),
    [
        ("START = Cpus $(OPERATOR) 1", ""),
        ("START = $(A) Cpus > 1 $(B) && $(C)", ""),
        ("START = HasA ? true $(OTHERWISE)", ""),
        ("START = $(A) x $(B) y $(C) z $(D) w", ""),
        ("START = $(A:(x)) && $INT(B) > $(C_$(D))", ""),
        ("START =", ""),
        ("START = (Cpus > 1 $(END)\nEND = )", ""),
        ("START = (Cpus > 1\nSTART = $(START) && Memory > 1)", ""),
        ("START = Cpus > 1 &&", "if defined MORE\nSTART = $(START) true\nendif"),
        ("WHO = a b\nSTART = true", 'if ! version >= 25.0\nWHO = "a"\nSTART = Owner == $(WHO)\nendif'),
        ("START = (Cpus > 1", "START = true"),
        ("MORE = && Cpus > 1", "MORE = $(MORE:)\nSTART = true $(MORE)"),
        ("WHO = a b (", 'WHO = $(WHO) c\nSTART = Owner == "$(WHO)"'),
        ("Rack = row 2\nSYSTEM_PERIODIC_HOLD_A = (x", ""),
        ("START = Cpus > @CPUS@", ""),
        ("JOB_TRANSFORM_A = SET X 1 $(MORE)\nJOB_TRANSFORM_NAMES = A", ""),
    ],
)
def test_what_may_yet_be_whole_is_quiet(tmp_path, branch, after):
    assert verdicts(tmp_path, branch, after) == []


@pytest.mark.parametrize(
    "branch",
    [
        "SYSTEM_PERIODIC_HOLD_A = (x\nSYSTEM_PERIODIC_HOLD_NAMES = A",
        "JOB_TRANSFORM_A = SET X (1\nJOB_TRANSFORM_NAMES = A",
    ],
)
def test_a_member_counts_if_the_branch_lists_it(tmp_path, branch):
    assert verdicts(tmp_path, branch) == [("error-in-untaken-branch", 4)]


def test_a_step_in_a_branch_that_cannot_be_decided_is_reported_once(tmp_path):
    found = verdicts(tmp_path, "JOB_TRANSFORM_A = SET X (1", "JOB_TRANSFORM_NAMES = A", "$ENV(HAS_GPUS)")
    assert found == [("invalid-expression", 4)]


def test_a_later_file_may_replace_the_value(tmp_path):
    files = {"execute/local": "START = true\n"}
    assert verdicts(tmp_path, "START = (Cpus > 1", "LOCAL_CONFIG_FILE = local", files=files) == []


def test_a_branch_is_parsed_as_a_version_that_takes_it(tmp_path):
    assert verdicts(tmp_path, "START = Disk > 2G", condition="version < 23.0") == []
    assert verdicts(tmp_path, "START = Disk > 2G") == [("error-in-untaken-branch", 4)]


def test_a_branch_that_is_taken_is_reported_once(tmp_path):
    assert verdicts(tmp_path, "START = (Cpus > 1", condition="true") == [("invalid-expression", 4)]
