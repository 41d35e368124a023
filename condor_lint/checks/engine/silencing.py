"""Applies what the site has said about rules: its severities, its ignored paths and its suppression comments."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from datetime import date

from condor_lint.checks.context import Run
from condor_lint.checks.engine.gathering import Tally, worst_first
from condor_lint.checks.engine.suppressions import (
    FORM,
    MARK,
    Malformed,
    Suppression,
    read_carrier_suppressions,
    read_suppressions,
)
from condor_lint.checks.lines import parsed
from condor_lint.checks.problems import Problem
from condor_lint.checks.rule_book import RuleBook, require_known
from condor_lint.findings import Finding, Location, Outcome, UsageError
from condor_lint.language.parsing.syntax import Kind, ParsedFile, parse
from condor_lint.pool import Host, Pool, Role, RulePolicy

BAD, EXPIRED, UNUSED = RULE_IDS = ("bad-suppression", "expired-suppression", "unused-suppression")


def silence(outcome: Outcome, run: Run, book: RuleBook, decided: Collection[str], audit: Collection[str]) -> Outcome:
    """`decided` holds the rules that ran to a conclusion; `audit`, those of RULE_IDS that are wanted."""
    _require_known_rules(run.pool.policy, book)
    comments = _Comments(run, book)
    shown: list[Finding] = []
    suppressed: list[Finding] = []
    for finding in outcome.findings:
        (suppressed if comments.cover(finding) else shown).append(finding)
    tally = Tally(book, ())
    for rule_id, problem, hosts in comments.problems(decided):
        if rule_id in audit:
            tally.add(rule_id, problem, hosts)
    shown += tally.outcome().findings
    judged = [_judged(finding, run.pool.policy) for finding in shown]
    suppressed += (finding for finding, kept in zip(shown, judged) if kept is None)
    return replace(
        outcome,
        findings=tuple(sorted(filter(None, judged), key=worst_first)),
        silenced=outcome.silenced + len(suppressed),
        suppressed=(*outcome.suppressed, *suppressed),
    )


def _require_known_rules(policy: RulePolicy, book: RuleBook) -> None:
    named = [("severity", rule_id) for rule_id, _ in policy.severities]
    named += [("ignore", rule_id) for ignored in policy.ignores for rule_id in ignored.rule_ids if rule_id != "*"]
    for key, rule_id in named:
        try:
            require_known(rule_id, book.ids)
        except UsageError as error:
            raise UsageError(f"condor-lint.toml: {key}: {error}") from None


def _judged(finding: Finding, policy: RulePolicy) -> Finding | None:
    for ignored in policy.ignores:
        if finding.file and not ignored.rule_ids.isdisjoint((finding.rule, "*")) and ignored.covers(finding.file):
            return None
    severity = dict(policy.severities).get(finding.rule, finding.severity)
    return replace(finding, severity=severity) if severity else None


class _Comments:
    def __init__(self, run: Run, book: RuleBook) -> None:
        self._readers: dict[str, list[Host]] = {}
        self._lines: dict[str, list[bytes]] = {}
        self._today = date.today()
        self._malformed: list[Malformed] = []
        self._by_file: dict[str | None, list[Suppression]] = {}
        self._used: set[Suppression] = set()
        for path, hosts in run.file_readers.items():
            if (file := parsed(hosts[0], path)) and MARK in file.document.text:
                self._take(file, hosts, book)
        for path, data in run.pool.side_files:
            if MARK in data and path not in run.file_readers:
                # Comments and continuations are as in a configuration.
                self._take(parse(path, data), _side_readers(run.pool, path), book)
        for path, data in run.pool.layout.commented:
            self._take_from_carrier(path, data, run, book)

    def _take_from_carrier(self, path: str, data: bytes, run: Run, book: RuleBook) -> None:
        """A comment that is part of the extracted text has been taken already."""
        readers = [(name, hosts) for name, hosts in run.file_readers.items() if name == path]
        files = filter(None, (parsed(hosts[0], name) for name, hosts in readers))
        statements = [file.origin(each) for file in files for each in file.statements if each.kind is not Kind.COMMENT]
        taken = {each.origin for each in self._malformed} | {each.origin for each in self._by_file.get(path, ())}
        comments = (
            each for each in read_carrier_suppressions(path, data, statements, book.ids) if each.origin not in taken
        )
        self._note(path, data, comments, [host for _, hosts in readers for host in hosts] or list(run.pool.hosts))

    def _take(self, file: ParsedFile, hosts: list[Host], book: RuleBook) -> None:
        self._note(file.path, file.document.source, read_suppressions(file, book.ids), hosts)

    def _note(self, path: str, data: bytes, comments: Iterable[Suppression | Malformed], hosts: list[Host]) -> None:
        self._readers.setdefault(path, []).extend(hosts)
        self._lines[path] = data.split(b"\n")
        for comment in comments:
            if isinstance(comment, Malformed):
                self._malformed.append(comment)
            elif comment.rule_id in RULE_IDS:
                self._malformed.append(Malformed(comment.origin, f"no comment can silence {comment.rule_id}"))
            else:
                self._by_file.setdefault(path, []).append(comment)

    def cover(self, finding: Finding) -> bool:
        """A comment above any line involved will do; one for a file covers the findings that start there."""
        covering = {
            comment
            for place in finding.locations
            for comment in self._by_file.get(place.file, ())
            if comment.rule_id == finding.rule
            and not self._expired(comment)
            and (place.file == finding.file if comment.lines is None else place.line in comment.lines)
        }
        self._used |= covering
        return bool(covering)

    def _expired(self, comment: Suppression) -> bool:
        return comment.until is not None and comment.until < self._today

    def problems(self, decided: Collection[str]) -> Iterator[tuple[str, Problem, list[Host]]]:
        for malformed in self._malformed:
            yield self._problem(BAD, malformed, f"this comment silences nothing: {malformed.why}", FORM)
        for comment in (comment for comments in self._by_file.values() for comment in comments):
            if self._expired(comment):
                message = f"the suppression of {comment.rule_id} ran out on {comment.until}"
                yield self._problem(EXPIRED, comment, message, "mend the finding and delete it, or move the date")
            elif comment not in self._used and comment.rule_id in decided:
                yield self._problem(UNUSED, comment, f"{comment.rule_id} finds nothing here to silence", "delete it")

    def _problem(
        self, rule_id: str, comment: Suppression | Malformed, message: str, remedy: str
    ) -> tuple[str, Problem, list[Host]]:
        path, line = comment.origin.file or "", comment.origin.line or 1
        text = self._lines[path][line - 1].decode(errors="surrogateescape").strip()
        return rule_id, Problem(message, Location(path, line, statement=text), remedy=remedy), self._readers[path]


def _side_readers(pool: Pool, path: str) -> list[Host]:
    """The hosts that have this unit or sysctl file. If none has, it is a submit file."""
    owners = [
        host for host in pool.hosts if any(line.origin.file == path for line in (*host.service, *host.sysctl_lines))
    ]
    return owners or [host for host in pool.hosts if Role.SUBMIT in host.roles]
