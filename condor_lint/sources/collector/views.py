"""One daemon's configuration through RemoteParam: expanded values, a request each, with the defaults mixed in."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from condor_lint.catalog import DEFAULT_VERSION, Catalog, catalog_for
from condor_lint.language import host_facts
from condor_lint.language.records import Gap, Origin
from condor_lint.pool import ROLE_OF_DAEMON, Ad
from condor_lint.sources.dumps.listing import Form, Item, Listing, Setter, version_in

# A parent passes these to its child through the environment (daemon_core.cpp: Create_Process).
_INHERITED = re.compile(r"ANCESTOR_[0-9]+")
_OUT_OF_TIME = "the daemon's time limit ended before it was asked; raise --timeout"


def _catalog(ad: Ad) -> Catalog:
    return catalog_for(version_in(ad.version) or DEFAULT_VERSION)


def turns(ad: Ad, earlier: Sequence[Listing]) -> dict[str, int | None]:
    """When to ask for each name, the lowest first, or None for never. A name that is not here is the site's: turn 0.

    A machine's first daemon is asked for everything. The others are asked for what they may read, the master only
    for its own knobs, and all of them for what an earlier one showed under its own prefix.
    """
    catalog = _catalog(ad)
    family = {name for name, role in ROLE_OF_DAEMON.items() if role is ad.role} | {"MASTER"}
    found: dict[str, int | None] = {}
    for name in catalog.defaults.keys() - host_facts.DETECTED:
        knob = catalog.knob(name)
        readers = knob.readers if knob else frozenset()
        if not earlier:
            found[name] = 1 if readers & family else 3 if readers else 2
        else:
            found[name] = 1 if ad.subsystem in readers else 2 if ad.role and not readers else None
    for view in earlier:
        for name in (*_hidden(view, catalog), *(name for name, _ in view.unknown)):
            found[name] = 0
    return found


def _hidden(view: Listing, catalog: Catalog) -> Iterator[str]:
    prefix = f"{view.subsystem}."
    names = (*(item.name for item in view.items), *catalog.defaults)
    return (name[len(prefix) :] for name in names if name.startswith(prefix))


def view_of(ad: Ad, answer: Mapping[str, Any], asked: Mapping[str, int | None], earlier: Sequence[Listing]) -> Listing:
    """What the daemon was not asked for is taken from the machine's first."""
    catalog = _catalog(ad)
    origin = Origin(label="running value")
    first = {item.name: item.value for item in earlier[0].items} if earlier else {}
    items, unknown = [], []
    for spelling in answer["names"]:
        name = spelling.upper()
        value = answer["values"].get(spelling, first.get(name) if asked.get(name, 0) is None else None)
        if value is None:
            unknown.append((name, _OUT_OF_TIME))
        elif not _INHERITED.fullmatch(name):
            setter = Setter.DEFAULT if _is_backported(name, value, catalog) else Setter.UNTOLD
            items.append(Item(spelling, value, origin, setter))
    gaps = (Gap(f"{len(unknown)} values of {ad.title}", _OUT_OF_TIME),) if unknown else ()
    return Listing(
        tuple(items), Form.EXPANDED, version_in(ad.version), ad.subsystem, ad.machine, unknown=tuple(unknown), gaps=gaps
    )


def _is_backported(name: str, value: str, catalog: Catalog) -> bool:
    """A distribution's security patch brings a later release's knobs without changing the version."""
    return bool(value) and not catalog.knob(name) and catalog_for(DEFAULT_VERSION).defaults.get(name) == value
