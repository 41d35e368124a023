"""Why discovery made a host as it did, for `--explain-layout`."""

from __future__ import annotations

import os
from collections.abc import Iterator

from condor_lint.findings import Reason
from condor_lint.language.recipe import Folder
from condor_lint.pool import Host
from condor_lint.sources.discovery.drafts import Draft, LoadedDraft
from condor_lint.wording import listed


def reasons_for(host: Host, draft: Draft, reading: LoadedDraft) -> Iterator[Reason]:
    yield Reason(
        draft.path, "is checked as a fragment" if draft.fragment else f"is the host {host.name}", draft.because
    )
    yield from reasons_for_roles(host, draft.path, stated=bool(reading.stated_roles))
    if host.group:
        because = "its folder, the central manager that it names or condor-lint.toml sets it apart"
        yield Reason(draft.path, f"belongs to the pool {host.group}", because)
    layers = {layer.path: layer for layer in draft.layers}
    for path in dict.fromkeys(map(str, reading.configuration.files)):
        folder = os.path.dirname(path)
        if path == draft.path:
            continue
        if path not in layers and not isinstance(layers.get(folder), Folder):
            because = "an include, LOCAL_CONFIG_DIR or LOCAL_CONFIG_FILE leads to it"
        elif folder == draft.path:
            because = "it lies in that host's folder"
        else:
            because = "it is listed for that host, or is named and placed as a file that several hosts share"
        yield Reason(path, f"is read by {host.name}", because)


def reasons_for_roles(host: Host, path: str, *, stated: bool) -> Iterator[Reason]:
    if host.roles:
        roles = listed(sorted(role.value for role in host.roles))
        because = "DAEMON_LIST or `use ROLE` says so" if stated else "a name, an option or condor-lint.toml says so"
        yield Reason(path, f"makes {host.name} a host for {roles}", because)
