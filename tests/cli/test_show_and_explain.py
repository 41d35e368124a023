from support import run, write

from condor_lint.checks.rule_book import rule_ids


def shown(folder, *arguments):
    return run("show", "--pool", folder, "--format", "json", *arguments).json["values"]


def test_show_gives_value_line_and_what_it_overrode(tmp_path):
    write(tmp_path, execute="CLAIM_WORKLIFE = 1\nBASE = 60\nCLAIM_WORKLIFE = 10 * $(BASE)")
    (value,) = shown(tmp_path, "claim_worklife")
    assert (value["knob"], value["state"], value["line"]) == ("CLAIM_WORKLIFE", "set", 4)
    assert (value["value"], value["raw"]) == ("10 * 60", "10 * $(BASE)")
    assert [(lost["raw"], lost["line"]) for lost in value["overrides"]] == [("1", 2)]
    assert "overrides " in run("show", "--pool", tmp_path, "CLAIM_WORKLIFE").out


def test_show_tells_the_four_states_apart(tmp_path):
    write(tmp_path, central="HERE = $(FULL_HOSTNAME)\nRACK = 7")
    values = shown(tmp_path, "RACK", "CLASSAD_LIFETIME", "NO_SUCH_THING", "HERE")
    assert [(each["state"], each["value"]) for each in values] == [
        ("set", "7"),
        ("default", "900"),
        ("undefined", None),
        ("unknown", None),
    ]


def test_show_asks_the_daemon_that_reads_the_knob(tmp_path):
    write(tmp_path, execute="CLAIM_WORKLIFE = 1\nSTARTD.CLAIM_WORKLIFE = 2")
    assert shown(tmp_path, "CLAIM_WORKLIFE")[0]["value"] == "2"
    assert shown(tmp_path, "CLAIM_WORKLIFE", "--subsystem", "master")[0]["value"] == "1"


def test_show_without_names_lists_what_the_site_sets(tmp_path):
    write(tmp_path, execute="RACK = 7")
    values = {each["knob"]: each for each in shown(tmp_path)}
    assert values["RACK"]["value"] == "7"
    assert values["DAEMON_LIST"]["template"].upper() == "ROLE:EXECUTE"


def test_show_says_when_the_files_do_not_load(tmp_path):
    result = run("show", "--pool", write(tmp_path, execute="junk\nRACK = 7"), "RACK")
    assert result.status == 0
    assert "stops loading" in result.out


def test_explain_lists_every_rule():
    assert [each["id"] for each in run("explain", "--format", "json").json["rules"]] == list(rule_ids())
    assert all(rule_id in run("explain").out for rule_id in rule_ids()[:3])


def test_explain_shows_both_examples():
    out = run("explain", "invalid-value").out
    assert "NEGOTIATOR_INTERVAL = 2 minutes" in out
    assert "NEGOTIATOR_INTERVAL = 2 * 60" in out


def test_explain_suggests_the_near_rule():
    result = run("explain", "macro-cycles")
    assert result.status == 2
    assert "macro-cycle?" in result.err
