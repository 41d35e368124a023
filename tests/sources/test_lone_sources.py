"""What is said when a unit file or a submit file is all that was given."""

from support import run


def test_another_services_unit_is_named_as_the_reason(repo):
    repo({"condor-ce.service": "[Service]\nExecStart=/usr/sbin/condor_master"})
    result = run("check")
    assert result.status == 2
    assert "condor-ce.service is not condor.service" in result.err


def test_a_drop_in_that_is_a_template_asks_to_be_rendered(repo):
    repo({"spool.conf": "[Unit]\nRequiresMountsFor={{ spool }}"})
    result = run("check")
    assert result.status == 2
    assert "only unrendered templates were found (spool.conf)" in result.err


def test_the_summary_counts_a_submit_file(repo):
    repo({"job.sub": "executable = /bin/true\nqueue\njob_lease_duration = 3000\nqueue"})
    assert "; 1 submit file checked as" in run("check", "job.sub").out
