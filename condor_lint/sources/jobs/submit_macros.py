"""The macros of a submit file. What the file does not define may come from a DAG or the command line: it is unknown."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Optional

from condor_lint.language.records import Assignment, Origin

_REFERENCE = re.compile(r"(?<!\$)\$\(([\w.]+)(?::([^$()]*))?\)")
_LONGEST = 10_000
_MOST_STEPS = 200

Variables = Mapping[str, Optional[str]]


class _Unexpandable(Exception):
    """The message says why."""


@dataclass
class Macros:
    _lines: dict[str, Assignment] = field(default_factory=dict)

    def assign(self, spelling: str, written: str, origin: Origin, doubt: str) -> None:
        """`+Name` and `MY.Name` are one macro. A reference to the macro itself means its earlier value."""
        name = re.sub(r"^\+", "MY.", spelling).upper()
        earlier, raw = self._lines.get(name), written
        if any(match[1].upper() == name for match in _REFERENCE.finditer(written)):
            doubt = doubt or (earlier.doubt if earlier else "")
            before = earlier.raw if earlier else None
            raw = _REFERENCE.sub(lambda ref: before or ref[2] or ref[0] if ref[1].upper() == name else ref[0], written)
        if len(raw) > _LONGEST:
            raw, doubt = "", "it is too long to expand"
        self._lines[name] = Assignment(name, spelling, written, raw, origin, doubt=doubt)

    def command(self, names: Sequence[str], variables: Variables, queue: Origin) -> Assignment | None:
        """The first of these commands that is given, with `raw` expanded, or else with a `doubt`."""
        for name in names:
            line = self._lines.get(name.upper())
            if name.upper() in variables:
                reference = f"$({name})"
                line = Assignment(name.upper(), name, variables[name.upper()] or reference, reference, queue)
            if line:
                try:
                    return line if line.doubt else replace(line, raw=self._expand(line.raw, variables, count()).strip())
                except _Unexpandable as error:
                    return replace(line, doubt=str(error))
        return None

    def holds(self, condition: str) -> bool | None:
        """The outcome of an `if`; None where it cannot be told."""
        negated, text = condition.startswith("!"), condition.removeprefix("!").strip()
        defined = re.fullmatch(r"defined\s+([\w.]+)", text, re.I)
        try:
            text = self._expand(f"$({defined[1]})" if defined else text, {}, count()).strip().lower()
        except _Unexpandable:
            return None
        if defined:
            return negated != bool(text)
        if text in ("true", "yes", "false", "no") or re.fullmatch(r"[0-9]{1,9}", text):
            return negated != (text not in ("false", "no") and bool(text.strip("0")))
        return None

    def _expand(self, text: str, variables: Variables, steps: Iterator[int]) -> str:
        while reference := _REFERENCE.search(text):
            if next(steps) > _MOST_STEPS or len(text) > _LONGEST:
                raise _Unexpandable("its macros refer to each other without end, or are too long to expand")
            text = text[: reference.start()] + self._value(reference, variables) + text[reference.end() :]
        if function := re.search(r"\$+\w*\(", text):
            raise _Unexpandable(f"{function[0]}) is not expanded")
        return text

    def _value(self, reference: re.Match[str], variables: Variables) -> str:
        name, fallback = reference[1].upper(), reference[2]
        if name in variables:
            value = variables[name]
            if value is None:
                raise _Unexpandable(f"$({reference[1]}) takes its values from a list that is not read")
            return value or fallback or ""
        line = self._lines.get(name)
        if line and line.doubt:
            raise _Unexpandable(f"$({reference[1]}) is unknown: {line.doubt}")
        if line is None and fallback is None:
            raise _Unexpandable(f"$({reference[1]}) is not defined in the file")
        return (line.raw if line else "") or fallback or ""
