"""Each shell loads the script that `--show-completion` prints, and is asked what Tab would offer."""

import re

import pytest
from integration_support import execute, program

# The `true` keeps the shell alive as the parent process, which is how the shell is detected.
LOAD = "condor-lint --show-completion >script; true"
ASK = {
    "bash": 'source ./script; read -ra COMP_WORDS <<<"$TYPED"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); '
    '_condor_lint_completion condor-lint; printf "%s\\n" "${COMPREPLY[@]}"',
    # zsh completes only in its line editor, so two of its functions are stood in for.
    "zsh": 'compdef() { : }; _arguments() { print -r -- "$@" }; source ./script; words=(${=TYPED}); CURRENT=$#words; '
    "_condor_lint_completion",
    "fish": "source script; complete --do-complete $TYPED",
}


def offered(shell, line, folder):
    home = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), folder)
    execute(program(shell), "-c", LOAD, cwd=folder, **home)
    answer = execute(program(shell), "-c", ASK[shell], cwd=folder, TYPED=f"condor-lint {line}", **home)
    return re.findall(r'"([^"]+)"', answer) if shell == "zsh" else answer.split()


@pytest.mark.parametrize("shell", ASK)
def test_each_shell_completes_a_rule(shell, tmp_path):
    assert offered(shell, "explain misspelt-kn", tmp_path) == ["misspelt-knob"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ini", ["init"]),
        ("check --select zero-lease,misspelt-kn", ["zero-lease,misspelt-knob"]),
        ("check --ignore misspelt-kn", ["misspelt-knob"]),
        ("show MAX_CLAIM_ALIVES_M", ["MAX_CLAIM_ALIVES_MISSED"]),
        ("advise job_default_lease_d", ["job_default_lease_duration"]),
        ("advise --survive 1h --scenario submit-", ["submit-power-loss", "submit-restart"]),
    ],
)
def test_arguments_are_completed(line, expected, tmp_path):
    assert offered("bash", line, tmp_path) == expected


def test_a_knob_is_completed_after_its_role(tmp_path):
    assert offered("fish", "advise submit:MAX_CLAIM_ALIVES_M", tmp_path) == ["submit:MAX_CLAIM_ALIVES_MISSED"]
