import pytest
from discovered import EXECUTE, SUBMIT, groups, layout, pool_of, roles
from support import run

from condor_lint.pool.readers import gaps_of


@pytest.mark.parametrize(("fact", "domain"), [("HOSTNAME", ""), ("FULL_HOSTNAME", ".example.org")])
def test_root_that_names_the_host_makes_a_host_of_each_file(repo, fact, domain):
    own = {f"hosts/{name}{domain}.local": text for name, text in (("a", SUBMIT), ("b", EXECUTE), ("c", "NUM_CPUS = 4"))}
    repo({"condor_config": f"LOCAL_CONFIG_FILE = /etc/condor/hosts/$({fact}).local", **own})
    pool = pool_of()
    assert layout(pool) == {name: ["condor_config", name] for name in own}
    assert pool.seen[0].master.value(fact).text == f"a{domain}"
    assert gaps_of(pool) == ()


def test_root_that_names_a_folder_for_each_host(repo):
    repo({"condor_config": "LOCAL_CONFIG_DIR = by/$(HOSTNAME)", "by/a/10.conf": SUBMIT, "by/b/10.conf": EXECUTE})
    assert roles(pool_of()) == {"by/a": "submit", "by/b": "execute"}


def test_one_machines_file_is_not_shared_with_the_others(repo):
    repo({"hosts/ant.conf": SUBMIT, "hosts/bee.conf": EXECUTE, "hosts/cat.conf": "NUM_CPUS = 4"})
    assert layout(pool_of()) == {f"hosts/{name}.conf": [f"hosts/{name}.conf"] for name in ("ant", "bee", "cat")}


def test_release_channels_are_separate_pools(repo):
    repo({"incubator/one/10.conf": SUBMIT, "stable/two/10.conf": EXECUTE})
    assert len(groups(pool_of())) == 2


@pytest.mark.parametrize("options", [{}, {"submit": ("submit",)}])
def test_unrecognised_file_among_a_hosts_files_is_listed(repo, options):
    repo(
        {
            "submit/10-role.conf": SUBMIT,
            "submit/20-broken.conf": "this is no statement",
            "submit/30-empty.conf": "# nothing yet",
            "submit/lease": "JOB_DEFAULT_LEASE_DURATON = 5",
            "submit/notes": "ask before changing",
        }
    )
    assert [each.what for each in pool_of(**options).not_checked] == ["submit/20-broken.conf", "submit/lease"]


def test_unread_file_of_the_tree_is_named_relative_to_the_working_directory(repo):
    repo({"config.d/10.conf": f"{SUBMIT}\ninclude : /opt/site.conf", "config.d/20.conf": "NUM_CPUS = {{ cpus }}"})
    lines = run("check", "--format", "concise").out.splitlines()
    assert [line.split(": ")[1] for line in lines if line.startswith("not checked")] == [
        "what one line becomes (config.d/20.conf:1)",
        "/opt/site.conf (config.d/10.conf:2)",
        "NUM_CPUS, needed by invalid-value",
    ]
