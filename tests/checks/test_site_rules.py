import json

import pytest
from support import check, found, run, write

from condor_lint.checks.rule_book import rule_ids
from condor_lint.checks.site.condition import Condition
from condor_lint.checks.site.results import model_operands

LISTED = {"condor-lint.toml": 'rules = ["rules"]'}


def rule_text(condition, more=""):
    head = 'summary = "Against policy"\nseverity = "warning"\nexplanation = "Because."\nremedy = "Mend it."\n'
    return f"{head}condition = {json.dumps(condition)}\n{more}"


def repository(condition, more=""):
    return {**LISTED, "rules/site-x.toml": rule_text(condition, more)}


def judged(folder, condition, more="", files=None, **roles):
    """The rule's findings, and the reasons that it could not be checked."""
    document = check(folder, {**repository(condition, more), **(files or {})}, **roles)
    return found(document, "site-x"), [each["why"] for each in document["not_checked"] if "site-x" in each["what"]]


def refusal(folder, files):
    result = run("check", write(folder, files, submit=""))
    assert result.status == 2
    return result.err


@pytest.mark.parametrize(
    ("condition", "roles"),
    [
        ("submit.MAX_JOBS_RUNNING == 600", {"submit": "N = 20\nMAX_JOBS_RUNNING = 30 * $(N)"}),
        ("Submit.max_jobs_running == 5", {"submit": "MAX_JOBS_RUNNING = 9\nSCHEDD.MAX_JOBS_RUNNING = 5"}),
        ("submit.SHADOW.TCP_KEEPALIVE_INTERVAL == 7", {"submit": "SHADOW.TCP_KEEPALIVE_INTERVAL = 7"}),
        ("central.CLASSAD_LIFETIME == 900", {"central": ""}),
        ("submit.MAX_HISTORY_LOG > 4000000000", {"submit": "MAX_HISTORY_LOG = 5000000000"}),
        ("central.PRIORITY_HALFLIFE == 0.5", {"central": "PRIORITY_HALFLIFE = 0.5"}),
        ("!central.NEGOTIATOR_CONSIDER_PREEMPTION", {"central": "NEGOTIATOR_CONSIDER_PREEMPTION = False"}),
        ("execute.MAXJOBRETIREMENTTIME == 7200", {"execute": "MAXJOBRETIREMENTTIME = 2 * $(HOUR)\nHOUR = 3600"}),
        ("execute.PREEMPT =!= false", {"execute": "PREEMPT = ImageSize > 5"}),
        ('execute.START.text == "1 < 2"', {"execute": "START = 1 < 2"}),
        (r'regexp("^Owner == .a\.b.$", execute.START)', {"execute": 'START = Owner == "a.b"'}),
        ('stringListMember("b", submit.ALLOW_WRITE)', {"submit": "ALLOW_WRITE = a, b"}),
        ("isUndefined(submit.ALLOW_WRITE)", {"submit": ""}),
        ("(execute.MAXJOBRETIREMENTTIME ?: 0) < 5", {"execute": ""}),
        ('versionLT(submit.version, "10.0")', {"submit": "", "version": "9.0"}),
        ("isUndefined(submit.TCP_KEEPALIVE_INTERVAL)", {"submit": "TCP_KEEPALIVE_INTERVAL = 9", "version": "8.0.4"}),
        (
            "model.job_lease_seconds == 77",
            {"submit": "JOB_TRANSFORM_NAMES = L\nJOB_TRANSFORM_L = SET JobLeaseDuration 77"},
        ),
        ("model.job_lease_seconds == 0", {"submit": "JOB_DEFAULT_LEASE_DURATION ="}),
        ("model.detection_seconds == 60 + 5 * 75", {"submit": "TCP_KEEPALIVE_INTERVAL = 60", "version": "24.0"}),
        ("model.detection_seconds == model.no_limit", {"submit": "TCP_KEEPALIVE_INTERVAL = -1", "version": "8.8"}),
        ("model.central_outage.safe_seconds / 3600 > 24 * 365", {"submit": ""}),
        ("model.preempt.undisturbed_seconds == model.no_limit", {"execute": "PREEMPT = false"}),
        ("model.graceful_off.undisturbed_seconds == 1800", {"execute": "MAXJOBRETIREMENTTIME = 86400"}),
    ],
)
def test_true_is_a_finding_and_false_is_a_pass(tmp_path, condition, roles):
    findings, doubts = judged(tmp_path, condition, **roles)
    assert (len(findings), doubts) == (1, [])
    assert judged(tmp_path, f"!({condition})", **roles) == ([], [])


def test_figures_are_those_of_outages(tmp_path):
    write(tmp_path, submit="JOB_DEFAULT_LEASE_DURATION = 5000", execute="STARTER_UPDATE_INTERVAL = 100")
    terms = [
        f"model.{each['scenario'].replace('-', '_')}.{key} == {'model.no_limit' if each[key] is None else each[key]}"
        for each in run("outages", "--pool", tmp_path, "--format", "json").json["outages"]
        for key in ("safe_seconds", "lost_seconds")
    ]
    assert len(terms) == 10
    assert judged(tmp_path, " && ".join(terms))[0]


def test_every_result_has_a_figure_on_a_stock_pool(tmp_path):
    condition = " && ".join(f"{name} >= 0" for name in model_operands())
    assert judged(tmp_path, condition, submit="", central="", execute="")[0]


def test_host_of_two_roles_is_read_through_each_role(tmp_path):
    lines = "use ROLE : Execute\nSCHEDD.TCP_KEEPALIVE_INTERVAL = 1\nSTARTD.TCP_KEEPALIVE_INTERVAL = 2"
    assert judged(tmp_path, "submit.TCP_KEEPALIVE_INTERVAL + 1 == execute.TCP_KEEPALIVE_INTERVAL", submit=lines)[0]


@pytest.mark.parametrize(
    ("condition", "submit", "why"),
    [
        ('submit.SCHEDD_NAME == "a"', "", "undefined; submit.SCHEDD_NAME is not set"),
        ("submit.SCHEDD_NAME > 3", "SCHEDD_NAME = 4", "error; submit.SCHEDD_NAME is a string"),
        ("submit.ALIVE_INTERVAL", "", "neither true nor false"),
        ("submit.ALIVE_INTERVAL > 3", "ALIVE_INTERVAL = 5 minutes", "5 minutes"),
        ("submit.MAX_JOBS_RUNNING > 3", "", "DETECTED_MEMORY"),
        ("isUndefined(submit.SCHEDD_NAME)", "include command : /bin/names", "could not be read"),
        ("submit.ALIVE_INTERVAL > 3", "use ROLE : Nonsense", "Nonsense"),
        ("submit.ALIVE_INTERVAL > execute.UPDATE_INTERVAL", "", "no host of that role"),
        ("model.preempt.undisturbed_seconds < 5", "", "no host of that role"),
        ("model.submit_restart.safe_seconds < 5", "JOB_DEFAULT_LEASE_DURATION = $ENV(L)", "variable L"),
    ],
)
def test_what_cannot_be_decided_is_not_checked(tmp_path, condition, submit, why):
    findings, doubts = judged(tmp_path, condition, submit=submit)
    assert findings == [] and len(doubts) == 1 and why in doubts[0]


def test_text_of_a_knob_cannot_change_the_condition(tmp_path):
    assert judged(tmp_path, 'submit.SCHEDD_NAME == "b"', submit='SCHEDD_NAME = a" || true || "b') == ([], [])


def test_finding_points_at_every_knob_and_fills_its_message(tmp_path):
    more = 'message = "{submit.ALIVE_INTERVAL} > {execute.SITE_N} {{ok}} on {execute.FULL_HOSTNAME}"\n'
    more += 'macros.SITE_N = "integer"'
    roles = {"submit": "ALIVE_INTERVAL = 50", "execute": "X = 1\nSITE_N = 2 * 3"}
    (finding,), _ = judged(tmp_path, "submit.ALIVE_INTERVAL > execute.SITE_N", more, **roles)
    assert finding["message"] == "50 > 6 {ok} on unknown"
    assert [(each["role"], each["line"]) for each in finding["locations"]] == [("submit", 2), ("execute", 3)]
    assert finding["knobs"] == ["ALIVE_INTERVAL", "SITE_N"]


@pytest.mark.parametrize(
    "condition", ["execute.STARTER_UPDATE_INTERVAL > 500", "model.submit_restart.safe_seconds < 1500"]
)
def test_hosts_that_agree_share_a_run_and_a_finding(tmp_path, monkeypatch, condition):
    files = {f"nodes/wn{number:02}.conf": f"NUM_CPUS = {number + 1}\n" for number in range(20)}
    files["nodes/wn07.conf"] += "STARTER_UPDATE_INTERVAL = 100\n"
    files["common.conf"] = "use ROLE : Execute\nSTARTER_UPDATE_INTERVAL = 900\n"
    files["condor-lint.toml"] = 'rules = ["rules"]\n[hosts.wn]\npaths = ["common.conf"]\neach = "nodes/*.conf"'
    runs, holds = [], Condition.holds
    monkeypatch.setattr(Condition, "holds", lambda *arguments: runs.append(1) or holds(*arguments))
    (finding,), _ = judged(tmp_path, condition, files=files)
    assert len(finding["hosts"]) == 19 and "wn:nodes/wn07.conf" not in finding["hosts"]
    assert len(runs) == 2


@pytest.mark.parametrize(("version", "fires"), [("23.0", False), ("24.0", True), ("25.0", False)])
def test_since_and_until_bound_the_rule(tmp_path, version, fires):
    more = 'since = 24.0\nuntil = "25.0.0"'
    assert bool(judged(tmp_path, "submit.ALIVE_INTERVAL > 0", more, submit="", version=version)[0]) == fires


@pytest.mark.parametrize(
    ("condition", "more", "said"),
    [
        ("submit.MAX_JOBS_RUNING > 1", "", "condition: MAX_JOBS_RUNING is no knob (did you mean MAX_JOBS_RUNNING?)"),
        ("submit.SITE_TEIR > 1", 'macros.SITE_TIER = "integer"', "did you mean SITE_TIER?"),
        ("submit.SITE_TIER > 1", "", "[macros]"),
        ("central.DEFRAG_SCHEDULE > 1", "", "no release reads it"),
        ("ALIVE_INTERVAL > 1", "", "not of the form submit.KNOB"),
        ("MY.ALIVE_INTERVAL > 1", "", "not of the form submit.KNOB"),
        ("sumbit.ALIVE_INTERVAL > 1", "", "did you mean submit.ALIVE_INTERVAL?"),
        ("model.submit_restart.safe > 1", "", "did you mean model.submit_restart.safe_seconds?"),
        ("submit.ALIVE_INTERVAL >", "", "no ClassAd expression"),
        ("submit.ALIVE_INTERVAL > 1 ? true : false oops", "", "`oops` follows the end"),
        ("submit.ALIVE_INTERVAL > time()", "", "time() is refused"),
        ("submit.ALIVE_INTERVAL > CurrentTime", "", "depends on the clock"),
        ("submit.ALIVE_INTERVAL > random(9)", "", "random() is refused"),
        ('submit.LOG == userHome("a")', "", "userHome() is refused"),
        ("eval(submit.LOG)", "", "eval() is refused"),
        ("isUndefind(submit.LOG)", "", "did you mean isUndefined()?"),
        ("regexp(submit.LOG)", "", "takes 2 or 3 arguments"),
        ('submit.version < "24.0"', "", "versionGE"),
        ("1 < 2", "", "reads nothing"),
        ("submit.ALIVE_INTERVAL > 1", 'message = "{submit.ALIVE_INTERVL}"', "message: ALIVE_INTERVL is no knob"),
        ("submit.ALIVE_INTERVAL > 1", 'message = "{execute.START}"', "message: execute.START needs a role"),
        ("submit.ALIVE_INTERVAL > 1", 'roles = ["execute"]', "roles: the condition reads submit"),
        ("submit.ALIVE_INTERVAL > 1", 'roles = ["worker"]', "roles[0]: it must be one of submit"),
        ("submit.ALIVE_INTERVAL > 1", 'mesage = "x"', "mesage: unknown key; did you mean message?"),
        ("submit.ALIVE_INTERVAL > 1", "format = 2\nnew = 1", "format 2 needs a newer condor-lint"),
        ("submit.ALIVE_INTERVAL > 1", "since = 24", "since: it must be a version"),
        ("submit.ALIVE_INTERVAL > 1", "since = 24.0\nuntil = 23.0", "until: it must be later"),
        ("submit.ALIVE_INTERVAL > 1", "[[bad]]", "bad[0]: it must be a table with submit"),
        ("submit.ALIVE_INTERVAL > 1", '[[bad]]\nsubmit = ""\nmessage = "x"', "move it above the first table"),
        ("submit.ALIVE_INTERVAL > 1", '[[bad]]\nfiles."../a" = ""', 'bad[0].files."../a": it must be a relative path'),
        ("submit.ALIVE_INTERVAL > 1", '[[bad]]\nfiles."/a" = ""', "it must be a relative path"),
        ("submit.ALIVE_INTERVAL > 1", "oops", "not valid TOML"),
    ],
)
def test_faulty_rule_is_refused_by_file_and_key(tmp_path, condition, more, said):
    message = refusal(tmp_path, repository(condition, more))
    assert "rules/site-x.toml: " in message and said in message


RULE = rule_text("submit.ALIVE_INTERVAL > 1")


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"rules/a.toml": RULE.replace('remedy = "Mend it."', "")}, "a.toml: remedy: it is missing"),
        ({"rules/short-lease.toml": RULE}, "the id of a built-in rule"),
        ({"rules/My Rule.toml": RULE}, "the rule's id"),
        ({"rules/a.toml": RULE, "rules/more/a.toml": RULE + "format = 1"}, "two rules one id"),
        ({"rules/a.toml": b"\xff"}, "not UTF-8"),
        ({}, "rules: rules does not exist"),
        ({"rules/a.txt": RULE}, "gives no rule"),
        ({"condor-lint.toml": 'rules = ["../rules"]'}, "outside the tree"),
        ({"condor-lint.toml": 'rules = ["rules/**/*.toml"]'}, "not supported"),
    ],
)
def test_faulty_set_of_rules_is_refused(tmp_path, files, said):
    assert said in refusal(tmp_path, {**LISTED, **files})


def test_link_out_of_the_tree_is_not_followed(tmp_path):
    write(tmp_path, {"outside/b.toml": RULE, "site/rules/a.toml": RULE})
    (tmp_path / "site/rules/more").symlink_to(tmp_path / "outside")
    assert "leads out of the tree" in refusal(tmp_path / "site", LISTED)


def test_files_folders_and_patterns_name_rules(tmp_path):
    files = dict.fromkeys(("one.toml", "p/two.toml", "p/deep/three.toml", "q/four.toml", "q/no.toml"), RULE)
    files["condor-lint.toml"] = 'rules = ["one.toml", "p", "q/f*.toml", "p/two.toml"]'
    write(tmp_path, files)
    (tmp_path / "p/deep/loop").symlink_to(tmp_path / "p")
    assert sorted(each["rule"] for each in found(check(tmp_path, submit=""))) == ["four", "one", "three", "two"]


def test_no_built_in_rule_takes_the_prefix_that_is_left_to_sites():
    assert not [rule_id for rule_id in rule_ids() if rule_id.startswith("site-")]
