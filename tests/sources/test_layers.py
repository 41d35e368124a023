import re

from support import ROOT

SOURCES = ROOT / "condor_lint" / "sources"
# A part of sources/ may import only from itself and from the layers before its own.
LAYERS = [
    {"__init__", "assumptions", "children", "contribution", "tree"},
    {"classify", "roleless"},
    {"settings"},
    {"dumps", "extract", "jobs", "system"},
    {"collector", "discovery", "live"},
    {"absence", "assemble", "describing"},
    {"request"},
    {"revision"},
]
RANK = {part: rank for rank, layer in enumerate(LAYERS) for part in layer}


def test_no_import_runs_upward_inside_sources():
    upward = [
        f"{path.relative_to(ROOT)} imports {other}"
        for path in SOURCES.rglob("*.py")
        for own in [path.relative_to(SOURCES).parts[0].removesuffix(".py")]
        for other in re.findall(r"condor_lint\.sources(?:\.| import )(\w+)", path.read_text(encoding="utf-8"))
        if other != own and RANK[other] >= RANK[own]
    ]
    assert upward == []
