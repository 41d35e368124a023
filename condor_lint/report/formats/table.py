"""Which command can be printed in which format. A new command or a new format is one row here.

A format's code is imported only when it is used.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any, NamedTuple

from condor_lint.findings import Severity
from condor_lint.report import text
from condor_lint.report.documents import dumps
from condor_lint.report.terminal import UNWRAPPED, Terminal, inert

# Each command's module in report/commands. It has `render(result, terminal)` for text and `document(result)` for JSON.
# If the result holds findings, it also has `lines(result, terminal)` and `keys(result)`: what is said beside them.
COMMANDS = {
    "check": "checks",
    "show": "show",
    "outages": "outages",
    "advise": "advice",
    "plan": "plans",
    "upgrade": "upgrades",
    "diff": "changes",
    "diagnose": "diagnoses",
    "explain": "explanations",
}
_WITH_FINDINGS = ("check", "upgrade")


@dataclass(frozen=True)
class Report:
    """The value that a command returned, and how the user wants it judged and laid out."""

    command: str
    result: Any
    fail_on: Severity = Severity.WARNING
    fail_on_unchecked: bool = False
    terminal: Terminal = field(default_factory=Terminal)

    @property
    def writer(self) -> Any:
        return import_module(f"condor_lint.report.commands.{COMMANDS[self.command]}")

    def beside_findings(self, terminal: Terminal = UNWRAPPED) -> list[str]:
        return list(self.writer.lines(self.result, replace(terminal, full=self.terminal.full)))


class Format(NamedTuple):
    commands: Collection[str]
    lines: Callable[[Report], Iterable[str]]
    for_people: bool = False  # printed in the terminal's encoding; otherwise always in UTF-8
    aside: Callable[[Report], Iterable[str]] = lambda report: ()  # for standard error: what it has no place for


def _concise(report: Report) -> Iterable[str]:
    from condor_lint.report.formats import concise

    return map(inert, concise.render(report.result.outcome, report.result.pool, report.beside_findings()))


def _sarif(report: Report) -> Iterable[str]:
    from condor_lint.report.formats import sarif

    result = report.result
    return [dumps(sarif.document(report.command, result.outcome, result.pool, report.writer.keys(result)))]


def _github(report: Report) -> Iterable[str]:
    from condor_lint.report.formats import github

    return github.render(report.result.outcome, report.result.pool, report.beside_findings())


def _gitlab(report: Report) -> Iterable[str]:
    from condor_lint.report.formats import gitlab

    return [dumps(gitlab.document(report.result.outcome, report.result.pool))]


def _closing_lines(report: Report) -> Iterable[str]:
    pool = report.result.pool
    return (*report.beside_findings(), *text.caveats(pool, (), UNWRAPPED), text.summary(report.result.outcome, pool))


def _junit(report: Report) -> Iterable[str]:
    from condor_lint.report.formats import junit

    result, failing = report.result, (report.fail_on, report.fail_on_unchecked)
    return [junit.render(report.command, result.outcome, result.pool, *failing, report.beside_findings())]


def _markdown(report: Report) -> Iterable[str]:
    from condor_lint.report.formats import markdown

    result = report.result
    if report.command not in _WITH_FINDINGS:
        return list(report.writer.render_markdown(result, report.terminal.full))
    return map(inert, markdown.render(report.command, result.outcome, result.pool, report.beside_findings(Terminal())))


def _html(report: Report) -> Iterable[str]:
    from condor_lint.report.html import page

    return [page.render(report.command, report.result, report.terminal.full)]


FORMATS = {
    "text": Format(COMMANDS, lambda report: map(inert, report.writer.render(report.result, report.terminal)), True),
    "concise": Format(_WITH_FINDINGS, _concise, for_people=True),
    "json": Format(COMMANDS, lambda report: [dumps(report.writer.document(report.result))]),
    "sarif": Format(_WITH_FINDINGS, _sarif),
    "github": Format(_WITH_FINDINGS, _github),
    "gitlab": Format(_WITH_FINDINGS, _gitlab, aside=_closing_lines),
    "junit": Format(_WITH_FINDINGS, _junit),
    "markdown": Format((*_WITH_FINDINGS, "diff"), _markdown),
    "html": Format((*_WITH_FINDINGS, "outages", "advise", "plan", "diagnose"), _html),
}


def formats_of(command: str) -> list[str]:
    return [name for name, each in FORMATS.items() if command in each.commands]
