"""Builds small repositories and runs condor-lint on them."""

import contextlib
import io
import json
import sys
from dataclasses import dataclass
from functools import cache
from importlib.resources import files as package_files
from pathlib import Path
from textwrap import dedent
from unittest import mock

import jsonschema

from condor_lint.checks.engine.run import all_checks
from condor_lint.cli.main import main
from condor_lint.sources.request import Request, read_pool

ROOT = Path(__file__).resolve().parent.parent
ROLE_TEMPLATES = {"submit": "Submit", "central": "CentralManager", "execute": "Execute"}


def rules_in(*names):
    """The ids of the rules that these packages or modules of checks/rules define. Each name must match some."""
    ids = set()
    for name in names:
        prefix = f"condor_lint.checks.rules.{name}."
        matching = {
            each.rule_id for each in all_checks() if f"{getattr(each.run, '__module__', '')}.".startswith(prefix)
        }
        assert matching, f"no rule is defined in {name}"
        ids |= matching
    return ids


def write(folder, files=None, **roles):
    """Writes files by relative path. `submit="..."` writes submit/condor_config, whose line 1 is `use ROLE`."""
    contents = dict(files or {})
    for role, text in roles.items():
        contents[f"{role}/condor_config"] = f"use ROLE : {ROLE_TEMPLATES[role]}\n{dedent(text).strip()}\n"
    for name, content in contents.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def pool_of(folder, files=None, version=None, **roles):
    write(folder, files, **roles)
    return read_pool(Request(paths=(str(folder),), versions=(version,) if version else ()))


@cache
def validator_for(command):
    """Checking the schema takes ten times as long as checking a document against it, so it is done once."""
    schema = json.loads((package_files("condor_lint") / "schemas" / f"{command}.json").read_text())
    validator = jsonschema.validators.validator_for(schema)
    validator.check_schema(schema)
    return validator(schema)


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        """The document, which must fit the schema of its command."""
        assert self.status != 2, self.err
        document = json.loads(self.out)
        validator_for(document["command"]).validate(document)
        return document


def run(*arguments):
    """Runs the command line in this process."""
    out, err = io.StringIO(), io.StringIO()
    argv = mock.patch.object(sys, "argv", ["condor-lint", *map(str, arguments)])
    debug = mock.patch.dict("os.environ", CONDOR_LINT_DEBUG="1")
    status = 0
    with argv, debug, contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main()
        except SystemExit as stop:
            status = stop.code or 0
    return Run(status, out.getvalue(), err.getvalue())


def check(folder, files=None, version=None, **roles):
    """The JSON document of `check` on a repository written for the purpose."""
    write(folder, files, **roles)
    return run("check", folder, "--format", "json", *(("--condor-version", version) if version else ())).json


def found(document, rule=None):
    """The findings of one rule; without one, the errors and warnings."""
    return [each for each in document["findings"] if (each["rule"] == rule if rule else each["severity"] != "note")]
