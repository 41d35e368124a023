import pytest
from lease_support import host_with, transform

from condor_lint.model.job.lease import Job, job_lease
from condor_lint.model.job.transforms import Step, Verb, routes, schedd_transforms
from condor_lint.pool import Unknown

PLAIN = "JobLeaseDuration = 7200\nSUBMIT_EXPRS = JobLeaseDuration"
FORCED = "JobLeaseDuration = 7200\nSUBMIT_ATTRS = +JobLeaseDuration"
ROUTER = "DAEMON_LIST = MASTER SCHEDD JOB_ROUTER\n"


def seconds(text="", version="25.0", **job):
    return [lease.seconds for lease in job_lease(host_with(text, version), Job(**job)).leases]


@pytest.mark.parametrize(("version", "lease"), [("8.3.6", 1200), ("8.3.7", 2400), ("8.7.5", 2400), ("8.7.6", 7200)])
def test_the_knob_replaced_a_built_in_lease(version, lease):
    assert seconds("JOB_DEFAULT_LEASE_DURATION = 7200", version) == [lease]


@pytest.mark.parametrize(
    ("written", "before", "after"), [("0", None, 0), ("-1", 20, None), ("5", 20, 20), ("2 + 3", 5, 5), ("", None, None)]
)
def test_zero_and_the_floor_changed_in_8_9_2(written, before, after):
    text = f"JOB_DEFAULT_LEASE_DURATION = {written}"
    assert (seconds(text, "8.9.1"), seconds(text, "8.9.2")) == ([before], [after])


@pytest.mark.parametrize(("version", "lease"), [("8.0.4", 7200), ("8.5.5", 7200), ("8.5.6", 2400), ("8.9.2", 7200)])
def test_a_plain_submit_attribute_was_overwritten_for_some_releases(version, lease):
    assert seconds(PLAIN, version) == [lease]


def test_the_oldest_releases_fall_back_only_on_submit_exprs():
    assert seconds("JobLeaseDuration = 7200\nSUBMIT_ATTRS = JobLeaseDuration", "8.2") == [1200]


def test_precedence_of_the_submit_file():
    assert seconds(PLAIN, lease="900") == [900]
    assert seconds(FORCED, lease="900") == [7200]
    assert seconds(FORCED, lease_attribute="5") == [5]
    assert seconds(transform("SET JobLeaseDuration 10"), lease_attribute="900") == [10]


def test_a_universe_that_cannot_reconnect_gets_no_lease_and_no_lever():
    lease = job_lease(host_with(), Job(universe="local"))
    assert (lease.shortest.seconds, lease.lever) == (None, None)


@pytest.mark.parametrize(
    ("body", "leases"),
    [
        ("DEFAULT JobLeaseDuration 600", [2400]),
        ("DELETE JobLeaseDuration\nDEFAULT JobLeaseDuration 600", [600]),
        ("DELETE /^joblease/", [None]),
        ("RENAME JobLeaseDuration Old", [None]),
        ("COPY JobLeaseDuration Old", [2400]),
        ("EVALSET JobLeaseDuration JobLeaseDuration * 2", [4800]),
        ("REQUIREMENTS JobUniverse == 12 && WantIt\nSET JobLeaseDuration 600", [2400]),
        ("REQUIREMENTS JobLeaseDuration < 3600\nSET JobLeaseDuration 3600", [3600]),
        ('REQUIREMENTS Owner == "ada"\nSET JobLeaseDuration 600', [600, 2400]),
        ("if defined MY.Short\nSET JobLeaseDuration 600\nendif", [600, 2400]),
        ("hours = 3\nSET JobLeaseDuration $(hours) * $(HOUR)", [10800]),
        ("SET JobLeaseDuration 20 minutes", [2400]),
        ("[ eval_set_JobLeaseDuration = JobLeaseDuration + 1; set_JobLeaseDuration = 600; ]", [601]),
        ("[ Requirements = WantIt; delete_JobLeaseDuration = true ]", [None, 2400]),
    ],
)
def test_transforms(body, leases):
    assert seconds("HOUR = 3600\n" + transform(body)) == leases


def test_a_transform_counts_only_if_listed_and_in_a_version_that_has_them():
    assert seconds("JOB_TRANSFORM_T = SET JobLeaseDuration 600") == [2400]
    assert seconds(transform("SET JobLeaseDuration 600"), "8.4") == [2400]


def test_each_possible_lease_names_what_decides_it():
    lease = job_lease(host_with(transform("REQUIREMENTS WantShort\nSET JobLeaseDuration 600")))
    assert lease.depends_on_job and not lease.is_range
    assert [each.setting.name for each in lease.leases] == ["JOB_TRANSFORM_T", "JOB_DEFAULT_LEASE_DURATION"]


def test_expressions_give_their_values_or_a_range():
    assert seconds("JOB_DEFAULT_LEASE_DURATION = ifThenElse(Long, 7200, Short ? 60 : 600)") == [60, 600, 7200]
    assert seconds("JOB_DEFAULT_LEASE_DURATION = JobUniverse == 11 ? 60 : 600", universe="parallel") == [60]
    lease = job_lease(host_with("JOB_DEFAULT_LEASE_DURATION = max({600, min({RunTime / 4, 7200})})"))
    assert lease.is_range and [each.seconds for each in lease.leases] == [600, 7200]


@pytest.mark.parametrize(
    "text",
    [
        "JOB_DEFAULT_LEASE_DURATION = RunTime / 4",
        "JOB_DEFAULT_LEASE_DURATION = min({RunTime, 7200})",
        "JOB_DEFAULT_LEASE_DURATION = 20 minutes",
        "JOB_DEFAULT_LEASE_DURATION = $ENV(LEASE)",
        transform("SET JobLeaseDuration $(MY.RunTime)"),
        transform("COPY RunTime JobLeaseDuration"),
        transform("a = $(a)$(a)\nSET JobLeaseDuration $(a)"),
        transform("DELETE /((((.*)*)*)*)*x/"),
    ],
)
def test_no_number_is_made_up(text):
    with pytest.raises(Unknown):
        seconds(text)


def test_a_route_adds_the_lease_of_copies_that_run_in_the_pool():
    route = ROUTER + "JOB_ROUTER_ROUTE_NAMES = R\nJOB_ROUTER_ROUTE_R @=end\n{}\nSET JobLeaseDuration 600\n@end"
    assert seconds(route.format("UNIVERSE vanilla")) == [600, 2400]
    assert seconds(route.format("UNIVERSE grid")) == [2400]


def test_old_routes_take_the_router_defaults_until_they_were_removed():
    text = ROUTER + "JOB_ROUTER_DEFAULTS = [ set_JobLeaseDuration = 600; ]\n"
    text += 'JOB_ROUTER_ENTRIES = [ name = "a]"; TargetUniverse = 5; ] [ name = "b" ]'
    assert [route.name for route in routes(host_with(text, "23.0"))] == ["a]", "b"]
    assert (seconds(text, "23.0"), seconds(text, "25.0")) == ([600, 2400], [2400])


def test_a_native_transform_is_read_into_steps():
    (read,) = schedd_transforms(host_with(transform('# why\nrequirements A > 1\nset B = "x"\nCOPY C, D')))
    assert read.requirements == "A > 1"
    assert read.steps == (Step(Verb.SET, "B", '"x"'), Step(Verb.COPY, "C", "D"))


@pytest.mark.parametrize(
    ("text", "version", "knob"),
    [
        ("", "25.0", "JOB_DEFAULT_LEASE_DURATION"),
        ("SUBMIT.JOB_DEFAULT_LEASE_DURATION = 60", "25.0", "SUBMIT.JOB_DEFAULT_LEASE_DURATION"),
        (FORCED, "25.0", "JobLeaseDuration"),
        (PLAIN, "8.8", "JOB_DEFAULT_LEASE_DURATION"),
        ("", "8.6", "JobLeaseDuration"),
        ("", "8.0.4", "JobLeaseDuration"),
        (transform("SET JobLeaseDuration 60"), "25.0", "JOB_TRANSFORM_JobLease"),
    ],
)
def test_the_lever_moves_the_lease(text, version, knob):
    lever = job_lease(host_with(text, version)).lever
    lines = "".join(f"\n{name} = {value}" for name, value in lever.changes(9000))
    assert (lever.knob, seconds(text + lines, version)) == (knob, [9000])


def test_there_is_no_lever_where_the_submit_file_decides():
    assert job_lease(host_with(), Job(lease="600")).lever is None
