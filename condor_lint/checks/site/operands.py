"""What a name in a site rule stands for, and the value that it takes on one host of each role."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Final

from condor_lint.findings import Location
from condor_lint.pool import Host, Role

NO_LIMIT: Final = 10**12
"""Above any 32-bit setting, and a whole number, so that comparisons and arithmetic both stay defined."""

Hosts = Mapping[Role, Host]


@dataclass(frozen=True)
class OperandValue:
    value: bool | int | float | str | None  # None is undefined
    places: tuple[Location, ...] = ()
    remark: str = ""  # completes "NAME is ...", where the value may leave a condition without an answer

    @property
    def shown(self) -> str:
        if isinstance(self.value, bool):
            return str(self.value).lower()
        return "undefined" if self.value is None else "unlimited" if self.value == NO_LIMIT else str(self.value)


@dataclass(frozen=True)
class Operand:
    name: str  # in its usual spelling
    roles: tuple[Role, ...]
    read: Callable[[Hosts], OperandValue]  # raises Unknown
    modelled: bool = False  # a result of the model, for which an absent role is taken at its defaults
    is_version: bool = False


class BadRule(Exception):
    """What is wrong with a condition or a message. The loader adds the file and the key."""
