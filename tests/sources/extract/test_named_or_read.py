"""A file that holds settings is read or named, and one that holds none is left alone."""

import pytest
from rendering_support import faults, states
from support import check, run, write

POOL = {"condor_config.local": "use ROLE : Execute\n"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Vagrantfile", 'c.vm.provision "shell", inline: "echo POLLING_INTERVL = 5 >> /etc/condor/config.d/10"\n'),
        ("start.py", 'import os\nos.environ["_CONDOR_POLLING_INTERVL"] = "5"\n'),
    ],
)
def test_a_file_whose_only_knob_is_misspelt_is_named(tmp_path, name, text):
    assert states(check(tmp_path, {**POOL, name: text}))[name] == "not-checked"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("run", '#!/bin/sh\nCONDOR_VERSION=9\nCONDOR_GID=5\nCONDOR_CONFIG="/opt/$CONDOR_VERSION/etc/condor_config"\n'),
        ("slurm/devices.conf", "/dev/null\n/dev/sd*\n"),
        ("job.sub", 'NUM_CPUS = 2\nRANK = Memory\n# environment = "_CONDOR_MEMORY=4"\nenvironment = "A=1"\nqueue\n'),
        ("flow.dag.condor.sub", "environment = _CONDOR_MAX_DAGMAN_LOG=0\nqueue\n"),
        ("NOTES.txt", "To reach condor, set:\nCONDOR_HOST = cm\nSCHEDD_HOST = ap\n"),
    ],
)
def test_a_file_without_settings_of_the_site_is_not_named(tmp_path, name, text):
    assert list(states(check(tmp_path, {**POOL, name: text}))) == ["condor_config.local"]


def test_many_unrelated_links_share_a_line(tmp_path):
    write(tmp_path / "site", POOL)
    for name in ("lib1", "lib2", "lib3", "lib4", "lib5", "50-pool.conf"):
        (tmp_path / "site" / name).symlink_to(tmp_path)
    assert run("check", tmp_path / "site", "--format", "concise").out.count("leads out of the tree") == 2


def test_a_script_that_never_names_htcondor_is_read(tmp_path):
    script = '#!/bin/sh\nfor n in 1; do\necho "NUM_CPUS = $N" >> "$F"\necho "START = (1" >> "$F"\ndone\n'
    assert faults(check(tmp_path, {**POOL, "size.sh": script})) == [("invalid-expression", "size.sh:4")]


def test_a_mapping_of_knobs_is_read_wherever_it_lies(tmp_path):
    table = "other: 1\nhtcondor_worker:\n  CONDOR_HOST: cm\n  UID_DOMAIN: x\n  POLLING_INTERVL: 5\n"
    document = check(tmp_path, {"site/base.yml": table})
    assert faults(document) == [("misspelt-knob", "base.yml:5")]
    assert len(document["hosts"]) == 1


def test_a_lone_compute_entrypoint_is_not_given_every_role(tmp_path):
    document = check(tmp_path, {"htcondor-ce/config/10-a.conf": "CONDOR_VIEW_HOST = view.example.org\n"})
    assert [host["roles"] for host in document["hosts"]] == [[]]


def test_a_knob_from_a_loop_over_hiera_points_at_its_key(tmp_path):
    files = {
        "htcondor/manifests/init.pp": "class htcondor (Hash $knobs = {}) {\n"
        "  file { '/etc/condor/config.d/10': content => template('htcondor/a.erb') }\n}\n",
        "htcondor/templates/a.erb": "<% @knobs.sort.each do |k, v| -%>\n<%= k %> = <%= v %>\n<% end -%>\n",
        "htcondor/data/common.yaml": "htcondor::knobs:\n  UID_DOMAIN: x\n  POLLING_INTERVL: 5\n",
    }
    assert faults(check(tmp_path, files)) == [("misspelt-knob", "a.erb:2", "common.yaml:3")]


@pytest.mark.parametrize(
    ("command", "state"),
    [
        ('condor_config_val -set "SHADOW_WORKLIFE = 5"', "partly-checked"),
        ('python3 - <<EOF\nopen("/etc/condor/config.d/9", "w").write("MAX_JOBS_RUNING = 4")\nEOF', "partly-checked"),
        ("condor_config_val SHADOW_WORKLIFE", "checked"),
        ("condor_submit <<EOF\nexecutable = a\nqueue\nEOF", "checked"),
    ],
)
def test_a_script_that_gives_settings_to_a_program_is_partly_checked(tmp_path, command, state):
    script = f'#!/bin/sh\necho "NUM_CPUS = 1" > /etc/condor/config.d/10\n{command}\n'
    assert states(check(tmp_path, {"a.sh": script})) == {"a.sh": state}


def test_a_comment_above_a_knob_in_yaml_silences_no_later_line(tmp_path):
    files = {
        "hosts": "wn1\n",
        "site.yml": "- hosts: all\n  tasks:\n  - template: {src: a.j2, dest: /etc/condor/config.d/10}\n",
        "a.j2": "{% for k, v in knobs.items() %}\n{{ k }} = {{ v }}\n{% endfor %}\n{{ more }}\n",
        "group_vars/all.yml": "knobs:\n  # condor-lint: ignore misspelt-knob: ours\n  POLLING_INTERVL: 5\n"
        "more: |\n  UPDATE_INTERVL = 5\n",
    }
    assert faults(check(tmp_path, files)) == [("misspelt-knob", "all.yml:5")]


def test_a_program_that_writes_one_knob_to_the_users_file_is_named(tmp_path):
    text = "path = os.path.join(home, '.condor', 'user_config')\nopen(path, 'w').write('CONDOR_HOST = cm')\n"
    assert states(check(tmp_path, {**POOL, "login.py": text}))["login.py"] == "not-checked"


@pytest.mark.parametrize(
    "text",
    [
        """run('grep -q "use role:execute" /etc/condor/config.d/10')\n""",
        "HTCONDOR_VERSION = 24\nprint('/etc/condor/config.d')\n",
    ],
)
def test_what_a_program_looks_for_or_names_for_itself_is_no_setting(tmp_path, text):
    assert "probe.py" not in states(check(tmp_path, {**POOL, "probe.py": text}))


def test_a_broken_link_is_named_only_near_configuration(tmp_path):
    write(tmp_path, POOL)
    for name in ("gpu", "web/static/fonts", "web/10-site.conf", "web/condor/pool"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).symlink_to("gone")
    assert set(states(check(tmp_path, {}))) == {*POOL, "gpu", "10-site.conf", "pool"}


def test_a_chart_without_templates_has_no_folder_to_name(tmp_path):
    chart = {"app/Chart.yaml": "name: app\n", "app/values.yaml": "image: htcondor/mini\n"}
    assert check(tmp_path, {**POOL, **chart})["not_checked"] == check(tmp_path / "alone", POOL)["not_checked"]


@pytest.mark.parametrize("name", ["site.yml.save", "site.yml.1", "playbook.j2"])
def test_a_playbook_under_another_name_is_no_configuration(tmp_path, name):
    text = """\
- name: Start HTCondor
  hosts: all
  tasks:
    - name: Run it
      docker_container:
        env:
          CONDOR_HOST: "{{ manager }}"
          NETWORK_INTERFACE: "{{ address }}"
"""
    document = check(tmp_path, {**POOL, name: text})
    assert (faults(document), states(document)[name]) == ([], "not-checked")


SETTINGS = (
    "CONDOR_HOST = cm\nDAEMON_LIST = MASTER, STARTD\nUID_DOMAIN = x\nNUM_CPUS = 4\nMEMORY = 9\nSTART = true\n" * 2
)


@pytest.mark.parametrize("suffix", [".save.1", ".bak2", ".2024-01-31", "_old", ".example", ".rej", " (copy)", ".BAK"])
def test_a_copy_of_a_file_of_another_format_is_no_configuration(tmp_path, suffix):
    document = check(tmp_path, {**POOL, f"site.py{suffix}": "CONDOR_HOST = 'cm'\nMAX_JOBS_RUNNING = 'all'\n"})
    assert (faults(document), states(document)[f"site.py{suffix}"]) == ([], "not-checked")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("map", "kind: ConfigMap\ndata:\n  10-pool.conf: |\n" + SETTINGS),
        ("vars", 'CONDOR_HOST: "cm"\nUID_DOMAIN: "{{ domain }}"\nNUM_CPUS: "4"\n'),
        ("settings", f"import os\n{SETTINGS}"),
        ("guide", f"```\n{SETTINGS}```\n"),
        ("image", f"FROM debian\nCOPY <<EOF /etc/condor/config.d/10\n{SETTINGS}EOF\n"),
        ("session", f"[root@cm ~]# cat /etc/condor/config.d/10\n{SETTINGS}"),
        ("start", f"{SETTINGS}condor_master -f\n"),
        ("monday.txt", f"What I changed\n{SETTINGS}"),
        ("condor-config-notes", f"What I changed\n{SETTINGS}"),
    ],
)
def test_a_file_that_quotes_settings_is_named_and_not_read(tmp_path, name, text):
    document = check(tmp_path, {**POOL, name: text})
    assert (faults(document), states(document)[name]) == ([], "not-checked")


@pytest.mark.parametrize("name", ["worker.conf", "condor_config.txt", "config.d/pool"])
def test_a_line_pasted_into_configuration_stays_an_error(tmp_path, name):
    assert check(tmp_path, {name: f"{SETTINGS}```\n"})["findings"][0]["severity"] == "error"


def test_a_template_without_a_suffix_is_not_its_own_output(tmp_path):
    assert faults(check(tmp_path, {"site/worker": "CONDOR_HOST = {{ cm }}\nUID_DOMAIN = x\nSTART = (1\n"})) == [
        ("invalid-expression", "worker:3")
    ]


def test_a_copy_of_variables_with_tags_is_no_template_of_configuration(tmp_path):
    text = '---\nCONDOR_HOST: "{{ cm }}"\nUID_DOMAIN: x\n'
    assert faults(check(tmp_path, {**POOL, "condor.config.yml.bak": text})) == []


def test_a_copy_of_a_script_in_a_folder_that_htcondor_reads_stays_an_error(tmp_path):
    files = {"config.d/10-pool.conf": SETTINGS, "config.d/setup.sh.bak": "condor_master -f\n"}
    assert [place for _, place in faults(check(tmp_path, files))][:1] == ["setup.sh.bak:1"]


@pytest.mark.parametrize("name", ["pilot.sub", "pilot.submit"])
def test_a_submit_file_that_sets_knobs_for_its_job_is_named(tmp_path, name):
    text = 'executable = pilot\nenvironment = "A=1 \\\n  _CONDOR_NUM_CPUS=4"\nqueue\n'
    assert states(check(tmp_path, {**POOL, name: text}))[name] == "not-checked"


def test_a_missing_role_is_named_though_its_hosts_get_no_other_file(tmp_path):
    document = check(tmp_path, {**POOL, "deploy/site.yml": "- hosts: all\n  roles: [ntp, acme.htcondor]\n"})
    assert states(document)["site.yml"] == "not-checked"
    assert any("line 2 needs the role acme.htcondor" in each["why"] for each in document["not_checked"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("user.sh", '#!/bin/sh\n[ "$A" ] && su ann -c "echo export _CONDOR_TOOL_DEBGU=D_ALL >> ~/.bashrc"\n'),
        ("all.sh", "cat > /etc/profile.d/pool.sh <<'EOF'\nexport _CONDOR_TOOL_DEBGU=$LEVEL\nEOF\n"),
        ("Dockerfile", "FROM debian\nRUN echo 'export _CONDOR_TOOL_DEBGU=D_ALL' >> /etc/profile\n"),
    ],
)
def test_exports_written_into_a_shell_profile_are_read(tmp_path, name, text):
    assert faults(check(tmp_path, {name: text})) == [("misspelt-knob", f"{name}:2")]
