"""From listings to a Host."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from condor_lint.catalog import DEFAULT_VERSION, Version, catalog_for
from condor_lint.language.configuration import load
from condor_lint.language.recipe import Given, Recipe
from condor_lint.language.records import Assignment, Gap
from condor_lint.pool import Extent, Host, Role, Source
from condor_lint.pool.roles import roles_of_daemons, running_roles
from condor_lint.sources.dumps.defaults import with_setters
from condor_lint.sources.dumps.listing import Form, Item, Listing, Setter
from condor_lint.sources.settings.options import Stated
from condor_lint.sources.settings.stated import Statements

_ASKER = ("SUBSYSTEM", "LOCALNAME")
_LONGEST = 100_000


def listed_host(
    statements: Statements,
    name: str,
    views: Sequence[Listing],
    source: Source,
    roles: frozenset[Role] = frozenset(),
    own: Stated | None = None,
) -> Host:
    """A host from HTCondor's own account of it, with `roles` added. Only the command line outranks its version."""
    host = host_of(name, views, source)
    own = own or Stated()
    stated = statements.about(name, roles or host.roles, replace(own, version=views[0].version or own.version))
    if stated != Stated(views[0].version):
        host = host_of(name, views, source, stated)
    return replace(host, roles=host.roles | roles)


def host_of(name: str, views: Sequence[Listing], source: Source, stated: Stated | None = None) -> Host:
    """The host that these listings describe, with the roles of its DAEMON_LIST.

    Each listing is one subsystem's view, and the first stands for every other. `stated` outranks them.
    """
    stated = stated or Stated()
    first = views[0]
    version = stated.version or first.version or DEFAULT_VERSION
    settled = [replace(view, items=tuple(with_setters(view, version))) for view in views]
    shared, *own = (_given(view, settled, version) for view in settled)
    differing = tuple((view.subsystem, given) for view, given in zip(views[1:], own) if given != shared)
    facts = Stated(detected=tuple(_facts(settled[0], first.version or version).items())).then(stated).facts
    recipe = Recipe((replace(shared, views=differing),), version, facts=facts)
    master = load(recipe, "MASTER")
    daemon_list = "" if first.excerpt else master.lookup("DAEMON_LIST").text or ""  # even if it is the default
    return Host(
        name,
        running_roles(master) | roles_of_daemons(daemon_list),
        recipe,
        Extent.FRAGMENT if first.excerpt else Extent.WHOLE,
        version_assumed=not (stated.version or first.version),
        sysctl=stated.sysctl,
        source=source,
        expanded=first.form is not Form.RAW,
    )


def _facts(view: Listing, version: Version) -> dict[str, str]:
    """What was detected, and the built-in values that differ from the catalog's."""
    defaults = catalog_for(version).defaults
    facts = view.undetected
    if view.machine and view.subsystem == "TOOL":
        facts["FULL_HOSTNAME"] = view.machine
    for item in view.items:
        if item.setter is Setter.DETECTED or (item.setter is Setter.DEFAULT and item.value != defaults.get(item.name)):
            facts[item.name] = item.value
    return {name: value for name, value in facts.items() if name not in _ASKER}


def _given(view: Listing, views: Sequence[Listing], version: Version) -> Given:
    hidden = _hidden(view)
    items = [item for item in view.items if item.name not in hidden]
    unknown, gaps = list(view.unknown), list(view.gaps)
    for name, winner in hidden.items():
        others = (other for other in views if name not in _hidden(other))
        if plain := next((item for other in others for item in other.items if item.name == name), None):
            items.append(plain)
        elif winner.setter is Setter.SITE and len(views) == 1:
            why = f"the output shows {winner.spelling} in its place"
            unknown.append((name, why))
            gaps.append(Gap(name, why, winner.origin))
    site = [item for item in dict.fromkeys(items) if item.setter is Setter.SITE and item.name not in _ASKER]
    if view.has_defaults:
        site.sort(key=lambda item: (item.origin.file is None, str(item.origin.file), item.origin.line or 0, item.name))
    built_in = {item.name: item.value for item in items if item.setter is not Setter.SITE}
    defaults = catalog_for(view.version or version).defaults
    assignments = _assignments(site, {**defaults, **built_in})
    shared = _facts(views[0], view.version or version) if view is not views[0] else None
    own = (item for item in items if item.setter is Setter.DEFAULT and "." not in item.name)
    extra = [
        item for item in own if shared is not None and item.name not in shared and item.value != defaults.get(item.name)
    ]
    return Given(
        assignments,
        tuple(gaps),
        tuple(unknown),
        view.problems,
        built_in=tuple((item.name, item.value) for item in extra),
        read_as=view.subsystem,
    )


def _hidden(view: Listing) -> dict[str, Item]:
    """Where X has a value under the asker's prefix, that is printed for X too: under its full name, unless expanded."""
    prefix = f"{view.subsystem}."
    counts = Counter(item.name for item in view.items)
    hidden = {}
    for item in view.items if view.has_defaults else ():
        if item.name.startswith(prefix):
            plain = item.name[len(prefix) :]
            in_its_place = plain not in counts and (counts[item.name] > 1 or item.setter is not Setter.SITE)
            if in_its_place or (view.form is not Form.RAW and plain in counts):
                hidden[plain] = item
    return hidden


def _around_own_name(item: Item) -> list[str]:
    own = item.name.partition(".")[2] or item.name
    if "$(" not in item.value or own not in item.value.upper():  # compiling a pattern for every name is slow
        return [item.value]
    return re.split(rf"(?i)\$\((?:{re.escape(own)}|{re.escape(item.name)})(?::[^()]*)?\)", item.value)


def _assignments(site: Sequence[Item], built_in: Mapping[str, str]) -> tuple[Assignment, ...]:
    """Resolves what HTCondor resolves as it reads (expand_self_macro), where the listing still shows it.

    That is `$(X)` in `SCHEDD.X`, which only the schedd resolves, and `$(X)` in an X that someone added to the output.
    """
    raws = dict(built_in)
    assignments: dict[str, Assignment] = {}
    for item in sorted(site, key=lambda item: "." in item.name):
        parts = _around_own_name(item)
        earlier = raws.get(item.name, raws.get(item.name.partition(".")[2], ""))
        raw = raws[item.name] = earlier.join(parts) if len(earlier) * (len(parts) - 1) < _LONGEST else item.value
        operator = "@=" if "\n" in raw else "="
        assignments[item.name] = Assignment(
            item.name, item.spelling, item.value, raw, item.origin, operator, extends=len(parts) > 1
        )
    return tuple(assignments[name] for name in dict.fromkeys(item.name for item in site))
