"""Parsing of dates and periods."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semlbd.corpus.dates import AmbiguousDateError, Period, parse_period


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, "2012") for text in ["2012", "2012.0", " 2012 ", "2012 Spring", "Summer 2012"]),
        *((text, "2012-06") for text in ["2012-06", "2012/6", "06/2012", "2012 Jun", "June 2012", "JUN-2012"]),
        *(
            (text, "2012-06-15")
            for text in [
                *["2012-06-15", "2012/6/15", "20120615", "2012-06-15T23:10:00Z", "2012-06-15 00:00:00", "2012 Jun 15"],
                *["15 June 2012", "Jun 15, 2012", "15-Jun-2012", "15.06.2012", "15/06/2012", "6/15/2012 0:00"],
            ]
        ),
        ("1975 Jul-Aug", "1975-07/1975-08"),
        ("1998 Dec-1999 Jan", "1998-12/1999-01"),
        ("1998 Dec-Jan", "1998-12/1999-01"),
        ("2006 Jun 3-9", "2006-06-03/2006-06-09"),
        ("1999-2000", "1999/2000"),
        ("03/03/2012", "2012-03-03"),
    ],
)
def test_parse_period_accepts_supported_spellings(text, expected):
    assert str(parse_period(text)) == expected


def test_month_period_ends_on_last_day_of_month():
    assert parse_period("2012-02") == (date(2012, 2, 1), date(2012, 2, 29))


@pytest.mark.parametrize(
    "text", ["", "soon", "12", "41075", "2012-13", "2012-02-30", "6/15/12", "2013-2012", "not May 2012"]
)
def test_parse_period_rejects_invalid_text(text):
    with pytest.raises(ValueError):
        parse_period(text)


def test_ambiguous_date_requires_date_order():
    with pytest.raises(AmbiguousDateError):
        parse_period("01/02/2024")
    assert [str(parse_period("01/02/2024", order)) for order in ["dmy", "mdy"]] == ["2024-02-01", "2024-01-02"]


@given(st.lists(st.dates(date(1000, 1, 1), date(2999, 12, 31)), min_size=2, max_size=2))
def test_period_round_trips_through_string(days):
    period = Period(*sorted(days))
    assert parse_period(str(period)) == period
