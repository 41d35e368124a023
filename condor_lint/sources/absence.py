"""Why the given paths hold no pool, in words that tell the way out."""

from __future__ import annotations

import os
from collections.abc import Sequence

from condor_lint.pool import Host, Source
from condor_lint.sources.classify.content import Kind
from condor_lint.sources.discovery.repository import Repository
from condor_lint.sources.tree.disk import Entry
from condor_lint.wording import first_few, listed

_MOST_NAMED = 25


def why_no_configuration(repository: Repository, hosts: Sequence[Host], allow_empty: bool) -> str:
    """Empty if there is something to check, or if there is nothing at all and that is allowed."""
    if any(_has_configuration(repository, host) for host in hosts):
        return ""
    if hosts:
        gaps = [f"{gap.what} ({gap.why})" for host in hosts for gap in host.master.configuration.gaps]
        return f"no HTCondor configuration could be read: {first_few(gaps) or 'the folders are empty'}"
    skipped = repository.system_files.not_checked
    if templates := repository.unread(Kind.TEMPLATE) or [path for path in skipped if "unrendered" in skipped[path].why]:
        names = first_few(map(os.path.relpath, templates))
        return f"only unrendered templates were found ({names}); render them and check the output"
    reasons = _passed_over(repository)
    if allow_empty and not reasons:
        return ""
    units = map(os.path.relpath, repository.survey.speaking_of_condor(repository.unread(Kind.SYSTEMD)))
    reasons = reasons or [f"{path} is not condor.service or a drop-in of it" for path in units]
    why = f" ({listed(reasons, most=_MOST_NAMED)})" if reasons else ""
    return (
        f"no HTCondor configuration was found in {first_few(map(os.path.relpath, repository.given))}{why}; "
        "name the files with --submit, --central or --execute"
    )


def _has_configuration(repository: Repository, host: Host) -> bool:
    if host.source is Source.SAVED or not host.recipe.steps:  # with no steps, it has unit or sysctl files
        return True
    return any(repository.survey.content(path).kind is not Kind.TEMPLATE for path in host.master.configuration.files)


def _passed_over(repository: Repository) -> list[str]:
    survey = repository.survey
    files = (path for path in repository.given if survey.tree.entry(path) is Entry.FILE)
    return [
        *(f"{gap.what}: {gap.why}" for gap in repository.not_checked(())),
        *(f"{os.path.relpath(path)} is {survey.content(path).kind.value}" for path in files),
    ]
