from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from condor_lint.catalog import Version
from condor_lint.language.records import Assignment, Origin
from condor_lint.model.bounds import NEVER
from condor_lint.model.eviction.grace import EvictionTimers, Trigger, grace
from condor_lint.model.eviction.knobs import EVICTION_KNOBS
from condor_lint.model.eviction.readings import undisturbed
from condor_lint.model.eviction.service import time_span
from condor_lint.pool import Role, stock_host

LTS = Version(25, 0, 13)


def eviction(trigger, lines="", central="", version=LTS, **unit):
    service = tuple(Assignment(name.upper(), name, text, text, Origin()) for name, text in unit.items())
    execute = replace(stock_host(Role.EXECUTE, version).with_lines(lines, "test"), service=service)
    manager = stock_host(Role.CENTRAL, version).with_lines(central, "test")
    return next(each for each in undisturbed(execute, manager) if each.trigger is trigger)


def test_stock_pool_preempts_nothing_and_promises_only_vacate_time():
    figures = {
        each.trigger: (each.status, each.enabled, each.undisturbed_seconds, each.vacate_seconds, each.cutoff_seconds)
        for each in undisturbed(stock_host(Role.EXECUTE), stock_host(Role.CENTRAL))
    }
    assert figures == {
        Trigger.PREEMPT: ("known", False, 0, 600, None),
        Trigger.NEGOTIATOR: ("known", False, 0, 600, None),
        Trigger.PSLOT: ("known", False, 0, 0, None),
        Trigger.GRACEFUL_DRAIN: ("known", True, 0, 600, None),
        Trigger.GRACEFUL_OFF: ("known", True, 0, 600, 1800),
        Trigger.PEACEFUL_OFF: ("known", True, None, 600, None),
        Trigger.SERVICE_STOP: ("known", True, 0, 0, 0),
    }


def test_vacate_time_comes_out_of_retirement():
    drain = eviction(Trigger.GRACEFUL_DRAIN, "MAXJOBRETIREMENTTIME = 2 * $(HOUR)")
    assert [each.name for each in drain.limited_by] == ["MAXJOBRETIREMENTTIME", "MACHINEMAXVACATETIME"]
    assert ("7200 - 600", 6600) in [(step.formula, step.seconds) for step in drain.steps]


def test_the_shorter_of_the_two_shutdown_timers_is_the_chief_limit():
    off = eviction(Trigger.GRACEFUL_OFF, "MAXJOBRETIREMENTTIME = 86400\nMASTER.SHUTDOWN_GRACEFUL_TIMEOUT = 900")
    assert (off.assured_seconds, off.limited_by[0].name) == (900, "SHUTDOWN_GRACEFUL_TIMEOUT")


@pytest.mark.parametrize(
    "lines",
    [
        "MAXJOBRETIREMENTTIME = ifThenElse(TARGET.IsLong, 7200, 3600)",
        "MAXJOBRETIREMENTTIME = 3600\nSLOT_TYPE_2_MAXJOBRETIREMENTTIME = 7200",
    ],
)
def test_alternatives_give_a_range(lines):
    drain = eviction(Trigger.GRACEFUL_DRAIN, lines)
    assert (drain.status, drain.undisturbed_seconds, drain.undisturbed_at_most) == ("range", 3000, 6600)


@pytest.mark.parametrize("value", ["TARGET.Hours * 3600", "$ENV(RETIREMENT)", "3600 +"])
def test_retirement_that_cannot_be_told_gives_no_number_where_it_matters(value):
    drain = eviction(Trigger.GRACEFUL_DRAIN, f"MAXJOBRETIREMENTTIME = {value}")
    assert (drain.status, drain.undisturbed_seconds) == ("unknown", None)
    assert "MAXJOBRETIREMENTTIME" in drain.why
    assert eviction(Trigger.SERVICE_STOP, f"MAXJOBRETIREMENTTIME = {value}").status == "known"


def test_want_vacate_matters_only_to_preempt():
    assert eviction(Trigger.PREEMPT, "WANT_VACATE = false").vacate_seconds == 0
    assert eviction(Trigger.NEGOTIATOR, "WANT_VACATE = false").vacate_seconds == 600


@pytest.mark.parametrize(
    ("lines", "age"),
    [
        ("use POLICY : PREEMPT_IF_RUNTIME_EXCEEDS(7200)", 7200),
        ("use POLICY : LIMIT_JOB_RUNTIMES(7200)", 7200),
        ("PREEMPT = 900 < TotalJobRunTime || (time() - JobStart) >= 300", 300),
        ("PREEMPT = TotalJobRunTime > 900 || MemoryUsage > Memory", 0),
        ("PREEMPT = time() - EnteredCurrentState > 900", 0),
        ("PREEMPT = TotalJobRunTime < 900", 0),
        ("PREEMPT = TotalJobRunTime > 900\nPREEMPT_VANILLA = true", 0),
    ],
)
def test_preempt_that_tests_the_age_spares_younger_jobs(lines, age):
    assert eviction(Trigger.PREEMPT, lines).undisturbed_seconds == age


@pytest.mark.parametrize(
    ("execute", "central", "ordinary", "pslot"),
    [
        ("RANK = 0", "", False, False),
        ('RANK = Owner == "ada"', "", True, True),
        ('RANK = Owner == "ada"', "NEGOTIATOR_CONSIDER_PREEMPTION = false", False, False),
        ("", "PREEMPTION_REQUIREMENTS =", True, False),
        ("", "PREEMPTION_REQUIREMENTS = $ENV(POLICY)", None, None),
    ],
)
def test_negotiator_preempts_only_with_a_policy(execute, central, ordinary, pslot):
    central += "\nALLOW_PSLOT_PREEMPTION = true"
    assert eviction(Trigger.NEGOTIATOR, execute, central).enabled is ordinary
    assert eviction(Trigger.PSLOT, execute, central).enabled is pslot


@pytest.mark.parametrize(
    ("version", "retirement", "seconds"),
    [
        (LTS, -1, 0),
        (LTS, 0, None),
        (Version(8, 8, 2), 0, 0),
        (Version(8, 8, 3), 0, None),
        (Version(8, 6, 13), -1, None),
    ],
)
def test_peaceful_shutdown_waits_unless_the_machine_opts_out(version, retirement, seconds):
    off = eviction(Trigger.PEACEFUL_OFF, f"MAXJOBRETIREMENTTIME = {retirement}", version=version)
    assert (off.status, off.undisturbed_seconds) == ("known", seconds)


@pytest.mark.parametrize(
    ("unit", "status", "cutoff"),
    [
        ({}, "known", 150),
        ({"TimeoutStopSec": "5min 20s"}, "known", 320),
        ({"TimeoutStopSec": "0"}, "known", 1800),
        ({"TimeoutStopSec": "1h", "TimeoutSec": "60"}, "known", 60),
        ({"TimeoutStopSec": "soon"}, "unknown", None),
        ({"ExecStop": "/usr/sbin/condor_off"}, "unknown", None),
    ],
)
def test_sigterm_is_graceful_until_the_first_timeout(unit, status, cutoff):
    stop = eviction(Trigger.SERVICE_STOP, KillSignal="SIGTERM", **unit)
    assert (stop.status, stop.cutoff_seconds) == (status, cutoff)


def test_systemd_time_spans():
    spans = ("150seconds", "1h30m", "1.5 h", "500ms", "1M", "infinity", "", "-1", "3 fortnights")
    assert [time_span(each) for each in spans] == [150, 5400, 5400, 0.5, 2629800, NEVER, None, None, None]


SECONDS = st.integers(0, 5000)


@given(st.sampled_from(Trigger), SECONDS, SECONDS, SECONDS, st.none() | SECONDS, SECONDS)
def test_more_retirement_never_ends_a_job_sooner(trigger, retirement, more, vacate, job_vacate, age):
    timers = EvictionTimers(LTS, retirement, vacate, job_vacate=job_vacate)
    signalled, killed = grace(timers, trigger).timeline(age)
    later = grace(replace(timers, retirement=retirement + more), trigger).timeline(age)
    assert age <= signalled <= killed and signalled <= later[0] and killed <= later[1]


@pytest.mark.parametrize("knob", EVICTION_KNOBS, ids=lambda knob: knob.name)
def test_knob_table_agrees_with_the_catalog(knob):
    readers = stock_host(knob.role).catalog.knob(knob.name).readers
    assert not readers or knob.reader in readers
