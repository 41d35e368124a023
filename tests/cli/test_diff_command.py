import os
import subprocess

import pytest
from markdown_it import MarkdownIt
from support import run, write

from condor_lint.language.limits import FILE_BYTES
from condor_lint.language.recipe import Absent, OutOfReach
from condor_lint.report import markdown
from condor_lint.sources.revision import RevisionTree
from condor_lint.sources.tree.disk import DiskTree
from condor_lint.sources.tree.git import Git

SHORT_LEASE = "JOB_DEFAULT_LEASE_DURATION = 240"


def git(*arguments):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "protocol.file.allow=always"]
    return subprocess.run(["git", *settings, *map(str, arguments)], check=True, capture_output=True, text=True).stdout


def commit(folder="."):
    git("-C", folder, "add", "--all")
    git("-C", folder, "commit", "--allow-empty", "--message", "change")


def diff(*arguments):
    return run("diff", *(arguments or ["HEAD"]), "--format", "json").json


def rules(findings):
    return [each["rule"] for each in findings if each["severity"] != "note"]


def refusal(*arguments):
    result = run("diff", *arguments)
    assert (result.status, result.out) == (2, "")
    return result.err


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    folder = write(tmp_path / "pool", submit="", execute="")
    monkeypatch.chdir(folder)
    git("init")
    commit()
    return folder


def test_shorter_lease_is_told_in_every_format():
    write(".", submit=SHORT_LEASE)
    document = diff()
    [value] = document["values"]
    assert (value["hosts"], value["before"]["value"], value["after"]["value"]) == (
        ["submit/condor_config"],
        "2400",
        "240",
    )
    assert rules(document["new_findings"]) == ["lease-within-update-gap"]
    assert document["before"][0]["safe_seconds"] > document["after"][0]["safe_seconds"] == 0
    for output_format in ("text", "markdown"):
        result = run("diff", "HEAD", "--format", output_format)
        assert result.status == 1
        assert result.out.startswith("This change cuts the survivable submit restart from 29 min 45 s to 0.\n")
    assert run("diff", "HEAD", "--fail-on", "error").status == 0


def test_old_fault_does_not_fail_and_its_repair_is_told():
    write(".", submit=SHORT_LEASE)
    commit()
    write(".", submit=f"# a comment moves the line\n{SHORT_LEASE}")
    assert run("diff", "HEAD").status == 0
    assert [diff()[key] for key in ("values", "new_findings", "fixed_findings")] == [[], [], []]
    write(".", submit="")
    assert rules(diff()["fixed_findings"]) == ["lease-within-update-gap"]
    assert "raises the survivable submit restart from 0 to" in diff()["summary"][0]


def test_untracked_host_that_fares_worse_is_named():
    write(".", {"ap2/condor_config": f"use ROLE : Submit\n{SHORT_LEASE}\n"})
    document = diff()
    assert document["added_hosts"] == ["ap2/condor_config"]
    assert document["summary"][0].endswith("to 0 for jobs from ap2/condor_config, running on execute/condor_config.")


def test_each_side_has_its_own_settings():
    write(".", {"condor-lint.toml": 'version = "24.0"\n'}, submit="if version >= 25.0\nMAX_JOBS_RUNNING = 7\nendif")
    commit()
    write(".", {"condor-lint.toml": 'version = "25.0"\n'})
    assert [each["after"]["value"] for each in diff()["values"] if each["knob"] == "MAX_JOBS_RUNNING"] == ["7"]
    assert diff("HEAD", "--condor-version", "25.0")["values"] == []


def test_broken_settings_of_the_revision_are_blamed_on_it():
    write(".", {"condor-lint.toml": "["})
    commit()
    os.remove("condor-lint.toml")
    assert "at HEAD: condor-lint.toml" in refusal("HEAD")


@pytest.mark.parametrize("earlier", [{}, {"new/README.md": "Soon.\n"}])
def test_pool_that_did_not_exist_is_all_new(earlier):
    write(".", earlier)
    commit()
    write("new", submit=SHORT_LEASE)
    document = diff("HEAD", "--pool", "new")
    assert (document["before"], rules(document["new_findings"])) == ([], ["lease-within-update-gap"])
    assert "no pool at HEAD" in run("diff", "HEAD", "--pool", "new").out


def test_new_layer_changes_its_host():
    write(".", {"extra.conf": SHORT_LEASE})
    document = diff("HEAD", "--submit", "submit/condor_config,extra.conf")
    assert [each["knob"] for each in document["values"]] == ["JOB_DEFAULT_LEASE_DURATION"]
    assert document["added_hosts"] == document["renamed_hosts"] == []


def test_subfolder_of_a_linked_work_tree(tmp_path, monkeypatch):
    git("worktree", "add", "--detach", tmp_path / "linked")
    monkeypatch.chdir(write(tmp_path / "linked", submit=SHORT_LEASE) / "submit")
    monkeypatch.setenv("GIT_DIR", ".git")  # as in a hook
    assert [each["after"]["file"] for each in diff()["values"]] == ["condor_config"]


def test_nothing_is_written_and_no_configured_program_runs(repository, tmp_path):
    write(".", {".gitattributes": "* filter=note diff=note\n"})
    commit()
    for name in ("core.fsmonitor", "filter.note.smudge", "filter.note.clean", "diff.note.textconv", "core.pager"):
        git("config", name, f"touch {tmp_path}/ran")
    write(".", submit=SHORT_LEASE)

    def stamps():
        return {path: path.lstat().st_mtime_ns for path in tmp_path.rglob("*")}

    before = stamps()
    assert run("diff", "HEAD").status == 1
    assert stamps() == before


def test_partial_clone_is_not_completed(repository, tmp_path):
    write(".", submit=SHORT_LEASE)
    commit()
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--filter=blob:none", f"file://{repository}", tmp_path / "partial")
    assert "--filter" in refusal("HEAD~1", "--pool", tmp_path / "partial")


def test_shallow_clone_says_how_to_deepen_it(repository, tmp_path):
    commit()
    git("clone", "--depth=1", f"file://{repository}", tmp_path / "shallow")
    message = refusal("HEAD~1", "--pool", tmp_path / "shallow")
    assert "fetch-depth: 0" in message
    assert "GIT_DEPTH" in message
    assert run("diff", "HEAD", "--pool", tmp_path / "shallow").status == 0


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["nowhere"], "git fetch"),
        (["0" * 40], "unknown revision"),
        (["HEAD:submit"], "unknown revision"),
        (["HEAD..HEAD"], "merge-base"),
        (["--", "--all"], "is not a revision"),
        (["HEAD", "--live"], "neither --live"),
        (["HEAD", "--pool", "-"], "no history"),
    ],
)
def test_bad_request_says_what_to_do(arguments, said):
    assert said in refusal(*arguments)


def test_folder_outside_a_repository(tmp_path):
    assert "not in a git repository" in refusal("HEAD", "--pool", write(tmp_path / "plain", submit=""))


def test_missing_git(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "install git" in refusal("HEAD")


def test_repository_of_another_owner(repository, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert f"safe.directory {repository}" in refusal("HEAD")


def test_submodule_is_read_at_its_recorded_commit(tmp_path):
    git("init", write(tmp_path / "shared", {"lease.conf": "JOB_DEFAULT_LEASE_DURATION = 3600\n"}))
    commit(tmp_path / "shared")
    git("submodule", "add", tmp_path / "shared", "shared")
    write(".", submit="include : ../shared/lease.conf")
    commit()
    write("shared", {"lease.conf": SHORT_LEASE})
    commit("shared")
    assert [(each["before"]["value"], each["after"]["value"]) for each in diff()["values"]] == [("3600", "240")]


def test_revision_answers_as_the_disk_does(repository):
    write(".", {"d/e/f": "x", "d/a b\n\udcff": "y", "big": bytes(FILE_BYTES + 1), "../outside": "z"})
    links = {"file": "d/e/f", "deep": "d/e", "up": "deep/..", "loop": "loop", "nowhere": "none", "out": "../outside"}
    links |= {"whole": str(repository / "d"), "round": "../pool/d", "private": ".git/config"}
    for name, target in links.items():
        os.symlink(target, name)
    commit()
    stored = RevisionTree(Git(str(repository)), str(repository), "HEAD")

    def answers(tree, path):
        for ask in (tree.entry, tree.read, tree.names):
            try:
                yield ask(path)
            except (Absent, OutOfReach) as error:
                yield type(error)

    for name in (*links, "big", "d", "d/a b\n\udcff", "deep/f", "deep/none", "file/below", "none", ".git/config"):
        path = str(repository / name)
        assert list(answers(stored, path)) == list(answers(DiskTree([str(repository)]), path)), name
    stored.close()


MARKUP = "`` <img src=x> | [a](https://example.org) @team #12 **b** :tada: ``` a_www.example.org"


def test_text_of_a_configuration_stays_text_in_markdown():
    write(".", {"@team|<b>/condor_config": f"use ROLE : Submit\nJOB_DEFAULT_LEASE_DURATION = {MARKUP}\n"})
    blocks = MarkdownIt().enable("table").parse(run("diff", "HEAD", "--format", "markdown").out)
    spans = [span for block in blocks for span in block.children or ()]
    assert not {token.type for token in (*blocks, *spans)} & {"html_block", "html_inline", "link_open", "image"}
    loose = " ".join(span.content for span in spans if span.type == "text")
    assert [mark for mark in ("@", "#", "`", "|", "://", "www.", ":tada:") if mark in loose] == []
    assert any(MARKUP in block.content for block in blocks if block.type == "fence")


@pytest.mark.parametrize("text", [MARKUP, "- item", "1. item", "# title", "`", "a\\", "&amp; _b_ ~~c~~"])
def test_prose_reads_as_it_was_written(text):
    _, inline, _ = MarkdownIt().parse(markdown.prose(text))
    assert "".join(span.content for span in inline.children) == text


def test_markdown_fits_in_a_comment():
    write(".", submit="\n".join([SHORT_LEASE, *(f"SITE_{number} = {'é' * 400}" for number in range(120))]))
    out = run("diff", "HEAD", "--format", "markdown").out
    assert len(out.encode()) < 65_536
    assert "more left out for length" in out
    assert "lease-within-update-gap" in out
    assert "not checked" in out.splitlines()[-1]


def test_output_takes_the_report_and_leaves_the_text_on_the_terminal(tmp_path):
    write(".", submit=SHORT_LEASE)
    result = run("diff", "HEAD", "--format", "markdown", "--output", tmp_path / "comment.md")
    assert (result.status, result.out) == (1, run("diff", "HEAD").out)
    assert (tmp_path / "comment.md").read_text() == run("diff", "HEAD", "--format", "markdown").out
    assert "part of the configuration" in refusal("HEAD", "--output", "submit/condor_config")


def test_lost_retirement_comes_first():
    write(".", execute="MAXJOBRETIREMENTTIME = 86400")
    commit()
    write(".", execute="MAXJOBRETIREMENTTIME = 0")
    assert diff()["summary"][0].startswith("This change cuts the time that a job runs undisturbed by graceful drain")
    assert "from 23 h 50 min to 0 s" in diff()["summary"][0]


def test_new_error_comes_before_everything_else():
    write(".", submit=SHORT_LEASE, execute="START = (true")
    assert diff()["summary"][0].startswith("This change brings an error: ")


def test_a_finding_that_improves_is_neither_new_nor_fixed():
    write(".", submit="JOB_DEFAULT_LEASE_DURATION = 600")
    commit()
    write(".", submit="JOB_DEFAULT_LEASE_DURATION = 1500")
    document = diff()
    assert rules(document["new_findings"]) == rules(document["fixed_findings"]) == []
    write(".", submit="JOB_DEFAULT_LEASE_DURATION = 500")
    assert run("diff", "HEAD").status == 1


@pytest.mark.parametrize(
    ("scenario", "change", "status"),
    [
        ("submit-restart", {"execute": "STARTER_UPDATE_INTERVAL = 400"}, 1),
        ("submit-restart", {"execute": "STARTER_UPDATE_INTERVAL = 200"}, 0),
        ("submit-restart", {"submit": "JOB_DEFAULT_LEASE_DURATION = 7200\nRECONNECT_BACKOFF_CEILING = 600"}, 0),
        ("network-partition", {"submit": "JOB_DEFAULT_LEASE_DURATION = 7200\nRECONNECT_BACKOFF_CEILING = 600"}, 1),
    ],
)
def test_a_goal_that_is_missed_by_more_fails(scenario, change, status):
    goals = {"condor-lint.toml": f'[goals]\nsurvive = {{ {scenario} = "2h" }}\n'}
    write(".", goals, submit="JOB_DEFAULT_LEASE_DURATION = 7200")
    commit()
    write(".", **change)
    assert run("diff", "HEAD").status == status


@pytest.mark.parametrize("by_comment", [True, False])
def test_silenced_finding_is_not_fixed(by_comment):
    write(".", submit=SHORT_LEASE)
    commit()
    if by_comment:
        write(".", submit=f"# condor-lint: ignore lease-within-update-gap: a test pool\n{SHORT_LEASE}")
    else:
        write(".", {"condor-lint.toml": '[severity]\nlease-within-update-gap = "off"\n'})
    document = diff()
    assert rules(document["fixed_findings"]) == rules(document["new_findings"]) == []
    assert "It silences 1 warning, which it does not fix." in document["summary"]
