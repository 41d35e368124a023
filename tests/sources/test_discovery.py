import pytest
from discovered import CENTRAL, EXECUTE, ROOT, SUBMIT, files, groups, layout, pool_of, roles

from condor_lint.findings import UsageError
from condor_lint.pool import Extent, Role

SETTING = "UID_DOMAIN = example.org"


def test_root_files_are_hosts_and_what_they_read_is_not(repo):
    repo(
        {
            "a.conf": "LOCAL_CONFIG_DIR = common, a",
            "b.conf": "LOCAL_CONFIG_DIR = common, b",
            "common/10-pool.conf": SETTING,
            "a/50.conf": SUBMIT,
            "b/50.conf": "DAEMON_LIST = MASTER, STARTD",
        }
    )
    pool = pool_of()
    assert roles(pool) == {"a.conf": "submit", "b.conf": "execute"}
    assert files(pool.seen[0]) == ["a.conf", "common/10-pool.conf", "a/50.conf"]
    assert [host.extent for host in pool.hosts] == [Extent.WHOLE, Extent.WHOLE, Extent.DEFAULTS]
    assert "No central host was found, so that role is taken at its defaults." in pool.assumptions


def test_a_file_that_names_local_files_is_no_root_if_another_reads_it(repo):
    repo({"condor_config": "LOCAL_CONFIG_FILE = a.conf", "a.conf": "LOCAL_CONFIG_FILE = b.conf", "b.conf": SUBMIT})
    assert roles(pool_of()) == {"condor_config": "submit"}


def test_roots_that_read_each_other_leave_one_host(repo):
    repo({"a.conf": "LOCAL_CONFIG_FILE = b.conf", "b.conf": "LOCAL_CONFIG_FILE = a.conf"})
    assert list(roles(pool_of())) == ["a.conf"]


def test_the_daemon_list_outranks_the_folder_name(repo):
    repo({"worker/condor_config": ROOT, "worker/config.d/00role": SUBMIT})
    assert roles(pool_of()) == {"worker/condor_config": "submit"}


def test_a_daemon_under_another_name_gives_its_role(repo):
    repo({"config.d/10.conf": "SECOND = $(NEGOTIATOR)\nDAEMON_LIST = MASTER, SECOND"})
    assert roles(pool_of()) == {"config.d": "central"}


@pytest.mark.parametrize("broken", ["use ROLE : Exeucte", f"if true\n{EXECUTE}"])
def test_a_broken_statement_does_not_lose_the_host(repo, broken):
    repo({"ep.conf": "LOCAL_CONFIG_DIR = parts", "parts/50.conf": broken})
    assert roles(pool_of()) == {"ep.conf": "execute"}


def test_a_bare_config_folder_is_one_host_that_every_role_reads(repo):
    repo({"config.d/10-schedd.conf": SETTING, "config.d/20-startd.conf": SETTING, "condor_config.local": SETTING})
    pool = pool_of()
    assert layout(pool) == {"config.d": ["config.d/10-schedd.conf", "config.d/20-startd.conf", "condor_config.local"]}
    assert (pool.seen[0].roles_assumed, len(pool.hosts), pool.seen[0].extent) == (True, 1, Extent.SITE_FILES)
    assert any("packages install" in sentence for sentence in pool.assumptions)


def test_role_folders_are_layered_on_a_common_one(repo):
    repo(
        {
            "common/macros.conf": "SITE = here",
            "login/limits.conf": SETTING,
            "login/README.md": "# Login nodes\nAsk first.",
            "central-manager/etc/condor/config.d/10.conf": SETTING,
            "workers/config.d/10.conf": SETTING,
        }
    )
    pool = pool_of()
    assert list(roles(pool).values()) == ["central", "submit", "execute"]
    assert files(pool.seen[1]) == ["common/macros.conf", "login/limits.conf"]
    assert all(files(host)[0] == "common/macros.conf" for host in pool.seen)


def test_a_common_file_that_is_linked_into_each_host_is_read_once(repo):
    top = repo({"common/10.conf": SETTING, "submit/50.conf": SUBMIT})
    (top / "submit/10.conf").symlink_to("../common/10.conf")
    assert layout(pool_of()) == {"submit": ["submit/10.conf", "submit/50.conf"]}


@pytest.mark.parametrize("folder", ["conf", "config.d"])
def test_files_named_for_roles_are_alternatives_on_their_shared_siblings(repo, folder):
    names = {"10-pool.conf": SETTING, "50-submit.conf": SUBMIT, "50-worker.conf": EXECUTE, "90-last.conf": SETTING}
    repo({f"{folder}/{name}": text for name, text in names.items()})
    assert list(layout(pool_of()).values()) == [
        [f"{folder}/10-pool.conf", f"{folder}/{own}", f"{folder}/90-last.conf"]
        for own in ("50-submit.conf", "50-worker.conf")
    ]


def test_role_files_in_an_installed_config_folder_are_one_host(repo):
    repo({"etc/condor/config.d/50-submit.conf": SUBMIT, "etc/condor/config.d/50-worker.conf": EXECUTE})
    assert roles(pool_of()) == {"etc/condor/config.d": "execute submit"}


def test_a_file_named_for_a_role_goes_only_with_that_role(repo):
    repo({"a.conf": SUBMIT, "b.conf": EXECUTE, "schedd-limits.conf": SETTING})
    assert layout(pool_of()) == {"a.conf": ["schedd-limits.conf", "a.conf"], "b.conf": ["b.conf"]}


def test_local_files_for_each_role_are_layered_on_the_root_beside_them(repo):
    repo({"condor_config": ROOT, "condor_config.local.submitter": SETTING, "condor_config.local.wn": SETTING})
    pool = pool_of()
    assert roles(pool) == {"condor_config.local.submitter": "submit", "condor_config.local.wn": "execute"}
    assert files(pool.seen[1]) == ["condor_config", "condor_config.local.wn"]


def test_a_file_for_each_machine_is_a_host_each(repo):
    repo({"common.conf": SETTING, "workers/wn1.conf": EXECUTE, "workers/wn2.conf": EXECUTE})
    assert layout(pool_of()) == {f"workers/wn{n}.conf": ["common.conf", f"workers/wn{n}.conf"] for n in (1, 2)}


def test_an_included_file_is_not_read_a_second_time(repo):
    repo({"a.conf": f"include : site.conf\n{SUBMIT}", "b.conf": EXECUTE, "site.conf": SETTING})
    assert files(pool_of().seen[0]) == ["a.conf", "site.conf"]


def test_files_whose_host_cannot_be_told_are_fragments(repo):
    repo({"defrag.conf": "DEFRAG_INTERVAL = 600", "quotas.conf": "GROUP_NAMES = a"})
    assert [host.extent for host in pool_of().seen] == [Extent.FRAGMENT] * 2


@pytest.mark.parametrize(
    ("text", "extent"), [(ROOT, Extent.WHOLE), (SUBMIT, Extent.SITE_FILES), ("A = 1", Extent.FRAGMENT)]
)
def test_a_file_given_alone_is_a_host_only_if_it_says_so(repo, text, extent):
    repo({"submit/config.d/50.conf": text, "submit/config.d/60.conf": SETTING})
    pool = pool_of("submit/config.d/50.conf")
    assert [(host.extent, host.roles) for host in pool.seen] == [(extent, {Role.SUBMIT})]


def test_several_paths_form_one_pool(repo):
    repo({"common/10.conf": SETTING, "prod/50.conf": SUBMIT, "test/50.conf": EXECUTE})
    pool = pool_of("prod", "test", "common")
    assert groups(pool) == [["prod/50.conf", "test/50.conf"]]
    assert files(pool.seen[0]) == ["common/10.conf", "prod/50.conf"]


def test_environments_are_separate_pools(repo):
    repo({"production/ap/50.conf": SUBMIT, "production/ep/50.conf": EXECUTE, "test/ep/50.conf": EXECUTE})
    pool = pool_of()
    assert groups(pool) == [["production/ap", "production/ep"], ["test/ep"]]
    assert all(group.of(role) for group in pool.groups() for role in Role)


def test_folders_that_each_hold_a_pool_are_separate(repo):
    repo({f"{site}/{name}": text for site in "ab" for name, text in (("cm.conf", CENTRAL), ("ep.conf", EXECUTE))})
    assert groups(pool_of()) == [["a/cm.conf", "a/ep.conf"], ["b/cm.conf", "b/ep.conf"]]


def test_hosts_follow_the_central_manager_that_they_name(repo):
    hosts = {"a": (CENTRAL, "one"), "b": (CENTRAL, "two"), "c": (EXECUTE, "two:9618")}
    repo({f"{name}.conf": f"{role}\nCONDOR_HOST = {central}" for name, (role, central) in hosts.items()})
    assert groups(pool_of()) == [["a.conf"], ["b.conf", "c.conf"]]


def test_an_alias_of_the_only_central_manager_does_not_split_the_pool(repo):
    repo({"a.conf": f"{CENTRAL}\nCONDOR_HOST = cm", "b.conf": f"{EXECUTE}\nCONDOR_HOST = 10.0.0.1"})
    assert groups(pool_of()) == [["a.conf", "b.conf"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("supervisord.conf", "[supervisord]\nnodaemon=true\n[program:condor]\ncommand=/usr/sbin/condor_master -f"),
        ("10-scitokens.conf", "SCITOKENS /^https:..example.org,/ alice\nFS (.*) \\1"),
        (
            "etc/condor/ganglia.d/00_metrics",
            '[\n  Name = "Jobs";\n  Value = TotalRunningJobs;\n  TargetType = "Scheduler";\n]',
        ),
        ("job", "executable = a\nmax_retries = 2\nJOB_MAX_VACATE_TIME = 5\nqueue 3"),
        ("start", "#!/bin/sh\nCONDOR_HOST=cm"),
        ("profile", "CONDOR_HOST=cm\nexport CONDOR_HOST"),
        ("values", "CONDOR_HOST: cm\nreplicas: 3"),
        ("Dockerfile.cm", "FROM el9\nENV CONDOR_HOST=cm"),
        ("NOTES.md", "CONDOR_HOST = cm"),
        ("app.conf", "LOG=/var/log/app\nPORT=80\nNETWORK_INTERFACE=eth0\nTHREADS=4"),
        ("sysctl.d/99-tuning.conf", "vm.swappiness = 1"),
        ("httpd.service.d/limits.conf", "[Service]\nLimitNOFILE=1024"),
        ("blob.conf", b"\x7fELF\x02\x00\x00CONDOR_HOST = cm\n"),
        ("node_modules/condor_config", SUBMIT),
        (".git/condor_config", SUBMIT),
    ],
)
def test_a_look_alike_is_no_configuration(repo, name, content):
    repo({name: content})
    with pytest.raises(UsageError, match="no HTCondor configuration was found"):
        pool_of()


def test_a_virtual_environment_is_skipped(repo):
    repo({"tools/pyvenv.cfg": "home = /usr", "tools/etc/condor_config": EXECUTE, "ap.conf": SUBMIT})
    assert list(roles(pool_of())) == ["ap.conf"]


@pytest.mark.parametrize(
    "content",
    [
        SETTING.encode("utf-8-sig"),
        SETTING.encode("utf-16"),
        SETTING.encode("utf-16-le"),
        "UID_DOMAIN example.org",
        "use ROEL : Submit",
        "UID_DOMAIN\N{NO-BREAK SPACE}= example.org",
        f"<<<<<<< HEAD\n{SETTING}\n=======\nUID_DOMAIN = b\n>>>>>>> other",
        "JOB_DEFALT_LEASE_DURATION = 60",
        f"[section]\n{SETTING}",
    ],
)
def test_a_damaged_configuration_is_no_look_alike(repo, content):
    repo({"site.conf": content})
    assert list(roles(pool_of())) == ["site.conf"]


def test_whatever_lies_in_a_config_folder_is_read(repo):
    repo({"config.d/10.conf": SETTING, "config.d/README.md": "Put the files here."})
    assert pool_of().seen[0].master.configuration.problems[0].origin.file.endswith("README.md")


def test_a_template_that_cannot_be_read_is_named_once(repo):
    repo({"ap.conf": SUBMIT, "templates/ep.conf.j2": "CONDOR_HOST = {{ cm }}\nUID_DOMAIN = {% if %}"})
    assert [each.what for each in pool_of().not_checked] == ["templates/ep.conf.j2"]


@pytest.mark.parametrize("name", ["ep.conf.j2", "config.d/ep.conf.j2"])
def test_templates_that_cannot_be_read_are_no_pool(repo, name):
    repo({name: "CONDOR_HOST = {{ cm }}\n{% if %}"})
    with pytest.raises(UsageError, match=r"ep\.conf\.j2"):
        pool_of(allow_empty=True)


def test_a_dump_is_not_read_as_a_file(repo):
    repo({"saved.conf": f"# Configuration from machine: cm\n{SETTING}"})
    repo({"ap.conf": SUBMIT})
    assert {host.name: host.source.value for host in pool_of().seen} == {"ap.conf": "files", "saved.conf": "saved"}


def test_an_empty_folder_gives_the_defaults_only_on_request(repo):
    pool = pool_of(allow_empty=True)
    assert [host.extent for host in pool.hosts] == [Extent.DEFAULTS] * 3
    assert any("No configuration was found" in sentence for sentence in pool.assumptions)


def test_a_template_among_a_hosts_files_is_read_by_that_host(repo):
    repo({"ap/50.conf": SUBMIT, "ap/60.conf.j2": "UID_DOMAIN = {{ domain }}"})
    assert layout(pool_of()) == {"ap": ["ap/50.conf", "ap/60.conf.j2"]}


def test_one_machines_file_is_not_shared_with_the_others(repo):
    repo({"n1.conf": EXECUTE, "n2.conf": EXECUTE, "n3.conf": SETTING})
    assert layout(pool_of()) == {f"n{number}.conf": [f"n{number}.conf"] for number in (1, 2, 3)}


def test_a_common_folder_goes_under_a_root_that_reads_the_installed_one(repo):
    repo({"common/config.d/10": SETTING, "ap/condor_config": ROOT, "ap/config.d/50": SUBMIT})
    assert layout(pool_of()) == {"ap/condor_config": ["common/config.d/10", "ap/condor_config", "ap/config.d/50"]}


def test_a_stale_copy_is_read_with_its_host_and_is_not_another(repo):
    repo({"50-site.conf": EXECUTE, "50-site.conf.orig": EXECUTE})
    assert list(layout(pool_of()).values()) == [["50-site.conf", "50-site.conf.orig"]]


def test_files_of_single_machines_are_not_merged(repo):
    repo({"execute/nodes/n1.conf": "NUM_CPUS = 1", "execute/nodes/n2.conf": "NUM_CPUS = 2"})
    assert [host.extent for host in pool_of().seen] == [Extent.FRAGMENT] * 2
