"""The forms in which condor_q and condor_history print ads. Each is read piece by piece, whatever its size."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from condor_lint.sources.jobs.ads import ATTRIBUTES, JobAd, NoJobList

_LARGEST_AD = 16 * 2**20
_ENOUGH_TO_TELL = 4096
_BANNER = re.compile(r"\s*(?:(?:-- |\*\*\*|#).*\n\s*)*")  # "-- Schedd: ...", a history file's "*** Offset = ..."
# A wanted attribute, or the blank line or banner that ends an ad. The first test spares most lines the list of names.
_INITIALS = "".join(sorted({name[0] for name in ATTRIBUTES}))
_LONG_LINE = re.compile(
    rf"\n *(?:(?=[{_INITIALS}])({'|'.join(sorted(ATTRIBUTES))}) = (.*)|(?=\n|\*\*\*))", re.IGNORECASE | re.ASCII
)
_BETWEEN_JSON_ADS = re.compile(r"(?:[\s,\[\]]+|-- .*\n)*")


def ads_in(pieces: Iterable[str]) -> Iterator[JobAd]:
    """The ads in a text that arrives in pieces. Raises NoJobList."""
    rest, first = iter(pieces), ""
    for piece in rest:  # a pipe may hand over a few bytes at a time
        if len(first := first + piece) > _ENOUGH_TO_TELL:
            break
    start = first[_BANNER.match(first).end() :]  # type: ignore[union-attr]
    text = chain([start], rest)
    if not start:
        raise NoJobList("it is empty. Leave it out if the queue was empty, and else see whether the command failed")
    if re.match(r"\[\s*[{\]]|\{", start):
        return _json(text)
    if start.startswith(("<?xml", "<classads")):
        return _xml(text)
    return _long(text) if re.match(r"[\w.]+ = ", start) else _columns(text)


def _whole_lines(pieces: Iterable[str]) -> Iterator[str]:
    """The same text, cut so that each piece starts and ends with the line feed next to it."""
    begun = ""
    for piece in chain(pieces, ["\n\n"]):
        done, newline, begun = (begun + piece).rpartition("\n")
        if len(begun) > _LARGEST_AD:
            raise NoJobList(f"it has a line of more than {_LARGEST_AD // 2**20} MiB")
        if newline:
            yield f"\n{done}\n"


def _long(pieces: Iterable[str]) -> Iterator[JobAd]:
    """`-long`, and the history files of the spool."""
    ad: dict[str, object] = {}
    found = False
    for lines in _whole_lines(pieces):
        for name, value in _LONG_LINE.findall(lines):
            if name and value != "undefined":
                ad[name.lower()] = value.strip('" ')
            elif ad and not name:
                yield ad
                ad, found = {}, True
    if not found:
        raise NoJobList("none of its lines sets an attribute of a job")


def _json(pieces: Iterable[str]) -> Iterator[JobAd]:
    """`-json` and `-jsonl`, and several such outputs in a row."""
    decode, text, count = json.JSONDecoder(strict=False).raw_decode, "", 0
    seen: set[str] = set()
    wanted: dict[str, str] = {}
    for piece in pieces:
        text, at = text + piece, 0
        while (at := _BETWEEN_JSON_ADS.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            try:
                ad, at = decode(text, at)
            except (ValueError, RecursionError):
                break  # the next piece may complete it
            if not isinstance(ad, dict):
                raise NoJobList("it is JSON, but no list of ads")
            if not ad.keys() <= seen:
                seen.update(ad)
                wanted.update((name, name.lower()) for name in ad if name.lower() in ATTRIBUTES)
            count += 1
            yield {
                lower: value for name, lower in wanted.items() if isinstance(value := ad.get(name), (str, int, float))
            }
        text = text[at:]
        if len(text) > _LARGEST_AD:
            break
    if text:
        raise NoJobList(f"its JSON is cut short or broken after {count} ads")


def _xml(pieces: Iterable[str]) -> Iterator[JobAd]:
    """`-xml`. An ad may hold other ads, so only those at the top count."""
    builder = TreeBuilder()
    document = builder.start("document", {})  # through it, the tree can be read and emptied while it grows
    parser = XMLParser(target=builder)
    try:
        for piece in chain(pieces, [None]):
            parser.close() if piece is None else parser.feed(piece)
            for root in document:
                if root.tag != "classads":
                    raise NoJobList("it is XML, but no list of ads")
                whole = slice(None if piece is None else -1)
                yield from map(_xml_ad, root[whole])
                del root[whole]
    except ParseError as error:
        raise NoJobList(f"its XML is cut short or broken ({error})") from None


def _xml_ad(ad: Element) -> JobAd:
    wanted = [(name, each) for each in ad if (name := each.get("n", "").lower()) in ATTRIBUTES]
    return {name: text for name, each in wanted if (text := each.findtext("*"))}


def _columns(pieces: Iterable[str]) -> Iterator[JobAd]:
    """`-af:h`, with spaces, tabs or commas between the columns, or as a spreadsheet saves that again."""
    lines = (line for block in _whole_lines(pieces) for line in block.split("\n"))
    lines = (line for line in lines if line.strip(" \t,;") and not line.startswith("-- "))
    heading = next(lines, "")
    delimiter = next((each for each in "\t,;" if each in heading), "")
    rows = chain([heading], lines)
    if delimiter:
        cells = ([cell.strip() for cell in row] for row in csv.reader(rows, delimiter=delimiter, skipinitialspace=True))
    else:
        cells = (row.split() for row in rows)
    try:
        yield from _rows(next(cells, []), cells)
    except csv.Error as error:
        raise NoJobList(f"its columns cannot be read ({error})") from None


def _rows(names: list[str], rows: Iterable[list[str]]) -> Iterator[JobAd]:
    wanted = [(column, name.lower()) for column, name in enumerate(names) if name.lower() in ATTRIBUTES]
    if not wanted:
        raise NoJobList(
            "it is not the output of -long, -json, -jsonl, -xml or -af:h (-af needs its :h, for the headings)"
        )
    for number, row in enumerate(rows, 1):
        if row == names:  # the output of another schedd begins
            continue
        if len(row) != len(names):  # a value with a space in it, or an empty one
            raise NoJobList(
                f"row {number} does not fit its {len(names)} headings; -af:ht keeps columns apart with tabs"
            )
        yield {name: value for column, name in wanted if (value := row[column].strip('" ')) not in ("undefined", "")}
