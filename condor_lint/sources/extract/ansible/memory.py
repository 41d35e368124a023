"""Keeps what was rendered for one host, so that the next host renders only what depends on a variable that differs."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from condor_lint.sources.extract.jinja.expressions import Lookup
from condor_lint.sources.extract.jinja.values import TooMuchWork, Unknown

Result = TypeVar("Result")
Inputs = dict[str, tuple[Any, object]]  # what the lookup of each variable gave, in the order of use
_KEPT = 4  # results for one key, such as those of a loop's first items


class _Entry(NamedTuple):
    inputs: Inputs
    result: Any


class Memory:
    def __init__(self) -> None:
        self._entries: dict[Hashable, list[_Entry]] = {}
        self._too_costly: dict[Hashable, str] = {}
        self._depth = 0

    def recall(self, key: Hashable, lookup: Lookup, work: Callable[[Lookup], Result]) -> Result:
        """What `work` gives. It must depend on nothing but the key and the variables that it looks up.

        What passes the limit on work once is not tried again, or each host would cost the whole limit.
        """
        if key in self._too_costly:
            raise TooMuchWork(self._too_costly[key])
        self._depth += 1
        try:
            return self._result(key, lookup, work)
        except TooMuchWork as error:
            if self._depth == 1:  # a variable inside it may merely have come last
                self._too_costly[key] = str(error)
            raise
        finally:
            self._depth -= 1

    def _result(self, key: Hashable, lookup: Lookup, work: Callable[[Lookup], Result]) -> Result:
        entries = self._entries.setdefault(key, [])
        for entry in tuple(entries):
            if all(_is_same(lookup(name), old) for name, old in entry.inputs.items()):
                return entry.result  # type: ignore[no-any-return]
        inputs: Inputs = {}

        def noting(name: str) -> Any:
            inputs[name] = lookup(name)
            return inputs[name]

        result = work(noting)
        entries[_KEPT - 1 :] = [_Entry(inputs, result)]
        return result


def _is_same(new: tuple[Any, object], old: tuple[Any, object]) -> bool:
    """Equal values will not do, since a value also knows the line that it came from."""
    (first, places), (second, old_places) = new, old
    both_unknown = isinstance(first, Unknown) and isinstance(second, Unknown)
    return places == old_places and (first is second or (both_unknown and vars(first) == vars(second)))
