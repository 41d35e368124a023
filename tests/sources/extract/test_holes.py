"""A hole never causes a finding, and hides no more than it must."""

import pytest
from support import run

TEMPLATE = "condor_config.local.j2"


def findings(repo, text, role="Execute"):
    repo({TEMPLATE: f"use ROLE : {role}\n{text}"})
    found = run("check", "--format", "json").json["findings"]
    return [(each["rule"], each["line"] - 1) for each in found if each["file"]]


@pytest.mark.parametrize(
    "text",
    [
        "{{ name }} = 5",
        "SLOT_TYPE_{{ n }} = cpus=1\nNUM_SLOTS_TYPE_{{ n }} = 1",
        "{{ daemon }}.MAX_FILE_DESCRIPTORS = 5000",
        "{{ more_settings }}",
        "{{ more_settings }}\nSTART = $(SET_BY_THEM)",
        "START = Memory > 5 && \\\n  {{ rest }}",
        "START = Memory > 5 &&\n{{ rest }}",
        "START = Memory > 5 {{ rest }}",
        "START = {{ a }} {{ b }} {{ c }}",
        "START = Owner == '{{ a }}' || {{ b }}".replace("'", '"'),
        "START = {{ function }}(Owner)",
        "START = $({{ macro }})",
        "START = $(POLICY_{{ kind }})\nPOLICY_a = True",
        "START = TARGET.{{ attribute }} =?= True",
        "START = {{ a }} || Memory > 1",
        "RANK = {{ n }}.5 * 1{{ zeros }}",
        "MAXJOBRETIREMENTTIME = {{ hours }} * 3600",
        "UPDATE_INTERVAL = {{ n }}0",
        "RUNBENCHMARKS = {{ wanted }}",
        "use {{ category }} : {{ name }}",
        "use FEATURE : {{ feature }}",
        "use FEATURE : PartitionableSlot({{ n }})",
        "use POLICY : Limit_Job_Runtimes({{ seconds }})",
        "use {{ both }}",
        "if {{ on }}\nSTART = True\nelse\nSTART = False\nendif",
        "if version >= {{ version }}\nSTART = True\nendif",
        "if defined {{ name }}\nSTART = True\nendif",
        "{{ opening }}\nSTART = True\nendif",
        "include : {{ path }}",
        "include : /etc/condor/{{ name }}.conf",
        "DAEMON_LIST = $(DAEMON_LIST) {{ daemons }}",
        "STARTD_ATTRS = $(STARTD_ATTRS) {{ names }}\nRack = 7",
        "STARTD_ATTRS = $(STARTD_ATTRS) Rack\n{{ name }} = 7",
        "STARTD_ATTRS = $(STARTD_ATTRS) Site\nSite = {{ site }}",
        "STARTD_CRON_JOBLIST = {{ jobs }}\nSTARTD_CRON_DISK_EXECUTABLE = /bin/df",
        "SEC_DEFAULT_AUTHENTICATION_METHODS = FS, {{ methods }}",
        "SEC_DEFAULT_AUTHENTICATION = {{ level }}",
        "ALLOW_WRITE = *.{{ domain }}\nCONDOR_HOST = {{ cm }}:{{ port }}",
        "LOWPORT = {{ low }}\nHIGHPORT = {{ high }}",
        "# {{ ansible_managed }}",
        "JOB_TRANSFORM_NAMES = A\nJOB_TRANSFORM_A @=end\n  SET X {{ x }}\n  {{ more }}\n@end\nuse ROLE : Submit",
        "{% if a %}\nSTART = True\n{% else %}\nSTART = False\n{% endif %}",
        "{% if a %}\nSTART = True\n{% endif %}\n{% if b %}\nSTART = False\n{% endif %}",
        "START = True\n{% if a %}\nSTART = False\n{% endif %}",
        "START = {% if a %}True{% else %}False{% endif %}",
        "START = (Memory > 1{% if a %} && Cpus > 1){% else %}){% endif %}",
        "START = {% if a %}({% endif %}Memory > 1{% if a %}){% endif %}",
        "START = Memory > 1 \\\n{% if a %}\n  && Cpus > 1\n{% else %}\n  && Disk > 1\n{% endif %}",
        "{% if a %}\nif defined X\n{% else %}\nif defined Y\n{% endif %}\nSTART = True\nendif",
        "{% if a %}\nLIMIT = 5\n{% endif %}\n{% if b %}\nSTART = Memory > $(LIMIT)\n{% endif %}",
        "{% if a %}\nDAEMON_LIST = MASTER STARTD\n{% else %}\nDAEMON_LIST = MASTER SCHEDD\n{% endif %}",
        "{% if submits %}\nuse ROLE : Submit\nMAX_JOBS_RUNNING = 50\n{% endif %}",
        "{% if submits %}\nMAX_JOBS_RUNNING = 50\n{% endif %}",
        "{% for each in names %}\n{{ each }} = 1\nSTARTD_ATTRS = $(STARTD_ATTRS) {{ each }}\n{% endfor %}",
        "ALLOW_WRITE = {% for each in hosts %}{{ each }}, {% endfor %}localhost",
    ],
)
def test_text_that_may_be_right_gives_no_finding(repo, text):
    assert findings(repo, text) == []


@pytest.mark.parametrize(
    ("text", "rule", "line"),
    [
        ("START = (Memory > {{ n }}", "invalid-expression", 1),
        ("START = (Memory > {{ n }} && Cpus > {{ m }}", "invalid-expression", 1),
        ("START = Memory > {{ n }} && Cpus > {{ m }})", "invalid-expression", 1),
        ("START = ({{ a }} {{ b }} {{ c }}", "invalid-expression", 1),
        ('START = Owner == "{{ name }}', "invalid-expression", 1),
        ("CLAIM_WORKLIEF = {{ n }}", "misspelt-knob", 1),
        ("{{ more }}\nCLAIM_WORKLIEF = 5", "misspelt-knob", 2),
        ("use FEATURE : {{ x }}\nCLAIM_WORKLIEF = 5", "misspelt-knob", 2),
        ("{{ more }}\nUPDATE_INTERVAL = often", "invalid-value", 2),
        ("{% if a %}\nCLAIM_WORKLIEF = 5\n{% endif %}", "misspelt-knob", 2),
        ("{% if a %}\nCLAIM_WORKLIFE = 5000\n{% else %}\nCLAIM_WORKLIEF = 5000\n{% endif %}", "misspelt-knob", 4),
        ("CLAIM_WORKLIEF = {% if a %}1{% else %}2{% endif %}", "misspelt-knob", 1),
        ("{% if a %}\nUPDATE_INTERVAL = often\n{% else %}\nUPDATE_INTERVAL = 60\n{% endif %}", "invalid-value", 2),
        ("{% if a %}\nUPDATE_INTERVAL = 60\n{% else %}\nUPDATE_INTERVAL = often\n{% endif %}", "invalid-value", 4),
        (
            "{% if a %}\nUPDATE_INTERVAL = x y\n{% endif %}\n{% if b %}\nUPDATE_INTERVAL = 9\n{% endif %}",
            "invalid-value",
            2,
        ),
        ("UPDATE_INTERVAL = {% if a %}60{% else %}often{% endif %}", "invalid-value", 1),
        ("{% if a %}\nSTART = (Memory > {{ n }}\n{% endif %}", "invalid-expression", 2),
        ("{% if a %}\nuse FEATURE : GPSs\n{% endif %}", "unknown-template", 2),
        ("use FEATURE : GPSs, {{ more }}", "unknown-template", 1),
        ("{% if a %}\nnonsense here\n{% endif %}", "syntax-error", 2),
        ("if {{ on }}\nSTART = True", "bad-conditional", 1),
        ("UPDATE_INTERVAL = {{ n }} # seconds", "trailing-comment", 1),
    ],
)
def test_what_is_wrong_whatever_the_holes_hold_is_found_once(repo, text, rule, line):
    assert findings(repo, text) == [(rule, line)]


def test_a_finding_quotes_the_template_and_not_its_rendering(repo):
    repo({TEMPLATE: "START = (Memory > {{ limit }}"})
    [finding] = run("check", "--format", "json").json["findings"]
    assert finding["locations"][0]["statement"] == "START = (Memory > {{ limit }}"
    assert "_unknown_" not in str(finding)


@pytest.mark.parametrize("command", [["outages"], ["advise", "JOB_DEFAULT_LEASE_DURATION"]])
def test_figures_say_which_hole_stops_them(repo, command):
    repo({TEMPLATE: "use ROLE : Submit\nJOB_DEFAULT_LEASE_DURATION = {{ site_lease }}"})
    result = run(*command)
    assert "site_lease" in result.out + result.err


@pytest.mark.parametrize(
    "comment", ["# condor-lint: ignore misspelt-knob: ours", "{# condor-lint: ignore misspelt-knob: ours #}"]
)
def test_a_comment_of_either_language_silences_a_finding(repo, comment):
    assert findings(repo, f"{comment}\nCLAIM_WORKLIEF = {{{{ n }}}}\nUPDATE_INTERVALL = 5") == [("misspelt-knob", 3)]


def test_a_baseline_outlives_a_moved_line(repo):
    repo({TEMPLATE: "CLAIM_WORKLIEF = {{ n }}"})
    run("check", "--write-baseline", "accepted.json")
    repo({TEMPLATE: "CONDOR_HOST = {{ cm }}\nCLAIM_WORKLIEF = {{ n }}"})
    assert run("check").status == 1
    assert run("check", "--baseline", "accepted.json").status == 0


def test_a_fix_changes_the_template_and_keeps_its_tags(repo):
    text = "{% if a %}\nCLAIM_WORKLIEF = {% if b %}{{ n }}{% else %}600{% endif %}\n{% endif %}"
    top = repo({TEMPLATE: text})
    run("check", "--fix", "--unsafe-fixes")
    assert (top / TEMPLATE).read_text() == text.replace("WORKLIEF", "WORKLIFE") + "\n"


def test_the_settings_file_fills_holes(repo):
    repo({"condor-lint.toml": '[templates.variables]\ninterval = "often"'})
    assert findings(repo, "UPDATE_INTERVAL = {{ interval }}") == [("invalid-value", 1)]
