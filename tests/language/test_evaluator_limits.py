"""Input that would hang or exhaust HTCondor gets a clear refusal."""

import os.path
import re

import pytest
from evaluator_support import read
from hypothesis import given, settings
from hypothesis import strategies as st

from condor_lint.language import limits
from condor_lint.language.loading import exclusion
from condor_lint.language.parsing.syntax import syntax_problems
from condor_lint.language.records import Fault, LoadFailure


def chain(value, last, length):
    return "".join(f"A{n} = {value.format(n + 1)}\n" for n in range(length)) + f"A{length} = {last}\n"


@pytest.mark.parametrize(
    "text",
    [
        chain("$(A{0})$(A{0})", "x", 50),
        chain("$(A{0})", "x", 2000),
        chain("$INT(A{0})", "1", 2000),
        "A0 = x\n" + "A0 = $(A0)$(A0)\n" * 60,
        "A0 = " + "$(a:" * 50_000 + ")-)\n",
        "A0 = $ENV(AGAIN)\n",
    ],
    ids=["doubling", "deep", "deep functions", "self-doubling", "unclosed", "endless"],
)
def test_a_huge_expansion_is_refused_and_other_knobs_stand(text):
    configuration = read(text + "B = $(C)\nC = fine\n", environment=(("AGAIN", "$ENV(AGAIN)"),))
    value = configuration.lookup("A0")
    assert value.fault is Fault.LIMIT and "limit" in value.why
    assert configuration.lookup("B").text == "fine"


def test_doubling_to_nothing_is_answered():
    value = read(chain("$(A{0})$(A{0})", "", 55)).lookup("A0")
    assert (value.text, value.fault) == (None, None)
    assert {reference.name for reference in value.references} == {f"A{n}" for n in range(1, 56)}


def test_the_depth_limit_does_not_depend_on_earlier_look_ups():
    configuration = read(chain("$(A{0})", "x", 100))
    assert [configuration.lookup(name).text for name in ("A0", "A50", "A0")] == [None, "x", None]


def test_a_long_value_with_many_references_is_expanded():
    assert read("B = b\nA = " + "$(B) $$(C) " * 20_000 + "\n").lookup("A").text == ("b $$(C) " * 20_000).strip()


def test_a_file_that_includes_itself_twice_ends():
    configuration = read("include : condor_config\ninclude : condor_config\nA = 1\n")
    assert {problem.kind for problem in configuration.problems} == {LoadFailure.INCLUDE}
    assert (configuration.lookup("A").text, configuration.gaps) == ("1", ())


def test_includes_that_fan_out_are_cut_off():
    files = {f"f{n}": f"include ifexist : f{n + 1}\n" * 9 for n in range(15)}
    [gap] = read("include : f0\n", files).gaps
    assert "5,000 files" in gap.why


def test_a_huge_file_is_a_gap():
    [gap] = read("include : big\n", {"big": b"#" * (limits.FILE_BYTES + 1)}).gaps
    assert "4 MiB" in gap.why


def test_problems_of_one_file_are_capped():
    assert len(read("junk\n" * 500).problems) == limits.PROBLEMS_PER_FILE


@pytest.mark.parametrize(
    ("pattern", "problems", "gaps"),
    [
        ("^(a+)+$", 0, 0),
        ("^(a|aa)+$", 0, 1),
        ("(a", 1, 0),
        (r"(b)\1", 0, 0),
        ("((a{9999}){9999}){9999}", 0, 1),
        ("(?R)", 0, 1),
        ("(?:b){e<=1}", 0, 1),
        ("(" * 5000, 0, 1),
    ],
    ids=lambda value: str(value)[:24],
)
def test_no_exclusion_pattern_stops_the_reading(pattern, problems, gaps):
    text = f"LOCAL_CONFIG_DIR = d\nLOCAL_CONFIG_DIR_EXCLUDE_REGEXP = {pattern}\n"
    configuration = read(text, {"d/" + "a" * 80 + "!": "A = 1\n"})
    assert (len(configuration.problems), len(configuration.gaps)) == (problems, gaps)
    assert configuration.lookup("A").text == "1"


PATTERNS = st.recursive(
    st.sampled_from(["a", "B", ".", r"\.", "[^a-b]", r"[\d~]", "^", "$", r"\b", "(?<!a)"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["{}{}", "({}|{})", "({})*{}", "({}){{1,2}}?{}", "(?!{}){}", "(?i:{}){}"]),
        inner,
        inner,
    ),
    max_leaves=6,
)


@settings(derandomize=True, database=None, deadline=None)
@given(PATTERNS, st.text("abB.1~", min_size=1, max_size=5))
def test_the_pattern_matcher_agrees_with_python(pattern, name):
    assert bool(exclusion.excluded(pattern, (name,))) == bool(re.search(pattern, name))


FRAGMENTS = (
    b"A|\n|\n|\n| = |=|:|\\|#|@=|@|$(|$(A)|)|$INT(|$Fd(|$SUBSTR(A,|,%|if |else|endif|use |ROLE|include|error|\0|\xff"
    b"|\xef\xbb\xbf|\xff\xfe|\xc2\xa0|<<<<<<< |=======|{{ |LOCAL_CONFIG_FILE|LOCAL_CONFIG_DIR|1| "
).split(b"|")


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30).map(b"".join), st.sampled_from(["7.6", "8.4", "25.13"]))
def test_any_bytes_give_problems_that_point_into_the_file(data, version):
    configuration = read(data, version=version)
    configuration.lookup("A")
    for problem in (*configuration.problems, *syntax_problems("/f", data)):
        assert 1 <= problem.origin.line <= data.count(b"\n") + 1


def test_a_host_past_the_statement_limit_is_refused_without_reading_its_long_files():
    configuration = read("include : long\n" * 3, {"long": "A = 1\n" * (limits.STATEMENTS_PER_HOST // 3 + 1)})
    assert [os.path.basename(gap.what) for gap in configuration.gaps] == ["long", "the rest of the configuration"]
    assert all("1,000,000 statements" in gap.why for gap in configuration.gaps)
    assert not configuration.assignments


def test_a_long_file_within_the_limit_is_read_whole():
    configuration = read("include : long\n", {"long": "\n" * 30_000 + "A = 1\n"})
    assert ([each.name for each in configuration.assignments], list(configuration.gaps)) == (["A"], [])
