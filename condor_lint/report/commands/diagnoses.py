"""The output of `diagnose`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby

from condor_lint.commands.diagnose import DiagnoseResult
from condor_lint.durations import spoken
from condor_lint.findings import Location
from condor_lint.language.records import State
from condor_lint.logs.diagnosis import Diagnosis, LogReport
from condor_lint.logs.site_values import SiteValue, site_values
from condor_lint.logs.timeline import Moment
from condor_lint.pool import Pool
from condor_lint.report.documents import Document, not_checked_entries, place_entry
from condor_lint.report.terminal import Terminal, counted, printable, shorten, shown_path, shown_place
from condor_lint.report.text import caveats, location_lines, some

_LONGEST_QUOTE = 300
_JOBS_UNSEEN = "unknown, perhaps none; these lines do not follow running jobs, so add the ShadowLog or a job event log"
_STOPPED_STARTER = (
    "a starter was told to stop its job. A normal end, an eviction and an expired claim look alike in its log; "
    "the StartLog tells them apart."
)
_REQUEUED = (
    "the schedd queued a job again. An eviction and a lost result look alike in its log; the ShadowLog, the "
    "StarterLog or the job's event log tells them apart."
)


def document(result: DiagnoseResult) -> Document:
    reading, pool = result.report, result.pool
    stated = reading.versions or (pool.versions if pool else ())
    return {
        "schema": 1,
        "command": "diagnose",
        "condor_version": str(stated[0]) if stated else None,
        "assumptions": list(pool.assumptions) if pool else [],
        "diagnoses": [_entry(diagnosis, pool) for diagnosis in reading.diagnoses],
        "noticed": [_entry(diagnosis, pool) for diagnosis in reading.noticed],
        "logs": [shown_path(path) for path in reading.logs],
        "log_versions": list(reading.versions),
        "reconnects": reading.reconnects,
        "follows_jobs": reading.follows_jobs,
        "timeline": [{**asdict(moment), **place_entry(moment.file, moment.line)} for moment in reading.timeline],
        "unexplained": [
            {**place_entry(fatal.first.file, fatal.first.line), "text": fatal.first.text, "count": fatal.count}
            for fatal in reading.unexplained
        ],
        "not_checked": not_checked_entries((*reading.not_checked, *(pool.not_checked if pool else ()))),
    }


def _entry(diagnosis: Diagnosis, pool: Pool | None) -> Document:
    mode = diagnosis.mode
    return {
        "mode": mode.name,
        "confidence": diagnosis.confidence.name.lower(),
        "summary": mode.summary,
        "detail": mode.detail,
        "evidence": [{**place_entry(line.file, line.line), "text": line.text} for line in diagnosis.evidence],
        "jobs": diagnosis.jobs,
        "more_jobs": diagnosis.more_jobs,
        "job_ids": list(diagnosis.job_ids),
        "lease_seconds": diagnosis.lease,
        "explains": list(diagnosis.explains),
        "knobs": list(dict.fromkeys(knob for _, knob in mode.knobs)),
        "settings": [_setting_entry(value) for value in site_values(mode, pool)] if pool else [],
        "undecided": list(mode.undecided),
        "next_step": mode.step,
        "next_command": mode.command,
    }


def _setting_entry(value: SiteValue) -> Document:
    entry = {"role": value.role, "knob": value.knob, "state": value.state.value, "value": value.value}
    return {**entry, **place_entry(value.file, value.line)}


def render(result: DiagnoseResult, terminal: Terminal) -> Iterator[str]:
    reading, pool = result.report, result.pool
    for diagnosis in reading.diagnoses:
        yield from _diagnosis_lines(diagnosis, reading, pool, terminal)
        yield ""
    if reading.diagnoses and len(reading.timeline) > 1:
        yield from _timeline_lines(reading.timeline, terminal)
        yield ""
    if reading.unexplained:
        yield terminal.paint("fatal lines that no failure mode explains", "bold")
        for fatal in reading.unexplained:
            repeats = f" ({fatal.count} like it)" if fatal.count > 1 else ""
            yield f"  {shown_place(fatal.first.file, fatal.first.line)}{repeats}"
            yield f"    {shorten(printable(fatal.first.text), _LONGEST_QUOTE)}"
        yield ""
    for sentence in noticed(reading):
        yield from terminal.wrap(f"noticed: {sentence}", hanging="    ")
    for why, gaps in groupby(sorted(reading.not_checked, key=lambda gap: gap.why), key=lambda gap: gap.why):
        yield from terminal.wrap(f"not checked: {some([gap.what for gap in gaps])}: {why}", hanging="    ")
    if pool:
        yield from caveats(pool, pool.not_checked, terminal)
    yield terminal.paint(summary(reading, pool), "bold")


def _diagnosis_lines(diagnosis: Diagnosis, reading: LogReport, pool: Pool | None, terminal: Terminal) -> Iterator[str]:
    mode = diagnosis.mode
    headline = f"{mode.name} ({diagnosis.confidence.name.lower()} confidence): {mode.summary}"
    yield from (terminal.paint(line, "bold") for line in terminal.wrap(headline, hanging="    "))
    for file, lines in groupby(diagnosis.evidence, key=lambda line: line.file):
        yield f"  {'standard input' if file == '-' else printable(shown_path(file))}"
        for line in lines:
            yield f"    {terminal.paint(f'{line.line}:', 'dim')} {shorten(printable(line.text), _LONGEST_QUOTE)}"
    yield from terminal.wrap(mode.detail, "  ")
    facts = facts_of(diagnosis, reading)
    if mode.knobs:
        facts.append(f"settings: {'' if pool else ', '.join(f'{knob} ({role})' for role, knob in mode.knobs)}")
    for fact in facts:
        yield from terminal.wrap(fact, "  ", "    ")
    if pool:
        yield from (f"  {row}" for row in location_lines(site_places(diagnosis, pool), terminal))
    yield from terminal.wrap(f"the logs cannot decide: {'; '.join(mode.undecided)}", "  ", "    ")
    yield from (terminal.paint(line, "green") for line in terminal.wrap(f"next: {mode.step}", "  ", "    "))
    yield terminal.paint(f"    $ {mode.command}", "green")


def facts_of(diagnosis: Diagnosis, reading: LogReport) -> list[str]:
    facts = [f"jobs hit: {_jobs(diagnosis, reading)}"]
    if diagnosis.lease:
        facts.append(f"job lease in the log: {diagnosis.lease} s ({spoken(diagnosis.lease)})")
    if diagnosis.explains:
        facts.append(f"likely cause of: {', '.join(diagnosis.explains)}")
    return facts


def site_places(diagnosis: Diagnosis, pool: Pool) -> list[Location]:
    return [_place(one) for one in site_values(diagnosis.mode, pool)]


def noticed(reading: LogReport) -> Iterator[str]:
    undecided = not (reading.diagnoses or reading.follows_jobs)
    if reading.requeued and undecided:
        yield _REQUEUED
    for seen in reading.noticed:
        where = shown_place(seen.evidence[-1].file, seen.evidence[-1].line)
        yield f"{seen.mode.summary} ({where}); the logs show no harm from it"
    if reading.stopped_starter and undecided:
        yield _STOPPED_STARTER


def _timeline_lines(moments: Sequence[Moment], terminal: Terminal) -> Iterator[str]:
    """A star marks the line that settled a diagnosis."""
    yield terminal.paint("timeline", "bold")
    rows = [(one.time or "no time", elapsed(one.seconds), writer_of(one)) for one in moments]
    widths = [max(map(len, column)) for column in zip(*rows)]
    for moment, row in zip(moments, rows):
        columns = "  ".join(cell.ljust(width) for cell, width in zip(row, widths))
        what = f"{f'job {moment.job}: ' if moment.job else ''}{moment.what}"
        mark = "*" if moment.decisive else "|"
        yield from terminal.wrap(what, f"  {columns} {mark} ", f"  {' ' * len(columns)} | ")


def elapsed(seconds: int | None) -> str:
    return "" if seconds is None else f"+{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def writer_of(moment: Moment) -> str:
    return {"any": "daemon", "event": "job log"}.get(moment.daemon, moment.daemon)


def _jobs(diagnosis: Diagnosis, reading: LogReport) -> str:
    if not diagnosis.jobs:
        return "none that these logs show" if reading.follows_jobs else _JOBS_UNSEEN
    count = f"at least {diagnosis.jobs}" if diagnosis.more_jobs else str(diagnosis.jobs)
    named = diagnosis.job_ids[:5]
    return f"{count} ({', '.join(named)}{', ...' if diagnosis.jobs > len(named) else ''})" if named else count


def _place(value: SiteValue) -> Location:
    absent = "is unknown" if value.state is State.UNKNOWN else "is not set"
    statement = f"{value.knob} {absent}" if value.value is None else f"{value.knob} = {value.value}"
    return Location(value.file, value.line, label=value.role, statement=statement, source=value.source)


def summary(reading: LogReport, pool: Pool | None) -> str:
    found = len(reading.diagnoses)
    parts = ["no diagnosis" if not found else "1 diagnosis" if found == 1 else f"{found} diagnoses"]
    if reading.reconnects:
        lost = sum(one.jobs for one in reading.diagnoses if one.mode.name == "result-not-delivered")
        but = f", but the result of {counted(lost, 'job')} was lost" if lost else ""
        parts.append(f"{counted(reading.reconnects, 'reconnect')} succeeded{but}")
    if reading.unexplained:
        parts.append(f"{counted(sum(fatal.count for fatal in reading.unexplained), 'fatal line')} not explained")
    version = f"from HTCondor {some(reading.versions)}" if reading.versions else "version not stated"
    parts.append(f"{counted(len(reading.logs), 'log')} read, {version}")
    return "; ".join([*parts, f"{len(reading.not_checked) + len(pool.not_checked if pool else ())} not checked"])
