"""The generator, run on a miniature repository shaped like HTCondor's."""

import subprocess
import sys

import pytest
from support import ROOT

TABLE = """\
[RANGED]
default=5
type=int
range=1,9
description=never copied

[UNRANGED]
default=$(PART)
type=int

[PART]
default=7

[$ROLE.Tiny]
default : @end
	# never copied
	A = 1
@end
"""

STARTD = """\
#define PERIOD_KNOB "BY_CONSTANT"
void configure() {
    param_integer("RANGED", 1, 0, 100);
    param_integer("UNRANGED", 1, 0, 100);
    param_integer(PERIOD_KNOB, 15 * 60, 1);
    param_integer("IN_AD", value, true, 3, false, 0, 0, job_ad);
    param_boolean("STRICT", true);
    param_boolean_crufty("LENIENT", true);
    log("http://example.org"); param_boolean("EVERYWHERE", false);
    // param_integer("COMMENTED_OUT", 1);
}
"""


def generate(clone, output):
    command = [sys.executable, "-m", "scripts.generate_catalog", clone, "--output", output]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    clone, output = tmp_path_factory.mktemp("clone"), tmp_path_factory.mktemp("data")

    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        subprocess.run(["git", "-C", clone, *identity, *arguments], check=True, capture_output=True)

    def release(tags, files):
        for path, text in files.items():
            (clone / "src" / path).parent.mkdir(parents=True, exist_ok=True)
            (clone / "src" / path).write_text(text)
        git("add", ".")
        git("commit", "-m", "release")
        for tag in tags.split():
            git("tag", tag)

    git("init")
    shared = 'bool f() { return param_boolean("EVERYWHERE", false); }'
    release(
        "V8_8_17 V9_0_19",
        {
            "condor_utils/param_info.in": TABLE,
            "condor_utils/condor_config.cpp": shared,
            "condor_includes/condor_attributes.h": '#define ATTR_OLD "OldName"\n',
            "condor_startd.V6/main.cpp": STARTD,
        },
    )
    release(
        "V9_4_0 V10_0_9 V10_1_0 v23.0.28 v23.9.6 v24.0.23 v25.0.13 v25.7.2 v25.13.2",
        {
            "condor_includes/condor_attributes.h": '#define ATTR_NEW "NewName"\n',
            "condor_utils/param_info.in": TABLE.replace("default=5", "default=6"),
            "condor_startd.V6/main.cpp": STARTD.replace('param_boolean("STRICT", true);', ""),
        },
    )
    result = generate(clone, output)
    assert result.returncode == 0, result.stderr
    return {
        path.stem: [line.split("\t") for line in path.read_text().splitlines() if not line.startswith("#")]
        for path in output.iterdir()
    }


def test_knobs_are_what_the_code_reads(generated):
    assert generated["knobs"] == [
        ["BY_CONSTANT", "8.8.17-", "integer", "1", "", "STARTD", "900"],
        ["EVERYWHERE", "8.8.17-", "boolean", "", "", "", "false"],
        ["IN_AD", "8.8.17-", "expression", "", "", "STARTD", "3"],
        ["LENIENT", "8.8.17-", "string", "", "", "STARTD", "true"],
        ["PART", "8.8.17-", "string", "", "", "STARTD"],
        ["RANGED", "8.8.17-", "integer", "1", "9", "STARTD"],
        ["STRICT", "8.8.17-9.4.0", "boolean", "", "", "STARTD", "true"],
        ["UNRANGED", "8.8.17-", "integer", "", "", "STARTD"],
    ]


def test_a_default_changes_at_the_exact_release(generated):
    assert [row[1:] for row in generated["defaults"] if row[0] == "RANGED"] == [["8.8.17-9.4.0", "5"], ["9.4.0-", "6"]]


def test_a_template_loses_its_comments(generated):
    assert generated["templates"] == [["ROLE:Tiny", "8.8.17-", "A = 1"]]


def test_attributes_are_those_of_any_scanned_release(generated):
    assert generated["attributes"] == [["newname"], ["oldname"]]


def test_one_run_writes_every_table(generated):
    assert set(generated) == {path.stem for path in (ROOT / "condor_lint/catalog/data").glob("*.tsv")}


def test_a_path_that_is_no_clone_is_refused(tmp_path):
    result = generate(tmp_path / "absent", tmp_path / "data")
    assert result.returncode == 1
    assert result.stderr.startswith("cannot list the tags of")
    assert not (tmp_path / "data").exists()
