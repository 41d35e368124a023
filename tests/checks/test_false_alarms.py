"""What real repositories hold, and is no mistake, or only one."""

import pytest
from support import check, found, run, write

from condor_lint.catalog import DEFAULT_VERSION


def rules(document):
    return [(each["rule"], each["severity"]) for each in found(document)]


@pytest.mark.parametrize(
    "text",
    [
        "NUM_CPUS = ${CORES}",
        "NUM_CPUS = ${NUM_CPUS}",
        "START = TARGET.RequestCpus < 4 && %EXTRA%",
        "MEMORY = __RAM__",
        "MEMORY = %s",
        "MAXJOBRETIREMENTTIME = %(retirement)s",
        "RANK = <your rank>",
        "UPDATE_INTERVAL = CHANGE_ME",
        "use ROLE : ${KIND}",
        "SLOT${N}_BUSY = true",
    ],
)
def test_placeholder_is_a_note_and_not_checked(tmp_path, text):
    document = check(tmp_path, execute=text)
    assert rules(document) == []
    assert any("looks like a placeholder" in each["message"] and each["line"] == 2 for each in document["findings"])
    assert any("placeholders" in each["what"] for each in document["not_checked"])


@pytest.mark.parametrize(
    "text",
    ["CORES = 4\nNUM_CPUS = ${CORES}", 'START = (Owner == "@staff@"', "START = (SlotID %s", "MEMORY = lots # ${RAM}"],
)
def test_mistake_that_resembles_a_placeholder_stays_an_error(tmp_path, text):
    assert "error" in [severity for _, severity in rules(check(tmp_path, execute=text))]


@pytest.mark.parametrize(
    ("text", "rule"),
    [("use FEATURE : AssignAnnex(a, b)", "unknown-template"), ("START = $(LastCkpt) > 60", "undefined-macro")],
)
def test_what_another_release_accepts_is_an_error_only_at_a_stated_version(tmp_path, text, rule):
    assert rules(check(tmp_path, execute=text)) == [(rule, "warning")]
    assert rules(check(tmp_path, execute=text, version=str(DEFAULT_VERSION))) == [(rule, "error")]


def test_removed_method_is_one_finding_for_a_file_and_one_fix(tmp_path):
    text = "\n".join(f"SEC_{level}_AUTHENTICATION_METHODS = FS, GSI" for level in ("DEFAULT", "DAEMON", "CLIENT"))
    [finding] = found(check(tmp_path, submit=text))
    assert [place["line"] for place in finding["locations"]] == [2, 3, 4]
    run("check", tmp_path, "--fix", "--condor-version", "25.0")
    assert (tmp_path / "submit/condor_config").read_text().count("METHODS = FS\n") == 3


def test_numbered_daemons_that_are_not_listed_are_one_note(tmp_path):
    text = "\n".join(f"COLLECTOR{n} = $(COLLECTOR)\nCOLLECTOR{n}_ARGS = -p {9620 + n}" for n in range(1, 13))
    [finding] = found(check(tmp_path, central=text), "defined-but-unlisted")
    assert "11 more" in finding["message"]


@pytest.mark.parametrize(
    ("role", "knob", "rule"),
    [
        ("central", "PREEMPTION_REQUIREMENTS", "empty-preemption-requirements"),
        ("execute", "MachineMaxVacateTime", "empty-startd-policy"),
    ],
)
def test_policy_emptied_by_an_undefined_macro_is_one_finding(tmp_path, role, knob, rule):
    assert [each["rule"] for each in found(check(tmp_path, **{role: f"{knob} = $(NOWHERE)"}))] == [rule]


def test_copy_leads_with_the_central_manager(tmp_path):
    files = {
        "config.d/10-pool": "use ROLE : Execute\nMAX_STARTD_LOG = 5000\nCONDOR_HOST = cm.example.org\n",
        "config.d/10-pool 2": "MAX_STARTD_LOG = 9000\nCONDOR_HOST = old.example.org\n",
    }
    assert [each["line"] for each in found(check(tmp_path, files), "stray-copy")] == [2]


def test_backup_beside_a_root_file_is_not_read(tmp_path):
    files = {"submit/site.conf.orig": "MAX_JOBS_PER_OWNER = (\n"}
    assert rules(check(tmp_path, files, submit="")) == []


def test_packaged_folder_hides_nothing_of_the_sites(tmp_path):
    text = "LOCAL_CONFIG_DIR = {}\nSTARTD_CRON_JOBLIST = probe"
    packaged = check(tmp_path, execute=text.format("/usr/share/condor/config.d"))
    assert rules(packaged) == [("listed-but-undefined", "warning")]
    assert rules(check(tmp_path, execute=text.format("/srv/site/config.d"))) == []


def test_refusing_jobs_where_no_startd_runs_is_harmless(tmp_path):
    assert rules(check(tmp_path, central="START = FALSE", execute="")) == []
    assert rules(check(tmp_path, central="START = Cpus > 2", execute="")) == [("knob-on-wrong-role", "warning")]


def test_edited_packaged_root_file_may_serve_other_roles(tmp_path):
    assert rules(check(tmp_path, submit="RELEASE_DIR = /usr\nCLAIM_WORKLIFE = 900")) == []
    assert rules(check(tmp_path, submit="CLAIM_WORKLIFE = 900")) == [("knob-on-wrong-role", "warning")]


def test_file_whose_daemon_list_was_replaced_was_written_for_other_daemons(tmp_path):
    files = {
        "config.d/10-all": "DAEMON_LIST = MASTER SCHEDD STARTD\nCLAIM_WORKLIFE = 900\n",
        "config.d/20-role": "DAEMON_LIST = MASTER SCHEDD\n",
    }
    assert [each["severity"] for each in found(check(tmp_path, files), "knob-on-wrong-role")] == ["note"]


def test_undefined_macro_is_one_finding_for_a_file(tmp_path):
    [finding] = found(check(tmp_path, execute="START = LoadAvg < $(LIMIT)\nPREEMPT = LoadAvg > 2 * $(LIMIT)"))
    assert [place["line"] for place in finding["locations"]] == [2, 3]


@pytest.mark.parametrize(("name", "severity"), [("20-start.conf", "note"), ("start.conf", "warning")])
def test_lone_file_that_is_named_as_a_piece_may_use_unseen_macros(tmp_path, name, severity):
    document = check(tmp_path, {name: "START = LoadAvg < $(LIMIT)\n"})
    assert [each["severity"] for each in found(document, "invalid-expression")] == [severity]


def test_sites_counterpart_of_a_built_in_macro_is_no_misspelling(tmp_path):
    assert rules(check(tmp_path, {"config.d/10-slots": "NUM_CPUS = $(VM_DETECTED_CORES)\n"})) == []


def test_policy_emptied_by_a_long_removed_macro_is_noted(tmp_path):
    assert len(found(check(tmp_path, execute="START = $(UWCS_START)"), "undefined-macro")) == 1


@pytest.mark.parametrize(("ending", "hosts"), [("_original", 1), (".20210304", 1), ("_4_mar_2021", 1), (".wn2001", 2)])
def test_earlier_root_file_is_no_host(tmp_path, ending, hosts):
    text = "use ROLE : Execute\nLOCAL_CONFIG_DIR = /etc/condor/config.d\n"
    assert len(check(tmp_path, {"condor_config": text, f"condor_config{ending}": text})["hosts"]) == hosts


def test_file_among_others_may_use_their_macros(tmp_path):
    write(tmp_path, {"policy.conf": "START = LoadAvg < $(LIMIT)\n", "limits.conf": "LIMIT = 2\nNUM_CPUS = 2\n"})
    assert rules(run("check", tmp_path / "policy.conf", "--format", "json").json) == []


@pytest.mark.parametrize(("prefix", "severity"), [("", "note"), ("Node", "note"), ("Disk", "warning")])
def test_unlisted_macro_that_a_cron_job_may_print_is_a_note(tmp_path, prefix, severity):
    lines = f"""
        NodeIsHealthy = false
        STARTD_CRON_JOBLIST = health
        STARTD_CRON_health_EXECUTABLE = /opt/health
        STARTD_CRON_health_PREFIX = {prefix}
        START = MY.NodeIsHealthy =?= true
    """
    [finding] = found(check(tmp_path, execute=lines), "unadvertised-attribute")
    assert finding["severity"] == severity


@pytest.mark.parametrize(("reason", "severity"), [("Too much memory", "warning"), ("Down for maintenance", "note")])
def test_hold_of_every_job_is_a_note_if_its_reason_is_maintenance(tmp_path, reason, severity):
    document = check(tmp_path, submit=f'SYSTEM_PERIODIC_HOLD = true\nSYSTEM_PERIODIC_HOLD_REASON = "{reason}"')
    assert [each["severity"] for each in found(document, "policy-hits-every-job")] == [severity]


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("CLAIM_WORKLIFE = off", "boolean-word"),
        ("CLAIM_WORKLIFE = HOUR", "macro-without-dollar"),
        ("SYSTEM_PERIODIC_HOLD = JobUniverse != 5 || JobUniverse != 7", "policy-hits-every-job"),
    ],
)
def test_mistake_that_two_rules_see_is_one_finding(tmp_path, text, rule):
    role = "submit" if text.startswith("SYSTEM") else "execute"
    assert rules(check(tmp_path, **{role: text})) == [(rule, "warning")]
