import os

import pytest
from discovered import ROOT, SUBMIT, files, pool_of

from condor_lint.findings import UsageError
from condor_lint.language.limits import FILE_BYTES


def loaded(*paths):
    return pool_of(*paths).seen[0].master.configuration


@pytest.mark.parametrize("written", ["../secret", "{outside}/secret", "link", "linked/secret", ".git/secret"])
def test_an_include_does_not_leave_the_tree(repo, written):
    top = repo({"../secret": "LEAK = 1", ".git/secret": "LEAK = 1"})
    repo({"condor_config": f"include : {written.format(outside=top.parent)}"})
    (top / "link").symlink_to("../secret")
    (top / "linked").symlink_to("..")
    configuration = loaded()
    assert configuration.lookup("LEAK").text is None
    assert (len(configuration.gaps), configuration.problems) == (1, ())


def test_an_edited_file_need_not_exist(repo):
    top = repo({"condor_config": ROOT, "config.d/10.conf": SUBMIT})
    (host,) = pool_of(edited=((str(top / "config.d/20.conf"), b"NEW = 1\n"),)).seen
    assert files(host) == ["condor_config", "config.d/10.conf", "config.d/20.conf"]
    assert host.master.value("NEW").text == "1"
    assert os.listdir(top / "config.d") == ["10.conf"]


def test_the_git_work_tree_is_the_boundary(repo):
    repo({"site.conf": "SEEN = 1", "ap/condor_config": "include : ../site.conf"})
    assert loaded("ap").lookup("SEEN").text is None
    repo({".git": "gitdir: elsewhere"})
    assert loaded("ap").lookup("SEEN").text == "1"


def test_a_link_out_of_the_tree_is_reported_unless_the_user_names_it(repo):
    top = repo({"../ep.conf": "use ROLE : Execute", "ap.conf": SUBMIT})
    (top / "ep.conf").symlink_to("../ep.conf")
    assert [(each.what, each.why) for each in pool_of().not_checked] == [
        ("ep.conf", "a symbolic link leads out of the tree")
    ]
    assert files(pool_of("ep.conf").seen[0]) == ["ep.conf"]


def make_huge(path):
    with open(path, "wb") as stream:
        stream.truncate(FILE_BYTES + 1)


@pytest.mark.parametrize("make", [os.mkfifo, make_huge, lambda path: path.symlink_to(path.name)])
def test_what_cannot_be_read_is_refused_cleanly(repo, make):
    top = repo({"condor_config": ROOT, "config.d/10.conf": SUBMIT})
    make(top / "config.d/20.conf")
    configuration = loaded()
    assert (len(configuration.gaps), configuration.problems) == (1, ())
    with pytest.raises(UsageError, match=r"20\.conf: it"):
        pool_of("config.d/20.conf")


def test_a_folder_that_links_to_itself_is_walked_once(repo):
    (repo({"ap.conf": SUBMIT}) / "again").symlink_to(".")
    assert len(pool_of().seen) == 1


@pytest.mark.parametrize("folder", ["/etc/condor/config.d", "/etc/condor-ce/config.d", "/opt/pool/local/config.d"])
def test_the_folder_on_the_host_is_found_beside_the_root(repo, folder):
    repo({"ap/condor_config": f"LOCAL_CONFIG_DIR = /usr/share/condor/config.d, {folder}", "ap/config.d/10": SUBMIT})
    assert files(pool_of().seen[0]) == ["ap/condor_config", "ap/config.d/10"]


def test_a_copy_of_a_file_system_maps_every_path(repo):
    repo({"etc/condor/condor_config": "LOCAL_CONFIG_FILE = /srv/site.conf", "srv/site.conf": SUBMIT})
    assert files(pool_of().seen[0]) == ["etc/condor/condor_config", "srv/site.conf"]


@pytest.mark.parametrize(
    ("text", "gaps", "problems"),
    [
        ("LOCAL_CONFIG_FILE = /etc/condor/local", 1, 0),
        ("include : /etc/condor/local", 1, 0),
        ("LOCAL_CONFIG_FILE = /etc/condor/local\nREQUIRE_LOCAL_CONFIG_FILE = false", 0, 0),
        ("include ifexist : /etc/condor/local", 0, 0),
        ("include : local", 0, 1),
    ],
)
def test_a_missing_file_is_an_error_only_where_the_tree_would_hold_it(repo, text, gaps, problems):
    repo({"condor_config": text})
    configuration = loaded()
    assert (len(configuration.gaps), len(configuration.problems)) == (gaps, problems)
