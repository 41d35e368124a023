"""Validates condor-lint.toml against its JSON Schema, and words the first error in TOML's terms."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from condor_lint.spelling import best_guess

FILE_NAME = "condor-lint.toml"

_TOML_TYPES = {
    "object": "a table",
    "array": "a list",
    "string": "a string",
    "integer": "a whole number",
    "boolean": "true or false",
}


class BadSetting(Exception):
    def __init__(self, key: Iterable[str | int], problem: str) -> None:
        super().__init__(f"{_spelt(key)}: {problem}")


@cache
def schema() -> Any:
    from importlib import resources

    return json.loads(resources.files("condor_lint").joinpath("schemas/settings.json").read_text("utf-8"))


def validate(document: Mapping[str, Any]) -> None:
    """Raises BadSetting."""
    from jsonschema import Draft7Validator

    stated_format = document.get("format", 1)
    if isinstance(stated_format, int) and stated_format > 1:
        raise BadSetting(["format"], f"format {stated_format} needs a newer condor-lint; this one reads format 1")
    error: Any = next(Draft7Validator(schema()).iter_errors(document), None)
    if error is None:
        return
    key, rule = list(error.absolute_path), error.validator_value
    if error.validator == "additionalProperties":
        known = list(error.schema["properties"])
        unknown = next(name for name in error.instance if name not in known)
        raise BadSetting([*key, unknown], f"unknown key; {_choices(unknown, known)}")
    if rule in (1, "integer") and isinstance(error.instance, str) and re.fullmatch("[0-9]+", error.instance):
        raise BadSetting(key, "it must be a whole number, without quotes")
    if error.validator == "enum":
        raise BadSetting(key, f"{error.instance!r} is not allowed; {_choices(str(error.instance), rule)}")
    if error.validator == "type":
        expected = " or ".join(_TOML_TYPES[name] for name in ([rule] if isinstance(rule, str) else rule))
        raise BadSetting(key, f"it must be {expected}" + (", as in [hosts.NAME]" if key == ["hosts"] else ""))
    problems = {"minimum": f"it must be at least {rule}", "const": f"it must be {rule}"}
    raise BadSetting(key, problems.get(error.validator, "it must not be empty"))


def _choices(written: str, known: Sequence[str]) -> str:
    near = best_guess(written.lower(), known)
    return f"did you mean {near}?" if near else f"the choices are {', '.join(known)}"


def _spelt(key: Iterable[str | int]) -> str:
    text = ""
    for part in key:
        if isinstance(part, int):
            text += f"[{part}]"
        else:
            text += "." + (part if re.fullmatch(r"[\w-]+", part) else json.dumps(part))
    return text.removeprefix(".")
