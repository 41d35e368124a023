"""Imports run one way. An import inside a function, or for type checking only, counts like any other."""

import ast
import json
from graphlib import CycleError, TopologicalSorter

import jsonschema
import pytest
from support import ROOT

from condor_lint.checks.engine.run import all_checks

PACKAGE = ROOT / "condor_lint"
# The layers of each package, lowest first. A part may import only from itself and from the layers before its own.
LAYERS = {
    "condor_lint": [
        {"findings", "durations", "progress", "compression", "decoding", "spelling", "wording"},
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
    ],
    "condor_lint.language": [
        {"bindings", "dialect", "document", "lists"},
        {"records"},
        {"arms", "classad", "limits", "recipe"},
        {"host_facts"},
        {"evaluation"},
        {"parsing", "typed", "unexpanded"},
        {"loading"},
        {"configuration"},
    ],
    "condor_lint.sources": [
        {"assumptions", "children", "contribution", "tree"},
        {"classify", "roleless"},
        {"settings"},
        {"dumps", "extract", "jobs", "system"},
        {"releases"},
        {"collector", "discovery", "live"},
        {"absence", "assemble", "describing"},
        {"request"},
        {"revision"},
    ],
    "condor_lint.checks": [
        {"edits", "lines", "problems", "rule_type"},
        {"context", "pairings"},
        {"registry", "shared"},
        {"rules", "site"},
        {"rule_book"},
        {"engine"},
    ],
}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted(PACKAGE.rglob("*.py"))
}


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names = (f"{node.module}.{alias.name}" for alias in node.names if alias.name != "__version__")
            yield from (name if name in MODULES else node.module for name in names)


@pytest.fixture(scope="module")
def imports():
    """Each module of ours, and those of ours that it imports."""
    return {module: sorted(MODULES.keys() & imported_modules(path)) for module, path in MODULES.items()}


def part_of(package, module):
    """`tree` for condor_lint.sources and condor_lint.sources.tree.git. None for what is not inside the package."""
    return module.removeprefix(f"{package}.").partition(".")[0] if module.startswith(f"{package}.") else None


@pytest.mark.parametrize("package", LAYERS)
def test_every_part_has_a_layer(package):
    assert {part_of(package, module) for module in MODULES} - {None} == set().union(*LAYERS[package])


@pytest.mark.parametrize("package", LAYERS)
def test_imports_follow_one_order(imports, package):
    rank = {part: number for number, layer in enumerate(LAYERS[package]) for part in layer}
    upward = [
        f"{module} imports {other}"
        for module, others in imports.items()
        for other in others
        for own, theirs in [(part_of(package, module), part_of(package, other))]
        if own in rank and theirs in rank and own != theirs and rank[theirs] >= rank[own]
    ]
    assert not upward, "\n".join(upward)


def test_no_modules_import_each_other(imports):
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])), pytrace=False)


def test_nothing_imports_a_module_that_defines_rules(imports):
    """What two rules need goes in a module without rules, beside them or in checks/shared."""
    defining = {getattr(each.run, "__module__", "") for each in all_checks()}
    rules = {module for module in defining if module.startswith("condor_lint.checks.rules.")}
    assert rules
    borrowed = [f"{module} imports {other}" for module in imports for other in imports[module] if other in rules]
    assert not borrowed, "\n".join(borrowed)


@pytest.mark.parametrize("path", sorted((PACKAGE / "schemas").glob("*.json")), ids=lambda path: path.name)
def test_shipped_schema_is_valid(path):
    jsonschema.Draft202012Validator.check_schema(json.loads(path.read_text()))
