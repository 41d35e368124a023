"""Which values of a listing are built in, where the listing does not say."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from condor_lint.catalog import Version, catalog_for, store
from condor_lint.catalog.facts import FROM_THE_BUILD
from condor_lint.language import host_facts, typed
from condor_lint.language.configuration import Configuration, load
from condor_lint.language.recipe import Facts, Recipe
from condor_lint.language.records import UNKNOWN_PART
from condor_lint.sources.dumps.listing import Form, Item, Listing, Setter

_REFERENCE = re.compile(r"(?<!\$)\$(?=[A-Za-z_]*\()")
_DETECTED = host_facts.DETECTED | {"CONFIG_ROOT"}


def literal(text: str) -> str:
    """A raw value that expands to this text."""
    return _REFERENCE.sub("$(DOLLAR)", text)


@cache
def _of_every_release() -> Mapping[str, Sequence[str]]:
    defaults: dict[str, list[str]] = {}
    for name, _, text in store.rows("defaults"):
        defaults.setdefault(name, []).append(store.unescape(text))
    return defaults


def looks_expanded(items: Sequence[Item], excerpt: bool) -> bool:
    """Whether `-expand` was given: without it, hundreds of defaults still hold their references."""
    referring = [item for item in items if _REFERENCE.search(item.value)]
    if excerpt or len(items) < 100:
        return not referring
    return not any(item.value in _of_every_release().get(item.name, ()) for item in referring)


def with_setters(listing: Listing, assumed: Version) -> Iterator[Item]:
    """The items, none of them UNTOLD. A default is given back as its raw text where that yields the same value."""
    version = listing.version or assumed
    defaults = catalog_for(version).defaults
    exact = listing.version is not None and catalog_for(version).knows_names
    values = (*listing.undetected.items(), *((item.name, literal(item.value)) for item in listing.items))
    view = load(Recipe((), version, facts=Facts(values)), listing.subsystem)
    for item in listing.items:
        if item.setter is not Setter.UNTOLD:
            yield item
            continue
        if item.name in _DETECTED:
            yield replace(_raw(item, listing.form), setter=Setter.DETECTED)
            continue
        own = [defaults[name] for name in (f"{listing.subsystem}.{item.name}", item.name) if name in defaults]
        # A packager may backport a knob, with its default, to a release that lacks it.
        others = () if exact and catalog_for(version).knob(item.name) else _of_every_release().get(item.name, ())
        if any(_yields(default, item, listing.form, view, version) for default in own):
            yield replace(item, value=defaults.get(item.name, ""), setter=Setter.DEFAULT)
            continue
        built_in = (
            item.as_stock
            or FROM_THE_BUILD.fullmatch(item.name)
            or any(_yields(default, item, listing.form, view, version) for default in others)
            or (listing.form is not Form.RAW and any(_may_yield(default, item, view) for default in own))
        )
        yield replace(_raw(item, listing.form), setter=Setter.DEFAULT if built_in else Setter.SITE)


def _raw(item: Item, form: Form) -> Item:
    return item if form is Form.RAW else replace(item, value=literal(item.value))


def _yields(default: str, item: Item, form: Form, view: Configuration, version: Version) -> bool:
    if form is Form.RAW or "$" not in default:
        text = default
    elif UNKNOWN_PART in (text := view.expand(default).sketch):
        return False
    if text.split() == item.value.split():
        return True
    if form is not Form.EVALUATED:
        return False
    try:
        if item.value in ("true", "false"):
            return typed.read_boolean(text or "false", version) == (item.value == "true")
        return typed.read_double(text or "0", version) == float(item.value)
    except (typed.Invalid, typed.Undecidable, ValueError):
        return False


def _may_yield(default: str, item: Item, view: Configuration) -> bool:
    """For a default that draws a random number, or names something that the listing lacks."""
    start, *later = view.expand(default).sketch.split(UNKNOWN_PART)
    if not later or not (start + "".join(later)).strip():
        return False
    value = item.value
    return (
        value.startswith(start.lstrip()) and value.endswith(later[-1].rstrip()) and all(p in value for p in later[:-1])
    )
