"""Remembers the recent lines of each shadow, starter, slot and daemon, and hands each new line to its reader."""

from __future__ import annotations

from typing import Optional

from condor_lint.logs import ccb, delivery, faults  # noqa: F401 (each adds its readers)
from condor_lint.logs.scanning import Line
from condor_lint.logs.sequences import READERS, Earlier, Step, close, job_of
from condor_lint.logs.signatures import Effect, signatures
from condor_lint.logs.tally import Tally

_MOST_SUBJECTS = 8000
_BY_FIRST_GROUP = {"child-hung", "shadow-signalled", "shadow-died", "claim-request-failed"}

Subject = tuple[Optional[object], ...]


class Episodes:
    """Remembers the most recent subjects, and tallies what each line completes."""

    def __init__(self) -> None:
        self.tally = Tally()
        self.muted: set[str] = set()
        self._recent: dict[Subject, Earlier] = {}
        self._older: dict[Subject, Earlier] = {}

    def start_file(self) -> None:
        self.muted.clear()
        self.tally.sightings.clear()

    def mute_floods(self) -> list[Line]:
        """Gives the lines at which it stopped. A daemon's lines are read together, so a flood of losses mutes all."""
        floods, self.tally.floods = self.tally.floods, []
        for line, meaning in floods:
            self.muted.add(line.signature.name)
            if meaning.effect is Effect.LOSS:
                self.muted.update(one.name for one in signatures() if one.daemon == line.signature.daemon)
                self.tally.cases[meaning.mode].counted_all = False
        return [line for line, _ in floods]

    def read(self, line: Line) -> None:
        signature = line.signature
        if signature.meaning:
            self.tally.context = {}
            job = line.match[1] if line.match.lastindex else job_of(line)
            self.tally.add(signature.meaning, line, job=None if signature.meaning.effect is Effect.SYMPTOM else job)
            return
        subject = _subject(line)
        earlier = self._earlier(line, subject)
        reader = READERS.get(signature.name)
        if reader:
            self.tally.context = {} if subject is None else earlier
            reader(self._step(line, earlier))
        earlier[signature.name] = line

    def _earlier(self, line: Line, subject: object = None) -> Earlier:
        """With no subject, the lines of the log as a whole."""
        key = (line.series, line.source, line.header["file"] if line.header else None, subject)
        earlier = self._recent.get(key)
        if earlier is None:
            if len(self._recent) >= _MOST_SUBJECTS:
                self._close(self._older)
                self._older, self._recent = self._recent, {}
            earlier = self._recent[key] = self._older.pop(key, {})
        return earlier

    def finish(self) -> Tally:
        self._close(self._older)
        self._close(self._recent)
        return self.tally

    def _close(self, subjects: dict[Subject, Earlier]) -> None:
        for earlier in subjects.values():
            self.tally.context = earlier
            close(earlier, self._step, self.tally)
            delivery.close(earlier, self.tally)

    def _step(self, line: Line, earlier: Earlier) -> Step:
        return Step(line, earlier, self._earlier, self.tally, self.muted)


def _subject(line: Line) -> object:
    daemon, header = line.signature.daemon, line.header
    if daemon == "shadow":
        return header.group("job", "shadow") if header else daemon
    if daemon == "event":
        return daemon, line.field("event")
    if daemon == "starter":
        return daemon, line.field("pid")
    if line.signature.name in _BY_FIRST_GROUP:
        return daemon, line.match[1]
    return line.field("slot") if daemon == "startd" else None
