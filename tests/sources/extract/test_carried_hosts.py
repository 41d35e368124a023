"""What a carrier puts on a host is read in HTCondor's order, and whatever is not read is named."""

import subprocess

import pytest
from support import run

from condor_lint.sources.request import Request, read_pool

EXECUTE = "use ROLE : Execute"
FOLDER = "/etc/condor/config.d"


def image(*lines):
    return "\n".join(("FROM almalinux:9", *lines))


def value(name):
    [host] = read_pool(Request()).seen
    return host.master.value(name).text


def check(*options):
    return run("check", "--format", "json", *options).json


def findings():
    return [(each["rule"], each["file"], each["line"]) for each in check()["findings"]]


def states():
    return {each["file"]: each["state"] for each in check()["files"]}


def commit():
    for words in (
        ["init", "-q"],
        ["add", "-A"],
        ["-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-qmx"],
    ):
        subprocess.run(["git", *words], check=True)


def test_files_are_read_in_the_order_of_their_destinations(repo):
    copies = ("COPY a /etc/condor/condor_config.local", f"COPY b {FOLDER}/20", f"COPY c {FOLDER}/10")
    repo({"Dockerfile": image(*copies, 'ENV _CONDOR_STARTD_ATTRS="\\$(STARTD_ATTRS) env"')})
    repo({name: f"STARTD_ATTRS = $(STARTD_ATTRS) {name}" for name in "abc"})
    assert value("STARTD_ATTRS").split() == ["c", "b", "a", "env"]


def test_an_include_leads_to_another_placed_file(repo):
    repo({"Dockerfile": image(f"COPY a.conf {FOLDER}/", "COPY b.conf /etc/condor/site/claims")})
    repo({"a.conf": f"{EXECUTE}\ninclude : /etc/condor/site/claims", "b.conf": "CLAIM_WORKLIFE = 1234"})
    assert (value("CLAIM_WORKLIFE"), findings()) == ("1234", [])


def test_an_include_of_what_the_repository_lacks_is_no_error(repo):
    repo({"Dockerfile": image(f"COPY a.conf {FOLDER}/"), "a.conf": f"{EXECUTE}\ninclude : /etc/condor/secret"})
    assert findings() == []
    assert "/etc/condor/secret" in [each["what"] for each in check()["not_checked"]]


def test_a_placed_root_file_decides_what_is_read(repo):
    repo({"Dockerfile": image("COPY root /etc/condor/condor_config", "COPY a.conf /srv/pool/")})
    repo({"root": f"{EXECUTE}\nLOCAL_CONFIG_DIR = /srv/pool", "a.conf": "CLAIM_WORKLIFE = 1234"})
    assert value("CLAIM_WORKLIFE") == "1234"


@pytest.mark.parametrize(("sign", "expected"), [(">", None), (">>", "7")])
def test_a_write_replaces_or_extends_its_file(repo, sign, expected):
    repo({"Dockerfile": image(f"COPY a.conf {FOLDER}/", f"RUN echo '{EXECUTE}' {sign} {FOLDER}/a.conf")})
    repo({"a.conf": "NUM_CPUS = 7\nMEMORY = 7"})
    hosts = {host.name: host for host in read_pool(Request()).seen if host.roles}
    assert [host.master.value("MEMORY").text for host in hosts.values()] == [expected]


def test_a_file_that_is_put_where_nothing_reads_is_reported_and_still_checked(repo):
    repo({"Dockerfile": image("COPY a.conf /etc/condor/conf.d/"), "a.conf": f"{EXECUTE}\nCLAIM_WORKLIEF = 1"})
    assert findings() == [("unread-file", "Dockerfile", 2), ("misspelt-knob", "a.conf", 2)]


def test_a_file_that_a_script_may_move_is_not_reported(repo):
    repo({"Dockerfile": image("COPY a.conf /etc/condor/roles/"), "a.conf": EXECUTE})
    repo({"start.py": "shutil.copy('/etc/condor/roles/' + role, target)"})
    assert findings() == []


def test_another_programs_template_is_not_read_as_configuration(repo):
    manifest = "class site { file { '/etc/gratia/htcondor-ce/Probe': content => template('site/Probe') } }"
    repo({"site/manifests/init.pp": manifest, "site/templates/Probe": '<Probe\n  CollectorHost="<%= @a %>"\n/>'})
    repo({"ep.conf": EXECUTE})
    assert findings() == []


def test_a_template_that_many_hosts_render_gives_one_finding(repo):
    task = f"  - template: {{src: site.j2, dest: {FOLDER}/50-site}}"
    repo({"site.yml": f"- hosts: all\n  tasks:\n{task}", "ansible.cfg": "[defaults]\ninventory = hosts"})
    repo({"hosts": "wn1\nwn2\nwn3", "group_vars/all.yml": "---\ninterval: often"})
    lines = (EXECUTE, "STARTD_NAME = {{ inventory_hostname }}", "UPDATE_INTERVAL = {{ interval }}")
    repo({"templates/site.j2": "\n".join(lines)})
    [finding] = check()["findings"]
    assert finding["hosts"] == ["wn1", "wn2", "wn3"]
    places = [(each["file"], each["line"]) for each in finding["locations"]]
    assert places == [("templates/site.j2", 3), ("group_vars/all.yml", 2)]
    repo({"group_vars/all.yml": "# condor-lint: ignore invalid-value: replaced at deployment\ninterval: often"})
    assert findings() == []


def test_a_comment_of_the_carrier_silences_the_line_below(repo):
    comment = "# condor-lint: ignore misspelt-knob: read by our wrapper"
    repo({"Dockerfile": image(comment, "ENV _CONDOR_CLAIM_WORKLIEF=1", "ENV _CONDOR_UPDATE_INTERVALL=1")})
    assert findings() == [("misspelt-knob", "Dockerfile", 4)]


def test_every_file_has_a_state(repo):
    repo({"ep.conf": EXECUTE, "templates/site.conf.j2": "# {{ who }}\nCONDOR_HOST = {{ cm }}", "app.py": "print(1)"})
    repo({"make.py": "open('/etc/condor/config.d/9', 'w').write('CLAIM_WORKLIFE = 5')"})
    assert states() == {"ep.conf": "checked", "make.py": "not-checked", "templates/site.conf.j2": "partly-checked"}
    assert "3 files (1 checked, 1 partly checked, 1 not checked)" in run("check").out.splitlines()[-1]


def test_a_program_that_only_reads_settings_is_not_named(repo):
    repo({"ep.conf": EXECUTE, "ask.py": "import htcondor\nprint(htcondor.param['CLAIM_WORKLIFE'])"})
    assert states() == {"ep.conf": "checked"}


def test_diff_names_a_changed_file_that_it_could_not_read(repo):
    repo({"ep.conf": EXECUTE, **dict.fromkeys(("a.py", "b.py"), "env['_CONDOR_CLAIM_WORKLIFE'] = '5'")})
    commit()
    repo({"a.py": "env['_CONDOR_CLAIM_WORKLIFE'] = '6'"})
    assert "1 changed file could not be read, so the change may do more: a.py." in run("diff", "HEAD").out


@pytest.mark.parametrize("line", ["LOCAL_CONFIG_DIR = common", "include : common/10.conf"])
def test_a_submodule_that_is_not_checked_out_is_not_checked(repo, line):
    top = repo({"condor_config": f"{EXECUTE}\n{line}", ".gitmodules": '[submodule "common"]\n\tpath = common'})
    (top / "common").mkdir()
    assert findings() == []
    assert any("submodule" in each["why"] for each in check()["not_checked"])


@pytest.mark.parametrize("content", [b"export CLAIM_WORKLIFE=240\n", b"\0GITCRYPT\0\x93\x01"])
def test_a_skipped_file_in_a_hosts_folder_is_not_checked(repo, content):
    repo({"execute/20.conf": EXECUTE, "execute/30-claims.conf": content})
    assert states()["execute/30-claims.conf"] == "not-checked"


def test_the_layout_is_explained_only_on_request(repo):
    repo({"Dockerfile": image(f"COPY a.conf {FOLDER}/"), "a.conf": EXECUTE, "common/10.conf": "UID_DOMAIN = a"})
    repo({"submit/20.conf": "use ROLE : Submit"})
    assert "layout" not in check()
    reasons = {(each["path"], each["because"]) for each in check("--explain-layout")["layout"]}
    assert ("a.conf", f"Dockerfile:2 puts it at {FOLDER}/a.conf") in reasons
    assert {"common/10.conf", "submit"} <= {path for path, _ in reasons}
    assert "is read by submit, because" in run("check", "--explain-layout").out


def test_stock_defaults_alone_print_no_note(repo):
    repo({"ap.conf": "use ROLE : Submit\nSOFT_UID_DOMAIN = True", "ep.conf": EXECUTE})
    assert findings() == []
    assert len(check("--select", "hang-kill-outlasts-lease")["findings"]) == 1


def test_a_local_file_goes_with_each_role_file_of_the_folder_beside_it(repo):
    repo({"condor.d/collector": "DAEMON_LIST = MASTER, COLLECTOR", "condor.d/worker": "DAEMON_LIST = MASTER, STARTD"})
    repo({"condor_config.local": "UID_DOMAIN = example.org"})
    assert [host.master.value("UID_DOMAIN").text for host in read_pool(Request()).seen] == ["example.org"] * 2


@pytest.mark.parametrize(("other", "pools"), [("far.example.org", 2), ("cm.example.org", 1), ("192.0.2.1", 1)])
def test_hosts_that_agree_on_an_unrelated_manager_are_another_pool(repo, other, pools):
    repo({"cm/condor_config": "use ROLE : CentralManager\nCONDOR_HOST = cm"})
    repo({f"{name}/condor_config": f"{EXECUTE}\nCONDOR_HOST = {other}" for name in "ab"})
    assert len(list(read_pool(Request()).groups())) == pools


def test_templates_side_by_side_are_not_merged_or_taken_for_whole_hosts(repo):
    secure = "SEC_DEFAULT_AUTHENTICATION = REQUIRED\nSEC_DEFAULT_AUTHENTICATION_METHODS = PASSWORD"
    repo({"templates/10-cm.j2": f"use ROLE : CentralManager\n{secure}\nSTART = False\nCONDOR_HOST = {{{{ cm }}}}"})
    repo({"templates/20-ep.j2": f"{EXECUTE}\nSTART = $(SITE_START)\nCONDOR_HOST = {{{{ cm }}}}"})
    repo({"templates/30-more.j2": f"{secure}\nSITE_START = {{{{ start }}}}"})
    assert findings() == []


def test_a_misspelt_knob_is_found_in_a_branch_that_no_host_takes(repo):
    repo({"ep.conf": f"{EXECUTE}\nif defined GPUS\nCLAIM_WORKLIEF = 1\nendif"})
    assert findings() == [("misspelt-knob", "ep.conf", 3)]


def test_a_backup_that_is_copied_with_its_folder_is_reported(repo):
    repo({"Dockerfile": image(f"COPY conf/ {FOLDER}/")})
    repo({"conf/50.conf": f"{EXECUTE}\nCLAIM_WORKLIFE = 1800", "conf/50.conf.orig": "CLAIM_WORKLIFE = 3600"})
    assert findings() == [("stray-copy", "conf/50.conf.orig", 1)]
