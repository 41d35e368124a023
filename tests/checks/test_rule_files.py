import re

import pytest
from fake_pool import check_running, daemons_in
from support import found, run, write

from condor_lint.checks.engine import silencing
from condor_lint.checks.engine.run import all_checks
from condor_lint.checks.rule_book import rule, rule_ids
from condor_lint.checks.rule_type import RUNNING_POOL
from condor_lint.commands.upgrade.audit import RULES as UPGRADE_RULES
from condor_lint.logs.signatures import modes


def examples(kind):
    return [
        pytest.param(rule_id, example, id=f"{rule_id}-{number}")
        for rule_id in rule_ids()
        for number, example in enumerate(getattr(rule(rule_id), kind), 1)
    ]


def check(folder, files, version, to):
    """A submit file is checked only if it is named."""
    if running := files.pop(RUNNING_POOL, None):
        return check_running(folder, daemons_in(running), files)
    write(folder, files)
    named = (folder / name for name in files if name.endswith(".sub"))
    command = ("upgrade", "--to", to) if to else ("check",)
    return run(*command, folder, *named, "--format", "json", *(("--condor-version", version) if version else ())).json


def test_every_rule_has_a_check_and_every_check_a_rule():
    assert {each.rule_id for each in all_checks()} | {*silencing.RULE_IDS, *UPGRADE_RULES} == set(rule_ids())
    assert set(UPGRADE_RULES) == {each for each in rule_ids() if rule(each).command == "upgrade"}


@pytest.mark.parametrize("rule_id", rule_ids())
def test_rule_file_is_complete(rule_id):
    known = rule(rule_id)
    assert re.fullmatch(r"[a-z]+(-[a-z0-9]+)+", rule_id)
    assert known.bad and known.good and known.evidence
    assert set(known.supersedes) <= {*rule_ids(), *(f"mode:{mode}" for mode in modes())}
    assert known.mode is None or known.mode in modes()


@pytest.mark.parametrize(("rule_id", "example"), examples("bad"))
def test_rule_fires_on_its_bad_example(tmp_path, rule_id, example):
    assert found(check(tmp_path, dict(example.files), example.version, example.to), rule_id)


@pytest.mark.parametrize(("rule_id", "example"), examples("good"))
def test_good_example_is_quiet(tmp_path, rule_id, example):
    document = check(tmp_path, dict(example.files), example.version, example.to)
    assert found(document, rule_id) + found(document) == []
