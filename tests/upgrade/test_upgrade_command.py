import json

import pytest
from support import found, run, write

from condor_lint.catalog import Version
from condor_lint.commands.diff.value_changes import changed_values
from condor_lint.sources.request import Request, read_pool


def attempt(folder, start, target, *options, files=None, **roles):
    write(folder, files, **roles)
    return run("upgrade", folder, *(("--condor-version", start) if start else ()), "--to", target, *options)


def upgrade(folder, start, target, *options, **contents):
    return attempt(folder, start, target, "--format", "json", *options, **contents).json


ROUTER = 'DAEMON_LIST = $(DAEMON_LIST) JOB_ROUTER\nJOB_ROUTER_ENTRIES = [ name = "a"; TargetUniverse = 5; ]'


@pytest.mark.parametrize(
    ("role", "text", "start", "rule", "release"),
    [
        ("execute", "HOSTDENY_WRITE = guest.example.org", "8.8", "removed-knob", "8.9.1"),
        ("central", "ALLOW_WRITE = *.example.org", "8.8", "daemon-not-authorised", "8.9.0"),
        ("submit", "JOB_DEFAULT_LEASE_DURATION = 0", "8.8", "zero-lease", "8.9.2"),
        ("central", "use ROLE : Checkpoint", "8.8", "unknown-template", "8.9.7"),
        ("execute", "use FEATURE : VMware", "9.0", "unknown-template", "9.12.0"),
        ("submit", "SEC_DEFAULT_AUTHENTICATION_METHODS = GSI", "9.0", "unknown-authentication-method", "10.0.0"),
        ("execute", "START = $(CpuIdle)", "10.0", "undefined-macro", "10.4.0"),
        ("submit", "SCHEDD_MAX_FILE_DESCRIPTORS = 8192", "10.0", "raise-below-default", "23.0.0"),
        ("submit", ROUTER, "23.0", "old-router-syntax", "23.5.2"),
        (
            "submit",
            ROUTER + "\nJOB_ROUTER_USE_DEPRECATED_ROUTER_ENTRIES = true",
            "24.0",
            "old-router-syntax",
            "24.10.2",
        ),
        ("execute", "START = Disk > 20M", "23.0", "invalid-expression", "23.9.6"),
        ("execute", "RANK = JobPrio ?: 1 + 5", "23.0", "regrouped-expression", "23.10.1"),
        ("submit", "STARTD_SENDS_ALIVES = false", "25.0", "alive-knob-ignored", "25.4.0"),
        ("submit", "JOB_DEFAULT_LEASE_DURATION = 7200", "25.0", "lease-above-alive-limit", "25.4.0"),
        ("execute", "NAMED_CHROOT = SL7=/chroots/sl7", "25.0", "removed-knob", "25.5.1"),
        ("submit", "USERLOG_FILE_CACHE_MAX = 100", "25.0", "removed-knob", "25.6.1"),
        ("execute", "STARTD_ATTRS = A\nA = 1\nB = 2\nSTARTD_ATTRS += B", "25.0", "changed-value", "25.11.0"),
    ],
)
def test_finding_gives_the_release_that_brings_it(tmp_path, role, text, start, rule, release):
    findings = found(upgrade(tmp_path, start, "25.13", **{role: text}), rule)
    [finding] = [each for each in findings if each["file"]]
    assert finding["release"] == release
    assert release in finding["message"] and finding["remedy"]


def test_fault_that_exists_already_is_left_out(tmp_path):
    result = attempt(tmp_path, "23.0", "24.0", "--format", "json", submit="MAX_JOBS_RUNNING = many\nCONODR_HOST = a")
    assert (result.status, found(result.json)) == (0, [])


def test_worst_comes_first_and_sets_the_exit_status(tmp_path):
    result = attempt(tmp_path, "10.0", "25.0", "--format", "json", execute="RANK = JobPrio\nSTART = Disk > 20M")
    severities = [finding["severity"] for finding in result.json["findings"]]
    assert (result.status, severities[:3]) == (1, ["error", "warning", "note"])


def test_stock_pool_gets_a_few_notes_only(tmp_path):
    document = upgrade(tmp_path, "23.0", "25.0", submit="", central="", execute="")
    assert found(document) == []
    assert 0 < len(document["findings"]) < 10


def test_defaults_of_a_role_that_was_not_seen_are_left_out(tmp_path):
    document = upgrade(tmp_path, "23.0", "25.0", execute="")
    knobs = {knob for finding in document["findings"] for knob in finding["knobs"]}
    assert "DISABLE_SWAP_FOR_JOB" in knobs and "MAX_SHADOW_EXCEPTIONS" not in knobs
    assert "several-queue-statements" not in {item["id"] for item in document["checklist"]}


def test_backported_item_of_the_checklist_is_dated_in_the_series_of_the_target(tmp_path):
    items = upgrade(tmp_path, "23.0", "25.0", execute="")["checklist"]
    assert [item["release"] for item in items if item["id"] == "python-as-root"] == ["25.0.11"]


def test_flipped_branch_names_the_condition_and_the_values(tmp_path):
    text = "if true\nif version < 23.5\nMAX_JOBS_RUNNING = 1\nelse\nMAX_JOBS_RUNNING = 2\nendif\nendif"
    [finding] = found(upgrade(tmp_path, "23.0", "25.0", submit=text), "flipped-branch")
    assert (finding["line"], finding["release"], finding["knobs"]) == (3, "23.5.2", ["MAX_JOBS_RUNNING"])


def test_defined_flips_when_a_built_in_goes(tmp_path):
    text = "if defined CpuIdle\ninclude : more.inc\nendif"
    document = upgrade(tmp_path, "10.0", "23.0", files={"execute/more.inc": "START = false\n"}, execute=text)
    [finding] = found(document, "flipped-branch")
    assert (finding["line"], finding["release"], finding["knobs"]) == (2, "10.4.0", ["START"])


def test_value_of_a_fragment_changes_through_a_built_in_macro(tmp_path):
    document = upgrade(
        tmp_path, "10.0", "23.0", files={"policy.conf": "NUM_CPUS = 4\nSINCE_CHECKPOINT = $(LastCkpt)\n"}
    )
    assert [each["release"] for each in document["findings"] if "SINCE_CHECKPOINT" in each["knobs"]] == ["10.4.0"]


def test_outages_before_and_after(tmp_path):
    document = upgrade(tmp_path, "25.0", "25.13", submit="JOB_DEFAULT_LEASE_DURATION = 600", execute="")
    before, after = (document[side][2] for side in ("before", "after"))
    assert before["scenario"] == "network-partition" and after["safe_seconds"] < before["safe_seconds"]
    assert "25.8.2" in {finding["release"] for finding in found(document, "shorter-outage-tolerance")}
    assert (document["condor_version"], document["to_version"]) == ("25.0.14", "25.13.2")


def test_only_upgrades_one_role(tmp_path):
    roles = {"submit": "SYSTEM_PERIODIC_HOLD = BytesSent > 5G", "execute": "START = Disk > 20M"}
    [finding] = found(upgrade(tmp_path, "23.0", "24.0", "--only", "execute", **roles))
    assert finding["knobs"] == ["START"]


def test_host_with_several_roles_goes_whole(tmp_path):
    text = "use ROLE : Execute\nSTART = Disk > 20M"
    document = upgrade(tmp_path, "23.0", "24.0", "--only", "submit", submit=text)
    assert found(document, "invalid-expression")
    assert any("every role on submit" in assumption for assumption in document["assumptions"])


def test_unread_map_file_is_not_checked(tmp_path):
    document = upgrade(tmp_path, "9.0", "10.0", submit="CERTIFICATE_MAPFILE = /opt/site/map")
    assert [gap["what"] for gap in document["not_checked"]] == ["/opt/site/map (CERTIFICATE_MAPFILE)"]


def test_site_can_ignore_a_rule_of_upgrade(tmp_path):
    text = "SOCKET_LISTEN_BACKLOG = 1024"
    assert attempt(tmp_path, "10.0", "23.0", submit=text).status == 1
    assert attempt(tmp_path, "10.0", "23.0", "--ignore", "raise-below-default", submit=text).status == 0


def test_sarif_holds_the_findings(tmp_path):
    result = attempt(tmp_path, "10.0", "23.0", "--format", "sarif", submit="SOCKET_LISTEN_BACKLOG = 1024")
    assert (result.status, json.loads(result.out)["runs"][0]["results"][0]["ruleId"]) == (1, "raise-below-default")


@pytest.mark.parametrize(
    ("start", "target", "options", "said"),
    [
        (None, "25.0", (), "--condor-version"),
        ("24.0", "23.0", (), "downgrade"),
        ("24.0", "23.11", (), "is unknown"),
        ("24.0", "latest", (), "not an HTCondor version"),
        ("24.0", "25.0", ("--only", "central"), "no central host"),
    ],
)
def test_question_that_cannot_be_answered(tmp_path, start, target, options, said):
    result = attempt(tmp_path, start, target, *options, submit="")
    assert (result.status, result.out) == (2, "")
    assert said in result.err


def test_boolean_that_is_only_spelt_otherwise_is_a_note(tmp_path):
    document = upgrade(tmp_path, "10.0", "23.0", execute="IGNORE_LEAF_OOM = True")
    assert [each["severity"] for each in found(document, "changed-value")] == ["note"]


def test_macro_that_no_policy_uses_changes_no_behaviour(tmp_path):
    assert found(upgrade(tmp_path, "10.0", "10.4", execute="OLD_SUSPEND = CpuBusyTime > 120")) == []


BRACKETS = "JOB_TRANSFORM_NAMES = Lease\nJOB_TRANSFORM_Lease = [ set_JobLeaseDuration = 5000; ]"


def test_lease_from_a_transform_in_brackets_is_lost(tmp_path):
    document = upgrade(tmp_path, "25.7.2", "25.8.2", submit=BRACKETS)
    assert [(each["rule"], each["release"]) for each in found(document)] == [("old-transform-syntax", "25.8.2")]
    restarts = (each for side in ("before", "after") for each in document[side] if each["scenario"] == "submit-restart")
    assert [each["lost_seconds"] for each in restarts] == [5000, 2400]


@pytest.mark.parametrize(
    ("start", "target", "role", "text", "lines"),
    [
        ("10.0", "23.0", "execute", "RANK = false", []),
        ("10.0", "23.0", "execute", "RANK = 1e3", []),
        ("24.0", "25.0", "submit", "HISTORY_HELPER_MAX_HISTORY = 999999999", []),
        ("24.0", "25.0", "submit", "HISTORY_HELPER_MAX_HISTORY = 100000", [2]),
        ("10.0", "23.0", "submit", "SCHEDD_MAX_FILE_DESCRIPTORS = 8192", [2]),
        ("9.0", "10.0", "submit", "APPEND_REQUIREMENTS = CUDAComputeUnits > 10", [2]),
        ("9.0", "10.0", "submit", "CLASSAD_USER_MAPDATA_A @=end\n* a b\n* /[\\w-.]/ c\n@end", [2]),
        ("23.0", "24.0", "central", "WHO = condor_pool@example.org\nALLOW_DAEMON = $(WHO)", [3]),
        (
            "23.0",
            "24.0",
            "central",
            "ALLOW_DAEMON = condor_pool@a, condor@password\nALLOW_NEGOTIATOR = condor_pool@a",
            [3],
        ),
        ("23.0", "24.0", "central", "ALLOW_DAEMON = condor_pool@a, condor_pool@*", []),
    ],
)
def test_each_line_that_breaks_is_reported_once(tmp_path, start, target, role, text, lines):
    assert [each["line"] for each in found(upgrade(tmp_path, start, target, **{role: text}))] == lines


def test_map_file_is_followed_into_what_it_includes(tmp_path):
    files = {"submit/map": "@include maps.d\n", "submit/maps.d/10": "@include /etc/condor/map\nSSL /[\\w-.]/ a\n"}
    [finding] = found(upgrade(tmp_path, "9.0", "10.0", files=files, submit="CERTIFICATE_MAPFILE = /etc/condor/map"))
    assert finding["file"].endswith("maps.d/10") and finding["line"] == 2


def test_comment_silences_a_finding_and_is_never_called_unused(tmp_path):
    execute = "# condor-lint: ignore changed-behaviour: known\nRANK = JobPrio"
    submit = "# condor-lint: ignore descriptors-below-jobs: few run\nMAX_JOBS_RUNNING = 12000"
    document = upgrade(tmp_path, "10.0", "23.0", execute=execute, submit=submit)
    assert found(document) + found(document, "unused-suppression") == []


def test_hosts_that_share_files_keep_their_own_values(tmp_path):
    files = {
        "common.conf": "use ROLE : Execute\nSITE_BUSY = $(KIND)\n",
        "a.conf": "KIND = 1\n",
        "b.conf": "KIND = 1 $(CpuBusy)\n",
    }
    hosts = [f"{tmp_path}/common.conf,{tmp_path}/{name}" for name in ("a.conf", "b.conf")]
    write(tmp_path, files)
    before = read_pool(Request(execute=tuple(hosts), versions=("10.0",)))
    pairs = [(host, host.at_version(Version(23, 0, 0))) for host in before.seen]
    together = list(changed_values(pairs))
    assert together == [changes for pair in pairs for changes in changed_values([pair])]
    assert ["SITE_BUSY" in {change.knob for change in changes} for changes in together] == [False, True]
