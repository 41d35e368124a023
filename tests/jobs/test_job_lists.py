import bz2
import gzip
import json
import lzma
import subprocess
import sys

import pytest
from support import ROOT

import condor_lint
from condor_lint.language import bindings
from condor_lint.pool.workload import NO_LEASE, Job, JobStatus
from condor_lint.sources.jobs.forms import ads_in
from condor_lint.sources.jobs.saved_lists import read_job_lists

COMMON = {"Owner": "ursula", "Cmd": "/home/ursula/fit", "JobUniverse": 5}
ADS = [
    {"GlobalJobId": "ap#1.0#9", "JobStatus": 4, "RequestCpus": 4, "JobLeaseDuration": 2400, "NumJobStarts": 2}
    | {"JobCurrentStartDate": 1000, "CompletionDate": 1600, "RemoteWallClockTime": 900.0, "ShouldTransferFiles": "YES"},
    {"GlobalJobId": "ap#2.0#9", "JobStatus": 2, "RequestCpus": 1, "JobCurrentStartDate": 1500, "ServerTime": 2000}
    | {"ShouldTransferFiles": "NO"},
]
ADS = [ad | COMMON for ad in ADS]
JOBS = (
    Job(JobStatus.COMPLETED, "ap", 5, 4, 2400, True, 1000, 600, 2, 900),
    Job(JobStatus.RUNNING, "ap", 5, 1, NO_LEASE, False, 1500),
)
NAMES = list({**ADS[0], **ADS[1]})


def long_form(ads, end="\n"):
    return "".join("".join(f"{name} = {json.dumps(value)}\n" for name, value in ad.items()) + end for ad in ads)


def xml_form(ads):
    def element(value):
        tag = {str: "s", int: "i", float: "r"}[type(value)]
        return f"<{tag}>{value}</{tag}>"

    nested = '<a n="Stats"><c><a n="JobStatus"><i>5</i></a></c></a>'
    body = ("".join(f' <a n="{name}">{element(value)}</a>\n' for name, value in ad.items()) for ad in ads)
    head = '<?xml version="1.0"?>\n<!DOCTYPE classads SYSTEM "classads.dtd">\n<classads>\n'
    return head + "".join(f"<c>\n{each}{nested}</c>\n" for each in body) + "</classads>\n"


def columns(between):
    rows = [NAMES, *([str(ad.get(name, "undefined")) for name in NAMES] for ad in ADS)]
    return "".join(between.join(row) + "\n" for row in rows)


FORMS = {
    "long": long_form(ADS),
    "long with a banner": "\n\n-- Schedd: ap : <192.0.2.1:9618?...\n" + long_form(ADS).rstrip(),
    "long in other capitals": long_form(ADS).replace("RequestCpus", "requestCPUs"),
    "history file": long_form(ADS, end='*** Offset = 0 ClusterId = 1 ProcId = 0 Owner = "ursula"\n'),
    "json": json.dumps(ADS, indent=2),
    "json on one line": json.dumps(ADS),
    "json of two schedds": json.dumps(ADS[:1]) + "\n" + json.dumps(ADS[1:]),
    "jsonl": "".join(json.dumps(ad) + "\n" for ad in ADS),
    "xml": xml_form(ADS),
    "columns": columns("   "),
    "tabs": columns("\t"),
    "commas": columns(", "),
    "semicolons": columns(";"),
}
SAVED = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode(), preset=0),
    "bzip2": lambda text: bz2.compress(text.encode()),
}


def read(tmp_path, *contents):
    paths = [tmp_path / f"jobs{number}" for number in range(len(contents))]
    for path, content in zip(paths, contents):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_job_lists(list(map(str, paths)))


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_jobs(tmp_path, form, saved):
    workload = read(tmp_path, SAVED[saved](FORMS[form]))
    assert workload.jobs == JOBS
    assert [workload.age(job) for job in workload.running] == [500]
    assert workload.lost_runs_per_hour == 4


@pytest.mark.parametrize("form", ["long", "jsonl", "xml", "columns"])
def test_it_does_not_matter_where_the_text_is_cut(form):
    text = xml_form(ADS * 20) if form == "xml" else FORMS[form] * 20
    whole = list(ads_in([text]))
    assert len(whole) == 40
    assert list(ads_in(text)) == whole


def test_ads_as_htcondor_prints_them(tmp_path):
    ads = [bindings.classad2().ClassAd(ad) for ad in ADS]
    assert read(tmp_path, "\n".join(ad.printOld() for ad in ads)).jobs == JOBS
    assert read(tmp_path, "\n".join(ad.printJson() for ad in ads)).jobs == JOBS


def test_job_in_both_queue_and_history_counts_once_as_ended(tmp_path):
    earlier = ADS[0] | {"JobStatus": 2, "CompletionDate": 0}
    assert read(tmp_path, FORMS["json"], json.dumps([earlier])).jobs == JOBS
    assert read(tmp_path, json.dumps([earlier]), FORMS["json"]).jobs == JOBS


def test_missing_attribute_is_unknown_and_spoils_nothing_else(tmp_path):
    workload = read(tmp_path, "RemoteWallClockTime RequestCpus\n60.0 2\n90.0 undefined\n")
    assert [(job.run_seconds, job.cores, job.lease) for job in workload.completed] == [(60, 2, None), (90, None, None)]
    assert workload.lost_runs_per_hour is None


def test_lease_that_is_an_expression_is_unknown(tmp_path):
    [job] = read(tmp_path, "JobStatus = 2\nJobLeaseDuration = RequestCpus * 600\n").jobs
    assert job.lease is None


def test_without_server_time_now_is_the_latest_time(tmp_path):
    assert read(tmp_path, json.dumps(ADS[:1])).now == 1600


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        ("START = true\nCLAIM_WORKLIFE = 60\n", "none of its lines"),
        ("JobLeaseDuration = 7200\n", "none of JobStatus"),
        ('MyType = "Machine"\nJobUniverse = 5\n', "of type 'Machine'"),
        ("OWNER BATCH_NAME SUBMITTED DONE\nursula ID: 1 1/2 _\n", "not the output of -long"),
        ("4 600\n4 700\n", "-af needs its :h"),
        ("JobStatus Args RequestCpus\n4 a b 1\n", "row 1 does not fit"),
        ("Args JobStatus Owner\na b 4 ursula\n", "row 1 does not fit"),
        (FORMS["json"][:-40], "cut short or broken after 1 ads"),
        ('{"hosts": []}', "none of JobStatus"),
        (FORMS["xml"][:-30], "XML is cut short"),
        ('<?xml version="1.0"?><html/>', "no list of ads"),
        (gzip.compress(FORMS["long"].encode(), mtime=0)[:-20], "truncated"),
        (bytes(range(256)), "no list of jobs"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_no_job_list_is_refused_by_name(tmp_path, content, cause):
    with pytest.raises(condor_lint.UsageError) as refusal:
        read(tmp_path, content)
    assert "jobs0" in str(refusal.value) and cause in str(refusal.value)
    assert "ursula" not in str(refusal.value)


def test_pool_carries_the_workload(tmp_path):
    (tmp_path / "jobs").write_text(FORMS["jsonl"])
    assert condor_lint.read_pool(ROOT / "examples/three-roles", jobs=tmp_path / "jobs").workload.jobs == JOBS


@pytest.mark.parametrize(("piped", "status"), [(FORMS["long"], 0), ("Permission denied\n", 2)], ids=["jobs", "error"])
def test_jobs_can_be_piped_in(piped, status):
    command = [sys.executable, "-m", "condor_lint", "outages", "examples/three-roles", "--jobs", "-"]
    ended = subprocess.run(command, input=gzip.compress(piped.encode()), cwd=ROOT, capture_output=True, check=False)
    assert ended.returncode == status, ended.stderr
