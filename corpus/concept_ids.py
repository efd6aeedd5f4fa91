"""The standard spelling of the ids of public vocabularies."""

import re

# Each pattern matches a whole id, in Python's syntax and in RE2's. The standard id is a prefix and the first group.
_SPELLINGS = (
    (r"(?i:MESH|MSH):([CD]\d{6}(?:\d{3})?)", ""),
    (r"(?i:UMLS|UMLS_CUI|CUI):(C\d{7})", ""),
    (r"(?i:NCBI[ _.]?Gene|Entrez(?:[ _.]?Gene)?|GeneID):(\d+)", "NCBIGene:"),
    (r"(?i:NCBI[ _.]?Taxon(?:omy)?|TaxID)[:_](\d+)", "NCBITaxon:"),
    (r"(?i:O?MIM):(\d{6})", "OMIM:"),
    (r"(?i:(?:Cellosaurus:)?CVCL)[:_]([0-9A-Z]{4})", "CVCL_"),
    (r"(?i:dbSNP):rs(\d+)", "rs"),
    (r"(?:[^;]*;)*RS#:(\d+)(?:\(Expired\))?(?:;.*)?", "rs"),
)
_COMPILED_SPELLINGS = [(re.compile(pattern, re.ASCII), prefix) for pattern, prefix in _SPELLINGS]


def normalize_concept_id(text: str) -> str:
    """Return the id `text` in its standard spelling. An id that names no public vocabulary is kept.

    >>> [normalize_concept_id(text) for text in ("MESH:D011565", "entrez:673", "CVCL:1724", "673")]
    ['D011565', 'NCBIGene:673', 'CVCL_1724', '673']
    """
    for pattern, prefix in _COMPILED_SPELLINGS:
        if match := pattern.fullmatch(text):
            return prefix + match[1]
    return text


def build_normalized_id_sql(expression: str) -> str:
    """Return SQL that applies `normalize_concept_id` to the SQL `expression`."""
    branches = " ".join(
        f"WHEN regexp_full_match({expression}, '{pattern}') "
        f"THEN '{prefix}' || regexp_extract({expression}, '^{pattern}$', 1)"
        for pattern, prefix in _SPELLINGS
    )
    return f"CASE {branches} ELSE {expression} END"
