import pytest
from support import write

from scripts.survey import main, site_from


def test_second_run_tells_what_came_and_went(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    sites = write(tmp_path / "sites", {"one/condor_config": "use ROLE : Personal\nCONODR_HOST = cm.example.org\n"})
    assert main([str(sites)]) == 0
    assert "+ one/condor_config:2: warning[misspelt-knob]" in capsys.readouterr().out
    assert len(list((tmp_path / "cache/condor-lint").iterdir())) == 1

    assert main([str(sites)]) == 0
    assert "one/" not in capsys.readouterr().out

    write(sites, {"one/condor_config": "use ROLE : Personal\n", "two/README": "Nothing here.\n"})
    assert main([str(sites)]) == 1
    report = capsys.readouterr().out
    assert "- one/condor_config:2: warning[misspelt-knob]" in report
    assert "+ two: refused" in report
    assert ["misspelt-knob", "0", "(-1)"] in [line.split() for line in report.splitlines()]


@pytest.mark.parametrize("exit_status", [1, 2])
def test_traceback_is_a_crash(exit_status):
    site = site_from("one", exit_status, "", "Traceback (most recent call last):\n  ...\nKeyError: 'x'\n")
    assert (site.status, site.reason) == ("crashed", "KeyError: 'x'")


def test_file_that_is_no_record_is_left_alone(tmp_path, capsys):
    write(tmp_path, {"one/condor_config": "", "notes.txt": "mine\n"})
    with pytest.raises(SystemExit, match="2"):
        main([str(tmp_path), "--record", str(tmp_path / "notes.txt")])
    assert "is not the record of a survey" in capsys.readouterr().err
    assert (tmp_path / "notes.txt").read_text() == "mine\n"
