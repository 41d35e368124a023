"""The arithmetic behind the outage bounds, as aligned sums with one term a line."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from condor_lint.model.bounds import Bounds, Step
from condor_lint.model.outage.survival import Outage
from condor_lint.report.terminal import Terminal

_OPERAND = re.compile(r"([0-9]+)(?: ([a-z][a-z' ]+))?")


@dataclass(frozen=True)
class SumRow:
    sign: str  # +, - or =; empty for a figure that stands alone
    seconds: int | None
    label: str

    @property
    def figure(self) -> str:
        if self.seconds is None:
            return "any" if self.label.startswith("safe") else "never"
        return str(self.seconds)


@dataclass(frozen=True)
class _Sum:
    step: Step
    terms: tuple[SumRow, ...] = ()  # empty unless the step adds up figures that all have a name

    @property
    def total(self) -> int:
        return sum((row.seconds or 0) * (-1 if row.sign == "-" else 1) for row in self.terms)


def blocks(outages: Sequence[Outage]) -> dict[str, list[SumRow]]:
    """The rows of each scenario, and of its attended case."""
    earlier: dict[str, _Sum] = {}
    found: dict[str, list[SumRow]] = {}
    for outage in outages:
        if outage.bounds:
            name = outage.scenario.value
            found[name] = list(_rows(outage, outage.bounds, earlier))
            if outage.bounds.attended:
                found[name] = [row for row in found[name] if not row.label.startswith("lost")]
                found[f"{name}, attended"] = list(_rows(outage, outage.bounds.best, earlier))
    return found


def render(outages: Sequence[Outage], terminal: Terminal) -> Iterator[str]:
    found = blocks(outages)
    width = max(len(row.figure) for rows in found.values() for row in rows)
    for scenario, rows in found.items():
        yield f"  {scenario}"
        for index, row in enumerate(rows):
            sign = "" if index == 0 and row.sign == "+" else row.sign
            head = f"    {sign:1} {row.figure:>{width}}  "
            yield from terminal.wrap(row.label, head, " " * len(head))


def _rows(outage: Outage, bounds: Bounds, earlier: dict[str, _Sum]) -> Iterator[SumRow]:
    steps = bounds.steps
    results = [index for index, step in enumerate(steps) if step.seconds == bounds.safe_seconds]
    end = max(results, key=lambda index: (steps[index].label.startswith("safe"), index), default=len(steps) - 1)
    *inputs, safe = _sums(steps[: end + 1], outage)
    yield from (_alone(each.step) for each in inputs if each.step.seconds != 0)
    if safe.terms:
        yield from _unshared(safe.terms, earlier)
        spent = "nothing is left" if safe.total < 0 else ""
        yield SumRow("=", safe.step.seconds, f"safe: {spent}" if spent else safe.step.label)
        if not spent:
            earlier[outage.scenario.value] = safe
    else:
        yield _alone(safe.step)
    if end < len(steps) - 1 and steps[-1].label.startswith("lost"):
        yield replace(_alone(steps[-1]), seconds=bounds.lost_seconds)


def _alone(step: Step) -> SumRow:
    return SumRow("", step.seconds, f"{step.label} ({step.formula})" if " " in step.formula else step.label)


def _sums(steps: Sequence[Step], outage: Outage) -> list[_Sum]:
    """A step follows its own terms, so it takes them off the top of a stack. What no sum takes is left there."""
    stack: list[_Sum] = []
    for step in steps:
        operands = _operands(step.formula)
        parts = stack[-len(operands) :] if operands else []
        if any(row.label for row in operands):  # the formula names its own terms
            stack.append(_Sum(step, tuple(replace(row, label=row.label or _knob(row, outage)) for row in operands)))
        elif operands and [part.step.seconds for part in parts] == [row.seconds for row in operands]:
            terms = tuple(term for row, part in zip(operands, parts) for term in _opened(part, row.sign))
            stack[-len(operands) :] = [_Sum(step, terms)]
        else:
            stack.append(_Sum(step))
    return stack


def _operands(formula: str) -> list[SumRow]:
    """Empty unless the formula only adds and subtracts whole numbers."""
    pieces = ["+", *re.split(r" ([-+]) ", formula)]
    matches = [_OPERAND.fullmatch(piece) for piece in pieces[1::2]]
    rows = [SumRow(sign, int(match[1]), match[2] or "") for sign, match in zip(pieces[::2], matches) if match]
    return rows if 1 < len(rows) == len(matches) else []


def _knob(row: SumRow, outage: Outage) -> str:
    names = (limit.name for limit in outage.limits if limit.setting and limit.setting.value == row.seconds)
    return next(names, "timeout")


def _opened(part: _Sum, sign: str) -> Iterator[SumRow]:
    """A subtotal gives way to its terms, unless it was cut off at 0."""
    if part.terms and part.total >= 0:
        yield from (replace(row, sign="+" if row.sign == sign else "-") for row in part.terms)
    else:
        row = _alone(part.step)
        yield SumRow(sign, row.seconds, row.label.removeprefix("safe: "))


def _unshared(terms: Sequence[SumRow], earlier: dict[str, _Sum]) -> list[SumRow]:
    """A sum that holds all of an earlier one starts from that one's result."""
    for scenario, other in earlier.items():
        if all(terms.count(row) >= other.terms.count(row) for row in other.terms):
            rest = list(terms)
            for row in other.terms:
                rest.remove(row)
            return [SumRow("+", other.step.seconds, f"as for {scenario}"), *rest]
    return list(terms)
