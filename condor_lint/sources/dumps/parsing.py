"""Reads `-dump` (with `-verbose`, `-expand` or both) and `-summary`, as config_val.cpp prints them from 8.6 on."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from condor_lint.catalog import DEFAULT_VERSION, Version, catalog_for
from condor_lint.language.records import Gap, Origin
from condor_lint.sources.classify.dump_headers import HEADER
from condor_lint.sources.dumps.defaults import looks_expanded
from condor_lint.sources.dumps.listing import Form, Item, Listing, Setter, item_at, version_in
from condor_lint.sources.dumps.wrapping import streams

_ENTRY = re.compile(r"([^\s=#\[\]]+) ?(?:=(.*)|@=(\w+)\s*)", re.S)
_NOTE = re.compile(r" # (at|raw|expanded|default): ?(.*)", re.S)
_NOTE_GOES_ON = " #   "
_FOOTER = "# Contributing configuration file(s):"
_EXCERPT = "# Parameters with names that match "
_SOURCE = "# from "
# 8.x, and the first releases of 9, print the lines of a multi-line value with no mark around them.
_MARKS_BLOCKS = Version(10, 0, 0)


@dataclass
class _Entry:
    spelling: str
    lines: list[str]
    number: int
    source: str  # the summary's heading that it stands under
    appended: bool  # someone wrote it below the end of the output
    notes: dict[str, list[str]] = field(default_factory=dict)


def parse_dumps(path: str, text: str) -> list[Listing]:
    """One listing for each run of the tool. What precedes the first, such as a login banner, is passed over."""
    listings: list[Listing] = []
    silent: list[Gap] = []
    for host, printed, numbers in streams(text):
        starts = [found.start() for found in HEADER.finditer(printed)]
        if host and not starts:
            said = printed.strip().partition("\n")[0][:100]
            silent.append(Gap(f"the host {host}", f"it gave no configuration, but {said!r}", Origin(path, numbers[0])))
            continue
        before = counted = 0
        for start, end in zip(starts or [0], [*starts[1:], len(printed)]):
            before, counted = before + printed.count("\n", counted, start), start
            listing = _Parser(path, printed[start:end], numbers[before:]).listing()
            listings.append(replace(listing, machine=listing.machine or host))
    return [replace(first, gaps=(*first.gaps, *silent)) for first in listings[:1]] + listings[1:]


class _Parser:
    def __init__(self, path: str, text: str, numbers: Sequence[int]) -> None:
        self.path = path
        header = HEADER.match(text)
        self.header = header.groupdict("") if header else {}
        stated = re.search(r"^CONDOR_VERSION = (\S+)\s*\n", text, re.M)
        self.version = version_in(self.header.get("version") or (stated[1] if stated else ""))
        self.summary = bool(self.header.get("version"))
        self.verbose = "\n # at: " in text
        self.unmarked_blocks = not (self.version and self.version >= _MARKS_BLOCKS) and " @=end" not in text
        self.excerpt = not header
        self.ended = False
        self.depth = 0  # of the brackets that are open in the value being read
        self.cut = not text.endswith("\n")  # in the middle of the last entry
        self.entries: list[_Entry] = []
        self.gaps: list[Gap] = []
        self._read(zip(numbers, (line.rstrip("\r") for line in text.split("\n"))))

    def _read(self, lines: Iterator[tuple[int, str]]) -> None:
        source, note = "", ""
        strays: list[tuple[int, str]] = []
        line = ""
        for number, line in lines:
            last = self.entries[-1] if self.entries else None
            if last and (found := _NOTE.fullmatch(line)):
                self._place(strays)
                note = found[1]
                last.notes[note] = [found[2]]
                self.depth = _opened(line) if note != "at" else 0
            elif last and note in last.notes and line.startswith(_NOTE_GOES_ON):
                last.notes[note].append(line[len(_NOTE_GOES_ON) :])
            elif line.startswith(_FOOTER):
                self._place(strays)
                self.ended = True
            elif line.startswith(_EXCERPT):
                self.excerpt = True
            elif self.summary and line.startswith(_SOURCE):
                source = line[len(_SOURCE) :]
            elif (found := _ENTRY.fullmatch(line)) and not self._goes_on(found[1]):
                self._place(strays)
                value = self._block(lines, found[3]) if found[3] else self._value(lines, found[2])
                self.entries.append(_Entry(found[1], value, number, source, self.ended))
                self.depth = _opened(line)
            elif line.strip() and not line.lstrip().startswith("#"):
                strays.append((number, line))
                self.depth += _opened(line)
        prompt_follows = bool(strays) and not re.fullmatch(r"[\w.]+ ?@?", line)
        self.cut = self.cut and not (self.ended or prompt_follows)

    def _goes_on(self, name: str) -> bool:
        """Whether a line that looks like an entry is part of an unmarked multi-line value."""
        if not (self.unmarked_blocks and self.entries) or self.ended:
            return False
        return (self.verbose and not self.entries[-1].notes) or (self.depth > 0 and not name.isupper())

    def _place(self, strays: list[tuple[int, str]]) -> None:
        """Lines that are no entry continue the last value where blocks are unmarked, and are reported elsewhere."""
        if strays and self.entries and (self.unmarked_blocks or self._in_expansion()) and not self.ended:
            last = self.entries[-1]
            (list(last.notes.values())[-1] if last.notes else last.lines).extend(line for _, line in strays)
        elif strays and self.entries:
            number, line = strays[0]
            self.gaps.append(Gap(repr(line[:60]), "condor_config_val prints no such line", Origin(self.path, number)))
        strays.clear()

    def _in_expansion(self) -> bool:
        """Whether the last note expands a reference, which may bring several lines with no mark around them."""
        last = self.entries[-1]
        return list(last.notes)[-1:] == ["expanded"] and any("$" in line for line in last.lines)

    def _value(self, lines: Iterator[tuple[int, str]], value: str) -> list[str]:
        while self.ended and value.endswith("\\"):
            value = value[:-1] + next(lines, (0, ""))[1].strip()
        return [value]

    def _block(self, lines: Iterator[tuple[int, str]], tag: str) -> list[str]:
        body: list[str] = []
        for _, line in lines:
            if line.rstrip() == f"@{tag}":
                return body
            body.append(line)
        self.cut = True
        return body

    def _item(self, entry: _Entry) -> Item:
        value = "\n".join(filter(None, map(str.strip, entry.notes.get("raw", entry.lines))))
        # A daemon that is asked words its raw value as a whole statement.
        value = re.sub(rf"(?i)^([\w.]+\.)?{re.escape(entry.spelling)} = ?", "", value) if self._asked(entry) else value
        if place := entry.notes.get("at", [entry.source])[0]:
            return item_at(entry.spelling, value, place)
        setter = Setter.SITE if entry.appended or self.summary else Setter.UNTOLD
        return Item(entry.spelling, value, Origin(self.path, entry.number, entry.number), setter)

    def _asked(self, entry: _Entry) -> bool:
        return "raw" in entry.notes and bool(self.header.get("daemon"))

    def listing(self) -> Listing:
        unknown = self._lost()
        items = tuple(map(self._item, self.entries))
        values = {item.name: item.value for item in items}
        plain = not (self.verbose or self.summary)
        subsystem = self.header.get("daemon") or self.header.get("summarised") or values.get("SUBSYSTEM") or "TOOL"
        return Listing(
            items,
            Form.EXPANDED if plain and looks_expanded(items, self.excerpt) else Form.RAW,
            self.version,
            subsystem.upper(),
            self.header.get("machine") or self.header.get("name", ""),
            self.excerpt,
            not self.summary,
            unknown,
            tuple(self.gaps),
        )

    def _lost(self) -> tuple[tuple[str, str], ...]:
        """Drops an entry that was cut short. A dump is sorted, so it also tells which knobs never came."""
        if self.ended or not self.entries:
            return ()
        last = self.entries[-1]
        catalog = catalog_for(self.version or DEFAULT_VERSION)
        later: list[str] = []
        if not (self.summary or self.excerpt):
            later = sorted(name for name in catalog.names if name.lower() > last.spelling.lower())
        # Every release has defaults that sort as late as this.
        stops_early = bool(later) and last.spelling.lower() < "want_vacate"
        lacks_footer = bool(self.header.get("machine")) and not (self.verbose or self.excerpt)
        stops_early = stops_early or lacks_footer or (self.verbose and not last.notes and not self.summary)
        broken = self.cut and not (self.verbose and "raw" not in last.notes and len(last.notes) > 1)
        broken = broken or (self.verbose and len(last.notes) < 2 and not self.summary and stops_early)
        if not (broken or stops_early):
            return ()
        why = f"the output is cut short at {last.spelling}"
        self.gaps.append(Gap("the rest of the configuration", why, Origin(self.path, last.number)))
        names = [self.entries.pop().spelling.upper()] if broken else []
        return tuple((name, why) for name in names + (later if stops_early else []))


def _opened(line: str) -> int:
    return line.count("[") - line.count("]")
