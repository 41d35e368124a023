"""The options that say where a pool comes from, shared by every command that reads one."""

import inspect
from collections.abc import Callable
from enum import Enum
from functools import wraps
from typing import Annotated, Any, Optional

import typer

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
