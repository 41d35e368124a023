"""What reading a configuration yields: assignments, values and problems, each with its origin."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

from condor_lint.language.document import Document, Excerpt, Slice


@dataclass(frozen=True)
class Origin:
    """Where a statement stands. `file` is absolute; without one, `label` names the source ("--set", "environment")."""

    file: str | None = None
    line: int | None = None
    last_line: int | None = None
    use_template: str | None = None  # "ROLE:Execute" when the `use` on this line made the statement
    label: str = ""
    excerpt: Excerpt | None = field(default=None, compare=False)  # the statement's text, if it was extracted
    # What the excerpt is made of. Hosts whose renderings of a template differ only elsewhere share the statement.
    slices: tuple[Slice, ...] = ()

    @classmethod
    def of(cls, document: Document, first: int, last: int) -> Origin:
        """The place in the file of some lines of a document."""
        if not document.slices:
            return cls(document.file, first, last)
        excerpt = document.lines(first, last)
        line, _, last_line, _ = excerpt.span(0, len(excerpt.text))
        return cls(document.file, line, last_line, excerpt=excerpt, slices=tuple(excerpt.slices))

    @property
    def hole(self) -> str:
        """Why part of the statement's text is unknown, if it is."""
        return next((each.hole for each in self.slices if each.hole), "")


BUILT_IN = Origin(label="built-in default")


@dataclass(frozen=True)
class Assignment:
    """One `NAME = value` that was read."""

    name: str  # upper case, with its prefix
    spelling: str
    written: str  # the value as it stands in the file, continuations joined
    raw: str  # the same after references to its own name were resolved
    origin: Origin
    operator: str = "="  # "=", ":", "@=", or "+=", "+,=" and the like where the version has them
    dropped: str = ""  # text between the name and the operator, which HTCondor ignores
    extends: bool = False  # it refers to its own earlier value
    doubt: str = ""  # why it may not have been read: it stands in a branch that cannot be decided


@dataclass(frozen=True)
class Use:
    """One template that was applied. If another template used it, `origin.use_template` names the outermost."""

    category: str  # spelt as HTCondor spells it
    name: str
    arguments: str  # the text between the parentheses
    origin: Origin
    doubt: str = ""


class State(Enum):
    SET = "set"
    DEFAULT = "default"
    UNDEFINED = "undefined"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Reference:
    """One `$(NAME)`, or knob argument of a `$FUNCTION()`, that was met while a value was expanded."""

    name: str  # upper case
    state: State
    target: Assignment | None  # what it resolved to, even if that is empty; None if built in or absent
    within: Assignment | None  # the assignment whose text holds it; None inside a built-in default
    has_fallback: bool = False  # written as `$(NAME:fallback)`
    span: tuple[int, int] | None = None  # where its result lies in `Value.sketch`, if that is known


class Fault(Enum):
    """Why HTCondor cannot look a value up."""

    CYCLE = "cycle"  # it hangs or crashes
    FUNCTION = "function"  # a `$FUNCTION()` aborts the process
    LIMIT = "limit"  # ours, not HTCondor's: the expansion is too large or too deep


@dataclass(frozen=True)
class Value:
    """A knob as one daemon sees it. As in HTCondor, a value that expands to nothing is undefined."""

    name: str  # upper case, as asked for
    state: State
    text: str | None  # expanded; None when undefined or unknown
    raw: str | None
    assignment: Assignment | None = None  # the winner; None for a built-in value
    overridden: tuple[Assignment, ...] = ()  # earlier and less specific assignments, oldest first
    references: tuple[Reference, ...] = ()  # direct and indirect
    sketch: str = ""  # `text`, or the text with each unknown part replaced by UNKNOWN_PART
    why: str = ""  # the reason that it is unknown
    fault: Fault | None = None
    culprits: tuple[Assignment, ...] = ()  # the assignments in the cycle, or the one with the failing function

    @property
    def origin(self) -> Origin:
        return self.assignment.origin if self.assignment else BUILT_IN


# A valid ClassAd attribute name, so that an expression with an unknown part can still be parsed.
UNKNOWN_PART = "_unknown_"


class LoadFailure(Enum):
    SYNTAX = "syntax"
    ENCODING = "encoding"  # byte-order mark, UTF-16, no-break space and the like
    MERGE_MARKER = "merge-marker"
    CONDITION = "condition"  # a bad or unbalanced if, elif, else or endif
    TEMPLATE = "template"  # `use` of something that this version lacks
    INCLUDE = "include"  # a required file is missing, or includes nest too deep
    ERROR_STATEMENT = "error-statement"


@dataclass(frozen=True)
class LoadProblem:
    """A statement at which HTCondor stops loading."""

    kind: LoadFailure
    message: str  # names the cause
    origin: Origin
    subject: str = ""  # the template ("ROLE:Exeucte"), path or knob concerned
    fatal: bool = True  # false only for a file that HTCondor silently reads as empty, or as one line


@dataclass(frozen=True)
class Gap:
    """Something that HTCondor would read and condor-lint did not: a command, a file out of reach, a template."""

    what: str
    why: str
    origin: Origin | None = None
