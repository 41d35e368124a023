"""The options that say where a pool comes from, shared by every command that reads one."""

import inspect
from collections.abc import Callable
from enum import Enum
from functools import wraps
from typing import Annotated, Any, Optional

import typer

from condor_lint.findings import UsageError
from condor_lint.report.progress import show_progress
from condor_lint.sources.collector.query import DAEMON_SECONDS, TOTAL_SECONDS, Query
from condor_lint.sources.request import Request

Strings = Optional[list[str]]


class PlainFormat(str, Enum):
    TEXT = "text"
    JSON = "json"


PlainFormatOption = Annotated[PlainFormat, typer.Option("--format", help="How to print the answer.")]


def _role_option(role: str) -> Any:
    return typer.Option(
        f"--{role}", metavar="PATH[,PATH...]", help=f"One {role} host, layered left to right. Repeat for more hosts."
    )


def _seconds_option(name: str, what: str, default: int) -> Any:
    return typer.Option(name, metavar="SECONDS", min=1, max=86_400, help=f"The time for {what}. [default: {default}]")


def _query(collector: Optional[str], all_hosts: bool, each: Optional[int], total: Optional[int]) -> Optional[Query]:
    if collector is not None:
        return Query(collector, all_hosts, each or DAEMON_SECONDS, total or TOTAL_SECONDS, show_progress)
    if all_hosts or each or total:
        raise UsageError("--all-hosts, --timeout and --total-timeout go with --collector")
    return None


def _request(
    pool: Annotated[
        Strings,
        typer.Option(
            "--pool",
            metavar="PATH",
            help="A repository, an /etc/condor copy, a config.d, a file, or saved "
            "condor_config_val output; - is standard input. [default: .]",
        ),
    ] = None,
    submit: Annotated[Strings, _role_option("submit")] = None,
    central: Annotated[Strings, _role_option("central")] = None,
    execute: Annotated[Strings, _role_option("execute")] = None,
    live: Annotated[
        bool, typer.Option("--live", help="This machine, through condor_config_val or else the Python bindings.")
    ] = False,
    collector: Annotated[
        Optional[str], typer.Option("--collector", metavar="HOST[:PORT]", help="The running daemons of a pool.")
    ] = None,
    all_hosts: Annotated[bool, typer.Option("--all-hosts", help="Ask every startd, not one of each kind.")] = False,
    timeout: Annotated[Optional[int], _seconds_option("--timeout", "each daemon", DAEMON_SECONDS)] = None,
    total_timeout: Annotated[Optional[int], _seconds_option("--total-timeout", "all daemons", TOTAL_SECONDS)] = None,
    versions: Annotated[
        Strings, typer.Option("--condor-version", metavar="[ROLE=]X.Y[.Z]", help="The version of HTCondor. Repeatable.")
    ] = None,
    what_ifs: Annotated[
        Strings, typer.Option("--set", metavar="ROLE:KNOB=VALUE", help="A what-if line appended to a role.")
    ] = None,
    facts: Annotated[
        Strings, typer.Option("--fact", metavar="KEY=VALUE", help="A host fact, such as DETECTED_MEMORY=64000.")
    ] = None,
) -> Request:
    return Request(
        paths=tuple(pool or ()),
        submit=tuple(submit or ()),
        central=tuple(central or ()),
        execute=tuple(execute or ()),
        live=live,
        collector=_query(collector, all_hosts, timeout, total_timeout),
        versions=tuple(versions or ()),
        what_ifs=tuple(what_ifs or ()),
        facts=tuple(facts or ()),
    )


def reads_pool(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the source options, which reach it as its first parameter, a Request."""
    shared = inspect.signature(_request).parameters
    own = list(inspect.signature(command).parameters.values())[1:]

    @wraps(command)
    def run(**options: Any) -> None:
        command(_request(**{name: options.pop(name) for name in shared}), **options)

    parameters = [*own, *shared.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
