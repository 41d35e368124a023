"""What a look-up gives, where it came from, and how far "unknown" spreads."""

import pytest
from evaluator_support import ROOT, read, recipe_of

from condor_lint.catalog import DEFAULT_VERSION
from condor_lint.language.configuration import load
from condor_lint.language.recipe import Given, Lines, Recipe
from condor_lint.language.records import BUILT_IN, Assignment, Fault, Origin, State


def test_a_value_knows_its_line_and_what_it_overrode():
    value = read("A = 1\nB = 2\na = $(A) + \\\n  $(B)\n").lookup("a")
    assert (value.name, value.state, value.text, value.raw) == ("A", State.SET, "1 + 2", "1 + $(B)")
    assert value.origin == Origin(ROOT, 3, 4)
    assert (value.assignment.written, value.assignment.extends) == ("$(A) + $(B)", True)
    assert [assignment.origin.line for assignment in value.overridden] == [1]


def test_a_default_has_no_assignment_and_an_empty_value_hides_it():
    value = read("").lookup("CLAIM_WORKLIFE")
    assert (value.state, value.text, value.origin) == (State.DEFAULT, "1200", BUILT_IN)
    assert read("CLAIM_WORKLIFE =\n").lookup("CLAIM_WORKLIFE").state is State.UNDEFINED


def test_references_are_listed_with_their_place_in_the_result():
    value = read("A = x $(B) $(NONE) $(GONE:z)\nB = b$(C)\nC = cc\n").lookup("A")
    assert [(r.name, r.state, r.within.name, value.sketch[slice(*r.span)]) for r in value.references] == [
        ("B", State.SET, "A", "bcc"),
        ("C", State.SET, "B", "cc"),
        ("NONE", State.UNDEFINED, "A", ""),
        ("GONE", State.UNDEFINED, "A", "z"),
    ]


def test_a_reference_that_became_part_of_a_name_has_no_place():
    value = read("N = 1\nB_1 = hit\nA = <$(B_$(N))>\n").lookup("A")
    assert [(reference.name, reference.span) for reference in value.references] == [("N", None), ("B_1", (1, 4))]


def test_local_name_comes_before_subsystem_before_plain_name():
    recipe = recipe_of("S2.A = local\nSCHEDD.A = schedd\nA = plain\n")
    assert load(recipe).lookup("A").text == "plain"
    assert load(recipe, "SCHEDD").lookup("A").text == "schedd"
    value = load(recipe, "SCHEDD", "s2").lookup("A")
    assert (value.text, [assignment.name for assignment in value.overridden]) == ("local", ["SCHEDD.A", "A"])


@pytest.mark.parametrize(
    ("text", "for_startd", "for_tool"),
    [
        ("A = no\nif $(IsStartd)\nA = yes\nendif\n", "yes", "no"),
        ("STARTD.A = s\nA = p\nA = $(A)!\nB = $(A)\n", "s", "p!"),
        ("A = 1\nSTARTD.A = $(A) 2\nA = 3\n", "1 2", "3"),
        ("A = none\n$(SUBSYSTEM).A = $(SUBSYSTEM)\n", "STARTD", "TOOL"),
    ],
)
def test_reading_is_repeated_for_a_daemon_that_it_depends_on(text, for_startd, for_tool):
    recipe = recipe_of(text)
    assert load(recipe).depends_on_daemon
    assert (load(recipe, "STARTD").lookup("A").text, load(recipe).lookup("A").text) == (for_startd, for_tool)


def test_daemons_share_a_reading_that_does_not_depend_on_them():
    recipe = recipe_of("A = 1\nA = $(A) 2\nSCHEDD.B = 3\n")
    assert not load(recipe).depends_on_daemon
    assert load(recipe, "SCHEDD").assignments[1] is load(recipe, "STARTD").assignments[1]
    assert load(recipe, "SCHEDD") is load(recipe, "SCHEDD")


def test_a_template_assigns_at_the_line_that_uses_it():
    configuration = read("\nuse role : execute\nuse FEATURE : PartitionableSlot(2, 50%)\n")
    assert configuration.lookup("DAEMON_LIST").origin == Origin(ROOT, 2, 2, "ROLE:Execute")
    assert configuration.lookup("SLOT_TYPE_2").text == "50%"
    assert [(use.name, use.arguments) for use in configuration.uses][-1] == ("PartitionableSlot", "2, 50%")


def test_what_a_built_in_trigger_applies_counts_as_a_default():
    schedd = read("", subsystem="SCHEDD", version="25.7.2")
    assert (schedd.assignments, schedd.uses, schedd.depends_on_daemon) == ((), (), False)


@pytest.mark.parametrize(("version", "expected"), [("25.10.1", ("2", "y")), ("25.11.0", ("1 2", "x && y"))])
def test_append_exists_from_25_11(version, expected):
    configuration = read("A = 1\nA += 2\nB = x\nB +&&= y\n", version=version)
    assert (configuration.lookup("A").text, configuration.lookup("B").text) == expected


@pytest.mark.parametrize(
    ("version", "text", "expected"),
    [
        ("8.0.4", "A = $(B:1)", "$(B:1)"),
        ("8.2.0", "A = $INT(1)", "$INT(1)"),
        ("8.4.0", "A = $INT(1) $EVAL(2)", "1 $EVAL(2)"),
        ("8.6.0", "A = $(B:f(1))", "$(B:f(1))"),
        ("8.8.9", "A = $(B:f(1))", "f(1)"),
        ("8.0.4", "# note \\\nA = 1", None),
    ],
)
def test_older_releases_lack_parts_of_the_language(version, text, expected):
    assert read(text + "\n", version=version).lookup("A").text == expected


@pytest.mark.parametrize(
    ("macro", "why"),
    [
        ("$(FULL_HOSTNAME)", "FULL_HOSTNAME"),
        ("$(UID_DOMAIN)", "FULL_HOSTNAME"),
        ("$(X_$(OPSYS))", "OPSYS"),
        ("$INT(DETECTED_CPUS)", "DETECTED_CPUS"),
        ("$ENV(HOME:none)", "HOME"),
        ("$RANDOM_INTEGER(1,9)", "chance"),
        ("$RANDOM_CHOICE(a,b)", "chance"),
    ],
)
def test_what_only_the_host_knows_is_unknown(macro, why):
    configuration = read(f"A = 1 + {macro}\nB = $(C:$(A))\nC = known\n")
    value = configuration.lookup("A")
    assert (value.state, value.text, value.sketch, value.fault) == (State.UNKNOWN, None, "1 + _unknown_", None)
    assert why in value.why
    assert configuration.lookup("B").text == "known"


def test_stated_facts_are_known_and_cannot_be_assigned():
    text = "FULL_HOSTNAME = other\nA = $(FULL_HOSTNAME) $(HOSTNAME) $ENV(SITE)\n"
    configuration = read(text, detected=(("FULL_HOSTNAME", "ep1.example"),), environment=(("SITE", "north"),))
    assert configuration.lookup("A").text == "ep1.example ep1 north"


def test_an_unknown_condition_makes_unknown_only_what_its_branches_assign():
    configuration = read(
        "A = 1\nSAME = 1\nif $ENV(BIG)\nA = $(A) 2\nSAME = 1\nLATER = 1\nerror : no\nelif false\nNEVER = 1\n"
        "else\nB = 1\nendif\nA = $(A) 3\nLATER = 2\nC = 1\n"
    )
    texts = {name: configuration.lookup(name).sketch for name in ("A", "B", "C", "SAME", "LATER", "NEVER")}
    assert texts == {"A": "1 _unknown_ 3", "B": "_unknown_", "C": "1", "SAME": "1", "LATER": "2", "NEVER": ""}
    assert "BIG" in configuration.lookup("A").why
    assert "condor_config:3" in configuration.assignments_to("B")[0].doubt
    assert configuration.problems == ()


def test_a_host_name_is_defined_even_when_unknown():
    configuration = read("if defined FULL_HOSTNAME\nA = 1\nendif\nif defined IPV6_ADDRESS\nB = 1\nendif\n")
    assert (configuration.lookup("A").state, configuration.lookup("B").state) == (State.SET, State.UNKNOWN)


def test_a_cycle_names_its_members_only():
    value = read("A = $(B)\nB = $(C)\nC = x$(B)\n").lookup("A")
    assert (value.fault, [culprit.name for culprit in value.culprits]) == (Fault.CYCLE, ["B", "C"])
    assert "B -> C -> B" in value.why


def test_a_failing_function_names_the_assignment_that_holds_it():
    value = read("A = $(B)\nB = $INT((1+2)*3)\n").lookup("A")
    assert (value.state, value.fault, value.culprits[0].name) == (State.UNKNOWN, Fault.FUNCTION, "B")
    assert "first closing parenthesis" in value.why


def test_a_what_if_beats_the_environment_which_beats_the_files():
    environment = (("_condor_A", "$(A) env"),)
    value = read("A = file\n", environment=environment, after=[Lines("A = $(A) set", "--set")]).lookup("A")
    assert (value.text, value.origin.label) == ("file env set", "--set")


def test_a_dump_is_stored_as_it_is_with_its_host_facts():
    pairs = {"FULL_HOSTNAME": "ap.example", "A": "$(UID_DOMAIN)"}
    given = Given(tuple(Assignment(name, name, raw, raw, Origin("/dump", 1)) for name, raw in pairs.items()))
    assert load(Recipe((given,), DEFAULT_VERSION)).lookup("A").text == "ap.example"


def test_mentions_cover_branches_that_are_not_taken():
    text = "if false\nA = $(b:1) $INT(C,%d) $ENV(NOT)\nelif defined d\nendif\n# $(NOR)\n"
    assert read(text).mentioned == {"B", "C", "D"}


def test_any_text_can_be_expanded():
    value = read("A = 1\n").expand("$(A) + $(CLAIM_WORKLIFE)")
    assert (value.state, value.text, value.assignment) == (State.SET, "1 + 1200", None)
