"""The real process, on real terminals, pipes and devices."""

import os
import pty
import re
import struct
import subprocess
import sys
from contextlib import suppress
from fcntl import ioctl
from termios import TIOCSWINSZ

import pytest

COMMAND = [sys.executable, "-m", "condor_lint", "check"]


def on_terminal(columns, *options, **variables):
    ours, theirs = pty.openpty()
    ioctl(theirs, TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    shown = b""
    with subprocess.Popen([*COMMAND, *options], stdout=theirs, env=environment):
        os.close(theirs)
        with suppress(OSError):  # how a terminal says that the other end has closed
            while chunk := os.read(ours, 65536):
                shown += chunk
    os.close(ours)
    return shown.decode().replace("\r\n", "\n")


def redirected(redirection, *options):
    script = f'"$@" {redirection}'
    return subprocess.run(["sh", "-c", script, "sh", *COMMAND, *options], capture_output=True, text=True)


def test_a_terminal_gets_colour_unless_it_declines(faulty):
    coloured = on_terminal(100)
    assert coloured.startswith("\x1b[1;31merror[zero-lease]")
    plain = re.sub("\x1b\\[[0-9;]*m", "", coloured)
    assert on_terminal(100, NO_COLOR="1") == on_terminal(100, TERM="dumb") == plain


def test_a_saved_report_gets_no_colour(faulty):
    assert "\x1b" in on_terminal(100, "--output", "report.txt")
    assert "\x1b" not in (faulty / "report.txt").read_text()


def test_a_narrow_terminal_gets_every_word_within_its_width(faulty):
    narrow = on_terminal(40, NO_COLOR="1")
    *lines, summary = narrow.splitlines()
    assert all(len(line) <= 40 or len(line.split()) == 1 for line in lines)
    assert "1 host checked" in summary
    assert narrow.split() == on_terminal(0, NO_COLOR="1").split()


def test_wrapping_starts_no_line_with_a_workflow_command(marked_up):
    shown = on_terminal(30, NO_COLOR="1")
    assert re.search(r"(?m)^ +\\x3a:error::x", shown)
    assert not re.search(r"(?m)^\s*::", shown)


@pytest.mark.parametrize(("name", "accent"), [("text", b"\\xe9"), ("github", "é".encode()), ("junit", "é".encode())])
def test_an_ascii_locale_spells_text_out_and_leaves_reports_in_utf8(marked_up, name, accent):
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = subprocess.run([*COMMAND, "--format", name], env={**os.environ, **locale}, capture_output=True)
    assert (result.returncode, result.stderr) == (1, b"")
    assert b"example.org " + accent in result.stdout


@pytest.mark.parametrize(("options", "status"), [(("--format", "sarif"), 1), (("--select", "loopback-ad"), 0)])
def test_a_closed_pipe_changes_nothing(faulty, options, status):
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run([*COMMAND, *options], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (result.returncode, result.stderr) == (status, b"")


@pytest.mark.parametrize(
    ("redirection", "reason"), [(">/dev/full", "No space left on device"), (">&-", "standard output is closed")]
)
def test_output_that_is_lost_is_exit_2(clean, redirection, reason):
    result = redirected(redirection)
    assert (result.returncode, result.stderr) == (2, f"condor-lint: cannot write the output: {reason}\n")


@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&-"])
def test_a_lost_message_changes_neither_status_nor_report(clean, redirection):
    assert redirected(redirection, "absent").returncode == 2
    result = redirected(redirection, "--format", "gitlab")
    assert (result.returncode, result.stdout) == (0, "[]\n")


def test_a_report_that_does_not_fit_leaves_the_old_one(faulty):
    (faulty / "report.sarif").write_text("old")
    script = 'ulimit -f 1; "$@" --format sarif --output report.sarif'
    result = subprocess.run(["sh", "-c", script, "sh", *COMMAND], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (2, "condor-lint: cannot write report.sarif: File too large\n")
    assert (faulty / "report.sarif").read_text() == "old"
    assert sorted(os.listdir(faulty)) == [".git", "report.sarif", "submit"]
