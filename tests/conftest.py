"""Fixtures that the whole suite shares."""

from __future__ import annotations

import gc
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from lab.installation import FOLDER_VARIABLE, Installation

REAL_VERSIONS = ("10.1.0", "23.0.3", "24.0.10", "25.7.2")


def pytest_collection_finish():
    """Thousands of collected tests stay to the end, so the garbage collector need not walk them again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


@dataclass(frozen=True)
class RealTool:
    """The condor_config_val of one release."""

    version: str
    prefix: Path

    @property
    def program(self) -> Path:
        return self.prefix / "bin" / "condor_config_val"

    def run(self, args, config, cwd=None, env=None, timeout=30) -> subprocess.CompletedProcess[bytes]:
        environment = {"CONDOR_CONFIG": str(config), "_CONDOR_NETWORK_INTERFACE": "127.0.0.1", **(env or {})}
        return subprocess.run(
            [str(self.program), *args],
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=timeout,
            check=False,
        )


@pytest.fixture(scope="session", params=REAL_VERSIONS)
def real_tool(request) -> RealTool:
    folder = os.environ.get("CONDOR_LINT_TOOLS", "")
    tool = RealTool(request.param, Path(folder).absolute() / request.param)
    if not folder or not tool.program.is_file():
        reason = f"no $CONDOR_LINT_TOOLS/{tool.version}/bin/condor_config_val"
        if os.environ.get("CONDOR_LINT_REQUIRE_TOOLS") == "1":
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)
    return tool


@pytest.fixture(scope="session")
def installation():
    """The lab's real daemons. They need root, namespaces, and an installation named by CONDOR_LINT_LAB."""
    found = Installation.locate()
    obstacle = found.obstacle() if os.environ.get(FOLDER_VARIABLE) else f"{FOLDER_VARIABLE} names no installed lab"
    if obstacle and os.environ.get("CONDOR_LINT_REQUIRE_LAB") == "1":
        pytest.fail(obstacle)
    if obstacle:
        pytest.skip(obstacle)
    return found
