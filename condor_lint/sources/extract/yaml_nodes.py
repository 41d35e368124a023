"""YAML as values that know where they stand in their file.

PyYAML parses it, as YAML 1.1, which is what Ansible and Kubernetes read. No tag constructs anything. An alias is the
same node again and never a copy, and a document that its aliases would make huge is refused, so any tree can be walked.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any, Union

import yaml

from condor_lint.language.document import Document, Slice

MAX_BYTES = 4_000_000
MAX_DEPTH = 60
MAX_NODES = 300_000  # with every alias written out

_CORE = "tag:yaml.org,2002:"
_TYPED = {_CORE + name for name in ("null", "bool", "int", "float")}
_WORDS = {
    '"': re.compile(r"\\(?:x..|u.{4}|U.{8}|\r\n|.)|[^\s\\]+", re.DOTALL),
    "'": re.compile(r"''|[^\s']+"),
    "": re.compile(r"\S+"),
}
_PROPERTIES = re.compile(r"(?:[&!]\S*\s+(?:#.*\s+)*)*")


class YamlError(ValueError):
    """Says why a file cannot be read, and at which line."""


@dataclass(frozen=True)
class YamlFile:
    name: str
    source: bytes
    text: str  # without the byte-order mark

    def offset(self, index: int) -> int:
        """The byte at which a character of the text starts."""
        return index if self._offsets is None else self._offsets[index]

    @cached_property
    def _offsets(self) -> list[int] | None:
        if len(self.text) == len(self.source):
            return None
        mark = len(codecs.BOM_UTF8) if self.source.startswith(codecs.BOM_UTF8) else 0
        return list(accumulate((len(character.encode()) for character in self.text), initial=mark))


@dataclass(frozen=True, eq=False)
class _Placed:
    file: YamlFile = field(repr=False)
    first: int  # characters of the file's text
    last: int
    line: int

    @property
    def start(self) -> int:
        return self.file.offset(self.first)

    @property
    def end(self) -> int:
        return self.file.offset(self.last)

    def get(self, *keys: str) -> Node | None:
        """The node under these keys, as in `pod.get("spec", "volumes")`, or None if the shape is any other."""
        node: Any = self
        for key in keys:
            node = node.entries.get(key) if isinstance(node, Mapping) else None
        return node  # type: ignore[no-any-return]

    def string(self, *keys: str) -> str:
        """The text of the scalar under these keys, else the empty string."""
        node = self.get(*keys)
        return node.text if isinstance(node, Scalar) and node.value is not None else ""

    def elements(self, *keys: str) -> list[Node]:
        """The items of the sequence under these keys, else none."""
        node = self.get(*keys)
        return node.items if isinstance(node, Sequence) else []

    def members(self, *keys: str) -> dict[str, Node]:
        """The entries of the mapping under these keys, else none."""
        node = self.get(*keys)
        return node.entries if isinstance(node, Mapping) else {}


@dataclass(frozen=True, eq=False)
class Scalar(_Placed):
    text: str
    value: str | int | float | bool | None  # `yes` is True and `010` is 8; a date stays text
    style: str  # empty for a plain scalar, else one of ' " | >

    def slices(self) -> tuple[Slice, ...]:
        """The text, with its map back to the file. Indentation, escapes and folded line ends are not literal."""
        merged: list[tuple[list[str], int, int, bool]] = []
        for text, first, last in self._pieces():
            literal = self.file.text[first:last] == text
            if text and literal and merged and merged[-1][2:] == (first, True):
                merged[-1][0].append(text)
                merged[-1] = (merged[-1][0], merged[-1][1], last, True)
            elif text:
                merged.append(([text], first, last, literal))
        offset = self.file.offset
        slices = (Slice("".join(texts).encode(errors="replace"), offset(a), offset(b)) for texts, a, b, _ in merged)
        return tuple(slices) or (Slice(b"", self.start, self.start),)

    def document(self) -> Document:
        return Document.extracted(self.file.name, self.file.source, self.slices())

    def _pieces(self) -> Iterator[tuple[str, int, int]]:
        """Every style keeps its words in order and changes only the space between them, so the words are paired up."""
        raw, text, done = self.file.text, self.text, 0
        position, last = self._content()
        for word in _WORDS.get(self.style, _WORDS[""]).finditer(raw, position, last):
            meaning = self._meaning(word.group())
            found = text.find(meaning, done)
            if found < 0:
                break
            yield from self._space(text[done:found], position, word.start())
            yield meaning, word.start(), word.end()
            done, position = found + len(meaning), word.end()
        yield from self._space(text[done:], position, last)

    def _content(self) -> tuple[int, int]:
        """The range without the anchor, the tag, the quotes and the header of a block."""
        raw = self.file.text
        properties = _PROPERTIES.match(raw, self.first, self.last)
        first = properties.end() if properties else self.first
        if self.style in ("|", ">"):
            return raw.find("\n", first, self.last) + 1 or self.last, self.last
        return (first + 1, self.last - 1) if self.style else (first, self.last)

    def _meaning(self, word: str) -> str:
        if self.style == '"' and word.startswith("\\"):
            if word[1] in "xuU":
                return chr(int(word[2:], 16))
            return yaml.scanner.Scanner.ESCAPE_REPLACEMENTS.get(word[1], "")
        return "'" if self.style == "'" and word == "''" else word

    def _space(self, text: str, first: int, last: int) -> Iterator[tuple[str, int, int]]:
        raw = self.file.text[first:last]
        if text != raw and "\n" in text and text.count("\n") == raw.count("\n"):
            for line, raw_line in zip(text.split("\n")[:-1], raw.split("\n")):
                yield line + "\n", first, first + len(raw_line) + 1
                first += len(raw_line) + 1
            text, raw = text.rpartition("\n")[2], raw.rpartition("\n")[2]
        shared = len(text) if raw.endswith(text) else 0
        yield text[: len(text) - shared], first, last - shared
        yield text[len(text) - shared :], last - shared, last


@dataclass(frozen=True, eq=False)
class Sequence(_Placed):
    items: list[Node]


@dataclass(frozen=True, eq=False)
class Mapping(_Placed):
    entries: dict[str, Node]  # by the text of the key; `<<` is merged in, and the last of two equal keys wins
    keys: dict[str, Scalar]


@dataclass(frozen=True, eq=False)
class Tagged(_Placed):
    """A value that only its own program can read, such as `!vault`."""

    tag: str
    content: Node


Node = Union[Scalar, Sequence, Mapping, Tagged]


def read_yaml(name: str, source: bytes) -> list[Node]:
    """The documents of a file. Raises YamlError."""
    if len(source) > MAX_BYTES:
        raise YamlError(f"it is larger than {MAX_BYTES:,} bytes")
    try:
        return _Composer(YamlFile(name, source, source.decode("utf-8-sig"))).documents()
    except UnicodeDecodeError as error:
        line = source.count(b"\n", 0, error.start) + 1
        raise YamlError(f"line {line} is not UTF-8") from None
    except yaml.MarkedYAMLError as error:
        place = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise YamlError(f"it is not valid YAML{place}: {error.problem}") from None
    except yaml.YAMLError as error:
        raise YamlError(f"it is not valid YAML: {str(error).splitlines()[0]}") from None


class _Composer:
    """Builds nodes from the parser's events. PyYAML's own composer sets no limit on aliases."""

    def __init__(self, file: YamlFile) -> None:
        self.file = file
        self.loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)(file.text)
        self.anchors: dict[str, tuple[Node, int, int]] = {}  # the node, its size and its height
        self.size = 0
        self.deepest = 0

    def documents(self) -> list[Node]:
        found = []
        while (event := self.loader.get_event()) is not None:
            if isinstance(event, yaml.DocumentStartEvent):
                self.anchors.clear()
                found.append(self._node(self.loader.get_event(), 0))
        return found

    def _node(self, event: Any, depth: int) -> Node:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise YamlError(f"the alias *{event.anchor} has no finished anchor before it")
            node, size, height = self.anchors[event.anchor]
            self._count(size, depth + height)
            return node
        size_before, deepest_before, self.deepest = self.size, self.deepest, depth
        self._count(1, depth)
        node = self._scalar(event) if isinstance(event, yaml.ScalarEvent) else self._collection(event, depth)
        if event.tag and event.tag != "!" and not event.tag.startswith(_CORE):
            node = Tagged(self.file, node.first, node.last, node.line, event.tag, node)
        if event.anchor:
            self.anchors[event.anchor] = node, self.size - size_before, self.deepest - depth
        self.deepest = max(self.deepest, deepest_before)
        return node

    def _count(self, size: int, depth: int) -> None:
        self.size += size
        self.deepest = max(self.deepest, depth)
        if self.size > MAX_NODES:
            raise YamlError(f"with its aliases written out, it holds more than {MAX_NODES:,} values")
        if depth > MAX_DEPTH:
            raise YamlError(f"it is nested more than {MAX_DEPTH} levels deep")

    def _place(self, first: Any, last: Any) -> tuple[YamlFile, int, int, int]:
        end = len(self.file.text)
        return self.file, min(first.start_mark.index, end), min(last.end_mark.index, end), first.start_mark.line + 1

    def _scalar(self, event: Any) -> Scalar:
        value = event.value
        tag = event.tag or self.loader.resolve(yaml.ScalarNode, value, event.implicit)
        if tag in _TYPED and len(value) < 100:
            try:
                value = self.loader.yaml_constructors[tag](self.loader, yaml.ScalarNode(tag, value))
            except (ValueError, LookupError):
                value = event.value
        return Scalar(*self._place(event, event), event.value, value, event.style or "")

    def _collection(self, start: Any, depth: int) -> Node:
        children = []
        while not isinstance(event := self.loader.get_event(), yaml.CollectionEndEvent):
            children.append(self._node(event, depth + 1))
        if isinstance(start, yaml.SequenceStartEvent):
            return Sequence(*self._place(start, event), children)
        mapping = Mapping(*self._place(start, event), {}, {})
        for key, value in zip(children[::2], children[1::2]):
            if isinstance(key, Scalar) and key.text == "<<" and not key.style:
                for merged in value.elements() or [value]:
                    if isinstance(merged, Mapping):
                        for name in [name for name in merged.entries if name not in mapping.entries]:
                            mapping.entries[name], mapping.keys[name] = merged.entries[name], merged.keys[name]
            elif isinstance(key, Scalar):
                mapping.entries[key.text], mapping.keys[key.text] = value, key
        return mapping
