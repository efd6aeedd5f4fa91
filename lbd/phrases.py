"""Plain words for predicates, semantic groups, counts, dates and papers."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date

from ..corpus.dates import Period
from ..corpus.identifiers import NEGATION_PREFIX
from ..corpus.semantic_types import UNGROUPED
from .pubmed import build_paper_url

_MAX_NAMED_GROUPS = 2
_MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)

GROUP_NOUNS = {
    "Activity": ("activity", "activities"),
    "Anatomy": ("body structure", "body structures"),
    "Chemical": ("chemical", "chemicals"),
    "Device": ("device", "devices"),
    "Disorder": ("disorder", "disorders"),
    "Gene": ("gene", "genes"),
    "Idea": ("abstract concept", "abstract concepts"),
    "LivingBeing": ("living being", "living beings"),
    "Object": ("object", "objects"),
    "Occupation": ("occupation", "occupations"),
    "Organization": ("organization", "organizations"),
    "Phenomenon": ("phenomenon", "phenomena"),
    "Physiology": ("body function", "body functions"),
    "Place": ("place", "places"),
    "Procedure": ("procedure", "procedures"),
    UNGROUPED: ("term", "terms"),
}
"""The singular and the plural noun for a concept of each semantic group, by the group's label."""

# The keys of both tables are the spellings that `_normalize_predicate` returns, separated by "|".
_DIRECTED_PHRASES = {
    "administered to": ("is given to", "is given"),
    "affects|regulates": ("affects", "is affected by"),
    "augments|exacerbates": ("augments", "is augmented by"),
    "causes|cause": ("causes", "is caused by"),
    "complicates": ("complicates", "is complicated by"),
    "contributes to": ("contributes to", "is promoted by"),
    "converts to|convert": ("converts to", "is formed from"),
    "diagnoses": ("diagnoses", "is diagnosed by"),
    "disrupts": ("disrupts", "is disrupted by"),
    "downregulates|negatively regulates": ("downregulates", "is downregulated by"),
    "has side effect|has adverse event": ("has the side effect", "is a side effect of"),
    "higher than": ("is rated higher than", "is rated lower than"),
    "inhibits|inhibit": ("inhibits", "is inhibited by"),
    "isa|subclass of": ("is a kind of", "has the subtype"),
    "location of": ("is the location of", "is located in"),
    "lower than": ("is rated lower than", "is rated higher than"),
    "manifestation of": ("is a manifestation of", "manifests as"),
    "marker/mechanism": ("is a marker or cause of", "is marked or caused by"),
    "measures|measurement of": ("measures", "is measured by"),
    "method of": ("is a method of", "has the method"),
    "occurs in": ("occurs in", "has cases of"),
    "palliates|ameliorates|ameliorates condition": ("relieves", "is relieved by"),
    "part of": ("is part of", "has the part"),
    "precedes": ("precedes", "follows"),
    "predisposes|predisposes to condition": ("predisposes to", "has the risk factor"),
    "prevents|prevent|preventative for condition": ("prevents", "is prevented by"),
    "process of": ("is a process of", "has the process"),
    "produces": ("produces", "is produced by"),
    "stimulates|stimulate|activates": ("stimulates", "is stimulated by"),
    "treats|treat|therapeutic": ("treats", "is treated by"),
    "upregulates|positively regulates": ("upregulates", "is upregulated by"),
    "uses": ("uses", "is used by"),
}
_SYMMETRIC_PHRASES = {
    "associated with|associate|association|gene associated with condition": "is associated with",
    "binds|bind|affects^binding": "binds",
    "coexists with": "coexists with",
    "compared with|compare|comparison": "was compared with",
    "cooccurs with": "is mentioned with",
    "cotreat|cotreatment": "is given together with",
    "interacts with|interact|drug interact|drug interaction|physically interacts with": "interacts with",
    "negative correlate|negative correlation|negatively correlated with|inhibit": "correlates negatively with",
    "positive correlate|positive correlation|positively correlated with|stimulate": "correlates positively with",
    "resembles|similar to": "resembles",
    "same as": "is rated the same as",
}
_DIRECTED_BY_NAME = {name: phrases for names, phrases in _DIRECTED_PHRASES.items() for name in names.split("|")}
_SYMMETRIC_BY_NAME = {name: phrase for names, phrase in _SYMMETRIC_PHRASES.items() for name in names.split("|")}
# CTD's actions, such as increases^expression, and Biolink's, such as increases_expression_of.
_ACTION_PATTERN = re.compile(r"(?P<stem>increase|decrease|affect)s(?:\^| (?=.* of$))(?P<aspect>[a-z ]+?)(?: of)?")


def describe_predicate(predicate: str, *, is_subject: bool, is_symmetric: bool = False) -> str:
    """Return the verb phrase that stands between two concepts that `predicate` joins.

    >>> describe_predicate("therapeutic", is_subject=True)
    'treats'
    >>> describe_predicate("decreases^activity", is_subject=False)
    'has its activity decreased by'
    >>> describe_predicate("decreases activity of", is_subject=True)
    'decreases the activity of'
    >>> describe_predicate("phosphorylates", is_subject=False)
    "has the link 'phosphorylates' from"
    >>> describe_predicate("NEG_TREATS", is_subject=True), describe_predicate("NEG_TREATS", is_subject=False)
    ('does not treat', 'is not treated by')

    Args:
        predicate: The predicate, as the corpus spells it.
        is_subject: Whether the concept before the phrase is the triple's subject.
        is_symmetric: Whether the predicate has no direction in this corpus.
    """
    if predicate.startswith(NEGATION_PREFIX):
        affirmative = predicate.removeprefix(NEGATION_PREFIX)
        return _negate_phrase(describe_predicate(affirmative, is_subject=is_subject, is_symmetric=is_symmetric))
    name = _normalize_predicate(predicate)
    if name in _DIRECTED_BY_NAME and not is_symmetric:
        return _DIRECTED_BY_NAME[name][not is_subject]
    if name in _SYMMETRIC_BY_NAME:
        return _SYMMETRIC_BY_NAME[name]
    if is_symmetric:
        return f"has the link '{predicate}' with"
    if action := _ACTION_PATTERN.fullmatch(name):
        stem, aspect = action.groups()
        return f"{stem}s the {aspect} of" if is_subject else f"has its {aspect} {stem.removesuffix('e')}ed by"
    return f"has the link '{predicate}' {'to' if is_subject else 'from'}"


def describe_group_counts(group_labels: Iterable[str], adjective: str = "") -> str:
    """Count concepts by their semantic group, of which `group_labels` has one for each. `adjective` is said once.

    >>> describe_group_counts(["Gene"] * 12, "shared")
    '12 shared genes'
    >>> describe_group_counts(["Gene", "Gene", "Chemical", "Disorder", "Device"])
    '2 genes, 1 chemical and 2 others'
    """
    counts = Counter(group_labels)
    named_counts = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:_MAX_NAMED_GROUPS]
    parts = []
    for label, count in named_counts:
        words = [f"{count:,}", "" if parts else adjective, GROUP_NOUNS[label][count > 1]]
        parts.append(" ".join(filter(None, words)))
    if other_count := counts.total() - sum(count for _, count in named_counts):
        parts.append(format_count(other_count, "other"))
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def format_count(count: int, noun: str) -> str:
    """Return `count` with the singular or the regular plural of `noun`.

    >>> format_count(1200, "path")
    '1,200 paths'
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_share(share: float) -> str:
    """Return `share`, from 0 to 1, as a percentage with two significant digits.

    >>> [format_share(share) for share in (1, 0.643, 0.0512, 0.00034, 0.0000004, 0)]
    ['100%', '64%', '5.1%', '0.034%', 'under 0.001%', '0%']
    """
    return "under 0.001%" if 0 < share < 1e-5 else f"{float(f'{100 * share:.2g}'):g}%"


def describe_period(period: Period) -> str:
    """Return `period` at its own precision, so that a year never reads as a day. Of a range, only the years are said.

    >>> from semlbd.corpus.dates import parse_period
    >>> periods = ["1983", "1983-06", "1983-06-05", "1983-01-01/1983-03-02", "1983-11/1984-01"]
    >>> [describe_period(parse_period(text)) for text in periods]
    ['1983', 'June 1983', '5 June 1983', '1983', '1983 or 1984']
    """
    if "/" not in str(period):
        return _describe_date(*map(int, str(period).split("-")))
    first_year, last_year = period.first.year, period.last.year
    if first_year == last_year:
        return str(first_year)
    return f"{first_year} {'or' if last_year == first_year + 1 else 'to'} {last_year}"


def describe_cutoff(cutoff: date) -> str:
    """Return the words that follow "before" for the date `cutoff`.

    >>> [describe_cutoff(day) for day in (date(1984, 1, 1), date(1984, 3, 1), date(1984, 3, 2))]
    ['1984', 'March 1984', '2 March 1984']
    """
    if cutoff.day > 1:
        return _describe_date(cutoff.year, cutoff.month, cutoff.day)
    return _describe_date(cutoff.year, cutoff.month if cutoff.month > 1 else None)


def label_paper(paper: str | None) -> str:
    """Return the id `paper` with its kind. As in a paper's URL, a number is a PMID.

    >>> [label_paper(paper) for paper in ("3283541", "PMC12", "10.1000/x", "report 7", None)]
    ['PMID 3283541', 'PMC12', 'DOI 10.1000/x', 'paper report 7', 'no paper named']
    """
    if paper is None:
        return "no paper named"
    if pmid := parse_pmid(paper):
        return f"PMID {pmid}"
    if doi := parse_doi(paper):
        return f"DOI {doi}"
    return paper if build_paper_url(paper) else f"paper {paper}"


def parse_pmid(paper: str) -> str | None:
    """Return the number of `paper` if its URL is that of a PubMed record, and else None."""
    match = re.fullmatch(r"https://pubmed\.ncbi\.nlm\.nih\.gov/(\d+)/", build_paper_url(paper) or "")
    return match[1] if match else None


def parse_doi(paper: str) -> str | None:
    """Return `paper` without its prefix if its URL is that of a DOI, and else None."""
    return paper[paper.index("10.") :] if (build_paper_url(paper) or "").startswith("https://doi.org/") else None


def _describe_date(year: int, month: int | None = None, day: int | None = None) -> str:
    return " ".join(str(part) for part in (day, month and _MONTH_NAMES[month - 1], year) if part)


def _negate_phrase(phrase: str) -> str:
    verb, *other_words = phrase.split()
    if verb in ("is", "was"):
        return " ".join([verb, "not", *other_words])
    return " ".join(["does not", "have" if verb == "has" else verb.removesuffix("s"), *other_words])


def _normalize_predicate(predicate: str) -> str:
    return predicate.lower().removeprefix("biolink:").replace("_", " ")
