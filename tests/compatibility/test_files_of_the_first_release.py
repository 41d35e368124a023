"""Settings, site rules, suppression comments and baselines written for 0.1.0 still do what they did.

The files beside this one stand for what users have committed, so they are never edited or written again:

- `pool/` is a faulty pool. Release 0.1.0 wrote its `baseline.json`.
- `findings.jsonl` is what 0.1.0 reported on that pool with `--no-baseline`.
- `baselines.jsonl` holds a small faulty pool for each rule, with the baseline that 0.1.0 wrote for it.

A rule that is added later may find more in these pools, so only the rules that 0.1.0 reported are judged.
"""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from support import found, run, write

HERE = Path(__file__).parent


def records(name):
    return [json.loads(line) for line in (HERE / name).read_text(encoding="utf-8").splitlines()]


def places(findings):
    return {(each["rule"], each["severity"], each["file"], each["line"]) for each in findings}


RELEASED_FINDINGS = records("findings.jsonl")
SILENCED_RULES = {"keepalive-off", "port-range-ignored", "syntax-error", "bad-suppression", "unused-suppression"}
RULES = ",".join(sorted({each["rule"] for each in RELEASED_FINDINGS} | SILENCED_RULES))


@pytest.fixture
def pool(tmp_path, monkeypatch):
    folder = shutil.copytree(HERE / "pool", tmp_path / "pool")
    monkeypatch.chdir(folder)
    return folder


def check(*options):
    return run("check", "--select", RULES, "--fail-on", "note", "--format", "json", *options)


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("in_git", [False, True])
def test_the_baseline_silences_everything(pool, in_git):
    if in_git:
        subprocess.run(["git", "init", "--quiet"], check=True)
    result = check()
    assert (result.status, result.json["findings"]) == (0, [])


def test_without_the_baseline_the_findings_have_the_same_places_and_severities(pool):
    result = check("--no-baseline")
    assert (result.status, places(result.json["findings"])) == (1, places(RELEASED_FINDINGS))


def test_a_new_fault_is_not_silenced(pool):
    replace(pool / "submit/config.d/20-limits.conf", "= many", "= plenty")
    result = check()
    assert result.status == 1
    assert places(result.json["findings"]) == {("invalid-value", "error", "submit/config.d/20-limits.conf", 2)}


@pytest.mark.parametrize(
    ("path", "silencer", "rule", "file"),
    [
        ("condor-lint.toml", '"retired/", ', "syntax-error", "retired/old/condor_config"),
        ("condor-lint.toml", '"*.md"', "invalid-value", "submit/config.d/draft.md"),
        ("condor-lint.toml", 'port-range-ignored = "off"', "port-range-ignored", "central/config.d/10-collector.conf"),
        ("condor-lint.toml", '"legacy/" =', "invalid-value", "legacy/nodes/old.conf"),
        ("condor-lint.toml", '"*.local" =', "misspelt-knob", "submit/config.d/90-ap1.local"),
        ("condor-lint.toml", '"**/config.d/2?-', "misspelt-knob", "execute/config.d/20-sept-2024.conf"),
        ("submit/config.d/10-leases.conf", "condor-lint: ignore", "keepalive-off", "submit/config.d/10-leases.conf"),
        ("submit/config.d/30-monitoring.conf", "condor-lint: ", "misspelt-knob", "submit/config.d/30-monitoring.conf"),
    ],
)
def test_each_setting_and_comment_is_what_silences_its_finding(pool, path, silencer, rule, file):
    in_a_list = silencer in ('"retired/", ', '"*.md"')
    replace(pool / path, silencer, "" if in_a_list else f"# was {silencer}")
    result = check()
    assert result.status == 1
    assert file in [each["file"] for each in found(result.json, rule)]


def test_the_site_rules_pass_their_own_examples(pool):
    result = run("test-rules", "--fail-on-untested")
    assert result.status == 0
    assert "4 examples, 0 failed" in result.out


@pytest.mark.parametrize("case", records("baselines.jsonl"), ids=lambda case: case["rule"])
def test_the_fingerprint_of_each_rule_is_unchanged(tmp_path, monkeypatch, case):
    write(tmp_path, {"baseline.json": json.dumps(case["baseline"])})
    monkeypatch.chdir(write(tmp_path / "pool", case["files"]))
    command = ("check", *case["arguments"], "--format", "json")
    assert found(run(*command).json, case["rule"])
    assert found(run(*command, "--baseline", tmp_path / "baseline.json").json, case["rule"]) == []
