"""Text that is extracted from another file is reported and fixed in that file."""

from condor_lint.catalog import parse_version
from condor_lint.checks.edits import rename, rewrite_value
from condor_lint.checks.engine.run import check_pool
from condor_lint.checks.problems import at, point_at, with_span
from condor_lint.language.configuration import load
from condor_lint.language.document import Document, Slice
from condor_lint.language.recipe import File, Recipe
from condor_lint.language.records import UNKNOWN_PART, State
from condor_lint.pool import Host, Pool, Role

PLAYBOOK = """\
# café
- content: |
    LEASE = {{ lease }}
    STRAT = Memory > {{ fact }} && é
    {% if gpu %}
    GPU = 1
    {% endif %}
    use {{ what }}
    if {{ on }}
    INNER = 1
    endif
- content: "SECOND = $(LEASE)0"
""".encode()


def piece(written, text=None, **why):
    start = PLAYBOOK.index(written.encode())
    return Slice((written if text is None else text).encode(), start, start + len(written.encode()), **why)


def hole(written):
    return piece(written, UNKNOWN_PART, hole=f"{written} is not known")


FIRST = (
    *(piece("LEASE = "), piece("{{ lease }}", "60"), piece("\n    STRAT", "\n")._replace(end=PLAYBOOK.index(b"STRAT"))),
    *(piece("STRAT = Memory > "), hole("{{ fact }}"), piece(" && é\n")),
    piece("GPU = 1\n", doubt="gpu is not known"),
    *(piece("use "), hole("{{ what }}"), piece("\n    if {{ on", "\n")._replace(end=PLAYBOOK.index(b"if {{ on"))),
    *(piece("if {{ on", "if "), hole("{{ on }}"), piece("\n    INNER = 1\n"), piece("endif\n")),
)
SECOND = (piece("SECOND = $(LEASE)0"),)
RECIPE = Recipe(
    (File("/etc/a"), File("/etc/b")),
    parse_version("25.0"),
    documents=(
        ("/etc/a", Document.extracted("/play.yml", PLAYBOOK, FIRST)),
        ("/etc/b", Document.extracted("/play.yml", PLAYBOOK, SECOND)),
    ),
)
HOST = Host("worker", frozenset(), RECIPE)


def assignment(name):
    return load(RECIPE).assignments_to(name)[0]


def span(name, word):
    place = with_span(point_at(at(assignment(name)), word), [HOST])
    return place.file, place.line, place.column, place.end_line, place.end_column


def test_two_documents_of_one_file_are_loaded_with_the_lines_of_that_file():
    value = load(RECIPE).lookup("SECOND")
    assert (value.text, value.origin.file, value.origin.line) == ("600", "/play.yml", 12)
    assert assignment("LEASE").origin.line == 3


def test_holes_and_undecided_branches_are_unknown_and_no_problem():
    configuration = load(RECIPE)
    for name, why in (("STRAT", "{{ fact }}"), ("GPU", "gpu is not known"), ("INNER", "{{ on }}")):
        assert configuration.lookup(name).state is State.UNKNOWN
        assert why in configuration.lookup(name).why
    assert configuration.lookup("STRAT").sketch == f"Memory > {UNKNOWN_PART} && é"
    assert [(gap.origin.line, gap.why) for gap in configuration.gaps] == [(8, "{{ what }} is not known")]
    assert configuration.problems == ()


def test_columns_are_those_of_the_file():
    assert span("STRAT", "STRAT") == ("/play.yml", 4, 5, 4, 10)
    assert span("STRAT", "é") == ("/play.yml", 4, 36, 4, 37)
    assert span("SECOND", "$(LEASE)") == ("/play.yml", 12, 22, 12, 30)


def test_a_span_in_a_rendered_value_covers_its_tag():
    assert span("LEASE", "0") == ("/play.yml", 3, 13, 3, 24)


def test_a_fix_changes_literal_text_only():
    [edit] = rename(HOST, assignment("STRAT"), "START", safe=False).edits
    assert edit.file == "/play.yml"
    assert PLAYBOOK[: edit.start] + edit.new + PLAYBOOK[edit.end :] == PLAYBOOK.replace(b"STRAT", b"START")
    assert rewrite_value(HOST, assignment("LEASE"), "90", safe=False) is None
    assert rewrite_value(HOST, assignment("STRAT"), "True", safe=False) is None


def test_rules_and_suppression_comments_work_in_extracted_text():
    lines = (b"MAXJOBRETIRMENTTIME = 1\n", b"# condor-lint: ignore misspelt-knob: a test\n", b"CLAIM_WORKLIEF = 1\n")
    source = b"- content: |\n" + b"".join(b"    " + line for line in lines)
    slices = tuple(Slice(line, source.index(line), source.index(line) + len(line)) for line in lines)
    documents = (("/etc/a", Document.extracted("/play.yml", source, slices)),)
    recipe = Recipe((File("/etc/a"),), RECIPE.version, documents=documents)
    pool = Pool((Host("worker", frozenset({Role.EXECUTE}), recipe),))
    outcome = check_pool(pool)
    [finding] = (each for each in outcome.findings if each.file)
    assert (finding.rule, finding.file, finding.line, finding.column) == ("misspelt-knob", "/play.yml", 2, 5)
    assert outcome.silenced == 1
