"""Which files are read, what stops a load, and how reading goes on after it."""

import pytest
from evaluator_support import read

from condor_lint.language.parsing.syntax import Kind, parse, syntax_problems, template_language
from condor_lint.language.records import LoadFailure, State


def problems(configuration):
    return [(problem.kind, problem.origin.line) for problem in configuration.problems]


def test_a_folder_is_read_in_byte_order_less_the_excluded_names():
    files = {f"d/{name}": f"A = $(A) {name}\n" for name in ("a", "9", "10", "Z", "b.rpmnew")}
    configuration = read("LOCAL_CONFIG_DIR = $(CONFIG_ROOT)/d, absent\n", files)
    assert configuration.lookup("A").text == " 10 9 Z a"
    assert configuration.excluded == ("/etc/condor/d/b.rpmnew",)
    assert (len(configuration.files), configuration.problems, configuration.gaps) == (5, (), ())


@pytest.mark.parametrize("text", ["include : absent\n", "LOCAL_CONFIG_FILE = absent\n"])
def test_a_required_file_that_is_absent_is_a_problem(text):
    assert problems(read(text)) == [(LoadFailure.INCLUDE, 1)]


@pytest.mark.parametrize(
    "text", ["include ifexist : absent\n", "LOCAL_CONFIG_FILE = absent\nREQUIRE_LOCAL_CONFIG_FILE = false\n"]
)
def test_an_optional_file_that_is_absent_is_empty(text):
    configuration = read(text)
    assert (configuration.problems, configuration.gaps) == ((), ())


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("include : /srv/other", "/srv/other"),
        ("include ifexist : $(HOSTNAME).conf", "_unknown_.conf"),
        ("include command : make-config now", "make-config now"),
        ("LOCAL_CONFIG_FILE = make-config |", "make-config"),
        ("LOCAL_CONFIG_DIR = /srv/d", "/srv/d"),
    ],
)
def test_what_cannot_be_read_is_a_gap_and_seen_values_stand(text, what):
    configuration = read(f"A = 1\n{text}\n")
    assert [(gap.what, gap.origin.line) for gap in configuration.gaps] == [(what, 2)]
    assert (configuration.problems, configuration.lookup("A").text) == ((), "1")


def test_the_known_items_of_a_partly_unknown_list_are_read():
    configuration = read("LOCAL_CONFIG_FILE = $(HOSTNAME).local, common\n", {"common": "A = 1\n"})
    assert (configuration.lookup("A").text, len(configuration.gaps)) == ("1", 1)


def test_the_stated_output_of_a_command_is_read():
    configuration = read("include command : make-config\n", commands=(("make-config", "A = 1"),))
    assert (configuration.lookup("A").text, configuration.gaps) == ("1", ())


def test_one_run_shows_every_error():
    configuration = read("junk\nA = 1\nif true\nB-C = 2\nuse ROLE : Exeucte\nif 1 > 2\nD = 1\nendif\nerror : $(A)!\n")
    assert problems(configuration) == [
        (LoadFailure.SYNTAX, 1),
        (LoadFailure.CONDITION, 3),
        (LoadFailure.SYNTAX, 4),
        (LoadFailure.TEMPLATE, 5),
        (LoadFailure.CONDITION, 6),
        (LoadFailure.ERROR_STATEMENT, 9),
    ]
    assert configuration.problems[-1].message.endswith("1!")
    assert [gap.what for gap in configuration.gaps] == ["use ROLE:Exeucte"]
    assert (configuration.lookup("A").text, configuration.lookup("D").state) == ("1", State.UNKNOWN)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("<<<<<<< HEAD\nif true\nA = 1\n=======\nif false\nA = 2\n>>>>>>> topic\nelse\nendif\n", 1, "merge conflict"),
        ("A = a &&\n  b &&\n  c\n", 2, "does not end in a backslash"),
        ("A = a \\\n# note\nb\n", 3, "comment on line 2"),
        ("A = a \\ # note\nb\n", 2, "follows the backslash"),
        ("A @=end\n [ x;\n y ]\n@END\n", 1, "exactly `@end`"),
        ("A @=end\n [ x;\n y ]\n\n", 1, "exactly `@end`"),
        ("A 1\n", 1, "no ="),
        ("else\nA = 1\nendif\n", 1, "no matching `if`"),
    ],
)
def test_one_mistake_is_one_problem_and_leaves_its_knob_unknown(text, line, cause):
    configuration = read(text + "B = after\n")
    [problem] = configuration.problems
    assert problem.origin.line == line and cause in problem.message
    assert (configuration.lookup("A").state, configuration.lookup("B").text) == (State.UNKNOWN, "after")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("A = 1\n".encode("utf-8-sig"), "byte-order mark"),
        ("# note\r\nA = 1\r\n".encode("utf-16"), "UTF-16"),
        ("A = 1\n".encode("utf-16-le"), "UTF-16"),
        ("A\u00a0= 1\n", "no-break space"),
        (b"A\xa0= 1\n", "no-break space"),
        ("A\u200b = 1\n", "zero-width space"),
        ("if true\nA = 1\n\u00a0endif\n", "no-break space"),
        ("if\u00a0true\nA = 1\nendif\n", "no-break space"),
        ("A = 1\n\x1a", "Ctrl-Z"),
        ("B = 2\n  A = 1", "no final newline"),
    ],
)
def test_an_invisible_cause_is_named_and_the_statement_is_read_as_meant(data, cause):
    configuration = read(data)
    [problem] = configuration.problems
    assert cause in problem.message and problem.fatal
    assert configuration.lookup("A").text == "1"


def test_big_endian_utf_16_without_a_mark_is_silently_empty():
    configuration = read("A = 1\n".encode("utf-16-be"))
    assert [problem.fatal for problem in configuration.problems] == [False]
    assert configuration.lookup("A").state is State.UNDEFINED


def test_bytes_that_are_not_utf_8_round_trip():
    assert read(b"A = caf\xe9\r\n").lookup("A").text.encode("utf-8", "surrogateescape") == b"caf\xe9"


def test_an_unrendered_template_is_one_gap_and_what_it_assigns_is_unknown():
    template = "{% if big %}\nA = {{ lease }}\n{% endif %}\nuse ROLE : {{ role }}\nif {{ x }}\n"
    configuration = read("B = 1\ninclude : t\n", {"t": template})
    assert [gap.why for gap in configuration.gaps] == ["it is an unrendered Jinja template"]
    assert configuration.problems == ()
    assert (configuration.lookup("A").state, configuration.lookup("B").text) == (State.UNKNOWN, "1")


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("A = {{ lease }}", "Jinja"),
        ("A = {{hosts | join(', ')}}", "Jinja"),
        ("{%- for x in y %}", "Jinja"),
        ("A = <%= @lease %>", "ERB"),
        ("<% if @big -%>", "ERB"),
        ("# {{ ansible_managed }}\nA = 1", None),
        ('A = {{1, 2}, {3}} =?= {{"a"}} || {{Cpus, Memory}}', None),
        ("A = --format {{.Id}} {{json .State}}", None),
        ("A = cpus=50%, disk<%", None),
    ],
)
def test_templates_are_told_from_configuration(text, language):
    assert template_language("site.conf", text.encode()) == language


def test_a_branch_that_is_not_taken_is_checked_only_on_request():
    text = "if false\njunk\nendif\n"
    assert read(text).problems == ()
    assert [problem.origin.line for problem in syntax_problems("/f", text.encode())] == [2]


def test_an_old_release_refuses_a_conditional():
    assert "8.1.5" in read("if true\n", version="8.0.4").problems[0].message


def test_statements_keep_their_physical_lines_and_copies_share_them():
    data = b"# note\nA is = 6\\\n  # was 70\nB = 1\n"
    parsed = parse("/a", data)
    comment, statement, _ = parsed.statements
    assert (comment.kind, statement.value, statement.dropped) == (Kind.COMMENT, "60", "is")
    assert parsed.physical(statement) == ("A is = 6\\", "  # was 70")
    assert parse("/b", data).statements is parsed.statements
