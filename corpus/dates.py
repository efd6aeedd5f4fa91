"""Dates as periods: `2012` is that whole year, so a paper's period may contain a cut-off."""

import calendar
import re
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

from .errors import InvalidParameterError

DateOrder = Literal["dmy", "mdy"]
When = date | int | str
"""A day, a year, or any format that `parse_period` reads. It stands for its first day."""

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), start=1)
    for spelling in (name, name[:3], name[:4])
}
_SEASONS = {"spring", "summer", "autumn", "fall", "winter"}
_TIME_SUFFIX = re.compile(r"[t ]\d{1,2}:\d\d.*$")
_YEAR_LAST_DATE = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4})")


class Period(NamedTuple):
    """The days from `first` to `last`, both included."""

    first: date
    last: date

    def __str__(self) -> str:
        """Return the shortest ISO form: `2012`, `2012-06`, `2012-06-15`, or two of them joined by a slash."""
        bounds = [self.first.isoformat(), self.last.isoformat()]
        if self.first.day == 1 and self.last.day == calendar.monthrange(self.last.year, self.last.month)[1]:
            is_whole_years = (self.first.month, self.last.month) == (1, 12)
            bounds = [bound[: 4 if is_whole_years else 7] for bound in bounds]
        return "/".join(dict.fromkeys(bounds))


class AmbiguousDateError(ValueError):
    """The date has several interpretations. `args` holds the cause and, if there is one, the remedy."""


def parse_period(text: str, order: DateOrder | None = None) -> Period:
    """Parse a date in ISO, PubMed or spreadsheet format.

    Args:
        text: The date. A time after it is ignored.
        order: The order of day and month in a date such as 01/02/2024.

    Raises:
        AmbiguousDateError: `order` is needed and is None.
        ValueError: `text` is no date.
    """
    text = strip_time(text)
    if match := re.fullmatch(r"(\d{4})(?:(\d\d)(\d\d))?(?:\.0)?", text):
        return _build_period(*match.groups())
    if match := re.fullmatch(r"(\d{4})[-/ ](\d{1,2})", text):
        return _build_period(*match.groups())
    if match := re.fullmatch(r"(\d{4})[-/. ](\d{1,2})[-/. ](\d{1,2})", text):
        return _build_period(*match.groups())
    if match := re.fullmatch(r"(\d{1,2})[-/.](\d{4})", text):
        return _build_period(match[2], match[1])
    if match := re.fullmatch(r"(\d{4}[-\d]*)/(\d{4}[-\d]*)", text) or re.fullmatch(r"(\d{4})-(\d{4})", text):
        return _join_periods(parse_period(match[1]), parse_period(match[2]))
    if match := _YEAR_LAST_DATE.fullmatch(text):
        first_number, separator, second_number, year = match.groups()
        order = infer_date_order(text) or order or ("dmy" if separator == "." else None)
        if order is None and int(first_number) != int(second_number):
            raise AmbiguousDateError(text)
        if order == "mdy":
            return _build_period(year, first_number, second_number)
        return _build_period(year, second_number, first_number)
    return _parse_month_names(text)


def parse_issue_date(text: str, order: DateOrder | None = None) -> Period:
    """Parse a publisher's date like `parse_period`, but widen the period where `text` is impossible or unclear.

    So `2019 Feb 30` is that month, and `2011 May 10 Jul-Sep` runs from May to September. Of a list of quoted dates, the
    one that ends first is taken.
    """
    if quoted_dates := re.findall(r"['\"]([^'\"]+)['\"]", text):
        return min(
            (parse_issue_date(item, order) for item in quoted_dates),
            key=lambda period: (period.last, period.last - period.first),
        )
    without_day = re.sub(r"(?<=[a-z]) \d\d?\b|(?<=\d{4}[-/ ]\d\d)[-/ ]\d\d?$", "", strip_time(text))
    for spelling in (text, without_day):
        try:
            return parse_period(spelling, order)
        except AmbiguousDateError:
            raise
        except ValueError:
            continue
    if years := re.findall(r"(?<!\d)(?:1[5-9]|2\d)\d\d(?!\d)", text):
        return _join_periods(_build_period(min(years)), _build_period(max(years)))
    raise ValueError(text)


def find_first_publication(publication_dates: Iterable[str], history_dates: Iterable[str] = ()) -> Period | None:
    """Return the period in which a paper was first published, or None if it has no valid date.

    >>> print(find_first_publication(["2013 Mar", "2012 06 14"]), find_first_publication(["2012", "20121220"]))
    2012-06-14 2012-01-01/2012-12-20

    Args:
        publication_dates: The date of each publication, such as in print and online, as `parse_issue_date` reads it.
        history_dates: Dates at which the paper was public. One counts only if it precedes all `publication_dates`
            and is not 1 January, since PubMed pads a bare year or month to its first day there.
    """
    periods = list(filter(None, map(_try_parse_issue_date, publication_dates)))
    first_day = min((period.first for period in periods), default=date.max)
    periods += [
        period
        for period in filter(None, map(_try_parse_issue_date, history_dates))
        if period.last < first_day and (period.last.month, period.last.day) != (1, 1)
    ]
    if not periods:
        return None
    return Period(min(period.first for period in periods), min(period.last for period in periods))


def parse_day(text: str) -> date | None:
    """Return the first day of the publisher's date `text`, or None if it is no date."""
    period = _try_parse_issue_date(text)
    return period and period.first


def infer_date_order(text: str) -> DateOrder | None:
    """Return the order of day and month if `text` allows only one, as 25/12/2012 does, and else None."""
    match = _YEAR_LAST_DATE.fullmatch(strip_time(text))
    if match and int(match[3]) > 12:
        return "mdy"
    if match and int(match[1]) > 12:
        return "dmy"
    return None


def is_order_ambiguous(text: str) -> bool:
    """Whether `text` is a date such as 01/02/2024, in which either number could be the month."""
    match = _YEAR_LAST_DATE.fullmatch(strip_time(text))
    return match is not None and int(match[1]) != int(match[3]) and infer_date_order(text) is None


def parse_first_day(when: When | None, parameter: str) -> date | None:
    """Return the first day of `when`, if given. Raises InvalidParameterError for `parameter` if it is no date."""
    try:
        return None if when is None else parse_period(str(when)).first
    except ValueError:
        raise InvalidParameterError(parameter, when, "a date, such as 2013, 2013-06 or 2013-06-15") from None


def strip_time(text: str) -> str:
    """Return `text` in lower case, without surrounding spaces or a time of day."""
    return _TIME_SUFFIX.sub("", text.strip().lower())


@lru_cache(maxsize=2**16)
def _try_parse_issue_date(text: str) -> Period | None:
    try:
        return parse_issue_date(text)
    except ValueError:
        return None


def _parse_month_names(text: str) -> Period:
    tokens = re.findall(r"\d+|[^\W\d]+", text)
    years = [token for token in tokens if token.isdigit() and len(token) == 4]
    days = [token for token in tokens if token.isdigit() and len(token) <= 2]
    months = [_MONTHS[token] for token in tokens if token in _MONTHS]
    seasons = [token for token in tokens if token in _SEASONS]
    if not years or not (months or seasons) or len(years + days + months + seasons) < len(tokens):
        raise ValueError(text)
    if seasons:  # Their months depend on the hemisphere.
        return _join_periods(_build_period(years[0]), _build_period(years[-1]))
    if len(months) > 1 or not days:
        crosses_year_end = len(years) == 1 and months[-1] < months[0]
        return _join_periods(
            _build_period(years[0], months[0]), _build_period(int(years[-1]) + crosses_year_end, months[-1])
        )
    return _join_periods(_build_period(years[0], months[0], days[0]), _build_period(years[-1], months[0], days[-1]))


def _build_period(year: str | int, month: str | int | None = None, day: str | None = None) -> Period:
    year = int(year)
    if not 1000 <= year < 3000:
        raise ValueError(year)
    if month is None:
        return Period(date(year, 1, 1), date(year, 12, 31))
    first = date(year, int(month), int(day or 1))
    return Period(first, first if day else first.replace(day=calendar.monthrange(year, first.month)[1]))


def _join_periods(start: Period, end: Period) -> Period:
    if end.last < start.first:
        raise ValueError(start, end)
    return Period(start.first, end.last)
