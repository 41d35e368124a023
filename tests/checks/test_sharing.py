import tempfile
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROLE_TEMPLATES, pool_of

from condor_lint.checks import engine
from condor_lint.checks.sharing import Kin, Sharing, kin_of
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
    findings = {(each.rule, each.severity, each.message, each.file, each.line) for each in outcome.findings}
    return findings, {host for each in outcome.findings for host in each.hosts}, set(outcome.not_checked)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(texts, st.lists(st.tuples(st.sampled_from(list(ROLE_TEMPLATES)), texts), min_size=3, max_size=7))
def test_sharing_finds_what_checking_every_host_alone_finds(common, hosts):
    with tempfile.TemporaryDirectory() as folder:
        pool = pool_of(folder, repository(common, hosts))
        shared = engine.check_pool(pool)
        with mock.patch.object(engine, "kin_of", lambda hosts: [Kin([host], frozenset()) for host in hosts]):
            alone = engine.check_pool(pool)
    assert essence(shared) == essence(alone)


def test_hosts_that_differ_only_in_what_is_not_read_share_one_run(tmp_path):
    hosts = [("execute", f"RACK = {number}\nUPDATE_INTERVAL = {60 + number % 2}") for number in range(10)]
    (kin,) = kin_of(pool_of(tmp_path, repository("", hosts)).of(Role.EXECUTE))
    sharing = Sharing(lambda host: host.daemon("STARTD").integer("UPDATE_INTERVAL").value, lambda result: False)
    assert [(result, len(hosts)) for result, hosts in sharing.results(kin)] == [(60, 5), (61, 5)]
