"""Carrying out the statements of files and templates. Mirrors Parse_macros and read_meta_config."""

from __future__ import annotations

import os.path
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial

from condor_lint.catalog import catalog_for
from condor_lint.language import limits
from condor_lint.language.document import Document
from condor_lint.language.evaluation import conditions
from condor_lint.language.evaluation.functions import Undecided
from condor_lint.language.evaluation.macros import NAME, SPACE, sketch_of
from condor_lint.language.limits import Failure
from condor_lint.language.loading import templates
from condor_lint.language.loading.branches import Answer, Branches
from condor_lint.language.loading.script import (
    Instruction,
    Script,
    assignment_of,
    file_script,
    instructions,
    template_script,
    text_script,
)
from condor_lint.language.loading.state import LoadState
from condor_lint.language.parsing.statements import CONDITIONAL, Kind, Statement, why_illegal
from condor_lint.language.parsing.syntax import Nesting, parse_document, problem_at
from condor_lint.language.recipe import Absent, Files, NotInTree, OutOfReach, Recipe
from condor_lint.language.records import BUILT_IN, UNKNOWN_PART, Fault, Gap, LoadFailure, LoadProblem, Origin, Use
from condor_lint.wording import quoted

_MAX_NESTING = 20  # CONFIG_MAX_NESTING_DEPTH
_MORE_DAEMONS = f"$(DAEMON_LIST) {UNKNOWN_PART}"
_READ_AT_ONCE = 20_000  # statements; with more, it pays to learn first whether the host is within the limit
_ASSIGNING = re.compile(rb"^[ \t]*[\w.]+[ \t]*=", re.M)


class Exhausted(Exception):
    """So much has been read that the rest is left out."""


def place(origin: Origin) -> str:
    return f"{os.path.basename(origin.file or '') or origin.label}:{origin.line}"


class Interpreter:
    def __init__(self, recipe: Recipe, reading: LoadState, *, skim: bool = False) -> None:
        """With `skim`, the bulk of a very long configuration is only counted, and its files are listed in `skimmed`."""
        self.recipe, self.reading = recipe, reading
        self._skim = skim
        self.skimmed: list[str] = []
        self._dialect = reading.table.dialect
        self._sources = self._statements = 0
        self._open: list[str] = []
        self._settled: set[str] = set()  # the names that a branch of `recipe.taken` has assigned
        self._endless: set[str] = set()  # files that were found to include themselves without end

    @property
    def files(self) -> Files:
        if self.recipe.files is None:
            raise OutOfReach("there is no tree to read it from")
        return self.recipe.files

    def gap(self, what: str, why: str, origin: Origin | None) -> None:
        self.reading.gaps.append(Gap(what, why, origin))

    def refuse(self, kind: LoadFailure, message: str, origin: Origin, subject: str = "", doubt: str = "") -> None:
        """Record a problem; or only a gap, if `doubt` gives a reason why HTCondor may never reach the statement."""
        if doubt:
            self.gap(subject or place(origin), f"if it is read, {message}; but {doubt}", origin)
        else:
            self.reading.problems.append(LoadProblem(kind, message, origin, subject))

    def expand(self, text: str, origin: Origin, doubt: str = "") -> str | None:
        """The text of a name or a path. None, after recording why, if it cannot be had."""
        if "$" not in text:
            return text
        expander = self.reading.expander()
        try:
            expansion = expander.text(text)
        except Failure as failure:
            if failure.fault is not Fault.LIMIT and not doubt:
                self.refuse(LoadFailure.SYNTAX, f"{quoted(text)} cannot be expanded: {failure.why}", origin)
            self.gap(text, failure.why, origin)
            return None
        if expansion.unknown:
            self.gap(sketch_of(expansion.text), expansion.why, origin)
            return None
        return expander.finish(expansion)

    def read_source(self, written: str, origin: Origin, required: bool, depth: int, doubt: str = "") -> None:
        """Read a file or command as a configuration names it."""
        if "|" in written:
            self._read_command(written, origin, depth, doubt)
            return
        try:
            if not written:
                raise Absent
            self.read_file(self.files.locate(written), depth, doubt)
        except NotInTree:
            if required:
                self.gap(written, "nothing in the repository puts it on the host", origin)
        except Absent:
            if required:
                self.refuse(LoadFailure.INCLUDE, f"the file {quoted(written)} does not exist", origin, written, doubt)
        except OutOfReach as error:
            self.gap(written, str(error), origin)

    def read_file(self, path: str, depth: int, doubt: str = "") -> None:
        """Raises Absent or OutOfReach."""
        if path in self._endless:
            return
        if self.recipe.is_carried(path):
            self.reading.opened.add(path)
        for name in self.recipe.names_at(path):
            self.read_document(name, path, depth, doubt)

    def read_document(self, name: str, path: str, depth: int, doubt: str = "") -> None:
        """`name` is its file in the tree, and `path` is where the host finds it."""
        document = self.recipe.document(name)
        if len(document.text) > limits.FILE_BYTES:
            raise OutOfReach(f"it is larger than {limits.FILE_BYTES // 2**20} MiB, condor-lint's limit")
        if self._skim and self._statements + document.text.count(b"\n") > _READ_AT_ONCE:
            self.skimmed.append(name)
            self._count(_assignments_in(document.text))
            return
        self.reading.files.append(name)
        parsed = parse_document(document, self._dialect)
        script = file_script(parsed)
        if parsed.template_language and not self.recipe.rendered:
            why = f"an unrendered {parsed.template_language} template"
            self.gap(name, f"it is {why}", Origin(name))
            doubt = f"{os.path.basename(name)} is {why}"
            script = script._replace(instructions=tuple(_without_markup(script.instructions)))
        self._open.append(path)
        self.run(script, depth, doubt)
        self._open.pop()

    def _read_command(self, written: str, origin: Origin, depth: int, doubt: str) -> None:
        command = written.rstrip("| ")
        output = dict(self.recipe.facts.commands).get(command)
        if not written.endswith("|"):
            message = f"{quoted(written)} holds a |, which must come last to mark a command"
            self.refuse(LoadFailure.INCLUDE, message, origin, written, doubt)
        elif output is None:
            self.gap(command, "it is a command, and condor-lint runs none", origin)
        else:
            self.run(text_script(output, origin, self._dialect), depth, doubt)

    def _count(self, statements: int) -> None:
        self._sources += 1
        self._statements += statements
        if self._sources > limits.FILES_PER_HOST:
            raise Exhausted(f"more than {limits.FILES_PER_HOST:,} files and templates are read")
        if self._statements > limits.STATEMENTS_PER_HOST:
            raise Exhausted(f"more than {limits.STATEMENTS_PER_HOST:,} statements are read")

    def run(self, script: Script, depth: int, doubt: str = "") -> None:
        self._count(len(script.instructions))
        reading = self.reading
        reading.mentioned.append(script.mentioned)
        branches, nesting = Branches(doubt), Nesting()
        flaws: list[LoadProblem] = []
        for statement, origin, ready in _reached(script, branches):
            if ready and ready.assignment and not branches.doubt and origin.label != BUILT_IN.label:
                reading.store(ready.assignment.name, ready)
                continue
            flaw = statement.flaw
            if statement.kind in CONDITIONAL:
                seen = branches.active if statement.kind is Kind.IF else branches.outer_active
                flaw = nesting.follow(statement) or (flaw if seen and not _has_hole(statement, origin) else None)
                branches.follow(statement.kind, partial(self._answer, statement, origin, branches))
            elif origin.excerpt:
                flaw = None if _has_hole(statement, origin) else flaw
                self._carry_out_extracted(statement, origin, depth, branches.doubt or statement.doubt)
            else:
                self._carry_out(statement, origin, depth, branches.doubt or statement.doubt)
            if flaw:
                flaws.append(problem_at(origin, flaw))
        for statement, flaw in nesting.unclosed():
            flaws.append(problem_at(instructions([statement], script.source)[0].origin, flaw))
        source = script.source
        if flaws and isinstance(source, Document) and not parse_document(source, self._dialect).shows_its_conditionals:
            flaws = [each for each in flaws if each.kind is not LoadFailure.CONDITION]
        reading.problems += flaws[: limits.PROBLEMS_PER_FILE]

    def _carry_out_extracted(self, statement: Statement, origin: Origin, depth: int, doubt: str) -> None:
        assert origin.excerpt
        arms, taken, name = origin.excerpt.arms, self.recipe.taken, statement.name.upper()
        if arms and taken.issuperset(arms):
            self._settled.add(name)
        elif arms and (name in self._settled or any(arm.is_excluded_by(taken) for arm in arms)):
            return
        else:
            doubt = doubt or origin.excerpt.doubt
        # A hole in a value is stored, and one among the templates of a `use` hides that template alone.
        readable = statement.kind in (Kind.ASSIGNMENT, Kind.USE) and UNKNOWN_PART not in statement.name
        if readable or not _has_hole(statement, origin):
            self._carry_out(statement, origin, depth, doubt)
        else:
            self.gap(f"the statement at {place(origin)}", origin.hole, origin)
            if statement.spoils:
                self.reading.spoil(statement.spoils, origin.hole)

    def _answer(self, statement: Statement, origin: Origin, branches: Branches) -> Answer:
        condition = quoted(f"{statement.kind.value} {statement.value}".rstrip(SPACE))
        try:
            if _has_hole(statement, origin):
                raise Undecided(origin.hole)
            if origin.excerpt and origin.excerpt.doubt and not origin.use_template:
                raise Undecided(origin.excerpt.doubt)
            return conditions.decide(statement.value, self.reading.expander())
        except Undecided as undecided:
            why = str(undecided)
        except (conditions.BadCondition, Failure) as error:
            why = str(error)
            if not (isinstance(error, Failure) and error.fault is Fault.LIMIT):
                doubt = branches.doubt if "$" in statement.value else ""
                self.refuse(LoadFailure.CONDITION, f"{condition} is not a valid condition: {why}", origin, "", doubt)
        return f"{condition} at {place(origin)} cannot be decided ({why[:300]})"

    def _carry_out(self, statement: Statement, origin: Origin, depth: int, doubt: str) -> None:
        if statement.kind is Kind.ASSIGNMENT:
            self._assign(statement, origin, doubt)
        elif statement.kind is Kind.USE:
            self._use(statement, origin, depth, doubt)
        elif statement.kind is Kind.INCLUDE:
            self._include(statement, origin, depth, doubt)
        elif statement.kind is Kind.ERROR:
            message = f"an `error` statement stops the load: {self._message(statement.value)}"
            self.refuse(LoadFailure.ERROR_STATEMENT, message, origin, doubt=doubt)
        elif statement.spoils:
            self.reading.spoil(statement.spoils, f"the line that sets it, at {place(origin)}, has a syntax error")

    def _message(self, text: str) -> str:
        try:
            return sketch_of(self.reading.expander().text(text).text)[:300]
        except Failure:
            return text[:300]

    def _assign(self, statement: Statement, origin: Origin, doubt: str) -> None:
        # Parse_config_string, which reads templates, expands no macro in a name.
        name = statement.name if origin.use_template else self.expand(statement.name, origin, doubt)
        if name is None:
            return
        if NAME.fullmatch(name):
            self.reading.assign(assignment_of(statement, name, origin), doubt, origin.label == BUILT_IN.label)
        else:
            self.refuse(LoadFailure.SYNTAX, why_illegal(name, statement.operator), origin, name, doubt)

    def _include(self, statement: Statement, origin: Origin, depth: int, doubt: str) -> None:
        options = statement.name.split()
        target = self.expand(statement.value, origin, doubt)
        if target is None:
            return
        if "command" in options[:2] or "output" in options[:2]:
            target = target if "|" in target else f"{target} |"
        if depth + 1 < _MAX_NESTING:
            self.read_source(target, origin, not statement.name.startswith("ifexist"), depth + 1, doubt)
            return
        self._endless.update(path for path in self._open if self._open.count(path) > 1)
        message = f"includes are nested {_MAX_NESTING} deep, as when a file includes itself"
        self.refuse(LoadFailure.INCLUDE, message, origin, target, doubt)

    def _use(self, statement: Statement, origin: Origin, depth: int, doubt: str) -> None:
        category = self.expand(statement.name, origin, doubt)
        if category is not None:
            for name, arguments in templates.requested(statement.value):
                if origin.hole and UNKNOWN_PART in name:
                    self.gap(f"use {category}:{name}", origin.hole, origin)
                    if category.upper() == "ROLE":
                        self._assign(
                            statement._replace(name="DAEMON_LIST", value=_MORE_DAEMONS, operator="="),
                            replace(origin, use_template="ROLE"),
                            doubt,
                        )
                    continue
                applied = self.use(category, name, arguments, origin, depth, doubt)
                if not applied and name.startswith("#"):
                    break

    def use(self, category: str, name: str, arguments: str, origin: Origin, depth: int, doubt: str) -> bool:
        """Apply one template. False if it failed."""
        version = self.recipe.version
        known = catalog_for(version).templates.get(category.upper())
        template = known.get(name.upper()) if known else None
        subject = f"{category}:{name}"
        if template is None and not name.startswith("#") and catalog_for(version).may_have_template(category, name):
            why = f"the templates of HTCondor {version} are not all known; `condor-lint learn` can read them"
            self.gap(f"use {subject}", why, origin)
            return False
        if template is None or depth >= _MAX_NESTING:
            if template:
                message = f"templates and includes are nested {_MAX_NESTING} deep"
            elif known is None:
                message = f"HTCondor {version} has no category of templates named {quoted(category)}"
            elif name.startswith("#"):
                message = "a comment may not follow `use`: it is taken for the name of a template"
            else:
                message = f"HTCondor {version} has no template {quoted(subject)}"
            self.refuse(LoadFailure.TEMPLATE, message, origin, subject, doubt)
            if not doubt and not name.startswith("#"):
                self.gap(f"use {subject}", "the template was not applied, so what it sets is unknown", origin)
            return False
        title = f"{template.category}:{template.name}"
        try:
            script = template_script(template.body, arguments, title, origin, self._dialect)
        except Failure as failure:
            self.gap(f"use {subject}", failure.why, origin)
            return False
        if origin.label != BUILT_IN.label:
            self.reading.uses.append(Use(template.category, template.name, arguments, origin, doubt))
        self.run(script, depth + 1, doubt)
        return True


@lru_cache(maxsize=256)
def _assignments_in(text: bytes) -> int:
    return len(_ASSIGNING.findall(text))


def _has_hole(statement: Statement, origin: Origin) -> bool:
    """A template that `use` applies has the origin of that line, and only some of its statements have the hole."""
    return bool(origin.hole) and (not origin.use_template or UNKNOWN_PART in statement.name + statement.value)


def _reached(script: Script, branches: Branches) -> Iterator[Instruction]:
    """The conditionals, and whatever else stands in a branch that is being read."""
    for instruction in script.instructions:
        if branches.active or instruction.statement.kind in CONDITIONAL:
            yield instruction
        elif hidden := instruction.statement.hidden:
            yield from _reached(script._replace(instructions=instructions(hidden, script.source)), branches)


def _without_markup(all_instructions: Iterable[Instruction]) -> Iterator[Instruction]:
    """What an unrendered template visibly assigns and uses."""
    for statement, origin, _ in all_instructions:
        assigns = statement.kind is Kind.ASSIGNMENT and NAME.fullmatch(statement.name)
        uses = statement.kind is Kind.USE and not set(statement.name + statement.value) & set("{<")
        if assigns or uses:
            yield Instruction(statement._replace(flaw=None), origin, None)
