"""What the logs have shown so far, in a bounded amount of memory."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from condor_lint.logs.scanning import Line
from condor_lint.logs.signatures import Confidence, Effect, Meaning

MOST_JOBS = 50_000  # job ids kept for each mode; beyond that, the count is a lower bound
FLOOD = 50_000  # sightings of one signature in one file, after which more would change nothing but a count
_MOST_EXAMPLES = 12
_MOST_FATAL = 20


@dataclass(frozen=True)
class Story:
    """What one shadow, starter or slot had logged when a line, the last here, showed a failure mode."""

    lines: tuple[Line, ...]
    job: bytes | None


@dataclass
class Case:
    """Everything seen of one failure mode."""

    confidence: Confidence = Confidence.LOW
    lost: bool = False
    fault: bool = False
    symptom: bool = False
    jobs: set[bytes] = field(default_factory=set)
    unnamed: Counter[str] = field(default_factory=Counter)  # losses of unknown jobs, by the daemon that logged them
    hours: set[int] = field(default_factory=set)
    examples: dict[tuple[str, Confidence], tuple[Line, ...]] = field(default_factory=dict)
    stories: list[Story] = field(default_factory=list)  # one for each example
    lease: int | None = None
    counted_all: bool = True

    @property
    def job_count(self) -> int:
        """Several daemons log one loss, so their counts are not added."""
        return max(len(self.jobs), *self.unnamed.values(), 0)

    def is_near(self, other: Case) -> bool:
        if not self.hours or not other.hours:
            return True
        return any(hour + step in other.hours for hour in self.hours for step in (-1, 0, 1))


@dataclass
class Tally:
    cases: dict[str, Case] = field(default_factory=dict)
    versions: set[str] = field(default_factory=set)
    follows_jobs: bool = False  # some log tells what became of running jobs, so a loss would have shown
    stopped_starter: bool = False  # a starter was told to stop its job, and its log does not say why
    reconnects: Counter[str] = field(default_factory=Counter)  # by the daemon that logged them
    sightings: Counter[str] = field(default_factory=Counter)  # in the current file, by signature
    floods: list[tuple[Line, Meaning]] = field(default_factory=list)
    requeued: bool = False  # a schedd queued a job again, and its log does not say why
    context: dict[str, Line] = field(default_factory=dict)  # the earlier lines of the subject that is being read
    fatal: dict[bytes, Line] = field(default_factory=dict)  # the first line of each wording
    fatal_counts: Counter[bytes] = field(default_factory=Counter)

    def add_fatal(self, line: Line) -> None:
        """Lines that differ only in their numbers are one. Wordings beyond the limit are counted under b""."""
        wording = line.match.string.translate(None, b"0123456789").strip()[:200]
        if wording not in self.fatal and len(self.fatal) >= _MOST_FATAL:
            wording = b""
        else:
            self.fatal.setdefault(wording, line)
        self.fatal_counts[wording] += 1

    def add(
        self,
        meaning: Meaning,
        *lines: Line | None,
        job: bytes | None = None,
        lease: int | None = None,
        detail: str = "",
    ) -> None:
        """The last of the lines is the one that decides. Each `detail` gets an example of its own."""
        case = self.cases.get(meaning.mode) or self.cases.setdefault(meaning.mode, Case())
        last = lines[-1]
        assert last is not None
        case.lease = case.lease or lease
        if meaning.effect is Effect.LOSS:
            case.lost = True
            if job is None:
                case.unnamed[last.signature.daemon] += 1
        elif meaning.effect is Effect.FAULT:
            case.fault = True
        elif meaning.effect is Effect.SYMPTOM:
            case.symptom = True
        if job and len(case.jobs) < MOST_JOBS:
            case.jobs.add(job)
        elif job:
            case.counted_all = False
        self.sightings[last.signature.name] += 1
        if self.sightings[last.signature.name] == FLOOD:
            self.floods.append((last, meaning))
        if (seconds := last.seconds) is not None:
            case.hours.add(seconds // 3600)
        kind = (last.signature.name + detail, meaning.confidence)
        if kind not in case.examples and (len(case.examples) < _MOST_EXAMPLES or meaning.confidence > case.confidence):
            case.examples[kind] = tuple(line for line in lines if line)
            case.stories.append(Story((*self.context.values(), *case.examples[kind]), job))
            case.confidence = max(case.confidence, meaning.confidence)
