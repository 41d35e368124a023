import subprocess

import pytest
from support import check, found

ACCEPTED = [
    "set A 1",
    '"SET" A 1',
    "NAME x\nUNIVERSE vanilla\nSET A 1",
    "+Foo = 1\nset_Bar = 1;\nMY.Baz=2\nSET A 1",
    "k = x\n$(k)_y = 1\nSET A 1",
    "text @= e\nany words\n@e\nSET A 1",
    "if defined MY.X\nSET A 1\nelif true\nSET A 2\nelse\nSET A 3\nendif",
    "warning : careful\nSET A 1",
    "SET A 1 + \\\n  2",
    'SET A "one\u2028two"',
]
REFUSED = [
    "EVAL_SET A 1",
    "SETT A = 1",
    "EVALDEFAULT A 1",
    "SET,A,1",
    "A: 1",
    "REQUIREMENTS(true)",
    "$(STEPS)",
    "// why",
]


def findings(tmp_path, body, knob="JOB_TRANSFORM", names="JOB_TRANSFORM_NAMES", version=None):
    """The body starts on line 5."""
    text = f"DAEMON_LIST = MASTER SCHEDD JOB_ROUTER\n{names} = A\n{knob}_A @=end\n{body}\n@end"
    return found(check(tmp_path, None, version, submit=text), "unknown-transform-keyword")


@pytest.mark.parametrize("body", ACCEPTED + REFUSED)
def test_htcondor_accepts_and_refuses_these_lines(real_tool, tmp_path, body):
    (tmp_path / "rules").write_text(f"SET First 1\n{body}\n", encoding="utf-8")
    (tmp_path / "ad").write_text("JobUniverse = 5\n")
    (tmp_path / "config").write_text("NETWORK_INTERFACE = 127.0.0.1\n")
    command = [real_tool.prefix / "bin" / "condor_transform_ads", "-rules", "rules", "-in", "ad"]
    environment = {"CONDOR_CONFIG": str(tmp_path / "config")}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, timeout=30, check=False)
    assert (b"JobUniverse" in done.stdout) == (body in ACCEPTED)


@pytest.mark.parametrize("body", ACCEPTED)
def test_what_htcondor_accepts_is_quiet(tmp_path, body):
    assert findings(tmp_path, body) == []


@pytest.mark.parametrize("body", REFUSED)
def test_what_it_refuses_is_an_error_at_its_line(tmp_path, body):
    (finding,) = findings(tmp_path, f"SET First 1\n{body}")
    assert (finding["severity"], finding["line"]) == ("error", 6)
    assert "the schedd refuses every job" in finding["message"]


@pytest.mark.parametrize(
    ("knob", "names", "said", "severity"),
    [
        ("JOB_ROUTER_ROUTE", "JOB_ROUTER_ROUTE_NAMES", "no job takes the route", "error"),
        ("JOB_ROUTER_TRANSFORM", "JOB_ROUTER_POST_ROUTE_TRANSFORM_NAMES", "is routed", "error"),
        ("FORWARD_AD_TRANSFORM", "FORWARD_AD_TRANSFORM_NAMES", "the collector skips", "warning"),
    ],
)
def test_each_reader_has_its_consequence(tmp_path, knob, names, said, severity):
    (finding,) = findings(tmp_path, "SETT A 1", knob, names)
    assert said in finding["message"]
    assert finding["severity"] == severity


@pytest.mark.parametrize(
    ("body", "severities"),
    [
        ("if defined MY.X\nSETT A 1\nendif", ["warning"]),
        ("if false\nnotes to self\nendif", ["note"]),
        ("REQUIREMENTS a\n&& b\n&& c\nSETT A 1", ["error", "error"]),
        ("REQUIREMENTS a &&\nb > 1", []),
        ("${EXTRA_STEPS}", ["note"]),
        ("[\nset_A = 1;\n]", []),
    ],
)
def test_severity_follows_what_is_certain(tmp_path, body, severities):
    assert [each["severity"] for each in findings(tmp_path, body)] == severities


def test_a_transform_that_is_not_listed_is_never_read(tmp_path):
    assert findings(tmp_path, "SETT A 1", names="OTHER") == []


@pytest.mark.parametrize(("version", "count"), [("24.0", 0), ("25.0", 1)])
def test_a_route_in_brackets_depends_on_the_version(tmp_path, version, count):
    assert len(findings(tmp_path, "[\nset_A = 1;\n]", "JOB_ROUTER_ROUTE", "JOB_ROUTER_ROUTE_NAMES", version)) == count
