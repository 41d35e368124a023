import os
import stat
import subprocess
import sys
from unittest import mock

import pytest
from support import ROOT, run, write

from condor_lint.checks.rule_book import rule, rule_ids

BROKEN = b"# caf\xe9\r\nuse ROLE : CentralManager\r\nNEGOTIATOR_INTERVAL = 30 # seconds\r\nRACK = 7"
MENDED = b"# caf\xe9\r\nuse ROLE : CentralManager\r\n# seconds\r\nNEGOTIATOR_INTERVAL = 30\r\nRACK = 7"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_fix_keeps_every_other_byte_and_the_mode(tmp_path):
    file = write(tmp_path, {"condor_config": BROKEN}) / "condor_config"
    file.chmod(0o640)
    assert run("check", tmp_path, "--fix").status == 0
    assert contents(tmp_path) == {file: MENDED}
    assert stat.S_IMODE(file.stat().st_mode) == 0o640


def test_diff_writes_nothing_and_is_the_patch_that_fix_applies(tmp_path):
    file = write(tmp_path, {"my pool/condor_config": BROKEN}) / "my pool/condor_config"
    command = [sys.executable, "-m", "condor_lint", "check", "--diff"]
    shown = subprocess.run(command, cwd=tmp_path, capture_output=True, env={**os.environ, "PYTHONPATH": str(ROOT)})
    assert (shown.returncode, file.read_bytes()) == (1, BROKEN)
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=shown.stdout, cwd=tmp_path, check=True)
    assert file.read_bytes() == MENDED


def test_switching_a_misspelt_knob_on_needs_unsafe_fixes(tmp_path):
    file = write(tmp_path, central="NEGOTIATOR_INTERVALL = 30") / "central/condor_config"
    result = run("check", tmp_path, "--fix")
    assert (result.status, "INTERVALL" in file.read_text()) == (1, True)
    assert "--unsafe-fixes" in result.out
    assert run("check", tmp_path, "--fix", "--unsafe-fixes").status == 0
    assert file.read_text().endswith("\nNEGOTIATOR_INTERVAL = 30\n")


def test_a_fix_that_uncovers_another_is_finished_in_one_run(tmp_path):
    file = write(tmp_path, central="NEGOTIATOR_CONSIDER_PREMPTION = no") / "central/condor_config"
    assert run("check", tmp_path, "--fix", "--unsafe-fixes").status == 0
    assert file.read_text().lower().endswith("\nnegotiator_consider_preemption = false\n")


def test_file_shared_through_links_is_fixed_once_and_the_links_stay(tmp_path):
    write(
        tmp_path, {"shared.inc": "TCP_KEEPALIVE_INTERVAL = 120;\n"}, submit="include : a.inc", execute="include : a.inc"
    )
    for role in ("submit", "execute"):
        (tmp_path / role / "a.inc").symlink_to("../shared.inc")
    assert run("check", tmp_path, "--fix").status == 0
    assert (tmp_path / "shared.inc").read_text() == "TCP_KEEPALIVE_INTERVAL = 120\n"
    assert (tmp_path / "submit/a.inc").is_symlink()


def test_failed_write_leaves_the_files_as_they_were(tmp_path):
    write(tmp_path, {"a/condor_config": BROKEN, "b/condor_config": BROKEN})
    before = contents(tmp_path)
    with mock.patch("os.fsync", side_effect=[None, OSError(28, "No space left on device")]):
        result = run("check", tmp_path, "--fix")
    assert (result.status, contents(tmp_path)) == (2, before)
    assert "No space left" in result.err


@pytest.mark.parametrize("rule_id", rule_ids())
def test_fixing_a_bad_example_twice_changes_nothing_and_leaves_nothing_fixable(tmp_path, rule_id):
    example = rule(rule_id).bad[0]
    write(tmp_path, dict(example.files))
    options = ("--fix", "--unsafe-fixes", "--format", "json", "--condor-version", example.version or "25.0")
    assert [each for each in run("check", tmp_path, *options).json["findings"] if each["fix"]] == []
    once = contents(tmp_path)
    run("check", tmp_path, *options)
    assert contents(tmp_path) == once


def test_byte_order_mark_is_removed(tmp_path):
    file = write(tmp_path, {"condor_config": b"\xef\xbb\xbf" + MENDED}) / "condor_config"
    assert run("check", tmp_path, "--fix").status == 0
    assert file.read_bytes() == MENDED
