"""Submit files, as kinds of job. Nothing that they name is read or run (submit_utils.cpp: SubmitHash; 25.0)."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from condor_lint.decoding import encoding_of
from condor_lint.findings import NotChecked, UsageError
from condor_lint.language.lists import list_items
from condor_lint.language.parsing.unrendered import template_language
from condor_lint.language.records import Assignment, Origin
from condor_lint.pool import JobKind
from condor_lint.sources.classify.content import Kind
from condor_lint.sources.classify.survey import Survey
from condor_lint.sources.contribution import Contribution
from condor_lint.sources.jobs.submit_macros import Macros
from condor_lint.sources.tree.disk import Entry
from condor_lint.wording import first_few

_SUFFIX = re.compile(r"\.(sub|submit|submit_file|jdl|job)$")
_SIGN = re.compile(rb"^[ \t]*(executable[ \t]*=|queue([ \t]+[^=\s]|[ \t\r]*$))", re.I | re.M)
_ASSIGNMENT = re.compile(r"(\+?[\w.]+)\s*(@?=)\s*(.*)")
_BRANCH = re.compile(r"(if|elif|else|endif)\b\s*(.*)", re.I)
_QUEUE = re.compile(r"queue\b\s*(.*)", re.I)
_LOOP = re.compile(r"(?:^|(?<=\s))(in|from|matching)(?=[\s(\[]|$)", re.I)
_UNREAD = re.compile(r"(@?include|use)\b[^:=]*:", re.I)
_MOST_ROWS = 1000
_MOST_KINDS = 200

_Statement = tuple[int, int, str]


def is_submit_file(survey: Survey, path: str) -> bool:
    if survey.tree.entry(path) is not Entry.FILE:
        return False
    if _SUFFIX.search(path) and _SIGN.search(survey.tree.read(path)):
        return True
    return survey.content(path).kind is Kind.SUBMIT_FILE


def read_submit_files(survey: Survey, paths: Sequence[str]) -> Contribution:
    if not paths:
        return Contribution()
    names = first_few(map(os.path.relpath, paths))
    found = Contribution(assumptions=(f"The jobs of {names} are checked as submitted from every submit host.",))
    for path in paths:
        data = survey.tree.read(path)
        if language := template_language(path, data):
            raise UsageError(f"{os.path.relpath(path)} is an unrendered {language} template; check its output")
        found += replace(parse_submit_file(path, data), side_files=((path, data),))
    return found


def parse_submit_file(path: str, data: bytes) -> Contribution:
    """One kind of job for each `queue` statement, or row of it, whose jobs differ in what the model reads."""
    reading = _SubmitReader(path)
    statements = _statements(data)
    for first, last, text in statements:
        reading.take(Origin(path, first, last), text, statements)
    if not reading.queued:  # condor_submit -queue and the bindings supply the statement
        reading.queue(Origin(path), "", [])
    return Contribution(jobs=tuple(reading.jobs.values()), not_checked=tuple(reading.gaps))


def _statements(data: bytes) -> Iterator[_Statement]:
    parts: list[str] = []
    first = number = 0
    for number, line in enumerate(map(str.strip, data.decode(encoding_of(data), "replace").split("\n")), 1):
        if line.startswith("#"):
            continue
        first = first if parts else number
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            yield first, number, "".join(parts)
            parts = []
    if parts:
        yield first, number, "".join(parts)


def _until(end: str, statements: Iterator[_Statement]) -> Iterator[str]:
    for _, _, text in statements:
        if text.startswith(end):
            return
        yield text


@dataclass
class _Branch:
    """None stands for a condition that cannot be decided."""

    active: bool | None
    taken: bool | None  # whether this or an earlier branch of the same `if` is


@dataclass
class _SubmitReader:
    path: str
    macros: Macros = field(default_factory=Macros)
    branches: list[_Branch] = field(default_factory=list)
    jobs: dict[JobKind, JobKind] = field(default_factory=dict)
    gaps: list[NotChecked] = field(default_factory=list)
    queued: bool = False

    def take(self, origin: Origin, text: str, rest: Iterator[_Statement]) -> None:
        states = {branch.active for branch in self.branches}
        if assignment := _ASSIGNMENT.fullmatch(text):
            spelling, operator, value = assignment.groups()
            value = " ".join(_until(f"@{value}", rest)) if operator == "@=" else value
            doubt = "it stands in a branch that cannot be decided" if None in states else ""
            if False not in states:
                self.macros.assign(spelling, value, origin, doubt)
        elif branch := _BRANCH.fullmatch(text):
            self._branch(branch[1].lower(), branch[2])
        elif queue := _QUEUE.fullmatch(text):
            opens = _LOOP.search(queue[1]) and queue[1].count("(") > queue[1].count(")")
            rows = list(_until(")", rest)) if opens else []
            if False not in states:
                self.queue(origin, queue[1], rows)
        elif _UNREAD.match(text) and False not in states:
            why = "nothing that a submit file includes is read or run, and it may set a lease"
            self.gaps.append(NotChecked(text, why, self.path, origin.line))

    def _branch(self, keyword: str, condition: str) -> None:
        if keyword == "if":
            self.branches.append(_Branch(False, False))
        if not self.branches:
            return
        if keyword == "endif":
            self.branches.pop()
            return
        branch = self.branches[-1]
        holds = True if keyword == "else" else self.macros.holds(condition)
        if branch.taken or holds is False:
            branch.active = False
        else:
            branch.active, branch.taken = holds if branch.taken is False else None, holds

    def queue(self, origin: Origin, arguments: str, rows: list[str]) -> None:
        self.queued = True
        if len(self.jobs) >= _MOST_KINDS:
            gap = NotChecked(os.path.relpath(self.path), f"only its first {_MOST_KINDS} kinds of job are checked")
            self.gaps += [] if gap in self.gaps else [gap]
            return
        if arguments == "0":
            return
        for variables in _variables(arguments, rows):
            job = self._job(origin, variables)
            self.jobs.setdefault(replace(job, origin=Origin()), job)

    def _job(self, origin: Origin, variables: dict[str, str | None]) -> JobKind:
        def command(*names: str) -> Assignment | None:
            """submit_param: the first of the names that is there counts, and an empty value is none."""
            line = self.macros.command(names, variables, origin)
            if line and not line.raw and line.name.startswith("MY."):  # SetForcedAttributes
                return replace(line, raw="undefined")
            return line if line and (line.raw or line.doubt) else None

        retirement = command("MY.MaxJobRetirementTime") or command("max_job_retirement_time", "MaxJobRetirementTime")
        nice = command("nice_user", "NiceUser")
        if not retirement and nice and (nice.doubt or nice.raw.lower() in ("true", "1")):
            retirement = replace(nice, raw="0")  # SetAccountingGroup
        transfer = command("should_transfer_files", "ShouldTransferFiles")
        return JobKind(
            origin,
            universe=command("universe", "JobUniverse"),
            lease=command("job_lease_duration", "JobLeaseDuration"),
            lease_attribute=command("MY.JobLeaseDuration"),
            retirement=retirement,
            # Resource.cpp: evalMaxVacateTime falls back on KillSigTimeout.
            vacate=command("MY.JobMaxVacateTime")
            or command("job_max_vacate_time", "JobMaxVacateTime")
            or command("MY.KillSigTimeout")
            or command("kill_sig_timeout", "KillSigTimeout"),
            file_transfer=not (transfer and not transfer.doubt and transfer.raw.lower() == "no"),
        )


def _variables(arguments: str, rows: list[str]) -> list[dict[str, str | None]]:
    """The loop variables of each row. A value is None where it comes from a file, a command or a slice."""
    loop = _LOOP.search(arguments)
    if not loop:
        return [{}]
    before = re.sub(r"\$\w*\([^)]*\)", "", arguments[: loop.start()])
    names = [name.upper() for name in re.findall(r"\b[A-Za-z_][\w.]*", before)] or ["ITEM"]
    kind, items = loop[1].lower(), arguments[loop.end() :].strip()
    inline = items.startswith("(") or (kind == "in" and not items.startswith("["))
    rows = [row for row in (items.removeprefix("(").removesuffix(")").strip(), *rows) if row]
    if kind == "in":
        rows = list_items(" ".join(rows))
    if kind == "matching" or not inline or len(rows) > _MOST_ROWS:
        return [dict.fromkeys(names)]
    split = (re.split(r"\s*,\s*|\s+", row, maxsplit=len(names) - 1) if names[1:] else [row] for row in rows)
    return [{**dict.fromkeys(names, ""), **dict(zip(names, values))} for values in split]
