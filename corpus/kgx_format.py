"""The columns of semlbd's exports in KGX format, and the CURIEs for its ids."""

import re
from urllib.parse import quote

from .biolink import BIOLINK_PREFIX, QualifiedPredicate
from .identifiers import SEMREP_PREDICATES

EDGE_COLUMNS = (
    *("id", "subject", "predicate", "object", "category"),
    *QualifiedPredicate._fields[1:],
    *("original_predicate", "publications", "evidence_count"),
    *("primary_knowledge_source", "knowledge_level", "agent_type", "undirected"),
)
NODE_COLUMNS = ("id", "category", "name", "synonym", "provided_by", "semantic_types")

LOCAL_PREFIX = "semlbd:"
"""The prefix of a percent-encoded id or predicate that belongs to no known vocabulary."""
SEMREP_PREFIX = "SEMMEDDB:"

# The prefix of each standard spelling that lacks one. `normalize_concept_id` removes it again.
_PREFIX_PATTERNS = {
    "MESH:": re.compile(r"[CD][0-9]{6}(?:[0-9]{3})?"),
    "UMLS:": re.compile(r"C[0-9]{7}"),
    "DBSNP:": re.compile(r"rs[0-9]+"),
    "Cellosaurus:": re.compile(r"CVCL_[0-9A-Z]{4}"),
}
_CURIE = re.compile(rf"(?!{LOCAL_PREFIX})[A-Za-z][\w.]*:[\w.-]+", re.ASCII)


def format_concept_curie(concept_id: str) -> str:
    """Return the CURIE for `concept_id`.

    >>> [format_concept_curie(text) for text in ("D011565", "C0018681", "NCBIGene:673", "my drug")]
    ['MESH:D011565', 'UMLS:C0018681', 'NCBIGene:673', 'semlbd:my%20drug']
    """
    for prefix, pattern in _PREFIX_PATTERNS.items():
        if pattern.fullmatch(concept_id):
            return prefix + concept_id
    return concept_id if _CURIE.fullmatch(concept_id) else format_local_curie(concept_id)


def format_predicate_curie(name: str) -> str:
    """Return the CURIE for the predicate `name` itself, as its source spells it."""
    if name in SEMREP_PREDICATES:
        return SEMREP_PREFIX + name
    return name if name.startswith(BIOLINK_PREFIX) and _CURIE.fullmatch(name) else format_local_curie(name)


def format_local_curie(text: str) -> str:
    """Return `text` as a CURIE with LOCAL_PREFIX."""
    return LOCAL_PREFIX + quote(text, safe="")
