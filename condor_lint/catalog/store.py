"""Reads the generated tables in data/.

A row is tab-separated: a key, the releases it holds for, then its facts. The releases are written as
half-open spans, "8.2.0-9.0.3,9.1.0-", so one row serves every release in which the fact is unchanged.
"""

from __future__ import annotations

import os
import re
from functools import cache
from typing import Optional

Release = tuple[int, int, int]
Span = tuple[Release, Optional[Release]]

_DATA = os.path.join(os.path.dirname(__file__), "data")
_ESCAPES = {"n": "\n", "t": "\t", "e": ""}


@cache
def rows(table: str) -> list[list[str]]:
    with open(os.path.join(_DATA, f"{table}.tsv"), encoding="utf-8") as file:
        return [line.split("\t") for line in file.read().split("\n") if line and line[0] != "#"]


def rows_at(table: str, release: Release) -> list[list[str]]:
    every_row = rows(table)
    holding = {text for text in {row[1] for row in every_row} if covers(text, release)}
    return [row for row in every_row if row[1] in holding]


def covers(text: str, release: Release) -> bool:
    return any(since <= release and (until is None or release < until) for since, until in spans(text))


@cache
def spans(text: str) -> tuple[Span, ...]:
    ends = (span.split("-") for span in text.split(","))
    return tuple((parse_release(since), parse_release(until) if until else None) for since, until in ends)


@cache
def parse_release(text: str) -> Release:
    major, minor, patch = text.split(".")
    return int(major), int(minor), int(patch)


def unescape(text: str) -> str:
    if "\\" not in text:
        return text
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text)
