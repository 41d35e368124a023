"""Checks every subfolder of a folder of real configurations, and says what changed since the last run.

    python -m scripts.survey FOLDER [--record FILE] [--notes]

Each subfolder is one site, checked in a process of its own. The record quotes the sites' text, so by default it is kept
in the user's cache, not in the project. Exits 1 if a site crashes or anything changed, and 2 if the survey cannot run.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

TIME_LIMIT_SECONDS = 120
SEVERITIES = ("error", "warning", "note")


@dataclass(frozen=True)
class Finding:
    severity: str
    rule: str
    place: str
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.severity}[{self.rule}] {self.message}"


@dataclass(frozen=True)
class Site:
    name: str
    status: str  # checked, refused (exit 2 with a reason) or crashed
    reason: str = ""
    hosts: int = 0
    not_checked: int = 0
    findings: tuple[Finding, ...] = ()


def check_site(folder: Path) -> Site:
    # -I keeps the Python files of a site off the import path.
    command = [sys.executable, "-I", "-m", "condor_lint", "check", ".", "--format", "json"]
    # With this variable an internal error is a traceback, which tells it from a refusal.
    environment = {**os.environ, "CONDOR_LINT_DEBUG": "1"}
    try:
        run = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, timeout=TIME_LIMIT_SECONDS
        )
    except subprocess.TimeoutExpired:
        return Site(folder.name, "crashed", f"no answer in {TIME_LIMIT_SECONDS} s")
    return site_from(folder.name, run.returncode, run.stdout, run.stderr)


def site_from(name: str, exit_status: int, output: str, errors: str) -> Site:
    last_words = errors.strip().rpartition("\n")[2]
    if exit_status == 2 and "Traceback" not in errors:
        return Site(name, "refused", last_words)
    try:
        document = json.loads(output)
    except ValueError:
        return Site(name, "crashed", last_words or f"exit status {exit_status}")
    findings = tuple(
        Finding(each["severity"], each["rule"], f"{each['file'] or 'default'}:{each['line'] or 0}", each["message"])
        for each in document["findings"]
    )
    return Site(name, "checked", "", len(document["hosts"]), len(document["not_checked"]), findings)


def default_record(folder: Path) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    digest = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:12]
    return cache / "condor-lint" / f"survey-{digest}.json"


def load(record: Path) -> list[Site]:
    if not record.exists():
        return []
    return [
        Site(**{**site, "findings": tuple(Finding(**each) for each in site["findings"])})
        for site in json.loads(record.read_text(encoding="utf-8"))
    ]


def store(record: Path, sites: Sequence[Site]) -> None:
    record.parent.mkdir(parents=True, exist_ok=True)
    draft = record.with_name(record.name + ".new")
    draft.write_text(json.dumps([asdict(site) for site in sites], indent=1), encoding="utf-8")
    draft.replace(record)


def statements(sites: Sequence[Site], notes: bool) -> Iterator[str]:
    """One line for each thing whose coming or going is worth telling."""
    for site in sites:
        yield f"{site.name}: {site.status}: {site.reason or f'{site.hosts} hosts'}"
        yield from (f"{site.name}/{each}" for each in site.findings if notes or each.severity != "note")


def changes(before: Sequence[Site], after: Sequence[Site], notes: bool) -> list[str]:
    old, new = Counter(statements(before, notes)), Counter(statements(after, notes))
    return [f"- {line}" for line in (old - new).elements()] + [f"+ {line}" for line in (new - old).elements()]


def tally(sites: Sequence[Site]) -> Counter[tuple[str, str]]:
    return Counter((each.severity, each.rule) for site in sites for each in site.findings)


def counts(before: Sequence[Site], after: Sequence[Site], notes: bool) -> Iterator[str]:
    old, new = tally(before), tally(after)
    for severity in SEVERITIES:
        keys = sorted(key for key in old | new if key[0] == severity)
        rows = [(f"{severity}s", sum(old[key] for key in keys), sum(new[key] for key in keys))]
        if notes or severity != "note":
            rows += [(f"  {key[1]}", old[key], new[key]) for key in keys]
        for label, was, now in rows:
            yield f"{label:36}{now:5}" + (f" ({now - was:+})" if before and now != was else "")


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--record", type=Path, help="the file that holds the last run")
    parser.add_argument("--notes", action="store_true", help="list notes too")
    options = parser.parse_args(arguments)
    record = options.record or default_record(options.folder)
    try:
        folders = sorted(path for path in options.folder.iterdir() if path.is_dir() and not path.name.startswith("."))
    except OSError as error:
        parser.error(f"cannot list {options.folder}: {error.strerror}")
    if not folders:
        parser.error(f"{options.folder} has no subfolder")
    try:
        before = load(record)
    except (OSError, ValueError, TypeError, KeyError) as error:
        parser.error(f"{record} is not the record of a survey: {error}")
    after = [check_site(folder) for folder in folders]
    changed = changes(before, after, options.notes)
    crashed = [f"crash: {site.name}: {site.reason}" for site in after if site.status == "crashed"]
    print(*changed, *counts(before, after, options.notes), *crashed, sep="\n")
    try:
        store(record, after)
    except OSError as error:
        parser.error(f"cannot write {record}: {error.strerror}")
    unchecked = sum(site.not_checked for site in after)
    print(f"{len(after)} sites, {len(crashed)} crashed, {unchecked} things not checked; recorded in {record}")
    return 1 if crashed or (before and changed) else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
