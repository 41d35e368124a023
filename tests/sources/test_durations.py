import pytest
from hypothesis import given, strategies

from condor_lint.durations import DurationError, parse_duration, spoken


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("2h", 7200), ("90m", 5400), ("1h30m", 5400), ("7200", 7200), ("1.5H", 5400), ("1d", 86400), ("0", 0)],
)
def test_a_duration_is_read_as_seconds(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "h", "-5", "1h30", "30m1h", "1.5", "two hours", "5ms", "9" * 5000])
def test_anything_else_is_refused(text):
    with pytest.raises(DurationError, match="not a duration"):
        parse_duration(text)


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(0, "0 s"), (45, "45 s"), (240, "4 min"), (1780, "29 min 40 s"), (4200, "1 h 10 min"), (86400, "24 h")],
)
def test_seconds_are_spoken_in_units(seconds, text):
    assert spoken(seconds) == text


@given(strategies.integers(0, 2**31))
def test_what_is_spoken_can_be_pasted_back(seconds):
    assert parse_duration(spoken(seconds)) == seconds
