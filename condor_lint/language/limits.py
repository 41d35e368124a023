"""How much condor-lint will read and expand. These limits are ours; HTCondor has none of them."""

from __future__ import annotations

from condor_lint.language.records import Assignment, Fault

FILE_BYTES = 4 * 1024 * 1024
FILES_PER_HOST = 5_000  # counting each time that a file or template is read
STATEMENTS_PER_HOST = 1_000_000
PROBLEMS_PER_FILE = 100
VALUE_CHARACTERS = 1024 * 1024
REFERENCE_DEPTH = 60
PATTERN_SIZE = 100_000  # the length of the exclusion pattern, times each of its {n} counts
PATTERN_SECONDS = 1.0  # to match it against the names in one folder

# Work is counted in characters copied or scanned, so that a refusal does not depend on the machine's speed.
WORK_PER_MACRO = 100
WORK_PER_VALUE = 10_000_000
WORK_PER_DAEMON = 60_000_000


class Failure(Exception):
    """An expansion that gives no value."""

    def __init__(self, fault: Fault, why: str, culprits: tuple[Assignment, ...] = ()) -> None:
        super().__init__(why)
        self.fault, self.why, self.culprits = fault, why, culprits


def too_long() -> Failure:
    return Failure(Fault.LIMIT, f"it expands to more than {VALUE_CHARACTERS:,} characters, condor-lint's limit")


def too_much_work() -> Failure:
    return Failure(Fault.LIMIT, "expanding it takes more steps than condor-lint's limit")


class Budget:
    """The work that is left for one reading, or for the look-ups of one daemon."""

    def __init__(self) -> None:
        self._left = WORK_PER_DAEMON

    def spend(self, work: int) -> None:
        self._left -= work
        if self._left < 0:
            raise too_much_work()
