"""Fixtures that the whole suite shares."""

from __future__ import annotations

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

REAL_VERSIONS = ("10.1.0", "23.0.3", "24.0.10", "25.7.2")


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
