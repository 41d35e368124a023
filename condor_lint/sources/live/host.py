"""`--live`: this machine as a Host."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Union

from condor_lint.catalog import DEFAULT_VERSION, catalog_for
from condor_lint.language.records import Gap, LoadProblem
from condor_lint.pool import Host, Role, Source
from condor_lint.pool.readers import subsystems_of
from condor_lint.sources.contribution import Contribution
from condor_lint.sources.dumps.defaults import with_setters
from condor_lint.sources.dumps.hosts import host_of, listed_host
from condor_lint.sources.dumps.listing import Listing, Setter, version_in
from condor_lint.sources.live.reading import Refusal
from condor_lint.sources.live.system import System
from condor_lint.sources.live.through_bindings import Bindings
from condor_lint.sources.live.tool import NAME, Tool, regular_file
from condor_lint.sources.releases.learning import learn_if_installed
from condor_lint.sources.settings.options import Stated
from condor_lint.sources.settings.stated import Statements

Reader = Union[Tool, Bindings]

_UNNAMED = "this host"
_SYSTEM_CONFIGURATION = "/etc/condor/condor_config"


def read_live(statements: Statements, system: System | None = None) -> Contribution:
    """Raises UsageError if the configuration cannot be read and HTCondor names no line."""
    program = shutil.which(NAME)
    reader: Reader = Tool(program) if program else Bindings()
    try:
        views = list(reader.views(["TOOL"]))
        learn_if_installed([views[0].version], program)
        first = host_of(_UNNAMED, views, Source.LIVE)
        views += reader.views([name for name in subsystems_of(first) if name != "TOOL" and re.fullmatch(r"\w+", name)])
    except Refusal as refusal:
        return Contribution((_unloadable(refusal.problem, reader, statements),))
    assumptions: list[str] = []
    if not program:
        views, assumptions = _as_installed(views, first)
    name = first.master.value("FULL_HOSTNAME").text or _UNNAMED
    host = listed_host(statements, name, views, Source.LIVE, own=Stated(environment=tuple(_variables(views))))
    return _in_system(host, system or System(), assumptions)


def _unloadable(problem: LoadProblem, reader: Reader, statements: Statements) -> Host:
    """No value is known, and so no role can be ruled out."""
    version = reader.version()
    why = "this host's configuration does not load"
    unknown = tuple((name, why) for name in sorted(catalog_for(version or DEFAULT_VERSION).names))
    gap = Gap("the rest of the configuration", "HTCondor stops loading before it", problem.origin)
    listing = Listing((), version=version, has_defaults=False, unknown=unknown, gaps=(gap,), problems=(problem,))
    return listed_host(statements, _UNNAMED, [listing], Source.LIVE, frozenset(Role))


def _variables(views: Sequence[Listing]) -> Iterator[tuple[str, str]]:
    """The variables that `$ENV()` names and that are set here. The daemons may have others, so the rest are unknown."""
    values = (item.value for view in views for item in view.items if "$ENV(" in item.value)
    for name in sorted({name for value in values for name in re.findall(r"\$ENV\((\w+)", value)}):
        if name in os.environ and not name.upper().startswith("_CONDOR_"):
            yield name, os.environ[name]


def _as_installed(views: list[Listing], host: Host) -> tuple[list[Listing], list[str]]:
    """The bindings are a release of their own. A master writes its version into its address file."""
    assumptions = [
        f"{NAME} is not on PATH, so this host is read through the Python bindings: they give no file or line, "
        "hide a value of the wrong type behind its default, and show a knob that is set to their default as unset."
    ]
    address_file = host.master.value("MASTER_ADDRESS_FILE").text or ""
    installed = version_in(regular_file(address_file).decode(errors="replace"))
    if installed is None:
        assumptions.append(
            f"No master has written its address file, so the bindings' version, {host.version}, stands for the "
            "daemons' unless --condor-version states another."
        )
    if installed in (None, host.version):
        return views, assumptions
    kept = (
        tuple(item for item in with_setters(view, host.version) if item.setter is not Setter.DEFAULT) for view in views
    )
    return [replace(view, items=items, version=installed) for view, items in zip(views, kept)], assumptions


def _in_system(host: Host, system: System, assumptions: list[str]) -> Contribution:
    processes = system.processes(host)
    if processes:
        under_unit = system.is_under_unit(processes[0])
    else:
        chosen = os.environ.get("CONDOR_CONFIG") or _SYSTEM_CONFIGURATION
        under_unit = os.path.realpath(chosen) == os.path.realpath(_SYSTEM_CONFIGURATION)
        assumptions.append("No running master was found for this configuration, so descriptor limits are computed.")
    service = system.service() if under_unit else ()
    if not service:
        assumptions.append("No condor.service is seen to start this configuration, so the packaged unit is assumed.")
    sysctl = tuple(dict(system.sysctl() + host.sysctl).items())
    return Contribution(
        (replace(host, service=service, sysctl=sysctl, processes=processes),), assumptions=tuple(assumptions)
    )
