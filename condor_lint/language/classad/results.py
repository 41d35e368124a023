"""What an expression evaluates to."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import Enum
from typing import Final, Union

INTEGER_MIN, INTEGER_MAX = -(2**31), 2**31 - 1
LONG_MIN, LONG_MAX = -(2**63), 2**63 - 1


class Special(Enum):
    """Compare with `is`. Both are false, as they are to a daemon that asks whether a policy holds."""

    UNDEFINED = "undefined"
    ERROR = "error"

    def __bool__(self) -> bool:
        return False


UNDEFINED: Final = Special.UNDEFINED
ERROR: Final = Special.ERROR


@dataclass(frozen=True)
class Opaque:
    """A list, an ad or a time, known only by how HTCondor prints it."""

    text: str


Scalar = Union[bool, int, float, str, Special]
Result = Union[Scalar, Opaque]


def unparse(result: Result) -> str:
    """The text that $EVAL gives: a string without its quotes, anything else as ClassAdUnParser prints it."""
    if isinstance(result, Special):
        return str(result.value)
    if isinstance(result, Opaque):
        return result.text
    if isinstance(result, bool):
        return "true" if result else "false"
    if isinstance(result, float):
        if math.isnan(result):
            return 'real("NaN")'
        if math.isinf(result):
            return 'real("INF")' if result > 0 else 'real("-INF")'
        return f"{result:.15E}" if result else f"{result:.1f}"
    return str(result)


def decimal(digits: str) -> int:
    """int() of signed digits, saturating far beyond 64 bits: Python refuses to convert thousands of digits."""
    size = int(digits.lstrip("+-").lstrip("0")[:30] or "0")
    return -size if digits.startswith("-") else size


def clamp_to_long(number: int) -> int:
    """As strtoll treats overflow."""
    return max(LONG_MIN, min(LONG_MAX, number))
