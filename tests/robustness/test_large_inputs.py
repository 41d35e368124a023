"""Growth is measured in function calls, which do not depend on the machine."""

import cProfile
import pstats

import pytest
from support import check, found, run, write

from benchmarks.large_inputs import SHAPES


def calls(folder, files):
    write(folder, files)
    with cProfile.Profile() as profile:
        result = run("check", folder)
    assert result.status != 2, result.err
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("shape", sorted(SHAPES.keys() - {"long-line", "hundred-hosts"}))
def test_work_grows_in_step_with_the_input(tmp_path, shape):
    files = SHAPES[shape][1]
    _, small, medium, large = (calls(tmp_path / str(size), files(size)) for size in (99, 100, 200, 300))
    assert large - medium < 1.2 * (medium - small)


def test_undefined_macros_beyond_the_limit_are_not_checked(tmp_path):
    document = check(tmp_path, execute="ALLOW_READ = " + " ".join(f"$(RACK_{number})" for number in range(60)))
    assert len(found(document, "undefined-macro")) == 50
    assert "only the first 50 are examined" in [each["why"] for each in document["not_checked"]]


def test_a_value_beyond_the_limit_is_not_checked(tmp_path):
    document = check(tmp_path, execute=f"A = {'x' * 600_000}\nALLOW_READ = $(A) $(A)")
    assert any("condor-lint's limit" in each["why"] for each in document["not_checked"])


@pytest.mark.parametrize("value", ["1" * 300_000, '\\"' * 150_000], ids=["digits", "escaped-quotes"])
def test_a_long_run_is_not_scanned_from_each_of_its_characters(tmp_path, value):
    document = check(tmp_path, submit=f"ALIVE_INTERVAL = x.{value}")
    assert [each["line"] for each in found(document, "invalid-value")] == [2]
