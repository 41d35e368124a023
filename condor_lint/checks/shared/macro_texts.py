"""Every text that a host's files give a name, in branches that it does not take too, and what those texts refer to."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

from condor_lint.checks.lines import Line, parsed
from condor_lint.language.evaluation.macros import mentions
from condor_lint.language.parsing.syntax import Kind
from condor_lint.language.records import State
from condor_lint.language.unexpanded import is_read_unexpanded, own_macros
from condor_lint.pool import Daemon
from condor_lint.pool.readers import split_prefix


class MacroTexts:
    """Names are upper case, and have no daemon's prefix."""

    def __init__(self, daemon: Daemon) -> None:
        host, configuration = daemon.host, daemon.configuration
        files = filter(None, (parsed(host, path) for path in dict.fromkeys(configuration.files)))
        written = [(each.name, each.written) for each in configuration.assignments]
        written += [
            (each.name.upper(), each.value)
            for file in files
            for each in file.statements
            if each.kind is Kind.ASSIGNMENT
        ]
        self._version = host.version
        self._members: dict[str, set[str]] = {}
        self.by_name: dict[str, list[str]] = {}
        for name, text in dict.fromkeys(written):
            self.by_name.setdefault(split_prefix(host, name)[1], []).append(text)

    def reached_from(self, texts: Iterable[str]) -> set[str]:
        """The names that the texts refer to, directly or through other macros."""
        reached: set[str] = set()
        waiting = list(texts)
        while waiting:
            new = mentions(waiting.pop()) - reached
            reached |= new
            waiting += [text for name in new for text in self.by_name.get(name, ())]
        return reached

    def lists(self, list_name: str, member: str) -> bool:
        """Whether any line puts the member on a list."""
        if list_name not in self._members:
            self._members[list_name] = set(re.split(r"[\s,]+", " ".join(self.by_name.get(list_name, ())).upper()))
        return member in self._members[list_name]

    @cached_property
    def users(self) -> dict[str, list[str]]:
        """For each macro, the other names whose texts refer to it."""
        users: dict[str, list[str]] = {}
        for name, texts in self.by_name.items():
            for macro in mentions("\n".join(texts)) - {name}:
                users.setdefault(macro, []).append(name)
        return users

    @cached_property
    def _scripts(self) -> list[str]:
        pairs = ((name, text) for name, texts in self.by_name.items() for text in texts)
        return [text for name, text in pairs if is_read_unexpanded(name, text, self._version)]

    @cached_property
    def used_by_scripts(self) -> set[str]:
        """The names that a transform, a route or a submit template refers to."""
        return self.reached_from(self._scripts)

    @cached_property
    def set_by_scripts(self) -> set[str]:
        return {name for text in self._scripts for name in own_macros(text)}


@lru_cache(maxsize=8)
def macro_texts(daemon: Daemon) -> MacroTexts:
    return MacroTexts(daemon)


def waits_for_a_job(line: Line) -> bool:
    """Whether it is a script, or a site's macro that takes part of its value from a script or from the job."""
    if is_read_unexpanded(line.name, line.value.raw, line.host.version):
        return True
    if line.host.catalog.knob(line.name) or (line.knob and line.knob.readers):
        return False
    texts = macro_texts(line.daemon)
    names = texts.reached_from([line.value.raw or ""])
    if any(name.startswith("MY.") for name in names):
        return True
    return line.name in texts.used_by_scripts and any(
        name in texts.set_by_scripts or line.daemon.value(name).state is State.UNDEFINED for name in names
    )
