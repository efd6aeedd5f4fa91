"""Parse the dates of one file, where some spellings can be read only with the other dates as context."""

import re
from collections.abc import Callable, Collection
from datetime import date, timedelta
from functools import cached_property

from .dates import AmbiguousDateError, DateOrder, Period, infer_date_order, is_order_ambiguous, parse_period, strip_time
from .messages import Message, Parameter

PeriodParser = Callable[[str, DateOrder | None], Period]

# 3/4/13, 4-Mar-13, 04Mar13 and Mar-13.
_TWO_DIGIT_YEAR = re.compile(r"(\d\d?([-/.])\d\d?\2|\d\d?[-/ ]?[a-z]{3,9}[-/ ]?|[a-z]{3,9}-)(\d\d)")
_SERIAL_NUMBER = re.compile(r"([1-9]\d{4})(?:[.,]\d+)?")
_ORDER_PARAMETERS = {order: Parameter("date_order", order) for order in ("dmy", "mdy")}
_EXCEL_EPOCH = date(1899, 12, 30)
# 1970-01-01 in Excel. Smaller numbers are also recent dates in R, Stata and SAS, which count from 1970 or 1960.
_MIN_UNAMBIGUOUS_SERIAL = 25_569


class DateColumn:
    """The dates of one file."""

    def __init__(self, order: DateOrder | None, read_all_texts: Callable[[], Collection[str]]) -> None:
        """Prepare to parse a file's dates.

        Args:
            order: The order of day and month, if the user set one.
            read_all_texts: Returns every date in the file. It is called only if one of them is ambiguous.
        """
        self._order: DateOrder | None = order
        self._read_all_texts = read_all_texts
        self._max_year = date.today().year + 1

    def parse_date(self, text: str, parse: PeriodParser = parse_period) -> Period:
        """Parse `text` with `parse`, after expanding a spreadsheet's two-digit year or serial number.

        Raises AmbiguousDateError if `text` has several readings, and ValueError if it has none.
        """
        if (serial := _parse_serial(text)) is not None:
            return self._convert_serial(serial)
        if self._order is None and re.fullmatch(r"\d\d-\d\d-\d\d", strip_time(text)):
            raise AmbiguousDateError(
                f"in the date '{text}' the year could come first or last.",
                Message("If it is last, set {dmy} or {mdy}. Otherwise write it with four digits.", **_ORDER_PARAMETERS),
            )
        expanded = self._expand_year(text)
        if self._order or not is_order_ambiguous(expanded):
            return parse(expanded, self._order)
        if len(self._inferred_orders) > 1 or not (self._inferred_orders or "." in strip_time(text)):
            raise AmbiguousDateError(
                f"in the date '{text}' either number could be the month.",
                Message("Set {dmy} or {mdy}.", **_ORDER_PARAMETERS),
            )
        return parse(expanded, "mdy" if self._inferred_orders == {"mdy"} else "dmy")

    def _expand_year(self, text: str) -> str:
        """Replace a two-digit year by the latest such year up to next year, so that no paper is dated too early."""
        if not (match := _TWO_DIGIT_YEAR.fullmatch(strip_time(text))):
            return text
        return f"{match[1]}{self._max_year - (self._max_year - int(match[3])) % 100}"

    def _convert_serial(self, serial: int) -> Period:
        if serial < _MIN_UNAMBIGUOUS_SERIAL:
            serials = [_parse_serial(text) for text in self._all_texts]
            if max(filter(None, serials), default=0) < _MIN_UNAMBIGUOUS_SERIAL:
                if None in serials:
                    raise ValueError(serial)
                raise AmbiguousDateError(
                    f"the date {serial} could count days from 1900 (Excel), 1960 (Stata, SAS) or 1970 (R).",
                    "Format the column as dates, and save the file again.",
                )
        day = _EXCEL_EPOCH + timedelta(serial)
        if day.year > self._max_year:
            raise ValueError(serial)
        return Period(day, day)

    @cached_property
    def _all_texts(self) -> Collection[str]:
        return self._read_all_texts()

    @cached_property
    def _inferred_orders(self) -> set[DateOrder]:
        return {order for text in self._all_texts if (order := infer_date_order(self._expand_year(text)))}


def _parse_serial(text: str) -> int | None:
    match = _SERIAL_NUMBER.fullmatch(text.strip())
    return int(match[1]) if match else None
