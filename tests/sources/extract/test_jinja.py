import pytest
from support import check, found

from condor_lint.language.document import Document
from condor_lint.sources.extract.jinja.documents import documents_of
from condor_lint.sources.extract.jinja.extractor import unfilled
from condor_lint.sources.extract.jinja.values import NotRendered


def rendered(text):
    (document,) = documents_of(unfilled(Document.plain("/a.j2", text.encode())))
    return document


def places(document):
    return [(each["rule"], each["line"], each["column"]) for each in found(document)]


@pytest.mark.parametrize("name", ["condor_config.local.j2", "condor_config.local", "config.d/10-site.conf"])
@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_lone_template_is_checked_at_its_own_lines(tmp_path, name, start, line_end):
    text = "{# é #}\nCONDOR_HOST = {{ cm }}\n{% if big -%}\n\n  {# é #}MAX_JOBS_RUNING = {{ n }}\n{% endif %}\n"
    document = check(tmp_path, {name: start + text.replace("\n", line_end)})
    assert places(document) == [("misspelt-knob", 5, 10)]
    assert [each["state"] for each in document["files"]] == ["partly-checked"]


def test_a_bracket_that_no_value_can_balance_is_reported(tmp_path):
    text = "CONDOR_HOST = cm\nSTART = ifThenElse((Cpus > ({{ n }}), true, false)\n"
    assert [each[:2] for each in places(check(tmp_path, {"condor_config.j2": text}))] == [("invalid-expression", 2)]


def test_holes_and_branches_cause_no_finding(tmp_path):
    text = """\
{{ ansible_managed | comment }}
use ROLE : {{ role }}
{% if a %}
UPDATE_INTERVAL = 60
{% else %}
UPDATE_INTERVAL = {{ lookup('pipe', 'date') }}
{% endif %}
ALLOW_WRITE = {% for each in hosts %}{{ each }}, {% endfor %}

ALLOW_READ = \\
{% for each in hosts %}
  {{ each }}, \\
{% endfor %}
  localhost
{% for name, value in knobs.items() %}
{{ name }} = {{ value }}
{% endfor %}
"""
    assert places(check(tmp_path, {"condor_config.j2": text})) == []


@pytest.mark.parametrize(
    "template",
    [
        "{% set x = 1 %}{% if a %}{% set x = 2 %}{% endif %}{{ x }}",
        "{% set x = [] %}{% for each in a %}{% set _ = x.append(1) %}{% endfor %}{{ x | length }}",
        "{% set x = [1] %}{% set _ = x.pop() %}{{ x | length }}",
        "{{ 1 | a_filter_plugin }}",
        "{{ [1, a] | max }}",
        "{{ 1 / 0 }}",
        "{{ [] | first }}",
        "{{ ''.__class__ }}",
        "{{ '{0.__class__}'.format(1) }}",
        "{{ '%999999999d' % 1 }}",
    ],
)
def test_what_cannot_be_known_is_a_hole(template):
    assert rendered(template).text == b"_unknown_\n"


def test_a_condition_that_one_side_settles_is_decided():
    document = rendered("{% if a and false %}no{% elif a or true %}yes{% endif %}")
    assert (document.text, any(each.doubt for each in document.slices)) == (b"yes\n", False)


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", "more work"),
        ("{% set n = range(9999) | list %}{% for a in n %}{% if 'a' in n %}{% endif %}{% endfor %}", "more work"),
        ("{{ range(10 ** 9) | list }}", "range"),
        ("{{ 'a' * 10 ** 10 }}", "characters"),
        ("{{ 9 ** (9 ** 9) }}", "characters"),
        ("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "levels deep"),
        ("{{ " + "(" * 2000 + " }}", "nested"),
        ("A = 1\n{% if %}", "line 2"),
    ],
    ids=range(8),
)
def test_past_the_limits_a_template_is_refused(template, cause):
    with pytest.raises(NotRendered, match=cause):
        rendered(template)


def test_a_refused_template_is_named(tmp_path):
    files = {"condor_config.j2": "CONDOR_HOST = cm\n{% if a %}\n", "other/condor_config": "CONDOR_HOST = cm\n"}
    states = [each["state"] for each in check(tmp_path, files)["files"] if each["file"].endswith(".j2")]
    assert states == ["not-checked"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("user.yaml.j2", "#cloud-config\nwrite_files:\n- path: /etc/condor/config.d/1\n  content: |\n    {}\n"),
        ("start.sh.j2", "#!/bin/sh\n\n\ncat > /etc/condor/config.d/1 <<'END'\n    {}\nEND\n"),
    ],
)
def test_the_template_of_another_carrier_is_read_through(tmp_path, name, text):
    document = check(tmp_path, {name: text.replace("{}", "MAX_JOBS_RUNING = {{ n }}")})
    assert places(document) == [("misspelt-knob", 5, 5)]
