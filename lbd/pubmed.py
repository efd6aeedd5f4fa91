"""Build the URLs of papers and of PubMed searches."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from urllib.parse import quote, urlencode

_PUBMED_URL = "https://pubmed.ncbi.nlm.nih.gov/"


@dataclass(frozen=True)
class Search:
    """A PubMed search.

    Attributes:
        query: Its text.
        url: The URL that runs it.
        count: The number of records that PubMed has for it, or None if that was not requested.
    """

    query: str
    url: str
    count: int | None = field(default=None, metadata={"omit_if_none": True})


def build_search(names: Sequence[str], before: date | None) -> Search:
    """Return a search for the papers that have each of `names` in their title, abstract or MeSH terms.

    If `before` is not None, the search is limited to papers that were published before that day.
    """
    clauses = []
    for name in names:
        # SemRep joins a gene's names with pipes. Quotes, brackets and asterisks are syntax, even within a phrase.
        phrases = dict.fromkeys(" ".join(re.sub(r'["“”\[\]*]', " ", alias).split()) for alias in name.split("|"))
        terms = (f'"{phrase}"[{tag}]' for phrase in phrases if phrase for tag in ("tiab", "mh"))
        clauses.append(f"({' OR '.join(terms)})")
    if before:
        clauses.append(f"1000/01/01:{before - timedelta(1):%Y/%m/%d}[dp]")
    query = " AND ".join(clauses)
    return Search(query, f"{_PUBMED_URL}?{urlencode({'term': query})}")


def add_natural_order(name: str) -> str:
    """Return `name` for `build_search`. An inverted MeSH heading gains the word order that abstracts use.

    >>> add_natural_order("Anemia, Sickle Cell")
    'Anemia, Sickle Cell|Sickle Cell Anemia'
    """
    if "|" in name or ", " not in name:
        return name
    return f"{name}|{' '.join(reversed(name.split(', ')))}"


def build_paper_url(paper: str) -> str | None:
    """Return the URL of `paper` if it is a PubMed id, a PMC id or a DOI, and else None. A number is a PubMed id."""
    if match := re.fullmatch(r"(?:PMID:? ?)?([1-9][0-9]{0,8})", paper, re.IGNORECASE):
        return f"{_PUBMED_URL}{match[1]}/"
    if re.fullmatch(r"PMC[0-9]+", paper):
        return f"https://pmc.ncbi.nlm.nih.gov/articles/{paper}/"
    if match := re.fullmatch(r"(?:doi:)?(10\.[0-9]{4,}/.+)", paper, re.IGNORECASE):
        return f"https://doi.org/{quote(match[1])}"
    return None
