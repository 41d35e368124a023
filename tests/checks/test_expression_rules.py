import subprocess

import pytest
from support import check, found, pool_of, rules_in, write

from condor_lint.catalog import DEFAULT_VERSION, Version, catalog_for
from condor_lint.checks.engine.run import check_pool
from condor_lint.checks.shared.ad_attributes import ONLY_ON_REQUEST, is_standard
from condor_lint.language import classad
from condor_lint.language.classad.functions import argument_counts

RULES = rules_in("expressions")


@pytest.fixture
def findings(tmp_path):
    """The ClassAd rules' findings. The text of a role starts on line 2."""
    return lambda **roles: check_pool(pool_of(tmp_path, **roles), RULES.__contains__).findings


def brief(findings):
    return [(each.rule, each.severity.value, each.line) for each in findings]


def transform(*lines):
    """Its first line is line 4."""
    return "\n".join(("JOB_TRANSFORM_NAMES = A", "JOB_TRANSFORM_A @=end", *lines, "@end"))


def requirement(text):
    return f"SUBMIT_REQUIREMENT_A = {text}\nSUBMIT_REQUIREMENT_NAMES = A"


@pytest.mark.parametrize(
    ("role", "text", "line", "said"),
    [
        ("execute", "START = LoadAvg < (1.0/$(Rate))", 2, "$(Rate) is not defined"),
        ("execute", "RATE =\nSTART = LoadAvg < (1.0/$(RATE))", 3, "$(RATE) is empty"),
        ("execute", "START = $(EXTRA) (Cpus > 1", 2, "never closed"),
        ("execute", "WANT_HOLD_SUBCODE = $(WANT_HOLD_SUBCODE) * 2", 2, "$(WANT_HOLD_SUBCODE) is not defined"),
        ("execute", "START = (Cpus > 1\nSTART = $(START) && Memory > 1", 2, "never closed"),
        ("execute", 'START = (Machine == "$(FULL_HOSTNAME)"', 2, "the startd exits"),
        ("execute", "START = Memory > $(DETECTED_MEMORY) &&", 2, "missing operand"),
        ("execute", "START = Memory > 2G", 2, "unit suffix"),
        ("execute", "BIG = Memory => 1\nSTART = $(BIG)\nRANK = $(BIG)", 2, "BIG breaks"),
        ("execute", "MINUTE = 60 s", 2, "MINUTE breaks"),
        ("execute", "STARTD_ATTRS = Release\nRelease = 3.1.4", 3, "Release is left out of the startd's ad"),
        ("execute", 'STARTD_ATTRS = Rack\nRack = "a"\nSLOT2_Rack = row 2', 4, "SLOT2_Rack is left out"),
        ("execute", "SLOT_TYPE_1_STARTD_ATTRS = Rack\nRack = row 2", 3, "Rack is left out"),
        ("execute", "DedicatedScheduler = DedicatedScheduler@ap", 2, "left out"),
        ("submit", "SUBMIT_ATTRS = Path\nPath = /data", 3, "the job's ad"),
        ("central", "PREEMPTION_RANK = 1 +", 2, "the negotiator exits"),
        ("submit", "SYSTEM_PERIODIC_HOLD_NAMES = A\nSYSTEM_PERIODIC_HOLD_A = (x", 3, "never fires"),
        ("submit", requirement("(RequestCpus < 4"), 2, "the schedd ignores"),
        ("submit", transform("# why", "", "SET A 1", "SET B (A +", "SET C 2"), 7, "`SET B`"),
        ("submit", transform("SET A 1 + \\", "  2", "SET B 1 + \\", "  * 2"), 6, "`SET B`"),
        ("submit", transform("N = 1", "REQUIREMENTS RequestCpus > $(N)"), 5, "macros are not expanded"),
        ("submit", transform("[", "set_A = 1;", "set_B = 1 + ;", "]"), 6, "is ignored"),
        ("submit", "JOB_TRANSFORM_NAMES = A\nJOB_TRANSFORM_A = [ set_A = 1;", 3, "never closed"),
        ("submit", "JOB_ROUTER_ROUTE_NAMES = A\nJOB_ROUTER_ROUTE_A @=end\nSET X a b\n@end", 4, "`SET X`"),
    ],
)
def test_a_syntax_error_is_found_once_at_the_line_that_wrote_it(findings, role, text, line, said):
    (finding,) = findings(**{role: text})
    assert (finding.rule, finding.line) == ("invalid-expression", line)
    assert said in finding.message


@pytest.mark.parametrize(
    ("role", "text"),
    [
        ("execute", "START = (\nSTART = true"),
        ("execute", "START = Cpus > 1 $ENV(MORE)"),
        ("execute", "START = Cpus > 1 $(MORE)"),
        ("execute", "Release = 3.1.4"),
        ("execute", "MORE = || Cpus > 1\nSTART = Memory > 1 && Disk > 1 $(MORE)"),
        ("execute", "A = x && y\nSTART = z && $(A) && w"),
        ("execute", "A = x && y\nSTART = $(A) || w"),
        ("execute", "A = 60 * 60\nRANK = 2 * $(A) / 3"),
        ("execute", "A = 60 - 1\nRANK = 2 + $(A) - 3"),
        ("execute", "A = false || y\nSTART = $(A) && w"),
        ("execute", "A = x || y\nSTART = $(A) && true"),
        ("execute", 'A = x || y\nSTART = Owner != "$(A) && w"'),
        ("execute", "Fast = true\nSTARTD_ATTRS = Fast\nSTART = Fast"),
        ("execute", "Cap = 5\nSTART = TARGET.Cap > 1 && (Cap ?: $(Cap)) > 1"),
        ("execute", "MEMORY = 4096\nSTART = Memory > 1 && MaxJobRetirementTime > 0"),
        ("execute", "START = TARGET.WantX && TARGET.RequestGPUs > 0 && Cap isnt null"),
        ("execute", "START = SlotID % 2 && (Cpus > 1) + (Memory > 1)"),
        ("execute", "START = HasA * HasB"),
        ("execute", 'START = !(Owner == "bob") && !HasA == true && !HasA =?= HasB && !HasA == 0 && !HasA > !HasB'),
        ("execute", 'START = (!HasA) =?= undefined && !$ENV(MORE) == "bob"'),
        ("execute", "RANK = !HasA * 10 > 5"),
        ("execute", """START = 'Owner' == "bob" && 'job-class' == 5 && TARGET.'a b' =?= Name && Cpus == 'my-cpus'"""),
        ("execute", """START = Owner == 'RemoteOwner' && regexp("^a", 'Project') && Name != "it's 'x'" && 'HasA'"""),
        ("execute", "START = Owner == 'Keeper'\nKeeper = \"bob\"\nSTARTD_ATTRS = Keeper"),
        ("execute", "START = 'the-owner' =!= undefined && Owner == 'the-owner'"),
        ("execute", 'HIBERNATE = "RAM"'),
        ("execute", "CLASSAD_USER_LIBS = /lib/site.so\nSTART = siteAllows(Owner)"),
        ("execute", "RANK = Cpus * Memory is undefined ? 0 : Cpus * Memory"),
        ("submit", "SYSTEM_PERIODIC_HOLD = RemoteWallClockTime > Cap ?: 3600"),
        ("submit", "SYSTEM_PERIODIC_HOLD = JobUniverse != 7 && (Exempt is undefined || !Exempt)"),
        ("submit", "SYSTEM_PERIODIC_HOLD = Exempt != true\nExempt = false\nSUBMIT_ATTRS = Exempt"),
        ("submit", transform("DEFAULT Exempt false") + "\nSYSTEM_PERIODIC_HOLD = Exempt != true"),
        ("submit", transform("N = 2", "SET A $(N) * $(MY.B) + $(FROM_ROUTE)", 'SET C "$$([f(x)])"')),
        ("submit", transform("SET A $EVAL(size(Owner))", "TEXT @=x", "set the table", "@x", "SET B = 2")),
        ("submit", transform(r'[ set_A = strcat("a\\", "b" "c"); ]')),
    ],
)
def test_what_only_looks_wrong_is_quiet(findings, role, text):
    assert brief(findings(**{role: text})) == []


@pytest.mark.parametrize(
    "text",
    [
        "A = x || y\nSTART = $(A) && z",
        "A = x || y\nSTART = z && $(A)",
        "START = x || y\nSTART = $(START) && z",
        "START = x\nSTART = $(START) || y\nSTART = $(START) && z",
        "A = 60 + 60\nRANK = $(A) * 2",
        "A = 60 * 60\nRANK = x / $(A)",
        "A = 60 + 1\nRANK = x - $(A)",
        "A = x > 1\nSTART = !$(A)",
        "A = x ? y : z\nSTART = $(A) && w",
        "A = x || y\nB = $(A)\nSTART = $(B) && z",
    ],
)
def test_a_macro_split_by_an_operator_is_reported_at_the_operator(findings, text):
    assert brief(findings(execute=text)) == [("substitution-regroups", "warning", 2 + text.count("\n"))]


@pytest.mark.parametrize(
    ("text", "version", "rule", "severity"),
    [
        ("SYSTEM_PERIODIC_HOLD = Age > Cap is undefined ? 3600 : Cap", None, "misgrouped-operator", "warning"),
        ("SYSTEM_PERIODIC_HOLD = Age > Cap ?: 3600", "23.0", "misgrouped-operator", "warning"),
        ("SYSTEM_PERIODIC_HOLD = Age > Cap ? : 3600", None, "misgrouped-operator", "warning"),
        ("SYSTEM_PERIODIC_HOLD = Age > Cap ?: false", None, "misgrouped-operator", "warning"),
        ("SYSTEM_PERIODIC_HOLD = Age > (Cap ?: 60 * 60)", None, "misgrouped-operator", "note"),
        ('SYSTEM_PERIODIC_HOLD = !Owner == "bob"', None, "misgrouped-operator", "warning"),
        ('SYSTEM_PERIODIC_HOLD = JobStatus == 2 && !toLower(Owner) =!= "bob"', None, "misgrouped-operator", "warning"),
        ("SYSTEM_PERIODIC_HOLD = !JobStatus == 2", None, "misgrouped-operator", "warning"),
        ("SYSTEM_PERIODIC_HOLD = !MemoryUsage < RequestMemory", None, "misgrouped-operator", "warning"),
        ("SYSTEM_PERIODIC_HOLD = !Cap =?= undefined", None, "misgrouped-operator", "warning"),
        ('SYSTEM_PERIODIC_HOLD = !$(A)\nA = Owner == "bob"', None, "substitution-regroups", "warning"),
        ("SYSTEM_PERIODIC_HOLD = Owner != 'bob'", None, "single-quoted-string", "warning"),
        ("SYSTEM_PERIODIC_HOLD = 'bob@a.org' =?= User", None, "single-quoted-string", "warning"),
        ("SYSTEM_PERIODIC_HOLD = OpSys == 'LINUX'", None, "single-quoted-string", "warning"),
        ("SYSTEM_PERIODIC_HOLD = Project =?= 'cms'", None, "single-quoted-string", "warning"),
        ("SYSTEM_PERIODIC_HOLD = Project =?= 'cms-prod'", None, "single-quoted-string", "note"),
        ("SYSTEM_PERIODIC_HOLD = regexp('^b.*', Owner)", None, "single-quoted-string", "warning"),
        ("SYSTEM_PERIODIC_HOLD = member(Owner, {'bob'})", None, "single-quoted-string", "warning"),
        ("SYSTEM_PERIODIC_HOLD_REASON = 'too large'", None, "single-quoted-string", "warning"),
        ("Site = 'Tier 2'\nSUBMIT_ATTRS = Site", None, "single-quoted-string", "warning"),
        ("SYSTEM_PERIODIC_HOLD = 1 < Age < 5", None, "misgrouped-operator", "warning"),
        ("SYSTEM_PERIODIC_HOLD = Age > Long ? 7200 : 3600", None, "numeric-policy", "warning"),
        ('SYSTEM_PERIODIC_HOLD = Owner == "ann" || "bob"', None, "quoted-policy", "warning"),
        ("SYSTEM_PERIODIC_HOLD = a ? b : c) && d", None, "ignored-expression-text", "warning"),
        ("SYSTEM_PERIODIC_HOLD = a ? b : c)", None, "ignored-expression-text", "note"),
        ("SYSTEM_PERIODIC_HOLD = a ? b + : c", None, "ignored-expression-text", "warning"),
        ("SYSTEM_PERIODIC_HOLD = BytesSent > 2G", "23.0", "unit-suffix", "note"),
        ("SYSTEM_PERIODIC_HOLD = Age > 2 * HOUR", None, "macro-without-dollar", "warning"),
        ("SYSTEM_PERIODIC_HOLD = Age > Cap\nCap = 5", None, "macro-without-dollar", "note"),
        ("SYSTEM_PERIODIC_HOLD = !Exempt", None, "undefined-for-ordinary-job", "note"),
        (requirement("RequestGPUs <= 2"), None, "undefined-for-ordinary-job", "note"),
        (requirement("(RequestCpus < 4)) && b"), None, "ignored-expression-text", "warning"),
    ],
)
def test_a_mistake_that_parses_gives_one_finding(findings, text, version, rule, severity):
    assert brief(findings(submit=text, version=version)) == [(rule, severity, 2)]


@pytest.mark.parametrize(
    ("text", "fixed"),
    [
        ("Release = 3.1.4\nSTARTD_ATTRS = Release", 'Release = "3.1.4"'),
        ("START = Owner != 'bob'", 'START = Owner != "bob"'),
        ('START = "Cpus > 1"', "START = Cpus > 1"),
        ('RANK = ifThenElse(Name == "CAP", CAP, $(CAP))\nCAP = 6', 'RANK = ifThenElse(Name == "CAP", $(CAP), $(CAP))'),
        ("RANK = 2 * CAP\nCAP = 1 + 2", "RANK = 2 * ($(CAP))"),
    ],
)
def test_a_repair_changes_what_the_pool_does_and_so_is_unsafe(findings, text, fixed):
    (finding,) = findings(execute=text)
    assert [edit.new.decode() for edit in finding.fix.edits] == [fixed]
    assert not finding.fix.safe


@pytest.mark.parametrize("version", ["8.8", "10.0", "23.0", "25.0"])
def test_the_policy_templates_are_quiet(tmp_path, version):
    templates = catalog_for(Version(*map(int, version.split(".")), 99)).templates["POLICY"].values()
    plain = [each.name for each in templates if "$(1" not in each.body]
    assert len(plain) > 5
    files = {f"{name}/condor_config": f"use ROLE : Personal\nuse POLICY : {name}\n" for name in plain}
    assert brief(check_pool(pool_of(tmp_path, files, version), RULES.__contains__).findings) == []


def test_a_macro_that_a_template_splits_is_one_note(findings):
    text = "BIG = Cpus > 1 || Memory > 2\nuse POLICY : Want_Hold_If(BIG, 3, too big)"
    assert brief(findings(execute=text)) == [("substitution-regroups", "note", 2)]


def test_other_argument_counts_give_error():
    samples = ("1", '"a"', "{1}", "true")
    for name in filter(argument_counts, classad.function_names(DEFAULT_VERSION) - {"time"}):
        for count in set(range(6)) - set(argument_counts(name)):
            calls = [f"{name}({', '.join([sample] * count)})" for sample in samples]
            assert all(classad.evaluate(call, DEFAULT_VERSION) is classad.ERROR for call in calls), (name, count)


def test_the_reported_tests_for_absence_do_not_work():
    assert classad.evaluate("Cap isnt defined", DEFAULT_VERSION, {"Cap": "1"}) is True
    assert classad.evaluate("Cap != undefined", DEFAULT_VERSION, {"Cap": "1"}) is classad.UNDEFINED


def test_an_ordinary_job_has_only_standard_attributes_and_none_that_must_be_asked_for(real_tool, tmp_path):
    write(tmp_path, {"job": "executable = /bin/true\nqueue\n", "config": ""})
    command = [real_tool.prefix / "bin" / "condor_submit", "-dry-run", "ad", "job"]
    environment = {"CONDOR_CONFIG": str(tmp_path / "config"), "_CONDOR_NETWORK_INTERFACE": "127.0.0.1"}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True, timeout=30)
    names = {line.partition("=")[0].lower() for line in (tmp_path / "ad").read_text().splitlines() if "=" in line}
    assert "requestmemory" in names
    assert names.isdisjoint(ONLY_ON_REQUEST)
    assert [name for name in names if not is_standard(name)] == []


def test_attribute_misspelt_in_a_macro_is_one_finding_that_underlines_the_name(tmp_path):
    line = "IsLarge = TARGET.RequestMemroy > 8000"
    [finding] = found(check(tmp_path, execute=f"{line}\nSTART = $(IsLarge)\nRANK = $(IsLarge)"))
    assert (finding["rule"], finding["line"]) == ("misspelt-attribute", 2)
    assert line[finding["column"] - 1 :].startswith("RequestMemroy")


def test_misspelt_attribute_names_the_sites_knob_rather_than_a_default_that_uses_it(tmp_path):
    lines = "DAEMON_LIST = $(DAEMON_LIST) DEFRAG\nDEFRAG_WHOLE_MACHINE_EXPR = Cpus == TotalCpu"
    [finding] = found(check(tmp_path, central=lines))
    assert "undefined in DEFRAG_WHOLE_MACHINE_EXPR" in finding["message"]
