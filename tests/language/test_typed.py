"""Numbers and booleans. test_classad_real.py puts the same tables to the real libraries."""

import pytest

from condor_lint.catalog import Version
from condor_lint.language import typed

CURRENT = Version(25, 0, 13)
FATAL = "fatal"

INTEGERS = {
    "2400": 2400,
    "+ 45": 45,
    "-7": -7,
    "48 * 3600": 172800,
    "7.8": 7,
    "-7.8": -7,
    "2e2": 200,
    "0750": 750,
    "0750 * 1": FATAL,
    "0x1F": FATAL,
    "False": 0,
    "45s": FATAL,
    "6h": FATAL,
    "3 days": FATAL,
    "300 # five minutes": FATAL,
    "300 // five minutes": 300,
    "300 /* five */ + 1": 301,
    "true ? 300 : 600 # dropped": 300,
    "300;": FATAL,
    '"300"': FATAL,
    "86,400": FATAL,
    "86_400": FATAL,
    "300 400": FATAL,
    "2 * HOUR": FATAL,
    "* 3600": FATAL,
    "2147483647": 2147483647,
    "2147483648": FATAL,
    "-2147483648": -2147483648,
    "99999999999999999999": FATAL,
    "65536 * 65536": FATAL,
    "1e99": FATAL,
    "5 / 0": FATAL,
    "min({4, 9}) * 2": 8,
    "{4}": FATAL,
    "undefined": FATAL,
    "Lease ?: 40": 40,
    "\xa0300": FATAL,
    "٣": FATAL,
}
SUFFIXED = {"30m": 30 * 2**20, "4k": 4096, "1.5G": 3 * 2**29, "8B": 8}
DOUBLES = {"0.25": 0.25, "3.": 3.0, ".5e1": 5.0, "0x1.8p1": 3.0, "1 / 4": 0.0, "1 / 4.0": 0.25, "0,5": FATAL}
BOOLEANS = {
    "TRUE": True,
    "fAlse": False,
    "1": True,
    "0": False,
    "10": True,
    "-1": True,
    "0.00": False,
    "0.5": True,
    "01": FATAL,
    "3 < 2": False,
    "true && false": False,
    "Yes": FATAL,
    "OFF": FATAL,
    "T": FATAL,
    '"True"': FATAL,
    "ture": FATAL,
    "trueish": FATAL,
    "true # why": FATAL,
    "undefined": FATAL,
}


@pytest.mark.parametrize(
    ("read", "text", "expected"),
    [
        (read, text, expected)
        for read, table in (
            (typed.read_integer, INTEGERS),
            (typed.read_double, DOUBLES),
            (typed.read_boolean, BOOLEANS),
        )
        for text, expected in table.items()
    ],
)
def test_a_value_is_read_as_a_daemon_reads_it(read, text, expected):
    if expected == FATAL:
        with pytest.raises(typed.Invalid):
            read(text, CURRENT)
    else:
        value = read(text, CURRENT)
        assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize("text", SUFFIXED)
def test_a_size_suffix_multiplies_until_23_9_6(text):
    assert typed.read_integer(text, Version(23, 8, 1)) == SUFFIXED[text]
    with pytest.raises(typed.Invalid, match="unit suffix"):
        typed.read_integer(text, Version(23, 9, 6))


def test_a_long_holds_64_bits():
    assert typed.read_long("65536 * 65536", CURRENT) == 2**32
    assert typed.read_long("9" * 5000, CURRENT) == 2**63 - 1


@pytest.mark.parametrize(
    ("read", "text", "cause", "suggestion"),
    [
        (typed.read_integer, "5 * 60 # five minutes", "trailing comment", "5 * 60"),
        (typed.read_integer, "30m", "unit suffix", "1800"),
        (typed.read_integer, "2 hours", "unit suffix", "7200"),
        (typed.read_integer, "512M", "unit suffix", None),
        (typed.read_integer, '"2h"; # lease', "trailing comment", "7200"),
        (typed.read_integer, "“300”", "quotes", "300"),
        (typed.read_integer, "1,000,000", "thousands separator", "1000000"),
        (typed.read_integer, "1,20", "stray `,`", None),
        (typed.read_integer, "300;", "semicolon", "300"),
        (typed.read_integer, "\xa0300", "no-break space", "300"),
        (typed.read_integer, "2 * HOUR", "`HOUR` is an attribute", None),
        (typed.read_integer, "maximum(1, 2)", "no function `maximum`", None),
        (typed.read_integer, "5 / 0", "evaluates to `error`", None),
        (typed.read_integer, "4000000000", "32-bit", None),
        (typed.read_integer, "", "empty", None),
        (typed.read_boolean, "yes", "only True and False", "True"),
        (typed.read_boolean, "Off", "only True and False", "False"),
        (typed.read_boolean, "fasle", "misspelling", "False"),
        (typed.read_boolean, '"false"', "quotes", "false"),
        (typed.read_boolean, "maybe", "not a boolean", None),
    ],
)
def test_the_cause_is_named_with_what_was_meant(read, text, cause, suggestion):
    with pytest.raises(typed.Invalid) as caught:
        read(text, CURRENT)
    assert cause in str(caught.value)
    assert caught.value.suggestion == suggestion


@pytest.mark.parametrize("text", ["random(60) + 300", "time() % 60", "_unknown_ * 2"])
def test_a_value_that_varies_is_undecidable(text):
    with pytest.raises(typed.Undecidable):
        typed.read_integer(text, CURRENT)


def test_a_range_includes_its_bounds():
    assert [typed.out_of_range(value, 0, 5) for value in (-1, 0, 5, 6)] == [True, False, False, True]
    assert not typed.out_of_range(-(10**9), None, None)
