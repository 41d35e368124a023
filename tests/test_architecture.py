import ast
import json

import jsonschema
import pytest
from support import ROOT

PACKAGE = ROOT / "condor_lint"
# A part may import only from itself and from the layers before its own.
LAYERS = [
    {"__init__", "findings", "durations", "progress", "decoding", "spelling", "wording"},
    {"catalog"},
    {"language", "writing"},
    {"pool"},
    {"sources", "model"},
    {"checks"},
    {"logs"},
    {"commands"},
    {"report"},
    {"cli"},
    {"__main__"},
]
RANK = {part: rank for rank, layer in enumerate(LAYERS) for part in layer}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            modules = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            modules = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        for module in modules:
            top, _, rest = module.partition(".")
            if top == "condor_lint" and rest.partition(".")[0] in RANK:
                yield rest.partition(".")[0]


def test_imports_follow_one_order():
    upward = [
        f"{path.relative_to(ROOT)} imports {other}"
        for path in PACKAGE.rglob("*.py")
        for own in [path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
        for other in imported_parts(path)
        if other != own and RANK[other] >= RANK[own]
    ]
    assert upward == []


@pytest.mark.parametrize("path", sorted((PACKAGE / "schemas").glob("*.json")), ids=lambda path: path.name)
def test_shipped_schema_is_valid(path):
    jsonschema.Draft202012Validator.check_schema(json.loads(path.read_text()))
