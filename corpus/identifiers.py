"""Predicates, negation, sections and paper ids: their constants and their standard spellings."""

import re
import unicodedata

NEGATION_PREFIX = "NEG_"
COOCCURRENCE_PREDICATE = "COOCCURS_WITH"

SEMREP_PREDICATES = (
    *("ADMINISTERED_TO", "AFFECTS", "ASSOCIATED_WITH", "AUGMENTS", "CAUSES", "COEXISTS_WITH", "COMPLICATES"),
    *("CONVERTS_TO", "DIAGNOSES", "DISRUPTS", "INHIBITS", "INTERACTS_WITH", "ISA", "LOCATION_OF", "MANIFESTATION_OF"),
    *("MEASUREMENT_OF", "MEASURES", "METHOD_OF", "OCCURS_IN", "PART_OF", "PRECEDES", "PREDISPOSES", "PREVENTS"),
    *("PROCESS_OF", "PRODUCES", "STIMULATES", "TREATS", "USES"),
    *("compared_with", "higher_than", "lower_than", "same_as"),
)
SYMMETRIC_PREDICATES = (
    *("INTERACTS_WITH", "COEXISTS_WITH", COOCCURRENCE_PREDICATE, "compared_with", "same_as"),
    # BioRED gives its relations no direction.
    *("Association", "Positive_Correlation", "Negative_Correlation", "Bind", "Cotreatment", "Comparison"),
    *("Drug_Interaction", "Conversion"),
    *(
        f"biolink:{name}"
        for name in (
            *("related_to", "associated_with", "coexists_with", "coexpressed_with", "same_as", "similar_to"),
            *("correlated_with", "positively_correlated_with", "negatively_correlated_with", "interacts_with"),
            *("physically_interacts_with", "directly_physically_interacts_with", "genetically_interacts_with"),
        )
    ),
)
# As links, these fill a list with "Young adult" and "Donor person".
BACKGROUND_PREDICATES = ("PROCESS_OF", "PART_OF", "LOCATION_OF", "ISA", "ADMINISTERED_TO")

# By the predicate in lower case, without separators.
_STANDARD_PREDICATES = {
    (prefix + name).lower().replace("_", ""): prefix + name
    for name in (*SEMREP_PREDICATES, *SYMMETRIC_PREDICATES)
    for prefix in ("", NEGATION_PREFIX)
}
_SEMREP_SECTIONS = {"ti": "title", "ab": "abstract", "tx": "body"}

ANONYMOUS_PAPER_PREFIX = "anonymous:"
"""The prefix of the paper id that is generated for a row that names no paper."""

PREFIXED_PMID = re.compile(
    r"(?<![\w./:-])(?:(?:PMIDs?|PubMed)[:\s]{0,3}"
    r"|https?://(?:pubmed\.ncbi\.nlm\.nih\.gov|www\.ncbi\.nlm\.nih\.gov/pubmed)/)"
    r"(\d+)[/.]?(?![\w./-])",
    re.IGNORECASE | re.ASCII,
)
"""Matches a PMID with a prefix, or the address of a PubMed record. The group is the number."""


def normalize_paper_id(text: str) -> str:
    """Return the number if `text` is a PMID with a prefix or the address of a PubMed record, and else `text`.

    >>> [normalize_paper_id(text) for text in ("PMID:101", "https://pubmed.ncbi.nlm.nih.gov/101/", "PMC101")]
    ['101', '101', 'PMC101']
    """
    match = PREFIXED_PMID.fullmatch(text)
    return match[1] if match else text


def normalize_predicate(text: str) -> str:
    """Return `text` in the standard spelling of a known predicate and of the prefix NEG_. Other text is kept."""
    text = unicodedata.normalize("NFC", text)
    if text[: len(NEGATION_PREFIX)].upper() == NEGATION_PREFIX:
        text = NEGATION_PREFIX + text[len(NEGATION_PREFIX) :]
    return _STANDARD_PREDICATES.get(re.sub(r"[\s_-]", "", text.lower()), text)


def normalize_section(text: str) -> str:
    """Return the section name `text` in lower case, with SemRep's abbreviations expanded."""
    return _SEMREP_SECTIONS.get(text.lower(), text.lower())


def format_paper_count(paper_count: int, row_count: int) -> str:
    """Return `paper_count` named papers and `row_count` anonymous ones as "2 papers and 1 row without a paper"."""
    papers = f"{paper_count:,} {'paper' if paper_count == 1 else 'papers'}"
    rows = f"{row_count:,} {'row' if row_count == 1 else 'rows'} without a paper"
    if not row_count:
        return papers
    return f"{papers} and {rows}" if paper_count else rows
