"""For the tests of Helm, Puppet, Terraform and placeholders."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import found, write

from condor_lint.sources.classify.survey import Survey
from condor_lint.sources.extract.rendering.sources import Sources
from condor_lint.sources.extract.scene import Scene
from condor_lint.sources.tree.disk import DiskTree
from condor_lint.sources.tree.globs import Exclusions


def real(program, package, *arguments, cwd):
    """What a real program prints, one character for each byte. CI may not skip it."""
    folders = [os.path.abspath(f"{os.environ.get('CONDOR_LINT_TOOLS', '')}/{package}/bin"), os.environ["PATH"]]
    if not (path := shutil.which(program, path=os.pathsep.join(folders))):
        required = os.environ.get("CONDOR_LINT_REQUIRE_TOOLS") == "1"
        (pytest.fail if required else pytest.skip)(f"{program} is not installed")
    environment = {"PATH": os.pathsep.join(folders), "HOME": str(cwd), "LC_ALL": "C.UTF-8"}
    result = subprocess.run([path, *arguments], cwd=cwd, env=environment, capture_output=True, timeout=60, check=False)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout.decode("latin-1")


def sources_of(folder, files):
    write(folder, files)
    survey = Survey(DiskTree([str(folder)]), Exclusions())
    paths = list(survey.walk(str(folder)))
    return Sources(Scene(survey, paths, paths))


def faults(document):
    """The rule of each error and warning, and the name and line of each file that it points at."""
    return sorted(
        (
            each["rule"],
            *dict.fromkeys(f"{Path(at['file']).name}:{at['line']}" for at in each["locations"] if at["file"]),
        )
        for each in found(document)
    )


def states(document):
    return {Path(each["file"]).name: each["state"] for each in document["files"]}
