"""Fills a command's template. The wording comes from the text reports, so that both say the same."""

from __future__ import annotations

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from condor_lint import __version__
from condor_lint.checks.problems import at
from condor_lint.commands.plan.moments import written
from condor_lint.pool import Role
from condor_lint.report import terminal, text
from condor_lint.report.commands import advice, curves, diagnoses, plans
from condor_lint.report.html import charts, timelines
from condor_lint.report.outages import bars, comparison, evictions, selection, sums, table


def render(command: str, result: Any, full: bool) -> str:
    page = _environment().get_template(f"{command}.html").render(command=command, result=result, full=full)
    # A CI runner that reads the page in its log would obey these. A browser shows the references as the characters.
    # It would not in the style sheet, which therefore has neither.
    return page.replace("##", "#&#35;").replace("::", ":&#58;")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("condor_lint.report.html"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_spelt_out,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(prose=_prose, one_line=lambda value: terminal.printable(str(value)))
    environment.tests["moved"] = selection.has_moved
    environment.globals.update(
        advice=advice,
        at=at,
        bars=bars,
        charts=charts,
        comparison=comparison,
        curves=curves,
        diagnoses=diagnoses,
        evictions=evictions,
        plans=plans,
        Role=Role,
        selection=selection,
        sums=sums,
        table=table,
        terminal=terminal,
        text=text,
        timelines=timelines,
        version=__version__,
        written=written,
    )
    return environment


def _spelt_out(value: object) -> object:
    """Escaping leaves control codes and direction overrides alone, so every value passes here first."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return "\n".join(map(terminal.printable, value.split("\n")))
    return value


def _prose(sentence: str) -> Markup:
    """What stands between backticks is set as code. `Markup` escapes each piece."""
    pieces = terminal.printable(sentence).split("`")
    if len(pieces) % 2 == 0:
        pieces = ["`".join(pieces)]
    return Markup().join(Markup("<code>%s</code>") % each if odd % 2 else each for odd, each in enumerate(pieces))
