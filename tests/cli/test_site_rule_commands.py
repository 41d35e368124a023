import subprocess
import sys

import pytest
from support import ROOT, found, run, write

from condor_lint.checks.site.results import model_operands

EXAMPLE = ROOT / "examples" / "site-rules"
PAGE = (ROOT / "docs" / "site-rules.md").read_text()
RULE = """
summary = "Alives are too rare"
severity = "error"
condition = "submit.ALIVE_INTERVAL > 400"
explanation = "The firewall forgets quiet connections."
remedy = "ALIVE_INTERVAL = 300"
"""
BAD, GOOD = '[[bad]]\nsubmit = "ALIVE_INTERVAL = 401"\n', '[[good]]\nsubmit = "ALIVE_INTERVAL = 400"\n'


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"condor-lint.toml": 'rules = ["rules"]', "rules/site-alives.toml": RULE + BAD + GOOD}
    return write(tmp_path, files, submit="ALIVE_INTERVAL = 401")


def test_select_and_ignore_know_site_rules(site):
    assert run("check").status == 1
    selected = run("check", "--select", "site-alives", "--format", "json").json
    assert [each["rule"] for each in selected["findings"]] == ["site-alives"]
    assert not found(run("check", "--ignore", "site-alives", "--format", "json").json, "site-alives")
    assert "did you mean site-alives?" in run("check", "--select", "site-alive").err


def test_upgrade_knows_site_rules(site):
    rule = RULE.replace("submit.ALIVE_INTERVAL > 400", "submit.MAX_SHADOW_EXCEPTIONS < 3")
    write(site, {"more/site-retries.toml": rule})
    options = ("--condor-version", "23.0", "--to", "24.0", "--format", "json", "--rules", "more")
    findings = run("upgrade", *options, "--select", "site-alives,site-retries").json["findings"]
    assert [(each["rule"], each["release"]) for each in findings] == [("site-retries", "23.9.6")]


def test_rules_option_reads_what_it_names_outside_the_tree(tmp_path):
    write(tmp_path, {"policy/site-alives.toml": RULE})
    pool = write(tmp_path / "pool", submit="ALIVE_INTERVAL = 401")
    assert found(run("check", pool, "--rules", tmp_path / "policy", "--format", "json").json, "site-alives")
    assert run("check", pool, "--rules", tmp_path / "absent").status == 2


def test_explain_knows_site_rules(site):
    assert "The firewall forgets" in run("explain", "site-alives").out
    assert "site-alives" in run("explain").out
    (entry,) = run("explain", "site-alives", "--format", "json").json["rules"]
    assert entry["roles"] == ["submit"]


def test_faulty_site_rule_does_not_hide_a_built_in_explanation(site):
    write(site, {"rules/site-alives.toml": "oops"})
    assert run("explain", "short-lease").status == 0


@pytest.mark.parametrize(
    ("examples", "status", "said"),
    [
        (BAD + GOOD, 0, "1 rule, 0 untested; 2 examples, 0 failed"),
        ("", 0, "untested  site-alives: it has no bad and no good example"),
        (GOOD, 0, "it has no bad example"),
        (BAD + GOOD.replace("good", "bad"), 1, "bad example 2: the rule does not fire"),
        (BAD.replace("bad", "good"), 1, "good example 1: the rule fires"),
        ('[[good]]\nsubmit = "ALIVE_INTERVAL = $ENV(A)"', 1, "could not check ALIVE_INTERVAL"),
        ('[[good]]\nexecute = ""', 1, "could not check the submit role"),
        ('until = "24.0"\n' + BAD, 1, "give the example a `version`"),
        ('until = "24.0"\n' + BAD + 'version = "23.0"', 0, "1 example, 0 failed"),
        ('[[good]]\nfiles."a.md" = "words"', 1, "it cannot be read"),
        ('[[good]]\nfiles = {a = "", "a/b" = ""}', 1, "cannot be written"),
    ],
)
def test_examples_run_as_tests(site, examples, status, said):
    write(site, {"rules/site-alives.toml": RULE + examples})
    result = run("test-rules")
    assert result.status == status and said in result.out


def test_untested_rule_fails_on_request(site):
    assert run("test-rules", "--fail-on-untested").status == 0
    write(site, {"rules/site-alives.toml": RULE})
    assert run("test-rules", "--fail-on-untested").status == 1


def test_nothing_to_test_is_no_success(tmp_path):
    assert run("test-rules", "--pool", tmp_path).status == 2
    assert "no such file" in run("test-rules", "--pool", tmp_path / "absent").err


def test_run_without_site_rules_imports_none_of_their_code(tmp_path):
    write(tmp_path, {"condor-lint.toml": "format = 1"}, submit="")
    script = "import sys\nfrom condor_lint.cli.main import main\ntry: main()\nfinally: print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script, "check", tmp_path], capture_output=True, text=True).stdout
    assert "condor_lint.checks.engine.run" in modules
    assert "condor_lint.checks.site" not in modules and "condor_lint.sources.settings.rule_files" not in modules


def test_page_shows_the_example_rule():
    assert (EXAMPLE / "rules" / "site-reboot-loses-jobs.toml").read_text() in PAGE


def test_page_names_every_result_of_the_model():
    assert [part for name in model_operands() for part in name.split(".") if part not in PAGE] == []


def test_settings_may_name_a_site_rule_in_every_command(site):
    write(site, {"condor-lint.toml": 'rules = ["rules"]\nseverity.site-alives = "note"'})
    assert found(run("check", "--format", "json").json, "site-alives")[0]["severity"] == "note"
    assert run("advise", "JOB_DEFAULT_LEASE_DURATION=3600").status == 0


def test_diff_reports_a_new_finding_of_a_site_rule(site):
    write(site, submit="ALIVE_INTERVAL = 400")
    for command in ("init -q", "add .", "-c user.name=t -c user.email=t@example.org commit -qm before"):
        subprocess.run(["git", *command.split()], check=True)
    write(site, submit="ALIVE_INTERVAL = 401")
    assert "site-alives" in [each["rule"] for each in run("diff", "HEAD", "--format", "json").json["new_findings"]]


def test_sarif_describes_a_site_rule(site):
    assert "The firewall forgets" in run("check", "--format", "sarif").out
