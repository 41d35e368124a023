"""This host's configuration through condor_config_val."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from condor_lint.catalog import DEFAULT_VERSION, Version
from condor_lint.decoding import decode
from condor_lint.findings import UsageError
from condor_lint.language.limits import FILE_BYTES
from condor_lint.language.parsing.syntax import parse
from condor_lint.sources.classify.dump_headers import is_dump
from condor_lint.sources.dumps.listing import Item, Listing, version_in
from condor_lint.sources.dumps.parsing import parse_dumps
from condor_lint.sources.live.reading import output_of

NAME = "condor_config_val"


@dataclass
class Tool:
    program: str
    _starts: dict[str, dict[int, int]] = field(default_factory=dict)

    def version(self) -> Version | None:
        return version_in(decode(output_of(NAME, [self.program, "-version"], {"CONDOR_CONFIG": "ONLY_ENV"})))

    def views(self, subsystems: Sequence[str]) -> Iterator[Listing]:
        for subsystem in subsystems:
            text = decode(output_of(NAME, [self.program, "-dump", "-verbose", "-subsystem", subsystem]))
            if not is_dump(text):
                raise UsageError(f"--live: {self.program} printed no configuration for -dump -verbose")
            listing = parse_dumps(NAME, text)[0]
            items = tuple(self._at_first_line(item, listing.version or DEFAULT_VERSION) for item in listing.items)
            yield replace(listing, items=items, subsystem=subsystem)

    def _at_first_line(self, item: Item, version: Version) -> Item:
        """The tool names a statement's last line. Here the file is at hand to tell its first."""
        file, last = item.origin.file, item.origin.line
        if not (file and last):
            return item
        if file not in self._starts:
            statements = parse(str(file), regular_file(file), version).statements
            self._starts[file] = {each.last_line: each.line for each in statements if each.name}
        return replace(item, origin=replace(item.origin, line=self._starts[file].get(last, last)))


def regular_file(path: str) -> bytes:
    """The content; none if it is missing, unreadable, a device or too large."""
    with suppress(OSError, ValueError):
        status = os.stat(path)
        if stat.S_ISREG(status.st_mode) and status.st_size <= FILE_BYTES:
            with open(path, "rb") as stream:
                return stream.read()
    return b""
