from support import found, run, write


def upgrade(folder, start, target, *options, **roles):
    write(folder, **(roles or {"submit": "", "central": "", "execute": ""}))
    return run("upgrade", folder, "--condor-version", start, "--to", target, "--format", "json", *options).json


def installs(document):
    return [(step["role"], step["title"].split()[-1][:2]) for step in document["steps"] if "install" in step["title"]]


def test_every_host_stops_at_each_major_version_and_execute_hosts_go_last(tmp_path):
    document = upgrade(tmp_path, "23.9.6", "25.14.1")
    assert installs(document) == [(role, major) for major in ("24", "25") for role in ("central", "submit", "execute")]
    assert document["steps"][-1]["phase"] == "back"
    assert {"role": "submit", "knob": "SUBMIT_PREVENT_MULTI_QUEUE", "value": "false"} in [
        change for step in document["steps"] for change in step["changes"]
    ]


def test_adjacent_major_versions_need_no_stop(tmp_path):
    assert {major for _, major in installs(upgrade(tmp_path, "10.0", "23.0"))} == {"23"}


def test_role_that_would_run_too_far_ahead_is_told_to_wait(tmp_path):
    assert "jobs may never start" in upgrade(tmp_path, "23.9.6", "25.14.1", "--only", "execute")["steps"][0]["what"]


def test_change_of_who_may_do_what_is_a_warning_with_its_own_step(tmp_path):
    document = upgrade(tmp_path, "23.9.6", "24.0", central="use SECURITY : get_htcondor_idtokens")
    assert [each["severity"] for each in found(document, "changed-template")] == ["warning"]
    assert any("locked out" in step["what"] and "changed-template" in step["what"] for step in document["steps"])
