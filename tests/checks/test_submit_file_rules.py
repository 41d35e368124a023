from dataclasses import replace

import pytest
from support import check, found, pool_of, run, write

from condor_lint.checks.engine.run import check_pool
from condor_lint.language.records import Assignment, Origin
from condor_lint.pool import JobKind
from condor_lint.sources.jobs.submit_files import parse_submit_file


def checked(folder, text, *options, **roles):
    """Line 1 of the submit file names the executable."""
    write(folder, {"job.sub": f"executable = a\n{text}\n"}, **roles)
    return run("check", folder / "job.sub", *([folder] if roles else []), "--format", "json", *options).json


def in_submit_file(document):
    return [(each["rule"], each["line"]) for each in document["findings"] if (each["file"] or "").endswith("job.sub")]


def leases(text):
    jobs = parse_submit_file("/job.sub", text.encode()).jobs
    return [job.lease and ("?" if job.lease.doubt else job.lease.raw) for job in jobs]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("job_lease_duration = $(L)\nL = 6\nL = $(L)0\nqueue\nL = 9", ["60"]),
        ("JobLeaseDuration = $(L:6\\\n0)\nqueue", ["60"]),
        ("queue\njob_lease_duration = 60\nqueue 2\nqueue\njob_lease_duration =\nqueue", [None, "60"]),
        ("job_lease_duration = $(L)\nqueue L in (60, 70)", ["60", "70"]),
        ("job_lease_duration = $(L)\nqueue A, L from (\nx=1 60\ny, 70\n)", ["60", "70"]),
        ("L = 60\njob_lease_duration = $(L)\nqueue L from ./list |", ["?"]),
        ("job_lease_duration = $(L)\nqueue", ["?"]),
        ("job_lease_duration = $ENV(L)\nqueue", ["?"]),
        ("A = $(B)$(B)\nB = $(A)\njob_lease_duration = $(A)\nqueue", ["?"]),
        ("if defined L\njob_lease_duration = 60\nendif\nqueue", ["?"]),
        ("if false\njob_lease_duration = 1\nelif 1\njob_lease_duration = 2\nelse\nqueue\nendif\nqueue", ["2"]),
        ("job_lease_duration = 60\nqueue 0", []),
    ],
)
def test_each_queue_statement_sees_the_macros_before_it(text, expected):
    assert leases(text) == expected


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ("job_lease_duration = 0", "zero-lease"),
        ("+JobLeaseDuration = -1", "no-lease"),
        ("+JobLeaseDuration =", "no-lease"),
        ("job_lease_duration = 10", "lease-raised-to-floor"),
        ("MY.JobLeaseDuration = 10", "lease-within-update-gap"),
        ("job_lease_duration = 4 * 60", "lease-within-update-gap"),
        ("job_lease_duration = 1200", "short-lease"),
    ],
)
@pytest.mark.parametrize("roles", [{}, {"submit": "", "execute": ""}])
def test_a_lease_is_judged_at_its_line(tmp_path, line, rule, roles):
    document = checked(tmp_path, f"{line}\nqueue", **roles)
    assert in_submit_file(document) == [(rule, 2)]
    assert len(found(document)) == 1


@pytest.mark.parametrize(
    "text", ["", "job_lease_duration = 7200", "universe = local\njob_lease_duration = 0", "nice_user = true"]
)
def test_a_sound_submit_file_is_quiet(tmp_path, text):
    document = checked(tmp_path, f"{text}\nqueue")
    assert document["findings"] + document["not_checked"] == []


def test_zero_means_no_lease_in_old_versions(tmp_path):
    document = checked(tmp_path, "job_lease_duration = 0\nqueue", "--condor-version", "8.8")
    assert in_submit_file(document) == [("no-lease", 2)]


def test_a_transform_overrides_the_submit_file(tmp_path):
    submit = "JOB_TRANSFORM_NAMES = L\nJOB_TRANSFORM_L = SET JobLeaseDuration 7200"
    assert found(checked(tmp_path, "job_lease_duration = 0\nqueue", submit=submit)) == []


def test_a_lease_that_suits_the_defaults_can_be_too_short_for_the_pool(tmp_path):
    submit = "JOB_DEFAULT_LEASE_DURATION = 9000\nTCP_KEEPALIVE_INTERVAL = 3000"
    (finding,) = found(checked(tmp_path, "job_lease_duration = 2400\nqueue", submit=submit))
    assert finding["rule"] == "lease-below-detection"
    assert any(place["file"].endswith("job.sub") for place in finding["locations"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("max_job_retirement_time = 600", [("vacate-eats-retirement", 2)]),
        ("max_job_retirement_time = 600\njob_max_vacate_time = 60", []),
        ("max_job_retirement_time = 600\nkill_sig_timeout = 60", []),
        ("max_job_retirement_time = 0", []),
        ("job_max_vacate_time = 1500", [("vacate-eats-retirement", 2)]),
        ("job_max_vacate_time = 1500\nnice_user = true", []),
        ("+MaxJobRetirementTime = 24 * 3600", [("job-retirement-capped", 2)]),
    ],
)
def test_retirement_is_judged_against_the_machine(tmp_path, text, expected):
    assert in_submit_file(checked(tmp_path, f"{text}\nqueue", execute="MAXJOBRETIREMENTTIME = 1500")) == expected


def test_nothing_is_run_and_the_gaps_are_listed(tmp_path):
    mark = tmp_path / "ran"
    text = f"include command : touch {mark}\njob_lease_duration = $(L)\nqueue L from touch {mark} |"
    document = checked(tmp_path, text)
    assert (document["findings"], len(document["not_checked"]), mark.exists()) == ([], 2, False)


def test_a_submit_file_that_is_not_named_is_passed_over(tmp_path):
    assert found(check(tmp_path, {"job.sub": "job_lease_duration = 0\nqueue"}, submit="")) == []


def test_a_queued_job_keeps_its_lease_whatever_the_transforms_say(tmp_path):
    pool = pool_of(tmp_path, submit="JOB_TRANSFORM_NAMES = L\nJOB_TRANSFORM_L = SET JobLeaseDuration 7200")
    origin = Origin(label="12 queued jobs")
    lease = Assignment("MY.JOBLEASEDURATION", "JobLeaseDuration", "60", "60", origin)
    kind = JobKind(origin, lease_attribute=lease, queued_at=pool.seen[0].name)
    (finding,) = check_pool(replace(pool, jobs=(kind,))).findings
    assert (finding.rule, finding.locations[0].source) == ("lease-within-update-gap", "12 queued jobs")


def test_outages_answers_for_each_kind_of_job(tmp_path):
    write(tmp_path, {"job.sub": "job_lease_duration = 240\nqueue\njob_lease_duration = $(L)\nqueue"})
    entries = run("outages", "--pool", tmp_path / "job.sub", "--format", "json").json["outages"]
    restarts = [each for each in entries if each["scenario"] == "submit-restart"]
    assert [(each.get("jobs", "")[-9:], each["lost_seconds"]) for each in restarts] == [
        ("", 2400),
        ("job.sub:2", 240),
        ("job.sub:4", None),
    ]
    assert restarts[2]["status"] == "unknown"


@pytest.mark.parametrize(
    ("line", "version", "refused"),
    [
        ("job_lease_duration = 2h", "25.0", True),
        ("+JobLeaseDuration = 2h", "25.0", True),
        ("job_lease_duration = 3600 # an hour", "25.0", True),
        ("max_job_retirement_time = 2 hours", "25.0", True),
        ("job_max_vacate_time = 20m", "25.0", True),
        ("job_max_vacate_time = 20m", "10.0", False),
        ("kill_sig_timeout = 2h", "25.0", False),
        ("job_lease_duration = 2 * $(UNIT)", "25.0", False),
    ],
)
def test_a_time_that_condor_submit_cannot_parse_is_an_error(tmp_path, line, version, refused):
    document = checked(tmp_path, f"{line}\nqueue", "--condor-version", version, "--select", "invalid-expression")
    assert in_submit_file(document) == ([("invalid-expression", 2)] if refused else [])
