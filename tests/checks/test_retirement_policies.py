"""Retirement that a policy template, or an expression of the site's, gives to some jobs only."""

import pytest
from support import check, found, pool_of, run, write

from condor_lint.model.eviction.limits import limits, within
from condor_lint.model.eviction.policy import policy_seconds
from condor_lint.pool import Role

KNOB, RULE = "MAXJOBRETIREMENTTIME", "run-time-goal-missed"
GOAL = {"condor-lint.toml": '[goals]\njob_run_time = "24h"\n'}
MEMORY = "use POLICY : Hold_If_Memory_Exceeded"
LONG = f"{KNOB} = 72*3600"
BY_GROUP = f'{KNOB} = ifThenElse(AcctGroup =?= "long", 72*3600, 3600)'
RANK, OWNER = 'RANK = Owner == "ada"', "PREEMPT = KeyboardIdle < 60"


def missed(folder, *lines, version=None):
    return found(check(folder, GOAL, version, execute="\n".join(lines)), RULE)


def pasted(remedy):
    return remedy.partition("on execute, ")[2].partition(" (")[0]


def retirement(folder, *lines):
    """The least and most for any job, and the least for one within its limits."""
    (host,) = pool_of(folder, execute="\n".join(lines)).of(Role.EXECUTE)
    every = policy_seconds(host, KNOB)
    return every.low, every.high, policy_seconds(within(host, limits(host)), KNOB).low


def advise(folder, question, *lines):
    return run("advise", "--pool", write(folder, execute="\n".join(lines)), "--format", "json", question).json


@pytest.mark.parametrize("action", ["Hold", "Preempt"])
@pytest.mark.parametrize("resource", ["Memory", "Cpus", "Disk"])
@pytest.mark.parametrize("others", [(), (LONG, RANK)])
def test_a_resource_limit_does_not_fail_the_goal(tmp_path, action, resource, others):
    assert not missed(tmp_path, *others, f"use POLICY : {action}_If_{resource}_Exceeded")


@pytest.mark.parametrize("version", ["8.4.9", "8.4.12", "8.8", "23.0"])
def test_nor_does_it_in_older_templates(tmp_path, version):
    assert not missed(tmp_path, LONG, MEMORY, version=version)


@pytest.mark.parametrize(
    "lines",
    [
        (MEMORY, "MEMORY_EXCEEDED = MemoryUsage > 1.2 * Memory"),
        ("BIG = GPUsMemoryUsage > 16000", "use POLICY : WANT_HOLD_IF(BIG, 1, too big)"),
        (MEMORY, "use POLICY : Hold_If_Cpus_Exceeded", "use POLICY : Hold_If_Runtime_Exceeds(48*3600)", RANK),
    ],
)
def test_other_limits_that_leave_the_goal_met(tmp_path, lines):
    assert not missed(tmp_path, LONG, *lines)


@pytest.mark.parametrize("template", ["Hold_If_Runtime_Exceeds", "Preempt_If_Runtime_Exceeds"])
def test_a_run_time_limit_below_the_goal_fails_it_and_is_what_to_change(tmp_path, template):
    (finding,) = missed(tmp_path, LONG, RANK, MEMORY, f"use POLICY : {template}(12*3600)")
    assert "after 12 h" in finding["message"]
    assert "raise the limit" in finding["remedy"] and KNOB not in finding["remedy"]


def test_a_condition_that_is_not_only_about_usage_fails_the_goal(tmp_path):
    (finding,) = missed(tmp_path, LONG, "GO = KeyboardIdle < 60 || MemoryUsage > Memory", "use POLICY : PREEMPT_IF(GO)")
    assert "at once" in finding["message"] and KNOB not in finding["remedy"]


def test_the_remedy_keeps_a_resource_limit(tmp_path):
    short = f"{KNOB} = 3600"
    (finding,) = missed(tmp_path, OWNER, short, MEMORY)
    assert "before `use POLICY:HOLD_IF_MEMORY_EXCEEDED`" in finding["remedy"]
    lines = (OWNER, short, pasted(finding["remedy"]), MEMORY)
    assert not missed(tmp_path, *lines)
    assert retirement(tmp_path, *lines) == (-1, 87000, 87000)


def test_the_remedy_keeps_what_an_expression_gives_beyond_the_goal(tmp_path):
    (finding,) = missed(tmp_path, OWNER, BY_GROUP)
    lines = (OWNER, BY_GROUP, pasted(finding["remedy"]))
    assert not missed(tmp_path, *lines)
    assert retirement(tmp_path, *lines) == (87000, 72 * 3600, 87000)


def test_the_remedy_names_the_slot_type_that_falls_short(tmp_path):
    (finding,) = missed(tmp_path, OWNER, LONG, f"SLOT_TYPE_1_{KNOB} = 3600")
    assert pasted(finding["remedy"]) == f"SLOT_TYPE_1_{KNOB} = 86400 + 600"


def test_the_remedy_says_that_it_replaces_a_template(tmp_path):
    (finding,) = missed(tmp_path, "use POLICY : Limit_Job_Runtimes(12*3600)")
    assert "in place of what `use POLICY:LIMIT_JOB_RUNTIMES` sets" in finding["remedy"]


def test_the_remedy_for_eaten_retirement_keeps_a_resource_limit(tmp_path):
    (finding,) = found(check(tmp_path, execute=f"{KNOB} = 300\n{MEMORY}"), "vacate-eats-retirement")
    assert f"{KNOB} = 900 (just before `use" in finding["remedy"]


@pytest.mark.parametrize("lines", [(LONG, MEMORY), (BY_GROUP,), (f"{KNOB} = $ENV(TIME)",)])
def test_an_expression_is_not_raised_by_a_guess(tmp_path, lines):
    answer = advise(tmp_path, KNOB, *lines)
    assert (answer["verdict"], answer["changes"]) == ("unknown", [])


@pytest.mark.parametrize(("seconds", "verdict"), [(86400, "harms"), (1_000_000, "trade-off")])
@pytest.mark.parametrize("lines", [(LONG, MEMORY), (BY_GROUP,)])
def test_a_number_in_place_of_an_expression_is_a_trade_off_at_best(tmp_path, lines, seconds, verdict):
    answer = advise(tmp_path, f"{KNOB}={seconds}", *lines)
    assert answer["verdict"] == verdict and "replaces the expression" in answer["reason"]
    assert bool(answer["changes"]) == (verdict == "trade-off")


def test_a_line_that_keeps_the_expression_helps(tmp_path):
    assert advise(tmp_path, f"{KNOB}=max({{$({KNOB}), 86400}})", BY_GROUP)["verdict"] == "helps"


def test_a_masked_number_is_not_moved_onto_an_expression(tmp_path):
    assert advise(tmp_path, f"{KNOB}=1000000", f"STARTD.{BY_GROUP}")["changes"] == []
