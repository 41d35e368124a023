"""The file that `condor-lint learn` writes, and that `releases` in condor-lint.toml names."""

from __future__ import annotations

import json
import re

from condor_lint.catalog import Version, VersionError, parse_version
from condor_lint.catalog.learnt import Learnt

_FORMAT = 1
_FEWEST_DEFAULTS = 500  # every release since 8.0 has more
_AGAIN = "write it again with `condor-lint learn`"


def to_bytes(learnt: Learnt) -> bytes:
    version = str(Version(*learnt.release))
    document = {"format": _FORMAT, "version": version, "defaults": learnt.defaults, "templates": learnt.templates}
    return f"{json.dumps(document, indent=1, sort_keys=True)}\n".encode()


def from_bytes(content: bytes) -> Learnt:
    """Raises ValueError."""
    try:
        document = json.loads(content)
    except ValueError as error:
        raise ValueError(f"it is not valid JSON ({error}); {_AGAIN}") from None
    if not isinstance(document, dict) or not {"format", "version", "defaults", "templates"} <= document.keys():
        raise ValueError(f"it does not describe a release of HTCondor; {_AGAIN}")
    if document["format"] != _FORMAT:
        raise ValueError(f"its format is {document['format']!r}, and this condor-lint reads format {_FORMAT}; {_AGAIN}")
    defaults, templates = document["defaults"], document["templates"]
    if not _is_table(defaults, r"[A-Z0-9_.]+") or len(defaults) < _FEWEST_DEFAULTS:
        raise ValueError(f"its `defaults` are not the whole table of a release; {_AGAIN}")
    if templates is not None and not (templates and _is_table(templates, r"[A-Z0-9_]+:\w+")):
        raise ValueError(f"its `templates` are not texts by CATEGORY:Name; {_AGAIN}")
    try:
        return Learnt(parse_version(str(document["version"])), defaults, templates)
    except VersionError as error:
        raise ValueError(f"{error}; {_AGAIN}") from None


def _is_table(table: object, key: str) -> bool:
    return isinstance(table, dict) and all(re.fullmatch(key, k) and isinstance(v, str) for k, v in table.items())
