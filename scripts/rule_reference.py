"""The text of docs/rules.md, from the rule files."""

from __future__ import annotations

from collections.abc import Iterator

from condor_lint.checks.rule_book import rule, rule_ids
from condor_lint.checks.rule_type import Rule
from condor_lint.report.commands.explanations import applicability, example_lines


def page() -> str:
    rules = [rule(rule_id) for rule_id in rule_ids()]
    lines = [
        "# Rules",
        "",
        "Generated from `rules/` by `python -m scripts.refresh_docs`. `condor-lint explain RULE` prints the",
        "same. The severity is the highest that a rule's findings take.",
        "",
        "| Rule | Severity | Reports |",
        "|---|---|---|",
    ]
    for each in rules:
        summary = each.summary.replace("|", "\\|")
        lines.append(f"| [{each.id}](#{each.id}) | {each.severity.value} | {summary} |")
    for each in rules:
        lines += _section(each)
    return "\n".join(lines) + "\n"


def _section(each: Rule) -> Iterator[str]:
    yield from ("", f"## {each.id}", "", f"{each.summary}. {applicability(each)}", "", each.explanation)
    yield from ("", f"**Remedy.** {each.remedy}", "", f"**Evidence.** {each.evidence}")
    yield from ("", "```", *example_lines(each.bad[0]), "```")
