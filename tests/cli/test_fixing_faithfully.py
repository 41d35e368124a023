import os
import signal
import subprocess
import sys

import pytest
from support import ROOT, run, write

FAULT = "ALIVE_INTERVAL = 300 # five minutes"


@pytest.fixture
def file(tmp_path):
    return write(tmp_path, submit=FAULT) / "submit" / "condor_config"


def test_extended_attributes_are_kept(file):
    try:
        os.setxattr(file, "user.origin", b"puppet")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    assert run("check", file.parent, "--fix").status == 0
    assert os.getxattr(file, "user.origin") == b"puppet"


def test_file_with_a_hard_link_is_left_and_the_others_are_repaired(file, tmp_path):
    other = write(tmp_path, execute="UPDATE_INTERVAL = 60 # a minute") / "execute" / "condor_config"
    os.link(file, tmp_path / ".link")
    report = run("check", tmp_path, "--fix")
    assert report.status == 1 and "hard links" in report.err and "repaired 1 finding in 1 file" in report.err
    assert FAULT in file.read_text() and file.stat().st_nlink == 2
    assert "60 #" not in other.read_text()


def test_file_whose_owner_would_change_is_left(file, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "fchown", refuse)
    assert "owner" in run("check", file.parent, "--fix").err
    assert FAULT in file.read_text() and os.listdir(file.parent) == [file.name]


def test_sigterm_while_writing_leaves_no_scratch_file(file):
    program = "import os; os.fsync = lambda _: os.kill(os.getpid(), 15); from condor_lint.cli.main import main; main()"
    ended = subprocess.run([sys.executable, "-c", program, "check", file.parent, "--fix"], cwd=ROOT, check=False)
    assert ended.returncode == -signal.SIGTERM
    assert os.listdir(file.parent) == [file.name] and FAULT not in file.read_text()
