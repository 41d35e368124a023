import subprocess
import sys

import pytest
import typer
from support import ROOT, run, write

from condor_lint.cli.app import COMMANDS, application
from condor_lint.report.formats import table


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_that_parse_and_no_python_types(command):
    text = run(command, "--help").out
    assert "list[" not in text and "<str>" not in text
    examples = [line.split()[2:] for line in text.splitlines() if line.startswith(f"    condor-lint {command}")]
    assert examples
    for words in examples:
        typer.main.get_command(application()).commands[command].make_context(command, words)


def test_help_groups_the_source_options_and_lists_choices():
    own, source = " ".join(run("advise", "--help").out.split()).split("Where the pool comes from:")
    assert "--collector" in source and "--collector" not in own
    assert "schedd-hang" in own and "vanilla, docker" in own and "text, json" in own


def test_format_that_a_command_lacks_is_refused_with_those_it_has():
    result = run("outages", "--format", "sarif")
    assert result.status == 2
    assert ", ".join(table.formats_of("outages")) in result.err


@pytest.mark.parametrize(
    "words", ["outages {}", "show {} UPDATE_INTERVAL", "show UPDATE_INTERVAL {}", "advise {} --survive 1d"]
)
@pytest.mark.parametrize("path", ["site", "./site", "site/"])
def test_pool_can_be_given_as_a_path(words, path, tmp_path, monkeypatch):
    write(tmp_path / "site", submit="JOB_DEFAULT_LEASE_DURATION = 7200")
    write(tmp_path / "other", execute="UPDATE_INTERVAL = 5")
    monkeypatch.chdir(tmp_path)
    result = run(*words.format(path).split())
    assert result.status == 0
    assert result == run(*words.format(f"--pool {path}").split()) != run(*words.format("").split())


def test_word_that_is_both_a_knob_and_a_folder_is_the_knob(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"execute/condor_config": "EXECUTE = /scratch\nUPDATE_INTERVAL = 5\n"}))
    assert [each["value"] for each in run("show", "execute", "--format", "json").json["values"]] == ["/scratch"]


def test_missing_path_is_not_taken_for_a_knob(tmp_path):
    result = run("show", tmp_path / "absent", "UPDATE_INTERVAL")
    assert result.status == 2 and "no such file" in result.err


def test_flag_does_not_hide_the_findings(tmp_path):
    """With typer 0.12 and a later click, this printed the version and exited 0."""
    result = run("check", write(tmp_path, central="NEGOTIATOR_INTERVALL = 30"), "--no-baseline")
    assert result.status == 1 and "misspelt-knob" in result.out


def test_check_loads_no_other_command_and_no_slow_library():
    script = "import sys\nfrom condor_lint.cli.main import main\ntry: main()\nfinally: print(*sys.modules)"
    command = [sys.executable, "-c", script, "check", "examples/three-roles"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert "3 hosts checked" in result.stdout
    assert {"rich.console", "jsonschema", "htcondor2", "condor_lint.cli.advise"}.isdisjoint(result.stdout.split())
