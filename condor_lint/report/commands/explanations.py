"""The output of `explain`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from condor_lint.checks.rule_type import Example, Rule
from condor_lint.commands.rules import ExplainResult
from condor_lint.report.documents import Document
from condor_lint.report.terminal import Terminal, printable


def render(result: ExplainResult, terminal: Terminal) -> Iterator[str]:
    return page(result.rules[0], terminal) if result.in_full else listing(result.rules, terminal)


def document(result: ExplainResult) -> Document:
    entries = [
        {
            "id": rule.id,
            "severity": rule.severity.value,
            "summary": rule.summary,
            "roles": [role.value for role in rule.roles],
            "since": str(rule.since) if rule.since else None,
            "until": str(rule.until) if rule.until else None,
            "mode": rule.mode,
            "explanation": rule.explanation,
            "remedy": rule.remedy,
            "evidence": rule.evidence,
        }
        for rule in result.rules
    ]
    return {"schema": 1, "command": "explain", "condor_version": None, "assumptions": [], "rules": entries}


def listing(rules: Sequence[Rule], terminal: Terminal) -> Iterator[str]:
    width = max(len(rule.id) for rule in rules)
    for rule in rules:
        head = f"{rule.id:{width}}  {rule.severity.value:7}  "
        if terminal.width - len(head) >= 40:
            yield from terminal.wrap(rule.summary, head, " " * len(head))
        else:
            yield f"{rule.id} ({rule.severity.value})"
            yield from terminal.wrap(rule.summary, "    ")


def applicability(rule: Rule) -> str:
    parts = [f"Severity: up to {rule.severity.value}."]
    if rule.command != "check":
        parts.append(f"Reported by `{rule.command}`.")
    if rule.roles:
        parts.append(f"Roles: {', '.join(role.value for role in rule.roles)}.")
    if rule.since or rule.until:
        bounds = [f"from {rule.since}" if rule.since else "", f"before {rule.until}" if rule.until else ""]
        parts.append(f"Versions: {', '.join(filter(None, bounds))}.")
    if rule.mode:
        parts.append(f"Failure mode: {rule.mode}.")
    return " ".join(parts)


def example_lines(example: Example) -> Iterator[str]:
    version = f"{example.version}, upgraded to {example.to}" if example.to else example.version
    for path, content in example.files:
        yield f"# {printable(path)}" + (f" (HTCondor {version})" if version else "")
        yield from (printable(line) for line in content.rstrip("\n").split("\n"))


def page(rule: Rule, terminal: Terminal) -> Iterator[str]:
    yield from (terminal.paint(line, "bold") for line in terminal.wrap(f"{rule.id}: {rule.summary}"))
    yield from terminal.wrap(applicability(rule))
    evidence = [f"Evidence: {rule.evidence}"] if rule.evidence else []
    for paragraph in (*rule.explanation.split("\n\n"), f"Remedy: {rule.remedy}", *evidence):
        yield ""
        yield from terminal.wrap(paragraph)
    for title, examples in (("Reported:", rule.bad), ("Accepted:", rule.good)):
        for example in examples[:1]:
            yield ""
            yield title
            yield from (f"    {line}" for line in example_lines(example))
