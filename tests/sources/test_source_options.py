import pytest
from discovered import EXECUTE, ROOT, SUBMIT, files, pool_of, roles

from condor_lint.findings import UsageError
from condor_lint.pool import Role


def test_a_role_option_layers_its_paths_left_to_right(repo):
    repo({"z.conf": "A = 1", "a/10.conf": "A = 2", "other.conf": EXECUTE})
    pool = pool_of(submit=("z.conf,a",), central=("z.conf,a",))
    assert roles(pool) == {"z.conf,a": "central submit"}
    assert files(pool.seen[0]) == ["z.conf", "a/10.conf"]


def test_a_layer_that_the_root_reads_is_not_read_twice(repo):
    repo({"condor_config": ROOT, "config.d/10.conf": "A = $(A)x"})
    assert pool_of(submit=("condor_config,config.d",)).seen[0].master.value("A").text == "x"


def test_a_version_for_a_role_outranks_the_pools(repo):
    repo({"a.conf": SUBMIT, "b.conf": EXECUTE})
    pool = pool_of(versions=("execute=23.0.3", "24.0.10"))
    assert [str(host.version) for host in pool.hosts] == ["24.0.10", "23.0.3", "24.0.10"]
    assert not any(host.version_assumed for host in pool.hosts)
    assert "is assumed" in pool_of().assumptions[0]


def test_a_version_without_a_catalog_names_the_one_used(repo):
    pool = pool_of(versions=("8.0.4",), allow_empty=True)
    assert "HTCondor 8.0.4 is checked with the catalog of " in pool.assumptions[0]


def test_a_what_if_reaches_only_its_role(repo):
    repo({"a.conf": SUBMIT})
    pool = pool_of(what_ifs=("execute:UPDATE_INTERVAL=60",))
    assert [pool.of(role)[0].master.value("UPDATE_INTERVAL").text == "60" for role in Role] == [False, False, True]


def test_facts_reach_the_host(repo):
    repo({"a.conf": f"{SUBMIT}\nA = $(DETECTED_MEMORY) $ENV(Pool)"})
    host = pool_of(facts=("detected_memory=64", "env.Pool=test", "net.ipv4.tcp_retries2=8")).seen[0]
    assert (host.master.value("A").text, host.sysctl) == ("64 test", (("net.ipv4.tcp_retries2", "8"),))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"submit": ("absent",)}, "absent: no such file or folder"),
        ({"submit": ("a.conf,",)}, "not a path"),
        ({"versions": ("latest",)}, "not an HTCondor version"),
        ({"versions": ("worker=24.0",)}, "not a role"),
        ({"versions": ("submit=24.0", "execute=23.0")}, "a.conf is one host"),
        ({"what_ifs": ("A=1",)}, "ROLE:KNOB=VALUE"),
        ({"what_ifs": ("submit:A=1\nB=2",)}, "on one line"),
        ({"facts": ("memory",)}, "KEY=VALUE"),
    ],
)
def test_a_bad_option_is_named(repo, options, message):
    repo({"a.conf": f"{SUBMIT}\n{EXECUTE}"})
    with pytest.raises(UsageError, match=message):
        pool_of(**options)
