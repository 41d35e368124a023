"""Findings and values name the program that really reads a knob."""

import pytest
from support import check, found, run, write


def test_a_groups_quota_stops_the_negotiator(tmp_path):
    document = check(tmp_path, central="GROUP_NAMES = group_a\nGROUP_QUOTA_DYNAMIC_group_a = 50%")
    (finding,) = found(document, "invalid-value")
    assert finding["message"].startswith("the negotiator exits")


def test_the_default_lease_is_shown_as_condor_submit_sees_it(tmp_path):
    write(tmp_path, submit="SCHEDD.JOB_DEFAULT_LEASE_DURATION = 7200")
    (value,) = run("show", "JOB_DEFAULT_LEASE_DURATION", "--pool", tmp_path, "--format", "json").json["values"]
    assert value["value"] == "2400"


@pytest.mark.parametrize(
    ("word", "severities"), [("yes", ["warning"]), ("Ture", ["warning"]), ("no", ["note"]), ("TRUE", []), ("1", [])]
)
def test_a_slot_type_switch_that_is_no_boolean_is_false(tmp_path, word, severities):
    document = check(tmp_path, execute=f"SLOT_TYPE_1 = 100%\nNUM_SLOTS_TYPE_1 = 1\nSLOT_TYPE_1_PARTITIONABLE = {word}")
    assert [each["severity"] for each in found(document, "invalid-value")] == severities


@pytest.mark.parametrize("condition", ["$ENV(STRICT)", "false"])
def test_a_member_that_only_a_branch_lists_is_not_misspelt(tmp_path, condition):
    text = f"if {condition}\nSYSTEM_PERIODIC_HOLD_NAMES = A\nendif\nSYSTEM_PERIODIC_HOLD_A = NumJobStarts > 9"
    assert found(check(tmp_path, submit=text), "misspelt-knob") == []


@pytest.mark.parametrize(("role", "stem"), [("central", "FORWARD_AD"), ("execute", "JOB_EXECUTION")])
def test_transforms_of_the_collector_and_the_startd_are_knobs(tmp_path, role, stem):
    document = check(tmp_path, **{role: f"{stem}_TRANSFORM_NAMES = Tag\n{stem}_TRANSFORM_Tag = SET Site 1"})
    assert [each["rule"] for each in document["findings"] if each["file"]] == []
