"""Reads files with placeholders, each of which is a hole unless condor-lint.toml gives its value."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import partial

from condor_lint.language.parsing.unrendered import template_language
from condor_lint.sources.classify.content import PIECE_KINDS
from condor_lint.sources.extract.rendering.reading import guarded, read_rendered
from condor_lint.sources.extract.rendering.sources import Sources, supplied
from condor_lint.sources.extract.rendering.values import Piece, Place, Text, Unknown, Value, as_bytes, pieces_of
from condor_lint.sources.extract.results import Extraction
from condor_lint.sources.extract.scene import Scene

_NAMED_AS_TEMPLATE = (".in", ".template", ".tmpl", ".tpl")
# Elsewhere, a word before the first @ makes it an identity, such as condor@POOL@example.org.
_IN_ANY_FILE = re.compile(r"(?m)^[ \t]*#.*|(?<![\w@])@@?([A-Z][A-Z0-9_]*)@@?", re.ASCII)
_IN_A_TEMPLATE = re.compile(
    r"(?m)^[ \t]*#.*|@@?([A-Za-z]\w*)@@?|%%?([A-Z]\w*)%%?|\b__([A-Z][A-Z0-9_]*)__\b"
    r"|(?<!\$)\$\{(\w+)[^}\n]{0,80}\}|(?<!\$)\$([A-Za-z_]\w*)\b(?!\()|\{\{-?\s*\.?(\w+)\s*-?\}\}",
    re.ASCII,
)
# A space before the = tells it from a shell's variable, and `X = $X` is how a template fills a knob.
_PLAIN_MACRO = re.compile(r"(?m)^[ \t]*(\w+)[ \t]+=[ \t]*[^$\s][^$\n]*$", re.ASCII)


def extract(scene: Scene) -> Extraction:
    sources, found = Sources(scene), Extraction()
    for path in scene.candidates:
        if not path.startswith("/etc/") and (
            path.endswith(_NAMED_AS_TEMPLATE) or scene.survey.content(path).kind in PIECE_KINDS
        ):
            found += guarded(path, partial(_read, path, sources))
    return found


def _read(path: str, sources: Sources) -> Extraction:
    whole = sources.whole(path).pieces[0]
    pattern = _IN_A_TEMPLATE if path.endswith(_NAMED_AS_TEMPLATE) else _IN_ANY_FILE
    pieces = tuple(_pieces(path, whole, pattern, supplied(sources.scene.inputs.variables)))
    text = Text(pieces)
    if (
        len(pieces) == 1
        or template_language(path, as_bytes(str(text)))
        or re.search(r"\{\{-? *(if|range|end|\.)", str(text))
    ):
        return Extraction()  # a plain file, or a template of a language that this does not read
    return read_rendered(text, path, sources)


def _pieces(path: str, whole: Piece, pattern: re.Pattern[str], given: Mapping[str, Value]) -> Iterator[Piece]:
    done = 0
    # `$X` of a macro that the file itself sets is a slip for `$(X)`, which the rules report.
    slips = {f"${name}" for name in _PLAIN_MACRO.findall(whole.text) if name not in given}
    for found in pattern.finditer(whole.text):
        if found.lastindex and found[0] not in slips:
            value = given.get(found[found.lastindex], Unknown(f"{found[0]} is filled in when the file is deployed"))
            yield whole.cut(done, found.start())
            yield from (piece._replace(place=Place(path, *found.span())) for piece in pieces_of(value))
            done = found.end()
    yield whole.cut(done, len(whole.text))
