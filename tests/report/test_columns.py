"""Findings say which characters are at fault, and the text form puts carets under them."""

import json
import subprocess
import sys

import pytest

LONG = "START = " + "Memory > 1 && " * 12 + "&& " + "Disk > 1 && " * 12 + "True"


def check(tmp_path, lines, *options):
    (tmp_path / "condor_config").write_text(f"{lines}\nuse ROLE : Execute\nCONDOR_HOST = cm.example.org\n", "utf-8")
    command = [sys.executable, "-m", "condor_lint", "check", ".", *options]
    return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout


@pytest.mark.parametrize(
    ("lines", "span", "marked"),
    [
        ('START = Owner == "é" && && True', (1, 25, 1, 27), "&&"),
        (LONG, (1, 177, 1, 179), "&&"),
        ("SIZE = (1 + 2)\nSTART=$(SIZE) > (Memory", (2, 17, 2, 18), "("),
        ("START = Memory > 1 && \\\n   Disk || || 4", (1, 1, 2, 14), "||"),
        ("LIMIT = 5\nRANK = Memory + $(LIMT_A)1", (2, 17, 2, 26), "$(LIMT_A)"),
        ("\tMAXJOBRETIRMENTTIME=10", (1, 2, 1, 21), "MAXJOBRETIRMENTTIME"),
    ],
    ids=["accent", "long", "macro", "continued", "undefined", "misspelt"],
)
def test_the_fault_has_columns_and_carets(tmp_path, lines, span, marked):
    finding = json.loads(check(tmp_path, lines, "--format", "json"))["findings"][0]
    assert (finding["line"], finding["column"], finding["end_line"], finding["end_column"]) == span
    shown = check(tmp_path, lines).splitlines()
    row = next(index for index, line in enumerate(shown) if set(line) == {" ", "^"})
    assert shown[row - 1][shown[row].index("^") : len(shown[row])] == marked


def test_code_hosts_are_given_the_columns(tmp_path):
    lines = "START = Memory = 4"
    assert ",line=1,col=16,endColumn=17::" in check(tmp_path, lines, "--format", "github")
    result = json.loads(check(tmp_path, lines, "--format", "sarif"))["runs"][0]["results"][0]
    region = result["locations"][0]["physicalLocation"]["region"]
    assert region == {"startLine": 1, "startColumn": 16, "endLine": 1, "endColumn": 17}
