import pytest
from hypothesis import given
from hypothesis import strategies as st

from simplebench.report import formats


@pytest.mark.parametrize(
    ("show", "value", "text"),
    [
        (formats.percent, 0.8333, "83.3%"),
        (formats.percent, 0.99999, "99.9%"),
        (formats.percent, 0.00001, "0.1%"),
        (formats.percent, 1, "100%"),
        (formats.interval, (0, 0.114), "0-11.4%"),
        (formats.points_interval, (-0.1, 0.025), "-10.0 to +2.5"),
        (formats.probability, 1e-9, "<0.001"),
        (formats.duration, 3.21, "3.2 ms"),
        (formats.duration, 999.7, "1.00 s"),
        (formats.duration, 59_990, "1 min 0 s"),
        (formats.duration, 7_199_000, "2 h 0 min"),
        (formats.rate, 1234.5, "1,234"),
        (formats.count, 12_345, "12,345"),
        (formats.money, 0, "$0.00"),
        (formats.money, 0.0000123, "$0.000012"),
        (formats.money, 1234.5, "$1,234.50"),
        (formats.plain, "a\x1b[2J\r\n\tb\x9b\u202e\ud800é", "a\\x1b[2J\n\tb\\x9b\\u202e\\ud800é"),
        (formats.one_line, " a\n\tb ", "a b"),
    ],
)
def test_formats(show, value, text):
    assert (show(value), show(None)) == (text, "-")


@given(st.text(st.characters(categories=["Cc", "Cs"])))
def test_no_control_character_survives(text):
    assert formats.plain(text).replace("\n", "").replace("\t", "").isprintable()
