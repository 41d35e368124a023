import json
import shutil
from xml.etree import ElementTree

import pytest
from integration_support import EXAMPLES, MISSPELT, commit, execute, program, read_yaml
from support import found, run, write

GITLAB = read_yaml(EXAMPLES / "gitlab-ci.yml")


def run_job(name, folder, status, **variables):
    execute("bash", "-eo", "pipefail", "-c", "\n".join(GITLAB[name]["script"]), cwd=folder, status=status, **variables)
    return GITLAB[name]["artifacts"]


def test_the_gitlab_recipe_fits_gitlabs_schema():
    execute(program("check-jsonschema"), "--builtin-schema", "vendor.gitlab-ci", "gitlab-ci.yml", cwd=EXAMPLES)


@pytest.mark.parametrize(("line", "status"), [(MISSPELT, 1), ("", 0)])
def test_the_gitlab_job_leaves_both_reports(tmp_path, line, status):
    reports = run_job("condor-lint", write(tmp_path, central=line), status)["reports"]
    issues = json.loads((tmp_path / reports["codequality"]).read_text())
    assert sum(issue["check_name"] == "misspelt-knob" for issue in issues) == status
    assert len(ElementTree.parse(tmp_path / reports["junit"]).findall(".//failure")) == status


def test_the_gitlab_diff_job_describes_the_change(tmp_path):
    base = commit(write(tmp_path, submit=""))
    commit(write(tmp_path, submit="JOB_DEFAULT_LEASE_DURATION = 61"))
    (page,) = run_job("condor-lint-diff", tmp_path, 0, CI_MERGE_REQUEST_DIFF_BASE_SHA=base)["paths"]
    assert "JOB_DEFAULT_LEASE_DURATION" in (tmp_path / page).read_text().replace("\\", "")
    run_job("condor-lint-diff", tmp_path, 1, CI_MERGE_REQUEST_DIFF_BASE_SHA="0" * 40)


def assert_is_a_sound_pool(folder):
    document = run("check", folder / "rendered", "--format", "json").json
    assert [host["roles"] for host in document["hosts"]] == [["submit"], ["central"], ["execute"]]
    assert (found(document), document["not_checked"]) == ([], [])


def test_the_ansible_recipe_renders_a_pool(tmp_path):
    folder = shutil.copytree(EXAMPLES / "ansible", tmp_path / "ansible")
    playbook = program("ansible-playbook")
    execute(playbook, "-i", "inventory.yml", "render.yml", cwd=folder, ANSIBLE_HOME=tmp_path / "home")
    assert_is_a_sound_pool(folder)
