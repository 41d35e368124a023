import re
from pathlib import Path

import pytest
from discovered import EXECUTE, ROOT, SUBMIT, files, layout, pool_of, roles

from condor_lint.findings import UsageError
from condor_lint.pool import Goals

MANUAL = Path(__file__).parents[2] / "docs" / "configuration.md"


def test_the_example_in_the_manual_describes_its_pool(repo):
    example = re.search(r"```toml\n(.*?)```", MANUAL.read_text(), re.S)[1]
    names = ["common/10.conf", "submit/50.conf", "central/50.conf", "execute/50.conf", "site/a.conf"]
    repo({"condor-lint.toml": example, **dict.fromkeys([*names, "nodes/a.conf", "nodes/b.conf"], "A = 1")})
    pool = pool_of()
    assert roles(pool) == {"ap1": "submit", "cm": "central", "wn:nodes/a.conf": "execute", "wn:nodes/b.conf": "execute"}
    assert files(pool.seen[3]) == ["common/10.conf", "execute/50.conf", "nodes/b.conf"]
    assert [host.version[:2] for host in pool.seen] == [(24, 0), (24, 0), (23, 0), (23, 0)]
    assert pool.seen[3].sysctl == (("net.ipv4.tcp_retries2", "8"),)
    assert pool.goals.running_jobs == 20000


def test_a_version_written_as_a_float_keeps_its_last_zero(repo):
    repo({"condor-lint.toml": "version = 25.10", "a.conf": SUBMIT})
    assert pool_of().seen[0].version[:2] == (25, 10)


def test_the_command_line_outranks_the_file(repo):
    repo({"condor-lint.toml": '[hosts.a]\npaths = ["a.conf"]\nversion = "23.0.3"', "a.conf": SUBMIT})
    assert str(pool_of().seen[0].version) == "23.0.3"
    assert str(pool_of(versions=("24.0.10",)).seen[0].version) == "24.0.10"


def test_it_is_found_above_the_given_path_only_inside_the_tree(repo):
    repo({"condor-lint.toml": 'version = "23.0.3"', "ap/50.conf": SUBMIT})
    assert pool_of("ap").seen[0].version_assumed
    repo({".git/HEAD": ""})
    assert str(pool_of("ap").seen[0].version) == "23.0.3"


def test_a_path_selects_the_declared_hosts_that_read_it(repo):
    hosts = '[hosts.a]\npaths = ["x.conf", "a.conf"]\n[hosts.b]\npaths = ["b.conf"]'
    repo({"condor-lint.toml": hosts, "x.conf": "A = 1", "a.conf": SUBMIT, "b.conf": EXECUTE})
    assert layout(pool_of("x.conf")) == {"a": ["x.conf", "a.conf"]}


def test_a_file_that_no_declared_host_reads_is_reported(repo):
    repo({"condor-lint.toml": '[hosts.a]\npaths = ["a.conf"]', "a.conf": SUBMIT, "b.conf": EXECUTE})
    assert [each.what for each in pool_of().not_checked] == ["b.conf"]


def test_excluded_files_are_neither_discovered_nor_listed_in_a_config_folder(repo):
    repo({"condor_config": ROOT, "config.d/10": SUBMIT, "config.d/README.md": "Hello.", "retired/x/b.conf": EXECUTE})
    repo({"condor-lint.toml": 'exclude = ["*.md", "retired/**"]'})
    assert layout(pool_of()) == {"condor_config": ["condor_config", "config.d/10"]}


def test_mappings_and_command_outputs_fill_the_gaps(repo):
    repo(
        {
            "condor-lint.toml": '[mappings]\n"/cvmfs/site" = "copy"\n[facts.commands]\n"/bin/gpus -a" = "GPUS = 2"',
            "condor_config": "include : /cvmfs/site/a.conf\ninclude command : /bin/gpus -a",
            "copy/a.conf": SUBMIT,
        }
    )
    pool = pool_of()
    assert roles(pool) == {"condor_config": "submit"}
    assert pool.seen[0].master.value("GPUS").text == "2"


def test_goals_are_read_as_seconds(repo):
    repo({"a.conf": SUBMIT, "condor-lint.toml": '[goals]\njob_run_time = "2d"\nsurvive.schedd-hang = 600'})
    assert pool_of().goals == Goals((("schedd-hang", 600),), job_run_time=172800)
    repo({"condor-lint.toml": 'goals.survive = "1h"'})
    assert [seconds for _, seconds in pool_of().goals.survive] == [3600] * 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = ", "not valid TOML"),
        (b"# \xff\n", "not UTF-8"),
        ('verison = "24.0"', "verison: unknown key; did you mean version?"),
        ("version = 24", "version: it must be a string"),
        ('version = "new"', "version: 'new' is not an HTCondor version"),
        ("format = 2\nnovelty = 1", "format: format 2 needs a newer condor-lint"),
        ('[hosts.a]\npaths = ["a.conf"]\nroles = ["exec"]', "hosts.a.roles[0]: 'exec' is not allowed; did you mean"),
        ('[[hosts]]\npaths = ["a.conf"]', "hosts: it must be a table, as in [hosts.NAME]"),
        ("[hosts.a]", "hosts.a: it needs `paths` or `each`"),
        ('[hosts.a]\npaths = ["b.conf"]', "hosts.a.paths: b.conf does not exist"),
        ('[hosts.a]\npaths = ["../b.conf"]', "hosts.a.paths: ../b.conf is not read, because it lies outside the tree"),
        ('[hosts.a]\neach = "../*.conf"', "hosts.a.each: ../*.conf is not read"),
        ('[hosts.a]\neach = "wn*"', "hosts.a.each: nothing matches wn*"),
        ('[mappings]\n"/srv" = "/srv"', 'mappings."/srv": /srv must be relative'),
        ('[goals]\nsurvive = "long"', "goals.survive: 'long' is not a duration"),
        ("[goals.survive]\nschedd_hang = 5", "goals.survive.schedd_hang: unknown key; did you mean schedd-hang?"),
        ("[goals]\nrunning_jobs = 0", "goals.running_jobs: it must be at least 1"),
    ],
)
def test_an_error_names_the_key(repo, text, message):
    repo({"condor-lint.toml": text, "a.conf": SUBMIT, "../b.conf": EXECUTE})
    with pytest.raises(UsageError, match=r"^condor-lint\.toml: .*" + re.escape(message)):
        pool_of()
