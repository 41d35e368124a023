import shutil
from pathlib import Path

import pytest
from support import found, run, write

LEGACY = "TCP_KEEPALIVE_INTERVAL = -1\nMAX_JOBS_RUNING = 100"


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "site", submit=LEGACY))
    assert run("check", "--write-baseline", "known.json").status == 0
    return tmp_path / "site"


def new_rules(*options):
    return [each["rule"] for each in found(run("check", "--baseline", "known.json", "--format", "json", *options).json)]


def test_moving_and_respacing_lines_revives_nothing(repository):
    write(repository, submit="\nRACK = 1\nmax_jobs_runing=100\n\nTCP_KEEPALIVE_INTERVAL  =  -1")
    assert new_rules() == []


def test_new_finding_fails(repository):
    write(repository, submit=f"{LEGACY}\nMAX_JOBS_SUBMITED = 5")
    assert new_rules() == ["misspelt-knob"]
    assert run("check", "--baseline", "known.json").status == 1


def test_second_copy_of_an_accepted_line_is_new(repository):
    write(repository, submit=f"{LEGACY}\nMAX_JOBS_RUNING = 100")
    assert new_rules() == ["misspelt-knob"]


def test_worse_severity_is_new(repository):
    write(repository, {"condor-lint.toml": '[severity]\nmisspelt-knob = "error"\n'})
    assert new_rules() == ["misspelt-knob"]


def test_baseline_holds_in_another_checkout_and_from_another_folder(repository, tmp_path, monkeypatch):
    shutil.copytree(repository, tmp_path / "clone")
    monkeypatch.chdir(tmp_path)
    assert run("check", "clone", "--baseline", "clone/known.json").status == 0


def test_settings_name_the_baseline(repository):
    assert run("check").status == 1
    write(repository, {"condor-lint.toml": 'baseline = "known.json"\n'})
    assert run("check").status == 0
    assert run("check", "--no-baseline").status == 1


def test_mended_finding_is_mentioned_and_passes(repository):
    write(repository, submit="TCP_KEEPALIVE_INTERVAL = -1")
    result = run("check", "--baseline", "known.json")
    assert (result.status, "no longer found" in result.err) == (0, True)


def test_renewing_one_rule_keeps_the_others(repository):
    before = (repository / "known.json").read_text()
    run("check", "--write-baseline", "known.json", "--select", "misspelt-knob")
    assert (repository / "known.json").read_text() == before


def test_format_1_still_opens(tmp_path):
    write(tmp_path, submit=LEGACY)
    stored = Path(__file__).with_name("baseline-format-1.json")
    assert run("check", tmp_path, "--baseline", stored).status == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("use ROLE : Submit", "not a baseline"),
        ("[]", "not a baseline"),
        ('{"format": 1, "findings": [{}]}', "lacks the key 'file'"),
        ('{"format": 2, "findings": []}', "format 2"),
    ],
)
@pytest.mark.parametrize("option", ["--baseline", "--write-baseline"])
def test_what_is_no_baseline_is_refused_and_kept(repository, option, content, cause):
    (repository / "known.json").write_text(content)
    result = run("check", option, "known.json")
    assert (result.status, cause in result.err) == (2, True)
    assert (repository / "known.json").read_text() == content


def test_missing_baseline_says_how_to_write_it(repository):
    assert "--write-baseline other.json" in run("check", "--baseline", "other.json").err


def test_checking_part_of_the_pool_calls_nothing_stale_and_drops_nothing(repository):
    write(repository, {".git/HEAD": "ref: refs/heads/main\n"}, execute="CLAIM_WORKLIF = 60")
    assert run("check", "--write-baseline", "known.json").status == 0
    whole = Path("known.json").read_text()
    assert "no longer found" not in run("check", "submit", "--baseline", "known.json").err
    assert "none was dropped" in run("check", "submit", "--write-baseline", "known.json").err
    assert Path("known.json").read_text() == whole


def test_entries_of_a_deleted_host_are_dropped(repository):
    write(repository, {".git/HEAD": "ref: refs/heads/main\n"}, execute="CLAIM_WORKLIF = 60")
    run("check", "--write-baseline", "known.json")
    assert "CLAIM_WORKLIF" in Path("known.json").read_text()
    shutil.rmtree("execute")
    run("check", "submit", "--write-baseline", "known.json")
    assert "CLAIM_WORKLIF" not in Path("known.json").read_text()
