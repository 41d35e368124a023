import tempfile
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROLE_TEMPLATES, pool_of

from condor_lint.checks import context
from condor_lint.checks.engine import run as engine
from condor_lint.checks.engine.pairing import judge_pairings
from condor_lint.findings import Severity
from condor_lint.model.classes.sharing import HostClass, Sharing, host_classes
from condor_lint.pool import Role

LINES = [
    "JOB_DEFAULT_LEASE_DURATION = 100",
    "JOB_DEFAULT_LEASE_DURATION = $(PERIOD) * 2",
    "PERIOD = 60",
    "PERIOD = 4000",
    "PERIOD = soon",
    "PERIOD = $(UPDATE_INTERVAL)",
    "STARTER_UPDATE_INTERVAL = 20",
    "STARTER.STARTER_UPDATE_INTERVAL = 3000",
    "UPDATE_INTERVAL = $(PERIOD)",
    "CLASSAD_LIFETIME = 100",
    "TCP_KEEPALIVE_INTERVAL = -1",
    "MAXJOBRETIREMENTTIME = 300",
    "START = $(PERIOD) >",
    "if $(IsShadow)\nTCP_KEEPALIVE_INTERVAL = 9000\nendif",
    "RACK = 1",
]
texts = st.lists(st.sampled_from(LINES), max_size=3).map("\n".join)


def repository(common, hosts):
    files = {"common/10-all.conf": common + "\n"}
    for number, (role, text) in enumerate(hosts):
        files[f"host{number}.conf"] = f"LOCAL_CONFIG_DIR = common\nuse ROLE : {ROLE_TEMPLATES[role]}\n{text}\n"
    return files


def essence(outcome):
    findings = {(each.rule, each.severity, each.message, each.file, each.line, each.hosts) for each in outcome.findings}
    return findings, set(outcome.not_checked)


def checked_alone(pool):
    with mock.patch.object(context, "host_classes", lambda hosts: [HostClass([host], frozenset()) for host in hosts]):
        return engine.check_pool(pool)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(texts, st.lists(st.tuples(st.sampled_from(list(ROLE_TEMPLATES)), texts), min_size=3, max_size=7))
def test_sharing_finds_what_checking_every_host_alone_finds(common, hosts):
    with tempfile.TemporaryDirectory() as folder:
        pool = pool_of(folder, repository(common, hosts))
        assert essence(engine.check_pool(pool)) == essence(checked_alone(pool))


def declared(**hosts):
    return "".join(f"[hosts.{name}]\n{text}\n" for name, text in hosts.items())


def named(host):
    return f'paths = ["all.conf"]\nfacts.detected.FULL_HOSTNAME = "{host}.example.org"'


REQUIRES, FORBIDS = ("central", "SEC_DEFAULT_ENCRYPTION = REQUIRED"), ("execute", "SEC_DEFAULT_ENCRYPTION = NEVER")
NEARLY_ALIKE = {
    "host name": {
        "all.conf": "use ROLE : Execute\nMEM_wn1 = 4000\nMEM_wn2 = 4 GB\nMEMORY = $(MEM_$(HOSTNAME))\n",
        "condor-lint.toml": declared(wn1=named("wn1"), wn2=named("wn2")),
    },
    "order of layers": {
        "role.conf": "use ROLE : Execute\n",
        **dict.fromkeys(("x.conf", "y.conf"), "CLAIM_WORKLIFE = 20 min\n"),
        "condor-lint.toml": declared(
            a='paths = ["role.conf", "x.conf", "y.conf"]', b='paths = ["role.conf", "y.conf", "x.conf"]'
        ),
    },
    "own lines at both ends": repository("CONDOR_HOST = cm.example.org", [REQUIRES, REQUIRES, FORBIDS, FORBIDS]),
    "branch of a daemon that does not run": repository(
        "SCHEDD.MAX_JOBS_RUNNING = $(N)",
        [("execute", f"N = 1\nif $(IsSchedd)\nN = {count}\nendif") for count in ("5", "lots")],
    ),
}


@pytest.mark.parametrize("files", NEARLY_ALIKE.values(), ids=NEARLY_ALIKE)
def test_no_host_hides_behind_one_that_is_nearly_alike(tmp_path, files):
    pool = pool_of(tmp_path, files)
    alone = checked_alone(pool)
    assert any(each.severity is not Severity.NOTE for each in alone.findings)
    assert essence(engine.check_pool(pool)) == essence(alone)


def test_hosts_that_differ_only_in_what_is_not_read_share_one_run(tmp_path):
    hosts = [("execute", f"RACK = {number}\nUPDATE_INTERVAL = {60 + number % 2}") for number in range(10)]
    (similar,) = host_classes(pool_of(tmp_path, repository("", hosts)).of(Role.EXECUTE))
    sharing = Sharing(lambda host: host.daemon("STARTD").integer("UPDATE_INTERVAL").value, lambda result: False)
    assert [(result, len(hosts)) for result, hosts in sharing.results(similar)] == [(60, 5), (61, 5)]


def test_hosts_whose_own_files_name_an_unseen_folder_are_still_one_class(tmp_path):
    files = {
        f"host{number}.conf": "LOCAL_CONFIG_DIR = /usr/share/condor/config.d\nuse ROLE : Execute\n"
        for number in range(3)
    }
    files["other.conf"] = "LOCAL_CONFIG_DIR = /srv/elsewhere\nuse ROLE : Execute\n"
    assert [len(similar.hosts) for similar in host_classes(pool_of(tmp_path, files).of(Role.EXECUTE))] == [3, 1]


def test_equal_lease_settings_in_files_of_their_own_are_judged_once(tmp_path):
    hosts = [("submit", "JOB_DEFAULT_LEASE_DURATION = 900"), ("execute", "STARTER_UPDATE_INTERVAL = 200")] * 5
    judged = []
    assert list(judge_pairings(context.Run(pool_of(tmp_path, repository("", hosts))), None, judged.append)) == []
    assert len(judged) == 1


@pytest.mark.parametrize(
    ("role", "line"), [("submit", "JOB_DEFAULT_LEASE_DURATION = 100"), ("execute", "STARTER_UPDATE_INTERVAL = 3000")]
)
def test_each_copy_of_a_harmful_lease_setting_is_a_finding_with_the_hosts_at_the_other_end(tmp_path, role, line):
    other = "execute" if role == "submit" else "submit"
    pool = pool_of(tmp_path, repository("", [(role, line), (role, line), (other, "RACK = 1"), (other, "RACK = 2")]))
    findings = engine.check_pool(pool, lambda rule_id: rule_id == "lease-within-update-gap").findings
    assert [(Path(each.file).name, [Path(host).stem for host in each.hosts]) for each in findings] == [
        ("host0.conf", ["host0", "host2", "host3"]),
        ("host1.conf", ["host1", "host2", "host3"]),
    ]
