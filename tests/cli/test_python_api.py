import ast
import doctest
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, run, write

import condor_lint

GAVE_UP = (
    "01/02/25 03:04:05 (1.0) (7): Reconnect FAILED: "
    "Job disconnected too long: JobLeaseDuration (2400 seconds) expired\n"
)


def test_examples_of_the_page_give_what_it_shows(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    write(tmp_path, {"ShadowLog": GAVE_UP, "site/submit/condor_config": "JOB_DEFAULT_LEASE_DURATION = 7200\n"})
    for words in ("init -q", "add .", "-c user.name=a -c user.email=a@example.org commit -qm first"):
        subprocess.run(["git", *words.split()], cwd=tmp_path / "site", check=True)
    write(tmp_path, {"site/submit/condor_config": "JOB_DEFAULT_LEASE_DURATION = 3600\n"})
    monkeypatch.chdir(tmp_path)
    page = ROOT / "docs" / "python.md"
    results = doctest.testfile(str(page), module_relative=False)
    assert results.attempted and not results.failed
    assert set(condor_lint.__all__) - set(re.findall(r"condor_lint[.\w]*\.(\w+)", page.read_text())) == set()


def test_check_returns_the_findings_that_the_command_prints(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(write(tmp_path, submit="JOB_DEFAULT_LEASE_DURATION = 2h", central="\nNEGOTIATOR_INTERVALL = 30"))
    findings = condor_lint.check(condor_lint.read_pool(tmp_path)).findings
    assert capsys.readouterr() == ("", "")
    printed = run("check", "--format", "json").json["findings"]
    assert len(printed) > 1
    assert [(each.rule, each.severity.value, Path(each.file), each.line) for each in findings] == [
        (each["rule"], each["severity"], tmp_path / each["file"], each["line"]) for each in printed
    ]


def test_check_applies_the_baseline_that_the_site_names(tmp_path):
    assert run("init", write(tmp_path, central="NEGOTIATOR_INTERVALL = 30"), "--baseline").status == 0
    pool = condor_lint.read_pool(tmp_path)
    assert condor_lint.check(pool).findings == ()
    assert [each.rule for each in condor_lint.check(pool, no_baseline=True).findings] == ["misspelt-knob"]


def test_outages_gives_the_figures_that_the_command_prints_for_a_file_without_a_role(tmp_path):
    lone = write(tmp_path, {"lease.conf": "JOB_DEFAULT_LEASE_DURATION = 7200"}) / "lease.conf"
    figures = [each.bounds.safe_seconds for each in condor_lint.outages(condor_lint.read_pool(lone)).outages]
    assert figures == [each["safe_seconds"] for each in run("outages", lone, "--format", "json").json["outages"]]
    assert figures[0] > 3600


def test_import_loads_nothing_else():
    script = "import sys, condor_lint; print(*(name for name in sys.modules if 'condor' in name or 'typer' in name))"
    loaded = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True)
    assert loaded.stdout.split() == ["condor_lint"]


def test_type_checkers_are_told_of_the_same_names():
    stub = ast.parse((ROOT / "condor_lint" / "__init__.pyi").read_text())
    stated = {node.names[0].name: node.module for node in stub.body if isinstance(node, ast.ImportFrom)}
    assert stated == {name: getattr(condor_lint, name).__module__ for name in condor_lint.__all__}


def test_unknown_source_option_is_named():
    with pytest.raises(TypeError, match="condor_verison"):
        condor_lint.read_pool(condor_verison="24.0")
