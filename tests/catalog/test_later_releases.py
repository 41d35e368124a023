"""A release beyond the catalog: nothing is said to be missing from it, and it can be learnt."""

import json
from dataclasses import replace

import pytest
from support import found, run, write

from condor_lint.catalog import catalog_for, learnt, parse_version
from condor_lint.catalog.facts import FROM_THE_BUILD
from condor_lint.catalog.learnt_files import to_bytes
from condor_lint.catalog.versions import TAGGED_RELEASES
from condor_lint.sources.releases.learning import from_bindings, from_tool

NEWEST = TAGGED_RELEASES[-1]
LATER = parse_version("99.0.1")
NEW_THINGS = [
    "use FEATURE : Teleport",
    "MAX_JOBS_RUNING = 100",
    "START = isSunny(Machine)",
    "UPDATE_INTERVAL = minutes(5)",
    "SEC_DEFAULT_AUTHENTICATION_METHODS = PASSKEY",
    "UPDATE_INTERVAL = $(UPDATE_INTERVALS)",
]


@pytest.fixture(autouse=True)
def nothing_learnt():
    yield
    learnt.forget()


def checked(folder, version):
    return run("check", folder, "--condor-version", version, "--format", "json").json


def dump(defaults, version=LATER):
    entries = sorted({**defaults, "CONDOR_VERSION": version}.items(), key=lambda each: each[0].lower())
    lines = (f"{name} = {text}\n # at: <Default>\n" for name, text in entries if "\n" not in str(text))
    return f"# Configuration from machine: a\n{''.join(lines)}"


@pytest.fixture
def lesson():
    catalog = catalog_for(NEWEST)
    templates = {f"{each.category}:{each.name}": each.body for of in catalog.templates.values() for each in of.values()}
    defaults = {**catalog.defaults, "MAX_JOBS_RUNING": "7", "CLAIM_WORKLIFE": "77"}
    return learnt.Learnt(LATER, defaults, {**templates, "FEATURE:Teleport": "UPDATE_INTERVAL = 123"})


@pytest.mark.parametrize("line", NEW_THINGS)
def test_what_a_known_release_lacks_is_unchecked_in_a_later_one(tmp_path, line):
    write(tmp_path, execute=line)
    assert found(checked(tmp_path, NEWEST))
    for version in (LATER, "25.0.99"):
        document = checked(tmp_path, version)
        assert found(document) == []
        assert document["not_checked"]


def test_no_fix_renames_a_name_in_a_later_release(tmp_path):
    write(tmp_path, submit="MAX_JOBS_RUNING = 100\nHOSTALLOW_READ = a.example.org")
    path = tmp_path / "submit/condor_config"
    before = path.read_text()
    run("check", tmp_path, "--condor-version", LATER, "--fix", "--unsafe-fixes")
    assert path.read_text() == before
    run("check", tmp_path, "--condor-version", NEWEST, "--fix", "--unsafe-fixes")
    assert "MAX_JOBS_RUNNING" in path.read_text()


def test_what_was_removed_is_still_reported(tmp_path):
    write(tmp_path, execute="use FEATURE : VMware")
    assert found(checked(tmp_path, LATER), "unknown-template")


def test_a_template_that_only_the_binaries_have_is_known(tmp_path):
    write(tmp_path, central="use FEATURE : Metricd\nMETRICD = $(LIBEXEC)/condor_metricd\nPROMETHEUS_HTTP_PORT = 9618")
    document = checked(tmp_path, "25.14")
    assert (found(document), document["not_checked"]) == ([], [])


def test_upgrade_audits_as_far_as_it_knows_and_says_where_that_ends(tmp_path):
    write(tmp_path, submit="")
    known, later = (
        run("upgrade", tmp_path, "--condor-version", "25.0", "--to", target, "--format", "json").json
        for target in (NEWEST, LATER)
    )
    assert [each["release"] for each in found(later)] == [each["release"] for each in found(known)] != []
    assert f"what changes after {NEWEST}, up to {LATER}" in [each["what"] for each in later["not_checked"]]


def test_a_learnt_release_has_its_own_knobs_defaults_and_templates(tmp_path, lesson):
    files = {"99.json": to_bytes(lesson), "condor-lint.toml": 'releases = ["99.json"]'}
    write(tmp_path, files, execute="use FEATURE : Teleport\nMAX_JOBS_RUNING = 1")
    document = checked(tmp_path, "99.0")
    assert (document["condor_version"], found(document), document["not_checked"]) == (str(LATER), [], [])
    assert catalog_for(LATER).defaults["CLAIM_WORKLIFE"] == "77"
    write(tmp_path, execute="use FEATURE : Teleprot")
    assert found(checked(tmp_path, "99.0"), "unknown-template")


def test_saved_output_teaches_knobs_and_no_templates(tmp_path, lesson):
    write(tmp_path, {"saved": dump(lesson.defaults)})
    write(tmp_path / "pool", {"condor-lint.toml": 'releases = ["99.json"]'}, execute="use FEATURE : Teleport")
    assert run("learn", tmp_path / "saved", "-o", tmp_path / "pool/99.json").status == 0
    assert found(checked(tmp_path / "pool", LATER)) == []
    assert catalog_for(LATER).knob("MAX_JOBS_RUNING").default == "7"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "A = 1\n", "is not the output of"),
        (lambda text: text.replace(" # at: <Default>\n", ""), "is not the output of"),
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: text.replace("<Default>", "/etc/condor/condor_config, line 2", 1), "made with a configuration"),
    ],
)
def test_output_that_cannot_teach_is_refused(tmp_path, lesson, damage, cause):
    write(tmp_path, {"saved": damage(dump(lesson.defaults))})
    result = run("learn", tmp_path / "saved", "-o", tmp_path / "out")
    assert result.status == 2 and cause in result.err
    assert not (tmp_path / "out").exists()


def test_a_damaged_file_names_the_cause(tmp_path, lesson):
    whole = to_bytes(lesson)
    for content, cause in (
        (whole[:100], "not valid JSON"),
        (b"[]", "does not describe a release"),
        (to_bytes(replace(lesson, defaults={})), "not the whole table"),
        (json.dumps({**json.loads(whole), "format": 2}), "its format is 2"),
    ):
        write(tmp_path, {"99.json": content, "condor-lint.toml": 'releases = ["99.json"]'}, execute="")
        result = run("check", tmp_path)
        assert result.status == 2 and "releases: 99.json" in result.err and cause in result.err


def assert_as_in_the_catalog(lesson):
    def comparable(table):
        general = (name for name in table if "." not in name and not FROM_THE_BUILD.fullmatch(name))
        return {name: table[name].split() for name in general}

    catalog = catalog_for(lesson.release)
    assert comparable(lesson.defaults) == comparable(catalog.defaults)
    titles = {f"{each.category}:{each.name}" for group in catalog.templates.values() for each in group.values()}
    assert set(lesson.templates) == titles
    assert lesson.templates["ROLE:Execute"].strip() == catalog.templates["ROLE"]["EXECUTE"].body


def test_the_bindings_teach_what_the_catalog_has():
    lesson = from_bindings()
    if lesson.release not in TAGGED_RELEASES:
        pytest.skip("the catalog lacks the release of the installed bindings")
    assert_as_in_the_catalog(lesson)


def test_the_real_tool_teaches_what_the_catalog_has(real_tool):
    assert_as_in_the_catalog(from_tool(str(real_tool.program)))
