"""Every row of changes.toml, upgraded across its release."""

import pytest
from support import run, write

from condor_lint.catalog.versions import TAGGED_RELEASES
from condor_lint.commands.upgrade.defaults import default_of, same_text
from condor_lint.commands.upgrade.table import rows

ROWS = [*rows("change"), *rows("checklist")]


def each(selected):
    return pytest.mark.parametrize("row", selected, ids=lambda row: row.id)


def just_before(row):
    return max(release for release in TAGGED_RELEASES if release < row.since and not row.holds_in(release))


def reported(folder, row, text, start, target):
    role = row.roles[0].value if row.roles else "execute"
    write(folder, {f"{role}/{name}": content for name, content in row.files}, **{role: text})
    document = run("upgrade", folder, "--condor-version", start, "--to", target, "--format", "json").json
    findings = [finding for finding in document["findings"] if row.message and row.message in finding["message"]]
    return findings + [item for item in document["checklist"] if item["id"] == row.id]


@each(ROWS)
def test_row_fires_at_its_release(tmp_path, row):
    [entry] = reported(tmp_path, row, row.fires, just_before(row), row.since)
    assert entry["release"] == str(row.since)
    assert row.text or (entry["remedy"] and entry["severity"] == row.severity.value) or row.packaged


@each(ROWS)
def test_row_is_quiet_where_it_does_not_apply(tmp_path, row):
    """A row with no quiet example concerns every host of its roles, until the host has that release."""
    if row.quiet is None:
        assert not (row.when or row.unless or row.default)
        assert reported(tmp_path, row, row.fires, row.since, TAGGED_RELEASES[-1]) == []
    else:
        assert reported(tmp_path, row, row.quiet, just_before(row), row.since) == []


@each([row for row in ROWS if row.default])
def test_catalog_agrees_on_when_a_default_changes(row):
    before = max(release for release in TAGGED_RELEASES if release < row.since)
    assert not same_text(default_of(row.default, before), default_of(row.default, row.since))


def test_rows_have_distinct_ids():
    assert len({row.id for row in ROWS}) == len(ROWS)
