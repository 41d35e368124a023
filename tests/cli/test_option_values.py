from enum import Enum
from inspect import signature

from support import run, write

from condor_lint.cli.app import application


def test_default_of_a_choice_equals_its_text_as_the_click_of_python_3_9_requires():
    parameters = (
        each
        for command in application().registered_commands
        for each in signature(command.callback).parameters.values()
    )
    defaults = [each.default for each in parameters if isinstance(each.default, Enum)]
    assert defaults
    assert [default for default in defaults if default != default.value] == []


def test_misspelt_subsystem_is_refused(tmp_path):
    write(tmp_path, submit="SCHEDD.MAX_JOBS_RUNNING = 5")
    result = run("show", "--pool", tmp_path, "--subsystem", "shedd", "MAX_JOBS_RUNNING")
    assert result.status == 2
    assert "did you mean SCHEDD?" in result.err


def test_show_gives_a_what_if_on_a_role_that_is_at_its_defaults(tmp_path):
    write(tmp_path, submit="")
    result = run(
        "show", "--pool", tmp_path, "--set", "execute:UPDATE_INTERVAL=5", "UPDATE_INTERVAL", "--format", "json"
    )
    assert {each["host"]: each["value"] for each in result.json["values"]}["default execute"] == "5"


def test_deleted_working_directory_is_named(tmp_path, monkeypatch):
    pool, gone = write(tmp_path / "pool", submit=""), tmp_path / "gone"
    gone.mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    result = run("check", pool)
    assert result.status == 2
    assert "working directory no longer exists" in result.err
