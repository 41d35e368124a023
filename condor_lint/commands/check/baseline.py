"""A baseline: the findings that a repository already has, so that only new ones fail a run."""

from __future__ import annotations

import json
import os.path
from collections.abc import Iterable
from dataclasses import dataclass, replace

from condor_lint.commands.check.fingerprints import fingerprint
from condor_lint.findings import Finding, Outcome, Severity, UsageError
from condor_lint.writing import write_files

FORMAT = 1
_LARGEST_BYTES = 256 * 2**20


@dataclass(frozen=True)
class Accepted:
    """The findings of one rule on one line. Only the fingerprint and the severity are matched."""

    file: str
    rule: str
    knob: str
    fingerprint: str
    severity: Severity


def _by_line(findings: Iterable[Finding], root: str) -> dict[str, list[list[Finding]]]:
    """For each fingerprint, the findings on each line that has it, the worst first. A host more adds no line."""
    marks: dict[str, dict[int | None, list[Finding]]] = {}
    for finding in sorted(findings, key=lambda finding: (-finding.severity.rank, finding.line or 0)):
        marks.setdefault(fingerprint(finding, root), {}).setdefault(finding.line, []).append(finding)
    return {mark: list(lines.values()) for mark, lines in marks.items()}


def subtract(outcome: Outcome, baseline: Iterable[Accepted], root: str) -> tuple[Outcome, list[Accepted]]:
    """The outcome less what was accepted, and the entries that match nothing. A worse severity is new."""
    unused: dict[str, list[Accepted]] = {}
    for entry in sorted(baseline, key=lambda entry: entry.severity.rank):
        unused.setdefault(entry.fingerprint, []).append(entry)
    known: set[int] = set()
    for mark, lines in _by_line(outcome.findings, root).items():
        for findings in lines:
            if unused.get(mark) and unused[mark][-1].severity.rank >= findings[0].severity.rank:
                unused[mark].pop()
                known.update(map(id, findings))
    new = tuple(finding for finding in outcome.findings if id(finding) not in known)
    left = [entry for entries in unused.values() for entry in entries]
    return replace(outcome, findings=new, silenced=outcome.silenced + len(known)), left


def existing(path: str) -> list[Accepted]:
    """What writing would replace. A file that is no baseline is refused, so that it is not overwritten."""
    exists = os.path.lexists(path) and not (os.path.isfile(path) and os.path.getsize(path) == 0)
    return read(path) if exists else []


def write(path: str, outcome: Outcome, root: str, kept: Iterable[Accepted] = ()) -> list[Accepted]:
    entries = list(kept)
    for mark, lines in _by_line(outcome.findings, root).items():
        for worst, *_ in lines:
            file = os.path.relpath(worst.file, root) if worst.file else ""
            entries.append(Accepted(file, worst.rule, (*worst.knobs, "")[0], mark, worst.severity))
    # One entry a line, in a fixed order, so that a change to the file reads well in a review.
    rows = sorted(json.dumps({**vars(entry), "severity": entry.severity.value}) for entry in entries)
    listing = ",".join(f"\n  {row}" for row in rows)
    write_files({path: f'{{"format": {FORMAT}, "findings": [{listing}\n]}}\n'.encode()})
    return entries


def read(path: str) -> list[Accepted]:
    name = os.path.relpath(path)
    if not os.path.lexists(path):
        raise UsageError(f"the baseline {name} does not exist; `condor-lint check --write-baseline {name}` writes it")
    if not os.path.isfile(path) or os.path.getsize(path) > _LARGEST_BYTES:
        raise UsageError(f"{name} is not a baseline: it is no regular file of at most {_LARGEST_BYTES // 2**20} MiB")
    try:
        with open(path, "rb") as stream:
            document = json.load(stream)
        if document["format"] != FORMAT:
            raise UsageError(f"{name} has format {document['format']!r}; this condor-lint reads format {FORMAT}")
        return [_entry(**row) for row in document["findings"]]
    except OSError as error:
        raise UsageError(f"cannot read the baseline {name}: {error.strerror}") from None
    except KeyError as error:
        raise UsageError(f"{name} is not a baseline: it lacks the key {error}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{name} is not a baseline: {error}") from None
    except TypeError:
        raise UsageError(f"{name} is not a baseline: it has another structure") from None


def _entry(**row: object) -> Accepted:
    file, rule, knob, mark = (str(row[key]) for key in ("file", "rule", "knob", "fingerprint"))
    return Accepted(file, rule, knob, mark, Severity(row["severity"]))
