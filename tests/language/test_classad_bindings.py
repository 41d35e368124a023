"""Importing the bindings takes nothing from this machine's configuration."""

import subprocess
import sys

PREAMBLE = """
import os, sys
from condor_lint.catalog import Version
from condor_lint.language import bindings, typed
"""


def run(program, **environment):
    child = subprocess.run(
        [sys.executable, "-c", PREAMBLE + program], env=environment, capture_output=True, text=True, timeout=60
    )
    assert (child.returncode, child.stderr) == (0, "")
    return child.stdout.split()


def test_each_module_is_imported_only_when_a_value_needs_it():
    program = """
for text in ("-(48 * 3600) / 7", "max({1, 2})", 'stringListSize("a, b")'):
    typed.read_integer(text, Version(25, 0, 13))
    print("classad2" in sys.modules, "htcondor2" in sys.modules)
"""
    assert run(program) == ["False", "False", "True", "False", "True", "True"]


def test_the_hosts_configuration_is_not_read_and_its_environment_is_restored(tmp_path):
    root = tmp_path / "condor_config"
    root.write_text(f"include command : /usr/bin/touch {tmp_path}/ran\nFROM_FILE = 1\n")
    program = """
before = dict(os.environ)
param = bindings.htcondor2().param
print([name for name in ("FROM_FILE", "FROM_ENVIRONMENT", "USER_CONFIG_FILE") if param.get(name)])
print(param["NO_DNS"], dict(os.environ) == before)
"""
    assert run(program, CONDOR_CONFIG=str(root), _condor_FROM_ENVIRONMENT="1") == ["[]", "True", "True"]
    assert not (tmp_path / "ran").exists()
