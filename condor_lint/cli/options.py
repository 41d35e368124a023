"""The options that say where a pool comes from, and --format."""

import inspect
import os.path
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Annotated, Any, Optional

import typer

from condor_lint.catalog import DEFAULT_VERSION, catalog_for
from condor_lint.commands.arguments import one_of
from condor_lint.commands.pools import request_for
from condor_lint.report.formats.table import formats_of
from condor_lint.report.progress import show_progress
from condor_lint.sources.collector.query import DAEMON_SECONDS, TOTAL_SECONDS
from condor_lint.sources.request import Request

Strings = Optional[list[str]]

_POOL = (
    "A repository, a copy of /etc/condor, a config.d, a file, or saved condor_config_val output; - is standard input. "
    "Several paths form one pool. [default: .]"
)
Paths = Annotated[Strings, typer.Argument(metavar="PATH", help=_POOL, show_default=False)]


def format_option(command: str) -> Any:
    known = formats_of(command)
    return typer.Option(
        "--format",
        metavar="NAME",
        help=f"How to print the answer: {', '.join(known)}.",
        callback=lambda value: one_of("--format", f"format of {command}", value, known),
        autocompletion=lambda: known,
    )


def _source(name: str, metavar: Optional[str], text: str, **limits: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="Where the pool comes from", **limits)


def _role(role: str) -> Any:
    return _source(f"--{role}", "PATH[,PATH...]", f"One {role} host, layered left to right. Repeat for more hosts.")


def _seconds(name: str, what: str, default: int) -> Any:
    return _source(name, "SECONDS", f"With --collector: the time for {what}. [default: {default}]", min=1, max=86_400)


def _assumed(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=f"{text} Repeatable.", rich_help_panel="What to assume about it")


# By their keywords in `request_for`; `pool` gives its paths.
_SOURCE_OPTIONS = {
    "pool": (Strings, _source("--pool", "PATH", _POOL)),
    "submit": (Strings, _role("submit")),
    "central": (Strings, _role("central")),
    "execute": (Strings, _role("execute")),
    "live": (bool, _source("--live", None, "This machine, through condor_config_val or else the Python bindings.")),
    "collector": (Optional[str], _source("--collector", "HOST[:PORT]", "The running daemons of a pool.")),
    "all_hosts": (bool, _source("--all-hosts", None, "With --collector: ask every startd, not one of each kind.")),
    "timeout": (Optional[int], _seconds("--timeout", "each daemon", DAEMON_SECONDS)),
    "total_timeout": (Optional[int], _seconds("--total-timeout", "all daemons", TOTAL_SECONDS)),
    "jobs": (Strings, _source("--jobs", "FILE", "Saved condor_q or condor_history output; - is a pipe. Repeatable.")),
    "show_secrets": (bool, _source("--show-secrets", None, "Print values that look secret or are git-ignored, too.")),
    "condor_version": (Strings, _assumed("--condor-version", "[ROLE=]X.Y[.Z]", "The version of HTCondor.")),
    "set": (Strings, _assumed("--set", "ROLE:KNOB=VALUE", "A line to try out, appended to a role's configuration.")),
    "fact": (Strings, _assumed("--fact", "KEY=VALUE", "A fact about the hosts, such as DETECTED_MEMORY=64000.")),
}


def reads_pool(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the source options. They reach it as its first parameter, a Request, which includes `paths`."""
    _, *parameters = inspect.signature(command).parameters.values()
    for name, (kind, option) in _SOURCE_OPTIONS.items():
        default = False if kind is bool else None
        annotation: Any = Annotated[kind, option]
        parameters.append(
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
        )

    @wraps(command)
    def run(**options: Any) -> None:
        source = {name: options.pop(name) for name in _SOURCE_OPTIONS}
        paths = (*(options.get("paths") or ()), *(source.pop("pool") or ()))
        if options.get("output") and source["jobs"]:
            from condor_lint.commands.destinations import require_not_read

            require_not_read(options["output"], source["jobs"])
        command(request_for(*paths, **source, progress=show_progress), **options)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def paths_and_knobs(request: Request, words: Strings) -> tuple[Request, list[str]]:
    """Adds to the request those words that are paths, and returns the others."""
    paths = [word for word in words or () if _is_path(word)]
    return replace(request, paths=(*paths, *request.paths)), [word for word in words or () if word not in paths]


def _is_path(word: str) -> bool:
    """In doubt it is a knob: `execute` means EXECUTE even beside a folder of that name, which `./execute` means."""
    if word == "-" or word.startswith((".", "/")) or (word.endswith("/") and "=" not in word):
        return True
    return os.path.exists(word) and not word.isupper() and word.upper() not in catalog_for(DEFAULT_VERSION).names
