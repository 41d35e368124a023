"""Correct configurations, and files that are none, which look like mistakes at first sight."""

import pytest
from support import check, found

SLOT = "SLOT_TYPE_1 = 100%\nNUM_SLOTS_TYPE_1 = 1\nSLOT_TYPE_1_CONSUMPTION_POLICY = True\n"
LISTS = "STARTD_ATTRS = $(STARTD_ATTRS) Scratch\n"
AD = 'MyType = "Machine"\nMachineMaxVacateTime = 600\nMaxJobRetirementTime = 0\nOpSysMajorVer = 9\nDetectedCpus = 8\n'
EXTENSION = "SYSTEM_PERIODIC_REMOVE = $(SYSTEM_PERIODIC_REMOVE) || (JobStatus == 5)\n"


def alarms(document):
    return [each["rule"] for each in document["findings"] if each["severity"] != "note"]


@pytest.mark.parametrize(
    ("role", "text"),
    [
        ("execute", f"MACHINE_RESOURCE_GPUs = 2\n{SLOT}SLOT_TYPE_1_CONSUMPTION_GPUs = 0"),
        ("execute", f"MACHINE_RESOURCE_TPUs = 2\n{SLOT}SLOT_TYPE_1_CONSUMPTION_TPUs = 0"),
        ("execute", "NUM_GPUS = 2"),
        ("execute", "LCFullHostname = a"),
        ("execute", f'if ! defined PLAIN\n{LISTS}Scratch = "/a"\nelse\nScratch = /b\nendif'),
        ("submit", "SYSTEM_PERIODIC_HOLD = !isUndefined(MaxT) > 0"),
    ],
)
def test_no_alarm(tmp_path, role, text):
    assert alarms(check(tmp_path, **{role: text})) == []


def test_a_branch_that_lists_its_own_attribute_is_still_judged(tmp_path):
    text = f'if ! defined PLAIN\n{LISTS}Scratch = "/a"\nelse\n{LISTS}Scratch = /b\nendif'
    assert alarms(check(tmp_path, execute=text)) == ["error-in-untaken-branch"]


@pytest.mark.parametrize(
    ("name", "text"), [("debug/slot1.ad", AD), ("env.example", 'CONDOR_HOST="cm"\nNUM_CPUS="4"\n')]
)
def test_a_look_alike_is_no_host(tmp_path, name, text):
    document = check(tmp_path, {"config.d/50-role.conf": "use ROLE : Execute\n", name: text})
    assert (len(document["hosts"]), alarms(document)) == (1, [])


@pytest.mark.parametrize(("folder", "expected"), [("condor-ce", []), ("condor", ["invalid-expression"])])
def test_only_the_ce_package_defines_policies_to_extend(tmp_path, folder, expected):
    assert alarms(check(tmp_path, {f"etc/{folder}/config.d/99-local.conf": EXTENSION})) == expected


def test_a_subsystem_before_a_local_name_is_one_prefix_too_many(tmp_path):
    text = "SCHEDD2 = $(SCHEDD)\nDAEMON_LIST = $(DAEMON_LIST) SCHEDD2\nSCHEDD.SCHEDD2.SCHEDD_NAME = s2"
    (finding,) = found(check(tmp_path, submit=text), "misspelt-knob")
    assert " SCHEDD2.SCHEDD_NAME is very like it" in finding["message"]
