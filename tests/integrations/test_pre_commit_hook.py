from integration_support import EXAMPLES, MISSPELT, commit, copy_of_project, execute, installs, program
from support import ROOT, write


def test_the_manifest_is_valid(tmp_path):
    execute(program("pre-commit"), "validate-manifest", ".pre-commit-hooks.yaml", cwd=ROOT, PRE_COMMIT_HOME=tmp_path)


@installs
def test_the_hook_checks_the_whole_pool_whatever_is_staged(tmp_path):
    project = copy_of_project(tmp_path / "project")
    config = (EXAMPLES / "pre-commit-config.yaml").read_text()
    config = config.replace("REPLACE-WITH-URL", str(project)).replace("REPLACE-WITH-COMMIT", commit(project))
    site = write(tmp_path / "site", {".pre-commit-config.yaml": config}, central=MISSPELT, submit="")
    commit(site)

    def hook(status):
        return execute(program("pre-commit"), "run", cwd=site, status=status, PRE_COMMIT_HOME=tmp_path / "cache")

    assert "misspelt-knob" in hook(1)
    write(site, submit="MAX_JOBS_RUNNING = 500")
    execute("git", "add", ".", cwd=site)
    assert "misspelt-knob" in hook(1)
    write(site, central="")
    execute("git", "add", ".", cwd=site)
    assert "Passed" in hook(0)
