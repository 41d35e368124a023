import os
import subprocess

import pytest
from support import check, found, run, write

from condor_lint.sources.extract.ansible import hosts

TASK = "- template: {src: pool.j2, dest: /etc/condor/config.d/10-pool}\n"
TEMPLATE = "roles/condor/templates/pool.j2"
SITE = {
    "hosts": "[submit]\nap1\n",
    "site.yml": "- hosts: all\n  roles: [condor]\n",
    "roles/condor/tasks/main.yml": TASK,
    "roles/condor/defaults/main.yml": "lease: 2400\n",
    TEMPLATE: "use ROLE : Submit\nJOB_DEFAULT_LEASE_DURATION = {{ lease }}\n",
}


def places(folder, files):
    findings = found(check(folder, files))
    return [(each["rule"], os.path.basename(each["file"]), each["line"], each["column"]) for each in findings]


def leases(folder, files):
    shown = run("show", "--pool", write(folder, files), "JOB_DEFAULT_LEASE_DURATION", "--format", "json").json
    return {each["host"]: each["value"] for each in shown["values"]}


def test_a_bad_value_also_points_at_its_variable(tmp_path):
    result = run("check", write(tmp_path, {**SITE, "group_vars/submit.yml": "other: 1\nlease: 0\n"}))
    assert result.status == 1
    assert "pool.j2:2" in result.out
    assert "group_vars/submit.yml:2" in result.out


def test_diff_sees_a_changed_variable(repo):
    repo({**SITE, "host_vars/ap1.yml": "lease: 5000"})
    for command in ("init -q", "add .", "-c user.name=t -c user.email=t@example.org commit -qm first"):
        subprocess.run(["git", *command.split()], check=True)
    repo({"host_vars/ap1.yml": "lease: 6001"})
    out = run("diff", "HEAD").out
    assert all(word in out for word in ("JOB_DEFAULT_LEASE_DURATION", "5000", "6001"))


def test_a_role_with_no_play_is_checked_at_its_defaults(tmp_path):
    assert leases(tmp_path, {name: text for name, text in SITE.items() if "/" in name}) == {"condor": "2400"}


def test_without_an_inventory_each_group_of_the_plays_is_a_host(tmp_path):
    files = {**SITE, "hosts": "", "site.yml": "- hosts: aps\n  roles: [condor]\n", "group_vars/aps": "lease: 5000\n"}
    assert leases(tmp_path, files) == {"aps": "5000"}


def test_the_settings_file_supplies_variables_and_inventories(tmp_path):
    settings = '[templates]\ninventories = ["lists/ours"]\nvariables = { ansible_memtotal_mb = 3000 }\n'
    own = {"condor-lint.toml": settings, "lists/ours": "ap2\n", "group_vars/all": "lease: '{{ ansible_memtotal_mb }}'"}
    assert leases(tmp_path, {**SITE, **own}) == {"ap2": "3000"}


@pytest.mark.parametrize(
    "files",
    [
        {"group_vars/all.yml": "lease: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  3132\n"},
        {"group_vars/all.yml": "lease: '{{ ansible_facts.uptime }}'\n"},
        {"group_vars/all.yml": "lease: \"{{ lookup('env', 'LEASE') }}\"\n"},
        {"group_vars/all.yml": "lease: '{{ lease }}'\n"},
        {"group_vars/all.yml": "lease: '{{ secret | default(5) }}'\n", "group_vars/submit": "$ANSIBLE_VAULT;1.1\n"},
        {"roles/condor/tasks/main.yml": "- set_fact: lease=5\n  when: ansible_os_family == 'Debian'\n" + TASK},
        {
            "roles/condor/tasks/main.yml": "- include_vars: '{{ ansible_os_family }}.yml'\n" + TASK,
            "roles/condor/vars/Debian.yml": "lease: 5\n",
        },
    ],
)
def test_what_only_a_run_can_tell_is_unknown(tmp_path, files):
    assert leases(tmp_path, {**SITE, **files}) == {"ap1": None}
    assert places(tmp_path, {}) == []


@pytest.mark.parametrize(
    ("name", "text", "line", "column"),
    [
        (TEMPLATE, "use ROLE : Submit\n{% if lease < 0 %}\nKNOB = 1\n{% endif %}\n", 3, 1),
        ("roles/condor/templates/unused.conf.j2", "CONDOR_HOST = {{ cm }}\nKNOB = 1\n", 2, 1),
        ("group_vars/all.yml", "lease: 2400\ncondor_extra: |\n  CONDOR_HOST = cm\n  KNOB = 1\n", 4, 3),
        ("group_vars/all.yml", "condor_knobs:\n  CONDOR_HOST: cm\n  UID_DOMAIN: a\n  KNOB: 1\n", 4, 3),
        (
            "roles/condor/tasks/main.yml",
            TASK + "- lineinfile:\n    path: /etc/condor/config.d/a\n    line: KNOB = 1\n  when: false\n",
            4,
            11,
        ),
    ],
)
def test_text_that_no_host_gets_is_still_checked(tmp_path, name, text, line, column):
    files = {**SITE, name: text.replace("KNOB", "MAX_JOBS_RUNING")}
    assert places(tmp_path, files) == [("misspelt-knob", os.path.basename(name), line, column)]


def test_statements_held_in_a_variable_are_reported_and_fixed_there(tmp_path):
    variables = "extra: |\n  CONDOR_HOST = cm\n  MAX_JOBS_RUNING = {{ lease }}\n"
    files = {**SITE, TEMPLATE: "use ROLE : Submit\n{{ extra }}\n", "group_vars/all.yml": variables}
    assert places(tmp_path, files) == [("misspelt-knob", "all.yml", 3, 3)]
    run("check", tmp_path, "--fix", "--unsafe-fixes")
    assert (tmp_path / "group_vars/all.yml").read_text() == variables.replace("RUNING", "RUNNING")


def test_the_key_value_form_keeps_its_columns(tmp_path):
    task = '- lineinfile: dest=/etc/condor/config.d/a line="MAX_JOBS_RUNING = 1"\n'
    files = {**SITE, "roles/condor/tasks/main.yml": TASK + task}
    assert places(tmp_path, files) == [("misspelt-knob", "main.yml", 2, task.index("MAX") + 1)]


def test_equal_hosts_are_worked_out_once(tmp_path, monkeypatch):
    runs, original = [], hosts.HostRun
    monkeypatch.setattr(hosts, "HostRun", lambda *arguments: runs.append(1) or original(*arguments))
    shown = leases(tmp_path, {**SITE, "hosts": "ap[1:5] ansible_user=a\nap6 ansible_user=b\nap7 lease=5000\n"})
    assert (len(runs), shown["ap6"], shown["ap7"]) == (2, "2400", "5000")


def test_an_inventory_script_is_not_run(tmp_path):
    write(tmp_path, {**SITE, "hosts": f"#!/bin/sh\ntouch {tmp_path}/ran\n"})
    (tmp_path / "hosts").chmod(0o755)
    assert leases(tmp_path, {}) == {"all": "2400"}
    assert not (tmp_path / "ran").exists()


def test_a_template_outside_the_repository_is_not_read(tmp_path):
    write(tmp_path, {"secret.j2": "MAX_JOBS_RUNING = 1\n"})
    task = f"- template: {{src: {tmp_path}/secret.j2, dest: /etc/condor/config.d/20}}\n"
    document = check(tmp_path / "repo", {**SITE, "roles/condor/tasks/main.yml": TASK + task})
    assert found(document) == []
    assert "config.d/20" in str(document["not_checked"])


def test_tasks_that_include_themselves_are_named_as_not_checked(tmp_path):
    document = check(tmp_path, {**SITE, "roles/condor/tasks/main.yml": TASK + "- include_tasks: main.yml\n"})
    assert "not-checked" in [each["state"] for each in document["files"]]


def test_a_default_that_a_role_leaves_empty_is_for_its_user_to_set(tmp_path):
    files = {
        "roles/condor/tasks/main.yml": TASK,
        "roles/condor/defaults/main.yml": "kind:\nlimit: ''\n",
        TEMPLATE: "{{ ansible_managed }}\nuse ROLE : {{ kind }}\nSTART = Cpus > {{ limit }}\n",
    }
    assert places(tmp_path, files) == []


def test_what_a_shell_task_writes_is_read(tmp_path):
    task = "- shell: echo 'JOB_DEFAULT_LEASE_DURATION = {{ lease + 1 }}' >> /etc/condor/config.d/10-pool\n"
    assert leases(tmp_path, {**SITE, "roles/condor/tasks/main.yml": TASK + task}) == {"ap1": "2401"}


def test_a_file_of_macros_is_there_to_be_included(tmp_path):
    task = "- copy: {content: 'OUR_LEASE = 3000', dest: /etc/condor/ours}\n"
    template = "use ROLE : Submit\ninclude : /etc/condor/ours\nJOB_DEFAULT_LEASE_DURATION = $(OUR_LEASE)\n"
    assert leases(tmp_path, {**SITE, "roles/condor/tasks/main.yml": TASK + task, TEMPLATE: template}) == {"ap1": "3000"}
