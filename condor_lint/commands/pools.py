"""The source options as Python keywords."""

from __future__ import annotations

from typing import Any

from condor_lint.commands.arguments import Text, Texts, texts
from condor_lint.findings import UsageError
from condor_lint.pool import Pool
from condor_lint.sources import request
from condor_lint.sources.collector.query import DAEMON_SECONDS, TOTAL_SECONDS, Progress, Query
from condor_lint.sources.request import Request


def read_pool(*paths: Text, **source_options: Any) -> Pool:
    """The pool in these paths, by default the working directory. `request_for` lists the source options."""
    return request.read_pool(request_for(*paths, **source_options))


def request_for(
    *paths: Text,
    submit: Texts = None,
    central: Texts = None,
    execute: Texts = None,
    live: bool = False,
    collector: str | None = None,
    all_hosts: bool = False,
    timeout: int | None = None,
    total_timeout: int | None = None,
    jobs: Texts = None,
    collector_jobs: bool = False,
    condor_version: Texts = None,
    set: Texts = None,
    fact: Texts = None,
    show_secrets: bool = False,
    allow_empty: bool = False,
    progress: Progress = lambda done, total: None,
) -> Request:
    query = None
    if collector is not None:
        query = Query(collector, all_hosts, timeout or DAEMON_SECONDS, total_timeout or TOTAL_SECONDS, progress)
    elif all_hosts or timeout or total_timeout:
        raise UsageError("--all-hosts, --timeout and --total-timeout go with --collector")
    workload = None
    if jobs:
        from condor_lint.sources.jobs.saved_lists import read_job_lists

        if "-" in texts(jobs) and "-" in (*texts(paths), *texts(submit), *texts(central), *texts(execute)):
            raise UsageError("standard input can hold the jobs or the configuration, not both; use <(COMMAND) for one")
        workload = read_job_lists(texts(jobs))
    asked = Request(
        paths=texts(paths),
        submit=texts(submit),
        central=texts(central),
        execute=texts(execute),
        live=live,
        collector=query,
        versions=texts(condor_version),
        what_ifs=texts(set),
        facts=texts(fact),
        allow_empty=allow_empty,
        workload=workload,
        show_secrets=show_secrets,
    )
    return asked.with_jobs() if collector_jobs else asked
