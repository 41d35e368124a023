from dataclasses import replace

import pytest
from support import rules_in

from condor_lint.catalog import Version, catalog_for
from condor_lint.checks.engine.run import check_pool
from condor_lint.language.records import Assignment, Origin
from condor_lint.pool import Extent, Goals, Pool, Role, stock_host

LTS = Version(25, 0, 13)
RULES = rules_in("eviction.promises", "eviction.preemption", "eviction.run_time_goal")
BY_PRIORITY = "PREEMPTION_REQUIREMENTS = RemoteUserPrio > SubmitterUserPrio * 1.2"
DEFRAG = "DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR DEFRAG\nDEFRAG_DRAINING_MACHINES_PER_HOUR = 1"


def findings(version=LTS, goal=None, unit=(), **lines):
    service = tuple(Assignment(name.upper(), name, text, text, Origin()) for name, text in dict(unit).items())
    hosts = [stock_host(role, version).with_lines(lines.get(role.value, ""), role.value) for role in Role]
    hosts = tuple(replace(host, extent=Extent.WHOLE, service=service) for host in hosts)
    return check_pool(Pool(hosts, goals=Goals(job_run_time=goal)), RULES.__contains__).findings


def severities(**arguments):
    return {each.rule: each.severity.value for each in findings(**arguments)}


def test_stock_pool_is_silent():
    assert findings(goal=86400) == ()


@pytest.mark.parametrize("version", [Version(8, 8, 17), Version(23, 0, 28), LTS], ids=str)
def test_no_template_gives_more_than_a_note(version):
    templates = catalog_for(version).templates
    uses = [f"use {category} : {name}" for category in ("POLICY", "FEATURE") for name in templates[category]]
    assert len(uses) > 20
    for use in (*uses, "use POLICY : LIMIT_JOB_RUNTIMES(60)"):
        assert set(severities(version=version, execute=use, central=use).values()) <= {"note"}, use


@pytest.mark.parametrize(("timeout", "severity"), [(1799, "warning"), (1800, "note"), (7200, "note"), (86400, None)])
def test_shutdown_is_a_warning_only_below_the_default_timeout(timeout, severity):
    lines = f"MAXJOBRETIREMENTTIME = 86400\nSHUTDOWN_GRACEFUL_TIMEOUT = {timeout}"
    assert severities(execute=lines).get("shutdown-cuts-retirement") == severity


def test_retirement_that_depends_on_the_job_is_not_judged():
    assert findings(execute="MAXJOBRETIREMENTTIME = TARGET.Hours * 3600\nSHUTDOWN_GRACEFUL_TIMEOUT = 60") == ()


def test_remedy_for_eaten_retirement_adds_the_vacate_time():
    (finding,) = findings(execute="MAXJOBRETIREMENTTIME = 300")
    assert "MAXJOBRETIREMENTTIME = 900" in finding.remedy


@pytest.mark.parametrize(
    ("lines", "unit", "severity"),
    [
        ("MAXJOBRETIREMENTTIME = 1500", {}, None),
        ("MAXJOBRETIREMENTTIME = 1500", {"KillSignal": "SIGTERM"}, "warning"),
        ("MAXJOBRETIREMENTTIME = 1500", {"KillSignal": "SIGTERM", "TimeoutStopSec": "infinity"}, None),
        ("", {"KillSignal": "SIGTERM"}, "note"),
    ],
)
def test_service_stop_is_judged_only_where_the_site_asked_for_a_graceful_one(lines, unit, severity):
    assert severities(execute=lines, unit=unit).get("service-stop-cuts-retirement") == severity


def test_switching_preemption_off_after_its_policy_is_only_a_note():
    off = "NEGOTIATOR_CONSIDER_PREEMPTION = false"
    assert severities(central=f"{BY_PRIORITY}\n{off}") == {"inert-preemption-policy": "note"}
    assert severities(central=f"{off}\n{BY_PRIORITY}") == {"inert-preemption-policy": "warning"}


@pytest.mark.parametrize(
    ("execute", "central", "message"),
    [
        ("PREEMPT = KeyboardIdle < 60", "", "PREEMPT can end a job at once"),
        ("MAXJOBRETIREMENTTIME = 7200", BY_PRIORITY, "rank or priority can end a job after 1 h 50 min"),
        ("", DEFRAG, "graceful drain can end a job at once"),
        ("MAXJOBRETIREMENTTIME = 9000", f"{DEFRAG}\nDEFRAG_DRAINING_SCHEDULE = quick", "defrag daemon"),
        ("MAXJOBRETIREMENTTIME = TARGET.Hours * 3600", BY_PRIORITY, "cannot be evaluated"),
        ("PREEMPT = $ENV(POLICY)", "", "cannot be evaluated"),
    ],
)
def test_run_time_goal_is_missed(execute, central, message):
    (finding,) = [each for each in findings(goal=7200, execute=execute, central=central) if "goal" in each.rule]
    assert message in finding.message and finding.severity.value == "error"


@pytest.mark.parametrize(
    ("execute", "central"),
    [
        ("MAXJOBRETIREMENTTIME = 7800", f"{BY_PRIORITY}\n{DEFRAG}"),
        ("MAXJOBRETIREMENTTIME = TARGET.Hours * 3600", ""),
        ("use POLICY : PREEMPT_IF_RUNTIME_EXCEEDS(7200)", ""),
        ('RANK = Owner == "ada"', "NEGOTIATOR_CONSIDER_PREEMPTION = false"),
    ],
)
def test_run_time_goal_is_met(execute, central):
    assert "run-time-goal-missed" not in severities(goal=7200, execute=execute, central=central)


def test_remedy_for_the_run_time_goal_meets_it():
    lines = "PREEMPT = KeyboardIdle < 60\nMachineMaxVacateTime = 100"
    (finding,) = findings(goal=1000, execute=lines)
    assert findings(goal=1000, execute=f"{lines}\n{finding.remedy.removeprefix('on execute, ')}") == ()
