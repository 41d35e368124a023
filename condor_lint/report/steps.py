"""The steps of a runbook, as text and as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from condor_lint.commands.plan.moments import written
from condor_lint.commands.steps import Step
from condor_lint.report.documents import Document
from condor_lint.report.terminal import Terminal, printable


def lines(steps: Sequence[Step], terminal: Terminal) -> Iterator[str]:
    """A command is never wrapped, so that it can be pasted."""
    for number, step in enumerate(steps, 1):
        when = f"{written(step.at)}: " if step.at else ""
        where = f" ({step.role.value})" if step.role else ""
        yield from (terminal.paint(line, "bold") for line in terminal.wrap(f"{number}. {when}{step.title}{where}"))
        yield from terminal.wrap(step.what, "   ")
        yield from (f"       {printable(str(line))}" for line in step.changes)
        yield from (f"     $ {terminal.paint(printable(command), 'cyan')}" for command in step.commands)
        yield ""


def entries(steps: Sequence[Step]) -> list[Document]:
    return [
        {
            "at": step.at.isoformat() if step.at else None,
            "phase": step.phase.value,
            "role": step.role.value if step.role else None,
            "title": step.title,
            "what": step.what,
            "commands": list(step.commands),
            "changes": [{"role": line.role.value, "knob": line.knob, "value": line.value} for line in step.changes],
        }
        for step in steps
    ]
