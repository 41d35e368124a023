import re

import pytest
from support import run

from scripts.refresh_docs import ROOT, pages, refreshed

each_page = pytest.mark.parametrize("page", pages(), ids=lambda page: str(page.relative_to(ROOT)))


@each_page
def test_generated_parts_are_current(page):
    assert page.read_text(encoding="utf-8") == refreshed(page), "run: python -m scripts.refresh_docs"


@each_page
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_lease_page_gives_the_models_stock_bounds(tmp_path):
    page = (ROOT / "docs/leases.md").read_text(encoding="utf-8")
    stated = re.findall(r"(?m)^\| `([a-z-]+)`: [^|]*\| (\w+) \| (\S+) \| (\w+) \| (\w+) \|", page)
    outages = run("outages", "--pool", tmp_path, "--condor-version", "23.9.6", "--format", "json").json["outages"]
    assert stated == [
        (
            each["scenario"],
            str(each["safe_seconds"] or "any"),
            str(each["attended"]["safe_seconds"]) if each["attended"] else "-",
            str(each["ending_safe_seconds"] or "any"),
            str(each["lost_seconds"] or "never"),
        )
        for each in outages
    ]
