"""What every command that reports findings shares: the printing in each format, and the exit status."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Optional

from condor_lint.checks.rule_book import BUILT_IN, RuleBook, require_known
from condor_lint.cli.output import print_lines, print_message, print_report, terminal
from condor_lint.findings import Outcome, Severity
from condor_lint.pool import Pool
from condor_lint.report import documents, text
from condor_lint.report.terminal import UNWRAPPED, Terminal, inert


class FailOn(str, Enum):
    """Severity as a str: click 8.1, the last for Python 3.9, refuses a default that does not equal its own text."""

    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class Format(str, Enum):
    TEXT = "text"
    CONCISE = "concise"
    JSON = "json"
    SARIF = "sarif"
    GITHUB = "github"
    GITLAB = "gitlab"
    JUNIT = "junit"
    MARKDOWN = "markdown"


@dataclass(frozen=True)
class Reporting:
    """What the user asked of the report."""

    command: str
    output_format: Format
    fail_on: FailOn
    fail_on_unchecked: bool
    output: Optional[str] = None


@dataclass(frozen=True)
class Supplement:
    """What a command says beside its findings: more keys in JSON, and in text the lines that follow them."""

    keys: Callable[[], documents.Document]
    lines: Callable[[Terminal], Iterable[str]]


def selection(
    select: Optional[Sequence[str]], ignore: Optional[Sequence[str]], book: RuleBook = BUILT_IN
) -> Callable[[str], bool]:
    selected, ignored = (
        {name.strip() for item in given or () for name in item.split(",")} for given in (select, ignore)
    )
    for name in sorted(selected | ignored):
        require_known(name, book.ids)
    return lambda rule_id: rule_id not in ignored and (not selected or rule_id in selected)


def report_findings(outcome: Outcome, pool: Pool, reporting: Reporting, supplement: Optional[Supplement] = None) -> int:
    """Prints the findings and returns their exit status."""
    more = supplement or Supplement(dict, lambda terminal: ())
    output = None if reporting.output == "-" else reporting.output
    if output is not None:
        save_report(output, _report(outcome, pool, reporting, more), pool)
    if output is not None or reporting.output_format == Format.TEXT:
        print_lines(text.render(outcome, pool, terminal(), more.lines(terminal())))
    elif reporting.output_format == Format.CONCISE:
        print_lines(_lines(outcome, pool, reporting, more))
    else:
        print_report(_report(outcome, pool, reporting, more))
        if reporting.output_format == Format.GITLAB:
            # A list of issues has no place for these.
            closing = (*more.lines(UNWRAPPED), *text.caveats(pool, (), UNWRAPPED), text.summary(outcome, pool))
            print_message("\n".join(closing))
    return exit_status(outcome, reporting)


def _report(outcome: Outcome, pool: Pool, reporting: Reporting, more: Supplement) -> str:
    return "".join(f"{line}\n" for line in _lines(outcome, pool, reporting, more))


def _lines(outcome: Outcome, pool: Pool, reporting: Reporting, more: Supplement) -> Iterable[str]:
    wanted, command = reporting.output_format, reporting.command
    if wanted == Format.JSON:
        return [documents.dumps({**documents.findings_document(command, outcome, pool), **more.keys()})]
    if wanted == Format.CONCISE:
        from condor_lint.report.formats import concise

        return map(inert, concise.render(outcome, pool, more.lines(UNWRAPPED)))
    if wanted == Format.SARIF:
        from condor_lint.report.formats import sarif

        return [documents.dumps(sarif.document(command, outcome, pool, more.keys()))]
    if wanted == Format.GITHUB:
        from condor_lint.report.formats import github

        return github.render(outcome, pool, more.lines(UNWRAPPED))
    if wanted == Format.GITLAB:
        from condor_lint.report.formats import gitlab

        return [documents.dumps(gitlab.document(outcome, pool))]
    if wanted == Format.JUNIT:
        from condor_lint.report.formats import junit

        fail_on = Severity(reporting.fail_on.value)
        return [junit.render(command, outcome, pool, fail_on, reporting.fail_on_unchecked, more.lines(UNWRAPPED))]
    if wanted == Format.MARKDOWN:
        from condor_lint.report.formats import markdown as markdown_findings

        return map(inert, markdown_findings.render(command, outcome, pool, more.lines(Terminal())))
    return map(inert, text.render(outcome, pool, Terminal(), more.lines(Terminal())))


def save_report(path: str, report: str, pool: Pool) -> None:
    from condor_lint.cli.destinations import require_fit_for_report
    from condor_lint.writing import write_files

    require_fit_for_report(path, pool)
    write_files({path: report.encode(errors="backslashreplace")})


def exit_status(outcome: Outcome, reporting: Reporting) -> int:
    unchecked = reporting.fail_on_unchecked and bool(outcome.not_checked)
    return int(outcome.reaches(Severity(reporting.fail_on.value)) or unchecked)
