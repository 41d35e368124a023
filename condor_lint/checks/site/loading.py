"""From the files of a site's rules to a rule book. Every error names the file and the key."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache, lru_cache
from importlib import resources
from typing import Any, TypeVar

from condor_lint.catalog import Kind
from condor_lint.checks.rule_type import rule_from_table
from condor_lint.checks.site.condition import Condition, Message, parse_condition, parse_message
from condor_lint.checks.site.judging import SiteRule
from condor_lint.checks.site.knobs import Macros
from condor_lint.checks.site.operands import BadRule
from condor_lint.findings import UsageError
from condor_lint.pool import RuleFiles
from condor_lint.sources.settings.reading import parse_toml
from condor_lint.sources.settings.schema import BadSetting
from condor_lint.spelling import best_guess

T = TypeVar("T")

_KINDS = {
    "string": Kind.STRING,
    "integer": Kind.LONG,
    "real": Kind.DOUBLE,
    "boolean": Kind.BOOLEAN,
    "expression": Kind.EXPRESSION,
}


@lru_cache(maxsize=4)
def load_rules(files: RuleFiles, built_in: tuple[str, ...]) -> tuple[SiteRule, ...]:
    """Takes path and content. A rule that is named twice counts once. Raises UsageError."""
    seen: dict[str, tuple[str, bytes]] = {}
    for path, content in files:
        first, same = seen.setdefault(os.path.basename(path).removesuffix(".toml"), (path, content))
        if same != content:
            names = " and ".join(map(os.path.relpath, (first, path)))
            raise UsageError(f"{names} give two rules one id; rename one")
    return tuple(_load(rule_id, *seen[rule_id], built_in) for rule_id in sorted(seen))


def _load(rule_id: str, path: str, content: bytes, built_in: tuple[str, ...]) -> SiteRule:
    try:
        _require_own_id(rule_id, built_in)
        table = dict(parse_toml(content))
        _validate(table)
        return _site_rule(rule_id, table)
    except (BadSetting, ValueError) as error:
        raise UsageError(f"{os.path.relpath(path)}: {error}") from None
    except RecursionError:
        raise UsageError(f"{os.path.relpath(path)}: it is nested too deeply") from None


def _require_own_id(rule_id: str, built_in: tuple[str, ...]) -> None:
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", rule_id):
        raise ValueError("the file's name is the rule's id, so it takes only lower-case letters, digits and hyphens")
    if rule_id in built_in:
        raise ValueError(f"{rule_id} is the id of a built-in rule; rename the file, say to site-{rule_id}.toml")


@cache
def schema() -> Any:
    return json.loads(resources.files("condor_lint").joinpath("schemas/site-rule.json").read_text("utf-8"))


def _validate(table: Mapping[str, Any]) -> None:
    """The schema's `title` of a key says what it must be."""
    from jsonschema import Draft7Validator

    stated_format = table.get("format", 1)
    if isinstance(stated_format, int) and stated_format > 1:
        raise BadSetting(["format"], f"format {stated_format} needs a newer condor-lint; this one reads format 1")
    # A misspelt key is the cause of a missing one.
    errors = Draft7Validator(schema()).iter_errors(table)
    error: Any = min(errors, key=lambda each: each.validator != "additionalProperties", default=None)
    if error is None:
        return
    key = list(error.absolute_path)
    if error.validator == "additionalProperties":
        known = list(error.schema["properties"])
        unknown = next(name for name in error.instance if name not in known)
        near = best_guess(unknown.lower(), known)
        hint = f"did you mean {near}?" if near else f"the choices are {', '.join(known)}"
        if key and unknown in schema()["properties"]:
            hint = "move it above the first table"
        raise BadSetting([*key, unknown], f"unknown key; {hint}")
    if error.validator == "required":
        raise BadSetting([next(name for name in error.validator_value if name not in table)], "it is missing")
    if "propertyNames" in error.absolute_schema_path:
        key.append(error.instance)
    choices = error.schema.get("enum")
    raise BadSetting(key, "it must be " + (f"one of {', '.join(choices)}" if choices else error.schema["title"]))


def _site_rule(rule_id: str, table: dict[str, Any]) -> SiteRule:
    macros = {name.upper(): _KINDS[kind] for name, kind in table.get("macros", {}).items()}
    condition = _parsed(parse_condition, table, "condition", macros)
    message = _parsed(parse_message, table, "message", macros) if "message" in table else None
    releases: dict[str, str] = {
        key: text + ".0" * (2 - text.count(".")) for key, text in table.items() if key in ("since", "until")
    }
    rule = rule_from_table(rule_id, {**table, **releases, "summary": " ".join(table["summary"].split())})
    if rule.since and rule.until and rule.until <= rule.since:
        raise BadSetting(["until"], f"it must be later than since, {rule.since}")
    _require_roles_agree(table.get("roles", ()), condition, message)
    return SiteRule(replace(rule, roles=condition.roles), condition, message)


def _parsed(parse: Callable[[str, Macros], T], table: Mapping[str, Any], key: str, macros: Macros) -> T:
    try:
        return parse(table[key].strip(), macros)
    except BadRule as error:
        raise BadSetting([key], str(error)) from None


def _require_roles_agree(stated: Iterable[str], condition: Condition, message: Message | None) -> None:
    read = [role.value for role in condition.roles]
    if stated and set(stated) != set(read):
        raise BadSetting(["roles"], f"the condition reads {' and '.join(read)}; list just that, or leave the key out")
    for operand in message.operands if message else ():
        if not set(operand.roles) <= set(condition.roles):
            raise BadSetting(["message"], f"{operand.name} needs a role that the condition does not read")
