"""From log files to failure modes, the most likely first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from condor_lint.findings import NotChecked, UsageError
from condor_lint.logs.episodes import Episodes
from condor_lint.logs.files import LogFile, find_logs, read_blocks
from condor_lint.logs.reading import LogReader
from condor_lint.logs.refusals import particular
from condor_lint.logs.scanning import Line
from condor_lint.logs.signatures import Confidence, Mode, modes
from condor_lint.logs.tally import FLOOD, Case, Tally
from condor_lint.logs.timeline import Moment, timeline

_MOST_EVIDENCE = 8
_LISTED_JOBS = 20
_NO_LINES = "it has no line that starts with a time, as those of HTCondor's logs do"


@dataclass(frozen=True)
class Evidence:
    file: str  # "-" for standard input
    line: int
    text: str


@dataclass(frozen=True)
class Diagnosis:
    mode: Mode
    confidence: Confidence
    evidence: tuple[Evidence, ...]
    jobs: int  # that the logs show were hit
    more_jobs: bool  # counting stopped at `jobs`
    job_ids: tuple[str, ...]  # the first few
    lease: int | None
    explains: tuple[str, ...]


@dataclass(frozen=True)
class FatalLine:
    """A daemon's fatal error that no failure mode accounts for."""

    first: Evidence
    count: int  # of lines that differ from it only in their numbers


@dataclass(frozen=True)
class LogReport:
    diagnoses: tuple[Diagnosis, ...]
    noticed: tuple[Diagnosis, ...]  # trouble that cost no running job, as far as the logs show
    logs: tuple[str, ...]
    versions: tuple[str, ...]  # oldest first
    reconnects: int
    not_checked: tuple[NotChecked, ...]
    follows_jobs: bool  # some log tells what became of running jobs
    stopped_starter: bool  # a starter was told to stop, for a reason that its own log does not give
    timeline: tuple[Moment, ...] = ()
    unexplained: tuple[FatalLine, ...] = ()
    requeued: bool = False  # a schedd queued a job again, for a reason that its own log does not give


def diagnose(paths: Sequence[str]) -> LogReport:
    gaps: list[NotChecked] = []
    episodes = Episodes()
    logs = [log.path for log in find_logs(paths, gaps) if _read(log, episodes, gaps)]
    if not logs:
        reasons = "".join(f"\n  {gap.what}: {gap.why}" for gap in gaps[:10])
        raise UsageError(f"no recognisable log line in {', '.join(paths[:10])}{reasons}")
    tally = episodes.finish()
    diagnoses, noticed = _conclude(tally)
    if more := tally.fatal_counts[b""]:
        gaps.append(NotChecked(f"{more} more fatal lines", f"only the first {len(tally.fatal)} wordings are listed"))
    versions = sorted(tally.versions, key=lambda version: [int(part) for part in version.split(".")])
    reconnects = max(tally.reconnects.values(), default=0)
    return LogReport(
        diagnoses,
        noticed,
        tuple(logs),
        tuple(versions),
        reconnects,
        tuple(gaps),
        tally.follows_jobs,
        tally.stopped_starter,
        timeline({one.mode.name: tally.cases[one.mode.name] for one in diagnoses or noticed}),
        tuple(FatalLine(_quoted(line), tally.fatal_counts[wording]) for wording, line in tally.fatal.items()),
        tally.requeued,
    )


def _read(log: LogFile, episodes: Episodes, gaps: list[NotChecked]) -> bool:
    episodes.start_file()
    reader, known_gaps = LogReader(log, episodes.muted), len(gaps)
    scanner = reader.scanner
    for count, block in enumerate(read_blocks(log, gaps)):
        for line in reader.feed(block):
            episodes.read(line)
        for line in episodes.mute_floods():
            why = f"{FLOOD} came before; run diagnose on the rest of the file to read on"
            what = f"lines like and after {log.path}:{line.number}"
            gaps.append(NotChecked(what, why, log.path, line.number))
        if count and not scanner.recognised and not log.named:
            break  # a core file or a job queue, which can be huge
    for line in reader.finish():
        episodes.read(line)
    if not scanner.recognised and len(gaps) == known_gaps:
        gaps.append(NotChecked(log.path, _NO_LINES))
    if damaged := reader.records.damaged:
        why = "this record, and perhaps later ones, is cut short or damaged"
        gaps.append(NotChecked(f"{log.path}:{damaged}", why, log.path, damaged))
    return scanner.recognised


def _conclude(tally: Tally) -> tuple[tuple[Diagnosis, ...], tuple[Diagnosis, ...]]:
    cases = {name: tally.cases[name] for name in modes() if name in tally.cases}
    for name in list(cases):
        for other in modes()[name].supersedes:
            if name in cases and other in cases and _covers(cases[name], cases[other]):
                cases[name].lease = cases[name].lease or cases[other].lease
                cases[name].stories += cases[other].stories
                del cases[other]
    found = {name: _diagnosis(name, cases) for name in cases}
    losses = [case for case in cases.values() if case.lost]

    def matters(name: str) -> bool:
        case = cases[name]
        if case.lost or case.fault:
            return True
        return case.symptom and (not tally.follows_jobs or any(map(case.is_near, losses)))

    def rank(name: str) -> tuple[int, int, int]:
        """A cause goes just before the best of what it explains."""
        effects = [rank(effect) for effect in found[name].explains]
        own = (int(found[name].confidence), found[name].jobs, 0)
        return max([own, *((confidence, jobs, depth + 1) for confidence, jobs, depth in effects)])

    ranked = sorted(cases, key=lambda name: (not modes()[name].ranks_last, rank(name)), reverse=True)
    return (
        tuple(found[name] for name in ranked if matters(name)),
        tuple(found[name] for name in ranked if not matters(name)),
    )


def _covers(case: Case, other: Case) -> bool:
    """Losses whose lines name no job may be those of the other case, if they are as many and at the same time."""
    same_jobs = other.jobs <= case.jobs or (not case.jobs and case.confidence > Confidence.LOW)
    return same_jobs and other.job_count <= case.job_count and case.is_near(other)


def _diagnosis(name: str, cases: dict[str, Case]) -> Diagnosis:
    mode, case = modes()[name], cases[name]
    explains = tuple(
        other
        for other in mode.explains
        if other in cases and case.is_near(cases[other]) and case.confidence > Confidence.LOW
    )
    hit = [case, *(cases[other] for other in explains)]
    jobs = set().union(*(one.jobs for one in hit))
    confidence = case.confidence
    witnesses = {lines[-1].signature.daemon for lines in case.examples.values()} - {"any", "event"}
    if len(witnesses) > 1 and (case.lost or explains):
        confidence = Confidence(min(confidence + 1, Confidence.HIGH))
    return Diagnosis(
        particular(mode, [lines[-1] for lines in case.examples.values()]),
        confidence,
        _evidence(case),
        max(len(jobs), *(one.job_count for one in hit)),
        not all(one.counted_all for one in hit),
        tuple(job.decode() for job in sorted(jobs, key=lambda job: (job.index(b"."), job))[:_LISTED_JOBS]),
        next((one.lease for one in hit if one.lease), None),
        explains,
    )


def _evidence(case: Case) -> tuple[Evidence, ...]:
    """The surest examples that fit, each in the order of its file."""
    chosen: list[Line] = []
    for _, lines in sorted(case.examples.items(), key=lambda example: -example[0][1]):
        new = [line for line in lines if line not in chosen]
        if len(chosen) + len(new) <= _MOST_EVIDENCE:
            chosen += new
    return tuple(map(_quoted, chosen))


def _quoted(line: Line) -> Evidence:
    return Evidence(line.path, line.number, _decoded(line.text).strip())


def _decoded(text: bytes) -> str:
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text.decode("latin-1")
