"""`condor-lint learn`."""

from typing import Annotated, Optional

import typer

from condor_lint.catalog import Version
from condor_lint.cli.output import print_lines
from condor_lint.commands import learn as command
from condor_lint.report.terminal import printable


def learn(
    saved: Annotated[
        Optional[str],
        typer.Argument(
            metavar="[FILE]", help="Saved output of `CONDOR_CONFIG=/dev/null condor_config_val -dump -verbose`."
        ),
    ] = None,
    tool: Annotated[
        Optional[str], typer.Option(metavar="PATH", help="That release's condor_config_val. Default: the one on PATH.")
    ] = None,
    bindings: Annotated[bool, typer.Option("--bindings", help="Learn from the installed Python bindings.")] = False,
    output: Annotated[
        Optional[str], typer.Option("--output", "-o", metavar="FILE", help="Default: htcondor-X.Y.Z.json.")
    ] = None,
) -> None:
    """Learn the knobs, defaults and templates of a release of HTCondor that is later than condor-lint.

    It writes a file, which you name under `releases` in condor-lint.toml.

    \b
    Examples:
      condor-lint learn
      condor-lint learn --tool /opt/condor-26/bin/condor_config_val
      condor-lint learn --bindings
    """
    lesson = command.learn(saved, tool, bindings=bindings, output=output)
    learnt, version = lesson.learnt, Version(*lesson.learnt.release)
    if lesson.path is None:
        print_lines([f"HTCondor {version} is known already, so nothing was written."])
        return
    templates = f"{len(learnt.templates)} templates" if learnt.templates else "no templates, which saved output lacks"
    lines = (
        f"Wrote {lesson.path}: HTCondor {version}, with {len(learnt.defaults)} knobs and {templates}.",
        f'Keep it beside condor-lint.toml, and name it at the top of that file: releases = ["htcondor-{version}.json"]'
        if output is None
        else "Name it under `releases` at the top of condor-lint.toml.",
    )
    print_lines(map(printable, lines))
