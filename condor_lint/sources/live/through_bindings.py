"""This host's configuration through the Python bindings, which give expanded values and no origins."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence

from condor_lint.catalog import DEFAULT_VERSION, Version, catalog_for
from condor_lint.findings import UsageError
from condor_lint.language import bindings
from condor_lint.language.records import Origin
from condor_lint.sources.dumps.listing import Form, Item, Listing, version_in
from condor_lint.sources.live.reading import output_of

NAME = "the htcondor2 module"
_ORIGIN = Origin(label="this host")
_PROBE = os.path.join(os.path.dirname(__file__), "probe.py")


class Bindings:
    def version(self) -> Version | None:
        return version_in(bindings.htcondor2().version())

    def views(self, subsystems: Sequence[str]) -> Iterator[Listing]:
        # Run as a script, so that no module is taken from the working directory.
        output = output_of(NAME, [sys.executable, _PROBE, *subsystems])
        try:
            report = json.loads(output)
        except ValueError:
            raise UsageError(f"--live: {NAME} ended before it had read this host's configuration") from None
        version = version_in(report["version"])
        for subsystem, values in report["views"].items():
            items = tuple(_items(values, report["stock"][subsystem], version or DEFAULT_VERSION))
            why = "the bindings cannot give a value that is not UTF-8"
            unknown = tuple((name.upper(), why) for name, value in values.items() if value is None)
            yield Listing(items, Form.EVALUATED, version, subsystem, unknown=unknown)


def _items(values: Mapping[str, str | None], stock: Mapping[str, str | None], version: Version) -> Iterator[Item]:
    """`stock` is what the same bindings give with no configuration, which covers a release newer than the catalog."""
    for spelling, value in values.items():
        if value is not None:
            yield Item(spelling, value, _ORIGIN, as_stock=stock.get(spelling) == value)
    # The bindings leave out a knob that was set to nothing.
    emptied = catalog_for(version).defaults.keys() - {name.upper() for name in values}
    yield from (Item(name, "", _ORIGIN) for name in stock if name.upper() in emptied)
