import shutil
import subprocess
import sys

import pytest


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_importing_the_bindings_connects_to_nothing():
    program = "from condor_lint.language import bindings; bindings.htcondor2(); print('imported')"
    command = ["strace", "-f", "-e", "trace=connect,bind,sendto", sys.executable, "-c", program]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    if "ptrace" in result.stderr.lower():
        pytest.skip("tracing is not permitted here")
    assert result.stdout == "imported\n"
    assert "sa_family" not in result.stderr
