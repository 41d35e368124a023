"""Recognising a Jinja or ERB template that has not been rendered."""

from __future__ import annotations

import re

_ERB = re.compile(rb"<%[=#-]?\s|<%=|<%[-#]?[a-z@]")
_JINJA_TAG = re.compile(rb"\{%[-+]?\s*[a-z]{2,}\b|^\s*\{#")
_BRACES = re.compile(rb"(?<!\{)\{\{-?([^{}]{1,300})\}\}")
# A ClassAd list of lists holds literals or commas, and a Go template (docker --format) names fields with a dot.
_JINJA_EXPRESSION = re.compile(rb"\s*\(*[A-Za-z_](?![^|]*\s\.)(?:[^,]*|.*[(\[].*)|[^|]*\|\s*[a-z].*")


def template_language(path: str, data: bytes) -> str | None:
    """The name of the template language whose markup stands outside the file's comments, if any."""
    if not (b"{{" in data or b"{%" in data or b"{#" in data or b"<%" in data):
        return None
    named_jinja = path.endswith((".j2", ".jinja", ".jinja2"))
    closes_erb = b"%>" in data
    for line in data.split(b"\n"):
        if line.lstrip().startswith(b"#"):
            continue
        if closes_erb and _ERB.search(line):
            return "ERB"
        if _JINJA_TAG.search(line) or (named_jinja and b"{{" in line):
            return "Jinja"
        if any(_JINJA_EXPRESSION.fullmatch(inside) for inside in _BRACES.findall(line)):
            return "Jinja"
    return None
