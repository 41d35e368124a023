"""Puts what several hosts evidently share, such as a `common` folder, under each of them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace

from condor_lint.language.recipe import Folder, RootFile
from condor_lint.sources.classify import naming
from condor_lint.sources.discovery.drafts import Draft, Layer, Reader
from condor_lint.sources.tree.disk import lineage


def with_shared_layers(reader: Reader, drafts: Sequence[Draft]) -> list[Draft]:
    """The drafts with the shared ones moved into the hosts beside and below them."""
    bases: dict[str, list[Draft]] = {}
    for draft in drafts:
        scope = _scope(reader, draft)
        if scope:
            bases.setdefault(scope, []).append(draft)
    base_paths = {base.path for each in bases.values() for base in each if not base.root}
    used: set[str] = set()
    layered = []
    for draft in drafts:
        if draft.path in base_paths or draft.fragment:
            layered.append(draft)
            continue
        above = [base for folder in reversed(list(lineage(draft.path))) for base in _usable(bases.get(folder, ()))]
        under = [base for base in above if _suits(reader, base, draft)]
        used.update(base.path for base in under)
        layered.append(replace(draft, layers=_in_order(under) + draft.layers) if under else draft)
    return [draft for draft in layered if draft.path not in used or (draft.root and reader.roles(draft))]


def _usable(bases: Sequence[Draft]) -> Sequence[Draft]:
    """Several root files side by side are hosts, not a base."""
    return bases if sum(base.root is not None for base in bases) < 2 else ()


def _scope(reader: Reader, draft: Draft) -> str | None:
    """The folder whose hosts would share this draft, if it looks shared."""
    if draft.root and os.path.basename(draft.root) == "condor_config":
        return _named_scope(draft.path) or os.path.dirname(draft.root)
    scope = _named_scope(draft.path)
    if scope is None and naming.is_config_folder(draft.path) and naming.is_plain(os.path.basename(draft.path)):
        scope = None if draft.hints else os.path.dirname(draft.path)
    return scope if scope and not _states_role(reader, draft) else None


def _states_role(reader: Reader, draft: Draft) -> bool:
    """Judged by the files' text where that is enough, so that a large pool is not evaluated twice."""
    survey = reader.survey
    parts = (survey.children(layer.path)[0] if isinstance(layer, Folder) else [layer.path] for layer in draft.layers)
    contents = [survey.content(path) for paths in parts for path in paths]
    if draft.root or any(content.includes for content in contents):
        return bool(reader.read(draft).stated_roles)
    return any(content.roles for content in contents)


def _named_scope(path: str) -> str | None:
    """The parent of `common` in `common.conf`, `common/10-pool.conf` or `common/etc/condor/config.d`."""
    for depth, above in enumerate(lineage(path)):
        name = os.path.basename(above)
        if naming.is_shared(name):
            return os.path.dirname(above)
        if depth and not naming.is_plain(name):
            break
    return None


def _suits(reader: Reader, base: Draft, host: Draft) -> bool:
    by_name = _named_scope(base.path) is not None
    if host.root:
        # A root file that names its folders by relative paths has said all that it reads.
        return by_name and not base.root and "/etc/condor" in reader.survey.content(host.root).local_sources
    if base.root and reader.roles(base):
        return os.path.dirname(host.path) == os.path.dirname(base.root) and not naming.is_config_folder(host.path)
    return by_name or bool(host.hints) or _states_role(reader, host)


def _in_order(bases: Sequence[Draft]) -> tuple[Layer, ...]:
    """The nearest root file, then the other layers from the most general down."""
    layers = [layer for base in bases for layer in base.layers]
    roots = [layer for layer in layers if isinstance(layer, RootFile)]
    return (*roots[-1:], *(layer for layer in layers if not isinstance(layer, RootFile)))
