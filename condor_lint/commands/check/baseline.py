"""A baseline: the findings that a repository already has, so that only new ones fail a run."""

from __future__ import annotations

import json
import os.path
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from condor_lint.commands.check.fingerprints import fingerprint
from condor_lint.commands.check.gravity import Gravity
from condor_lint.findings import Finding, Outcome, Severity, UsageError
from condor_lint.pool import Pool
from condor_lint.writing import write_files

FORMAT = 1
_LARGEST_BYTES = 256 * 2**20


@dataclass(frozen=True)
class Accepted:
    """The findings of one rule on one line. The fingerprint recognises them, and the rest says how bad they were."""

    file: str
    rule: str
    knob: str
    fingerprint: str
    severity: Severity
    seconds: tuple[tuple[str, int], ...] = ()  # the survivable and undisturbed times that they were about
    hosts: frozenset[str] = frozenset()  # on which they were an error or a warning
    checked: frozenset[str] = frozenset()  # all the hosts that the pool had

    def covers(self, findings: Sequence[Finding], gravity: Gravity) -> bool:
        """Whether these are no worse. A host that the pool did not have was never sound, so it may share them."""
        if findings[0].severity.rank > self.severity.rank:
            return False
        if self.hosts and (gravity.reach(findings) - self.hosts) & self.checked:
            return False
        now = gravity.times(findings, limiting=False) if self.seconds else {}
        return all(now.get(name, seconds) >= seconds for name, seconds in self.seconds)


def _by_line(findings: Iterable[Finding], root: str) -> dict[str, list[list[Finding]]]:
    """For each fingerprint, the findings on each line that has it, the worst first. A host more adds no line."""
    marks: dict[str, dict[int | None, list[Finding]]] = {}
    for finding in sorted(findings, key=lambda finding: (-finding.severity.rank, finding.line or 0)):
        marks.setdefault(fingerprint(finding, root), {}).setdefault(finding.line, []).append(finding)
    return {mark: list(lines.values()) for mark, lines in marks.items()}


def subtract(outcome: Outcome, baseline: Iterable[Accepted], pool: Pool) -> tuple[Outcome, list[Accepted]]:
    """The outcome less what was accepted, and the entries that match nothing. What got worse is new."""
    unused: dict[str, list[Accepted]] = {}
    for entry in sorted(baseline, key=lambda entry: entry.severity.rank):
        unused.setdefault(entry.fingerprint, []).append(entry)
    known: set[int] = set()
    gravity = Gravity(pool)
    for mark, lines in _by_line(outcome.findings, pool.policy.root).items():
        for findings in lines:
            if match := next((each for each in reversed(unused.get(mark, ())) if each.covers(findings, gravity)), None):
                unused[mark].remove(match)
                known.update(map(id, findings))
    new = tuple(finding for finding in outcome.findings if id(finding) not in known)
    left = [entry for entries in unused.values() for entry in entries]
    return replace(outcome, findings=new, silenced=outcome.silenced + len(known)), left


def existing(path: str) -> list[Accepted]:
    """What writing would replace. A file that is no baseline is refused, so that it is not overwritten."""
    exists = os.path.lexists(path) and not (os.path.isfile(path) and os.path.getsize(path) == 0)
    return read(path) if exists else []


def write(
    path: str, outcome: Outcome, pool: Pool, kept: Iterable[Accepted] = (), *, with_hosts: bool = True
) -> list[Accepted]:
    entries, root, gravity = list(kept), pool.policy.root, Gravity(pool)
    checked = gravity.hosts if with_hosts else frozenset().union(*{entry.checked for entry in entries})
    for mark, lines in _by_line(outcome.findings, root).items():
        for findings in lines:
            worst, times = findings[0], tuple(gravity.times(findings, limiting=True).items())
            file = os.path.relpath(worst.file, root) if worst.file else ""
            knob, hosts = (*worst.knobs, "")[0], gravity.reach(findings) if with_hosts else frozenset()
            entries.append(Accepted(file, worst.rule, knob, mark, worst.severity, times, hosts, checked))
    # One entry a line, in a fixed order, so that a change to the file reads well in a review.
    rows = sorted(json.dumps(_row(entry)) for entry in entries)
    listing = ",".join(f"\n  {row}" for row in rows)
    pool_hosts = f', "hosts": {json.dumps(sorted(checked))}' if any(entry.hosts for entry in entries) else ""
    write_files({path: f'{{"format": {FORMAT}, "findings": [{listing}\n]{pool_hosts}}}\n'.encode()})
    return entries


def _row(entry: Accepted) -> dict[str, object]:
    row = {key: getattr(entry, key) for key in ("file", "rule", "knob", "fingerprint")}
    optional = {"seconds": dict(entry.seconds), "hosts": sorted(entry.hosts)}
    return {**row, "severity": entry.severity.value, **{key: value for key, value in optional.items() if value}}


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
        checked = frozenset(document.get("hosts", ()))
        return [_entry({**row}, checked) for row in document["findings"]]
    except OSError as error:
        raise UsageError(f"cannot read the baseline {name}: {error.strerror}") from None
    except KeyError as error:
        raise UsageError(f"{name} is not a baseline: it lacks the key {error}") from None
    except (ValueError, OverflowError, RecursionError) as error:
        raise UsageError(f"{name} is not a baseline: {error}") from None
    except TypeError:
        raise UsageError(f"{name} is not a baseline: it has another structure") from None


def _entry(row: dict[str, Any], checked: frozenset[str]) -> Accepted:
    file, rule, knob, mark = (str(row[key]) for key in ("file", "rule", "knob", "fingerprint"))
    seconds = tuple((name, int(value)) for name, value in dict(row.get("seconds", {})).items())
    return Accepted(
        file, rule, knob, mark, Severity(row["severity"]), seconds, frozenset(row.get("hosts", ())), checked
    )
