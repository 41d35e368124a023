"""Asks a pool's daemons, several machines at a time and within the time limits."""

from __future__ import annotations

import shutil
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from condor_lint.findings import NotChecked, UsageError
from condor_lint.pool import Ad
from condor_lint.sources.collector import asking, views
from condor_lint.sources.collector.ads import AD_TYPES, MOST_STARTDS, alike, by_host, daemons_in, stranded
from condor_lint.sources.collector.asking import NoAnswer
from condor_lint.sources.collector.query import Query
from condor_lint.sources.dumps.listing import Listing, version_in
from condor_lint.sources.jobs.ads import ATTRIBUTES, JobAd
from condor_lint.sources.jobs.queues import Queued
from condor_lint.sources.releases.learning import learn_if_installed
from condor_lint.wording import first_few

_AT_A_TIME = 8
_TRIES_IN_A_CLASS = 3
_MOST_JOBS = {"queue": 100_000, "history": 10_000}  # the second is the default of HISTORY_HELPER_MAX_HISTORY


@dataclass
class Visit:
    """What one host's daemons said."""

    daemons: list[Ad] = field(default_factory=list)  # those that answered, in the order of `views`
    views: list[Listing] = field(default_factory=list)
    queue: list[Queued] = field(default_factory=list)
    job_lists: list[list[JobAd]] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    not_checked: list[NotChecked] = field(default_factory=list)


@dataclass(frozen=True)
class Tour:
    ads: tuple[Ad, ...]
    stranded: tuple[Ad, ...]
    visits: tuple[Visit, ...]
    assumptions: tuple[str, ...]
    not_checked: tuple[NotChecked, ...]


@lru_cache(maxsize=1)  # `check --fix` reads its pool several times, and the daemons are asked once
def tour_of(query: Query) -> Tour:
    """Raises UsageError if no daemon's configuration can be read."""
    return _Tourist(query).tour()


class _Tourist:
    def __init__(self, query: Query) -> None:
        self.query = query
        self.end = time.monotonic() + query.total_seconds

    def tour(self) -> Tour:
        ads = self._ads()
        versions = {version_in(ad.version) for ad in ads}
        learn_if_installed(versions)
        if program := shutil.which("condor_config_val"):
            learn_if_installed(versions, program)
        # Calling a loopback address would reach this machine, and take its answer for another's.
        lost = stranded(ads, self.query.host)
        not_checked = [NotChecked(ad.title, "it advertises a loopback address") for ad in lost if ad.role]
        unreachable = set(lost)
        hosts = by_host([ad for ad in ads if ad not in unreachable])
        rounds = [[host] for host in hosts if self.query.all_hosts or not _only_executes(host)]
        workers = {host[0]: host for host in hosts if not self.query.all_hosts and _only_executes(host)}
        classes = alike(workers)
        rounds += ([workers[ad] for ad in members[:_TRIES_IN_A_CLASS]] for members in classes[:MOST_STARTDS])
        if left := classes[MOST_STARTDS:]:
            what = f"{sum(map(len, left))} startds of {len(left)} rarer kinds"
            not_checked.append(NotChecked(what, f"the sample ends at {MOST_STARTDS} kinds; --all-hosts reads them all"))
        visits = self._all(rounds)
        not_checked += (gap for visit in visits for gap in visit.not_checked)
        answered = tuple(visit for visit in visits if visit.views)
        if not answered:
            reasons = first_few(f"{gap.what}: {gap.why}" for gap in not_checked) or "it has no ad of any daemon"
            raise UsageError(f"no daemon known to the collector {self.query.collector} could be read ({reasons})")
        return Tour(tuple(ads), tuple(lost), answered, _sample(classes, answered), tuple(not_checked))

    def _ads(self) -> list[Ad]:
        question = {"ask": "ads", "collector": self.query.collector, "host": self.query.host, "types": AD_TYPES}
        try:
            return list(daemons_in(asking.ask(question, self._seconds())))
        except NoAnswer as failure:
            raise UsageError(f"the collector {self.query.collector} could not be read: {failure}") from None

    def _all(self, rounds: Sequence[Sequence[Sequence[Ad]]]) -> list[Visit]:
        progress = self.query.progress
        executor = ThreadPoolExecutor(_AT_A_TIME)
        try:
            progress(0, len(rounds))
            futures = [executor.submit(self._first_to_answer, hosts) for hosts in rounds]
            for done, _ in enumerate(as_completed(futures), 1):
                if done < len(rounds):
                    progress(done, len(rounds))
            return [visit for future in futures for visit in future.result()]
        finally:
            self.end = 0  # after an interrupt, no thread starts on another daemon
            executor.shutdown(wait=False, cancel_futures=True)
            progress(len(rounds), len(rounds))

    def _first_to_answer(self, hosts: Sequence[Sequence[Ad]]) -> list[Visit]:
        visits = []
        for host in hosts:
            visits.append(self._visit(host))
            if visits[-1].views:
                break
        return visits

    def _visit(self, host: Sequence[Ad]) -> Visit:
        visit = Visit()
        for ad in host:
            if ad.role or visit.views:  # the master only adds to the others
                try:
                    self._read_values(ad, visit)
                except NoAnswer as failure:
                    visit.not_checked.append(NotChecked(ad.title, str(failure)))
        for ad in visit.daemons:
            if ad.subsystem == "SCHEDD":
                try:
                    visit.queue += (Queued(*kind) for kind in self._ask(ad, self._seconds(), ask="queue")["kinds"])
                except NoAnswer as failure:
                    visit.not_checked.append(NotChecked(f"the queue of {ad.title}", str(failure)))
                for name in self.query.job_lists:
                    self._read_jobs(ad, name, visit)
        return visit

    def _read_jobs(self, ad: Ad, name: str, visit: Visit) -> None:
        most, attributes = _MOST_JOBS[name], sorted(ATTRIBUTES)
        try:
            answer = self._ask(ad, self._seconds(), ask="jobs", list=name, most=most, attributes=attributes)
        except NoAnswer as failure:
            why = f"{failure}; raise --timeout, or save them and give --jobs"
            visit.not_checked.append(NotChecked(f"the jobs in the {name} of {ad.title}", why))
            return
        visit.job_lists.append(answer["jobs"])
        if len(answer["jobs"]) >= most:
            visit.assumptions.append(f"Of the {name} of {ad.title}, {most:,} jobs were read; --jobs takes any number.")

    def _read_values(self, ad: Ad, visit: Visit) -> None:
        turns, seconds = views.turns(ad, visit.views), self._seconds()
        # The child stops asking in time to hand over what it has.
        answer = self._ask(ad, seconds, ask="values", turns=turns, until=time.time() + 0.9 * seconds)
        if not answer["values"]:
            raise NoAnswer(f"it gave no value within {seconds:.0f} s")
        visit.views.append(views.view_of(ad, answer, turns, visit.views))
        visit.daemons.append(ad)

    def _ask(self, ad: Ad, seconds: float, **question: object) -> dict[str, Any]:
        if not ad.address:
            raise NoAnswer("its ad gives no address")
        return asking.ask({"address": ad.address, "version": ad.version, **question}, seconds)

    def _seconds(self) -> float:
        left = self.end - time.monotonic()
        if left <= 0:
            raise NoAnswer(f"the {self.query.total_seconds:g} s for the whole pool were over; raise --total-timeout")
        return min(left, self.query.daemon_seconds)


def _only_executes(host: Sequence[Ad]) -> bool:
    return all(ad.subsystem in ("STARTD", "MASTER") for ad in host)


def _sample(classes: Sequence[Sequence[Ad]], visits: Sequence[Visit]) -> tuple[str, ...]:
    if all(len(members) == 1 for members in classes):
        return ()
    answered = {ad for visit in visits for ad in visit.daemons}
    sampled = [members for members in classes if answered.intersection(members)]
    return (
        f"Startds read: {len(sampled)} of {sum(map(len, classes))}, one for each kind that the ads tell apart "
        "(version, policy, platform and size). The others are assumed to be alike; --all-hosts reads every one.",
    )
