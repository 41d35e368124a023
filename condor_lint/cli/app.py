"""The typer application. A new command is a module of this package, and a name in COMMANDS."""

from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from condor_lint import __version__
from condor_lint.cli.output import print_lines

COMMANDS = (
    "check",
    "show",
    "outages",
    "advise",
    "plan",
    "upgrade",
    "diff",
    "diagnose",
    "explain",
    "test-rules",
    "init",
    "learn",
)


def application(arguments: Sequence[str] = ()) -> typer.Typer:
    """If the arguments begin with a command, only that one is loaded."""
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_root)
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        function = name.replace("-", "_")
        app.command(name, cls=_GroupedHelp)(getattr(import_module(f"condor_lint.cli.{function}"), function))
    return app


class _GroupedHelp(TyperCommand):
    """Plain help, with the options under their headings, and the arguments without their Python types."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                if parameter.param_type_name == "argument":
                    sections["Arguments"].append((parameter.metavar or record[0], record[1]))
                else:
                    sections.setdefault(getattr(parameter, "rich_help_panel", None) or "Options", []).append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records, col_max=24)


def _print_version(wanted: bool) -> None:
    if wanted:
        print_lines([f"condor-lint {__version__}"])
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """Check an HTCondor pool's configuration, and predict what outages do to its running jobs.

    Start with `condor-lint check PATH`. `condor-lint COMMAND --help` gives examples.
    """
