import inspect
import subprocess
import sys

import pytest
from support import ROOT, run, write

from condor_lint.cli import check, checking, plain_check

PLAIN = [
    "",
    "submit central",
    "--pool submit central --pool=execute",
    "--format json --fail-on=error",
    "--format sarif . --format concise",
    "--select misspelt-knob,short-lease --select=invalid-value --ignore short-lease",
    "--condor-version 24.0 --condor-version=submit=23.0",
    "--output report.json --format json",
    "--baseline absent.json",
    "--select no-such-rule",
    "absent",
]
NOT_PLAIN = ["--help", "--fix", "-", "-- a", "--format", "--format=", "--format JSON", "--form json", "--output -"]


def leave_to_typer(monkeypatch):
    monkeypatch.setattr(plain_check, "plain_check", lambda arguments: None)


@pytest.mark.parametrize("arguments", PLAIN)
def test_result_is_the_same_with_and_without_typer(arguments, tmp_path, monkeypatch):
    write(tmp_path, submit="JOB_DEFAULT_LEASE_DURATION = 900", central="NEGOTIATOR_INTERVALL = 30", execute="")
    monkeypatch.chdir(tmp_path)
    assert plain_check.plain_check(arguments.split())
    without = run("check", *arguments.split())
    leave_to_typer(monkeypatch)
    assert without == run("check", *arguments.split())


@pytest.mark.parametrize("arguments", PLAIN)
def test_both_ways_make_the_same_call(arguments, monkeypatch):
    calls = []

    def record(*positional, **named):
        call = inspect.signature(checking.run_check).bind(*positional, **named)
        call.apply_defaults()
        calls.append({name: tuple(each) if isinstance(each, list) else each for name, each in call.arguments.items()})
        return 0

    monkeypatch.setattr(check, "run_check", record)
    monkeypatch.setattr(plain_check, "run_check", record)
    run("check", *arguments.split())
    leave_to_typer(monkeypatch)
    run("check", *arguments.split())
    without, with_typer = calls
    assert without == with_typer


@pytest.mark.parametrize("arguments", NOT_PLAIN)
def test_anything_else_is_left_to_typer(arguments):
    assert plain_check.plain_check(arguments.split()) is None


def test_plain_check_loads_no_slow_library():
    script = "import sys\nfrom condor_lint.cli.main import main\ntry: main()\nfinally: print(*sys.modules)"
    command = [sys.executable, "-c", script, "check", "examples/three-roles"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert "3 hosts checked" in result.stdout
    assert {"typer", "rich", "jsonschema", "subprocess", "htcondor2"}.isdisjoint(result.stdout.split())
