"""The date of a paper's earliest publication, from the partial and conflicting dates in PubTator3's BioC."""

import re
from datetime import date, timedelta
from functools import lru_cache

from ...corpus.dates import Period, find_first_publication

_MONTH_PATTERN = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Spring|Summer|Autumn|Fall|Winter)[a-z]*"
_DAY_PATTERN = r"\d\d?(?!\d)"
# PubMed's "2019 Mar 19-25" or "1998 Dec-1999 Jan", or the same without spaces. There, a space precedes the page.
_DATE_PATTERN = (
    rf"((?:1[5-9]|20)\d\d(?!\d)(?:( ?){_MONTH_PATTERN}(?:\2{_DAY_PATTERN})?)?"
    rf"(?:[-/](?:\d{{4}}(?: ?{_MONTH_PATTERN})?|{_MONTH_PATTERN}|{_DAY_PATTERN})){{0,3}})"
)
_ISSUE_DATE = re.compile(rf"(?:\. |; ?){_DATE_PATTERN}")
_ELECTRONIC_DATE = re.compile(rf"Epub\b ?{_DATE_PATTERN}?")
# Most papers that are online first are in print within this time.
_USUAL_PRINT_DELAY = timedelta(days=120)


def infer_publication_date(citation: str, timestamp: str, year: str) -> str | None:
    """Return the period of a paper's earliest publication in ISO format, or None if no argument has a date.

    Args:
        citation: The title's `journal`. It has the issue's date and maybe an electronic one, but is cut at about 80
            characters.
        timestamp: The document's `date`, of the issue or of the electronic publication. An unknown month or day is 1.
        year: The title's `year`.

    >>> infer_publication_date("Chest. 1976 Nov;70(5):683-5.", "1976-11-01T00:00:00Z", "1976")
    '1976-11'
    """
    issue_match = _ISSUE_DATE.search(citation)
    electronic_match = _ELECTRONIC_DATE.search(citation)
    electronic_text = electronic_match and (electronic_match[1] or "")
    return _merge_dates(issue_match and issue_match[1], electronic_text, timestamp[:10], year)


@lru_cache(2**14)
def _merge_dates(issue_text: str | None, electronic_text: str | None, day_text: str, year: str) -> str | None:
    """Return the earliest period. `electronic_text` is empty if the citation ends after the word Epub."""
    issue = _parse_date(issue_text)
    period = issue or _parse_date(year)
    if issue and electronic_text == "":
        period = Period(date((issue.first - _USUAL_PRINT_DELAY).year, 1, 1), issue.last)
    if (electronic := _parse_date(electronic_text)) and (period is None or electronic.first <= period.last):
        period = Period(electronic.first, min(electronic.last, (period or electronic).last))
    if stamped := _parse_date(day_text.removesuffix("-01").removesuffix("-01")):
        # Within the issue's period, the first of a month is only padding: "Spring" is written as 1 April.
        repeats_issue = issue is not None and (
            stamped.first == issue.first or (stamped.first.day == 1 and stamped.first > issue.first)
        )
        if not repeats_issue and stamped.first <= (period.last if period else date.max):
            period = Period(stamped.first, min(stamped.last, (period or stamped).last))
    return period and str(period)


def _parse_date(text: str | None) -> Period | None:
    return find_first_publication([text or ""])
