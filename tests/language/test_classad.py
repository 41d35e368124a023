"""Syntax, structure and values of ClassAd expressions."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from condor_lint.catalog import Version
from condor_lint.language import bindings, classad
from condor_lint.language.classad import ERROR, UNDEFINED, ParseError, Undecidable, evaluate, parse
from condor_lint.language.classad.arithmetic import fold
from condor_lint.language.classad.functions import WHY_NOT_EVALUATED

CURRENT = Version(25, 0, 13)
OLD = Version(23, 0, 28)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def grouped(node, text):
    """The text with every operation in parentheses."""
    if not node.children:
        return text[node.start : node.end]
    pieces, position = [], node.start
    for child in node.children:
        pieces += [text[position : child.start], grouped(child, text)]
        position = child.end
    return "(" + "".join(pieces) + text[position : node.end] + ")"


@pytest.mark.parametrize(
    ("text", "cause", "at"),
    [
        ("(Cpus > 1 && (Memory > 2)", "unbalanced parenthesis", "(Cpus"),
        ("Cpus > 1)", "unbalanced parenthesis", ")"),
        ('member(Owner, {"a", "b")', "unbalanced brace", ")"),
        ('Owner == "ann', "unbalanced quote", '"ann'),
        ("Cpus > 1 # big", "comment", "#"),
        ("Owner == “ann”", "curly quote", "“"),
        ('Owner = "ann"', "single `=`", "="),
        ("Cpus => 2", "write `>=`", "=>"),
        ("Cpus <> 2", "write `!=`", "<>"),
        ("Cpus =? 2", "write `=?=`", "=?"),
        ("a and b", "write `&&`", "and"),
        ("Cpus > $LIMIT", "stray `$`", "$"),
        ("Cpus > 1 &&", "missing operand after `&&`", "&&"),
        ("|| Cpus", "missing operand before `||`", "||"),
        ("a && () ", "missing operand between `(` and `)`", ")"),
        ("max({1, 2,})", "missing operand", "}"),
        ("Memory > 2GB", "unit suffix", "2GB"),
        ("(a) (b)", "no operator between two values", "(b"),
        ("Cpus > 1;", "stray `;`", ";"),
        ("a ? b", "no matching `:`", ""),
        ("a \\ && b", "stray backslash", "\\"),
        ("a\xa0&& b", "no-break space", "\xa0"),
        ("a – b", "en dash", "–"),
        ("Hour == 08", "leading zero", "08"),
        ("a ?: !b", "needs parentheses", "!"),
    ],
)
def test_a_syntax_error_names_its_cause_and_place(text, cause, at):
    with pytest.raises(ParseError) as caught:
        parse(text, CURRENT)
    assert cause in str(caught.value)
    assert caught.value.offset == (text.index(at) if at else len(text))


def test_nodes_keep_their_spans_and_scopes():
    text = " my.Cpus isnt undefined &&\n f(Target.Memory, Job.Owner)[0] "
    tree = parse(text, CURRENT)
    assert [text[child.start : child.end] for child in tree.children] == [
        "my.Cpus isnt undefined",
        "f(Target.Memory, Job.Owner)[0]",
    ]
    assert tree.left.operator == "=!="
    assert classad.precedence(tree) < classad.precedence(tree.left) < classad.precedence(tree.right)
    references = [(each.scope, each.name) for each in classad.attributes(tree)]
    assert references == [("MY", "Cpus"), ("TARGET", "Memory"), (None, "Job")]


@pytest.mark.parametrize(
    ("text", "version", "expected"),
    [
        ("a ?: b + c", Version(23, 9, 6), "(a ?: (b + c))"),
        ("a ?: b + c", Version(23, 10, 1), "((a ?: b) + c)"),
        ("a ? : b + c", Version(25, 12, 2), "(a ? : (b + c))"),
        ("a ? : b + c", Version(25, 13, 2), "((a ? : b) + c)"),
    ],
)
def test_the_precedence_of_elvis_follows_the_version(text, version, expected):
    assert grouped(parse(text, version), text) == expected


def test_elvis_is_refused_before_it_existed():
    with pytest.raises(ParseError, match=r"8\.5\.7"):
        parse("a ?: b", Version(8, 4, 12))


def test_what_follows_an_outermost_conditional_is_dropped():
    assert classad.ignored_tail("a ? b : c) && d", CURRENT) == ") && d"
    assert classad.ignored_tail("a ? b : c // why", CURRENT) == ""


def test_a_broken_middle_operand_is_dropped_until_25_13():
    assert "missing operand" in str(parse("a ? b + : c", CURRENT).discarded)
    with pytest.raises(ParseError):
        parse("a ? b + : c", Version(25, 13, 2))


def test_functions_follow_the_version_and_its_stable_series():
    releases = [Version(10, 0, 5), Version(10, 0, 6), Version(10, 1, 0), Version(10, 6, 0)]
    assert [classad.is_function("STRINGLISTSUBSETMATCH", each) for each in releases] == [False, True, False, True]
    assert classad.is_function("SlotEval", CURRENT)
    assert not classad.is_function("ifThen", CURRENT)
    assert evaluate('join(",", 1, 2)', Version(8, 4, 0)) is ERROR


def test_the_bindings_know_every_function_that_is_evaluated():
    shapes = ["1", '"1"', "{1}", "1, 1", '"1", "1"', "1, {1}", '"1", {"1"}', '"<", {1}, 1', '"1", "1", "1"', '"1", 0']
    shapes += ["true, 1, 1", '"A=1"', '{"1"}']
    names = [name for name in classad.function_names(CURRENT) if name.lower() not in {*WHY_NOT_EVALUATED, "eval"}]
    assert [name for name in names if all(evaluate(f"{name}({each})", CURRENT) is ERROR for each in shapes)] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cpus", 8),
        ("TARGET.Cpus", 1),
        ("Wants", True),
        ("MY.Owner", UNDEFINED),
        ("Owner", "ann"),
        ('eval("Owner")', "ann"),
        ("[Cpus = 2; Twice = Cpus * 2].Twice + Cpus", 12),
    ],
)
def test_references_resolve_as_in_a_match(text, expected):
    machine = {"Cpus": "8", "Unreached": "time()"}
    job = {"Cpus": "1", "Owner": '"ann"', "Wants": "MY.Cpus < TARGET.Cpus"}
    assert evaluate(text, CURRENT, machine, job) == expected


@pytest.mark.parametrize(
    "text",
    [
        "time() > 0",
        "MY.CurrentTime",
        "random(5)",
        'userHome("root")',
        "formatTime(0)",
        'eval("time()")',
        'eval(strcat("ti", "me()"))',
        'MY["Age"]',
        "Age",
        "Loop",
        "20_unknown_",
    ],
)
def test_what_depends_on_run_time_is_undecidable(text):
    with pytest.raises(Undecidable):
        evaluate(text, CURRENT, {"Age": "time() - 5", "Loop": "Loop + Loop"})


def test_the_clock_can_be_given():
    assert evaluate("time() + CurrentTime", CURRENT, now=21) == 42


def test_long_chains_work():
    text = " || ".join(f'Owner == "user{number}"' for number in range(5000))
    assert len(classad.attributes(parse(text, CURRENT))) == 5000
    assert evaluate(text, CURRENT, {"Owner": '"user4999"'}) is True
    assert evaluate(" + ".join(["1"] * 5000), CURRENT) == 5000


def test_nesting_works_up_to_the_limit():
    assert evaluate("ifThenElse(false, 0, " * 140 + "7" + ")" * 140, CURRENT) == 7


DOUBLING = "[" + "; ".join(f"a{n} = strcat(a{n + 1}, a{n + 1})" for n in range(60)) + '; a60 = "x"].a0'


@pytest.mark.parametrize(
    "text",
    ["(" * 9000, "!" * 9000 + "a", "a ?: " * 9000, "a" + ".b" * 9000, "a+" * 9000 + "a", "1" * 600_000, DOUBLING],
    ids=["parentheses", "negations", "elvis", "selections", "sum", "length", "doubling"],
)
def test_an_expression_beyond_the_limits_is_undecidable(text):
    with pytest.raises(Undecidable):
        evaluate(text, CURRENT)


def by_the_bindings(text):
    """The printed value, or None if classad2 refuses the text."""
    classad2 = bindings.classad2()
    try:
        return repr(classad2.ExprTree(f"({text})").simplify(classad2.ClassAd()))
    except classad2.ClassAdException:
        return None


def bindings_version():
    return Version(*map(int, bindings.htcondor2().version().split()[1].split(".")))


def expressions(atoms, operators, shapes=()):
    def grow(inner):
        shape = st.sampled_from([*(f"{{}} {each} {{}}" for each in operators), "({})", "- {}", *shapes])
        return st.builds(str.format, shape, inner, inner, inner)

    return st.recursive(atoms, grow, max_leaves=14)


OPERATORS = ["||", "&&", "|", "^", "&", "==", "=!=", "<", ">=", "<<", ">>", "+", "-", "*", "/", "%"]
ATOMS = ["0", "1", "2", "-3", "7", "true", "false", "undefined", "x"]


@seeded
@given(expressions(st.sampled_from(ATOMS), OPERATORS, ["!{}", "{} ? {} : {}", "{} ?: ({})", "{{{}, {}}}[1]"]))
def test_our_grouping_has_the_value_that_the_bindings_give(text):
    expected = by_the_bindings(text)
    assert expected is not None
    assert by_the_bindings(grouped(parse(text, bindings_version()), text)) == expected


@seeded
@given(st.lists(st.sampled_from([*ATOMS[:3], "x", '"s"', *"+-!<=?:.,{}[]", "&&", "f(x)", "(1)"]), max_size=6))
def test_we_accept_what_the_bindings_accept(pieces):
    text = " ".join(pieces)
    assume('"s" "s"' not in text)  # the bindings join these; tokenizeStringOld, which daemons use, does not
    try:
        accepted = bool(parse(f"({text})", bindings_version()))
    except ParseError:
        accepted = False
    assert accepted == (by_the_bindings(text) is not None)


@seeded
@given(expressions(st.one_of(st.integers(-9, 9), st.integers(-(2**62), 2**62)).map(str), "+-*/%"))
def test_our_arithmetic_is_that_of_the_bindings(text):
    folded = fold(parse(text, CURRENT))
    assert folded is None or str(folded) == by_the_bindings(text)


@seeded
@given(st.text(alphabet=st.sampled_from([*"ab10eK.-?:()[]{},;=\"'\\/* \n\0#é\udce9"]), max_size=12))
def test_no_text_raises_anything_else(text):
    for version in (OLD, CURRENT):
        try:
            assert isinstance(classad.unparse(evaluate(text, version)), str)
        except ParseError as error:
            assert 0 <= error.offset <= len(text)
        except Undecidable:
            pass
