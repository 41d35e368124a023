import pytest

from condor_lint.catalog import (
    DEFAULT_VERSION,
    RELEASES,
    Version,
    VersionError,
    catalog_for,
    is_known_series,
    parse_version,
)


@pytest.mark.parametrize(
    ("text", "version"),
    [("23.9.6", "23.9.6"), ("8.8", "8.8.17"), (" 10.0 ", "10.0.9"), ("7.6.0", "7.6.0"), ("99.1", "99.1.0")],
)
def test_a_version_is_exact_or_the_newest_patch(text, version):
    assert str(parse_version(text)) == version


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "write X.Y"),
        ("latest", "write X.Y"),
        ("24", "write X.Y"),
        ("24.0.1.2", "write X.Y"),
        ("²4.0", "write X.Y"),
        ("9" * 5000 + ".0", "write X.Y"),
        ("7.4.4", "oldest supported is 7.6"),
        ("11.0", "followed by version 23"),
        ("22.9.1", "followed by version 23"),
    ],
    ids=lambda text: text[:12],
)
def test_a_bad_version_names_the_cause(text, cause):
    with pytest.raises(VersionError, match=cause):
        parse_version(text)


@pytest.mark.parametrize(
    ("version", "series"),
    [("8.0.4", (8, 8)), ("9.12.0", (9, 0)), ("23.0.3", (23, 0)), ("23.10.2", (23, 9)), ("24.0.0", (24, 0))],
)
def test_a_version_uses_its_own_series_or_the_one_before(version, series):
    catalog = catalog_for(parse_version(version))
    assert (str(catalog.version), catalog.release[:2]) == (version, series)


def test_a_future_version_uses_the_newest_release():
    future = Version(99, 0, 0)
    assert catalog_for(future).release == RELEASES[-1]
    assert catalog_for(future).from_source_only
    assert not is_known_series(future)


def test_the_default_is_the_newest_long_term_release():
    assert parse_version("25.0") == DEFAULT_VERSION
    assert DEFAULT_VERSION in RELEASES
    assert is_known_series(DEFAULT_VERSION)
