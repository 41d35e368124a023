from datetime import date

import pytest
from support import check, found, run, write

OFF = "TCP_KEEPALIVE_INTERVAL = -1"
TYPO = "MAX_JOBS_RUNING = 100"


def rules(document):
    return sorted(each["rule"] for each in found(document))


def test_comment_silences_only_the_next_statement_and_is_counted(tmp_path):
    text = f"# condor-lint: ignore misspelt-knob: read by a script\n# more words\n\n{TYPO}\nMAX_JOBS_SUBMITED = 5"
    document = check(tmp_path, submit=text)
    assert [(each["rule"], each["line"]) for each in found(document)] == [("misspelt-knob", 6)]
    assert document["silenced"] == 1
    assert "1 silenced" in run("check", tmp_path).out


def test_file_comment_takes_several_rules(tmp_path):
    text = f"{OFF}\n{TYPO}\n# condor-lint: ignore-file keepalive-off, misspelt-knob -- to be retired"
    assert rules(check(tmp_path, submit=text)) == []


def test_suppression_holds_through_its_last_day(tmp_path):
    text = f"# condor-lint: ignore keepalive-off until {date.today()}: firewall\n{OFF}"
    assert rules(check(tmp_path, submit=text)) == []


def test_expired_suppression_revives_the_finding(tmp_path):
    text = f"# condor-lint: ignore keepalive-off until 2020-01-01: firewall\n{OFF}"
    assert rules(check(tmp_path, submit=text)) == ["expired-suppression", "keepalive-off"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"# condor-lint: ignore keepalive-off\n{OFF}", "no reason"),
        (f"# condor-lint: disable keepalive-off: firewall\n{OFF}", "not of the form"),
        (f"# condor-lint: ignore keepalive-of: firewall\n{OFF}", "did you mean keepalive-off"),
        (f"# condor-lint: ignore keepalive-off until 2999-02-30: firewall\n{OFF}", "not a date"),
        (f"{OFF}\n# condor-lint: ignore keepalive-off: firewall", "no statement"),
        (f"{OFF}\nRACK = 7 # condor-lint: ignore keepalive-off: firewall", "line of its own"),
    ],
)
def test_malformed_comment_is_reported_and_silences_nothing(tmp_path, text, cause):
    document = check(tmp_path, submit=text)
    assert cause in found(document, "bad-suppression")[0]["message"]
    assert found(document, "keepalive-off")


def test_suppression_is_not_unused_when_its_rule_did_not_run_or_could_not_decide(tmp_path):
    comment = "# condor-lint: ignore keepalive-off: firewall\n"
    assert rules(check(tmp_path, submit=comment + "TCP_KEEPALIVE_INTERVAL = $ENV(KEEPALIVE)")) == []
    write(tmp_path, submit=comment + OFF)
    assert run("check", tmp_path, "--ignore", "keepalive-off").status == 0


def test_silenced_finding_is_not_fixed(tmp_path):
    write(tmp_path, submit=f"# condor-lint: ignore misspelt-knob: read by a script\n{TYPO}")
    run("check", tmp_path, "--fix", "--unsafe-fixes")
    assert TYPO in (tmp_path / "submit/condor_config").read_text()


def test_severity_is_the_sites_to_choose(tmp_path):
    settings = '[severity]\nmisspelt-knob = "error"\nkeepalive-off = "off"\n'
    document = check(tmp_path, {"condor-lint.toml": settings}, submit=f"{OFF}\n{TYPO}")
    assert [(each["rule"], each["severity"]) for each in found(document)] == [("misspelt-knob", "error")]


@pytest.mark.parametrize("ignored", ["misspelt-knob", "*"])
def test_ignored_path_keeps_the_findings_of_other_paths(tmp_path, ignored):
    settings = f'[ignore]\n"submit/" = ["{ignored}"]\n'
    document = check(tmp_path, {"condor-lint.toml": settings}, submit=TYPO, execute="CLAIM_WORKLIVE = 5")
    assert [each["knobs"] for each in found(document)] == [["CLAIM_WORKLIVE"]]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('[severity]\nmisspelled-knob = "note"', "severity: there is no rule 'misspelled-knob'"),
        ('[severity]\nmisspelt-knob = "fatal"', "severity.misspelt-knob"),
        ('[ignore]\n"old/" = ["nothing-like-it"]', "ignore: there is no rule"),
    ],
)
def test_bad_policy_names_the_key(tmp_path, settings, cause):
    result = run("check", write(tmp_path, {"condor-lint.toml": settings}, submit=""))
    assert (result.status, cause in result.err) == (2, True), result.err


@pytest.mark.parametrize(
    ("name", "text", "rule"),
    [
        ("submit/condor.service.d/limits.conf", "[Service]\n{}LimitNOFILE=unlimited\n", "ignored-unit-line"),
        ("job.sub", "executable = a\r\n{}+JobLeaseDuration = 0\r\nqueue\r\n", "zero-lease"),
    ],
)
def test_comments_hold_in_unit_and_submit_files(tmp_path, name, text, rule):
    def reported(comment):
        write(tmp_path, {name: text.format(comment)}, submit="")
        return rules(run("check", tmp_path, *tmp_path.glob("*.sub"), "--format", "json").json)

    assert reported("") == [rule]
    assert reported(f"# condor-lint: ignore {rule}: known\n") == []
    assert reported(f"# condor-lint: ignore {rule}, keepalive-off: known\n") == ["unused-suppression"]
    assert set(reported(f"# condor-lint: ignore {rule}\n")) == {rule, "bad-suppression"}


def test_comment_about_comments_is_reported(tmp_path):
    assert rules(check(tmp_path, submit="# condor-lint: ignore-file unused-suppression: no")) == ["bad-suppression"]
