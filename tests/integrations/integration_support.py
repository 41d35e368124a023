"""Finds and runs the other programs that condor-lint is used with."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support import ROOT

EXAMPLES = ROOT / "examples" / "ci"
MISSPELT = "NEGOTIATOR_INTERVALL = 30"
BIN = Path(sys.executable).parent

installs = pytest.mark.skipif(
    os.environ.get("CONDOR_LINT_TEST_INSTALLS") != "1",
    reason="it needs a package index: set CONDOR_LINT_TEST_INSTALLS=1",
)


def program(name, *, optional=False):
    tools = os.environ.get("CONDOR_LINT_TOOLS")
    folders = [str(BIN), *([os.path.abspath(f"{tools}/{name}/bin")] if tools else []), os.environ["PATH"]]
    path = shutil.which(name, path=os.pathsep.join(folders))
    if path is None:
        required = os.environ.get("CONDOR_LINT_REQUIRE_TOOLS") == "1" and not optional
        (pytest.fail if required else pytest.skip)(f"{name} is not installed")
    return path


def execute(*command, cwd, status=0, stdin="", **variables):
    """With this checkout's condor-lint on PATH. Returns what was printed."""
    environment = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}
    environment.update({name: str(value) for name, value in variables.items()})
    result = subprocess.run(command, cwd=cwd, env=environment, input=stdin, capture_output=True, text=True, timeout=600)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout


def commit(folder):
    """Commits everything in the folder, and returns the commit."""
    execute("git", "init", "--quiet", cwd=folder)
    execute("git", "add", ".", cwd=folder)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
    execute("git", *author, "commit", "--quiet", "--message=test", cwd=folder)
    return execute("git", "rev-parse", "HEAD", cwd=folder).strip()


def copy_of_project(folder):
    for name in ("condor_lint", "rules"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, folder)
    return folder


def read_yaml(path):
    return yaml.safe_load(path.read_text())
