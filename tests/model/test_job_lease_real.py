"""The job lease against what condor_submit and condor_transform_ads write. Neither run contacts a daemon."""

import re
import subprocess

import pytest
from lease_support import host_with, transform

from condor_lint.model.job.lease import Job, job_lease

PLAIN = "JobLeaseDuration = {}\nSUBMIT_ATTRS = JobLeaseDuration"
FORCED = "JobLeaseDuration = {}\nSUBMIT_ATTRS = +JobLeaseDuration"
SUBMISSIONS = [
    *((f"JOB_DEFAULT_LEASE_DURATION = {text}", Job()) for text in ("7200", "0", "5", "-1", "", "undefined")),
    ("", Job(lease="5")),
    ("", Job(lease="0")),
    ("", Job(lease_attribute="5")),
    ("", Job(universe="local")),
    ("JobLeaseDuration = 7200\nJOB_LEASE_DURATION = 7200", Job()),
    ("JobLeaseDuration = 7200\nSUBMIT_EXPRS = JobLeaseDuration", Job()),
    ("JobLeaseDuration = 7200\nSUBMIT_ATTRS = MY.JobLeaseDuration", Job(lease="900")),
    (PLAIN.format(5), Job()),
    (PLAIN.format("20 minutes"), Job()),
    (PLAIN.format(7200), Job(lease="900")),
    (FORCED.format(5), Job(lease="900")),
    (FORCED.format(7200), Job(lease_attribute="900")),
]
TRANSFORMS = [
    "SET JobLeaseDuration 5",
    "set JobLeaseDuration = 600",
    "DEFAULT JobLeaseDuration 600",
    "DELETE JobLeaseDuration\nDEFAULT JobLeaseDuration 600",
    "DELETE /^joblease/",
    "RENAME JobLeaseDuration Old",
    "EVALSET JobLeaseDuration max({JobLeaseDuration, 7200})",
    "hours = 3\nEVALSET JobLeaseDuration $(hours) * $(HOUR)",
    "SET JobLeaseDuration 20 minutes",
    "hours = 3\nEVALSET JobLeaseDuration $(SPAN)",
    "hours = 3\nHOUR = 60\nEVALSET JobLeaseDuration $(SPAN)",
]
MACROS = "HOUR = 3600\nSPAN = $(hours:1) * $(HOUR)\n"


def lease_written(tool, folder, config, program, *arguments):
    (folder / "config").write_text(f"NETWORK_INTERFACE = 127.0.0.1\nCOLLECTOR_HOST =\n{config}\n")
    done = subprocess.run(
        [tool.prefix / "bin" / program, *arguments],
        cwd=folder,
        env={"CONDOR_CONFIG": str(folder / "config")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=30,
        check=False,
    )
    assert "JobUniverse" in done.stdout, done.stderr
    found = re.search(r"(?mi)^JobLeaseDuration ?= ?([0-9]+)$", done.stdout)
    return int(found[1]) if found else None


@pytest.mark.parametrize(("config", "job"), SUBMISSIONS)
def test_lease_is_what_condor_submit_writes(real_tool, tmp_path, config, job):
    commands = [f"universe = {job.universe}", "executable = /bin/true"]
    commands += [f"job_lease_duration = {job.lease}"] if job.lease else []
    commands += [f"+JobLeaseDuration = {job.lease_attribute}"] if job.lease_attribute else []
    (tmp_path / "job").write_text("\n".join([*commands, "queue\n"]))
    written = lease_written(real_tool, tmp_path, config, "condor_submit", "-dry-run", "-", "job")
    assert [lease.seconds for lease in job_lease(host_with(config, real_tool.version), job).leases] == [written]


@pytest.mark.parametrize("body", TRANSFORMS)
def test_lease_is_what_a_transform_leaves(real_tool, tmp_path, body):
    (tmp_path / "rules").write_text(body + "\n")
    (tmp_path / "ad").write_text("JobUniverse = 5\nJobLeaseDuration = 2400\n")
    written = lease_written(real_tool, tmp_path, MACROS, "condor_transform_ads", "-rules", "rules", "-in", "ad")
    host = host_with(MACROS + transform(body), real_tool.version)
    assert [lease.seconds for lease in job_lease(host).leases] == [written]
