import json
import re
import shutil

import pytest
from integration_support import BIN, EXAMPLES, MISSPELT, copy_of_project, execute, installs, program, read_yaml
from support import ROOT, write

ACTION = read_yaml(ROOT / "action.yml")
INSTALL, CHECK = ACTION["runs"]["steps"]


def run_step(step, folder, status=0, inputs=None):
    """As the runner does for `shell: bash`. The workspace is folder/site."""
    values = {**{name: each["default"] for name, each in ACTION["inputs"].items()}, **(inputs or {})}
    variables = {
        name: values[re.fullmatch(r"\$\{\{ inputs\.([\w-]+) }}", text)[1]] for name, text in step.get("env", {}).items()
    }
    variables.update(RUNNER_TEMP=folder, GITHUB_ACTION_PATH=folder / "action", GITHUB_STEP_SUMMARY=folder / "summary")
    shell = ("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c")
    return execute(*shell, step["run"], cwd=folder / "site", status=status, **variables)


@pytest.fixture
def installed(tmp_path):
    (tmp_path / "condor-lint").symlink_to(BIN.parent)
    return tmp_path


def test_actionlint_accepts_the_example_workflow_and_knows_the_inputs(tmp_path):
    workflow = re.sub(r"REPLACE-WITH-OWNER\S*", "./", (EXAMPLES / "github-workflow.yml").read_text())
    shutil.copy(ROOT / "action.yml", tmp_path)
    write(tmp_path, {".git/HEAD": "", ".github/workflows/lint.yml": workflow})
    execute(program("actionlint"), cwd=tmp_path)
    execute(program("actionlint"), EXAMPLES / "github-workflow.yml", cwd=tmp_path)
    write(tmp_path, {".github/workflows/lint.yml": workflow.replace("fail-on:", "fail-at:")})
    assert '"fail-at" is not defined' in execute(program("actionlint"), cwd=tmp_path, status=1)


def test_the_action_fits_githubs_schema():
    execute(program("check-jsonschema"), "--builtin-schema", "vendor.github-actions", "action.yml", cwd=ROOT)


def test_no_input_is_interpolated_into_a_script():
    assert "${{" not in INSTALL["run"] + CHECK["run"]


def test_findings_fail_the_step_after_every_report_is_written(installed):
    write(installed / "site", central=MISSPELT)
    log = run_step(CHECK, installed, 1, {"sarif-file": "my report.sarif"})
    place = "file=central/condor_config,line=2,col=1,endColumn=21"
    assert log.count(f"::warning title=condor-lint (misspelt-knob),{place}::") == 1
    assert "NEGOTIATOR" in (installed / "summary").read_text()
    sarif = json.loads((installed / "site/my report.sarif").read_text())
    assert "misspelt-knob" in [result["ruleId"] for result in sarif["runs"][0]["results"]]


@pytest.mark.parametrize("more", [{"fail-on": "error"}, {"arguments": "--ignore\n  misspelt-knob\n\n"}])
def test_inputs_arrive_as_they_were_typed(installed, more):
    name = "-the $HOME 'pool'; *"
    write(installed / "site" / name, central=MISSPELT)
    assert "HTCondor 23.0.3" in run_step(CHECK, installed, 0, {"path": name, "condor-version": "23.0.3", **more})


def test_a_run_that_cannot_start_ends_the_step(installed):
    (installed / "site").mkdir()
    run_step(CHECK, installed, 2)
    assert not (installed / "summary").exists()


@installs
def test_it_installs_from_its_own_checkout_and_imports_nothing_from_the_workspace(tmp_path):
    copy_of_project(tmp_path / "action")
    write(tmp_path / "site", {"venv.py": "raise SystemExit(9)", "pip.py": "raise SystemExit(9)"}, central=MISSPELT)
    run_step(INSTALL, tmp_path)
    assert "misspelt-knob" in run_step(CHECK, tmp_path, 1)
