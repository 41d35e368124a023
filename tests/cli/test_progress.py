import itertools
import pty
import sys
import threading
from contextlib import suppress

import pytest
from support import run, write

from condor_lint.cli.main import main
from condor_lint.report import progress

ERASE = "\r\x1b[K"


@pytest.fixture
def pool(tmp_path):
    return write(tmp_path, submit="MAX_JOBS_RUNNING = 100", central="", execute="")


def let_each_step_take(seconds, monkeypatch):
    monkeypatch.setattr(progress, "monotonic", itertools.count(step=seconds).__next__)


def shown_on_a_terminal(monkeypatch, *arguments):
    """What the command writes to standard error."""
    screen, keyboard = pty.openpty()
    shown = []

    def watch():
        with suppress(OSError), open(screen, "rb", buffering=0) as stream:
            shown.extend(iter(lambda: stream.read(4096), b""))

    watcher = threading.Thread(target=watch)
    watcher.start()
    with open(keyboard, "w") as stream, monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setenv("TERM", "xterm")
        patch.setattr(sys, "stderr", stream)
        patch.setattr(sys, "argv", ["condor-lint", *map(str, arguments)])
        main()
    watcher.join()
    return b"".join(shown).decode()


def test_long_run_shows_progress_and_erases_it(pool, monkeypatch, capsys):
    let_each_step_take(1, monkeypatch)
    shown = shown_on_a_terminal(monkeypatch, "check", pool)
    assert "Reading hosts [######--------------] 1/3" in shown
    assert "Checking the pool [" in shown
    assert shown.endswith(ERASE)
    assert capsys.readouterr().out == run("check", pool).out


def test_short_run_shows_none(pool, monkeypatch):
    let_each_step_take(0, monkeypatch)
    assert shown_on_a_terminal(monkeypatch, "check", pool) == ""


def test_long_run_shows_none_without_a_terminal(pool, monkeypatch):
    let_each_step_take(1, monkeypatch)
    assert run("check", pool).err == ""


def test_bar_is_erased_before_an_error_is_told(pool, monkeypatch):
    let_each_step_take(1, monkeypatch)
    monkeypatch.delenv("CONDOR_LINT_DEBUG", raising=False)
    monkeypatch.setattr("condor_lint.checks.engine.run._run", lambda *_: 1 / 0)
    assert f"{ERASE}condor-lint: internal error" in shown_on_a_terminal(monkeypatch, "check", pool)
